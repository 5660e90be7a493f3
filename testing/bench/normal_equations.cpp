#include "testing/bench/normal_equations.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <vector>

#include "core/host/parallel.hpp"

namespace felsic::bench {
namespace {

/// A sum of products, and the sum of their sizes. Complex numbers are sized by |re| + |im|.
template <Scalar T>
struct Sum {
  using Wide = std::conditional_t<std::floating_point<T>, long double, std::complex<long double>>;

  static long double size_of(Wide z) { return std::abs(std::real(z)) + std::abs(std::imag(z)); }
  static Sum of(T number) { return {Wide(number), size_of(Wide(number))}; }

  void add(T factor, const Sum& other) {
    value += Wide(factor) * other.value;
    size += size_of(Wide(factor)) * other.size;
  }

  Wide value = 0;
  long double size = 0;
};

template <Scalar T>
T conjugate(T number) {
  if constexpr (std::floating_point<T>) {
    return number;
  } else {
    return std::conj(number);
  }
}

template <Scalar T>
std::vector<Sum<T>> residual(View<const T> a, const T* x, const T* b) {
  // A row's sums stay in registers across this many columns: long doubles are slow to load and store.
  constexpr Index strip = 16;
  std::vector<Sum<T>> r(a.rows());
  detail::parallel_for(a.rows(), a.columns(), [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) r[i] = Sum<T>::of(b[i]);
    for (Index first = 0; first < a.columns(); first += strip) {
      const Index last = std::min(first + strip, a.columns());
      for (Index i = begin; i < end; ++i) {
        Sum<T> row = r[i];
        for (Index j = first; j < last; ++j) row.add(-a(i, j), Sum<T>::of(x[j]));
        r[i] = row;
      }
    }
  });
  return r;
}

}  // namespace

template <Scalar T>
double normal_equations_error(View<const T> a, View<const T> x, View<const T> b) {
  double worst = 0;
  std::vector<double> errors(a.columns());
  for (Index k = 0; k < b.columns(); ++k) {
    const auto r = residual(a, &x(0, k), &b(0, k));
    detail::parallel_for(a.columns(), a.rows(), [&](Index begin, Index end) {
      for (Index j = begin; j < end; ++j) {
        Sum<T> sum;
        for (Index i = 0; i < a.rows(); ++i) sum.add(conjugate(a(i, j)), r[i]);
        errors[j] = static_cast<double>(Sum<T>::size_of(sum.value) / sum.size);
      }
    });
    for (const double error : errors) {
      if (std::isnan(error)) return error;
      worst = std::max(worst, error);
    }
  }
  return worst;
}

template double normal_equations_error(View<const float>, View<const float>, View<const float>);
template double normal_equations_error(View<const double>, View<const double>, View<const double>);
template double normal_equations_error(View<const std::complex<float>>, View<const std::complex<float>>,
                                       View<const std::complex<float>>);
template double normal_equations_error(View<const std::complex<double>>, View<const std::complex<double>>,
                                       View<const std::complex<double>>);

}  // namespace felsic::bench
