// The arguments and results of the sparse kernels. Their pointers are to device memory.
#pragma once

#include <array>

#include "core/block.hpp"

namespace felsic::detail {

/// The first k in [begin, end) for which `is_before(k)` fails, or `end`.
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

/// alpha sum + beta old, which does not read `old` if beta is 0.
template <class T>
FELSIC_INLINE T blend(T alpha, T sum, T beta, const T& old) {
  return beta == T(0) ? alpha * sum : alpha * sum + beta * old;
}

/// Whether an entry is the conjugate of its mirror image, but for rounding.
template <class T>
FELSIC_INLINE bool mirrors(T entry, T image) {
  return !(taxicab(entry - conjugate(image)) > 1e-13 * taxicab(entry));
}

/// Products share out the work in tiles of so many rows and entries together, however uneven the rows are.
inline constexpr int tile_items = 2048;

/// The structure of compressed rows.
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
  /// The number of entry (i, j), or -1.
  [[nodiscard]] FELSIC_INLINE int find(Index i, Index j) const {
    const int k = first_not(offsets[i], offsets[i + 1], [&](int entry) { return indices[entry] < j; });
    return k < offsets[i + 1] && indices[k] == j ? k : -1;
  }
};

template <class T>
struct SparseRows : Pattern {
  const T* values = nullptr;

  [[nodiscard]] FELSIC_INLINE T at(Index i, Index j) const {
    const int k = find(i, j);
    return k < 0 ? T(0) : values[k];
  }
};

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

/// A square matrix whose element (i, i + shifts[d]) is values(i, d). A matrix from a grid needs no indices
/// so.
template <class T>
struct Diagonals {
  static constexpr int most = 32;
  std::array<int, most> shifts;
  Block<T> values;
};

/// Of two vectors x and y: xᴴ y, and yᴴ y.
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

/// Faults of a structure. Each is 0, or 1 + the number of one that has it.
struct Flaws {
  Index offset = 0;
  Index index = 0;
  Index disorder = 0;
};

/// Of a residual b - A x.
struct ResidualSums {
  double squares = 0;
  double backward = 0;

  FELSIC_INLINE void merge(const ResidualSums& other) {
    squares += other.squares;
    backward = worse(backward, other.backward);
  }
};

/// Counts the rows that needed a remedy, and finds the first.
struct Remedies {
  Index count = 0;
  Index rows_from_first = 0;
};

/// ILU(0): L without its ones and U in one pattern, with the reciprocals of U's diagonal.
template <class T>
struct IncompleteFactors {
  Pattern pattern;
  T* values;
  /// Each row's entry on the diagonal.
  const int* diagonal;
  /// Orders of the rows in which each comes after all that it needs, for L and for U; null for the plain
  /// order.
  std::array<const int*, 2> orders;
};

}  // namespace felsic::detail
