#pragma once

#include "felsic/options.hpp"
#include "mixed/refinement/assessment.hpp"
#include "mixed/refinement/correctors.hpp"
#include "mixed/refinement/current_factors.hpp"
#include "mixed/refinement/forward_error.hpp"
#include "mixed/refinement/singularity.hpp"

namespace felsic::detail {

/// When the answers of one solve are good enough.
struct Goal {
  std::optional<double> tolerance{};
  /// See `StoppingCriterion::stops_at_promise`. It holds only for double-precision factors of a square matrix
  /// that the test for singularity does not doubt.
  bool stops_at_promise = false;
};

/// Iterative refinement of one batch of right-hand sides at a time. The caller owns the factors and the
/// vectors.
template <class T>
class Refinement {
 public:
  Refinement(System<T>& system, CurrentFactors<T>& factors, Workspace<T>& work, const Options& options);

  /// Goes from attempt to attempt until there are factors, or a breakdown that is final.
  void factor();
  /// Likewise until the right-hand sides are solved, or nothing is left to try. Writes X, unless there are no
  /// factors.
  void solve(const RightHandSides<T>& sides, Block<T> x, const Goal& goal);
  /// Makes the factors of this attempt and of no other. If that throws, the present attempt stays, to be
  /// factored again. `why` is as for `CurrentFactors::choose`.
  void change_to(const Attempt& attempt, std::string why);
  /// Calls `work`, during which no attempt leads to another method.
  template <class Work>
  void keeping_method(const Work& work) {
    keeps_method_ = true;
    try {
      work();
    } catch (...) {
      keeps_method_ = false;
      throw;
    }
    keeps_method_ = false;
  }
  /// What would follow the present attempt, if it ended so.
  [[nodiscard]] std::optional<Attempt> attempt_after(const Outcome& outcome) const;

  /// Of the last attempt that had factors.
  [[nodiscard]] const BatchProgress& progress() const { return progress_; }
  [[nodiscard]] const Assessment& assessment() const { return assessment_; }
  [[nodiscard]] bool may_be_singular() const { return singularity_.may_be_singular(); }
  [[nodiscard]] bool is_cleared() const { return singularity_.is_cleared(); }
  [[nodiscard]] bool needs_test() const { return singularity_.needs_test(); }
  /// Over the object's life.
  [[nodiscard]] Index gmres_iterations() const { return correctors_.gmres.iterations(); }

 private:
  Outcome run_attempt(const RightHandSides<T>& sides);
  void run_stages(const RightHandSides<T>& sides);
  void iterate(Stage stage);
  void measure_step(Stage stage);
  /// Returns whether only the null-vector test was running, and has now cleared the matrix.
  bool finish_lone_test(Stage stage);

  /// Moves to the next attempt, and returns whether there is one.
  bool escalate(const Outcome& outcome);
  Outcome ensure_factors();
  /// Loads the right-hand sides, and returns the stages that they will go through.
  std::vector<Stage> begin_attempt(const RightHandSides<T>& sides);
  void take_first_step(Stage stage, bool is_b_zero);
  void draw_for_test(int draw);
  /// From these iterates, if a null space was given.
  void remove_null_space(Range columns);
  void resume_stalled();
  void examine_stalled_test(Stage stage);
  /// The matrix is shown to be singular, and the answers were not refined with that in mind.
  [[nodiscard]] bool is_newly_singular() const;
  void conclude_singularity_test(std::span<const Stage> stages);
  [[nodiscard]] Evidence<T> evidence() {
    return {*work_, *factors_, progress_, singularity_, situation_, goal_.tolerance, perturbation_};
  }
  [[nodiscard]] StoppingCriterion criterion(Stage stage) const;

  System<T>* system_;
  CurrentFactors<T>* factors_;
  Workspace<T>* work_;
  Goal goal_;
  /// Empty unless forward accuracy is wanted.
  std::optional<ForwardError<T>> forward_;
  Correctors<T> correctors_;
  SingularityVerdict singularity_;
  KeptPerturbation<T> perturbation_;
  Situation situation_{};
  BatchProgress progress_;
  Assessment assessment_;
  bool keeps_method_ = false;
};

}  // namespace felsic::detail
