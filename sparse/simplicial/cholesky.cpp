// Up-looking sparse Cholesky, in the form A = L D Lᴴ that takes no roots (Liu, 1986; Davis, "Algorithm 849: a
// concise sparse Cholesky factorization package", 2005). Row k is a sparse triangular solve with the rows
// before it:
//
//     y L(:k, :k)ᴴ = A(k, :k),    L(k, :k) = y D⁻¹,    D(k) = A(k, k) - y L(k, :k)ᴴ.
#include "sparse/simplicial/cholesky.hpp"

#include <limits>
#include <utility>

namespace felsic::detail {
namespace {

/// The columns of L as far as they are computed, and the reciprocals of their pivots.
template <class T>
struct GrowingColumns {
  const Index* starts;
  int* lengths;
  int* indices;
  T* values;
  const Real<T>* reciprocals;
};

/// Appends row k to L, clears y, and returns what is left of the pivot. It is not inlined, so that all of its
/// pointers stay in registers.
template <class T>
[[gnu::noinline]] Real<T> eliminate_row(int k, std::span<const int> pattern, Real<T> pivot, T* y,
                                        const GrowingColumns<T>& columns) {
  const auto [starts, lengths, indices, values, reciprocals] = columns;
  for (const int j : pattern) {
    const T known = std::exchange(y[j], T(0));
    const Index end = starts[j] + lengths[j]++;
    SparseLine<T>{indices + starts[j], values + starts[j], end - starts[j]}.template subtract_from<true>(
        y, known);
    const T multiplier = known * reciprocals[j];
    pivot -= real_part(known * conjugate(multiplier));
    indices[end] = k;
    values[end] = multiplier;
  }
  return pivot;
}

}  // namespace

template <class T>
SimplicialCholesky<T>::SimplicialCholesky(Stream& stream, const SimplicialOrder& order)
    : ordering_(order.ordering),
      order_(order.row_order.data()),
      pivot_index_of_(inverse_of(order.row_order)),
      subtrees_(stream, order.parents.data()),
      starts_(order.counts.size() + 1),
      indices_(stream),
      values_(stream),
      reciprocals_(order.counts.size()) {
  for (int j = 0; j < size(); ++j) starts_[j + 1] = starts_[j] + order.counts[j] - 1;
}

template <class T>
SimplicialCholesky<T>::SimplicialCholesky(Stream& stream, NarrowBand band)
    : ordering_("natural"),
      subtrees_(stream, nullptr),
      starts_(Index{band.order} + 1),
      indices_(stream),
      values_(stream),
      reciprocals_(band.order) {
  for (int j = 0; j < size(); ++j) starts_[j + 1] = starts_[j] + smaller(band.lower, size() - 1 - j);
}

template <class T>
auto SimplicialCholesky<T>::factor(const ScaledRows<Double<T>>& a, double shift, bool is_quasi_definite)
    -> std::optional<Failure> {
  const int n = size();
  lengths_.assign(n, 0);
  const GrowingColumns<T> columns{starts_.data(), lengths_.data(), indices_.array(starts_.back()),
                                  values_.array(starts_.back()), reciprocals_.data()};
  // The entries right of the diagonal go to one more element, which spares a branch that cannot be predicted.
  std::vector<T> y(n + 1, T(0));
  const bool has_patterns = subtrees_.rewind(n, starts_.back());
  double least_pivot = std::numeric_limits<double>::infinity();

  for (int k = 0; k < n; ++k) {
    checkpoint_at(k);
    if (order_ != nullptr) prefetch_rows(a, order_, k, pivot_index_of_.data());
    const int row = order_ != nullptr ? order_[k] : k;
    subtrees_.begin(k);
    for (int e = a.offsets[row]; e < a.offsets[row + 1]; ++e) {
      const int j = order_ != nullptr ? pivot_index_of_[a.indices[e]] : a.indices[e];
      y[j > k ? n : j] = static_cast<T>(a.entry(row, e));
      if (!has_patterns && j <= k) subtrees_.add(k, j);
    }

    Real<T> pivot = real_part(std::exchange(y[k], T(0))) + static_cast<Real<T>>(shift);
    const Real<T> sign = is_quasi_definite && pivot < 0 ? -1 : 1;
    pivot = eliminate_row(k, subtrees_.finish(k), pivot, y.data(), columns);
    least_pivot = smaller<double>(least_pivot, std::fabs(pivot));
    // A subnormal pivot has no reciprocal, and beside a diagonal of about 1 it is zero but for rounding.
    if (!(sign * pivot >= std::numeric_limits<Real<T>>::min())) return Failure{row, least_pivot};
    reciprocals_[k] = 1 / pivot;
  }
  return std::nullopt;
}

template <class T>
template <bool Conjugated, class X>
void SimplicialCholesky<T>::substitute(X* x) const {
  for (int j = 0; j < size(); ++j) column(j).template subtract_from<Conjugated>(x, x[j]);
  for (int j = size() - 1; j >= 0; --j)
    x[j] = column(j).template minus_dot<!Conjugated>(times(x[j], reciprocals_[j]), x);
}

// The transpose of a Hermitian matrix is its conjugate.
template <class T>
void SimplicialCholesky<T>::solve(bool transposed, Block<T> x) const {
  with_lanes(x,
             [&](auto* lanes) { transposed ? substitute<is_complex<T>>(lanes) : substitute<false>(lanes); });
}

template <class T>
void SimplicialCholesky<T>::solve_factor(bool adjoint, Block<T> vectors) const {
  const auto with_factor = [&](auto* x) {
    for (int j = 0; j < size(); ++j) {
      column(j).subtract_from(x, x[j]);
      x[j] = times(x[j], std::sqrt(reciprocals_[j]));
    }
  };
  const auto with_adjoint = [&](auto* x) {
    for (int j = size() - 1; j >= 0; --j)
      x[j] = column(j).template minus_dot<true>(times(x[j], std::sqrt(reciprocals_[j])), x);
  };
  adjoint ? with_lanes(vectors, with_adjoint) : with_lanes(vectors, with_factor);
}

// A product takes the columns in the opposite order to a solve, so that each reads X as it was given.
template <class T>
void SimplicialCholesky<T>::multiply_factor(bool adjoint, Block<T> vectors) const {
  constexpr Real<T> minus_one = -1;
  const auto with_factor = [&](auto* x) {
    for (int j = size() - 1; j >= 0; --j) {
      x[j] = times(x[j], 1 / std::sqrt(reciprocals_[j]));
      column(j).subtract_from(x, times(x[j], minus_one));
    }
  };
  const auto with_adjoint = [&](auto* x) {
    for (int j = 0; j < size(); ++j)
      x[j] = times(column(j).template minus_dot<true>(times(x[j], minus_one), x),
                   minus_one / std::sqrt(reciprocals_[j]));
  };
  adjoint ? with_lanes(vectors, with_adjoint) : with_lanes(vectors, with_factor);
}

template <class T>
PivotList<Double<T>> SimplicialCholesky<T>::pivots() const {
  PivotList<Double<T>> list;
  list.values.reserve(size());
  for (const double inverse : reciprocals_) list.values.emplace_back(1 / inverse);
  return list;
}

#define FELSIC_INSTANTIATE(T) template class SimplicialCholesky<T>;
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
