// `gpu_tuning` is measured on cards whose double precision is half as fast as their single. On most
// workstation cards it is 32 or 64 times slower, and mixed precision then pays much sooner.
#pragma once

#include <cmath>

#include "core/number.hpp"
#include "core/tuning.hpp"

namespace felsic::detail {

/// For a card that does `ratio` flops in single precision in the time of one in double.
inline Tuning tuning_for_card(Tuning tuning, int ratio) {
  const Index slowdown = larger(ratio / 2, 1);
  // Single precision saves a time in proportion to the slowdown and to n³, and its extra steps take a fixed
  // one.
  tuning.mixed_from_order = std::lround(static_cast<double>(tuning.mixed_from_order) / std::cbrt(slowdown));
  if (slowdown > 1) tuning.mixed_cholesky_multiple = 1;
  // The residuals are in double on any card. For n / 4 columns, a step more costs about what the factors do.
  constexpr Index least_rows_per_rhs = 4;
  tuning.mixed_rows_per_rhs = larger(tuning.mixed_rows_per_rhs / slowdown, least_rows_per_rhs);
  tuning.flops_per_byte = larger<Index>(tuning.flops_per_byte / slowdown, 1);
  tuning.flops_per_sparse_flop = larger<Index>(tuning.flops_per_sparse_flop / slowdown, 1);
  return tuning;
}

}  // namespace felsic::detail
