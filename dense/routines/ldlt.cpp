#include "dense/ldlt.hpp"

#include "dense/arguments.hpp"
#include "dense/survey.hpp"
#include "dense/sytrf_storage.hpp"
#include "felsic/lapack.hpp"

namespace felsic {

using namespace detail;

namespace {

/// Takes the place of a zero pivot, so that a solve with singular factors cannot pass for an answer.
template <class T>
constexpr Real<T> no_pivot = std::numeric_limits<Real<T>>::quiet_NaN();

/// A lower triangle in workspace, where it is stored by columns and the upper one may be overwritten.
template <class T>
Block<T> working_copy(Stream& stream, In<T> a, bool is_hermitian, Buffer<T>& memory) {
  const auto& auxiliary = kernels<Auxiliary<T>>(stream);
  const Block<T> copy = memory.aligned(a.rows, a.rows);
  auxiliary.expand(stream, a, lower_band, Band::far, copy);
  if (is_complex<T> && is_hermitian) auxiliary.make_real(stream, copy.diagonal());
  return copy;
}

struct LdltOutcome {
  BlockPivots pivots;
  Index first_zero = 0;
};

/// Overwrites the lower triangle of A, which may have any steps, with its factors in LAPACK's storage.
template <class T>
LdltOutcome factor_lower(Stream& stream, Block<T> a, bool is_hermitian, SymmetricPivoting pivoting) {
  const Index n = a.rows;
  require(n <= largest_order, "a has {} rows, and the limit is {}", n, largest_order);
  if (n == 0) return {};
  Product<T> product(stream);
  Buffer<T> memory(stream);
  Buffer<T> workspace(stream);
  Buffer<T> below(stream);
  Buffer<int> swaps(stream);
  const Block<T> factors = working_copy(stream, a, is_hermitian, memory);
  const Pivots pivots{.numbers = swaps.array(n), .first_number = 1, .first_zero = stream.result_slot<int>()};
  factor_ldlt<T>(product, factors, {below.array(n), is_hermitian, pivots, pivoting}, workspace);
  if (pivoting != SymmetricPivoting::none) to_sytrf_storage(stream, factors, swaps.data(), below.data());
  kernels<Auxiliary<T>>(stream).copy_band(stream, factors, lower_band, a);
  // Filled member by member, since GCC 12 destroys a nested aggregate twice if a later initializer throws.
  LdltOutcome outcome;
  outcome.first_zero = download(stream, pivots.first_zero);
  outcome.pivots.swaps = download(stream, swaps.data(), n);
  for (const T element : download(stream, below.data(), n))
    outcome.pivots.begins_pair.push_back(element != T(0));
  return outcome;
}

template <class T>
Index factor_pivoted(const Queue& queue, Uplo uplo, View<T> a, View<int> pivots, bool is_hermitian) {
  refuse_capture(queue, is_hermitian ? "hetrf" : "sytrf");
  const auto matrix = square_on(queue, a, "a");
  const Index n = matrix.rows;
  int* numbers = block_on(queue, pivots, "pivots", n, 1).data;
  if (n == 0) return 0;
  const auto [found, zero] =
      factor_lower(queue.stream(), in_pivot_order(uplo, matrix), is_hermitian, SymmetricPivoting::partial);
  queue.stream().send(found.to_lapack(uplo).data(), numbers, n * sizeof(int));
  queue.synchronize();
  return uplo == Uplo::upper && zero > 0 ? n + 1 - zero : zero;
}

// The upper case is the lower one on the transposed view: if A = Uᴴ D U, then Aᵀ = Uᵀ D (Uᵀ)ᴴ.
template <class T>
Index factor_unpivoted(const Queue& queue, Uplo uplo, View<T> a, bool is_hermitian) {
  refuse_capture(queue, is_hermitian ? "hetrf_nopiv" : "sytrf_nopiv");
  const auto matrix = as_lower(uplo, square_on(queue, a, "a"));
  return factor_lower(queue.stream(), matrix, is_hermitian, SymmetricPivoting::none).first_zero;
}

BlockPivots checked_block_pivots(const Queue& queue, Uplo uplo, View<const int> pivots, Index n) {
  const int* numbers = block_on(queue, pivots, "pivots", n, 1).data;
  return BlockPivots::from_lapack(uplo, download(queue.stream(), numbers, n));
}

template <class T>
void solve_pivoted(const Queue& queue, Uplo uplo, View<const T> factors, View<const int> pivots, View<T> b,
                   bool is_hermitian) {
  using Number = DeviceScalar<T>;
  refuse_capture(queue, is_hermitian ? "hetrs" : "sytrs");
  const auto stored = in_pivot_order(uplo, square_on(queue, factors, "factors"));
  const Index n = stored.rows;
  const auto given = rows_in_pivot_order(uplo, block_on(queue, b, "b", n, b.columns()));
  const BlockPivots blocks = checked_block_pivots(queue, uplo, pivots, n);
  if (given.empty()) return;

  Stream& stream = queue.stream();
  Product<Number> product(stream);
  Buffer<Number> memory(stream);
  Buffer<Number> below(stream);
  Buffer<Number> vectors(stream);
  Buffer<int> numbers(stream);
  const Swaps swaps{.numbers = numbers.upload(blocks.swaps), .count = n, .first_number = 1};
  below.upload(below_of_pairs<Number>(stream, stored, blocks));
  const Block<Number> l = working_copy(stream, stored, is_hermitian, memory);
  const Block<Number> x = vectors.aligned(n, given.columns);
  from_sytrf_storage(stream, l, swaps.numbers, below.data());

  kernels<Elementwise<Number>>(stream).copy(stream, given, x, false);
  kernels<Pivoting<Number>>(stream).swap_rows(stream, x, swaps, false);
  solve_ldlt<Number>(product, unit_lower(l), {l.diagonal(), below.data(), is_hermitian}, no_pivot<Number>, x);
  kernels<Pivoting<Number>>(stream).swap_rows(stream, x, swaps, true);
  kernels<Elementwise<Number>>(stream).copy(stream, x, given, false);
  stream.synchronize();
}

template <class T>
void solve_unpivoted(const Queue& queue, Uplo uplo, View<const T> factors, View<T> b, bool is_hermitian) {
  using Number = DeviceScalar<T>;
  refuse_capture(queue, is_hermitian ? "hetrs_nopiv" : "sytrs_nopiv");
  const auto stored = square_on(queue, factors, "factors");
  const auto x = block_on(queue, b, "b", stored.rows, b.columns());
  if (x.empty()) return;
  Stream& stream = queue.stream();
  Product<Number> product(stream);
  Buffer<Number> below(stream);
  stream.fill_zero(below.array(x.rows), x.rows * sizeof(Number));
  const Triangle<Number> l = unit_lower(as_lower(uplo, stored));
  solve_ldlt<Number>(product, uplo == Uplo::upper && is_hermitian ? l.conjugate() : l,
                     {stored.diagonal(), below.data(), is_hermitian}, no_pivot<Number>, x);
  stream.synchronize();
}

template <class T>
Inertia inertia_of_blocks(Stream& stream, In<T> factors, const std::vector<T>& below) {
  Inertia inertia;
  if (factors.empty()) return inertia;
  const std::vector<T> diagonal = Survey<T>(stream).diagonal(factors);
  const BlockDiagonal<T> d{column_at(diagonal.data(), factors.rows), below.data(), true};
  const PivotList<Double<T>> pivots = d.pivots();
  for (const Double<T> pivot : pivots.values) {
    inertia.positive += real_part(pivot) > 0 ? 1 : 0;
    inertia.negative += real_part(pivot) < 0 ? 1 : 0;
  }
  inertia.zero = factors.rows - inertia.positive - inertia.negative;
  return inertia;
}

}  // namespace

template <Scalar T>
Index sytrf(const Queue& queue, Uplo uplo, View<T> a, View<int> pivots) {
  return factor_pivoted(queue, uplo, a, pivots, false);
}

template <Scalar T>
Index hetrf(const Queue& queue, Uplo uplo, View<T> a, View<int> pivots) {
  return factor_pivoted(queue, uplo, a, pivots, true);
}

template <Scalar T>
void sytrs(const Queue& queue, Uplo uplo, View<const T> factors, View<const int> pivots, View<T> b) {
  solve_pivoted(queue, uplo, factors, pivots, b, false);
}

template <Scalar T>
void hetrs(const Queue& queue, Uplo uplo, View<const T> factors, View<const int> pivots, View<T> b) {
  solve_pivoted(queue, uplo, factors, pivots, b, true);
}

template <Scalar T>
Index sytrf_nopiv(const Queue& queue, Uplo uplo, View<T> a) {
  return factor_unpivoted(queue, uplo, a, false);
}

template <Scalar T>
Index hetrf_nopiv(const Queue& queue, Uplo uplo, View<T> a) {
  return factor_unpivoted(queue, uplo, a, true);
}

template <Scalar T>
void sytrs_nopiv(const Queue& queue, Uplo uplo, View<const T> factors, View<T> b) {
  solve_unpivoted(queue, uplo, factors, b, false);
}

template <Scalar T>
void hetrs_nopiv(const Queue& queue, Uplo uplo, View<const T> factors, View<T> b) {
  solve_unpivoted(queue, uplo, factors, b, true);
}

template <Scalar T>
Inertia heinertia(const Queue& queue, Uplo uplo, View<const T> factors, View<const int> pivots) {
  using Number = DeviceScalar<T>;
  refuse_capture(queue, "heinertia");
  const auto stored = in_pivot_order(uplo, square_on(queue, factors, "factors"));
  const BlockPivots blocks = checked_block_pivots(queue, uplo, pivots, stored.rows);
  return inertia_of_blocks(queue.stream(), stored, below_of_pairs<Number>(queue.stream(), stored, blocks));
}

template <Scalar T>
Inertia heinertia_nopiv(const Queue& queue, View<const T> factors) {
  refuse_capture(queue, "heinertia_nopiv");
  const auto stored = square_on(queue, factors, "factors");
  return inertia_of_blocks(queue.stream(), stored, std::vector<DeviceScalar<T>>(stored.rows));
}

#define FELSIC_INSTANTIATE(T)                                                       \
  template Index sytrf(const Queue&, Uplo, View<T>, View<int>);                     \
  template Index hetrf(const Queue&, Uplo, View<T>, View<int>);                     \
  template void sytrs(const Queue&, Uplo, View<const T>, View<const int>, View<T>); \
  template void hetrs(const Queue&, Uplo, View<const T>, View<const int>, View<T>); \
  template Index sytrf_nopiv(const Queue&, Uplo, View<T>);                          \
  template Index hetrf_nopiv(const Queue&, Uplo, View<T>);                          \
  template void sytrs_nopiv(const Queue&, Uplo, View<const T>, View<T>);            \
  template void hetrs_nopiv(const Queue&, Uplo, View<const T>, View<T>);            \
  template Inertia heinertia(const Queue&, Uplo, View<const T>, View<const int>);   \
  template Inertia heinertia_nopiv(const Queue&, View<const T>);
FELSIC_EACH_SCALAR(FELSIC_INSTANTIATE)

}  // namespace felsic
