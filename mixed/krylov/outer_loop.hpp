// The outer loop of a mixed-precision Krylov solve. It is iterative refinement with a Krylov method as the
// inner solver (Turner and Walker 1992):
//
//   repeat   r = b - A x                          in double precision
//            solve A dx = r up to a target        one cycle of the method, in the working precision
//            x = x + dx                           in double precision
//
// Only this true residual decides convergence. CG in low precision also has its recursive residual replaced
// by the true one within a cycle, and so keeps its search direction (van der Vorst and Ye 2000).
// default_rule.hpp says when the loop stops if no tolerance is given.
#pragma once

#include "mixed/krylov/inner_iteration.hpp"
#include "mixed/krylov/iterate.hpp"
#include "mixed/krylov/preconditioner_search.hpp"
#include "mixed/krylov/rules.hpp"

namespace felsic::detail {

/// Solves one problem for any number of right-hand sides. A change to a higher precision, or from CG to
/// MINRES, holds for the later ones too, and so does a change of preconditioner that succeeds.
template <DoubleScalar T>
class OuterLoop {
 public:
  explicit OuterLoop(KrylovProblem<T> problem);
  OuterLoop(const OuterLoop&) = delete;
  OuterLoop& operator=(const OuterLoop&) = delete;
  ~OuterLoop() = default;

  /// Makes the inner iteration and its preconditioner, unless they exist. It must precede `solve`, and can
  /// be called again after any failure.
  void set_up();
  /// Whether the preconditioner has the kind, the precision and the pattern that `problem` needs.
  [[nodiscard]] bool can_update_to(const KrylovProblem<T>& problem) const;
  /// Begins again with such a problem, and keeps the preconditioner's analysis. After a failure the loop
  /// must be discarded.
  void update_to(KrylovProblem<T> problem);

  /// Solves for one column. `x` holds the guess. `b_exponent` is that of b's largest element, which must not
  /// be zero. `shown` is the caller's own column, in which `last_iterate` lets the callback see each iterate.
  Report solve(const DeviceScalar<T>* b, int b_exponent, DeviceScalar<T>* x, View<T> shown);

  /// x += M⁻¹ b, where `b_exponent` is as for `solve`.
  void add_preconditioned(const DeviceScalar<T>* b, int b_exponent, DeviceScalar<T>* x);

  /// Fills in the fields that all columns share.
  void describe(Report& report) const;
  [[nodiscard]] Preconditioner preconditioner() const { return problem_.preconditioner; }
  [[nodiscard]] double setup_seconds() const { return setup_seconds_; }

 private:
  /// What is known of the cycle that is running or has just ended. Norms are relative to b's.
  struct CycleState {
    double goal = 0;
    double target = 0;
    /// The inner iteration's residual is the true one times this power of two.
    double residual_scale = 1;
    /// The largest estimate since the cycle began or its residual was replaced.
    double peak = 0;
    krylov::LowestEstimate lowest{};
    Fault fault = Fault::none;
    /// Set if the limit on iterations or the callback ended the whole solve.
    std::optional<Ending> ending{};
    /// Why the cycle's precision was abandoned; empty if it was not.
    std::string_view abandoned_because{};
    /// The cycle was cut short because the preconditioner is too slow.
    bool stalled = false;
    /// Of CG in low precision, and whether it showed too large a condition number.
    LanczosMatrix lanczos{};
    bool ill_conditioned = false;
  };

  /// The index arrays that the preconditioner was analysed for.
  struct KeptPattern {
    Array<int> offsets;
    Array<int> indices;

    [[nodiscard]] Pattern view() const {
      const auto order = static_cast<int>(offsets.size() - 1);
      return {order, order, static_cast<int>(indices.size()), offsets.data(), indices.data()};
    }
  };

  /// The residual at which the solve is expected to end.
  [[nodiscard]] double goal() const;
  [[nodiscard]] bool has_converged() const;
  [[nodiscard]] bool should_carry() const;
  [[nodiscard]] bool is_held_by_defect(double residual_before) const;
  [[nodiscard]] bool is_too_slow() const;
  [[nodiscard]] bool is_too_ill_conditioned(double estimate) const;
  [[nodiscard]] WorkingPrecision iteration_precision() const {
    return problem_.iteration_precision(precision_);
  }
  [[nodiscard]] Index iterations() const { return std::ssize(history_); }
  [[nodiscard]] krylov::CycleVerdict verdict(double residual_before) const;
  [[nodiscard]] bool may_use_minres() const;
  [[nodiscard]] Report report_of(Ending ending) const;

  Ending run_to_the_end();
  /// Returns nothing where the residual is to be carried from then on.
  std::optional<Ending> run_cycles();
  void run_cycle(int failed_cycles);
  Next record_iteration(double estimate);
  void show_iterate();
  /// Honours `last_iterate`, if the limit or the callback has ended the solve.
  void keep_last_iterate();
  Next replace_residual(double estimate);
  void send_residual();
  void flush_correction();
  void fall_back();
  /// After a stall, or a `failure` in the last precision. Returns whether the solve can go on.
  bool change_preconditioner(std::optional<Ending> failure);
  void follow_search();
  void keep_pattern();

  KrylovProblem<T> problem_;
  Index iteration_limit_;
  Method method_;
  WorkingPrecision precision_;
  /// Why a lower precision was given up; empty if none was.
  std::string fallback_;
  double setup_seconds_ = 0;
  std::unique_ptr<InnerIteration<T>> inner_;
  std::optional<KeptPattern> pattern_;
  KrylovIterate<T> iterate_;
  PreconditionerSearch search_;

  /// The present column's residual after each iteration: the true one where that was computed, and else the
  /// method's estimate.
  std::vector<double> history_;
  double first_residual_ = 1;
  CycleState cycle_;
  View<T> shown_;
  Buffer<T> shown_memory_;
};

}  // namespace felsic::detail
