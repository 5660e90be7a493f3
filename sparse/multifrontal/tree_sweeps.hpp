#pragma once

#include <span>

#include "core/buffer.hpp"
#include "sparse/multifrontal/strips.hpp"

namespace felsic::detail {

/// Solves with multifrontal factors, and products by them, as sweeps of strips. The CPU has a faster way to
/// solve, in host/sweeps.hpp.
template <class T>
class TreeSweeps {
 public:
  /// `fronts` are the host's copies of `tree.fronts`.
  TreeSweeps(Stream& stream, std::span<const Front> fronts, const DeviceTree& tree);

  /// What this allocates for one right-hand side, with so many rows in all the contribution blocks.
  static double bytes_for(Index order, Index listed_rows, Index fronts);

  /// B = A⁻¹ B, by these two halves.
  void solve(const Sweep<T>& forward, const Sweep<T>& back, Block<T> b);
  /// B is divided by the half's factor, or multiplied by it.
  void apply(const Sweep<T>& half, bool multiplies, Block<T> b);

 private:
  /// Reads B, and writes the first rows of X.
  void run(Sweep<T> half, bool multiplies, In<T> b, Block<T> x);

  Stream* stream_;
  /// Of `StripSweep::x` upwards.
  Index rows_;
  Buffer<Tile> strips_;
  StripList upward_{};
  StripList downward_{};
  Buffer<Index> links_;
  Contributors contributors_{};
  Buffer<T> x_;
};

}  // namespace felsic::detail
