#include "dense/rank/pivoted_qr.hpp"

#include "dense/arguments.hpp"
#include "felsic/lapack.hpp"

namespace felsic {

using namespace detail;

namespace {

/// The whole of A is scaled to about 1 by one power of two, since a scale for each column would change the
/// pivots. Returns the order of the columns.
template <class T>
std::vector<int> factor_with_column_pivots(Stream& stream, Block<T> a, std::span<const int> leading,
                                           Block<T> tau) {
  const auto& auxiliary = kernels<Auxiliary<T>>(stream);
  const auto& elementwise = kernels<Elementwise<T>>(stream);
  ExponentRange whole;
  for (const ExponentRange& column : Survey<T>(stream).finite_exponents(a, false, "a")) whole.merge(column);
  Buffer<ExponentRange> ranges(stream);
  ranges.upload(std::vector(a.columns, whole));

  PivotedQr<T> qr(stream);
  auxiliary.scale_columns(stream, a, {}, ranges.data(), -1);
  qr.factor(a, {.leading = leading, .takes_longest = true});
  auxiliary.scale_columns(stream, a, upper_band, ranges.data(), 1);
  // Beyond the rank every remainder is exactly zero, and its reflector is the identity.
  elementwise.fill(stream, tau, T(0));
  elementwise.copy(stream, qr.tau(), tau.rows_in({0, qr.rank()}), false);
  return qr.order();
}

/// `PivotedQr` is in double precision only.
template <class T>
std::vector<int> factor_widened(Stream& stream, Block<T> a, std::span<const int> leading, Block<T> tau) {
  const auto& rounding = kernels<Rounding<T>>(stream);
  Buffer<Double<T>> memory(stream);
  const Block<Double<T>> both = memory.aligned(a.rows, a.columns + 1);
  const Block<Double<T>> wide = both.columns_in({0, a.columns});
  const Block<Double<T>> wide_tau = both({0, tau.rows}, {a.columns, both.columns});
  rounding.widen(stream, a, {}, wide);
  std::vector<int> order = factor_with_column_pivots(stream, wide, leading, wide_tau);
  rounding.narrow(stream, wide, {}, a, nullptr);
  rounding.narrow(stream, wide_tau, {}, tau, nullptr);
  return order;
}

}  // namespace

template <Scalar T>
void geqp3(const Queue& queue, View<T> a, View<int> jpvt, View<T> tau) {
  refuse_capture(queue, "geqp3");
  const auto matrix = block_on(queue, a, "a");
  block_on(queue, jpvt, "jpvt", a.columns(), 1);
  const auto scalars = block_on(queue, tau, "tau", smaller(a.rows(), a.columns()), 1);
  Stream& stream = queue.stream();
  std::vector<int> numbers = download(stream, jpvt.data(), a.columns());
  std::vector<int> leading;
  for (int j = 0; j < a.columns(); ++j) {
    if (numbers[j] != 0) leading.push_back(j);
  }
  if constexpr (DoubleScalar<T>)
    numbers = factor_with_column_pivots(stream, matrix, leading, scalars);
  else
    numbers = factor_widened(stream, matrix, leading, scalars);
  for (int& number : numbers) ++number;
  copy<int>(queue, {numbers.data(), a.columns(), 1, larger<Index>(a.columns(), 1)}, jpvt);
  queue.synchronize();
}

#define FELSIC_INSTANTIATE(T) template void geqp3(const Queue&, View<T>, View<int>, View<T>);
FELSIC_EACH_SCALAR(FELSIC_INSTANTIATE)

}  // namespace felsic
