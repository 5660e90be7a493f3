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
        foresees_(foresight == Foresight::allowed && !precision_of<Low>.is_last()),
        product_(make_product<Low>(stream, products)),
        memory_(stream),
        survey_(stream),
        vectors_(stream) {}

  void set_pivoting(PivotStrategy pivoting) override { is_shifted_ = pivoting == PivotStrategy::shifted; }

  std::optional<Breakdown> factor() override {
    const Index n = a_->block.rows;
    Monitor::expect(cholesky_multiplications(n));
    arithmetic_ = plain_arithmetic<Low>;
    if (auto breakdown = begin()) return breakdown;
    const Index failed = factor_rest();
    if (failed == 0) return foresees_ ? review_pivots() : std::nullopt;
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
      if (foresees_ && sampled_columns(n) > 0) {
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
    const Range rest{leading_columns_, l_.rows};
    const auto width_at = [&](Index first) {
      // The first panel has no pivots before it to judge by.
      const bool is_coarse = foresees_ && first > 0 && may_round(rest.begin + first, tuning.cholesky_block);
      product_->allow_coarse(is_coarse);
      // A product of one piece is a third as deep, so it needs wider panels to run at full speed.
      return is_coarse || precision_of<Low>.is_last() ? tuning.cholesky_block : tuning.mixed_cholesky_block;
    };
    product_->begin_anew();
    const Index failed = factor_cholesky(*product_, l_(rest, rest), width_at);
    arithmetic_ = product_->arithmetic();
    return failed;
  }

  /// Whether FP16 alone will do for the updates by the next panel. Each of its columns, over the root of its
  /// diagonal element, stands in for that of L.
  bool may_round(Index first, Index width) {
    const Range columns{first, first + smaller(width, l_.columns - first)};
    const std::vector<Norms> norms = survey_.norms(l_({first, l_.rows}, columns), {.band = below_diagonal});
    const std::vector<Low> diagonal = survey_.diagonal(l_.columns_in({0, columns.end}));
    double least_pivot = least_pivot_of<Low>(std::span(diagonal).first(first));
    double squares = 0;
    for (Index k = 0; k < columns.size(); ++k) {
      const double element = real_part(diagonal[first + k]);
      least_pivot = smaller(least_pivot, element);
      squares = worse(squares, norms[k].squares / element);
    }
    return half_suits_columns(squares, least_pivot);
  }

  /// The pivots may have gone on falling after the sample or the lead.
  std::optional<Breakdown> review_pivots() {
    std::vector<double> pivots;
    for (const High root : promoted_diagonal(*stream_, l_)) pivots.push_back(squared_modulus(root));
    const bool is_hopeless = leading_columns_ > 0 ? !survives_rounding(std::ranges::min(pivots), l_.rows)
                                                  : has_many_small_pivots(pivots) &&
                                                        has_room_for_double<High>(*stream_, l_.rows, true);
    return is_hopeless ? std::optional(foreseen_breakdown(std::ranges::min(pivots))) : std::nullopt;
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
    for (const Norms& column : survey_.norms(l_)) norm = larger(norm, column.sum);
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
  bool foresees_;
  std::unique_ptr<Product<Low>> product_;
  Buffer<Low> memory_;
  Survey<Low> survey_;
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
