// Block forward substitution with a matrix that is permuted to block lower triangular form:
//
//     x(k) = A(k, k)⁻¹ (b(k) - Σ A(k, j) x(j)),    j < k.
//
// Only the diagonal blocks, which are the stages' matrices, are factored. So the couplings A(k, j) cause no
// fill. A solve with Aᵀ takes the stages backwards.
#include <deque>

#include "core/progress.hpp"
#include "mixed/factorization/demoted_vectors.hpp"
#include "mixed/factorization/planned.hpp"
#include "mixed/factorization/sparse_copies.hpp"
#include "sparse/multifrontal/kernels.hpp"

namespace felsic::detail {
namespace {

/// Some rows of a `Submatrix`, with their values, on a device.
template <class T>
class Excerpt {
 public:
  Excerpt(Stream& stream, const Submatrix& all, Range rows, const int* row_exponents,
          const int* column_exponents)
      : stream_(&stream), sources_(stream) {
    std::vector<int> offsets(all.offsets.begin() + rows.begin, all.offsets.begin() + rows.end + 1);
    const int first = offsets.front();
    for (int& offset : offsets) offset -= first;
    sources_.upload(std::span(all.sources).subspan(first, offsets.back()));
    auto values = new_column<PublicScalar<T>>(stream, offsets.back());
    values_ = block_of(values);
    matrix_ = with_tiles<PublicScalar<T>>(
        stream, all.columns, uploaded<int>(stream, offsets),
        uploaded<int>(stream, std::span(all.indices).subspan(first, offsets.back())), std::move(values));
    view_ = {rows_of(*matrix_), row_exponents, column_exponents};
  }

  /// `unscaled` is a range on the device that asks for no scaling.
  void take_values(In<T> from, const ExponentRange* unscaled) {
    if (values_.empty()) return;
    kernels<Conversion<T>>(*stream_).demote_vectors(*stream_, from, sources_.data(), unscaled, values_);
  }

  [[nodiscard]] const ScaledRows<T>& view() const { return view_; }

 private:
  Stream* stream_;
  Buffer<int> sources_;
  std::optional<Csr<PublicScalar<T>>> matrix_;
  Block<T> values_;
  ScaledRows<T> view_;
};

template <class T>
class FactorizationByStages final : public Factorization<T> {
 public:
  FactorizationByStages(Stream& stream, const BlockStages& all, const ScaledRows<T>& a,
                        const MakeStage<T>& make)
      : stream_(&stream),
        all_(&all),
        a_(&a),
        row_order_(stream),
        column_order_(stream),
        exponents_(stream),
        unscaled_(stream),
        reals_(stream),
        vectors_(stream) {
    row_order_.upload(all.row_order);
    column_order_.upload(all.column_order);
    unscaled_.upload(std::array{ExponentRange{}});
    exponents_.array(2 * order());
    for (const BlockStage& stage : all.stages) {
      const Index first = stage.range.begin;
      const Excerpt<T>& matrix = matrices_.emplace_back(stream, stage.matrix, Range{0, stage.range.size()},
                                                        of_rows() + first, of_columns() + first);
      factors_.push_back(make(stage, matrix.view()));
      couplings_.emplace_back(stream, all.couplings, stage.range, of_rows() + first, of_columns());
    }
  }

  std::optional<Breakdown> factor() override {
    double multiplications = 0;
    for (const BlockStage& stage : all_->stages) {
      const auto* tree = std::get_if<AssemblyTree>(&stage.strategy);
      multiplications += tree != nullptr ? tree->flops : static_cast<double>(stage.range.size());
    }
    Monitor::expect(multiplications);
    permute_exponents();
    has_transposed_values_ = false;
    const In<T> values = column_at(a_->values, a_->entries);
    for (Index k = 0; k < std::ssize(factors_); ++k) {
      couplings_[k].take_values(values, unscaled_.data());
      matrices_[k].take_values(values, unscaled_.data());
      if (auto breakdown = factors_[k]->factor()) return breakdown;
    }
    return std::nullopt;
  }

  void solve(Op op, In<T> r, Block<T> dx) override {
    const bool transposed = op == Op::transpose;
    if (transposed && !has_transposed_values_) transpose_couplings();
    const Block<T> x = vectors_.demote(r, (transposed ? column_order_ : row_order_).data());
    // The residual's kernel wants the moduli of x, and room for |A| |x| + |b|. Neither matters here.
    const Block<double> reals = reals_.block(order(), 2);
    stream_->fill_zero(reals.data, order() * sizeof(double));
    const Index stages = std::ssize(factors_);
    for (Index step = 0; step < stages; ++step) {
      const Index k = transposed ? stages - 1 - step : step;
      const Range rows = all_->stages[k].range;
      const Block<T> own = x.rows_in(rows);
      const ScaledRows<T>& coupling = (transposed ? transposed_couplings_ : couplings_)[k].view();
      for (Index j = 0; j < x.columns && coupling.entries > 0; ++j) {
        direct_kernels<Entries<T>>(*stream_).residual(
            *stream_, coupling,
            {x.column(j), reals.column(0), own.column(j), own.column(j), reals(rows, {1, 2})});
      }
      factors_[k]->solve(op, own, own);
    }
    vectors_.promote(dx, (transposed ? row_order_ : column_order_).data());
  }

  /// The arithmetic and the ordering are those of the largest factors.
  [[nodiscard]] FactorInfo info() const override {
    FactorInfo largest;
    Index entries = all_->couplings.entries();
    Index perturbed_pivots = 0;
    for (const auto& factors : factors_) {
      const FactorInfo one = factors->info();
      entries += one.entries.value_or(0);
      perturbed_pivots += one.perturbed_pivots;
      if (one.entries > largest.entries) largest = one;
    }
    largest.entries = entries;
    largest.perturbed_pivots = perturbed_pivots;
    return largest;
  }

  [[nodiscard]] std::optional<PivotSummary<T>> pivots() const override {
    const bool is_odd = is_odd_permutation(all_->row_order) != is_odd_permutation(all_->column_order);
    PivotSummary<T> all{.phase = T(is_odd ? -1 : 1)};
    for (const auto& factors : factors_) {
      const auto one = factors->pivots();
      if (!one) return std::nullopt;
      all.merge(*one);
    }
    return all;
  }

 private:
  [[nodiscard]] Index order() const { return std::ssize(all_->row_order); }
  [[nodiscard]] const int* of_rows() const { return exponents_.data(); }
  [[nodiscard]] const int* of_columns() const { return exponents_.data() + order(); }

  void permute_exponents() {
    const std::vector<int> rows = download(*stream_, a_->row_exponents, order());
    const std::vector<int> columns = download(*stream_, a_->column_exponents, order());
    std::vector<int> permuted;
    permuted.reserve(2 * order());
    for (const int i : all_->row_order) permuted.push_back(rows[i]);
    for (const int j : all_->column_order) permuted.push_back(columns[j]);
    exponents_.upload(permuted);
  }

  /// The values come from the stages' couplings, since A may be readable only during `factor`.
  void transpose_couplings() {
    const Submatrix& all = all_->couplings;
    if (transposed_couplings_.empty()) {
      const Submatrix transpose = transposed(all.pattern());
      std::vector<Excerpt<T>> excerpts;
      excerpts.reserve(all_->stages.size());
      for (const BlockStage& stage : all_->stages)
        excerpts.emplace_back(*stream_, transpose, stage.range, of_columns() + stage.range.begin, of_rows());
      transposed_couplings_ = std::move(excerpts);
    }
    Buffer<T> memory(*stream_);
    const Block<T> values = memory.block(all.entries(), 1);
    for (Index k = 0; k < std::ssize(couplings_); ++k) {
      const Range rows = all_->stages[k].range;
      const Block<T> own = values.rows_in({all.offsets[rows.begin], all.offsets[rows.end]});
      if (!own.empty())
        kernels<Elementwise<T>>(*stream_).copy(*stream_, column_at(couplings_[k].view().values, own.rows),
                                               own, false);
    }
    for (Excerpt<T>& excerpt : transposed_couplings_) excerpt.take_values(values, unscaled_.data());
    has_transposed_values_ = true;
  }

  Stream* stream_;
  const BlockStages* all_;
  const ScaledRows<T>* a_;
  Buffer<int> row_order_;
  Buffer<int> column_order_;
  /// Those of the permuted rows, and then of the permuted columns.
  Buffer<int> exponents_;
  Buffer<ExponentRange> unscaled_;
  Buffer<double> reals_;
  DemotedVectors<T, T> vectors_;

  // For each stage. Its factors keep a reference to its matrix, which so must not move.
  std::deque<Excerpt<T>> matrices_;
  std::vector<std::unique_ptr<Factorization<T>>> factors_;
  std::vector<Excerpt<T>> couplings_;
  std::vector<Excerpt<T>> transposed_couplings_;
  bool has_transposed_values_ = false;
};

}  // namespace

template <class T>
std::unique_ptr<Factorization<T>> make_by_stages(Stream& stream, const BlockStages& stages,
                                                 const ScaledRows<T>& a, const MakeStage<T>& make) {
  return std::make_unique<FactorizationByStages<T>>(stream, stages, a, make);
}

#define FELSIC_INSTANTIATE(T) template decltype(make_by_stages<T>) make_by_stages<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
