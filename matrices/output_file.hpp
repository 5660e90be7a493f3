#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

struct gzFile_s;

namespace felsic::detail {

/// A file that appears whole or not at all: it is written under a hidden name beside its target, and renamed
/// by `commit`. A device, a pipe or /dev/stdout is written in place. A name that ends in .gz is gzipped.
///
/// Opening leaves an older file alone, so a caller can open early to learn of a bad path before long work.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() { discard(); }

  void append(std::string_view text);
  void commit();

  [[nodiscard]] const std::string& path() const { return path_; }
  /// For a signal handler to remove. Empty if the file is written in place.
  [[nodiscard]] const std::filesystem::path& hidden_path() const { return hidden_; }
  [[nodiscard]] bool is_standard_output() const { return borrowed_descriptor_ == 1; }

 private:
  void follow_links();
  void open_descriptor();
  void create_hidden(unsigned permissions);
  void discard() noexcept;
  void check(bool succeeded) const;

  std::string path_;
  std::filesystem::path target_;
  std::filesystem::path hidden_;
  std::optional<int> borrowed_descriptor_;
  int descriptor_ = -1;
  gzFile_s* stream_ = nullptr;
};

}  // namespace felsic::detail
