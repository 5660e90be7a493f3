// The arguments and results of the sparse kernels. Their pointers are to device memory.
#pragma once

#include <array>
#include <limits>

#include "core/block.hpp"

namespace felsic::detail {

/// Binary search: the first k in [begin, end) for which `is_before(k)` fails, or `end`.
template <class Predicate>
FELSIC_INLINE int first_not(int begin, int end, Predicate is_before) {
  while (begin < end) {
    const int middle = begin + (end - begin) / 2;
    if (is_before(middle))
      begin = middle + 1;
    else
      end = middle;
  }
  return begin;
}

/// alpha sum + beta old. As in the BLAS, `old` is not read if beta is 0, so it may be uninitialized.
template <class T>
FELSIC_INLINE T blend(T alpha, T sum, T beta, const T& old) {
  return beta == T(0) ? alpha * sum : alpha * sum + beta * old;
}

/// The size of a tile of the GPU's merge-path product. A tile has this many items, each an entry or the end
/// of a row, so the work is balanced however uneven the rows are.
inline constexpr int tile_items = 2048;

/// The sparsity pattern of a matrix in compressed sparse rows (CSR). Column indices rise within a row.
struct Pattern {
  int rows = 0;
  int columns = 0;
  int entries = 0;
  const int* offsets = nullptr;
  const int* indices = nullptr;
  /// The row in which each tile begins, and one more for the end.
  const int* tile_rows = nullptr;

  [[nodiscard]] FELSIC_INLINE int tiles() const {
    return static_cast<int>(divide_up(Index{rows} + entries, tile_items));
  }
  [[nodiscard]] FELSIC_INLINE int first_entry_of_tile(int tile) const {
    return static_cast<int>(smaller(Index{tile} * tile_items, Index{rows} + entries) - tile_rows[tile]);
  }
  /// The position of entry (i, j) in `indices`, or -1 if it is not stored.
  [[nodiscard]] FELSIC_INLINE int find(Index i, Index j) const {
    int first = offsets[i];
    int length = offsets[i + 1] - first;
    if (length == 0) return -1;
    // This binary search has no branches on the indices, whose outcomes could not be predicted.
    for (; length > 1; length -= length / 2) first += indices[first + length / 2] <= j ? length / 2 : 0;
    return indices[first] == j ? first : -1;
  }
};

/// A matrix in compressed sparse rows.
template <class T>
struct SparseRows : Pattern {
  const T* values = nullptr;

  [[nodiscard]] FELSIC_INLINE T at(Index i, Index j) const {
    const int k = find(i, j);
    return k < 0 ? T(0) : values[k];
  }
};

/// A with each entry (i, j) scaled by 2^(row_exponents[i] + column_exponents[j]) as it is read, so that no
/// scaled copy is stored. Powers of two add no rounding error unless an entry underflows.
template <class T>
struct ScaledRows : SparseRows<T> {
  const int* row_exponents = nullptr;
  const int* column_exponents = nullptr;

  [[nodiscard]] FELSIC_INLINE int exponent(Index i, int k) const {
    return row_exponents[i] + column_exponents[this->indices[k]];
  }
  /// Entry k, which is in row i.
  [[nodiscard]] FELSIC_INLINE T entry(Index i, int k) const {
    return this->values[k] * power_of_two(exponent(i, k));
  }
};

/// A matrix in sliced ELLPACK storage; `SlicedEll` describes the layout.
template <class T>
struct Slices {
  static constexpr int height = 32;
  int rows;
  const int* offsets;
  const int* indices;
  const T* values;

  [[nodiscard]] FELSIC_INLINE int width(Index i) const {
    return offsets[i / height + 1] - offsets[i / height];
  }
  [[nodiscard]] FELSIC_INLINE Index place(Index i, int k) const {
    return (Index{offsets[i / height]} + k) * height + i % height;
  }
};

/// A square matrix in diagonal (DIA) storage: element (i, i + shifts[d]) is values(i, d). It suits stencils
/// on regular grids, whose products then read no column indices.
template <class T>
struct Diagonals {
  static constexpr int most = 32;
  std::array<int, most> shifts;
  Block<T> values;
};

/// The inner products xᴴ y and yᴴ y of two vectors, accumulated in double precision.
template <class T>
struct Sums {
  Double<T> dot = 0;
  double squares = 0;

  FELSIC_INLINE void add(T x, T y) {
    dot += conjugate(static_cast<Double<T>>(x)) * static_cast<Double<T>>(y);
    squares += squared_modulus(static_cast<Double<T>>(y));
  }
  FELSIC_INLINE void merge(const Sums& other) {
    dot += other.dot;
    squares += other.squares;
  }
};

/// One term of a linear combination of vectors.
template <class T>
struct Term {
  T factor;
  const T* vector;
};

/// What the checks of a caller's arrays found. Each is 0 if all is well. `offset` and `index` are otherwise 1
/// + the position of an invalid one, and `disorder` is 1 if a row is unsorted or repeats a column.
struct Flaws {
  Index offset = 0;
  Index index = 0;
  Index disorder = 0;
};

/// The measures of a residual b - A x: its squared 2-norm, and the componentwise backward error.
struct ResidualSums {
  double squares = 0;
  double backward = 0;

  FELSIC_INLINE void merge(const ResidualSums& other) {
    squares += other.squares;
    backward = worse(backward, other.backward);
  }
};

/// How many entries of a diagonal have a positive real part, and how many a negative one.
struct DiagonalSigns {
  Index positive = 0;
  Index negative = 0;

  FELSIC_INLINE void merge(const DiagonalSigns& other) {
    positive += other.positive;
    negative += other.negative;
  }
};

/// The largest and the least of the sizes of a matrix's rows.
struct SizeExtremes {
  double largest = 0;
  double least = std::numeric_limits<double>::max();

  FELSIC_INLINE void merge(const SizeExtremes& other) {
    largest = larger(largest, other.largest);
    least = smaller(least, other.least);
  }
};

/// Of a residual and its terms |A||x| + |b|, with each row divided by its size: the residual's largest
/// modulus, and the squared 2-norms of both. `plain_terms` is without that division.
struct WeighedSums {
  double largest = 0;
  double squares = 0;
  double plain_terms = 0;
  double terms = 0;

  FELSIC_INLINE void merge(const WeighedSums& other) {
    largest = worse(largest, other.largest);
    squares += other.squares;
    plain_terms += other.plain_terms;
    terms += other.terms;
  }
};

/// The rows in which a preconditioner had to replace a pivot or a block. `rows_from_first` counts the rows
/// from the first such one to the end, so that an atomic maximum finds the first.
struct Remedies {
  Index count = 0;
  Index rows_from_first = 0;
};

/// The factors of ILU(0), in A's pattern: L without its unit diagonal, and U with the reciprocals of its
/// diagonal.
template <class T>
struct IncompleteFactors {
  Pattern pattern;
  T* values;
  /// The position of each row's diagonal entry.
  const int* diagonal;
  /// The level schedules for L and for U: orders in which each row follows all the rows that it depends on.
  /// Null stands for the natural order.
  std::array<const int*, 2> orders;
};

}  // namespace felsic::detail
