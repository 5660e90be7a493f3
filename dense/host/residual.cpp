// r = b - A x in double-double (after Ogita, Rump and Oishi, 2005), and d = |A| |x| + |b|, on the CPU.
//
// A is read in its own order, a tile of 8 lines of 16 neighbouring elements at a time. The tile is
// equilibrated, with real and imaginary parts apart, so that the loops along a line vectorize.
//
// If A is stored by columns, a line is 16 rows of one column. A thread takes a band of rows, which is tall so
// that the processor can prefetch the next tile while it sums this one. If A is stored by rows, a tile is 128
// columns of one row, whose 16 partial sums are added at the row's end.
#include "dense/host/residual.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "core/host/host_loops.hpp"
#include "dense/host/install.hpp"

namespace felsic::detail::host {
namespace {

constexpr int tile_rows = 16;
constexpr int tile_columns = 8;
constexpr int tile_elements = tile_rows * tile_columns;
constexpr int band_tiles = 64;
constexpr int band = band_tiles * tile_rows;
/// Right-hand sides that share one pass over A.
constexpr int together = 4;

// Explicit vector types, since the compiler does not keep plain arrays of so few rows in registers.
constexpr int lanes = 4;
using Lanes = double __attribute__((vector_size(lanes * sizeof(double))));
using Line = std::array<Lanes, tile_rows / lanes>;

template <class Action>
FELSIC_INLINE void each(const Action& action) {
#pragma GCC unroll 4
  for (int v = 0; v < tile_rows / lanes; ++v) action(v);
}

FELSIC_INLINE void add_product(Lanes& sum, const Lanes& a, double b) {
  sum = Lanes{std::fma(a[0], b, sum[0]), std::fma(a[1], b, sum[1]), std::fma(a[2], b, sum[2]),
              std::fma(a[3], b, sum[3])};
}

FELSIC_INLINE void add_product(Lanes& sum, const Lanes& a, const Lanes& b) {
  sum = Lanes{std::fma(a[0], b[0], sum[0]), std::fma(a[1], b[1], sum[1]), std::fma(a[2], b[2], sum[2]),
              std::fma(a[3], b[3], sum[3])};
}

// A line is multiplied by one number, or element by element by another line.
FELSIC_INLINE double lanes_of(double factor, int /*v*/) { return factor; }
FELSIC_INLINE const Lanes& lanes_of(const Line& factors, int v) { return factors[v]; }

FELSIC_INLINE double* elements(Line& line) { return reinterpret_cast<double*>(line.data()); }

struct Tile {
  std::array<Line, tile_columns> re, im, modulus;
};

struct Sums {
  Line d;
  std::array<Line, 2> head, tail;
};

/// The elements of one column of x that multiply a tile's lines, padded with zeros past the end of x.
template <class Factor>
struct Multipliers {
  std::array<Factor, tile_columns> minus_re{};
  /// An upper bound on |x| for `OffsetSums`. The caller's `x_moduli` need not be one.
  std::array<Factor, tile_columns> bound{};
  // For complex numbers alone.
  std::array<Factor, tile_columns> minus_im{}, im{}, size{};

  /// Takes the elements of column j of x from `first` on.
  template <class T>
  FELSIC_INLINE void take(const ResidualBlocks<T>& blocks, Index first, Index j) {
    const auto flat = [](auto& factors) { return reinterpret_cast<double*>(factors.data()); };
    const Index count = smaller<Index>(sizeof(bound) / sizeof(double), blocks.x.rows - first);
    for (Index k = 0; k < count; ++k) {
      const T x = blocks.x(first + k, j);
      flat(minus_re)[k] = -real_part(x);
      flat(bound)[k] = taxicab(x);
      if constexpr (is_complex<T>) {
        flat(minus_im)[k] = -x.im;
        flat(im)[k] = x.im;
        flat(size)[k] = blocks.x_moduli(first + k, j);
      }
    }
  }
};

/// The AVX2 version of a function presumes more alignment of `Lanes` than the plain one that allocates them.
struct alignas(64) AlignedMultipliers : Multipliers<Line> {};

template <class T>
FELSIC_INLINE void put(Tile& tile, int line, int i, T value) {
  elements(tile.re[line])[i] = real_part(value);
  if constexpr (is_complex<T>) elements(tile.im[line])[i] = imaginary_part(value);
  elements(tile.modulus[line])[i] = modest_modulus(value);
}

/// Equilibrates a line of contiguous elements, whose exponents are `exponent` plus their own.
template <class T>
FELSIC_INLINE void load_line(const T* from, const int* exponents, int exponent, Tile& tile, int line) {
  // GCC does not vectorize this loop once it has unrolled it.
#pragma GCC unroll 1
  for (int i = 0; i < tile_rows; ++i) put(tile, line, i, from[i] * power_of_two(exponents[i] + exponent));
}

/// Copies an equilibrated tile of A. Past the edge of A, its last row or column is repeated.
template <class T>
FELSIC_INLINE void load(const ScaledMatrix<T>& a, Index first_row, Index first_column, Tile& tile) {
  const bool contiguous = a.block.row_step == 1 && first_row + tile_rows <= a.block.rows;
  for (int k = 0; k < tile_columns; ++k) {
    const Index j = smaller<Index>(first_column + k, a.block.columns - 1);
    if (contiguous) {
      const T* column = &a.block(first_row, j);
      for (int i = 0; i < tile_rows; i += 64 / sizeof(T)) __builtin_prefetch(column + i + 4 * tile_rows);
      load_line(column, a.row_exponents + first_row, a.column_exponents[j], tile, k);
    } else {
      for (int i = 0; i < tile_rows; ++i) put(tile, k, i, a(smaller(first_row + i, a.block.rows - 1), j));
    }
  }
}

/// Likewise for part of a contiguous row, with zeros past its end. Returns how many lines that fills.
template <class T>
FELSIC_INLINE int load_from_row(const ScaledMatrix<T>& a, Index row, Index first_column, Tile& tile) {
  int line = 0;
  for (Index j = first_column; line < tile_columns && j < a.block.columns; ++line, j += tile_rows) {
    if (j + tile_rows <= a.block.columns) {
      const T* from = &a.block(row, j);
      for (int i = 0; i < tile_rows; i += 64 / sizeof(T)) __builtin_prefetch(from + i + 3 * tile_elements);
      load_line(from, a.column_exponents + j, a.row_exponents[row], tile, line);
    } else {
      for (int i = 0; i < tile_rows; ++i) put(tile, line, i, j + i < a.block.columns ? a(row, j + i) : T(0));
    }
  }
  return line;
}

/// Compensated dot products of a few terms, as accurate as with `add_product_exactly` in half the operations.
/// Each sum starts from an offset so large that consecutive partial sums are within a factor of two. Their
/// difference is then exact (Sterbenz's lemma), and one more fused multiply-add recovers each step's rounding
/// error.
class OffsetSums {
 public:
  /// `bounds` must be at least 0.7 Σ |a| |b|, over the products that will be added.
  FELSIC_INLINE explicit OffsetSums(const Line& bounds) {
    each([&](int v) { offset_[v] = sum_[v] = 4 * bounds[v]; });
  }

  template <class Factor>
  FELSIC_INLINE void add(const Line& a, const Factor& b) {
    each([&](int v) {
      Lanes next = sum_[v];
      add_product(next, a[v], lanes_of(b, v));
      Lanes rounding = sum_[v] - next;
      add_product(rounding, a[v], lanes_of(b, v));
      lost_[v] += rounding;
      sum_[v] = next;
    });
  }
  FELSIC_INLINE void add_to(Line& head, Line& tail) const {
    each([&](int v) { add_exactly(head[v], tail[v], sum_[v] - offset_[v], lost_[v]); });
  }

 private:
  Line offset_;
  Line sum_;
  Line lost_{};
};

/// sums -= tile x, over the tile's first lines.
template <class T, class Factor>
FELSIC_INLINE void subtract(const Tile& tile, int lines, const Multipliers<Factor>& x, Sums& sums) {
  Line bounds{};
#pragma GCC unroll 1
  for (int k = 0; k < lines; ++k) {
    each([&](int v) {
      add_product(bounds[v], tile.modulus[k][v], lanes_of(x.bound[k], v));
      if constexpr (is_complex<T>) add_product(sums.d[v], tile.modulus[k][v], lanes_of(x.size[k], v));
    });
  }
  if constexpr (!is_complex<T>) each([&](int v) { sums.d[v] += bounds[v]; });
  for (int part = 0; part < parts<T>; ++part) {
    OffsetSums products(bounds);
#pragma GCC unroll 1
    for (int k = 0; k < lines; ++k) {
      products.add(tile.re[k], part == 0 ? x.minus_re[k] : x.minus_im[k]);
      if constexpr (is_complex<T>) products.add(tile.im[k], part == 0 ? x.im[k] : x.minus_re[k]);
    }
    products.add_to(sums.head[part], sums.tail[part]);
  }
}

template <class T>
FELSIC_INLINE RowSums<T, 1> row_of(Sums& sums, int i) {
  RowSums<T, 1> row;
  for (int part = 0; part < parts<T>; ++part) {
    row.head[0][part] = elements(sums.head[part])[i];
    row.tail[0][part] = elements(sums.tail[part])[i];
  }
  row.moduli[0] = elements(sums.d)[i];
  return row;
}

/// The sum of all the elements of the lines.
template <class T>
FELSIC_INLINE RowSums<T, 1> total_of(Sums& sums) {
  for (int v = 1; v < tile_rows / lanes; ++v) {
    for (int part = 0; part < parts<T>; ++part)
      add_exactly(sums.head[part][0], sums.tail[part][0], sums.head[part][v], sums.tail[part][v]);
    sums.d[0] += sums.d[v];
  }
  RowSums<T, 1> total = row_of<T>(sums, 0);
  for (int i = 1; i < lanes; ++i) total.merge(row_of<T>(sums, i));
  return total;
}

/// The double-double sums go to `unrounded` if that is not empty, and otherwise the results go to r and d.
template <class T>
struct Results {
  ResidualBlocks<T> blocks;
  Block<RowSums<T, 1>> unrounded;

  FELSIC_INLINE void store(const RowSums<T, 1>& row, Index i, Index j) const {
    if (unrounded.empty())
      row.finish(blocks, i, j);
    else
      unrounded(i, j) = row;
  }
};

/// Sums some rows for some right-hand sides, down A's columns.
template <class T>
FELSIC_VECTORIZED void residual_of_band(ScaledMatrix<T> a, Range rows, Range columns, Results<T> results) {
  const Index tiles = divide_up(rows.size(), tile_rows);
  const Index count = columns.size();
  Tile tile;
  std::array<Multipliers<double>, together> multipliers;
  std::array<Sums, band_tiles * together> sums;
  std::fill_n(sums.begin(), tiles * count, Sums{});
  for (Index first = 0; first < a.block.columns; first += tile_columns) {
    if (first + tile_columns > a.block.columns)
      std::fill_n(multipliers.begin(), count, Multipliers<double>{});
    for (Index j = 0; j < count; ++j) multipliers[j].take(results.blocks, first, columns.begin + j);
    for (Index t = 0; t < tiles; ++t) {
      load(a, rows.begin + t * tile_rows, first, tile);
      for (Index j = 0; j < count; ++j) subtract<T>(tile, tile_columns, multipliers[j], sums[t * count + j]);
    }
  }
  for (Index j = 0; j < count; ++j) {
    for (Index i = 0; i < rows.size(); ++i) {
      results.store(row_of<T>(sums[i / tile_rows * count + j], static_cast<int>(i % tile_rows)),
                    rows.begin + i, columns.begin + j);
    }
  }
}

/// Likewise along A's rows. `multipliers` has those of each right-hand side, for one tile after another.
template <class T>
FELSIC_VECTORIZED void residual_of_rows(ScaledMatrix<T> a, Range rows, Range columns,
                                        const AlignedMultipliers* multipliers, Results<T> results) {
  const Index count = columns.size();
  Tile tile;
  std::array<Sums, together> sums;
  for (Index i = rows.begin; i < rows.end; ++i) {
    std::fill_n(sums.begin(), count, Sums{});
    const AlignedMultipliers* next = multipliers;
    for (Index first = 0; first < a.block.columns; first += tile_elements) {
      const int lines = load_from_row(a, i, first, tile);
      for (Index j = 0; j < count; ++j) subtract<T>(tile, lines, *next++, sums[j]);
    }
    for (Index j = 0; j < count; ++j) results.store(total_of<T>(sums[j]), i, columns.begin + j);
  }
}

template <class T>
void residual_along_rows(ScaledMatrix<T> a, const Results<T>& results) {
  std::vector<AlignedMultipliers> multipliers;
  for (const Range columns : Blocks(results.blocks.x.columns, together)) {
    multipliers.assign(divide_up(a.block.columns, tile_elements) * columns.size(), {});
    auto next = multipliers.begin();
    for (Index first = 0; first < a.block.columns; first += tile_elements) {
      for (Index j = columns.begin; j < columns.end; ++j) (next++)->take(results.blocks, first, j);
    }
    parallel_for(a.block.rows, a.block.columns * columns.size(), [&](Index begin, Index end) {
      residual_of_rows(a, {begin, end}, columns, multipliers.data(), results);
    });
  }
}

template <class T>
void residual(ScaledMatrix<T> a, const Results<T>& results) {
  const bool by_rows = a.block.by_rows();
  if (by_rows && a.block.column_step == 1 && a.block.columns >= 2 * tile_rows)
    return residual_along_rows(a, results);
  // Short rows would not repay the sum at their end. Each is a separate stream of addresses, and the hardware
  // prefetcher follows only a few, so the band is one tile high.
  const Index height = by_rows ? tile_rows : band;
  const Index sides = results.blocks.x.columns;
  parallel_for(a.block.rows, a.block.columns * sides, [&](Index begin, Index end) {
    for (Index i = begin; i < end; i += height) {
      for (const Range columns : Blocks(sides, together))
        residual_of_band(a, {i, smaller<Index>(i + height, end)}, columns, results);
    }
  });
}

template <class T>
struct HostResidual final : ExactResidual<T> {
  void compute(Stream& stream, ScaledMatrix<T> a, const ResidualBlocks<T>& blocks) const override {
    run_on_host(stream, [=] { residual<T>(a, {blocks, {}}); });
  }
};

}  // namespace

template <class T>
void sum_rows_exactly(ScaledMatrix<T> a, In<T> x, In<double> x_moduli, Block<RowSums<T, 1>> sums) {
  residual<T>(a, {{x, x_moduli, {}, {}, {}}, sums});
}

#define FELSIC_INSTANTIATE(T) \
  template void sum_rows_exactly(ScaledMatrix<T>, In<T>, In<double>, Block<RowSums<T, 1>>);
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

void install_residual(DenseKernels& table) { install_in_double<HostResidual>(table); }

}  // namespace felsic::detail::host
