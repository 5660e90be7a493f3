// When refinement stops, as functions of the measured errors alone. Every comparison is written so that NaN
// fails it.
#pragma once

#include <cstdint>
#include <optional>

#include "core/export.hpp"
#include "mixed/refinement/backward_error.hpp"

namespace felsic::detail {

/// The backward error that a solver in double precision is expected to reach.
inline double acceptable_error(Index order) {
  return larger(threshold::least_acceptable_multiple, std::sqrt(order)) * unit_roundoff;
}

struct StoppingCriterion {
  Index order;
  std::optional<double> tolerance{};
  /// The goal is the forward error, and not the backward error alone.
  bool forward = false;
  /// How many corrections in a row must be negligible for that. Empty if no number of them would prove it.
  std::optional<int> negligible_corrections = 1;
  /// No row may be excused from the componentwise error, since other factors may get the small components of
  /// x that these cannot. Without this they are sought too, but only for as long as steps gain.
  bool small_components = false;
  /// A is singular, or nearly so. Then the backward error can be lowered at will by adding a null vector to
  /// x, so the residual has a say as well.
  bool singular = false;
  /// An acceptable error ends the column at once, though a further step might lower it.
  bool stops_at_promise = false;

  [[nodiscard]] bool meets_tolerance(const ColumnMeasures& error) const {
    return tolerance && error.relative_residual() <= *tolerance;
  }
  /// No further step is wanted.
  [[nodiscard]] bool is_converged(const ColumnMeasures& error) const {
    const double goal = stops_at_promise ? acceptable_error(order) : threshold::converged_error;
    return (error.backward <= goal && !lacks_small_components(error)) || meets_tolerance(error);
  }
  /// Good enough, if further steps no longer gain.
  [[nodiscard]] bool is_acceptable(const ColumnMeasures& error) const {
    return (error.backward <= acceptable_error(order) &&
            !(small_components && lacks_small_components(error))) ||
           meets_tolerance(error);
  }
  /// The backward error is acceptable only because some rows are excused.
  [[nodiscard]] bool lacks_small_components(const ColumnMeasures& error) const {
    return !singular && error.backward <= acceptable_error(order) &&
           error.componentwise > acceptable_error(order);
  }
};

enum class Phase : std::uint8_t { running, finished, stalled };

/// Watches a sequence of errors, each of which should be less than half of the one before.
class ContractionMonitor {
 public:
  void record(double error) {
    has_contracted_ = error < threshold::contraction * last_;
    last_ = error;
    ++count_;
  }

  [[nodiscard]] bool has_contracted() const { return has_contracted_; }
  /// It is too early to demand contraction. Overflow is never excused.
  [[nodiscard]] bool is_excused() const {
    return count_ <= threshold::excused_errors && std::isfinite(last_);
  }
  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] double last() const { return last_; }

 private:
  double last_ = std::numeric_limits<double>::max();
  int count_ = 0;
  bool has_contracted_ = false;
};

/// The progress of one right-hand side.
class FELSIC_EXPORT ColumnState {
 public:
  /// Takes the measures of a new iterate. `forward_error` estimates ‖x - x*‖∞ / ‖x‖∞, for a forward
  /// criterion.
  void record(const ColumnMeasures& error, double forward_error, const StoppingCriterion& criterion);
  /// Ends a column whose steps or GMRES iterations are used up, with the best that it has.
  void end_early(const StoppingCriterion& criterion);
  /// Lets a stalled column run again from its best iterate, with another corrector.
  void resume();
  /// Takes back the verdict of forward accuracy, when the corrections that gave it prove unreliable.
  void unsettle();

  [[nodiscard]] Phase phase() const { return phase_; }
  /// The iterate that was last recorded is the one to keep.
  [[nodiscard]] bool latest_is_best() const { return latest_is_best_; }
  [[nodiscard]] const ColumnMeasures& best() const { return best_; }
  /// The backward error of the last step, or of the answer once there is one.
  [[nodiscard]] double latest_error() const {
    return phase_ == Phase::finished ? best_.backward : latest_error_;
  }
  /// Forward accuracy was reached.
  [[nodiscard]] bool is_settled() const { return is_settled_; }

 private:
  [[nodiscard]] bool is_better(const ColumnMeasures& error, const StoppingCriterion& criterion) const;
  [[nodiscard]] Phase phase_if_singular(Phase otherwise, const StoppingCriterion& criterion) const;
  [[nodiscard]] Phase phase_by_backward_error(const ColumnMeasures& error,
                                              const StoppingCriterion& criterion) const;
  [[nodiscard]] Phase phase_by_forward_error(const ColumnMeasures& error, bool is_new_low,
                                             const StoppingCriterion& criterion) const;

  /// At first these are the measures of x = 0.
  ColumnMeasures best_{.backward = 1, .residual_squares = 1, .b_squares = 1};
  double latest_error_ = 1;
  bool latest_is_best_ = false;
  Phase phase_ = Phase::running;
  bool is_settled_ = false;
  ContractionMonitor backward_errors_;
  ContractionMonitor componentwise_errors_;
  ContractionMonitor forward_errors_;
  /// Of all the iterates, by `residual_or_rounding`; and whether the latest has halved it.
  double least_residual_ = std::numeric_limits<double>::infinity();
  bool residual_has_contracted_ = false;
  int negligible_corrections_ = 0;
};

}  // namespace felsic::detail
