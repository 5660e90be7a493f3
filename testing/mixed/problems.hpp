// Seeded problems on the CPU, of known condition or with a known solution.
#pragma once

#include <array>

#include "felsic/matrix.hpp"
#include "felsic/types.hpp"

namespace felsic::test {

inline constexpr std::array every_op{Op::none, Op::transpose, Op::adjoint};

/// Spread without pattern over [-range, range].
inline int scattered_exponent(Index i, int range) {
  return static_cast<int>(i * 7919 % (2 * range + 1)) - range;
}

/// op(A).
template <DoubleScalar T>
Matrix<T> operated(View<const T> a, Op op);

/// Exactly Hermitian, with eigenvalues from 1 down to 1 / `condition`.
template <DoubleScalar T>
Matrix<T> positive_definite(Index n, double condition);

/// Hermitian and uniform, with `shift` times the radius of its spectrum on the diagonal. For a large n the
/// condition is (shift + 1) / (shift - 1), and a shift below 1 leaves it indefinite. Takes O(n²) time.
template <DoubleScalar T>
Matrix<T> shifted_hermitian(Index n, double shift);

/// Singular values from 1 down to 1 / `condition`.
template <DoubleScalar T>
Matrix<T> rectangle(Index rows, Index columns, double condition);

/// A and B hold integers, and the solution is a third of integers: exactly known, but not a double.
template <DoubleScalar T>
struct ExactProblem {
  Matrix<T> a;
  Matrix<T> b;
  Matrix<T> thrice_x;

  /// ‖x - x*‖∞ / ‖x*‖∞ in the worst column, or NaN.
  [[nodiscard]] double error_of(View<const T> x) const;
};

/// A is a multiple of `model`, rounded finely enough to keep its condition, and Hermitian if that is.
/// The model's norm must be at most 1.
template <DoubleScalar T>
ExactProblem<T> exact_problem(View<const T> model, double condition, Index rhs = 1);

/// b is a unit vector. One singular value is small, for about this condition.
template <DoubleScalar T>
ExactProblem<T> exact_unit_vector_problem(Index n, double condition);

/// [A; 2A], with the same least-squares solution and a residual about as large as b.
template <DoubleScalar T>
ExactProblem<T> made_tall(const ExactProblem<T>& square);

/// [A 2A], whose solution of least norm is [x; 2x].
template <DoubleScalar T>
ExactProblem<T> made_wide(const ExactProblem<T>& square);

}  // namespace felsic::test
