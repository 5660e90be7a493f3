// What the dense algorithms need from a device. host/ and cuda/ implement it.
#pragma once

#include <cstdint>

#include "core/backend.hpp"
#include "core/block.hpp"
#include "core/half.hpp"
#include "core/kernel_table.hpp"
#include "dense/operands.hpp"

namespace felsic::detail {

template <class T>
struct Blas : Kernels<Blas<T>> {
  /// C = alpha A B + beta C. A conjugated operand must be stored the other way from C.
  virtual void gemm(Stream& stream, T alpha, Operand<T> a, Operand<T> b, T beta, Block<T> c) const = 0;
};

struct HalfBlas : Kernels<HalfBlas> {
  /// C += scalars[0] A B in single precision. `scalars` is on the device, and scalars[1] is 1.
  virtual void add_product(Stream& stream, const float* scalars, In<Half> a, In<Half> b,
                           Block<float> c) const = 0;
};

template <class T>
struct Substitution : Kernels<Substitution<T>> {
  /// B = T⁻¹ B, for any size. `solve_triangle` knows for which sizes that is fastest.
  virtual void solve(Stream& stream, Triangle<T> triangle, Block<T> b) const = 0;
};

template <class T>
struct Pivoting : Kernels<Pivoting<T>> {
  /// The most columns that `factor_panel` takes at this height.
  [[nodiscard]] virtual Index panel_width(Stream& stream, Index rows) const = 0;
  /// Factors some columns of a block that is stored by columns, and swaps the rows of all its columns.
  virtual void factor_panel(Stream& stream, Block<T> a, Range columns, Pivots pivots) const = 0;
  /// Applies `swaps` to A, first to last or last to first.
  virtual void swap_rows(Stream& stream, Block<T> a, Swaps swaps, bool backwards) const = 0;
};

template <class T>
struct Elementwise : Kernels<Elementwise<T>> {
  virtual void copy(Stream& stream, In<T> from, Block<T> to, bool conjugated) const = 0;
  virtual void fill(Stream& stream, Block<T> a, T value) const = 0;
  virtual void replace_zeros(Stream& stream, Block<T> a, T value) const = 0;
  /// Of each column, with row i scaled by 2^row_exponents[i] unless that is null.
  virtual void exponent_ranges(Stream& stream, In<T> a, const int* row_exponents,
                               ExponentRange* ranges) const = 0;
  virtual void column_norms(Stream& stream, In<T> a, Norms* norms) const = 0;
  /// to = a / |a|, and 1 where a is 0.
  virtual void signs(Stream& stream, In<T> a, Block<T> to) const = 0;
};

/// The steps of `SplitProduct`.
template <class T>
struct Splitting : Kernels<Splitting<T>> {
  /// Finds the largest exponent among the `depth` outer products, and the scalars that undo the scaling.
  virtual void plan(Stream& stream, Index depth, SplitScaling scaling) const = 0;
  virtual void split_left(Stream& stream, Operand<T> a, SplitScaling scaling, Block<Half> pieces) const = 0;
  virtual void split_right(Stream& stream, Operand<T> b, SplitScaling scaling, Block<Half> pieces) const = 0;
};

/// Between double precision and the precision T of some factors.
template <class T>
struct Conversion : Kernels<Conversion<T>> {
  using High = Double<T>;

  virtual void demote_matrix(Stream& stream, ScaledMatrix<High> from, Block<T> to) const = 0;
  /// to(i, j) = from(order[i], j), scaled so that the largest in `ranges[j]` is about 1. `order` may be null.
  virtual void demote_vectors(Stream& stream, In<High> from, const int* order, const ExponentRange* ranges,
                              Block<T> to) const = 0;
  /// The inverse of `demote_vectors`.
  virtual void promote_vectors(Stream& stream, In<T> from, const int* order, const ExponentRange* ranges,
                               Block<High> to) const = 0;
};

template <class T>
struct ExactResidual : Kernels<ExactResidual<T>> {
  /// r = b - A x as if in twice the precision, and d = |A| |x| + |b|, in one pass over A.
  virtual void compute(Stream& stream, ScaledMatrix<T> a, const ResidualBlocks<T>& blocks) const = 0;
};

/// The vector operations of refinement.
template <class T>
struct Refining : Kernels<Refining<T>> {
  virtual void moduli(Stream& stream, In<T> a, Block<double> to) const = 0;
  /// Uniform on (-1, 1), the same on every device.
  virtual void fill_random(Stream& stream, Block<T> a) const = 0;
  /// to = S from, in which nothing but zero becomes zero.
  virtual void scale(Stream& stream, In<T> from, VectorScaling s, bool conjugated, Block<T> to) const = 0;
  /// to = S⁻¹ from.
  virtual void unscale(Stream& stream, In<T> from, VectorScaling s, bool conjugated, Block<T> to) const = 0;
  /// x += dx, rounded so that S⁻¹ x can be stored exactly.
  virtual void add_storable(Stream& stream, In<T> dx, VectorScaling s, Block<T> x) const = 0;
  /// to(i, j) = from(i, j) factor weights[i]^power, for a power of -1, 0 or 1.
  virtual void weigh(Stream& stream, In<T> from, double factor, const double* weights, int power,
                     Block<T> to) const = 0;
  /// Judges each column's residual, and replaces d by the denominators that it used.
  virtual void judge(Stream& stream, const ResidualBlocks<T>& blocks, const StopRule& rule,
                     ColumnError* errors) const = 0;
};

using DenseKernels = Joined<InEachPrecision<Blas>, std::tuple<const HalfBlas*>, InEachPrecision<Substitution>,
                            InEachPrecision<Pivoting>, InEachPrecision<Elementwise>, InSingle<Splitting>,
                            InEachPrecision<Conversion>, InDouble<ExactResidual>, InDouble<Refining>>;

const DenseKernels& dense_kernels(const Stream& stream);

template <class K>
const K& kernels(const Stream& stream) {
  return *std::get<const K*>(dense_kernels(stream));
}

}  // namespace felsic::detail
