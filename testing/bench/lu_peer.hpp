#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "felsic/device.hpp"
#include "felsic/matrix.hpp"

namespace felsic::bench {

/// Another library's LU in one precision. It holds its pivots and workspace in the device's counted memory.
/// Each call returns when its work is done.
template <Scalar T>
class LuPeer {
 public:
  LuPeer() = default;
  LuPeer(const LuPeer&) = delete;
  LuPeer& operator=(const LuPeer&) = delete;
  virtual ~LuPeer() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  virtual void getrf(View<T> a) = 0;
  virtual void getrs(View<const T> factors, View<T> b) = 0;
  virtual void gesv(View<T> a, View<T> b) = 0;
};

/// Peers are made one at a time, so that the largest problems fit.
template <Scalar T>
using LuPeerMaker = std::function<std::unique_ptr<LuPeer<T>>()>;

/// Those that can factor `a` where it lies.
template <Scalar T>
std::vector<LuPeerMaker<T>> lu_peers(View<T> a);

}  // namespace felsic::bench
