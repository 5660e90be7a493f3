// The factors of Aasen (1971) by blocks: P A Pᵀ = L T Lᴴ, where T is Hermitian and banded. They are found by
// the right-looking method of Parlett and Reid (1970). Each step factors the panel below the band as
// P₁ [L₁; L₂] U, where U is a block of T, and applies M = [L₁ 0; L₂ I] to the rest: S = M⁻¹ P₁ᵀ S P₁ M⁻ᴴ.
#pragma once

#include <numeric>

#include "interfaces/magma/call.hpp"

namespace felsic::magma {

/// The diagonals of T on each side of its main one. The backward error grows with their number.
inline constexpr int band_width = 16;

/// S = M⁻¹ S M⁻ᴴ, for the unit lower trapezoid [L₁; L₂] in `l`. S has both its triangles, and `work` has the
/// size of `l`.
template <class T>
void eliminate_on_both_sides(const Queue& queue, View<const T> l, View<T> s, View<T> work) {
  const Index width = l.columns();
  const Index rest = l.rows() - width;
  const View<const T> l1 = l.block(0, 0, width, width);
  const View<const T> l2 = l.block(width, 0, rest, width);
  const View<T> s11 = s.block(0, 0, width, width);
  const View<T> s21 = s.block(width, 0, rest, width);
  const View<T> half = work.block(0, 0, rest, width);
  trsm(queue, Side::right, Uplo::lower, Op::adjoint, Diag::unit, 1, l1, s.block(0, 0, s.rows(), width));
  trsm(queue, Side::left, Uplo::lower, Op::none, Diag::unit, 1, l1, s11);
  // With W = S₂₁ - ½ L₂ S₁₁, the update of S₂₂ is L₂ Wᴴ + W L₂ᴴ.
  hemm<T>(queue, Side::right, Uplo::lower, -0.5, s11, l2, 0, half);
  geadd<T>(queue, 1, half, 1, s21);
  her2k<T>(queue, Uplo::lower, Op::none, -1, l2, s21, 1, s.block(width, width, rest, rest));
  geadd<T>(queue, 1, half, 1, s21);
  symmetrize(queue, Uplo::lower, s);
}

/// Overwrites one triangle of A as `hetrf_aasen` does. `pivots` is on the host.
template <class T>
void reduce_to_band(Call& call, Uplo uplo, View<T> given, View<int> pivots) {
  const Queue& queue = call.queue();
  const Index n = given.rows();
  const View<T> a = call.temporary<T>({n, n});
  const View<T> work = call.temporary<T>({n, band_width});
  const View<int> all_swaps = call.temporary<int>({band_width, 1});
  lacpy<T>(queue, part_of(uplo), given, a);
  symmetrize(queue, uplo, a);
  std::iota(pivots.data(), pivots.data() + n, 1);
  for (Index first = band_width; first < n; first += band_width) {
    const Index height = n - first;
    const Index width = std::min<Index>(band_width, height);
    const View<T> panel = a.block(first, first - band_width, height, band_width);
    const View<T> s = a.block(first, first, height, height);
    const View<int> swaps = all_swaps.block(0, 0, width, 1);
    // A zero pivot is no failure, since U is never inverted.
    static_cast<void>(getrf(queue, panel, swaps));
    laswp(queue, a.block(first, 0, height, first - band_width), swaps);
    laswp(queue, s, swaps);
    copy<int>(queue, swaps, pivots.block(first, 0, width, 1));
    for (Index k = 0; k < width; ++k) {
      const Index other = pivots[first + k] - 1;
      if (other != k) swap(queue, s.block(0, k, height, 1), s.block(0, other, height, 1));
      pivots[first + k] += static_cast<int>(first);
    }
    eliminate_on_both_sides<T>(queue, panel.block(0, 0, height, width), s, work);
  }
  if (uplo == Uplo::upper) symmetrize(queue, Uplo::lower, a);
  lacpy<T>(queue, part_of(uplo), a, given);
}

}  // namespace felsic::magma
