// A thread takes a band of rows. It scales a few columns of the band at a time into a tile that stays in the
// first cache, with real and imaginary parts apart, so that the loop over rows is in vector instructions.
#include <array>

#include "core/host/host_loops.hpp"
#include "dense/double_double.hpp"
#include "dense/host/install.hpp"

namespace felsic::detail::host {
namespace {

constexpr int band = 512;
constexpr int tile_columns = 4;
/// Right-hand sides that share one pass over A.
constexpr int together = 4;

using Line = std::array<double, band>;

struct Tile {
  std::array<Line, tile_columns> re, im, modulus;
};

struct Sums {
  Line head_re, tail_re, head_im, tail_im, d;
};

template <class T>
FELSIC_INLINE void load(const ScaledMatrix<T>& a, Range rows, Index first_column, Tile& tile) {
  for (int k = 0; k < tile_columns; ++k) {
    const Index j = smaller<Index>(first_column + k, a.block.columns - 1);
    for (Index i = 0; i < rows.size(); ++i) {
      const T value = a(rows.begin + i, j);
      tile.re[k][i] = real_part(value);
      if constexpr (is_complex<T>) {
        tile.im[k][i] = imaginary_part(value);
        tile.modulus[k][i] = modest_modulus(value);
      }
    }
  }
}

/// sums -= tile x, for the elements of one column of x from `first`. Those past its end count as zeros.
template <class T>
FELSIC_INLINE void subtract(const Tile& tile, Index height, const ResidualBlocks<T>& one, Index first,
                            Sums& sums) {
  std::array<T, tile_columns> minus_x{};
  std::array<double, tile_columns> size{};
  for (int k = 0; k < tile_columns && first + k < one.x.rows; ++k) {
    minus_x[k] = -one.x(first + k, 0);
    size[k] = std::fabs(one.x_moduli(first + k, 0));
  }
  for (Index i = 0; i < height; ++i) {
#pragma GCC unroll 4
    for (int k = 0; k < tile_columns; ++k) {
      add_product_exactly(sums.head_re[i], sums.tail_re[i], tile.re[k][i], real_part(minus_x[k]));
      if constexpr (is_complex<T>) {
        add_product_exactly(sums.head_re[i], sums.tail_re[i], tile.im[k][i], -minus_x[k].im);
        add_product_exactly(sums.head_im[i], sums.tail_im[i], tile.re[k][i], minus_x[k].im);
        add_product_exactly(sums.head_im[i], sums.tail_im[i], tile.im[k][i], minus_x[k].re);
      }
      sums.d[i] = std::fma(is_complex<T> ? tile.modulus[k][i] : std::fabs(tile.re[k][i]), size[k], sums.d[i]);
    }
  }
}

template <class T>
FELSIC_VECTORIZED void residual_of_band(ScaledMatrix<T> a, Range rows, ResidualBlocks<T> blocks) {
  Tile tile;
  std::array<Sums, together> sums{};
  for (Index first = 0; first < a.block.columns; first += tile_columns) {
    load(a, rows, first, tile);
    for (Index j = 0; j < blocks.r.columns; ++j) {
      subtract(tile, rows.size(), blocks.columns_in({j, j + 1}), first, sums[j]);
    }
  }
  for (Index j = 0; j < blocks.r.columns; ++j) {
    Sums& sum = sums[j];
    for (Index i = 0; i < rows.size(); ++i) {
      const T b = blocks.b(rows.begin + i, j);
      add_exactly(sum.head_re[i], sum.tail_re[i], real_part(b), 0);
      T r = sum.head_re[i] + sum.tail_re[i];
      if constexpr (is_complex<T>) {
        add_exactly(sum.head_im[i], sum.tail_im[i], b.im, 0);
        r.im = sum.head_im[i] + sum.tail_im[i];
      }
      blocks.r(rows.begin + i, j) = r;
      blocks.d(rows.begin + i, j) = sum.d[i] + modulus(b);
    }
  }
}

template <class T>
struct HostResidual final : ExactResidual<T> {
  void compute(Stream& stream, ScaledMatrix<T> a, const ResidualBlocks<T>& blocks) const override {
    run_on_host(stream, [=] {
      parallel_for(a.block.rows, a.block.columns * blocks.r.columns, [&](Index begin, Index end) {
        for (Index i = begin; i < end; i += band) {
          for (Index j = 0; j < blocks.r.columns; j += together) {
            residual_of_band(a, {i, smaller<Index>(i + band, end)},
                             blocks.columns_in({j, smaller<Index>(j + together, blocks.r.columns)}));
          }
        }
      });
    });
  }
};

}  // namespace

void install_residual(DenseKernels& table) { install_in_double<HostResidual>(table); }

}  // namespace felsic::detail::host
