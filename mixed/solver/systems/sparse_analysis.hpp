#pragma once

#include <memory>

#include "core/export.hpp"
#include "mixed/factorization/planned.hpp"
#include "mixed/solver/resolve.hpp"
#include "sparse/formats/assembly.hpp"
#include "sparse/ordering/matching/matching.hpp"
#include "sparse/ordering/matching/quasi_definite.hpp"

namespace felsic::detail {

/// How a square sparse matrix is to be factored. It is found on the host, before a device is chosen.
struct SymbolicFactorization {
  Method method = Method::lu;
  /// Cholesky and LDLᵀ have the same scales on both sides. Cholesky's columns are the diagonal.
  Matching matching;
  /// For LDLᵀ. Otherwise A is complex symmetric.
  bool is_hermitian = true;
  /// If LDLᵀ takes A to be quasi-definite, and so has no pairs. Its exponents have moved to `matching`.
  std::optional<QuasiDefiniteScaling> quasi_definite;
  /// Why Cholesky, which the caller named, is bound to fail. Then there may be no strategy.
  std::optional<Breakdown> defect;
  std::shared_ptr<const Strategy> strategy;
  /// The matched columns that the strategy was made for, if they are no longer those of `matching`.
  std::vector<int> stale_pivots;
  /// The plan that choosing a GPU made for it, until the first factors take it.
  std::optional<FactorPlan> plan;

  /// Without `bytes`.
  [[nodiscard]] FactorCost cost() const;
  [[nodiscard]] FactorPlan plan_for(Device device) const { return {*strategy, method, device, is_hermitian}; }
  /// The matched columns that the strategy was made for.
  [[nodiscard]] const std::vector<int>& pivots() const {
    return stale_pivots.empty() ? matching.columns : stale_pivots;
  }
  [[nodiscard]] const AssemblyTree* tree() const { return std::get_if<AssemblyTree>(strategy.get()); }
};

/// What the caller asks of an analysis.
struct AnalysisRequest {
  Method method = Method::automatic;
  const OrderingChoice* ordering = nullptr;
  /// The solver is on a GPU, or is bound to be.
  bool is_for_gpu = false;
  Preference preference = Preference::diagonal;
  /// An earlier strategy for the same method is kept even if its pivots are no longer the best, and only the
  /// scales are new.
  bool keeps_pivots = false;
  /// LDLᵀ takes its pivots from a matching, even if A looks quasi-definite.
  bool needs_matching = false;

  [[nodiscard]] bool has_own_ordering() const { return *ordering != OrderingChoice(Ordering::automatic); }
  [[nodiscard]] StrategyGoal goal(bool is_hermitian) const {
    return {is_hermitian, is_for_gpu, is_for_gpu ? TreeShape::shallow : TreeShape::any};
  }
};

/// Of a finite A on the device of `stream`. It keeps the strategy of `earlier`, an analysis of the same
/// pattern, if that suits the new pivots.
template <DoubleScalar T>
FELSIC_EXPORT SymbolicFactorization analyse(Stream& stream, const Csr<T>& a, const AnalysisRequest& request,
                                            const SymbolicFactorization& earlier = {});

/// The part of `analyse` for LDLᵀ, with A on the host. If the request names no method and LU suits A better,
/// the analysis is for that, or has no strategy yet and at most the matching.
template <class T>
SymbolicFactorization analyse_indefinite(const SparseRows<T>& a, bool is_hermitian,
                                         const AnalysisRequest& request,
                                         const SymbolicFactorization& earlier);

/// Whether a few rows, evenly spaced, show that an A on the host is not Hermitian. They do for most such
/// matrices, which spares the search for every entry's mirror image. `conjugated` is as for `find_asymmetry`.
template <class T>
bool is_plainly_asymmetric(const SparseRows<T>& a, bool conjugated = true);

/// Whether `analyse` would choose Cholesky for A.
template <DoubleScalar T>
bool suits_cholesky(Stream& stream, const Csr<T>& a, Method wanted);

/// Cholesky's scales, as in `Matching::exponents`.
template <class T>
std::vector<int> symmetric_exponents(Stream& stream, const SparseRows<T>& a);

/// The cost with its `bytes`, for an A of so many entries. Finding the bytes takes a plan for the GPU, which
/// is left in the analysis so that the factorization need not make it again. Factors that have no use for a
/// GPU get none.
template <class T>
FactorCost cost_keeping_plan(SymbolicFactorization& analysis, Index entries_of_a);

}  // namespace felsic::detail
