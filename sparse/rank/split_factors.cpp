// The solve with the augmented system r + M x = f, Mᴴ r = g for M = [A; D], in three steps. J stands for the
// columns outside the border, and a vector (r, x) holds both unknowns.
//
// 1. Solve with A_J alone.
// 2. Satisfy the equations of D's rows, by adding vectors (z, y) with z + A_J y = 0 in A's rows and M_Jᴴ z =
// 0.
// 3. Satisfy the equations of the border's columns, by adding vectors (q, y) with q + M y = 0 and M_Jᴴ q = 0.
//
// The z are orthonormal, and so are the q, so each multiple is an inner product.
#include <algorithm>

#include "sparse/rank/dense_rows.hpp"
#include "sparse/rank/gram_schmidt.hpp"

namespace felsic::detail {
namespace {

/// The plane rotation of two dense rows that clears one entry of the second.
template <class T>
struct RowRotation {
  Index first;
  Index second;
  T cosine;
  T sine;

  void apply(T& x, T& y) const {
    const T rotated = conjugate(cosine) * x + conjugate(sine) * y;
    y = cosine * y - sine * x;
    x = rotated;
  }
  [[nodiscard]] RowRotation inverse() const { return {first, second, conjugate(cosine), -sine}; }
};

/// Makes the rows trapezoidal, by rotations with complete pivoting, and sets entries that have cancelled to
/// zero. The rounding errors of a heavy row that depends on others would otherwise act as a false constraint.
template <class T>
std::vector<RowRotation<T>> rotate_apart(std::vector<std::vector<T>>& rows, double noise) {
  const auto size = [](T element) { return taxicab(element); };
  std::vector<RowRotation<T>> rotations;
  if (rows.size() == 1 || rows.front().empty()) return rotations;
  std::vector<std::vector<double>> terms;
  for (const std::vector<T>& row : rows)
    std::ranges::transform(row, terms.emplace_back(row.size()).begin(), size);
  for (std::vector<int> left = identity_order(std::ssize(rows)); left.size() > 1;) {
    const int first =
        std::ranges::max(left, {}, [&](int k) { return size(std::ranges::max(rows[k], {}, size)); });
    std::erase(left, first);
    const auto pivot = std::ranges::max_element(rows[first], {}, size) - rows[first].begin();
    for (const int second : left) {
      if (rows[second][pivot] == T(0)) continue;
      const double scale = 1 / std::hypot(modulus(rows[first][pivot]), modulus(rows[second][pivot]));
      const RowRotation<T> rotation{first, second, rows[first][pivot] * scale, rows[second][pivot] * scale};
      const double cosine = modulus(rotation.cosine);
      const double sine = modulus(rotation.sine);
      for (std::size_t j = 0; j < rows[first].size(); ++j) {
        rotation.apply(rows[first][j], rows[second][j]);
        // The errors add up as squares do, but the larger one is near enough, and cannot overflow.
        const double of_first = terms[first][j];
        terms[first][j] = larger(size(rows[first][j]), larger(cosine * of_first, sine * terms[second][j]));
        terms[second][j] = larger(size(rows[second][j]), larger(sine * of_first, cosine * terms[second][j]));
        if (size(rows[second][j]) <= noise * terms[second][j]) rows[second][j] = T(0);
      }
      rotations.push_back(rotation);
    }
  }
  return rotations;
}

template <class T>
class SplitFactors final : public suitesparse::Factors<T> {
 public:
  SplitFactors(const SparseRows<T>& transpose, const SplitRequest<T>& request)
      : rows_(transpose.columns),
        columns_(transpose.rows),
        cancellation_(std::ranges::count(request.weights, 0) < std::ssize(request.weights) ? request.noise
                                                                                           : 0),
        dense_rows_(request.dense_rows.begin(), request.dense_rows.end()) {
    SplitRows<T> m(transpose, dense_rows_);
    dense_ = std::move(m.dense);
    rotations_ = rotate_apart(dense_, request.noise);
    const Scales scales = scales_of(m.sparse, request.weights);
    const std::optional<std::vector<int>> border = choose_border(m.sparse, scales, request.noise);
    this->singular = !border || !factor_inner(m.sparse, request.factor_sparse) || !add_dense_rows(scales) ||
                     !add_border(m.sparse, *border, scales, request.noise);
    this->entries += std::ssize(dense_) * columns_ +
                     (std::ssize(for_rows_) + std::ssize(for_border_)) * (rows_ + columns_);
  }

  void solve(bool /*transposed*/, T* both) override {
    for (const RowRotation<T>& rotation : rotations_) rotate(rotation, both);
    const std::vector<T> g(both + rows_, both + rows_ + columns_);
    solve_inner(both);
    satisfy_dense_rows(both);
    for (const std::vector<T>& v : for_border_)
      gram_schmidt::subtract(v, gram_schmidt::dot(v.data(), both, rows_) + part_of(g, v), both);
    for (auto rotation = rotations_.rbegin(); rotation != rotations_.rend(); ++rotation)
      rotate(rotation->inverse(), both);
  }

 private:
  /// Those in which the border is chosen.
  struct Scales {
    /// Factors that take the weights out of A's rows.
    std::vector<double> rows;
    /// The lengths of the columns, with the dense rows as heavy as A's.
    std::vector<double> columns;
    /// How much heavier each dense row is.
    std::vector<double> dense;
  };

  // A column that is tiny in A but not in D must show as weak, so a row's size leaves out its few outliers.
  [[nodiscard]] Scales scales_of(const SparseColumns<T>& a, std::span<const int> weights) const {
    Scales scales{.rows = std::vector<double>(rows_, 1), .columns = {}, .dense = {}};
    for (std::size_t i = 0; i < weights.size(); ++i)
      scales.rows[i] = power_of_two(smaller(-weights[i], 1000));
    std::vector<T> column;
    for (int j = 0; j < columns_; ++j) {
      column.clear();
      a.for_each_in(j, [&](int i, T value) { column.push_back(value * scales.rows[i]); });
      scales.columns.push_back(gram_schmidt::length_of(column.data(), std::ssize(column)));
    }
    for (const std::vector<T>& row : dense_) {
      std::vector<double> ratios;
      for (int j = 0; j < columns_; ++j) {
        if (row[j] != T(0) && scales.columns[j] > 0) ratios.push_back(taxicab(row[j]) / scales.columns[j]);
      }
      if (ratios.empty()) ratios.push_back(1);
      const auto usual = ratios.begin() + smaller(dense_.size(), ratios.size() - 1);
      std::ranges::nth_element(ratios, usual, std::greater());
      scales.dense.push_back(*usual);
    }
    for (std::size_t k = 0; k < dense_.size(); ++k) {
      for (int j = 0; j < columns_; ++j)
        scales.columns[j] = larger(scales.columns[j], taxicab(dense_[k][j]) / scales.dense[k]);
    }
    return scales;
  }

  /// Sets `inner_columns_`, and returns the others. A column that depends on others in A comes after them.
  /// Returns nothing if there are more of those than D has rows.
  std::optional<std::vector<int>> choose_border(SparseColumns<T> a, const Scales& scales, double noise) {
    for (int j = 0; j < columns_; ++j) {
      for (int k = a.offsets[j]; k < a.offsets[j + 1] && scales.columns[j] > 0; ++k)
        a.values[k] = a.values[k] * scales.rows[a.indices[k]] * (1 / scales.columns[j]);
    }
    std::vector<int> barred;
    const SparseTrapezoid<T> r = factor_with_border(a, barred, noise, std::ssize(dense_));
    inner_columns_.assign(r.order.begin(), r.order.begin() + r.rank());
    if (r.r12.columns() - std::ssize(barred) > std::ssize(dense_)) return std::nullopt;
    return std::vector<int>(r.order.rbegin(), r.order.rend() - r.rank());
  }

  bool factor_inner(const SparseColumns<T>& a, const SparseFactorer<T>& factor) {
    SparseColumns<T> inner{.rows = a.rows};
    for (const int j : inner_columns_) inner.append(a[j]);
    inner_ = factor ? factor(inner) : suitesparse::factor_qr(inner.transposed());
    this->entries = inner_->entries;
    return !inner_->singular;
  }

  bool add_dense_rows(const Scales& scales) {
    for (std::size_t k = 0; k < dense_.size(); ++k) {
      const double scale = 1 / scales.dense[k];
      std::vector<T> v(rows_ + columns_, T(0));
      for (int j = 0; j < columns_; ++j) v[rows_ + j] = conjugate(dense_[k][j]) * -scale;
      solve_inner(v.data());
      v[dense_rows_[k]] = T(scale);
      if (!gram_schmidt::extend(for_rows_, std::move(v), rows_)) return false;
    }
    return true;
  }

  bool add_border(const SparseColumns<T>& a, std::span<const int> border, const Scales& scales,
                  double noise) {
    std::vector<std::vector<T>> in_sparse_rows;
    for (const int j : border) {
      std::vector<T> v(rows_ + columns_, T(0));
      a.subtract(j, T(-1), v.data());
      solve_inner(v.data());
      v[rows_ + j] = T(-1);
      gram_schmidt::orthogonalize(v, in_sparse_rows, rows_);
      // The rounding errors of a null vector of A would drown a light row of D that is to determine it.
      if (is_rounding(v, scales, noise))
        std::fill_n(v.begin(), rows_, T(0));
      else
        gram_schmidt::extend(in_sparse_rows, v, rows_);
      satisfy_dense_rows(v.data());
      if (!gram_schmidt::extend(for_border_, std::move(v), rows_)) return false;
    }
    return true;
  }

  /// Whether r is within the errors of forming A x, for v = (r, x).
  [[nodiscard]] bool is_rounding(std::vector<T> v, const Scales& scales, double noise) const {
    for (Index i = 0; i < rows_; ++i) v[i] = v[i] * scales.rows[i];
    for (Index j = 0; j < columns_; ++j) v[rows_ + j] = v[rows_ + j] * scales.columns[j];
    return gram_schmidt::length_of(v.data(), rows_) <=
           noise * gram_schmidt::length_of(v.data() + rows_, columns_);
  }

  /// Step 1. It leaves f in the dense rows of r, and zeros in the border of x.
  void solve_inner(T* both) {
    std::vector<T> packed(both, both + rows_);
    for (const int i : dense_rows_) packed[i] = T(0);
    for (const int j : inner_columns_) packed.push_back(both[rows_ + j]);
    inner_->solve(false, packed.data());
    for (const int i : dense_rows_) packed[i] = both[i];
    std::copy_n(packed.begin(), rows_, both);
    std::fill_n(both + rows_, columns_, T(0));
    for (std::size_t k = 0; k < inner_columns_.size(); ++k)
      both[rows_ + inner_columns_[k]] = packed[rows_ + k];
  }

  /// Step 2.
  void satisfy_dense_rows(T* both) const {
    std::vector<T> residuals;
    for (std::size_t k = 0; k < dense_.size(); ++k) {
      T residual = std::exchange(both[dense_rows_[k]], T(0));
      for (Index j = 0; j < columns_; ++j) residual -= dense_[k][j] * both[rows_ + j];
      residuals.push_back(residual);
    }
    for (const std::vector<T>& v : for_rows_) {
      T multiple(0);
      for (std::size_t k = 0; k < dense_.size(); ++k) multiple -= conjugate(v[dense_rows_[k]]) * residuals[k];
      gram_schmidt::subtract(v, multiple, both);
    }
  }

  /// yᴴ g, for v = (q, y). If only a light row determines y, it would magnify the rounding errors of this sum
  /// by the square of its weight, so a sum that has cancelled counts as zero.
  [[nodiscard]] T part_of(const std::vector<T>& g, const std::vector<T>& v) const {
    T sum(0);
    double terms = 0;
    for (Index j = 0; j < columns_; ++j) {
      const T term = conjugate(v[rows_ + j]) * g[j];
      sum += term;
      terms += taxicab(term);
    }
    return taxicab(sum) < cancellation_ * terms ? T(0) : sum;
  }

  void rotate(const RowRotation<T>& rotation, T* r) const {
    rotation.apply(r[dense_rows_[rotation.first]], r[dense_rows_[rotation.second]]);
  }

  Index rows_;
  Index columns_;
  /// The request's noise if the rows have weights, and otherwise 0.
  double cancellation_;
  std::vector<int> dense_rows_;
  /// D, after the rotations.
  std::vector<std::vector<T>> dense_;
  std::vector<RowRotation<T>> rotations_;
  /// J, and the factors of A_J.
  std::vector<int> inner_columns_;
  std::unique_ptr<suitesparse::Factors<T>> inner_;
  /// The vectors of steps 2 and 3.
  std::vector<std::vector<T>> for_rows_;
  std::vector<std::vector<T>> for_border_;
};

}  // namespace

template <class T>
std::unique_ptr<suitesparse::Factors<T>> factor_split(const SparseRows<T>& transpose,
                                                      const SplitRequest<T>& request) {
  return std::make_unique<SplitFactors<T>>(transpose, request);
}

#define FELSIC_INSTANTIATE(T) template decltype(factor_split<T>) factor_split<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
