// What the dense algorithms need from a device. host/ and cuda/ implement it.
#pragma once

#include <cstdint>

#include "core/backend.hpp"
#include "core/block.hpp"
#include "core/export.hpp"
#include "core/half.hpp"
#include "core/kernel_table.hpp"
#include "dense/block_diagonal.hpp"
#include "dense/operands.hpp"
#include "felsic/convert.hpp"

namespace felsic::detail {

/// Whether the BLAS's gemv can form C = A B. An empty A is ruled out, since gemv would then not scale C.
template <class T>
bool suits_gemv(const Operand<T>& a, const Operand<T>& b) {
  return b.block.columns == 1 && b.block.rows > 0 && !b.conjugated && (!a.conjugated || a.block.by_rows());
}

template <class T>
struct Blas : Kernels<Blas<T>> {
  /// C = alpha A B + beta C. A conjugated operand must be stored the other way from C; or by rows, if it is A
  /// and C is one column.
  virtual void gemm(Stream& stream, T alpha, Operand<T> a, Operand<T> b, T beta, Block<T> c) const = 0;
  /// Likewise, but a complex product may be made of three real ones. That keeps the error in each element's
  /// modulus small, though not the error in the smaller of its parts.
  virtual void gemm_by_three(Stream& stream, T alpha, Operand<T> a, Operand<T> b, T beta, Block<T> c) const {
    gemm(stream, alpha, a, b, beta, c);
  }

  // As in the BLAS. The result must not be empty, and matrices are stored by columns.
  virtual void hemm(Stream& stream, Side side, Uplo uplo, T alpha, In<T> a, In<T> b, T beta,
                    Block<T> c) const = 0;
  virtual void herk(Stream& stream, Uplo uplo, Op op, Real<T> alpha, In<T> a, Real<T> beta,
                    Block<T> c) const = 0;
  virtual void her2k(Stream& stream, Uplo uplo, Op op, T alpha, In<T> a, In<T> b, Real<T> beta,
                     Block<T> c) const = 0;
  virtual void trmm(Stream& stream, Side side, Uplo uplo, Op op, Diag diag, T alpha, In<T> a,
                    Block<T> b) const = 0;
  virtual void hemv(Stream& stream, Uplo uplo, T alpha, In<T> a, In<T> x, T beta, Block<T> y) const = 0;
  virtual void trmv(Stream& stream, Uplo uplo, Op op, Diag diag, In<T> a, Block<T> x) const = 0;
};

/// How many shapes of product a factorization has. With many, as in a sparse one, loading the fastest kernel
/// for each would take longer than all the products.
enum class Shapes : std::uint8_t { few, many };

struct HalfBlas : Kernels<HalfBlas> {
  /// C += scalars[0] A B in single precision. `scalars` is on the device, and scalars[1] is 1.
  virtual void add_product(Stream& stream, const float* scalars, In<Half> a, In<Half> b, Block<float> c,
                           Shapes shapes) const = 0;
};

template <class T>
struct Substitution : Kernels<Substitution<T>> {
  /// B = T⁻¹ B, for any size. `solve_triangle` knows for which sizes that is fastest.
  virtual void solve(Stream& stream, Triangle<T> triangle, Block<T> b) const = 0;
};

template <class T>
struct Pivoting : Kernels<Pivoting<T>> {
  /// The most columns that `factor_panel` takes at this height.
  [[nodiscard]] virtual Index panel_width(Stream& stream, Index rows, bool pivoting) const = 0;
  /// How many multiprocessors `factor_panel` needs at once, which the look-ahead must leave free.
  [[nodiscard]] virtual Index panel_multiprocessors(Stream& /*stream*/, Index /*rows*/) const { return 1; }
  /// Factors some columns of a block that is stored by columns, and swaps the rows of all its columns.
  virtual void factor_panel(Stream& stream, Block<T> a, Range columns, Pivots pivots) const = 0;
  /// Applies `swaps` to A, first to last or last to first.
  virtual void swap_rows(Stream& stream, Block<T> a, Swaps swaps, bool backwards) const = 0;
};

template <class T>
struct CholeskyPanel : Kernels<CholeskyPanel<T>> {
  /// Factors the lower trapezoid of a tall block, and touches nothing above the diagonal.
  virtual void factor(Stream& stream, Block<T> a, Pivots pivots) const = 0;
};

enum class SymmetricPivoting : std::uint8_t {
  /// The device's choice, in which a block of order 2 may take two swaps.
  any,
  /// Bunch and Kaufman's, in which only the last row of a block is swapped.
  partial,
  /// Each row is swapped with itself, and D is diagonal.
  none,
};

/// Where a panel of L D Lᴴ puts what its triangle cannot hold.
template <class T>
struct IndefiniteRecords {
  /// As in `BlockDiagonal`.
  T* below;
  bool is_hermitian;
  /// Row and column k are swapped with those that `numbers[k]` names, first to last.
  Pivots pivots;
  SymmetricPivoting pivoting = SymmetricPivoting::any;
};

template <class T>
struct IndefinitePanel : Kernels<IndefinitePanel<T>> {
  /// The columns of workspace that `factor` needs at this order.
  [[nodiscard]] virtual Index workspace_columns(Stream& stream, Index order) const = 0;
  /// Eliminates some leading columns of the lower triangle of A, which is stored by columns, and returns how
  /// many. They then hold L and D's diagonal, and the rest of A is permuted but not updated. The first
  /// columns of `work` hold L D below those rows. It waits for the stream.
  virtual Index factor(Stream& stream, Block<T> a, Block<T> work, IndefiniteRecords<T> records) const = 0;
};

template <class T>
struct HouseholderPanel : Kernels<HouseholderPanel<T>> {
  /// LAPACK's geqrf of a tall block that is stored by columns, of at most `gpu_tuning.qr_panel` of them on a
  /// GPU. Its columns must have been scaled to about 1.
  virtual void factor(Stream& stream, Block<T> a, T* tau) const = 0;
  /// How many `factor` needs at once, which the look-ahead must leave free.
  [[nodiscard]] virtual Index multiprocessors(Stream& /*stream*/, Layout /*a*/) const { return 1; }
};

template <class T>
struct Elementwise : Kernels<Elementwise<T>> {
  virtual void copy(Stream& stream, In<T> from, Block<T> to, bool conjugated) const = 0;
  virtual void fill(Stream& stream, Block<T> a, T value) const = 0;
  /// Uniform on (-1, 1), the same on every device: a fixed sequence, from its element `first`.
  virtual void fill_random(Stream& stream, Block<T> a, Index first) const = 0;
  virtual void replace_zeros(Stream& stream, Block<T> a, T value) const = 0;
  /// The range of exponents in each column, with row i scaled by 2^row_exponents[i] unless that is null.
  virtual void exponent_ranges(Stream& stream, In<T> a, const int* row_exponents,
                               ExponentRange* ranges) const = 0;
  virtual void column_norms(Stream& stream, In<T> a, Measure measure, Norms* norms) const = 0;
  /// to = a / |a|, and 1 where a is 0.
  virtual void signs(Stream& stream, In<T> a, Block<T> to) const = 0;
};

/// Kernels that take a band touch nothing outside it.
template <class T>
struct Auxiliary : Kernels<Auxiliary<T>> {
  virtual void copy_band(Stream& stream, Operand<T> from, Band band, Block<T> to) const = 0;
  virtual void fill_band(Stream& stream, Block<T> a, Band band, T off_diagonal, T diagonal) const = 0;
  virtual void scale_band(Stream& stream, Block<T> a, Band band, Real<T> factor) const = 0;
  /// Scales column j by 2^(sign ranges[j].highest).
  virtual void scale_columns(Stream& stream, Block<T> a, Band band, const ExponentRange* ranges,
                             int sign) const = 0;
  /// Copies a band, and fills the rest with zeros; but with ones on the diagonal `ones`, if that lies outside
  /// it.
  virtual void expand(Stream& stream, Operand<T> from, Band band, Index ones, Block<T> to) const = 0;
  /// B = alpha A + beta B.
  virtual void combine(Stream& stream, T alpha, In<T> a, T beta, Block<T> b) const = 0;
  /// A += alpha x y, for a column and a row.
  virtual void add_outer(Stream& stream, T alpha, In<T> x, Operand<T> y, Block<T> a) const = 0;
  virtual void exchange(Stream& stream, Block<T> a, Block<T> b) const = 0;
  virtual void make_real(Stream& stream, Block<T> a) const = 0;
  /// Compares a square A's first columns with their mirror images, conjugated or not; see `mirrors`.
  virtual void find_asymmetry(Stream& stream, In<T> a, Index columns, bool conjugated,
                              Mirroring* found) const = 0;
  /// B = D⁻¹ B; see `BlockDiagonal::divide`.
  virtual void divide_by_blocks(Stream& stream, BlockDiagonal<T> d, Real<T> stand_in, Block<T> b) const = 0;
  /// Applies to each column j of L the swaps that come after its block of D and before the first multiple of
  /// `width` above j + 1. `numbers` count from 1, and `below` is as in `BlockDiagonal`.
  virtual void swap_after_blocks(Stream& stream, Block<T> l, const int* numbers, const T* below, Index width,
                                 bool backwards) const = 0;
  /// From G = -VᴴV, makes G = diag(τ) VᴴV and T = diag(τ).
  virtual void weigh_gram(Stream& stream, const T* tau, Block<T> gram, Block<T> t) const = 0;
};

/// Conversions between T, which is single precision, and double.
template <class T>
struct Rounding : Kernels<Rounding<T>> {
  /// Adds the overflows and underflows that it meets to `losses`, unless that is null.
  virtual void narrow(Stream& stream, In<Double<T>> from, Band band, Block<T> to, Losses* losses) const = 0;
  virtual void widen(Stream& stream, In<T> from, Band band, Block<Double<T>> to) const = 0;
};

template <class T>
struct Splitting : Kernels<Splitting<T>> {
  /// Cuts the operands of a `SplitProduct` into pieces, which are stored as they are and have an
  /// `aligned_ld`. `right` may be a view of `left`, if it would get the same values.
  virtual void split(Stream& stream, Operand<T> a, Operand<T> b, SplitScaling scaling, Block<Half> left,
                     Block<Half> right) const = 0;
};

/// Scaled conversions between double precision and the precision T of some factors.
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
  /// r = b - A x as if in twice the precision, and d = |A| |x| + |b|, in one pass over A. r may be b.
  virtual void compute(Stream& stream, ScaledMatrix<T> a, const ResidualBlocks<T>& blocks) const = 0;
};

/// The vector operations of iterative refinement.
template <class T>
struct Refining : Kernels<Refining<T>> {
  virtual void moduli(Stream& stream, In<T> a, Block<double> to) const = 0;
  /// Also finds the largest in each column of A, and of S⁻¹ A.
  virtual void moduli_and_largest(Stream& stream, In<T> a, VectorScaling s, Block<double> to,
                                  Largest* norms) const = 0;
  virtual void copy_with_moduli(Stream& stream, ScaledMatrix<T> from, Block<T> to,
                                Block<double> moduli) const = 0;
  /// The three steps of |A| |x| in FP16; see `half_moduli`. `ranges` are those of the columns of |x|.
  virtual void copy_with_halves(Stream& stream, ScaledMatrix<T> from, Block<T> to,
                                Block<Half> moduli) const = 0;
  virtual void scale_to_halves(Stream& stream, In<double> moduli, const ExponentRange* ranges,
                               Block<Half> to) const = 0;
  /// Adds the product, of this depth, to d. Sets `*is_spoilt` if FP16's range has cost some sum its accuracy.
  virtual void add_half_product(Stream& stream, In<float> product, Index depth, const ExponentRange* ranges,
                                Block<double> d, Index* is_spoilt) const = 0;
  /// to = S from, in which nothing but zero becomes zero.
  virtual void scale(Stream& stream, In<T> from, VectorScaling s, bool conjugated, Block<T> to) const = 0;
  /// to = S⁻¹ from.
  virtual void unscale(Stream& stream, In<T> from, VectorScaling s, bool conjugated, Block<T> to) const = 0;
  /// x + x_low += dx, with x rounded so that the rows `stored` of S⁻¹ x can be stored exactly. A residual of
  /// x is then that of the answer which the caller gets. `x_low` may be empty.
  virtual void add_storable(Stream& stream, In<T> dx, VectorScaling s, Range stored, Block<T> x,
                            Block<T> x_low) const = 0;
  /// The first half of a step of Anderson acceleration. With w = last - r, it finds for each column the γ
  /// that minimizes ‖(r - γ w) / d‖₂, and then sets last = r and r = r - γ w.
  virtual void anderson_residual(Stream& stream, In<double> d, Block<T> r, Block<T> last,
                                 T* gammas) const = 0;
  /// The second half: dx = γ dx + correction, with each column's own γ.
  virtual void anderson_correction(Stream& stream, const T* gammas, In<T> correction, Block<T> dx) const = 0;
  /// head + tail = a - b, exactly.
  virtual void subtract_exactly(Stream& stream, In<T> a, In<T> b, Block<T> head, Block<T> tail) const = 0;
  /// to(i, j) = from(i, j) factor weights[i]^power, for a power of -1, 0 or 1. A weight of 0 counts as 1.
  virtual void weigh(Stream& stream, In<T> from, double factor, const double* weights, int power,
                     Block<T> to) const = 0;
};

using DenseKernels =
    Joined<InEachPrecision<Blas>, std::tuple<const HalfBlas*>, InEachPrecision<Substitution>,
           InEachPrecision<Pivoting>, InEachPrecision<CholeskyPanel>, InEachPrecision<IndefinitePanel>,
           InEachPrecision<HouseholderPanel>, InEachPrecision<Elementwise>, InEachPrecision<Auxiliary>,
           InSingle<Rounding>, InSingle<Splitting>, InEachPrecision<Conversion>, InDouble<ExactResidual>,
           InDouble<Refining>>;

FELSIC_EXPORT const DenseKernels& dense_kernels(const Stream& stream);

template <class K>
const K& kernels(const Stream& stream) {
  return *std::get<const K*>(dense_kernels(stream));
}

}  // namespace felsic::detail
