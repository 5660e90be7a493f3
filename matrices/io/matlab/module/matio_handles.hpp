#pragma once

#include <matio.h>

#include <memory>
#include <string>
#include <string_view>

#include "matrices/io/file_error.hpp"
#include "matrices/io/matlab/matlab_module.hpp"

namespace felsic::detail {

using MatFile = std::unique_ptr<mat_t, decltype(&Mat_Close)>;
using MatVariable = std::unique_ptr<matvar_t, decltype(&Mat_VarFree)>;

/// The first that matio has logged since the file was opened, or nothing.
std::string_view matio_error();

inline void check_matio(bool succeeded) {
  const std::string_view error = matio_error();
  if (succeeded && error.empty()) return;
  throw Error(ErrorCode::bad_file, "the .mat file is damaged, or matio cannot handle it" +
                                       (error.empty() ? "" : ": " + excerpt(error)));
}

/// The work of `MatlabModule::read`.
FileContents read_by_matio(const std::string& path, const std::string& file, const std::string& name);

}  // namespace felsic::detail
