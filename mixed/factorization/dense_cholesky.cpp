// A = L Lᴴ, by dense/cholesky.hpp.
#include "core/progress.hpp"
#include "dense/cholesky.hpp"
#include "dense/operation_counts.hpp"
#include "dense/triangle.hpp"
#include "mixed/factorization/demoted_vectors.hpp"
#include "mixed/factorization/dense.hpp"

namespace felsic::detail {
namespace {

template <class High, class Low>
class DenseCholesky final : public Factorization<High> {
 public:
  DenseCholesky(Stream& stream, Arithmetic products, const ScaledMatrix<High>& a)
      : stream_(&stream),
        a_(&a),
        product_(make_product<Low>(stream, products)),
        memory_(stream),
        staging_(stream),
        vectors_(stream) {}

  void set_pivoting(PivotStrategy pivoting) override { is_shifted_ = pivoting == PivotStrategy::shifted; }

  std::optional<Breakdown> factor() override {
    l_ = memory_.aligned(a_->block.rows, a_->block.columns);
    demote();
    if (is_shifted_) shift_diagonal();
    Monitor::expect(cholesky_multiplications(l_.rows));
    const Index minor =
        factor_cholesky(*product_, l_, stream_->backend().tuning.mixed_cholesky_block, staging_);
    if (minor == 0) return std::nullopt;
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
    SolvingProduct<Low> product(*stream_);
    const Block<Low> vectors = vectors_.demote(r);
    vectors_.solve_hermitian(op, [&] { solve_cholesky(product, lower(l_), vectors); });
    vectors_.promote(dx);
  }

  void use_cholesky_factor(CholeskyFactorUse use, In<High> x, Block<High> y) override {
    const Block<Low> vectors = vectors_.demote(x);
    if (use.inverse) {
      SolvingProduct<Low> product(*stream_);
      solve_triangle(product, use.adjoint ? lower(l_).adjoint() : lower(l_), vectors);
    } else {
      kernels<Blas<Low>>(*stream_).trmm(*stream_, Side::left, Uplo::lower,
                                        use.adjoint ? Op::adjoint : Op::none, Diag::non_unit, Low(1), l_,
                                        vectors);
    }
    vectors_.promote(y);
  }

  [[nodiscard]] FactorInfo info() const override { return {.arithmetic = product_->arithmetic()}; }

  [[nodiscard]] std::optional<PivotSummary<High>> pivots() const override {
    std::vector<High> squares = promoted_diagonal(*stream_, l_);
    for (High& pivot : squares) pivot = High(squared_modulus(pivot));
    return summarize<High>({.values = std::move(squares)});
  }

 private:
  /// The CPU leaves out most of the upper triangle, which only the shift's norm and a GPU's products read.
  void demote() {
    constexpr Index panel_width = 256;
    const bool is_whole = is_shifted_ || stream_->backend().is_gpu();
    for (const Range panel : Blocks(l_.columns, is_whole ? l_.columns : panel_width)) {
      const Range below{panel.begin, l_.rows};
      kernels<Conversion<Low>>(*stream_).demote_matrix(
          *stream_, a_->columns_in(panel).transposed().columns_in(below).transposed(), l_(below, panel));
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
    SolvingProduct<Low> product(*stream_);
    solve_triangle(product, lower(l_)(leading).adjoint(), vectors_.demote(v));
    vectors_.promote(v);

    kernels<Refining<High>>(*stream_).moduli(*stream_, v, moduli.column(0));
    kernels<ExactResidual<High>>(*stream_).compute(
        *stream_, {a_->block(leading, leading), a_->row_exponents, a_->column_exponents},
        {.x = v, .x_moduli = moduli.column(0), .b = minus_av, .r = minus_av, .d = moduli.column(1)});
    const std::vector<High> values = download(*stream_, both.data, 2 * k);
    double curvature = 0;
    for (Index i = 0; i < k; ++i) curvature -= real_part(conjugate(values[i]) * values[k + i]);
    // NaN comes of an overflow, which only a matrix far from definite is likely to cause.
    return !(curvature >= 0);
  }

  Stream* stream_;
  const ScaledMatrix<High>* a_;
  std::unique_ptr<Product<Low>> product_;
  Buffer<Low> memory_;
  Buffer<Low> staging_;
  DemotedVectors<High, Low> vectors_;
  Block<Low> l_;
  bool is_shifted_ = false;
};

}  // namespace

template <class T>
std::unique_ptr<Factorization<T>> make_dense_cholesky(Stream& stream, const WorkingPrecision& precision,
                                                      const ScaledMatrix<T>& a) {
  return make_in<DenseCholesky, T>(precision, stream, precision.products, a);
}

#define FELSIC_INSTANTIATE(T) template decltype(make_dense_cholesky<T>) make_dense_cholesky<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
