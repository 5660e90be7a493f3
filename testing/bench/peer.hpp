#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "felsic/device.hpp"
#include "felsic/matrix.hpp"
#include "felsic/report.hpp"

namespace felsic::bench {

/// Another library's LU, Cholesky (of the lower triangle) or QR in one precision. It holds its pivots and
/// workspace in the device's counted memory. Each call returns when its work is done.
template <Scalar T>
class Peer {
 public:
  Peer() = default;
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  virtual ~Peer() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  virtual void factor(View<T> a) = 0;
  /// Leaves X in the first rows of `b`.
  virtual void solve(View<T> factors, View<T> b) = 0;
  virtual void factor_and_solve(View<T> a, View<T> b) {
    factor(a);
    solve(a, b);
  }
};

/// Peers are made one at a time, so that the largest problems fit.
template <Scalar T>
using PeerMaker = std::function<std::unique_ptr<Peer<T>>()>;

/// Those that can factor `a` where it lies.
template <Scalar T>
std::vector<PeerMaker<T>> peers(Method method, View<T> a);

/// What `factor_and_solve` calls on this device.
std::string peer_routines(Method method, Device device);

}  // namespace felsic::bench
