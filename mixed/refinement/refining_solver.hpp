#pragma once

#include "core/export.hpp"
#include "mixed/refinement/refine.hpp"

namespace felsic::detail {

/// Solves with a system by iterative refinement, for any number of right-hand sides, and writes the report.
template <class T>
class FELSIC_EXPORT RefiningSolver {
 public:
  /// Borrows the system, and `deflation` unless that is null.
  RefiningSolver(Stream& stream, System<T>& system, const Options& options,
                 DeflatedFactors<T>* deflation = nullptr);
  RefiningSolver(const RefiningSolver&) = delete;
  RefiningSolver& operator=(const RefiningSolver&) = delete;
  ~RefiningSolver();

  /// Factors the system's present values, beginning in this precision.
  void factor(const WorkingPrecision& precision);
  /// Throws if B holds NaN or infinity.
  Report solve(In<T> b, Block<T> x, Op op);

  /// If a fallback has run out of memory, there are no factors, and the next solve tries to make them again.
  [[nodiscard]] const CurrentFactors<T>& factors() const { return factors_; }
  /// The largest `Assessment::next_correction` of the last solve.
  [[nodiscard]] double next_correction() const { return next_correction_; }

 private:
  void solve_batch(const RightHandSides<T>& sides, Block<T> x, Report& report);

  System<T>* system_;
  std::optional<double> tolerance_;
  bool forward_;
  bool best_if_singular_;
  /// Some batch of the present solve has `Assessment::is_earlier`.
  bool has_earlier_answers_ = false;
  double next_correction_ = 0;
  Survey<T> survey_;
  CurrentFactors<T> factors_;
  Workspace<T> work_;
  Refinement<T> refinement_;
};

}  // namespace felsic::detail
