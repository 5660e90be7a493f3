#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace felsic::test {

/// A fixture whose tests each run in an empty working directory, so that messages hold short names.
class ScratchFolder : public ::testing::Test {
 protected:
  ScratchFolder() {
    if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot make " + folder_);
    std::filesystem::current_path(folder_);
  }
  ~ScratchFolder() override {
    std::error_code ignored;
    std::filesystem::current_path(start_, ignored);
    std::filesystem::remove_all(folder_, ignored);
  }

  /// Returns `name`.
  static std::string save(const std::string& name, std::string_view bytes) {
    std::ofstream(name, std::ios::binary) << bytes;
    return name;
  }

  static std::string load(const std::filesystem::path& name) {
    std::ostringstream bytes;
    bytes << std::ifstream(name, std::ios::binary).rdbuf();
    return bytes.str();
  }

  using Names = std::set<std::string>;

  /// Hidden files too.
  static Names listing(const std::filesystem::path& folder = ".") {
    Names names;
    for (const auto& entry : std::filesystem::directory_iterator(folder))
      names.insert(entry.path().filename());
    return names;
  }

  static int shell(const std::string& command) {
    return std::system(command.c_str());  // NOLINT(bugprone-command-processor): as a user would type it
  }

 private:
  std::filesystem::path start_ = std::filesystem::current_path();
  std::string folder_ = std::filesystem::absolute(std::filesystem::temp_directory_path() / "felsic-XXXXXX");
};

}  // namespace felsic::test
