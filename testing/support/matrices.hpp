// Seeded matrices on the CPU.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <iosfwd>
#include <limits>

#include "felsic/matrix.hpp"
#include "felsic/types.hpp"

namespace felsic::test {

template <Scalar T>
using Real = decltype(std::abs(T{}));

/// The double precision of T's kind.
template <Scalar T>
using InDouble = std::conditional_t<std::floating_point<T>, double, std::complex<double>>;

template <Scalar T>
inline constexpr double unit_roundoff = std::numeric_limits<Real<T>>::epsilon() / 2;

/// The exponent of LAPACK's SMALL: a quarter of the least normal number over epsilon.
template <Scalar T>
inline constexpr int small_exponent =
    std::numeric_limits<Real<T>>::min_exponent + std::numeric_limits<Real<T>>::digits - 4;

/// Those of LAPACK's tests of general matrices, and a graded one.
enum class MatrixType : std::uint8_t {
  diagonal,
  upper,
  lower,
  uniform,
  graded,            ///< Rows shrink and columns grow, each by 2^20 in all.
  half_conditioned,  ///< The square matrix that it is cut from has condition √(0.1 / u).
  ill_conditioned,   ///< Likewise 0.1 / u.
  near_underflow,
  near_overflow,
};
std::ostream& operator<<(std::ostream& out, MatrixType type);

inline constexpr std::array matrix_types{
    MatrixType::diagonal,        MatrixType::upper,          MatrixType::lower,
    MatrixType::uniform,         MatrixType::graded,         MatrixType::half_conditioned,
    MatrixType::ill_conditioned, MatrixType::near_underflow, MatrixType::near_overflow};

template <Scalar T>
Matrix<T> test_matrix(MatrixType type, Index rows, Index columns);

/// Gᴴ G, with a G that gives the product about that type's scale, grading or condition.
template <Scalar T>
Matrix<T> positive_definite(MatrixType type, Index n);

/// Uniform but for a heavy diagonal: well conditioned, and in no need of pivoting.
template <Scalar T>
Matrix<T> dominant(Index rows, Index columns);

/// Real and imaginary parts uniform on (-1, 1).
template <Scalar T>
Matrix<T> uniform(Index rows, Index columns, std::uint64_t seed = 1);

/// Singular values from 1 down to 1 / `condition`.
template <Scalar T>
Matrix<T> with_condition(Index n, double condition, std::uint64_t seed = 1);

/// op(A) B, formed in double precision.
template <Scalar T>
Matrix<T> product(View<const T> a, View<const T> b, Op op = Op::none);

/// C += op(A) B.
template <DoubleScalar T>
void add_product(View<const T> a, View<const T> b, View<T> c, Op op = Op::none);

/// Multiplies by 2^exponent.
template <Scalar T>
void scale(View<T> a, int exponent);

template <class T>
void fill(View<T> a, T value) {
  for (Index j = 0; j < a.columns(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) a(i, j) = value;
  }
}

template <class T>
View<T> row(View<T> a, Index i) {
  return a.block(i, 0, 1, a.columns());
}

template <class T>
View<T> column(View<T> a, Index j) {
  return a.block(0, j, a.rows(), 1);
}

/// Rounds each entry to `To`, dropping the imaginary part if `To` is real.
template <Scalar To, Scalar From>
Matrix<To> converted(View<const From> a);

}  // namespace felsic::test
