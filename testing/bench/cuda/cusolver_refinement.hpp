// Defined only where `has_cusolver` is true.
#pragma once

#include <vector>

#include "testing/bench/dense_system.hpp"

namespace felsic::bench {

/// cuSOLVER's own mixed solver, IRSXgesv, in each of its modes. `a` is room for the copy of A that it may
/// overwrite.
template <DoubleScalar T>
std::vector<Result> time_cusolver_refinement(const Settings& settings, const DenseSystem<T>& system,
                                             View<T> a);

}  // namespace felsic::bench
