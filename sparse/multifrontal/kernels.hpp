// What the direct solver needs from a device. host/ and cuda/ implement it.
#pragma once

#include "core/backend.hpp"
#include "core/export.hpp"
#include "core/kernel_table.hpp"
#include "sparse/multifrontal/strips.hpp"

namespace felsic::detail {

/// How far the entries of a scaled matrix lie from 1, in powers of two (by `exponent_of`). It shows whether a
/// scaling still suits the values.
struct ScaledExtremes {
  /// How far the largest entry lies above 1, or 0 if it does not.
  Index above = 0;
  /// How far the smallest entry of the matching lies below 1, or 0 if it does not.
  Index matched_below = 0;
  /// Likewise for the smallest nonzero entry.
  Index below = 0;
};

/// The kernels that read A itself, which is in double precision.
template <class T>
struct Entries : Kernels<Entries<T>> {
  /// Writes A's values to their positions in `pattern`, for refactoring with an earlier analysis. Raises
  /// `*stranger` to 1 + the position in A of an entry that `pattern` lacks.
  virtual void spread(Stream& stream, SparseRows<T> a, Pattern pattern, T* values, Index* stranger) const = 0;
  /// Raises `*extremes` to those of A. `matched` is the column of each row's entry in the matching, or null.
  virtual void survey(Stream& stream, ScaledRows<T> a, const int* matched,
                      ScaledExtremes* extremes) const = 0;
  /// r = b - A x as if in twice the precision, and d = |A| |x| + |b|. r may be b.
  virtual void residual(Stream& stream, ScaledRows<T> a, const ResidualBlocks<T>& blocks) const = 0;
};

/// Moves data into and between fronts, both wide and narrow; `Schedule::Stage` explains the two.
template <class T>
struct FrontAssembly : Kernels<FrontAssembly<T>> {
  /// Rounds the entries of A to T and writes them into the fronts, whose `factors` must be zero.
  virtual void scatter(Stream& stream, ScaledRows<Double<T>> a, Destinations to, Fronts<T> fronts) const = 0;
  /// Zeroes the fronts' contribution blocks, and extend-adds those of their children.
  virtual void assemble(Stream& stream, Fronts<T> fronts, FrontList list) const = 0;
  /// Assembles and factors fronts of at most this order, each in its team's fast memory. The list has no
  /// tiles.
  virtual void factor_resident(Stream& stream, Fronts<T> fronts, FrontList list, int order,
                               FrontRecords records) const = 0;
  /// Writes the product out, for the BLAS.
  virtual void multiply_by_d(Stream& stream, TimesD<T> product, Block<T> to) const = 0;
  /// X = D⁻¹ X, where X has a row for each pivot index.
  virtual void divide_by_d(Stream& stream, Fronts<T> fronts, Block<T> x) const = 0;
  /// Adds `shift` to each pivot's place, after `scatter`.
  virtual void shift_diagonal(Stream& stream, Fronts<T> fronts, const int* front_of_pivot, Index order,
                              Real<T> shift) const = 0;
  /// Applies `perturb_pivot` to one front whose F11 is factored. `front` is the host's copy of its
  /// description.
  virtual void perturb_pivots(Stream& stream, Fronts<T> fronts, Front front, FrontOutcome* outcome) const = 0;
  /// Copies the diagonals of all the F11 blocks to `diagonal`, which has an element for each pivot index.
  virtual void gather_diagonal(Stream& stream, Fronts<T> fronts, const int* front_of_pivot, Index order,
                               Double<T>* diagonal) const = 0;
  /// Turns `FrontRecords::row_swaps` into a permutation: row i of L U is row `rows[i]` of the matrix.
  virtual void order_rows(Stream& stream, DeviceTree tree, const int* front_of_pivot, Index order,
                          const int* row_swaps, int* rows) const = 0;
  virtual void link_contributors(Stream& stream, DeviceTree tree, Index front_count, Index order,
                                 Contributors contributors) const = 0;
};

/// Factors a batch of independent fronts.
template <class T>
struct NarrowFactoring : Kernels<NarrowFactoring<T>> {
  /// Factors F11, solves for L21 and U12, and forms the Schur complement. That last step is left to the
  /// caller for each front that `is_heavy`.
  virtual void factor(Stream& stream, Fronts<T> fronts, FrontList list, FrontRecords records,
                      Index heavy_from) const = 0;
  /// For a kind with D: finds L and D in these columns of each front, and updates no others. They begin at a
  /// multiple of `pivoting_panel`.
  virtual void factor_columns(Stream& stream, Fronts<T> fronts, FrontList list, Range columns,
                              FrontRecords records) const = 0;
};

template <class T>
struct StripSolving : Kernels<StripSolving<T>> {
  virtual void sweep(Stream& stream, const StripSweep<T>& sweep, StripList list) const = 0;
};

using DirectKernels = Joined<InDouble<Entries>, InEachPrecision<FrontAssembly>,
                             InEachPrecision<NarrowFactoring>, InEachPrecision<StripSolving>>;

FELSIC_EXPORT const DirectKernels& direct_table(const Stream& stream);

template <class K>
const K& direct_kernels(const Stream& stream) {
  return *std::get<const K*>(direct_table(stream));
}

}  // namespace felsic::detail
