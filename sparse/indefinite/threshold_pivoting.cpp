// Threshold pivoting with blocks of order 1 and 2 (Duff and Reid, 1983). A pivot is taken only if none of its
// multipliers, in any row of the front, exceeds 1 / threshold. Candidates are updated left-looking, and the
// rest of the front by one product for each block of pivots.
#include "sparse/indefinite/threshold_pivoting.hpp"

#include <algorithm>

#include "core/progress.hpp"
#include "dense/kernels.hpp"

namespace felsic::detail {
namespace {

/// The pivots between two updates, and the columns of each product.
constexpr Index pending_pivots = 32;
constexpr Index update_strip = 128;
/// Below so many multiplications a call of the BLAS costs more than plain loops do.
constexpr Index least_blas_work = 2000;

}  // namespace

template <class T>
Index ThresholdPivoting<T>::eliminate(Block<T> front, Index summed, std::span<int> labels, T* below) {
  front_ = front;
  labels_ = labels;
  below_ = below;
  summed_ = summed;
  updated_ = done_ = 0;
  memory_.resize(larger(std::ssize(memory_), front.rows * (pending_pivots + 1)));
  w_ = column_major(memory_.data(), front.rows, pending_pivots + 1, front.rows);
  // The search goes round the candidates, since a pivot that has failed may pass after others are taken.
  for (Index next = 0, failures = 0; done_ < summed;) {
    if (next < done_ || next >= summed) next = done_;
    const bool have_all_failed = failures >= summed - done_;
    // In a root only NaN or infinity makes them all fail.
    if (have_all_failed && summed < front.rows) break;
    failures = try_column(next++, have_all_failed) && !have_all_failed ? 0 : failures + 1;
    if (done_ - updated_ >= pending_pivots) update();
  }
  update();
  return done_;
}

template <class T>
ThresholdPivoting<T>::Column ThresholdPivoting<T>::evaluate(Index number, Index slot) {
  T* values = &w_(0, slot);
  for (Index i = done_; i < number; ++i) values[i] = conjugate_if(is_hermitian_, front_(number, i));
  std::copy_n(&front_(number, number), front_.rows - number, values + number);
  for (Index k = updated_; k < done_; ++k) {
    const T factor = conjugate_if(is_hermitian_, w_(number, k - updated_));
    const T* l = &front_(0, k);
    for (Index i = done_; i < front_.rows; ++i) values[i] = minus_product(values[i], l[i], factor);
  }
  if (is_hermitian_) values[number] = T(real_part(values[number]));
  Column column{number, values, 0, number};
  for (Index i = done_; i < front_.rows; ++i) {
    if (i == number || !(taxicab(values[i]) > column.largest)) continue;
    column.largest = taxicab(values[i]);
    if (i < summed_) column.partner = i;
  }
  return column;
}

template <class T>
bool ThresholdPivoting<T>::try_column(Index number, bool is_forced) {
  const Column own = evaluate(number, done_ - updated_);
  if (is_forced || suits_alone(own)) {
    take(own);
    return true;
  }
  if (own.partner == number) return false;
  const Column other = evaluate(own.partner, done_ - updated_ + 1);
  if (suit_as_pair(own, other))
    take_pair(own, other);
  else if (suits_alone(other))
    take(other);
  else
    return false;
  return true;
}

// A column of zeros passes, with a zero pivot.
template <class T>
bool ThresholdPivoting<T>::suits_alone(const Column& column) const {
  const Real<T> size = taxicab(column.values[column.number]);
  return size > 0 ? size >= threshold_ * column.largest : size == column.largest;
}

// The multipliers are at most |D⁻¹| times the columns' largest elements. A determinant that has cancelled
// would have no sure sign, and one of the diagonal elements is then large enough to serve alone.
template <class T>
bool ThresholdPivoting<T>::suit_as_pair(const Column& first, const Column& second) const {
  const T a = first.values[first.number];
  const T below = first.values[second.number];
  const T c = second.values[second.number];
  const Real<T> ratio = modulus(PivotPair<T>(a, below, c, is_hermitian_).scaled_determinant());
  const Real<T> off = modulus(below);
  const Real<T> for_first = modulus(c) / off * first.largest + second.largest;
  const Real<T> for_second = first.largest + modulus(a) / off * second.largest;
  return 2 * ratio >= 1 && std::isfinite(ratio) && threshold_ * larger(for_first, for_second) <= ratio * off;
}

template <class T>
void ThresholdPivoting<T>::take(const Column& column) {
  T* w = &w_(0, done_ - updated_);
  if (column.values != w) std::copy(column.values + done_, column.values + front_.rows, w + done_);
  swap(done_, column.number);
  const Divider<T> divided(w[done_]);
  T* l = &front_(0, done_);
  l[done_] = w[done_];
  for (Index i = done_ + 1; i < front_.rows; ++i) l[i] = divided(w[i]);
  below_[done_++] = T(0);
}

// A row of L is that of W times D⁻¹, which is a solve with Dᵀ.
template <class T>
void ThresholdPivoting<T>::take_pair(const Column& first, const Column& second) {
  const Index k = done_;
  swap(k, first.number);
  swap(k + 1, second.number == k ? first.number : second.number);
  const T below = first.values[k + 1];
  const PivotPair<T> transpose(first.values[k], conjugate_if(is_hermitian_, below), second.values[k + 1],
                               is_hermitian_);
  for (Index i = k + 2; i < front_.rows; ++i)
    transpose.solve(front_(i, k) = first.values[i], front_(i, k + 1) = second.values[i]);
  front_(k, k) = first.values[k];
  front_(k + 1, k + 1) = second.values[k + 1];
  front_(k + 1, k) = below_[k + 1] = T(0);
  below_[k] = below;
  done_ += 2;
}

template <class T>
void ThresholdPivoting<T>::swap(Index first, Index second) {
  if (first == second) return;
  const Block<T> f = front_;
  std::swap(labels_[first], labels_[second]);
  for (Index k = 0; k < done_ - updated_ + 2; ++k) std::swap(w_(first, k), w_(second, k));
  for (Index j = 0; j < first; ++j) std::swap(f(first, j), f(second, j));
  std::swap(f(first, first), f(second, second));
  for (Index i = first + 1; i < second; ++i)
    f(i, first) =
        conjugate_if(is_hermitian_, std::exchange(f(second, i), conjugate_if(is_hermitian_, f(i, first))));
  f(second, first) = conjugate_if(is_hermitian_, f(second, first));
  for (Index i = second + 1; i < f.rows; ++i) std::swap(f(i, first), f(i, second));
}

template <class T>
void ThresholdPivoting<T>::update() {
  const Range pivots{std::exchange(updated_, done_), done_};
  const Index rest = front_.rows - done_;
  if (pivots.size() * rest * rest < least_blas_work) {
    for (Index j = done_; j < front_.rows; ++j) {
      for (Index k = pivots.begin; k < pivots.end; ++k) {
        const T factor = conjugate_if(is_hermitian_, w_(j, k - pivots.begin));
        for (Index i = j; i < front_.rows; ++i)
          front_(i, j) = minus_product(front_(i, j), front_(i, k), factor);
      }
    }
    return;
  }
  Monitor::checkpoint();
  for (const Range strip : Blocks(rest, update_strip)) {
    const Range columns{done_ + strip.begin, done_ + strip.end};
    const Range rows{columns.begin, front_.rows};
    const In<T> mirror = w_(columns, {0, pivots.size()}).transposed();
    kernels<Blas<T>>(*stream_).gemm(*stream_, T(-1), front_(rows, pivots),
                                    {mirror, is_complex<T> && is_hermitian_}, T(1), front_(rows, columns));
  }
}

#define FELSIC_INSTANTIATE(T) template class ThresholdPivoting<T>;
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
