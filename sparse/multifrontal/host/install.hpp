#pragma once

#include "sparse/multifrontal/kernels.hpp"

namespace felsic::detail::host {

void install_entries(DirectKernels& table);
void install_narrow_factoring(DirectKernels& table);
void install_strip_solving(DirectKernels& table);

}  // namespace felsic::detail::host
