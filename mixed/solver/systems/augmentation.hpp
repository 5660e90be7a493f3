// Least squares as a square system (Björck, 1967), so that iterative refinement converges however large the
// residual is. With M the tall one of A and Aᵀ, the augmented matrix is [I M; Mᴴ 0]. With (b, 0) on the right
// its solution is (r, x) for M x ≈ b, and with (0, b) it is (x, y) for the x of least norm with Mᴴ x = b.
#pragma once

#include "core/buffer.hpp"
#include "dense/rank/kernels.hpp"
#include "dense/survey.hpp"
#include "mixed/refinement/least_squares_verdict.hpp"
#include "mixed/refinement/system.hpp"

namespace felsic::detail {

/// The parts of an augmented system that do not depend on how M is stored.
template <class T>
class Augmentation {
 public:
  explicit Augmentation(Stream& stream) : stream_(&stream), head_(stream), tail_(stream), kept_(stream) {}

  void resize(Index rows_of_a, Index columns_of_a) {
    wide_ = rows_of_a < columns_of_a;
    top_ = {0, larger(rows_of_a, columns_of_a)};
    bottom_ = {top_.end, rows_of_a + columns_of_a};
  }
  [[nodiscard]] Index order() const { return bottom_.end; }

  // An op, or a wide A, makes it Mᵀ x = b, which is Mᴴ x̄ = b̄.
  [[nodiscard]] ProblemMap map_for(Op op) const {
    const bool least_norm = (op != Op::none) != wide_;
    return {.equation = least_norm ? Equation::least_norm : Equation::least_squares,
            .conjugated = (op == Op::adjoint) != least_norm,
            .b_rows = least_norm ? bottom_ : top_,
            .x_rows = least_norm ? top_ : bottom_};
  }

  /// `subtract_product(op, blocks)` forms a residual with M or Mᵀ.
  template <class SubtractProduct>
  void compute_residuals(Op op, const ResidualBlocks<T>& blocks, const SubtractProduct& subtract_product) {
    Stream& stream = *stream_;
    const auto& elementwise = kernels<Elementwise<T>>(stream);
    const auto part = [&](Range unknowns, Range equations, In<T> x, In<T> b) {
      return ResidualBlocks<T>{x, blocks.x_moduli.rows_in(unknowns), b, blocks.r.rows_in(equations),
                               blocks.d.rows_in(equations)};
    };
    // The top is b - r - M x. The difference b - r is kept exactly, as head + tail, since M x all but cancels
    // it.
    const Block<T> head = head_.aligned(top_.size(), blocks.r.columns);
    const Block<T> tail = tail_.aligned(top_.size(), blocks.r.columns);
    kernels<Refining<T>>(stream).subtract_exactly(stream, blocks.b.rows_in(top_), blocks.x.rows_in(top_),
                                                  head, tail);
    subtract_product(Op::none, part(bottom_, top_, blocks.x.rows_in(bottom_), head));
    kernels<Auxiliary<T>>(stream).combine(stream, 1, tail, 1, blocks.r.rows_in(top_));

    // The bottom is b - Mᴴ r, which is the conjugate of b̄ - Mᵀ r̄.
    const Block<T> g = blocks.r.rows_in(bottom_);
    elementwise.copy(stream, blocks.x.rows_in(top_), head, true);
    elementwise.copy(stream, blocks.b.rows_in(bottom_), g, true);
    subtract_product(Op::transpose, part(top_, bottom_, head, g));
    elementwise.copy(stream, g, g, true);
    if (op == Op::none && is_weighted()) drop_rounding(g, blocks.d);
  }
  /// The present factors have found that M's rows have weights.
  [[nodiscard]] bool is_weighted() const { return factors_ != nullptr && factors_->info().weight_ratio > 1; }

  /// Notes the factors that the next solves will use, and returns them.
  Factorization<T>& use(const Attempt& attempt, Factorization<T>& factors) {
    has_last_factors_ = attempt.precision.is_last();
    return *(factors_ = &factors);
  }
  /// The condition number leaves the weights out, but the error of a first x grows with their square.
  [[nodiscard]] FactorQuality factor_quality() const {
    if (!has_last_factors_) return FactorQuality::provisional;
    const double most = threshold::insensitive_condition_per_column * static_cast<double>(bottom_.size());
    return factors_->info().condition <= most && !is_weighted() ? FactorQuality::last
                                                                : FactorQuality::last_and_sensitive;
  }

  Block<const T> kept_residuals(In<T> r) {
    if (factors_->info().rank == bottom_.size()) return {};
    const Block<T> kept = kept_.aligned(bottom_.size(), r.columns);
    factors_->project_on_rank(r.rows_in(bottom_), kept);
    return kept;
  }

  void describe(const std::optional<FactorInfo>& factors, Report& report) const {
    if (factors && report.solved()) judge_least_squares(*factors, bottom_.size(), report);
  }

 private:
  /// Heavy rows with large residuals can swamp the light rows' terms even in a double-double sum. What is
  /// left of such a sum is rounding, which the light pivots would magnify into an error of x.
  void drop_rounding(Block<T> g, Block<const double> terms) {
    Buffer<double> memory(*stream_);
    const double* level = memory.upload(std::span(&threshold::double_double_noise, 1));
    Survey<double> survey(*stream_);
    const std::vector<Norms> of_top = survey.norms(terms.rows_in(top_));
    const std::vector<Norms> of_bottom = survey.norms(terms.rows_in(bottom_));
    std::vector<Norms> of_sums;
    const bool is_deficient = factors_->info().rank < bottom_.size();
    for (Index j = 0; j < g.columns; ++j) {
      const double residual = error_ratio(of_bottom[j].largest, of_top[j].largest);
      if (!heavy_residuals_swamp_sums(factors_->info().weight_ratio, residual)) continue;
      // Each survey waits for the device, and most solves never come this far.
      if (has_last_factors_ && of_sums.empty()) of_sums = Survey<T>(*stream_).norms(g);
      // A close fit may yet get a forward bound, which needs its sums to the last digit.
      const bool needs_no_bound = residual > threshold::satisfying_residual || is_deficient;
      // Where the heavy rows have zeros, a sum has only light terms. To keep those, while they are dropped
      // from the other sums, would leave a vector that is no combination of M's rows.
      const bool is_spent =
          has_last_factors_ ? of_sums[j].largest <= threshold::spent_sums * of_bottom[j].largest
                            : largest_share(g.column(j), &terms(bottom_.begin, j)) <= threshold::spent_sums;
      if (needs_no_bound && is_spent)
        kernels<Elementwise<T>>(*stream_).fill(*stream_, g.column(j), T(0));
      else
        rearranging<T>(*stream_).flush(*stream_, g.column(j), &terms(bottom_.begin, j), level);
    }
  }
  double largest_share(In<T> sums, const double* terms) {
    const Block<T> shares = tail_.aligned(sums.rows, 1);
    kernels<Refining<T>>(*stream_).weigh(*stream_, sums, 1, terms, -1, shares);
    return Survey<T>(*stream_).norms(shares).front().largest;
  }

  Stream* stream_;
  Buffer<T> head_;
  Buffer<T> tail_;
  Buffer<T> kept_;
  Factorization<T>* factors_ = nullptr;
  bool has_last_factors_ = true;
  bool wide_ = false;
  Range top_;
  Range bottom_;
};

}  // namespace felsic::detail
