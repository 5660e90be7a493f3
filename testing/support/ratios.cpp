#include "testing/support/ratios.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "testing/support/algebra.hpp"
#include "testing/support/lapack.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// ‖op(A)‖₁, with NaN made infinite so that maxima keep it.
template <class T>
double one_norm(View<const T> a, Op op = Op::none) {
  std::vector<double> sums(op == Op::none ? a.columns() : a.rows());
  for (Index j = 0; j < a.columns(); ++j) {
    double sum = 0;
    for (Index i = 0; i < a.rows(); ++i) (op == Op::none ? sum : sums[i]) += modulus(a(i, j));
    if (op == Op::none) sums[j] = sum;
  }
  double norm = 0;
  for (const double sum : sums) norm = std::isnan(sum) ? infinity : std::max(norm, sum);
  return norm;
}

/// ‖A - B‖₁, which is likewise infinite for NaN.
template <class W, class T>
double distance(View<const W> a, View<const T> b) {
  double norm = 0;
  for (Index j = 0; j < a.columns(); ++j) {
    double sum = 0;
    for (Index i = 0; i < a.rows(); ++i) sum += modulus(a(i, j) - W(b(i, j)));
    norm = std::isnan(sum) ? infinity : std::max(norm, sum);
  }
  return norm;
}

/// L U, a strip of L's columns at a time, which skips most of the zeros.
template <class T>
Matrix<InDouble<T>> multiply_factors(View<const T> factors) {
  constexpr Index strip = 256;
  const Index m = factors.rows();
  const Index n = factors.columns();
  Matrix<InDouble<T>> result(m, n);
  for (Index k = 0; k < std::min(m, n); k += strip) {
    const Index depth = std::min(strip, std::min(m, n) - k);
    const Matrix<InDouble<T>> l = converted<InDouble<T>>(factors.block(k, k, m - k, depth));
    const Matrix<InDouble<T>> u = converted<InDouble<T>>(factors.block(k, k, depth, n - k));
    for (Index j = 0; j < depth; ++j) {
      for (Index i = 0; i < j; ++i) l(i, j) = u(j, i) = 0;
      l(j, j) = 1;
    }
    add_product(l, u, result.block(k, k, m - k, n - k));
  }
  return result;
}

/// Beyond this order two matrices are compared by their products with a few random vectors, which is cheap,
/// and the allowance for rounding stops growing, which keeps single precision sharp.
constexpr Index largest_compared_whole = 150;

template <class T>
Matrix<T> probes(Index n) {
  return n <= largest_compared_whole ? identity<T>(n) : uniform<T>(n, 4, 99);
}

template <class T>
double probe_ratio(View<const T> actual, View<const T> expected) {
  const double error = distance(actual, expected);
  const Index order = std::min(expected.rows(), largest_compared_whole);
  return error == 0 ? 0 : error / one_norm(expected) / (order * unit_roundoff<T>);
}

}  // namespace

template <Scalar T>
double lu_ratio(View<const T> a, View<const T> factors, View<const int> pivots) {
  for (Index k = 0; k < pivots.rows(); ++k) {
    if (pivots[k] <= k || pivots[k] > a.rows()) return infinity;
  }
  const Matrix<InDouble<T>> rebuilt = multiply_factors(factors);
  for (Index j = 0; j < a.columns(); ++j) {
    for (Index k = pivots.rows() - 1; k >= 0; --k) std::swap(rebuilt(k, j), rebuilt(pivots[k] - 1, j));
  }
  const double error = distance(rebuilt, a);
  return error == 0 ? 0 : error / one_norm(a) / (a.columns() * unit_roundoff<T>);
}

template <Scalar T>
double solve_ratio(View<const T> a, View<const T> x, View<const T> b, Op op) {
  const Matrix<InDouble<T>> image = product(converted<InDouble<T>>(a), converted<InDouble<T>>(x), op);
  const double a_norm = one_norm(a, op);
  double worst = 0;
  for (Index j = 0; j < x.columns(); ++j) {
    const double error = distance(column<const InDouble<T>>(image, j), column(b, j));
    if (std::isinf(error)) return infinity;
    if (error > 0) worst = std::max(worst, error / a_norm / one_norm(column(x, j)));
  }
  return worst / unit_roundoff<T>;
}

template <Scalar T>
double cholesky_ratio(Uplo uplo, View<const T> a, View<const T> factor) {
  const Matrix<T> stored = triangle(uplo, factor);
  const Matrix<T> x = probes<T>(a.rows());
  const auto [r, r_adjoint] =
      uplo == Uplo::upper ? std::pair{Op::none, Op::adjoint} : std::pair{Op::adjoint, Op::none};
  return probe_ratio(product(stored, product(stored, x, r), r_adjoint), product(a, x));
}

template <Scalar T>
double qr_ratio(View<const T> a, View<const T> factors, View<const T> tau) {
  const Matrix<T> x = probes<T>(a.columns());
  const Matrix<T> rebuilt(a.rows(), x.columns());
  const Matrix<T> r = triangle(Uplo::upper, factors.block(0, 0, tau.rows(), a.columns()));
  copy(Queue(), product(r, x), rebuilt.block(0, 0, r.rows(), x.columns()));
  lapack::unmqr<T>(Side::left, Op::none, factors, tau, rebuilt);
  const Matrix<T> there_and_back = probes<T>(a.rows());
  for (const Op op : {Op::none, Op::adjoint}) lapack::unmqr<T>(Side::left, op, factors, tau, there_and_back);
  return std::max(probe_ratio(rebuilt, product(a, x)), probe_ratio(there_and_back, probes<T>(a.rows())));
}

template <Scalar T>
double inverse_ratio(View<const T> a, View<const T> x) {
  const double error = distance(product(x, a), identity<T>(a.rows()));
  return error == 0 ? 0 : error / (one_norm(a) * one_norm(x)) / (a.rows() * unit_roundoff<T>);
}

template <Scalar T>
double largest_multiplier(View<const T> factors) {
  double largest = 0;
  for (Index j = 0; j < factors.columns(); ++j) {
    for (Index i = j + 1; i < factors.rows(); ++i) largest = std::max(largest, modulus(factors(i, j)));
  }
  return largest;
}

#define FELSIC_INSTANTIATE(T)                                                   \
  template double lu_ratio(View<const T>, View<const T>, View<const int>);      \
  template double solve_ratio(View<const T>, View<const T>, View<const T>, Op); \
  template double cholesky_ratio(Uplo, View<const T>, View<const T>);           \
  template double qr_ratio(View<const T>, View<const T>, View<const T>);        \
  template double inverse_ratio(View<const T>, View<const T>);                  \
  template double largest_multiplier(View<const T>);
FELSIC_INSTANTIATE(float)
FELSIC_INSTANTIATE(double)
FELSIC_INSTANTIATE(std::complex<float>)
FELSIC_INSTANTIATE(std::complex<double>)

}  // namespace felsic::test
