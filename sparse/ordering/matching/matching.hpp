#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/export.hpp"
#include "sparse/operands.hpp"

namespace felsic::detail {

/// An MC64-style maximum-product matching: one entry in each row and column, chosen so that the product of
/// their moduli is about the largest. Its scaling brings those entries to about 1, and leaves no other far
/// above 1. With them on the diagonal, LU seldom needs a pivot from outside a front.
struct Matching {
  /// The matched column of each row.
  std::vector<int> columns;
  /// The scaling, as exponents of two: the rows', and then the columns'. The sum of a row's and a column's
  /// lies in [-1022, 1022], so that its power of two is a normal number.
  std::vector<int> exponents;
  /// Why A is structurally singular; otherwise empty. The rows that no entry can match are then paired with
  /// the columns that are left, so that their zero pivots can be perturbed.
  std::string defect;
  /// Whether another matching may have a larger product, since the diagonal or near ties were accepted.
  bool provisional = false;
  /// Whether the scaling is far from plain equilibration by largest entries. It can then make an
  /// ill-conditioned chain such as x[i] = 2 x[i + 1] + b[i] look well-conditioned.
  bool drifted = false;
  /// Those of plain equilibration, if the scaling has drifted.
  std::vector<int> plain_exponents{};
  /// How many entries the searches for augmenting paths read, which measures their work.
  Index entries_searched = 0;
};

/// Whether to keep a diagonal that is not much smaller than the other entries, or always to find the largest
/// product. The diagonal is usually better: it keeps the pattern's symmetry, and for convection or wave
/// problems, pivoting on the largest entries can cause unbounded element growth.
enum class Preference : std::uint8_t { diagonal, largest };

/// The largest product gives slightly better pivots, and up to this many entries it costs little to find.
inline constexpr Index most_entries_matched_exactly = Index{1} << 19;

/// The matching of a square A on the host. Stored zeros do not count as entries. If the diagonal is preferred
/// but will not do, and A has more than `most_exactly` entries, those near the scaled maximum count as ties.
/// That shortens the search, and leaves a choice which is used to keep the pattern symmetric.
template <class T>
FELSIC_EXPORT Matching match(const SparseRows<T>& a, Preference preference,
                             Index most_exactly = most_entries_matched_exactly);

}  // namespace felsic::detail
