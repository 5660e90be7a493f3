// A sparse Hermitian system that is refined with multigrid in the place of factors, and whether that is worth
// trying.
#pragma once

#include <functional>

#include "mixed/solver/systems/sparse_system.hpp"

namespace felsic::detail {

struct MultigridPlan {
  /// CG gives up if it needs more.
  double iterations_per_digit;
  /// Factors take over from any failure. Otherwise they do not fit, and a hierarchy in double precision is
  /// tried.
  bool is_trial;
  /// A guess at what the factors would cost.
  double flops = std::numeric_limits<double>::infinity();
};

/// Where the factors fit nowhere, any pace is welcome that ends in a few thousand iterations.
inline constexpr MultigridPlan in_place_of_factors{.iterations_per_digit = 200, .is_trial = false};

/// Empty unless multigrid is likely to solve A sooner than factors would. `home` is a stream where A lives.
/// `device_for(flops)` is the device that such factors would be made on. It may start a GPU.
template <DoubleScalar T>
std::optional<MultigridPlan> plan_trial(Stream& home, const Csr<T>& a, Index right_hand_sides,
                                        const std::function<Device(double)>& device_for);

/// A must be Hermitian, with a positive diagonal.
template <class T>
std::unique_ptr<SparseSystem<T>> make_multigrid_system(Stream& stream, const MultigridPlan& plan,
                                                       bool is_null_space_known);

}  // namespace felsic::detail
