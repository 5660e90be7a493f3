#pragma once

#include <string>

#include "matrices/io/bytes/input_file.hpp"

namespace felsic::detail {

/// A name for an input's bytes, for a library that must seek in them. What comes through a pipe or gzip is
/// copied to a temporary file, which lasts as long as this.
class SeekableFile {
 public:
  explicit SeekableFile(InputFile& input);
  SeekableFile(const SeekableFile&) = delete;
  SeekableFile& operator=(const SeekableFile&) = delete;
  ~SeekableFile() { remove_copy(); }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  void remove_copy() noexcept;

  std::string path_;
  bool is_copy_ = false;
};

}  // namespace felsic::detail
