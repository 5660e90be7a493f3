#include "interfaces/cli/printing.hpp"

#include <fmt/format.h>

#include "matrices/file_error.hpp"

namespace felsic::cli {

void print(std::string_view text, std::FILE* stream) {
  if (std::fwrite(text.data(), 1, text.size(), stream) != text.size() || std::fflush(stream) != 0) {
    throw detail::system_call_error(stream == stdout ? "standard output" : "standard error", "write");
  }
}

// A file's name need not be UTF-8.
std::string json_text(const Json& object) {
  return object.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string labelled(std::string_view label, std::string_view value) {
  return fmt::format("{:<19}{}\n", label, value);
}

}  // namespace felsic::cli
