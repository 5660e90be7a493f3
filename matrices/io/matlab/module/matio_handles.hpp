#pragma once

#include <matio.h>

#include <memory>
#include <string>

#include "matrices/io/matlab/matlab_module.hpp"

namespace felsic::detail {

using MatFile = std::unique_ptr<mat_t, decltype(&Mat_Close)>;
using MatVariable = std::unique_ptr<matvar_t, decltype(&Mat_VarFree)>;

/// Names the first error that matio has logged since the file was opened, if there is one.
[[noreturn]] void refuse_mat_file();

/// Refuses the file unless a call `succeeded`, and matio has logged no error.
void check_matio(bool succeeded);

/// The work of `MatlabModule::read`.
FileContents read_by_matio(const std::string& path, const std::string& file, const std::string& name);

}  // namespace felsic::detail
