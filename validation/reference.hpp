#pragma once

#include <limits>
#include <string_view>

#include "validation/entries.hpp"

namespace felsic::detail::validation {

/// A second opinion: X by LAPACK or SuiteSparse, refined in long double, and how far a good answer may be
/// from it. Distances are ‖δx‖∞ / ‖x‖∞, in the worst column.
template <DoubleScalar T>
struct Reference {
  std::string_view library;
  /// Estimates ‖|A⁻¹||A|‖∞, or ‖M⁺‖∞ ‖M‖∞ for a rectangle, after scaling. If infinite, there is no X.
  double condition = std::numeric_limits<double>::infinity();
  Matrix<T> x{};
  /// Of X before it was rounded to double.
  double backward_error = 0;
  /// The distance that a backward error of 1 can cause, to first order.
  double by_backward_error = 0;
  /// The distance that a relative residual of 1 can cause.
  double by_relative_residual = 0;
};

/// A must have at least one row and one column.
template <DoubleScalar T>
Reference<T> solve_for_reference(const Entries<T>& a, View<const T> b);

}  // namespace felsic::detail::validation
