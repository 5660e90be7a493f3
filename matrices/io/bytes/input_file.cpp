#include "matrices/io/bytes/input_file.hpp"

#include <zlib.h>

#include <utility>

#include "matrices/io/file_error.hpp"

namespace felsic::detail {
namespace {

/// zlib unpacks gzip, and passes anything else through.
class FileSource final : public ByteSource {
 public:
  FileSource(std::string path, const Index& array_values)
      : path_(std::move(path)), array_values_(&array_values), file_(gzopen(path_.c_str(), "rbe")) {
    if (file_ == nullptr) throw system_call_error(path_, "open");
    gzbuffer(file_, block_bytes);
  }
  ~FileSource() override { gzclose(file_); }

  [[nodiscard]] bool is_gzipped() const { return gzdirect(file_) == 0; }

 private:
  std::size_t fetch(std::span<char> room) override {
    const std::size_t count = gzfread(room.data(), 1, room.size(), file_);
    int status = Z_OK;
    gzerror(file_, &status);
    switch (status) {
      case Z_OK: break;
      case Z_ERRNO: throw system_call_error(path_, "read");
      case Z_MEM_ERROR: throw system_call_error(path_, "read", ENOMEM);
      case Z_BUF_ERROR: throw file_error(path_, "the gzip data is cut short");
      default: throw file_error(path_, "the gzip data is damaged");
    }
    unpacked_ += static_cast<Index>(count);
    check_expansion();
    return count;
  }

  void check_expansion() const {
    // A real coordinate file compresses by at most about 30, since its indices keep changing. Deflate's limit
    // is 1032.
    constexpr Index max_ratio = 200;
    constexpr Index free_bytes = Index{64} << 20;
    constexpr Index bytes_per_array_value = 128;
    const Index excess = unpacked_ - free_bytes - bytes_per_array_value * *array_values_;
    if (excess <= 0 || !is_gzipped()) return;
    const Index packed = gzoffset(file_);  // unknown for a pipe, which has only the scanner's limits
    if (packed < 0 || excess <= max_ratio * packed) return;
    throw file_error(path_, fmt::format("the gzip data unpacks to more than {} times its size, which is the "
                                        "limit; if it is a real matrix, unpack it first",
                                        max_ratio));
  }

  std::string path_;
  const Index* array_values_;
  gzFile file_;
  Index unpacked_ = 0;
};

}  // namespace

InputFile::InputFile(std::string path, const std::string& member_suffix) : path_(std::move(path)) {
  using namespace std::string_view_literals;
  constexpr std::size_t tar_mark_offset = 257;
  auto file = std::make_unique<FileSource>(path_, array_values_);
  is_archive_ =
      file->has_mark("ustar\0"sv, tar_mark_offset) || file->has_mark("ustar  \0"sv, tar_mark_offset);
  const bool is_packed = is_archive_ || file->is_gzipped();
  bytes_ = std::move(file);
  if (is_archive_) bytes_ = matrix_in_archive(std::move(bytes_), path_, member_suffix);
  if (bytes_->has_mark("\xff\xfe") || bytes_->has_mark("\xfe\xff")) {
    bytes_ = decode_utf16(std::move(bytes_), path_);
  } else if (std::error_code ignored; !is_packed && std::filesystem::is_regular_file(path_, ignored)) {
    plain_file_ = std::filesystem::canonical(path_, ignored);
  }
  bytes_->skip_mark("\xef\xbb\xbf");
}

}  // namespace felsic::detail
