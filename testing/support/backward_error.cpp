#include "testing/support/backward_error.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "core/host/parallel.hpp"

namespace felsic::test {
namespace {

using Wide = long double;
static_assert(std::numeric_limits<Wide>::digits >= 64 && std::numeric_limits<Wide>::max_exponent >= 16384,
              "residuals need spare bits, and room for the square of a product of two doubles");

Wide widen(double value) { return value; }
std::complex<Wide> widen(std::complex<double> value) { return {value.real(), value.imag()}; }
Wide conjugate(Wide value) { return value; }
std::complex<Wide> conjugate(std::complex<Wide> value) { return std::conj(value); }
Wide modulus(Wide value) { return std::abs(value); }
Wide modulus(std::complex<Wide> z) { return std::sqrt(z.real() * z.real() + z.imag() * z.imag()); }

double ratio(Wide above, Wide below) { return above == 0 ? 0 : static_cast<double>(above / below); }

/// Unlike std::max, keeps a NaN.
double worse(double left, double right) { return std::isnan(right) || right > left ? right : left; }

template <class T>
struct Row {
  decltype(widen(T{})) residual;
  Wide scale;
};

template <class T>
std::vector<Row<T>> residual(View<const T> a, View<const T> x, View<const T> b, Op op) {
  // A row's sums stay in registers across this many columns: long doubles are slow to load and store.
  constexpr Index strip = 16;
  const Index row_step = op == Op::none ? 1 : a.ld();
  const Index column_step = op == Op::none ? a.ld() : 1;
  std::vector<Row<T>> rows(b.rows());
  detail::parallel_for(b.rows(), x.rows(), [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) rows[i] = {widen(b[i]), modulus(widen(b[i]))};
    for (Index first = 0; first < x.rows(); first += strip) {
      const Index last = std::min(first + strip, x.rows());
      for (Index i = begin; i < end; ++i) {
        Row<T> row = rows[i];
        for (Index j = first; j < last; ++j) {
          const auto entry = widen(a.data()[i * row_step + j * column_step]);
          const auto term = (op == Op::adjoint ? conjugate(entry) : entry) * widen(x[j]);
          row.residual -= term;
          row.scale += modulus(term);
        }
        rows[i] = row;
      }
    }
  });
  return rows;
}

}  // namespace

template <Scalar T>
Errors measure_errors(View<const T> a, View<const T> x, View<const T> b, Op op) {
  Errors worst;
  for (Index k = 0; k < b.columns(); ++k) {
    const auto rows = residual(a, x.block(0, k, x.rows(), 1), b.block(0, k, b.rows(), 1), op);
    Wide residual_squared = 0;
    Wide b_squared = 0;
    for (Index i = 0; i < b.rows(); ++i) {
      worst.backward = worse(worst.backward, ratio(modulus(rows[i].residual), rows[i].scale));
      residual_squared += std::norm(rows[i].residual);
      b_squared += std::norm(widen(b(i, k)));
    }
    worst.relative_residual =
        worse(worst.relative_residual, ratio(std::sqrt(residual_squared), std::sqrt(b_squared)));
  }
  return worst;
}

using std::complex;
template Errors measure_errors(View<const float>, View<const float>, View<const float>, Op);
template Errors measure_errors(View<const double>, View<const double>, View<const double>, Op);
template Errors measure_errors(View<const complex<float>>, View<const complex<float>>,
                               View<const complex<float>>, Op);
template Errors measure_errors(View<const complex<double>>, View<const complex<double>>,
                               View<const complex<double>>, Op);

}  // namespace felsic::test
