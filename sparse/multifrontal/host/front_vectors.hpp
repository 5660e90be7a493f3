// The CPU's kernels for the right-hand sides of one front, in two layouts with the same members:
//
//     subtract_by_columns, subtract_by_rows:   Y -= A X, for an A that is stored in that way,
//     load, store:                             one element of each of `step` adjacent right-hand sides.
//
// One or two right-hand sides are bound by reading A, so the vector registers run along its lines. More are
// bound by arithmetic, and there the registers run across the right-hand sides.
#pragma once

#include "dense/operands.hpp"
#include "sparse/multifrontal/host/strip.hpp"

namespace felsic::detail::host {

/// The address may lie outside the factors, so it is not formed as a pointer into them.
template <class T>
void prefetch(const T* from, Index ahead) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(from) + ahead * sizeof(T);
  __builtin_prefetch(reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
}

/// So many right-hand sides, stored by columns. Lines are taken in whole strips, so that short ones need no
/// loop for their ends. A strip's worth of memory must follow X and Y, and of finite numbers A.
template <class T, int Columns>
struct FewVectors {
  using Value = T;
  static constexpr int step = 1;

  static Index lanes(Index /*given*/) { return Columns; }
  static Block<T> laid_out(T* memory, Index room, Index /*lanes*/) {
    return {memory, room, Columns, 1, room};
  }
  static T load(const T* from) { return *from; }
  static void store(T value, T* to) { *to = value; }

  /// A must not be conjugated.
  static void subtract_by_columns(Block<T> y, Operand<T> a, In<T> x) {
    const Index ld = a.block.column_step;
    for (Index first = 0; first < x.rows; first += panel) {
      const Index last = smaller(first + panel, x.rows);
      for (Index i = 0; i < y.rows; i += Line::size) {
        std::array<StripSum<T>, Columns> sums;
        for (Index k = first; k < last; ++k) {
          const T* from = a.block.data + i + k * ld;
          prefetch(from, panel * ld);
          const Line strip = Line::load(from);
          unrolled<Columns>([&](int j) { sums[j].add(strip, x.data[k + j * x.column_step]); });
        }
        unrolled<Columns>([&](int j) {
          T* to = y.data + i + j * y.column_step;
          (Line::load(to) - sums[j].total().first(y.rows - i)).store(to);
        });
      }
    }
  }

  /// The rows are taken from the last, since back substitution runs backwards through the factors.
  static void subtract_by_rows(Block<T> y, Operand<T> a, In<T> x) {
    constexpr int together = 4 / (Columns * parts<T>);
    Index i = y.rows;
    for (; i >= together; i -= together) subtract_dots<together>(y, a, x, i - together);
    for (; i > 0; --i) subtract_dots<1>(y, a, x, i - 1);
  }

 private:
  using Line = Strip<T>;

  /// The columns that are read side by side, and the lines by which prefetching is ahead.
  static constexpr Index panel = 8;

  template <int Rows>
  static void subtract_dots(Block<T> y, Operand<T> a, In<T> x, Index first) {
    const Index ld = a.block.row_step;
    std::array<std::array<StripDot<T>, Columns>, Rows> dots;
    for (Index k = 0; k < x.rows; k += Line::size) {
      std::array<Line, Columns> known;
      unrolled<Columns>(
          [&](int j) { known[j] = Line::load(x.data + k + j * x.column_step).first(x.rows - k); });
      unrolled<Rows>([&](int i) {
        const T* from = a.block.data + k + (first + i) * ld;
        prefetch(from, -panel * ld);
        const Line strip = Line::load(from);
        unrolled<Columns>([&](int j) { dots[i][j].add(strip, known[j]); });
      });
    }
    unrolled<Rows>([&](int i) {
      unrolled<Columns>(
          [&](int j) { y.data[first + i + j * y.column_step] -= dots[i][j].total(a.conjugated); });
    });
  }
};

/// Right-hand sides that are stored by rows, each of which is a whole number of strips.
template <class T>
struct ManyVectors {
  using Value = Strip<T>;
  static constexpr int step = Value::size;

  static Index lanes(Index given) { return given; }
  static Block<T> laid_out(T* memory, Index room, Index lanes) {
    return {memory, room, lanes, lanes, 1, true};
  }
  static Value load(const T* from) { return Value::load(from); }
  static void store(const Value& value, T* to) { value.store(to); }

  static void subtract_by_columns(Block<T> y, Operand<T> a, In<T> x) {
    // A tile touches a cache line in each column of A, which must stay there for the tiles below it.
    constexpr Index panel = 32;
    for (Index k = 0; k < x.rows; k += panel)
      subtract_tiles<true, tile_rows>(y, a, x, 0, {k, smaller(k + panel, x.rows)});
  }

  static void subtract_by_rows(Block<T> y, Operand<T> a, In<T> x) {
    // So many rows of X stay in the second-level cache.
    constexpr Index panel = 256;
    for (Index k = 0; k < x.rows; k += panel)
      subtract_tiles<false, tile_rows>(y, a, x, 0, {k, smaller(k + panel, x.rows)});
  }

 private:
  /// A tile's sums take 12 of AVX2's 16 registers.
  static constexpr int tile_rows = 6 / parts<T>;

  /// The rows of Y from `first` on, in tiles of `Rows` and then in shorter ones.
  template <bool ByColumns, int Rows>
  static void subtract_tiles(Block<T> y, Operand<T> a, In<T> x, Index first, Range depth) {
    for (; first + Rows <= y.rows; first += Rows) {
      for (Index j = 0; j < y.columns; j += step) subtract_tile<ByColumns, Rows>(y, a, x, first, j, depth);
    }
    if constexpr (Rows > 1) subtract_tiles<ByColumns, Rows * 2 / 3>(y, a, x, first, depth);
  }

  template <bool ByColumns, int Rows>
  static void subtract_tile(Block<T> y, Operand<T> a, In<T> x, Index first, Index j, Range depth) {
    const Index row_step = ByColumns ? 1 : a.block.row_step;
    const Index column_step = ByColumns ? a.block.column_step : 1;
    std::array<StripSum<T>, Rows> sums;
    for (Index k = depth.begin; k < depth.end; ++k) {
      const T* from = a.block.data + first * row_step + k * column_step;
      if constexpr (ByColumns) prefetch(from, 2 * step);
      const Value known = load(x.data + k * x.row_step + j);
      unrolled<Rows>([&](int i) { sums[i].add(known, from[i * row_step]); });
    }
    unrolled<Rows>([&](int i) {
      T* to = y.data + (first + i) * y.row_step + j;
      store(load(to) - sums[i].total(a.conjugated), to);
    });
  }
};

}  // namespace felsic::detail::host
