// The one list of the orderings that a caller can name, and the test of one that is given as a permutation.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "core/export.hpp"
#include "felsic/options.hpp"

namespace felsic::detail {

struct OrderingInfo {
  Ordering value;
  std::string_view name;
};

inline constexpr std::array<OrderingInfo, 4> all_orderings{{{Ordering::automatic, "auto"},
                                                            {Ordering::amd, "amd"},
                                                            {Ordering::dissection, "dissection"},
                                                            {Ordering::natural, "natural"}}};

/// Throws unless `ordering` lists each of A's `rows` once. `base`, which is 0 or 1, is the number of the
/// first row and of the first element, so that the message counts as the caller does.
FELSIC_EXPORT void check_permutation(std::span<const Index> ordering, Index rows, Index base = 0);

}  // namespace felsic::detail
