#include "matrices/io/bytes/seekable_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "core/require.hpp"
#include "matrices/io/file_error.hpp"

namespace felsic::detail {
namespace {

void copy_input(InputFile& input, const std::string& path, int descriptor) {
  constexpr std::size_t most_bytes = std::size_t{8} << 30;
  const auto check = [&](bool succeeded) {
    if (!succeeded) throw system_call_error(input.path(), "copy it to " + path);
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> copy(fdopen(descriptor, "w"), std::fclose);
  check(copy != nullptr);
  std::vector<char> block(ByteSource::block_bytes);
  std::size_t copied = 0;
  while (const std::size_t count = input.bytes().read(block)) {
    copied += count;
    require(copied <= most_bytes, "through a pipe or gzip, the limit for this format is 8 GiB");
    check(std::fwrite(block.data(), 1, count, copy.get()) == count);
  }
  check(std::fflush(copy.get()) == 0);
}

}  // namespace

// The copy has a name, since HDF5 cannot open a file that has none.
SeekableFile::SeekableFile(InputFile& input) : path_(input.plain_file()) {
  if (!path_.empty()) return;
  std::error_code ignored;
  path_ = std::filesystem::temp_directory_path(ignored) / "felsic-XXXXXX";
  const int descriptor = mkostemp(path_.data(), O_CLOEXEC);
  if (descriptor < 0) throw system_call_error(input.path(), "make a temporary copy");
  is_copy_ = true;
  try {
    copy_input(input, path_, descriptor);
  } catch (...) {
    remove_copy();
    throw;
  }
}

void SeekableFile::remove_copy() noexcept {
  if (is_copy_) unlink(path_.c_str());
}

}  // namespace felsic::detail
