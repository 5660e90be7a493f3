#pragma once

#include <memory>

#include "core/export.hpp"
#include "mixed/solver/resolve.hpp"
#include "sparse/formats/assembly.hpp"
#include "sparse/multifrontal/schedule.hpp"
#include "sparse/ordering/matching.hpp"
#include "sparse/symbolic/assembly_tree.hpp"

namespace felsic::detail {

/// How a square sparse matrix is to be factored. It is found on the host, before a device is chosen.
struct SymbolicFactorization {
  Method method = Method::lu;
  /// For Cholesky it is the diagonal, with the same scales on both sides.
  Matching matching;
  /// Why Cholesky, which the caller named, is bound to fail. Then there may be no tree.
  std::optional<Breakdown> defect;
  std::shared_ptr<const AssemblyTree> tree;
  /// The plan that choosing a GPU made for it, until the first factors take it.
  std::optional<Plan> plan;

  /// Without `bytes`.
  [[nodiscard]] FactorCost cost() const;
};

/// Of a finite A on the device of `stream`. It keeps `known`, a tree of the same pattern, if the pivots stay
/// where they were.
template <DoubleScalar T>
FELSIC_EXPORT SymbolicFactorization analyse(Stream& stream, const Csr<T>& a, Method wanted,
                                            const OrderingChoice& ordering,
                                            std::shared_ptr<const AssemblyTree> known = nullptr,
                                            Preference preference = Preference::diagonal);

/// Whether `analyse` would choose Cholesky for A.
template <DoubleScalar T>
bool may_be_definite(Stream& stream, const Csr<T>& a, Method wanted);

/// The cost with its `bytes`, for an A of so many entries. Finding the bytes takes a plan for the GPU, which
/// is left in the analysis so that the factorization need not make it again.
template <class T>
FactorCost cost_keeping_plan(SymbolicFactorization& analysis, Index entries_of_a);

}  // namespace felsic::detail
