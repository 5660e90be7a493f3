// A = L Lᴴ, by dense/cholesky.hpp.
#include "core/progress.hpp"
#include "dense/cholesky.hpp"
#include "dense/operation_counts.hpp"
#include "dense/triangle.hpp"
#include "mixed/factorization/cholesky_lead.hpp"
#include "mixed/factorization/demoted_vectors.hpp"
#include "mixed/factorization/dense.hpp"

namespace felsic::detail {
namespace {

template <class High, class Low>
class DenseCholesky final : public Factorization<High> {
 public:
  DenseCholesky(Stream& stream, Arithmetic products, const ScaledMatrix<High>& a, Foresight foresight)
      : stream_(&stream),
        a_(&a),
        foresight_(foresight),
        product_(make_product<Low>(stream, products)),
        memory_(stream),
        vectors_(stream) {}

  void set_pivoting(PivotStrategy pivoting) override { is_shifted_ = pivoting == PivotStrategy::shifted; }

  std::optional<Breakdown> factor() override {
    const Index n = a_->block.rows;
    Monitor::expect(cholesky_multiplications(n));
    arithmetic_ = plain_arithmetic<Low>;
    if (auto breakdown = begin()) return breakdown;
    const Index failed = factor_rest();
    if (failed == 0) return leading_columns_ > 0 ? review_pivots() : std::nullopt;
    const Index minor = leading_columns_ + failed;
    Breakdown breakdown = minor_not_positive(minor, precision_of<Low>);
    // In the last precision the curvature of a semidefinite A is itself mere rounding, and has either sign.
    if (precision_of<Low>.is_last())
      breakdown.cause =
          cause_by_pivots(least_pivot_of<High>(promoted_diagonal(*stream_, l_)), precision_of<Low>);
    else if (!has_negative_curvature(minor))
      breakdown.cause = Breakdown::Cause::rounding;
    return breakdown;
  }

  void solve(Op op, In<High> r, Block<High> dx) override {
    const Block<Low> vectors = vectors_.demote(r);
    vectors_.solve_hermitian(op, [&] { solve_cholesky(*product_, lower(l_), vectors); });
    vectors_.promote(dx);
  }

  void use_cholesky_factor(CholeskyFactorUse use, In<High> x, Block<High> y) override {
    const Block<Low> vectors = vectors_.demote(x);
    if (use.inverse) {
      solve_triangle(*product_, use.adjoint ? lower(l_).adjoint() : lower(l_), vectors);
    } else {
      kernels<Blas<Low>>(*stream_).trmm(*stream_, Side::left, Uplo::lower,
                                        use.adjoint ? Op::adjoint : Op::none, Diag::non_unit, Low(1), l_,
                                        vectors);
    }
    vectors_.promote(y);
  }

  [[nodiscard]] FactorInfo info() const override {
    return {.arithmetic = arithmetic_, .leading_columns = leading_columns_};
  }

  [[nodiscard]] std::optional<PivotSummary<High>> pivots() const override {
    std::vector<High> squares = promoted_diagonal(*stream_, l_);
    for (High& pivot : squares) pivot = High(squared_modulus(pivot));
    return summarize<High>({.values = std::move(squares)});
  }

 private:
  /// Puts A in `l_`; or the leading columns of L, and their Schur complement.
  std::optional<Breakdown> begin() {
    const Index n = a_->block.rows;
    leading_columns_ = 0;
    if constexpr (!std::is_same_v<Low, High>) {
      if (foresight_ == Foresight::allowed && sampled_columns(n) > 0) {
        CholeskyLead<High> lead(*stream_, *a_);
        if (auto breakdown = lead.factor()) return breakdown;
        leading_columns_ = lead.columns();
        if (leading_columns_ > 0) {
          lead.round_to(l_ = memory_.aligned(n, n));
          return std::nullopt;
        }
      }
    }
    l_ = memory_.aligned(n, n);
    demote();
    if (is_shifted_) shift_diagonal();
    return std::nullopt;
  }

  /// Factors what the lead has left, and returns LAPACK's `info` for that.
  Index factor_rest() {
    const Tuning& tuning = stream_->backend().tuning;
    const Index first_block =
        precision_of<Low>.is_last() ? tuning.cholesky_block : tuning.mixed_cholesky_block;
    std::function<Index(In<Low>)> review;
    if (foresight_ == Foresight::allowed && !precision_of<Low>.is_last()) {
      review = [&](In<Low> panel) {
        const bool is_coarse = may_round(panel);
        product_->allow_coarse(is_coarse);
        // A product of one piece is a third as deep, so it needs wider panels to run at full speed.
        return is_coarse ? tuning.cholesky_block : first_block;
      };
    }
    const Range rest{leading_columns_, l_.rows};
    product_->begin_anew();
    const Index failed = factor_cholesky(*product_, l_(rest, rest), first_block, review);
    arithmetic_ = product_->arithmetic();
    return failed;
  }

  /// Whether FP16 alone will do for the updates by this panel, and presumably by the next ones.
  bool may_round(In<Low> panel) {
    Survey<Low> survey(*stream_);
    double squares = 0;
    for (const Norms& column : survey.norms(panel, {.band = below_diagonal}))
      squares = worse(squares, column.squares);
    return half_suits_columns(squares, least_pivot_of<Low>(survey.diagonal(panel)));
  }

  /// After a lead, pivots can go on falling below anything that single precision alone would let pass.
  std::optional<Breakdown> review_pivots() {
    const double least = least_pivot_of<High>(promoted_diagonal(*stream_, l_));
    return survives_rounding(least, l_.rows) ? std::nullopt : std::optional(foreseen_breakdown(least));
  }

  /// Leaves out most of the upper triangle, which only the shift's norm needs.
  void demote() {
    constexpr Index panels = 16;
    constexpr Index least_width = 256;
    const Index width =
        is_shifted_ ? l_.columns : larger(least_width, l_.columns / panels / least_width * least_width);
    for (const Range panel : Blocks(l_.columns, width)) {
      const Range below{panel.begin, l_.rows};
      kernels<Conversion<Low>>(*stream_).demote_matrix(*stream_, (*a_)(below, panel), l_(below, panel));
    }
  }

  /// The rounding errors of a full matrix grow with its norm, and so must the shift.
  void shift_diagonal() {
    // `semidefinite_shift` suits a norm up to this, which is that of a sparse matrix with long rows.
    constexpr double modest_norm = 16;
    double norm = modest_norm;
    for (const Norms& column : Survey<Low>(*stream_).norms(l_)) norm = larger(norm, column.sum);
    Buffer<Low> memory(*stream_);
    const Block<Low> shifts = memory.block(l_.rows, 1);
    kernels<Elementwise<Low>>(*stream_).fill(
        *stream_, shifts, Low(static_cast<Real<Low>>(semidefinite_shift * norm / modest_norm)));
    kernels<Auxiliary<Low>>(*stream_).combine(*stream_, 1, shifts, 1, l_.diagonal());
  }

  /// Tells an indefinite A from one that rounding broke, after pivot k has failed. That pivot is vᴴ A v for
  /// v = L⁻ᴴ eₖ, with 1 in the place of lₖₖ. Evaluated with A itself, the form is positive for every v if A
  /// is definite, however inaccurate L is. It costs O(k²).
  bool has_negative_curvature(Index k) {
    const Range leading{0, k};
    const Range last{k - 1, k};
    Buffer<High> memory(*stream_);
    Buffer<double> real_memory(*stream_);
    const Block<High> both = memory.block(k, 2);
    const Block<double> moduli = real_memory.block(k, 2);
    const Block<High> v = both.column(0);
    const Block<High> minus_av = both.column(1);
    kernels<Elementwise<High>>(*stream_).fill(*stream_, both, High(0));
    kernels<Elementwise<High>>(*stream_).fill(*stream_, v.rows_in(last), High(1));
    kernels<Elementwise<Low>>(*stream_).fill(*stream_, l_(last, last), Low(1));
    solve_triangle(*product_, lower(l_)(leading).adjoint(), vectors_.demote(v));
    vectors_.promote(v);

    kernels<Refining<High>>(*stream_).moduli(*stream_, v, moduli.column(0));
    kernels<ExactResidual<High>>(*stream_).compute(
        *stream_, (*a_)(leading, leading),
        {.x = v, .x_moduli = moduli.column(0), .b = minus_av, .r = minus_av, .d = moduli.column(1)});
    const std::vector<High> values = download(*stream_, both.data, 2 * k);
    double curvature = 0;
    for (Index i = 0; i < k; ++i) curvature -= real_part(conjugate(values[i]) * values[k + i]);
    // NaN comes of an overflow, which only a matrix far from definite is likely to cause.
    return !(curvature >= 0);
  }

  Stream* stream_;
  const ScaledMatrix<High>* a_;
  Foresight foresight_;
  std::unique_ptr<Product<Low>> product_;
  Buffer<Low> memory_;
  DemotedVectors<High, Low> vectors_;
  Block<Low> l_;
  Index leading_columns_ = 0;
  Arithmetic arithmetic_ = plain_arithmetic<Low>;
  bool is_shifted_ = false;
};

}  // namespace

template <class T>
std::unique_ptr<Factorization<T>> make_dense_cholesky(Stream& stream, const WorkingPrecision& precision,
                                                      const ScaledMatrix<T>& a, Foresight foresight) {
  return make_in<DenseCholesky, T>(precision, stream, precision.products, a, foresight);
}

#define FELSIC_INSTANTIATE(T) template decltype(make_dense_cholesky<T>) make_dense_cholesky<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
