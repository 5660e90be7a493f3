// The tridiagonal matrix of the Lanczos process that CG carries out implicitly (Saad, "Iterative Methods for
// Sparse Linear Systems", 2003). Its extreme eigenvalues approach those of M⁻¹ A from within.
#pragma once

#include <algorithm>
#include <cmath>
#include <ranges>
#include <vector>

namespace felsic::detail {

class LanczosMatrix {
 public:
  /// Adds the row of an iteration with the step length α, whose direction was z + β p.
  void append(double alpha, double beta) {
    // The sign is that of a negative definite A or M.
    const double inverse = 1 / std::fabs(alpha);
    const double carried = beta * last_inverse_;
    rows_.push_back({.diagonal = inverse + carried, .squared_neighbour = carried * last_inverse_});
    last_inverse_ = inverse;
  }

  /// Whether its condition number exceeds `limit`, with Gershgorin's bound for the largest eigenvalue.
  [[nodiscard]] bool condition_exceeds(double limit) const {
    return !lies_beyond(eigenvalue_bound() / limit, 1);
  }

  /// To about three digits, by bisection.
  [[nodiscard]] double largest_eigenvalue() const {
    double above = eigenvalue_bound();
    double step = above / 2;
    for (int bit = 0; bit < 10; ++bit, step /= 2) {
      if (lies_beyond(above - step, -1)) above -= step;
    }
    return above;
  }

 private:
  struct Row {
    double diagonal;
    /// The square of the entry left of the diagonal.
    double squared_neighbour;
  };

  /// Whether all the eigenvalues lie on this side of a shift, which the signs of the shifted matrix's pivots
  /// show.
  [[nodiscard]] bool lies_beyond(double shift, double side) const {
    double pivot = 1;
    for (const Row& row : rows_) {
      pivot = row.diagonal - shift - row.squared_neighbour / pivot;
      if (side * pivot <= 0) return false;
    }
    return true;
  }

  [[nodiscard]] double eigenvalue_bound() const {
    double largest = 0;
    double right = 0;
    for (const Row& row : std::views::reverse(rows_)) {
      const double left = std::sqrt(row.squared_neighbour);
      largest = std::max(largest, left + row.diagonal + right);
      right = left;
    }
    return largest;
  }

  std::vector<Row> rows_;
  double last_inverse_ = 0;
};

}  // namespace felsic::detail
