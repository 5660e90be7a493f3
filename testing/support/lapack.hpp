// The system's LAPACK on views of the CPU's memory: the tests' reference and the benchmark's peer.
#pragma once

#include "felsic/matrix.hpp"
#include "felsic/types.hpp"

namespace felsic::test::lapack {

/// Returns `info`.
template <Scalar T>
int getrf(View<T> a, View<int> pivots);

template <Scalar T>
void getrs(View<const T> factors, View<const int> pivots, View<T> b);

/// Returns `info`.
template <Scalar T>
int gesv(View<T> a, View<int> pivots, View<T> b);

/// dsgesv or zcgesv. `work` has `mixed_gesv_bytes` bytes. Returns `iter`: the number of corrections, or a
/// negative number after a fallback to double precision.
template <DoubleScalar T>
int mixed_gesv(View<T> a, View<int> pivots, View<const T> b, View<T> x, void* work);

template <DoubleScalar T>
constexpr Index mixed_gesv_bytes(Index n, Index rhs) {
  return n * rhs * sizeof(T) + n * sizeof(double) + n * (n + rhs) * sizeof(T) / 2;
}

}  // namespace felsic::test::lapack
