// The seeded systems that the drivers share. Each takes time in proportion to its size to make and to judge.
#pragma once

#include <memory>
#include <optional>

#include "felsic/sparse.hpp"
#include "testing/sparse/problems.hpp"

namespace felsic::test {

/// On the CPU. B lies in the range of A, so that a right answer leaves no residual even if A is tall.
struct Problem {
  /// One of the two.
  Matrix<double> dense;
  std::optional<Csr<double>> sparse;
  Matrix<double> b;

  [[nodiscard]] Index unknowns() const { return sparse ? sparse->columns() : dense.columns(); }
  /// The worst |y - A x|ᵢ over the largest (|A||x|)ᵢ, or NaN.
  [[nodiscard]] double misfit(View<const double> x, View<const double> y) const;
  /// Changes with any bit of A or B.
  [[nodiscard]] std::size_t checksum() const;
};

using Shared = std::shared_ptr<const Problem>;

Shared problem_of(Matrix<double> a, Index right_hand_sides = 1);
Shared problem_of(const Entries& a);

/// Positive definite and well conditioned if square. Single precision holds its elements exactly.
Matrix<double> benign(Index rows, Index columns);
/// Likewise, but with both signs on its diagonal.
Matrix<double> indefinite(Index order);
/// All ones, plus so little of `a` that single precision sees none of it.
Matrix<double> beyond_single(Matrix<double> a);
/// Blocks [1 + d, 1; 1, 1 + d], with many different d below `largest`.
Entries nearly_singular_pairs(int pairs, double largest);
/// A on top of itself.
Entries stacked(Entries a);

}  // namespace felsic::test
