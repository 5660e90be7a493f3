// Least squares as a square system, after Björck, so that refinement converges however large the residual is.
// With M the tall one of A and Aᵀ, the matrix is [I M; Mᴴ 0]. With (b, 0) on the right its solution is (r, x)
// for M x ≈ b, and with (0, b) it is (x, y) for the x of least norm with Mᴴ x = b.

#include "core/text.hpp"
#include "mixed/dense_system.hpp"

namespace felsic::detail {
namespace {

/// Beyond this condition number of R, refinement from single precision is slow or misleading.
constexpr double single_limit = 1e6;
/// As for the probe of a square system.
constexpr double double_limit = 1 / (256 * unit_roundoff);

template <class T>
class AugmentedSystem final : public DenseSystem<T> {
  using DenseSystem<T>::equilibration_, DenseSystem<T>::factors_, DenseSystem<T>::matrix,
      DenseSystem<T>::stream;

 public:
  explicit AugmentedSystem(Stream& stream) : DenseSystem<T>(stream), head_(stream), tail_(stream) {}

  void analyse(In<T> a) override {
    wide_ = a.rows < a.columns;
    equilibration_.scale_as_tall(a);
  }

  [[nodiscard]] Index order() const override { return matrix().block.rows + matrix().block.columns; }
  [[nodiscard]] Method method() const override { return Method::qr; }
  [[nodiscard]] Scales scales() const override {
    return {matrix().row_exponents, matrix().row_exponents, equilibration_.lossy()};
  }

  // Mᵀ x = b is Mᴴ x̄ = b̄.
  [[nodiscard]] Posing pose(Op op) const override {
    const bool least_norm = (op != Op::none) != wide_;
    return {.transposed = least_norm,
            .conjugated = (op == Op::adjoint) != least_norm,
            .b_rows = least_norm ? bottom() : top(),
            .x_rows = least_norm ? top() : bottom()};
  }

  std::optional<Breakdown> factor(FactorPrecision precision) override {
    if (const std::string& line = equilibration_.zero_line(); !line.empty()) {
      return Breakdown{Status::singular, "the matrix is rank-deficient: " + line, true};
    }
    if (auto breakdown = factors_.choose(Method::qr, precision).factor(matrix())) return breakdown;
    condition_ = factors_->condition().value_or(0);
    if (precision == FactorPrecision::double_precision || condition_ <= single_limit) return std::nullopt;
    return Breakdown{
        Status::not_converged,
        text("the condition number is {:.0e} or more, too large for single precision", condition_)};
  }

  [[nodiscard]] std::optional<bool> ill_conditioned() const override { return !(condition_ <= double_limit); }

  void residual(bool /*transposed*/, const ResidualBlocks<T>& blocks, bool exact) override {
    const auto& elementwise = kernels<Elementwise<T>>(stream());
    const auto part = [&](Range unknowns, Range equations, In<T> x, In<T> b) {
      return ResidualBlocks<T>{x, blocks.x_moduli.rows_in(unknowns), b, blocks.r.rows_in(equations),
                               blocks.d.rows_in(equations)};
    };
    const Block<T> head = head_.aligned(top().size(), blocks.r.columns);
    const Block<T> tail = tail_.aligned(top().size(), blocks.r.columns);
    kernels<Refining<T>>(stream()).subtract_exactly(stream(), blocks.b.rows_in(top()),
                                                    blocks.x.rows_in(top()), head, tail);
    this->subtract_product(matrix(), part(bottom(), top(), blocks.x.rows_in(bottom()), head), exact);
    kernels<Auxiliary<T>>(stream()).combine(stream(), 1, tail, 1, blocks.r.rows_in(top()));

    // b - Mᴴ x is the conjugate of b̄ - Mᵀ x̄.
    const Block<T> g = blocks.r.rows_in(bottom());
    elementwise.copy(stream(), blocks.x.rows_in(top()), head, true);
    elementwise.copy(stream(), blocks.b.rows_in(bottom()), g, true);
    this->subtract_product(matrix().transposed(), part(top(), bottom(), head, g), exact);
    elementwise.copy(stream(), g, g, true);
  }

  void judge(bool transposed, const ResidualBlocks<T>& blocks, const StopRule& rule,
             ColumnError* errors) override {
    kernels<Refining<T>>(stream()).judge_augmented(stream(), blocks, rule, {top().size(), transposed},
                                                   errors);
  }

 private:
  [[nodiscard]] Range top() const { return {0, matrix().block.rows}; }
  [[nodiscard]] Range bottom() const { return {matrix().block.rows, order()}; }

  Buffer<T> head_;
  Buffer<T> tail_;
  bool wide_ = false;
  double condition_ = 0;
};

}  // namespace

template <class T>
std::unique_ptr<DenseSystem<T>> make_augmented_system(Stream& stream) {
  return std::make_unique<AugmentedSystem<T>>(stream);
}

template std::unique_ptr<DenseSystem<double>> make_augmented_system(Stream&);
template std::unique_ptr<DenseSystem<Complex<double>>> make_augmented_system(Stream&);

}  // namespace felsic::detail
