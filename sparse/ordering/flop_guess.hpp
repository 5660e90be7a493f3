#pragma once

#include <functional>

#include "core/export.hpp"
#include "sparse/operands.hpp"

namespace felsic::detail {

/// A guess at the flops of Cholesky for a symmetric pattern on the host, in about a hundredth of an
/// ordering's time. On a compact mesh it is right within a factor of about 2. After each stage it asks
/// `goes_on(low, high)` with the range that they are likely to lie in, and otherwise returns `low`.
FELSIC_EXPORT double guess_flops(const Pattern& a, const std::function<bool(double, double)>& goes_on);

}  // namespace felsic::detail
