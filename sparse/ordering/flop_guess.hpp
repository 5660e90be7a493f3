#pragma once

#include "core/export.hpp"
#include "sparse/operands.hpp"

namespace felsic::detail {

/// A guess at the flops of Cholesky for a symmetric pattern on the host, in about a hundredth of an
/// ordering's time. On a compact mesh it is right within a factor of about 2. It may be 0 if they are plainly
/// below `least`.
FELSIC_EXPORT double guess_flops(const Pattern& a, double least);

}  // namespace felsic::detail
