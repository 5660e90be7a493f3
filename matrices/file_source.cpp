#include "matrices/file_source.hpp"

#include <zlib.h>

#include <utility>

#include "matrices/file_error.hpp"

namespace felsic::detail {

FileSource::FileSource(std::string path) : path_(std::move(path)), file_(gzopen(path_.c_str(), "rbe")) {
  if (file_ == nullptr) throw system_call_error(path_, "open");
  gzbuffer(file_, 1 << 16);
}

FileSource::~FileSource() { gzclose(file_); }

std::size_t FileSource::fetch(std::span<char> room) {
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

void FileSource::check_expansion() const {
  // Changing indices keep a coordinate file below about 30, and deflate reaches 1032.
  constexpr Index max_ratio = 200;
  if (unpacked_ <= allowance_) return;
  const Index packed = gzoffset(file_);  // unknown for a pipe
  if (packed >= 0 && unpacked_ - allowance_ > max_ratio * packed) {
    throw file_error(path_, fmt::format("the gzip data unpacks to more than {} times its size, which is the "
                                        "limit; if it is a real matrix, unpack it first",
                                        max_ratio));
  }
}

}  // namespace felsic::detail
