// What the sparse algorithms need from a device. host/ and cuda/ implement it.
#pragma once

#include <span>

#include "core/backend.hpp"
#include "core/kernel_table.hpp"
#include "sparse/operands.hpp"

namespace felsic::detail {

struct Sorting : Kernels<Sorting> {
  /// Writes the permutation that sorts stably by `major`, whose keys are below `majors`, and within that by
  /// `minor` unless it is null.
  virtual void order(Stream& stream, Index count, const int* major, Index majors, const int* minor,
                     int* order) const = 0;
  /// The exclusive prefix sum, in place.
  virtual void scan(Stream& stream, Index count, int* values) const = 0;
  /// Whether triangular solves on this device gain from level scheduling.
  [[nodiscard]] virtual bool wants_levels() const = 0;
};

/// A coordinate list, with the permutation `order` that sorts it by row and column. Several entries may have
/// the same place (i, j), and are then to be summed.
struct SortedEntries {
  Index count;
  const int* rows;
  const int* columns;
  const int* order;
  /// For each sorted entry and for the end, the number of distinct places among the entries before it.
  int* ranks;
};

/// Cuts each row of a dense matrix into `per_row` segments of `width` columns, the last ones maybe shorter. A
/// segment is one thread's work, and segments are numbered row by row, in the order of compressed rows.
struct RowSegments {
  Index rows;
  Index per_row;
  Index width;

  [[nodiscard]] FELSIC_INLINE Index count() const { return rows * per_row; }
};

/// A number of entries, which may be more than 32-bit offsets can hold.
struct EntryCount {
  Index entries = 0;

  FELSIC_INLINE void merge(const EntryCount& other) { entries += other.entries; }
};

/// The kernels that read or build a sparsity pattern, and need no values.
struct Structure : Kernels<Structure> {
  /// Each check raises its own member of `*flaws`.
  virtual void check_offsets(Stream& stream, Pattern a, Flaws* flaws) const = 0;
  virtual void check_indices(Stream& stream, Index count, const int* indices, Index limit,
                             Flaws* flaws) const = 0;
  virtual void check_order(Stream& stream, Pattern a, Flaws* flaws) const = 0;
  /// Writes `Pattern::tile_rows`.
  virtual void plan_tiles(Stream& stream, Pattern a, int* tile_rows) const = 0;
  /// Writes the row of each entry.
  virtual void list_rows(Stream& stream, Pattern a, int* rows) const = 0;
  /// Writes 0, 1, 2 and so on.
  virtual void count_up(Stream& stream, Index count, int* numbers) const = 0;
  /// Sets `ranks` to 1 for the first entry at each place, and else to 0.
  virtual void mark_places(Stream& stream, SortedEntries entries) const = 0;
  /// Sets `marks` to 1 for each entry within the band, and else to 0. A last 0 follows, ready for a prefix
  /// sum.
  virtual void mark_band(Stream& stream, Pattern a, Band band, int* marks) const = 0;
  /// Writes the row offsets of the merged entries, once `ranks` has been scanned.
  virtual void find_offsets(Stream& stream, SortedEntries entries, Index rows, int* offsets) const = 0;
  /// Writes the length of the longest row in each slice, and then a 0, ready for a prefix sum.
  virtual void measure_slices(Stream& stream, Pattern a, int* widths) const = 0;
  /// Writes the position of each row's diagonal entry, and raises `*missing` if a row has none.
  virtual void find_diagonal(Stream& stream, Pattern a, int* entries, Index* missing) const = 0;
  /// Raises `*stranger` to 1 + the row of an entry that lies on none of these diagonals.
  virtual void find_stranger(Stream& stream, Pattern a, std::span<const int> shifts,
                             Index* stranger) const = 0;
  /// Level scheduling: writes the length of the longest chain of rows that each row depends on, in a solve
  /// with the lower or the upper triangle.
  virtual void find_levels(Stream& stream, Pattern a, bool upper, int* levels) const = 0;
};

/// The kernels that move values between storage formats.
template <class T>
struct Formats : Kernels<Formats<T>> {
  /// Sums the entries at each place, in the order in which they were listed, so that results repeat.
  virtual void merge(Stream& stream, SortedEntries entries, const T* from, bool conjugated, int* indices,
                     T* values) const = 0;
  /// values = diag(of_rows) A diag(of_columns). A null list of factors stands for ones.
  virtual void scale(Stream& stream, SparseRows<T> a, const T* of_rows, const T* of_columns,
                     T* values) const = 0;
  /// Lists each entry of a triangle, at twice its rank, and after it its mirror image. That of a diagonal
  /// entry is 0. `ranks` is the prefix sum of `mark_band`.
  virtual void list_mirrored(Stream& stream, SparseRows<T> a, const int* ranks, bool hermitian, int* rows,
                             int* columns, T* values) const = 0;
  virtual void copy_diagonal(Stream& stream, SparseRows<T> a, T* diagonal) const = 0;
  /// From compressed rows to sliced ELLPACK.
  virtual void fill_slices(Stream& stream, SparseRows<T> a, const int* offsets, int* indices,
                           T* values) const = 0;
  /// Writes the length of each row without its padding, and then a 0, ready for a prefix sum.
  virtual void measure_rows(Stream& stream, Slices<T> a, int* lengths) const = 0;
  /// From sliced ELLPACK to compressed rows.
  virtual void empty_slices(Stream& stream, Slices<T> a, const int* offsets, int* indices,
                            T* values) const = 0;
  /// Writes the number of nonzeros in each segment of A, then a 0, and their sum to `*total`.
  virtual void count_nonzeros(Stream& stream, In<T> a, RowSegments segments, int* counts,
                              EntryCount* total) const = 0;
  /// Fills the arrays of compressed rows, given the position of each segment's first nonzero and of the end.
  virtual void gather_nonzeros(Stream& stream, In<T> a, RowSegments segments, const int* starts, int* offsets,
                               int* indices, T* values) const = 0;
  virtual void multiply_slices(Stream& stream, T alpha, Slices<T> a, In<T> x, T beta, Block<T> y) const = 0;
};

template <class T>
struct SparseProduct : Kernels<SparseProduct<T>> {
  /// Y = alpha A X + beta Y, stored by columns.
  virtual void multiply(Stream& stream, T alpha, SparseRows<T> a, In<T> x, T beta, Block<T> y) const = 0;
  /// y = A x, fused with the `Sums` of `against` and y, so that y is not read again. `against` may be null.
  virtual void multiply_diagonals(Stream& stream, const Diagonals<T>& a, const T* x, T* y, const T* against,
                                  Sums<T>* sums) const = 0;
};

/// The vector operations of Krylov methods, fused so that each vector is read once.
template <class T>
struct Vectors : Kernels<Vectors<T>> {
  /// y = the sum of one to three terms. A term's vector may be y itself.
  virtual void combine(Stream& stream, Index size, std::span<const Term<T>> terms, T* y) const = 0;
  /// y = x + term, with the sums of `against` and y. A null `against` stands for y.
  virtual void step(Stream& stream, Index size, const T* x, Term<T> term, T* y, const T* against,
                    Sums<T>* sums) const = 0;
  /// Writes xᴴ y and yᴴ y.
  virtual void sum(Stream& stream, Index size, const T* x, const T* y, Sums<T>* sums) const = 0;
};

/// Conversions between a system in double precision and an iteration in T.
template <class T>
struct PrecisionCast : Kernels<PrecisionCast<T>> {
  using High = Double<T>;

  /// to = scale from, rounded to T.
  virtual void demote(Stream& stream, Index size, const High* from, double scale, T* to) const = 0;
  /// The same, with each element first divided by its own divisor.
  virtual void demote_divided(Stream& stream, Index size, const High* from, const double* divisors,
                              double scale, T* to) const = 0;
  /// `demote` for a matrix whose entries all lie on the diagonals that `to` lists.
  virtual void demote_diagonals(Stream& stream, SparseRows<High> a, double scale,
                                const Diagonals<T>& to) const = 0;
  /// x += scale dx, and dx = 0.
  virtual void absorb(Stream& stream, Index size, T* dx, double scale, High* x) const = 0;
};

template <class T>
struct SparseJudge : Kernels<SparseJudge<T>> {
  /// r = `lift` (b - A x) as if in twice the precision, and ratios = |b - A x| / (|A||x| + |b|). `lift` is a
  /// power of two. r is NaN where x is not finite. Unless it is null, `terms` gets `lift` (|A||x| + |b|).
  virtual void residual(Stream& stream, SparseRows<T> a, const T* x, const T* b, double lift, T* r,
                        double* ratios, double* terms) const = 0;
  virtual void count_signs(Stream& stream, SparseRows<T> a, DiagonalSigns* signs) const = 0;
  /// Of r times `scale`. `ratios` may be null.
  virtual void sum(Stream& stream, Index size, const T* r, double scale, const double* ratios,
                   ResidualSums* sums) const = 0;
  /// Raises `*found` to 1 + an entry that differs by more than rounding from its mirror image, which is
  /// `conjugated` or not.
  virtual void find_asymmetry(Stream& stream, SparseRows<T> a, bool conjugated, Index* found) const = 0;
};

/// The sizes of a matrix's rows, and norms in which each row is divided by its size.
template <class T>
struct RowWeighing : Kernels<RowWeighing<T>> {
  /// Writes each row's largest modulus.
  virtual void measure(Stream& stream, SparseRows<T> a, double* sizes) const = 0;
  /// Raises each size to the modulus of that element of `image`.
  virtual void raise_sizes(Stream& stream, Index rows, const T* image, double* sizes) const = 0;
  virtual void find_extremes(Stream& stream, Index rows, const double* sizes,
                             SizeExtremes* extremes) const = 0;
  /// values = diag(sizes)⁻¹ A.
  virtual void divide_rows(Stream& stream, SparseRows<T> a, const double* sizes, T* values) const = 0;
  /// terms = factor diag(sizes) |x|, which stands in for |A||x| where A cannot be seen.
  virtual void guess_terms(Stream& stream, Index rows, const double* sizes, double factor, const T* x,
                           double* terms) const = 0;
  /// What is squared is first multiplied by `scales[1]` if it was divided by a size, and else by `scales[0]`.
  /// Rows of size 0 are left out of the former. `terms` may be null.
  virtual void weigh(Stream& stream, Index rows, const T* r, const double* terms, const double* sizes,
                     std::array<double, 2> scales, WeighedSums* sums) const = 0;
};

/// The set-up and the application of the preconditioners in precond/.
template <class T>
struct Preconditioning : Kernels<Preconditioning<T>> {
  /// Raises `*differs` unless two patterns, with equal counts of rows and of entries, are the same.
  virtual void compare_patterns(Stream& stream, Pattern a, Pattern b, Index* differs) const = 0;
  /// Inverts the blocks on A's diagonal, whose order is `inverses.columns`, and stores them one below the
  /// other. With `definite`, which is for blocks of one, the moduli are inverted.
  virtual void invert_blocks(Stream& stream, SparseRows<T> a, bool definite, Block<T> inverses,
                             Remedies* remedies) const = 0;
  /// to = diag(inverses) from.
  virtual void apply_blocks(Stream& stream, In<T> inverses, const T* from, T* to) const = 0;
  /// Computes ILU(0) of A with `shift` times each row's largest entry added to its diagonal. An unusable
  /// pivot, or with `definite` one that is not positive, is replaced and counted in `remedies`.
  virtual void factor(Stream& stream, const T* a, double shift, bool definite, IncompleteFactors<T> factors,
                      Remedies* remedies) const = 0;
  /// to = U⁻¹ L⁻¹ from, by forward and back substitution.
  virtual void substitute(Stream& stream, IncompleteFactors<T> factors, const T* from, T* to) const = 0;
};

using SparseKernels =
    Joined<std::tuple<const Sorting*, const Structure*>, InEachPrecision<Formats>,
           InEachPrecision<SparseProduct>, InEachPrecision<Vectors>, InEachPrecision<PrecisionCast>,
           InDouble<SparseJudge>, InDouble<RowWeighing>, InEachPrecision<Preconditioning>>;

const SparseKernels& sparse_table(const Stream& stream);

template <class K>
const K& sparse_kernels(const Stream& stream) {
  return *std::get<const K*>(sparse_table(stream));
}

}  // namespace felsic::detail
