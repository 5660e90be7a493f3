// The precisions that factors and Krylov iterations work in. Code elsewhere asks a `WorkingPrecision` one of
// three things, and compares none: which scalar to instantiate, how accurate it is, and whether a more
// accurate one remains.
#pragma once

#include <array>
#include <optional>
#include <type_traits>

#include "core/number.hpp"
#include "felsic/report.hpp"

namespace felsic::detail {

struct WorkingPrecision {
  FactorPrecision stored;
  /// For large matrix products, on a device that gains from it.
  Arithmetic products;
  double unit_roundoff;
  /// The least positive number of the stored format.
  double least_positive;

  /// The more accurate precision to fall back to.
  [[nodiscard]] constexpr std::optional<WorkingPrecision> next() const;
  [[nodiscard]] constexpr bool is_last() const;

  friend constexpr bool operator==(const WorkingPrecision&, const WorkingPrecision&) = default;
};

inline constexpr WorkingPrecision single_working{FactorPrecision::single_precision, Arithmetic::fp16x3,
                                                 0x1p-24, 0x1p-149};
inline constexpr WorkingPrecision double_working{FactorPrecision::double_precision, Arithmetic::fp64, 0x1p-53,
                                                 0x1p-1074};
/// From the least accurate to the most.
inline constexpr std::array working_precisions{single_working, double_working};

constexpr std::optional<WorkingPrecision> WorkingPrecision::next() const {
  for (const WorkingPrecision& other : working_precisions) {
    if (other.unit_roundoff < unit_roundoff) return other;
  }
  return std::nullopt;
}

constexpr bool WorkingPrecision::is_last() const {
  return unit_roundoff <= working_precisions.back().unit_roundoff;
}

/// The precision whose scalar is T.
template <class T>
inline constexpr WorkingPrecision precision_of =
    std::is_same_v<T, Single<T>> ? single_working : double_working;

/// The arithmetic of products that are formed in T itself.
template <class T>
inline constexpr Arithmetic plain_arithmetic =
    std::is_same_v<T, Single<T>> ? Arithmetic::fp32 : Arithmetic::fp64;

/// Returns `work(std::type_identity<Low>)`, where Low is the scalar that stores the double-precision scalar
/// `High` in this format.
template <class High, class Work>
auto with_scalar(FactorPrecision stored, const Work& work) {
  switch (stored) {
    case FactorPrecision::single_precision: return work(std::type_identity<Single<High>>{});
    case FactorPrecision::double_precision: break;
  }
  return work(std::type_identity<High>{});
}

/// What replaces a pivot that is exactly zero after partial pivoting, in a matrix with entries of about 1.
///
/// While a higher precision remains, rounding is presumed to be the cause, and refinement makes up for a
/// change of its size. In the last precision the matrix is presumed to be singular. A pivot of 1 then sets
/// its unknown to zero in a consistent system, and does not magnify what is inconsistent.
template <class Low>
inline constexpr Real<Low> stand_in_pivot =
    precision_of<Low>.is_last() ? 1 : static_cast<Real<Low>>(precision_of<Low>.unit_roundoff);

}  // namespace felsic::detail
