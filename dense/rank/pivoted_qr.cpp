// Householder QR with column pivoting, A P = Q R (Businger and Golub, 1965), a block of pivots at a time.
//
// The classical rule takes the longest remaining column, which needs a pass over A for every pivot. Here a
// pivot need only be half as long as that (threshold pivoting). Each round takes the longest columns as its
// candidates, and finds from their small Gram matrix which of them stay that long as the others are
// eliminated, much as in the deviation maximization of Dessole and Marcuzzi (2022). Those form one panel of
// the blocked QR, so the work is in matrix products. For the classical pivots, a round also ends where a
// candidate's remainder is no longer than the longest column that is no candidate.
#include "dense/rank/pivoted_qr.hpp"

#include <numeric>

namespace felsic::detail {
namespace {

/// A pivot's length is at least this share of the longest remainder's. A lower share saves rounds, and lets
/// R₁₁⁻¹ R₁₂ grow more.
constexpr double pivot_threshold = 0.5;
/// The host chooses among this many candidates, at a cost that grows with the cube of their number.
constexpr Index most_candidates = 128;
/// Remainders are magnified anew once they are below this, long before their squares underflow.
constexpr double least_measured = 0x1p-200;

/// The rows are left as they are while no row outweighs a pivot's row above it by more than this factor.
constexpr double harmless_disorder = 16;

/// Whether each of the first `count` rows is about as large as any below it.
bool leading_rows_are_heaviest(std::span<const double> sizes, Index count) {
  double below = 0;
  for (Index i = std::ssize(sizes); i-- > 0;) {
    if (i < count && harmless_disorder * sizes[i] < below) return false;
    below = larger(below, sizes[i]);
  }
  return true;
}

/// The pivots of Cholesky's method with diagonal pivoting, which are those of QR on the columns whose Gram
/// matrix it is. Takes at least one and at most `most`, and no further one that is `least` or less.
template <class T>
std::vector<int> cholesky_pivots(Block<T> gram, double least, Index most) {
  std::vector<int> left(gram.rows);
  std::iota(left.begin(), left.end(), 0);
  std::vector<int> pivots;
  while (!left.empty() && std::ssize(pivots) < most) {
    const auto best = std::ranges::max_element(left, {}, [&](int j) { return real_part(gram(j, j)); });
    const int k = *best;
    const double pivot = real_part(gram(k, k));
    if (!pivots.empty() && !(pivot > least)) break;
    pivots.push_back(k);
    left.erase(best);
    for (const int j : left) {
      const T factor = gram(k, j) / pivot;
      for (const int i : left) gram(i, j) -= gram(i, k) * factor;
    }
  }
  return pivots;
}

}  // namespace

template <class T>
void PivotedQr<T>::factor(Block<T> a, const PivotRule& rule) {
  const Index most = smaller(a.rows, a.columns);
  T* tau = tau_.array(most);
  order_.resize(a.columns);
  std::iota(order_.begin(), order_.end(), 0);
  magnification_ = 0;
  std::vector<double> noise;
  if (rule.column_noise > 0) {
    for (const Norms& column : survey_.norms(a))
      noise.push_back(rule.column_noise * larger(column.largest, std::sqrt(column.squares)));
  }
  rank_ = 0;
  eliminate(a, {rule.leading.begin(), rule.leading.end()});
  while (rank_ < most) {
    const Block<T> rest = a({rank_, a.rows}, {rank_, a.columns});
    if (rule.sorts_rows) sort_rows(a);
    if (rank_ > 0 && !noise.empty()) drop_noise(rest, noise);
    std::vector<int> pivots = choose_pivots(rest, rule);
    if (pivots.empty()) break;
    eliminate(a, std::move(pivots));
  }
  q_.adopt(product_, a.columns_in({0, rank_}), tau);
}

template <class T>
void PivotedQr<T>::eliminate(Block<T> a, std::vector<int> pivots) {
  const Block<T> rest = a({rank_, a.rows}, {rank_, a.columns});
  const Index count = smaller(std::ssize(pivots), rest.rows);
  bring_forward(a, std::move(pivots));
  if (count == 0) return;
  q_.factor_at_any_scale(product_, rest.columns_in({0, count}), tau_.data() + rank_);
  q_.apply(product_, Side::left, true, rest.columns_in({count, rest.columns}));
  rank_ += count;
}

template <class T>
void PivotedQr<T>::drop_noise(Block<T> rest, const std::vector<double>& bounds) {
  std::vector<double> in_order(rest.columns);
  for (Index j = 0; j < rest.columns; ++j) in_order[j] = bounds[order_[rank_ + j]];
  Buffer<double> memory(*stream_);
  rearranging<T>(*stream_).flush(*stream_, rest.transposed(), memory.upload(in_order), nullptr);
}

// The earlier reflectors move with their rows, as L does in LU. A heavy row whose remainder is small thus
// leaves the pivots' places, where a reflector would mix its large residual into the light rows.
template <class T>
void PivotedQr<T>::sort_rows(Block<T> a) {
  Stream& stream = *stream_;
  const Block<T> rows = a.rows_in({rank_, a.rows});
  const Block<T> rest = rows.columns_in({rank_, a.columns});
  std::vector<double> sizes(rows.rows);
  std::ranges::transform(survey_.norms(rest.transposed()), sizes.begin(), &Norms::largest);
  std::vector<int> order(rows.rows);
  std::iota(order.begin(), order.end(), 0);
  if (rank_ == 0) row_order_ = order;
  if (rank_ > 0 && leading_rows_are_heaviest(sizes, smaller(rest.columns, most_candidates))) return;

  std::ranges::stable_sort(order, std::greater(), [&](int i) { return sizes[i]; });
  const Block<T> sorted = panel_.aligned(rows.rows, rows.columns);
  gather_.set({.order = order});
  gather_(rows, sorted);
  kernels<Elementwise<T>>(stream).copy(stream, sorted, rows, false);
  panel_.release();
  for (int& i : order) i = row_order_[rank_ + i];
  std::ranges::copy(order, row_order_.begin() + rank_);
}

// The norms are computed afresh in each round, since downdating them would lose the small ones to
// cancellation.
template <class T>
std::vector<double> PivotedQr<T>::measure_remainders(In<T> rest) {
  constexpr int most_magnification = std::numeric_limits<double>::max_exponent - 2;
  std::vector<Norms> norms = survey_.norms(rest, {.scale = power_of_two(magnification_)});
  const double largest = std::ranges::max(norms, {}, &Norms::largest).largest;
  if (largest > 0 && largest < least_measured) {
    magnification_ = smaller(magnification_ - exponent_of(largest), most_magnification);
    norms = survey_.norms(rest, {.scale = power_of_two(magnification_)});
  }
  std::vector<double> lengths(norms.size());
  std::ranges::transform(norms, lengths.begin(),
                         [](const Norms& column) { return std::sqrt(column.squares); });
  return lengths;
}

// Returns columns of `rest`, in the order of their elimination.
template <class T>
std::vector<int> PivotedQr<T>::choose_pivots(In<T> rest, const PivotRule& rule) {
  Stream& stream = *stream_;
  const std::vector<double> lengths = measure_remainders(rest);
  const double negligible = times_power_of_two(rule.negligible_norm, magnification_);
  std::vector<int> candidates;
  for (int j = 0; j < rest.columns; ++j) {
    if (lengths[j] > negligible && std::ranges::count(rule.barred, order_[rank_ + j]) == 0)
      candidates.push_back(j);
  }
  if (candidates.empty()) return {};
  std::ranges::stable_sort(candidates, std::greater(), [&](int j) { return lengths[j]; });
  double least = larger(negligible, pivot_threshold * lengths[candidates.front()]);
  std::erase_if(candidates, [&](int j) { return lengths[j] < least; });
  const Index count = std::min({std::ssize(candidates), most_candidates, stream.backend().tuning.qr_block});
  if (rule.takes_longest && count < std::ssize(candidates)) least = lengths[candidates[count]];
  candidates.resize(count);
  if (count == 1) return candidates;

  const Block<T> panel = panel_.aligned(rest.rows, count);
  const std::vector<int> exponents(count, magnification_);
  gather_.set({.order = candidates, .row_exponents = exponents});
  gather_(rest.transposed(), panel.transposed());
  const Block<T> gram = gram_.block(count, count);
  kernels<Blas<T>>(stream).gemm(stream, T(1), adjoint(panel), panel, T(0), gram);
  std::vector<T> on_host = download(stream, gram.data, count * count);
  std::vector<int> pivots =
      cholesky_pivots(column_major(on_host.data(), count, count, count), least * least, rest.rows);
  for (int& pivot : pivots) pivot = candidates[pivot];
  return pivots;
}

template <class T>
void PivotedQr<T>::bring_forward(Block<T> a, std::vector<int> pivots) {
  for (int k = 0; k < std::ssize(pivots); ++k) {
    const int from = pivots[k];
    if (from == k) continue;
    kernels<Auxiliary<T>>(*stream_).exchange(*stream_, a.column(rank_ + k), a.column(rank_ + from));
    std::swap(order_[rank_ + k], order_[rank_ + from]);
    // The column that has made room may itself be a later pivot.
    std::replace(pivots.begin() + k + 1, pivots.end(), k, from);
  }
}

template class PivotedQr<double>;
template class PivotedQr<Complex<double>>;

}  // namespace felsic::detail
