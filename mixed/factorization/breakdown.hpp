// Why a matrix cannot be factored, in the same words for every engine.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <string>

#include "core/precision.hpp"
#include "core/text.hpp"

namespace felsic::detail {

struct Breakdown {
  enum class Cause : std::uint8_t {
    unknown,
    /// No attempt by this method can succeed.
    matrix,
    /// A test has found nothing in the matrix to blame, so the same method may succeed in a higher precision,
    /// or with a shift.
    rounding,
  };

  Status status;
  std::string reason;
  Cause cause = Cause::unknown;
};

/// Such as " in single precision", for a breakdown that rounding may have caused; empty in the last
/// precision.
inline std::string in_precision(const WorkingPrecision& precision) {
  return precision.is_last() ? "" : text(" in {} precision", name(precision.stored));
}

/// `line` is such as "row 3 is zero".
inline Breakdown singular_by(const std::string& line) {
  return {Status::singular, "the matrix is singular: " + line, Breakdown::Cause::matrix};
}

inline Breakdown diagonal_not_positive(Index i) {
  return {Status::not_positive_definite, text("element {} of the diagonal is not positive", i + 1),
          Breakdown::Cause::matrix};
}

/// Empty if the whole diagonal is positive.
template <class T>
std::optional<Breakdown> first_not_positive(std::span<const T> diagonal) {
  const auto found = std::ranges::find_if(diagonal, [](T element) { return real_part(element) <= 0; });
  if (found == diagonal.end()) return std::nullopt;
  return diagonal_not_positive(found - diagonal.begin());
}

/// The likely cause of a Cholesky's failure, from the least modulus among its pivots up to the failed one.
/// The diagonal is scaled to about 1. A definite matrix fails only once a pivot has cancelled down to
/// rounding, whereas an indefinite one mostly passes from sound pivots to a negative one. That rounding is u
/// times the squared length of a near-null vector, which the cube root of u allows for in a mesh. A wrong
/// guess costs only time.
inline Breakdown::Cause cause_by_pivots(double least_pivot, const WorkingPrecision& precision) {
  return least_pivot <= std::cbrt(precision.unit_roundoff) ? Breakdown::Cause::rounding
                                                           : Breakdown::Cause::unknown;
}

/// Of a failed Cholesky's diagonal, which holds the roots of the pivots, and then the first pivot that is not
/// positive.
template <class T>
double least_pivot_of(std::span<const T> diagonal) {
  double least = std::numeric_limits<double>::infinity();
  for (const T element : diagonal) {
    const double value = real_part(element);
    if (!(value > 0)) return smaller(least, -value);
    least = smaller(least, value * value);
  }
  return least;
}

/// For a sparse Cholesky that has failed in this row of A.
inline Breakdown pivot_not_positive(Index row, double least_pivot, const WorkingPrecision& precision) {
  return {Status::not_positive_definite,
          text("the matrix is not positive definite{}: the pivot of row {} is not positive",
               in_precision(precision), row + 1),
          cause_by_pivots(least_pivot, precision)};
}

/// `info` is that of LAPACK's potrf.
inline Breakdown minor_not_positive(Index info, const WorkingPrecision& precision) {
  return {Status::not_positive_definite,
          text("the leading {0} x {0} block is not positive definite{1}", info, in_precision(precision))};
}

}  // namespace felsic::detail
