// P A Pᵀ = L D Lᴴ or L D Lᵀ, by dense/ldlt.hpp.
#include "core/progress.hpp"
#include "dense/ldlt.hpp"
#include "dense/operation_counts.hpp"
#include "mixed/factorization/demoted_vectors.hpp"
#include "mixed/factorization/dense.hpp"
#include "mixed/factorization/row_exchanges.hpp"

namespace felsic::detail {
namespace {

template <class High, class Low>
class DenseLdlt final : public Factorization<High> {
 public:
  DenseLdlt(Stream& stream, Arithmetic products, const ScaledMatrix<High>& a, const bool* is_hermitian)
      : stream_(&stream),
        a_(&a),
        is_hermitian_(is_hermitian),
        product_(make_product<Low>(stream, products, Shapes::many)),
        memory_(stream),
        workspace_(stream),
        below_(stream),
        exchanges_(stream),
        vectors_(stream) {}

  std::optional<Breakdown> factor() override {
    Stream& stream = *stream_;
    const Index n = a_->block.rows;
    l_ = memory_.aligned(n, n);
    d_ = {l_.diagonal(), below_.array(n), is_hermitian_ == nullptr || *is_hermitian_};
    const Pivots pivots = exchanges_.begin(n);
    kernels<Conversion<Low>>(stream).demote_matrix(stream, *a_, l_);
    Monitor::expect(cholesky_multiplications(n));
    product_->begin_anew();
    factor_ldlt<Low>(*product_, l_, {below_.data(), d_.is_hermitian, pivots}, workspace_);
    exchanges_.finish();
    return std::nullopt;
  }

  void solve(Op op, In<High> r, Block<High> dx) override {
    const Block<Low> vectors = vectors_.demote(r, exchanges_.order());
    vectors_.solve_hermitian(d_.is_hermitian ? op : Op::none,
                             [&] { solve_ldlt(*product_, l_, d_, stand_in_pivot<Low>, vectors); });
    vectors_.promote(dx, exchanges_.order());
  }

  [[nodiscard]] FactorInfo info() const override {
    return {.arithmetic = product_->arithmetic(),
            .perturbed_pivots = exchanges_.has_zero_pivot() ? 1 : 0,
            .is_complex_symmetric = !d_.is_hermitian};
  }

  [[nodiscard]] std::optional<PivotSummary<High>> pivots() const override {
    const std::vector<Low> diagonal = Survey<Low>(*stream_).diagonal(l_);
    const std::vector<Low> below = download(*stream_, d_.below, l_.rows);
    return summarize(
        BlockDiagonal<Low>{column_at(diagonal.data(), l_.rows), below.data(), d_.is_hermitian}.pivots());
  }

 private:
  Stream* stream_;
  const ScaledMatrix<High>* a_;
  const bool* is_hermitian_;
  std::unique_ptr<Product<Low>> product_;
  Buffer<Low> memory_;
  Buffer<Low> workspace_;
  Buffer<Low> below_;
  RowExchanges exchanges_;
  DemotedVectors<High, Low> vectors_;
  Block<Low> l_;
  BlockDiagonal<Low> d_{};
};

}  // namespace

template <class T>
std::unique_ptr<Factorization<T>> make_dense_ldlt(Stream& stream, const WorkingPrecision& precision,
                                                  const ScaledMatrix<T>& a, const bool* is_hermitian) {
  return make_in<DenseLdlt, T>(precision, stream, precision.products, a, is_hermitian);
}

#define FELSIC_INSTANTIATE(T) template decltype(make_dense_ldlt<T>) make_dense_ldlt<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
