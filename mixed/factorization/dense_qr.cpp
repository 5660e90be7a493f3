// M = Q R for a tall M, by dense/qr.hpp. The factors solve with the augmented matrix [I M; Mᴴ 0] (Björck,
// 1967).
#include "core/progress.hpp"
#include "dense/augmented_solve.hpp"
#include "dense/condition.hpp"
#include "dense/operation_counts.hpp"
#include "mixed/factorization/demoted_vectors.hpp"
#include "mixed/factorization/dense.hpp"
#include "mixed/factorization/dense_outline.hpp"
#include "mixed/factorization/guarded_qr.hpp"

namespace felsic::detail {
namespace {

template <class High, class Low>
class DenseQr final : public Factorization<High> {
 public:
  DenseQr(Stream& stream, Arithmetic products, const ScaledMatrix<High>& m)
      : stream_(&stream),
        m_(&m),
        product_(make_product<Low>(stream, products)),
        block_(precision_of<Low>.is_last() ? stream.backend().tuning.qr_block
                                           : stream.backend().tuning.mixed_qr_block),
        q_(stream, block_),
        survey_(stream),
        memory_(stream),
        tau_(stream),
        vectors_(stream) {}

  std::optional<Breakdown> factor() override {
    qr_ = memory_.aligned(m_->block.rows, m_->block.columns);
    kernels<Conversion<Low>>(*stream_).demote_matrix(*stream_, *m_, qr_);
    product_->reserve(qr_.layout(), block_);
    Monitor::expect(qr_multiplications(qr_.rows, qr_.columns));
    q_.factor(*product_, qr_, tau_.array(qr_.columns));
    if (const Index zero = survey_.first_zero_on_diagonal(qr_); zero != 0) {
      return Breakdown{.status = Status::singular,
                       .reason = text("the matrix is rank-deficient{}: element {} of R's diagonal is zero",
                                      in_precision(precision_of<Low>), zero)};
    }
    estimate_condition();
    return std::nullopt;
  }

  void solve(Op /*op*/, In<High> r, Block<High> dx) override {
    const Block<Low> both = vectors_.demote(r);
    solve_augmented(*stream_, q_, triangle(), both.rows_in({0, qr_.rows}),
                    both.rows_in({qr_.rows, both.rows}));
    vectors_.promote(dx);
  }

  [[nodiscard]] FactorInfo info() const override {
    return {.arithmetic = product_->arithmetic(), .condition = condition_};
  }

  // A reflector I - τ v vᴴ has the determinant -τ / conj(τ), or 1 if τ is 0. Each is folded into its pivot.
  [[nodiscard]] std::optional<PivotSummary<High>> pivots() const override {
    if (qr_.rows != qr_.columns) return std::nullopt;
    std::vector<High> diagonal = promoted_diagonal(*stream_, qr_);
    const std::vector<Low> taus = download(*stream_, tau_.data(), qr_.columns);
    for (Index k = 0; k < qr_.columns; ++k) {
      const auto tau = static_cast<High>(taus[k]);
      if (tau != High(0)) diagonal[k] = -diagonal[k] * tau * tau / squared_modulus(tau);
    }
    return summarize<High>({.values = std::move(diagonal)});
  }

 private:
  [[nodiscard]] Triangle<Low> triangle() const { return upper(qr_.rows_in({0, qr_.columns})); }

  /// ‖R‖₁ ‖R⁻¹‖₁, the second factor by Hager and Higham's estimator.
  void estimate_condition() {
    const Triangle<Low> r = triangle();
    double norm = 0;
    for (const Norms& column : survey_.norms(r.block, {.band = upper_band})) norm = worse(norm, column.sum);
    Product<Low> plain(*stream_);
    condition_ = norm * estimate_norm<Low>(*stream_, r.block.rows, [&](bool transposed, Block<Low> v) {
                   solve_triangle(plain, transposed ? r.transposed() : r, v);
                 });
  }

  Stream* stream_;
  const ScaledMatrix<High>* m_;
  std::unique_ptr<Product<Low>> product_;
  Index block_;
  Householder<Low> q_;
  Survey<Low> survey_;
  Buffer<Low> memory_;
  Buffer<Low> tau_;
  DemotedVectors<High, Low> vectors_;
  Block<Low> qr_;
  double condition_ = 0;
};

}  // namespace

template <class T>
std::unique_ptr<Factorization<T>> make_dense_qr(Stream& stream, const WorkingPrecision& precision,
                                                const ScaledMatrix<T>& a, std::optional<double> rcond) {
  return make_guarded_qr<T>(
      {.outline = std::make_unique<DenseOutline<T>>(stream, a),
       .make_plain = [&stream, &a,
                      precision] { return make_in<DenseQr, T>(precision, stream, precision.products, a); },
       .make_revealing =
           [&stream, &a](const Outline& outline, const RankRequest& request) {
             return make_dense_revealing_qr(stream, a, outline, request);
           }},
      precision, rcond);
}

#define FELSIC_INSTANTIATE(T) template decltype(make_dense_qr<T>) make_dense_qr<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
