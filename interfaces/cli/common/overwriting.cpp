#include "interfaces/cli/common/overwriting.hpp"

#include <sys/stat.h>

#include <filesystem>

#include "core/require.hpp"
#include "interfaces/cli/common/output.hpp"
#include "interfaces/cli/common/printing.hpp"
#include "matrices/io/file_choice.hpp"

namespace felsic::cli {
namespace {

namespace fs = std::filesystem;

// `fs::equivalent` refuses to compare pipes and devices.
bool is_one_file(const std::string& first, const std::string& second) {
  struct stat one{};
  struct stat other{};
  return stat(first.c_str(), &one) == 0 && stat(second.c_str(), &other) == 0 && one.st_dev == other.st_dev &&
         one.st_ino == other.st_ino;
}

bool stores_data(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) || fs::is_block_file(path, ignored);
}

/// Whether the argument leads to an open descriptor, as /dev/stdout and /dev/fd/3 do.
bool is_descriptor(const std::string& argument) {
  if (argument == "-") return true;
  std::error_code error;
  // A cycle of links does not exist, and so ends the loop.
  for (fs::path path = argument; fs::is_symlink(path, error) && fs::exists(path, error);
       path = path.parent_path() / fs::read_symlink(path, error)) {
    if (fs::equivalent(path.parent_path(), "/proc/self/fd", error)) return true;
  }
  return false;
}

/// The path of the argument's file. `own` is this process's standard stream, and `behind` the file behind it.
std::string path_of(const std::string& argument, const std::string& own, const std::string& behind) {
  return argument == "-" || (is_descriptor(argument) && is_one_file(argument, own)) ? behind : argument;
}

}  // namespace

void require_apart(const NamedFile& output, const NamedFile& input, const StandardStreams& streams) {
  const StandardStreams own;
  const std::string written = path_of(output.argument, own.output, streams.output);
  if (!stores_data(written)) return;
  const std::string read = detail::split_choice(input_path(input.argument)).file;
  detail::require(!is_one_file(written, path_of(read, own.input, streams.input)),
                  "{} would {} {} ({}): they are the same file", output.role,
                  is_descriptor(output.argument) ? "write into" : "replace", input.role,
                  input.argument == "-" ? "standard input" : printable(input.argument));
}

void require_apart_or_replaced(const NamedFile& output, const NamedFile& input,
                               const StandardStreams& streams) {
  if (is_descriptor(output.argument)) require_apart(output, input, streams);
}

}  // namespace felsic::cli
