#include <archive.h>
#include <archive_entry.h>

#include <exception>
#include <filesystem>
#include <new>
#include <utility>
#include <vector>

#include "matrices/io/bytes/byte_source.hpp"
#include "matrices/io/file_error.hpp"

namespace felsic::detail {
namespace {

/// The collection keeps right-hand sides and coordinates beside the matrix, as NAME/NAME_b.mtx and the like.
bool is_the_matrix(archive_entry* entry, const std::string& suffix) {
  const char* name = archive_entry_pathname(entry);
  if (name == nullptr || archive_entry_filetype(entry) != AE_IFREG) return false;
  const std::filesystem::path path(name);
  return (path.extension() == ".mtx" || path.extension() == ".rb") &&
         path.stem() == path.parent_path().filename().native() + suffix;
}

class ArchiveSource final : public ByteSource {
 public:
  ArchiveSource(std::unique_ptr<ByteSource> tar, std::string file, const std::string& suffix)
      : tar_(std::move(tar)), file_(std::move(file)) {
    if (!archive_) throw std::bad_alloc();
    archive_read_support_format_tar(archive_.get());
    if (archive_read_open(archive_.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK) fail();
    archive_entry* entry = nullptr;
    do {
      const int status = archive_read_next_header(archive_.get(), &entry);
      if (status == ARCHIVE_EOF) {
        throw MissingMember(
            file_error(file_, "the archive holds no matrix named NAME/NAME" + suffix + ".mtx"));
      }
      if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail();
    } while (!is_the_matrix(entry, suffix));
    // A sparse tar member is refused: its holes expand to any number of zeros, which the limit on gzip's
    // expansion never sees.
    if (archive_entry_sparse_count(entry) > 0) throw file_error(file_, "the archive's matrix file has holes");
  }

 private:
  std::size_t fetch(std::span<char> room) override {
    if (ended_) return 0;
    const la_ssize_t count = archive_read_data(archive_.get(), room.data(), room.size());
    if (count < 0) fail();
    ended_ = count == 0;
    while (ended_ && tar_->read(block_) > 0) {  // gzip's checksum comes last
    }
    return count;
  }

  /// An exception may not pass through libarchive, so it waits in `failure_`.
  static la_ssize_t supply(archive* /*reader*/, void* source, const void** block) noexcept {
    auto& self = *static_cast<ArchiveSource*>(source);
    try {
      *block = self.block_.data();
      return static_cast<la_ssize_t>(self.tar_->read(self.block_));
    } catch (...) {
      self.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  [[noreturn]] void fail() const {
    if (failure_) std::rethrow_exception(failure_);
    throw file_error(file_, "the tar archive is damaged or cut short");
  }

  std::unique_ptr<ByteSource> tar_;
  std::string file_;
  std::vector<char> block_ = std::vector<char>(block_bytes);
  std::exception_ptr failure_;
  bool ended_ = false;
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(), archive_read_free};
};

}  // namespace

std::unique_ptr<ByteSource> matrix_in_archive(std::unique_ptr<ByteSource> tar, const std::string& file,
                                              const std::string& suffix) {
  return std::make_unique<ArchiveSource>(std::move(tar), file, suffix);
}

}  // namespace felsic::detail
