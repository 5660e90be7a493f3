#pragma once

#include <fmt/format.h>

#include <cerrno>
#include <new>
#include <string>
#include <string_view>
#include <system_error>

#include "felsic/error.hpp"
#include "felsic/types.hpp"

namespace felsic::detail {

inline Error file_error(std::string_view file, std::string_view cause, ErrorCode code = ErrorCode::bad_file) {
  return {code, fmt::format("{}: {}", file, cause)};
}

inline Error line_error(std::string_view file, Index line, std::string_view cause) {
  return file_error(fmt::format("{}:{}", file, line > 0 ? line : 1), cause);
}

/// For a failed system call. A wrong path is the caller's to mend; anything else is the machine's fault.
inline Error system_call_error(std::string_view file, std::string_view action, int number = errno) {
  ErrorCode code = ErrorCode::io;
  for (const int wrong_path :
       {ENOENT, ENOTDIR, EISDIR, EACCES, EPERM, ELOOP, ENAMETOOLONG, EROFS, ENXIO, EBADF}) {
    if (number == wrong_path) code = ErrorCode::bad_file;
  }
  if (number == ENOMEM) code = ErrorCode::out_of_memory;
  return file_error(file, fmt::format("cannot {}: {}", action, std::generic_category().message(number)),
                    code);
}

/// Puts the file's name on the errors of code that knows nothing of files.
template <class Read>
auto naming_file(const std::string& path, Read read) {
  try {
    return read();
  } catch (const std::bad_alloc&) {
    throw file_error(path, "out of memory", ErrorCode::out_of_memory);
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with(path + ':')) throw;
    const bool bad_data = error.code() == ErrorCode::invalid_argument;
    throw file_error(path, error.what(), bad_data ? ErrorCode::bad_file : error.code());
  }
}

/// Text from a file, made short and harmless to a terminal, in quotation marks.
inline std::string excerpt(std::string_view text, std::size_t most = 40) {
  return fmt::format("{:?}{}", text.substr(0, most), text.size() > most ? "..." : "");
}

}  // namespace felsic::detail
