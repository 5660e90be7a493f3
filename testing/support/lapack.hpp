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

/// Returns `info`.
template <Scalar T>
int potrf(Uplo uplo, View<T> a);

/// Or hetrf and hetrs. Returns `info`.
template <Scalar T>
int sytrf(bool is_hermitian, Uplo uplo, View<T> a, View<int> pivots);
template <Scalar T>
void sytrs(bool is_hermitian, Uplo uplo, View<const T> factors, View<const int> pivots, View<T> b);

template <Scalar T>
void geqrf(View<T> a, View<T> tau);
template <Scalar T>
void geqp3(View<T> a, View<int> jpvt, View<T> tau);
template <Scalar T>
void unmqr(Side side, Op op, View<const T> a, View<const T> tau, View<T> c);
template <Scalar T>
void ungqr(View<T> a, View<const T> tau);
/// Returns `info`.
template <Scalar T>
int gels(Op op, View<T> a, View<T> b);

/// Returns tau.
template <Scalar T>
T larfg(View<T> column);
template <Scalar T>
void larft(Direct direct, StoreV storev, View<const T> v, View<const T> tau, View<T> t);
template <Scalar T>
void larfb(Side side, Op op, Direct direct, StoreV storev, View<const T> v, View<const T> t, View<T> c);

template <Scalar T>
void lascl(Part part, RealOf<T> from, RealOf<T> to, View<T> a);
double zlange(Norm norm, View<const std::complex<double>> a);

/// dlag2s, zlag2c, slag2d or clag2z. Returns `info`.
template <Scalar From, Scalar To>
int convert(View<const From> from, View<To> to);

/// dsgesv or zcgesv. `work` has `mixed_gesv_bytes` bytes. Returns `iter`: the number of corrections, or a
/// negative number after a fallback to double precision.
template <DoubleScalar T>
int mixed_gesv(View<T> a, View<int> pivots, View<const T> b, View<T> x, void* work);

template <DoubleScalar T>
constexpr Index mixed_gesv_bytes(Index n, Index rhs) {
  return n * rhs * sizeof(T) + n * sizeof(double) + n * (n + rhs) * sizeof(T) / 2;
}

}  // namespace felsic::test::lapack
