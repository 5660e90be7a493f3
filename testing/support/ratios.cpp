#include "testing/support/ratios.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

using Complex = std::complex<double>;
constexpr double infinity = std::numeric_limits<double>::infinity();

/// ‖op(A)‖₁, with NaN made infinite so that maxima keep it.
double one_norm(View<const Complex> a, Op op = Op::none) {
  const bool by_rows = op != Op::none;
  double norm = 0;
  for (Index k = 0; k < (by_rows ? a.rows() : a.columns()); ++k) {
    double sum = 0;
    for (Index l = 0; l < (by_rows ? a.columns() : a.rows()); ++l)
      sum += std::abs(by_rows ? a(k, l) : a(l, k));
    norm = std::isnan(sum) ? infinity : std::max(norm, sum);
  }
  return norm;
}

Matrix<Complex> minus(Matrix<Complex> a, View<const Complex> b) {
  for (Index j = 0; j < a.columns(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) a(i, j) -= b(i, j);
  }
  return a;
}

Matrix<Complex> multiply_factors(View<const Complex> factors) {
  const Index depth = std::min(factors.rows(), factors.columns());
  const Matrix<Complex> l(factors.rows(), depth);
  const Matrix<Complex> u(depth, factors.columns());
  for (Index j = 0; j < factors.columns(); ++j) {
    for (Index i = 0; i < factors.rows(); ++i) (i > j ? l : u)(i, j) = factors(i, j);
  }
  for (Index k = 0; k < depth; ++k) l(k, k) = 1;
  return product(l, u);
}

}  // namespace

template <Scalar T>
double lu_ratio(View<const T> a, View<const T> factors, View<const int> pivots) {
  const Matrix<Complex> permuted = converted<Complex>(a);
  for (Index k = 0; k < pivots.rows(); ++k) {
    if (pivots[k] <= k || pivots[k] > a.rows()) return infinity;
    for (Index j = 0; j < a.columns(); ++j) std::swap(permuted(k, j), permuted(pivots[k] - 1, j));
  }
  const double error = one_norm(minus(multiply_factors(converted<Complex>(factors)), permuted));
  return error == 0 ? 0 : error / one_norm(permuted) / (a.columns() * unit_roundoff<T>);
}

template <Scalar T>
double solve_ratio(View<const T> a, View<const T> x, View<const T> b, Op op) {
  const Matrix<Complex> wide_a = converted<Complex>(a);
  const Matrix<Complex> wide_x = converted<Complex>(x);
  const Matrix<Complex> residual = minus(product(wide_a, wide_x, op), converted<Complex>(b));
  const double a_norm = one_norm(wide_a, op);
  double worst = 0;
  for (Index j = 0; j < x.columns(); ++j) {
    const double error = one_norm(column<Complex>(residual, j));
    if (std::isinf(error)) return infinity;
    if (error > 0) worst = std::max(worst, error / a_norm / one_norm(column<Complex>(wide_x, j)));
  }
  return worst / unit_roundoff<T>;
}

#define FELSIC_INSTANTIATE(T)                                              \
  template double lu_ratio(View<const T>, View<const T>, View<const int>); \
  template double solve_ratio(View<const T>, View<const T>, View<const T>, Op);
FELSIC_INSTANTIATE(float)
FELSIC_INSTANTIATE(double)
FELSIC_INSTANTIATE(std::complex<float>)
FELSIC_INSTANTIATE(std::complex<double>)

}  // namespace felsic::test
