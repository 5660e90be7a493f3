#pragma once

#include "interfaces/c/arguments.hpp"

namespace felsic::c {

/// The whole matrix, where the arrays are. It uses them in place only if the caller lends them.
template <DoubleScalar T>
Csr<T> csr_from(const Arrays& a);

}  // namespace felsic::c
