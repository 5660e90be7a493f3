// Defined only where `has_cusolver` is true.
#pragma once

#include "felsic/matrix.hpp"

namespace felsic::bench {

/// Queues getrfBatched and getrsBatched. `a` and `b` list the systems, whose leading dimension is n.
void cublas_gesv(const Queue& queue, Index n, Index rhs, View<double* const> a, View<int> pivots,
                 View<double* const> b, View<int> info);

}  // namespace felsic::bench
