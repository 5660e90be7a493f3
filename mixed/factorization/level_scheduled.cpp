// A permuted triangle on a GPU. A triangular matrix is its own ILU(0), so the preconditioner's substitution
// by levels solves with it exactly.
#include "mixed/factorization/demoted_vectors.hpp"
#include "mixed/factorization/planned.hpp"
#include "mixed/factorization/sparse_copies.hpp"
#include "sparse/precond/incomplete_lu.hpp"

namespace felsic::detail {
namespace {

template <class High, class Low>
class LevelScheduledTriangle final : public Factorization<High> {
  using Stored = PublicScalar<Low>;

 public:
  LevelScheduledTriangle(Stream& stream, const SimplicialOrder& order, const ScaledRows<High>& a)
      : stream_(&stream),
        order_(&order),
        a_(&a),
        row_order_(stream),
        column_order_(stream),
        vectors_(stream),
        column_(stream) {
    row_order_.upload(order.row_order);
    column_order_.upload(order.column_order);
  }

  std::optional<Breakdown> factor() override {
    for (auto& substitution : substitutions_) substitution.reset();
    triangle_ = std::make_unique<Csr<Stored>>(assemble(*stream_, permuted_entries()));
    substitution_for(false);
    return std::nullopt;
  }

  void solve(Op op, In<High> r, Block<High> dx) override {
    const bool transposed = op == Op::transpose;
    IncompleteLu<Low>& substitution = substitution_for(transposed);
    const Block<Low> x = vectors_.demote(r, (transposed ? column_order_ : row_order_).data());
    const Block<Low> b = column_.block(x.rows, 1);
    for (Index j = 0; j < x.columns; ++j) {
      kernels<Elementwise<Low>>(*stream_).copy(*stream_, x.column(j), b, false);
      substitution.apply(*stream_, b.data, &x(0, j));
    }
    vectors_.promote(dx, (transposed ? row_order_ : column_order_).data());
  }

  [[nodiscard]] FactorInfo info() const override {
    return {.arithmetic = plain_arithmetic<Low>,
            .entries = order_->entries + order_->couplings,
            .ordering = order_->ordering,
            .perturbed_pivots = perturbed_pivots_};
  }

  [[nodiscard]] std::optional<PivotSummary<High>> pivots() const override {
    return summarize(PivotList<High>{
        diagonal_, is_odd_permutation(order_->row_order) != is_odd_permutation(order_->column_order)});
  }

 private:
  /// The scaled and rounded entries of the lower triangle, with a pivot in every row. It fills `diagonal_`.
  Coo<Stored> permuted_entries() {
    const DownloadedRows<High> downloaded(*stream_, *a_);
    const ScaledRows<High> a = downloaded.view();
    const std::vector<int> pivot_index_of = inverse_of(order_->column_order);
    std::vector<int> rows;
    std::vector<int> columns;
    std::vector<Low> values;
    const auto add = [&](int i, int j, Low value) {
      rows.push_back(i);
      columns.push_back(j);
      values.push_back(value);
    };
    diagonal_.clear();
    perturbed_pivots_ = 0;
    for (int i = 0; i < a.rows; ++i) {
      const int row = order_->row_order[i];
      Low pivot = 0;
      for (int k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
        const auto value = static_cast<Low>(a.entry(row, k));
        if (const int j = pivot_index_of[a.indices[k]]; j != i)
          add(i, j, value);
        else
          pivot = value;
      }
      // ILU(0) would replace such a pivot itself, and differently in the transpose.
      if (taxicab(pivot) <= std::numeric_limits<Real<Low>>::min()) {
        pivot = stand_in_pivot<Low>;
        ++perturbed_pivots_;
      }
      add(i, i, pivot);
      diagonal_.push_back(static_cast<High>(pivot));
    }
    return {a.rows, a.columns, uploaded<int>(*stream_, rows), uploaded<int>(*stream_, columns),
            uploaded<Stored>(*stream_, values)};
  }

  IncompleteLu<Low>& substitution_for(bool transposed) {
    auto& made = substitutions_[transposed ? 1 : 0];
    if (made == nullptr) {
      auto substitution = std::make_unique<IncompleteLu<Low>>();
      substitution->set_up(*stream_, transposed ? transpose_in(*stream_, *triangle_) : *triangle_);
      made = std::move(substitution);
    }
    return *made;
  }

  Stream* stream_;
  const SimplicialOrder* order_;
  const ScaledRows<High>* a_;
  Buffer<int> row_order_;
  Buffer<int> column_order_;
  DemotedVectors<High, Low> vectors_;
  Buffer<Low> column_;
  std::unique_ptr<Csr<Stored>> triangle_;
  /// With the triangle, and with its transpose once that is needed.
  std::array<std::unique_ptr<IncompleteLu<Low>>, 2> substitutions_;
  std::vector<High> diagonal_;
  Index perturbed_pivots_ = 0;
};

}  // namespace

template <class T>
std::unique_ptr<Factorization<T>> make_level_scheduled(Stream& stream, const SimplicialOrder& order,
                                                       const WorkingPrecision& precision,
                                                       const ScaledRows<T>& a) {
  return make_in<LevelScheduledTriangle, T>(precision, stream, order, a);
}

#define FELSIC_INSTANTIATE(T) template decltype(make_level_scheduled<T>) make_level_scheduled<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
