// SuiteSparse's LU and QR, by sparse/suitesparse/.
#include <cstring>

#include "mixed/factorization/guarded_qr.hpp"
#include "mixed/factorization/sparse.hpp"
#include "mixed/factorization/sparse_outline.hpp"
#include "sparse/rank/dense_rows.hpp"
#include "sparse/suitesparse/adapter.hpp"

namespace felsic::detail {
namespace {

template <class T>
class SuiteSparseFactorization : public Factorization<T> {
 public:
  void solve(Op op, In<T> r, Block<T> dx) override {
    for (Index j = 0; j < r.columns; ++j) {
      std::memmove(&dx(0, j), &r(0, j), r.rows * sizeof(T));
      factors_->solve(op == Op::transpose, &dx(0, j));
    }
  }

  [[nodiscard]] FactorInfo info() const override { return {.entries = factors_ ? factors_->entries : 0}; }

  [[nodiscard]] std::optional<PivotSummary<T>> pivots() const override {
    const auto list = factors_->pivots();
    return list ? std::optional(summarize(*list)) : std::nullopt;
  }

 protected:
  /// Gives `factor` the scaled values, and returns whether its factors can be solved with.
  template <class Factor>
  bool factor_scaled(const ScaledRows<T>& a, const Factor& factor) {
    factors_.reset();
    std::vector<T> values(a.entries);
    for (int i = 0; i < a.rows; ++i) {
      for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) values[k] = a.entry(i, k);
    }
    factors_ = factor({a, values.data()});
    return !factors_->singular;
  }

 private:
  std::unique_ptr<suitesparse::Factors<T>> factors_;
};

template <class T>
class SuiteSparseLu final : public SuiteSparseFactorization<T> {
 public:
  explicit SuiteSparseLu(const ScaledRows<T>& a) : a_(&a) {}

  std::optional<Breakdown> factor() override {
    // UMFPACK takes the null arrays of a matrix without entries for missing arguments.
    if (a_->entries > 0 && this->factor_scaled(*a_, suitesparse::factor_lu<T>)) return std::nullopt;
    return Breakdown{.status = Status::singular, .reason = "the matrix is singular: a pivot is zero"};
  }

 private:
  const ScaledRows<T>* a_;
};

template <class T>
class SuiteSparseQr final : public SuiteSparseFactorization<T> {
 public:
  SuiteSparseQr(Stream& stream, const ScaledRows<T>& transpose) : stream_(&stream), transpose_(&transpose) {}

  std::optional<Breakdown> factor() override {
    const std::vector<int> dense_rows = find_dense_rows(*transpose_);
    const auto factor_values = [&](const SparseRows<T>& transpose) {
      if (dense_rows.empty()) return suitesparse::factor_qr(transpose);
      return factor_split<T>(transpose,
                             {.dense_rows = dense_rows, .noise = rounding_noise(transpose.columns)});
    };
    if (!this->factor_scaled(*transpose_, factor_values)) {
      return Breakdown{.status = Status::singular,
                       .reason = "the matrix is rank-deficient: an element of R's diagonal is zero"};
    }
    estimate_condition();
    return std::nullopt;
  }

  [[nodiscard]] FactorInfo info() const override {
    FactorInfo info = SuiteSparseFactorization<T>::info();
    info.condition = condition_;
    return info;
  }

 private:
  /// Inverse iteration on MᴴM: with (0, g) on the right, the augmented system's solution ends in -(MᴴM)⁻¹ g.
  /// That gives 1 / σ_min, and the longest column stands for σ_max.
  void estimate_condition() {
    const ScaledRows<T>& t = *transpose_;
    double longest = 0;
    for (int j = 0; j < t.rows; ++j) {
      double squares = 0;
      for (int k = t.offsets[j]; k < t.offsets[j + 1]; ++k) squares += squared_modulus(t.entry(j, k));
      longest = larger(longest, squares);
    }
    std::vector<T> memory(Index{t.columns} + t.rows);
    const Block<T> both = column_at(memory.data(), std::ssize(memory));
    const auto apply = [&](Block<T> g) {
      std::fill_n(memory.begin(), t.columns, T(0));
      std::copy_n(g.data, t.rows, memory.begin() + t.columns);
      this->solve(Op::none, both, both);
      std::copy_n(memory.begin() + t.columns, t.rows, g.data);
    };
    condition_ = std::sqrt(longest) * estimate_by_powers<T>(*stream_, t.rows, apply).value;
  }

  Stream* stream_;
  const ScaledRows<T>* transpose_;
  double condition_ = 0;
};

}  // namespace

template <class T>
std::unique_ptr<Factorization<T>> make_suitesparse_lu(Stream& /*stream*/, const ScaledRows<T>& a) {
  return std::make_unique<SuiteSparseLu<T>>(a);
}

template <class T>
std::unique_ptr<Factorization<T>> make_suitesparse_qr(Stream& stream, const ScaledRows<T>& transpose,
                                                      std::optional<double> rcond) {
  return make_guarded_qr<T>(
      {.outline = std::make_unique<SparseOutline<T>>(transpose),
       .make_plain = [&stream, &transpose] { return std::make_unique<SuiteSparseQr<T>>(stream, transpose); },
       .make_revealing =
           [&stream, &transpose](const Outline& outline, const RankRequest& request) {
             return make_revealing_qr_by_size(stream, transpose, outline, request);
           }},
      double_working, rcond);
}

#define FELSIC_INSTANTIATE(T)                                       \
  template decltype(make_suitesparse_lu<T>) make_suitesparse_lu<T>; \
  template decltype(make_suitesparse_qr<T>) make_suitesparse_qr<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
