#pragma once

#include "mixed/refinement/workspace.hpp"

namespace felsic::detail {

/// det(A) / det(F), for factors whose product is F, as far as the few directions in which they differ most
/// can tell. The workspace must have been loaded for one column, and none of its vectors stays intact.
template <class T>
PivotSummary<T> determinant_correction(Workspace<T>& work, Factorization<T>& factors);

}  // namespace felsic::detail
