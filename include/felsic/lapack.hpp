// Routines with LAPACK's names, storage and results. Every view must be on the queue's device.
// Each computes in the precision of its arguments, and returns when its work is done.
#pragma once

#include "felsic/device.hpp"
#include "felsic/matrix.hpp"
#include "felsic/types.hpp"

namespace felsic {

/// A = P L U with partial pivoting. `pivots` is a column of min(rows, columns) row numbers, counted from 1.
/// Returns LAPACK's `info`: 0, or the number of the first pivot that is exactly zero.
template <Scalar T>
[[nodiscard]] Index getrf(const Queue& queue, View<T> a, View<int> pivots);

/// Overwrites B with the solution of op(A) X = B, from the factors of `getrf`.
template <Scalar T>
void getrs(const Queue& queue, Op op, View<const T> factors, View<const int> pivots, View<T> b);

}  // namespace felsic
