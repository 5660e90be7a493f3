#pragma once

#include "testing/bench/result.hpp"
#include "testing/bench/settings.hpp"
#include "testing/bench/sparse_system.hpp"

namespace felsic::bench {

/// If false, `time_eigen_cg` is not defined.
inline constexpr bool has_eigen = FELSIC_HAS_EIGEN;

/// Eigen's CG in its threaded form, by rows and with both triangles, on as many threads as Felsic has.
Result time_eigen_cg(const Settings& settings, const SparseSystem& system);

}  // namespace felsic::bench
