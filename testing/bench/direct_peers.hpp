#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "felsic/sparse.hpp"

namespace felsic::bench {

/// One of SuiteSparse's solvers, in FP64 on the CPU, with its analysis of one matrix done.
class DirectPeer {
 public:
  DirectPeer() = default;
  DirectPeer(const DirectPeer&) = delete;
  DirectPeer& operator=(const DirectPeer&) = delete;
  virtual ~DirectPeer() = default;

  /// Returns false if the matrix is singular, or for Cholesky not positive definite.
  virtual bool factor() = 0;
  virtual void solve(View<const double> b, View<double> x) = 0;
};

struct DirectPeerKind {
  std::string name;
  std::function<std::unique_ptr<DirectPeer>(const Csc<double>& a)> analyse;
};

/// CHOLMOD for a positive definite matrix, and else UMFPACK with METIS. With `all`, also UMFPACK with its own
/// choice of ordering, and KLU. There are none in a build without the GPL modules.
std::vector<DirectPeerKind> direct_peers(bool positive_definite, bool all);

}  // namespace felsic::bench
