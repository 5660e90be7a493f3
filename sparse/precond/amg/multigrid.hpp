#pragma once

#include <memory>

#include "core/precision.hpp"
#include "sparse/precond/approximate_inverse.hpp"

namespace felsic::detail {

template <class T>
struct MultigridSettings {
  /// Of the hierarchy and its cycle. The set-up is in double precision.
  WorkingPrecision precision = single_working;
  /// Columns on the host that the coarse levels must hold, which are borrowed. If there are none, they hold a
  /// constant in each unknown of the nodes.
  Block<const T> near_null_space{};
  /// A is taken to be Hermitian. If this is false, the set-up tests it.
  bool is_hermitian = false;
  /// If these are given, on the device, the cycle approximates the inverse of diag(units) A diag(units).
  const double* units = nullptr;
};

/// Smoothed aggregation, for vectors of the double-precision scalar T. Its `update` keeps the aggregates
/// while they suit the values.
template <class T>
std::unique_ptr<ApproximateInverse<T>> make_multigrid(const MultigridSettings<T>& settings);

/// What most rows in a sample of A are like. Both are false unless A's diagonal has one sign.
struct MultigridOutlook {
  /// They nearly annihilate a constant, as in diffusion or elasticity. So a simpler preconditioner would be
  /// slow.
  bool is_balanced = false;
  /// They and their columns are about diagonally dominant, as in an M-matrix, and not far from symmetric.
  /// Multigrid is then fast.
  bool is_dominant = false;
  /// The share of the entries that lie in the longest row, or 0 if no row is long. On a GPU much of the
  /// set-up has one thread for a row, and that takes as long for an entry as the whole GPU does for some
  /// thousands.
  double hub_share = 0;
};

template <class T>
MultigridOutlook multigrid_outlook(Stream& stream, const SparseRows<T>& a);

}  // namespace felsic::detail
