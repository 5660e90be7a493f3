// The outer loop's iterate x and its true residual r = b - A x, in double precision.
#pragma once

#include "mixed/krylov/default_rule.hpp"
#include "mixed/krylov/projections.hpp"
#include "mixed/krylov/row_sizes.hpp"

namespace felsic::detail {

/// What the default rule makes of x plus its carried corrections, once that is rounded.
enum class RoundedSum : std::uint8_t { accepted, short_of_the_rule, singular };

/// Also keeps the x with the least true residual so far, since the residual of most Krylov methods does not
/// fall monotonically. Residuals are relative to b, and in the norm that steers the inner iteration, which
/// with a given tolerance is the plain 2-norm.
template <DoubleScalar T>
class KrylovIterate {
 public:
  using High = DeviceScalar<T>;

  /// Borrows the problem.
  explicit KrylovIterate(const KrylovProblem<T>& problem);

  /// Measures the rows of the problem's present matrix, and chooses the steering. It must precede `start`.
  void take_matrix();
  /// What the inner iteration must divide the rows by; null if by nothing.
  [[nodiscard]] const double* row_divisors() const { return is_scaled() ? sizes_.data() : nullptr; }
  [[nodiscard]] krylov::Steering steering() const { return steering_; }

  /// Begins a solve from the guess in `answer`, which from then on holds the best x. `b_exponent` is that of
  /// b's largest element, which must not be zero.
  void start(const High* b, int b_exponent, High* answer);
  /// Computes the true residual after x has changed, and keeps x if it is the best so far.
  void recompute_residual();
  /// Goes back to the best x, if the present one is worse.
  void return_to_best();
  /// Takes the present x for the best one whatever its residual, unless that is not finite.
  void prefer_present();
  /// Writes the present x, with any corrections that are carried.
  void write_present(High* to) const;

  /// From the best x on, keeps the corrections apart from it, and gives the residuals of the unrounded sum.
  /// See default_rule.hpp.
  void begin_carrying();
  /// Rounds the best sum, which becomes the answer if it is better than the x that it began from.
  RoundedSum end_carrying();
  [[nodiscard]] bool is_carrying() const { return best_.norms.carried; }
  /// The norms of the part of b that no x can reach, if the default rule knows that part and finds it too
  /// large. It overwrites r.
  std::optional<krylov::ResidualNorms> inconsistency();

  /// Where a correction is to be added, times `correction_scale`.
  [[nodiscard]] High* x() const { return x_; }
  [[nodiscard]] double correction_scale() const { return is_carrying() ? residual_scale_up_ : 1; }
  /// The true residual times `residual_scale_up`.
  [[nodiscard]] const High* r() const { return r_; }
  [[nodiscard]] double residual_scale_up() const { return residual_scale_up_; }
  [[nodiscard]] double residual() const { return steered(present_); }
  [[nodiscard]] double best_residual() const { return steered(best_); }
  /// With a given tolerance, only `plain.norm` is known.
  [[nodiscard]] const krylov::ResidualNorms& best_norms() const { return best_.norms; }
  /// The componentwise backward error of the best x. It is known only for a matrix.
  [[nodiscard]] double best_backward_error() const { return best_.backward_error; }

  /// The power of two that brings the present true residual to about 1, where low precision can hold it.
  [[nodiscard]] double normalizing_scale() const;
  /// b's norm times `scale`, formed so that it does not overflow where that norm would.
  [[nodiscard]] double b_norm_times(double scale) const {
    return steered_b().norm * (scale / steered_b().scale);
  }

 private:
  struct Quality {
    krylov::ResidualNorms norms{};
    double backward_error = 0;
  };
  /// The power of two that brings b to about 1, and the norm of b times it.
  struct SizeOfB {
    double scale = 1;
    double norm = 1;
  };

  [[nodiscard]] Stream& stream() const { return problem_->stream(); }
  [[nodiscard]] bool is_scaled() const { return steering_ == krylov::Steering::scaled; }
  [[nodiscard]] const SizeOfB& steered_b() const { return is_scaled() ? scaled_b_ : plain_b_; }
  [[nodiscard]] double steered(const Quality& quality) const {
    return krylov::steered(quality.norms, steering_).norm;
  }
  [[nodiscard]] bool is_better(const Quality& quality, const Quality& other) const;

  /// Writes r, and returns the quality of x, or of the sum if `carried`.
  Quality form_residual(bool carried);
  [[nodiscard]] bool knows_left_space() const {
    return problem_->left_null_space != nullptr && !problem_->left_null_space->basis().empty();
  }
  void keep_present();
  void copy(const High* from, High* to) const;
  void clear(High* vector) const { stream().fill_zero(vector, problem_->order * sizeof(High)); }
  [[nodiscard]] ResidualSums sums_of(const High* vector, double scale, const double* ratios) const;
  [[nodiscard]] WeighedSums weighed(const High* vector, const double* terms,
                                    std::array<double, 2> scales) const;
  [[nodiscard]] double allowing_for_underflow(double residual, const Csr<T>& a) const;

  const KrylovProblem<T>* problem_;
  std::optional<OperatorCall<T, High>> own_matrix_;
  Buffer<High> memory_;
  /// Each row's backward error.
  Buffer<double> ratios_;
  /// These three serve only the default rule. The terms are |A||x| + |b|.
  RowSizes<T> sizes_;
  Buffer<double> terms_;
  Buffer<High> carrying_memory_;
  krylov::Steering steering_ = krylov::Steering::plain;

  const High* b_ = nullptr;
  High* x_ = nullptr;
  High* r_ = nullptr;
  High* best_x_ = nullptr;
  SizeOfB plain_b_;
  SizeOfB scaled_b_;
  double residual_scale_up_ = 1;
  Quality present_;
  Quality best_;

  /// While carrying, the best sum is `best_x_` + `tail_`, with the residual `carried_r_`, and `x_` holds only
  /// the correction since then. `head_` is the quality of `best_x_` alone.
  High* tail_ = nullptr;
  High* carried_r_ = nullptr;
  Quality head_;
  UnreachablePart<High> unreachable_;
  /// Whether carried residuals are without that part.
  bool omits_unreachable_ = false;
};

}  // namespace felsic::detail
