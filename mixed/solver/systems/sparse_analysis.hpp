#pragma once

#include <memory>

#include "core/export.hpp"
#include "mixed/factorization/planned.hpp"
#include "mixed/solver/resolve.hpp"
#include "sparse/formats/assembly.hpp"
#include "sparse/ordering/matching/matching.hpp"

namespace felsic::detail {

/// How a square sparse matrix is to be factored. It is found on the host, before a device is chosen.
struct SymbolicFactorization {
  Method method = Method::lu;
  /// For Cholesky it is the diagonal, with the same scales on both sides.
  Matching matching;
  /// Why Cholesky, which the caller named, is bound to fail. Then there may be no strategy.
  std::optional<Breakdown> defect;
  std::shared_ptr<const Strategy> strategy;
  /// The matched columns that the strategy was made for, if they are no longer those of `matching`.
  std::vector<int> stale_pivots;
  /// The plan that choosing a GPU made for it, until the first factors take it.
  std::optional<FactorPlan> plan;

  /// Without `bytes`.
  [[nodiscard]] FactorCost cost() const;
};

/// What the caller asks of an analysis.
struct AnalysisRequest {
  Method method = Method::automatic;
  const OrderingChoice* ordering = nullptr;
  /// The solver is on a GPU, or is bound to be.
  bool is_for_gpu = false;
  Preference preference = Preference::diagonal;
  /// An earlier LU's strategy is kept even if its pivots are no longer the best, and only the scales are new.
  bool keeps_pivots = false;
};

/// Of a finite A on the device of `stream`. It keeps the strategy of `earlier`, an analysis of the same
/// pattern, if that suits the new pivots.
template <DoubleScalar T>
FELSIC_EXPORT SymbolicFactorization analyse(Stream& stream, const Csr<T>& a, const AnalysisRequest& request,
                                            const SymbolicFactorization& earlier = {});

/// Whether a few rows, evenly spaced, show that an A on the host is not Hermitian. They do for most such
/// matrices, which spares the search for every entry's mirror image.
template <class T>
bool is_plainly_asymmetric(const SparseRows<T>& a);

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
