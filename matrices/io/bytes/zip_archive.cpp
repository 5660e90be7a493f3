#include "matrices/io/bytes/zip_archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <exception>
#include <new>

#include "core/require.hpp"

namespace felsic::detail {
namespace {

void require_sound_zip(bool is_sound) {
  require(is_sound, "the zip archive is damaged, cut short or encrypted");
}

class ZipMemberSource final : public ByteSource {
 public:
  explicit ZipMemberSource(archive* zip) : zip_(zip) {}

 private:
  std::size_t fetch(std::span<char> room) override {
    const la_ssize_t count = archive_read_data(zip_, room.data(), room.size());
    require_sound_zip(count >= 0);
    return count;
  }

  archive* zip_;
};

struct ZipSink {
  OutputFile* file;
  /// An exception may not pass through libarchive, so it waits here.
  std::exception_ptr failure{};

  static la_ssize_t take(archive* /*writer*/, void* sink, const void* bytes, std::size_t count) noexcept {
    auto& self = *static_cast<ZipSink*>(sink);
    try {
      self.file->append({static_cast<const char*>(bytes), count});
      return static_cast<la_ssize_t>(count);
    } catch (...) {
      self.failure = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  void check(bool succeeded) const {
    if (failure) std::rethrow_exception(failure);
    if (!succeeded) throw std::bad_alloc();
  }
};

}  // namespace

void visit_zip_members(const std::string& path,
                       const std::function<void(const std::string&, ByteSource&)>& visit) {
  constexpr int most_members = 10'000;
  const std::unique_ptr<archive, decltype(&archive_read_free)> zip(archive_read_new(), archive_read_free);
  if (!zip) throw std::bad_alloc();
  archive_read_support_format_zip_seekable(zip.get());
  require_sound_zip(archive_read_open_filename(zip.get(), path.c_str(), ByteSource::block_bytes) ==
                    ARCHIVE_OK);
  archive_entry* entry = nullptr;
  for (int place = 1;; ++place) {
    const int status = archive_read_next_header(zip.get(), &entry);
    if (status == ARCHIVE_EOF) return;
    require_sound_zip(status == ARCHIVE_OK || status == ARCHIVE_WARN);
    require(place <= most_members, "the zip archive has more than the limit of {} members", most_members);
    // A name that the program's locale cannot spell is lost, so the member's place stands for it.
    const char* name = archive_entry_pathname(entry);
    ZipMemberSource bytes(zip.get());
    visit(name != nullptr ? name : std::to_string(place), bytes);
  }
}

void append_zip(OutputFile& file, const std::vector<ZipMember>& members) {
  ZipSink sink{.file = &file};
  const std::unique_ptr<archive, decltype(&archive_write_free)> zip(archive_write_new(), archive_write_free);
  const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                            archive_entry_free);
  sink.check(zip && entry && archive_write_set_format_zip(zip.get()) == ARCHIVE_OK);
  archive_write_zip_set_compression_store(zip.get());
  archive_write_set_bytes_per_block(zip.get(), 0);
  sink.check(archive_write_open(zip.get(), &sink, nullptr, ZipSink::take, nullptr) == ARCHIVE_OK);
  const auto append = [&](std::string_view bytes) {
    // libarchive takes less than 2 GiB at a time.
    while (!bytes.empty()) {
      const la_ssize_t taken = archive_write_data(zip.get(), bytes.data(), bytes.size());
      sink.check(taken > 0);
      bytes.remove_prefix(taken);
    }
  };
  for (const auto& [name, head, data] : members) {
    la_int64_t size = std::ssize(head);
    for (const std::string_view piece : data) size += std::ssize(piece);
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
    archive_entry_set_size(entry.get(), size);
    sink.check(archive_write_header(zip.get(), entry.get()) == ARCHIVE_OK);
    append(head);
    for (const std::string_view piece : data) append(piece);
  }
  sink.check(archive_write_close(zip.get()) == ARCHIVE_OK);
}

}  // namespace felsic::detail
