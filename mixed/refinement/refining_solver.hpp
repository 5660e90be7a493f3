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

  /// Factors the system's present values, beginning in this precision unless the last solves advise against
  /// it.
  void factor(const WorkingPrecision& precision);
  /// Throws if B holds NaN or infinity. A `tolerance` replaces that of the options.
  Report solve(In<T> b, Block<T> x, Op op, std::optional<double> tolerance = std::nullopt);
  /// The same to full accuracy, for the library's own use. Nothing is learnt from it.
  Report probe(In<T> b, Block<T> x, Op op) { return refine(b, x, op, {}, false); }

  // For `FactorAccess`.
  [[nodiscard]] Refinement<T>& refinement() { return refinement_; }
  [[nodiscard]] SolveLedger& ledger() { return ledger_; }
  [[nodiscard]] Workspace<T>& workspace() { return work_; }

  /// If a fallback has run out of memory, there are no factors, and the next solve tries to make them again.
  [[nodiscard]] const CurrentFactors<T>& factors() const { return factors_; }
  /// The largest `Assessment::next_correction` of the last solve.
  [[nodiscard]] double next_correction() const { return next_correction_; }

 private:
  Report refine(In<T> b, Block<T> x, Op op, const Goal& goal, bool is_recorded);
  void solve_batch(const RightHandSides<T>& sides, Block<T> x, const Goal& goal, Report& report);
  /// The present attempt in double precision, if `Precision::automatic` may choose it and its factors fit.
  [[nodiscard]] std::optional<Attempt> affordable_double() const;
  /// Changes to double precision once the solves have paid for it.
  void learn();

  System<T>* system_;
  std::optional<double> tolerance_;
  bool forward_;
  bool is_automatic_;
  bool best_if_singular_;
  /// Some batch of the present solve has `Assessment::is_earlier`.
  bool has_earlier_answers_ = false;
  double next_correction_ = 0;
  SolveLedger ledger_;
  /// Double precision was chosen for the sake of many solves.
  bool has_learnt_ = false;
  /// It was considered for these values, and is not considered again.
  bool has_decided_ = false;
  Survey<T> survey_;
  CurrentFactors<T> factors_;
  Workspace<T> work_;
  Refinement<T> refinement_;
};

}  // namespace felsic::detail
