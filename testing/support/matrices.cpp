#include "testing/support/matrices.hpp"

#include <cblas.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "matrices/generators.hpp"

namespace felsic::test {
namespace {

using Complex = std::complex<double>;

/// A uniform matrix with a heavy diagonal, and zeros in the triangles that are not kept.
template <Scalar T>
Matrix<T> triangular(Index rows, Index columns, bool keep_lower, bool keep_upper) {
  Matrix<T> a = uniform<T>(rows, columns);
  for (Index j = 0; j < columns; ++j) {
    for (Index i = 0; i < rows; ++i) {
      if (i == j) a(i, j) += Real<T>(rows + 1);
      if ((i > j && !keep_lower) || (i < j && !keep_upper)) a(i, j) = 0;
    }
  }
  return a;
}

template <Scalar T>
Matrix<T> graded(Index rows, Index columns) {
  constexpr Index range = 20;
  Matrix<T> a = uniform<T>(rows, columns);
  for (Index i = 0; i < rows; ++i) scale(row<T>(a, i), -range * i / rows);
  for (Index j = 0; j < columns; ++j) scale(column<T>(a, j), range * j / columns);
  return a;
}

template <Scalar T>
Matrix<T> cut_with_condition(Index rows, Index columns, double condition, int exponent = 0) {
  Matrix<T> a =
      with_condition<T>(std::max(rows, columns), condition).block(0, 0, rows, columns).to(Device::cpu());
  scale<T>(a, exponent);
  return a;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, MatrixType type) {
  constexpr std::array names{"diagonal",        "upper",          "lower",
                             "uniform",         "graded",         "half conditioned",
                             "ill conditioned", "near underflow", "near overflow"};
  static_assert(names.size() == matrix_types.size());
  return out << names.at(static_cast<std::size_t>(type));
}

template <Scalar T>
Matrix<T> test_matrix(MatrixType type, Index rows, Index columns) {
  using Limits = std::numeric_limits<Real<T>>;
  // LAPACK's SMALL: a quarter of the least normal number over epsilon.
  const int small = std::ilogb(Limits::min() / Limits::epsilon()) - 2;
  constexpr double worst_condition = 0.1 / unit_roundoff<T>;
  switch (type) {
    case MatrixType::diagonal: return triangular<T>(rows, columns, false, false);
    case MatrixType::upper: return triangular<T>(rows, columns, false, true);
    case MatrixType::lower: return triangular<T>(rows, columns, true, false);
    case MatrixType::graded: return graded<T>(rows, columns);
    case MatrixType::half_conditioned:
      return cut_with_condition<T>(rows, columns, std::sqrt(worst_condition));
    case MatrixType::ill_conditioned: return cut_with_condition<T>(rows, columns, worst_condition);
    case MatrixType::near_underflow: return cut_with_condition<T>(rows, columns, 2, small);
    case MatrixType::near_overflow: return cut_with_condition<T>(rows, columns, 2, -small);
    case MatrixType::uniform: break;
  }
  return uniform<T>(rows, columns);
}

template <Scalar T>
Matrix<T> uniform(Index rows, Index columns, std::uint64_t seed) {
  auto a = Matrix<T>::uninitialized(rows, columns);
  detail::fill_uniform<T>(a, seed);
  return a;
}

template <Scalar T>
Matrix<T> with_condition(Index n, double condition, std::uint64_t seed) {
  auto a = Matrix<T>::uninitialized(n, n);
  detail::fill_with_condition<T>(a, condition, seed);
  return a;
}

template <Scalar T>
Matrix<T> product(View<const T> a, View<const T> b, Op op) {
  const Matrix<Complex> left = converted<Complex>(a);
  const Matrix<Complex> right = converted<Complex>(b);
  const Matrix<Complex> result(op == Op::none ? a.rows() : a.columns(), b.columns());
  const auto transposition = op == Op::transpose ? CblasTrans : CblasConjTrans;
  const Complex one = 1;
  cblas_zgemm(CblasColMajor, op == Op::none ? CblasNoTrans : transposition, CblasNoTrans, result.rows(),
              result.columns(), b.rows(), &one, left.data(), left.ld(), right.data(), right.ld(), &one,
              result.data(), result.ld());
  return converted<T>(result);
}

template <Scalar T>
void scale(View<T> a, int exponent) {
  const Real<T> factor = std::ldexp(Real<T>{1}, exponent);
  for (Index j = 0; j < a.columns(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) a(i, j) *= factor;
  }
}

#define FELSIC_INSTANTIATE(T)                                      \
  template Matrix<T> test_matrix(MatrixType, Index, Index);        \
  template Matrix<T> uniform(Index, Index, std::uint64_t);         \
  template Matrix<T> with_condition(Index, double, std::uint64_t); \
  template Matrix<T> product(View<const T>, View<const T>, Op);    \
  template void scale(View<T>, int);
FELSIC_INSTANTIATE(float)
FELSIC_INSTANTIATE(double)
FELSIC_INSTANTIATE(std::complex<float>)
FELSIC_INSTANTIATE(std::complex<double>)

}  // namespace felsic::test
