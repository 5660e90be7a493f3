#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "core/export.hpp"
#include "felsic/types.hpp"
#include "matrices/io/bytes/byte_source.hpp"

namespace felsic::detail {

/// A file's bytes, through whichever of gzip, tar and UTF-16 it needs. Text comes as UTF-8, without a byte
/// order mark.
class FELSIC_EXPORT InputFile {
 public:
  /// In a tar archive it opens NAME/NAME.mtx, with `member_suffix` after the second NAME.
  explicit InputFile(std::string path, const std::string& member_suffix = {});
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] ByteSource& bytes() { return *bytes_; }
  [[nodiscard]] bool is_archive() const { return is_archive_; }
  /// The file itself, if it holds these very bytes and can be opened again. Otherwise empty.
  [[nodiscard]] const std::filesystem::path& plain_file() const { return plain_file_; }

  /// To guard against decompression bombs, gzip data that expands much more than a real matrix file does is
  /// refused. But an array of zeros compresses as well as any bomb, and is harmless, since it fits in memory.
  /// So the limit grows by a long line for each value of an array that the caller has read.
  void count_array_values(Index count) { array_values_ += count; }

 private:
  std::string path_;
  Index array_values_ = 0;
  bool is_archive_ = false;
  std::filesystem::path plain_file_;
  std::unique_ptr<ByteSource> bytes_;
};

}  // namespace felsic::detail
