// Triangular solves by tiles, X(i) = L(i, i)⁻¹ (B(i) - Σ L(i, k) X(k)) over k < i. A large triangle takes one
// launch, in which each thread block waits for the results of those above it, as in Hogg (2013).
//
// The time is that of the chain of diagonal tiles. So a block inverts its tile while it waits, and then needs
// only a product. Such an answer is kept if its residual is as small as substitution's would be.
//
// Only forward substitution is written out. An upper triangle becomes a lower one when its rows and columns
// are reversed, by negative strides.
#include "core/cuda/launch.cuh"
#include "dense/cuda/install.hpp"
#include "dense/cuda/tile_solve.hpp"
#include "dense/double_double.hpp"

namespace felsic::detail::gpu {
namespace {

constexpr int threads = 256;
constexpr int warps = threads / warp_size;
/// Right-hand sides that share each element read from the triangle.
constexpr int together = 4;

template <class T>
constexpr int rows_per_lane = sizeof(T) <= 8 ? 2 : 1;
/// The order of a tile.
template <class T>
constexpr int side = rows_per_lane<T> * warp_size;

/// One tile of a right-hand side in a warp's registers. Lane l holds row l, and row l + 32 if the tile has
/// 64.
template <class T>
using WarpColumn = std::array<T, rows_per_lane<T>>;

/// A diagonal tile in shared memory, stored by columns. Its diagonal holds reciprocals, so that substitution
/// need not divide.
template <class T>
struct DiagonalTile {
  static constexpr int pitch = side<T> + 1;
  SharedArray<T, pitch * side<T>> elements;
  SharedArray<T, side<T>> diagonal;

  __device__ void load(Operand<T> a, bool unit_diagonal) {
    const bool by_rows = a.block.by_rows();
    std::array<T, side<T> * side<T> / threads> values;
    const auto for_each_element = [&](auto&& action) {
#pragma unroll
      for (int k = 0; k < side<T> * side<T> / threads; ++k) {
        const int along = static_cast<int>(threadIdx.x) % side<T>;
        const int across = (static_cast<int>(threadIdx.x) + k * threads) / side<T>;
        action(values[k], by_rows ? across : along, by_rows ? along : across);
      }
    };
    for_each_element([&](T& value, int i, int j) { value = i < a.block.rows && j < i ? a(i, j) : T(0); });
    const int t = static_cast<int>(threadIdx.x);
    if (t < side<T>) {
      diagonal[t] = unit_diagonal || t >= a.block.rows ? T(1) : a(t, t);
      elements[t * pitch + t] = reciprocal(diagonal[t]);
    }
    for_each_element([&](T value, int i, int j) {
      if (i != j) elements[j * pitch + i] = value;
    });
  }

  /// Forward substitution within one warp. A warp shuffle takes as long as six multiplications, so four rows
  /// are broadcast at once, and every lane solves their 4 × 4 triangle redundantly.
  template <std::size_t Columns>
  __device__ void solve(int rows, std::array<WarpColumn<T>, Columns>& x) {
    constexpr int few = 4;
#pragma unroll
    for (int half = 0; half < rows_per_lane<T>; ++half) {
      const int steps = smaller(warp_size, rows - half * warp_size);
#pragma unroll 2
      for (int owner = 0; owner < steps; owner += few) {
        const T* columns = &elements[(half * warp_size + owner) * pitch + half * warp_size];
#pragma unroll
        for (WarpColumn<T>& one : x) {
          std::array<T, few> solved;
#pragma unroll
          for (int k = 0; k < few; ++k) solved[k] = from_lane(one[half], owner + k);
#pragma unroll
          for (int k = 0; k < few; ++k) {
            const T* column = columns + k * pitch;
            solved[k] = solved[k] * column[owner + k];
#pragma unroll
            for (int i = k + 1; i < few; ++i)
              solved[i] = minus_product(solved[i], column[owner + i], solved[k]);
            const T next = minus_product(one[half], column[lane_index()], solved[k]);
            one[half] = lane_index() > owner + k ? next : lane_index() == owner + k ? solved[k] : one[half];
            if (half + 1 < rows_per_lane<T>)
              one.back() = minus_product(one.back(), column[warp_size + lane_index()], solved[k]);
          }
        }
      }
    }
  }

  /// Puts the transpose of the inverse above the diagonal, where `solve` takes no value from.
  __device__ void invert() {
    constexpr int each = side<T> / warps;
    std::array<WarpColumn<T>, each> columns;
    const auto for_each_element = [&](auto&& action) {
#pragma unroll
      for (int c = 0; c < each; ++c) {
#pragma unroll
        for (int half = 0; half < rows_per_lane<T>; ++half)
          action(columns[c][half], half * warp_size + lane_index(), warp_index() * each + c);
      }
    };
    for_each_element([](T& value, int i, int j) { value = T(i == j ? 1 : 0); });
    __syncthreads();
    solve(side<T>, columns);
    __syncthreads();
    for_each_element([&](T value, int i, int j) {
      if (i > j) elements[i * pitch + j] = value;
    });
  }
};

/// `Parts` lanes of a warp that share some rows of a tile. If they are `Spread`, neighbouring lanes have
/// neighbouring rows and the same columns.
template <int Parts, bool Spread>
struct Team {
  static constexpr int in_warp = warp_size / Parts;

  __device__ static int number() {
    return warp_index() * in_warp + (Spread ? lane_index() % in_warp : lane_index() / Parts);
  }
  __device__ static int part() { return Spread ? lane_index() / in_warp : lane_index() % Parts; }
  template <class T>
  __device__ static T sum(T value) {
#pragma unroll
    for (int apart = Parts / 2; apart > 0; apart /= 2)
      value += from_lane(value, lane_index() ^ (Spread ? apart * in_warp : apart));
    return value;
  }
};

/// An inverted diagonal tile in registers, with a team to each row. A thread's columns are runs of 32 bytes.
template <class T>
class InvertedTile {
 public:
  static constexpr int sharers = threads / side<T>;
  using Row = Team<sharers, true>;
  __device__ static int row() { return Row::number(); }

  __device__ explicit InvertedTile(DiagonalTile<T>& tile) {
    constexpr int pitch = DiagonalTile<T>::pitch;
#pragma unroll
    for (int q = 0; q < each; ++q) {
      const int k = column(q);
      const T in_row = tile.elements[k * pitch + row()];
      const T in_inverse = tile.elements[row() * pitch + k];
      triangle_[q] = k < row() ? in_row : k == row() ? tile.diagonal[k] : T(0);
      inverse_[q] = k <= row() ? in_inverse : T(0);
    }
  }

  /// This row of L⁻¹ b.
  __device__ T solve(const T* b) const {
    std::array<T, 2> sums{};
#pragma unroll
    for (int q = 0; q < each; ++q) sums[q % 2] += inverse_[q] * b[column(q)];
    return Row::sum(sums[0] + sums[1]);
  }

  /// Whether this row of L x = b has a componentwise backward error of a few roundings.
  __device__ bool is_stable(const T* x, const T* b) const {
    constexpr Real<T> stable_error = 4 * std::numeric_limits<Real<T>>::epsilon();
    std::array<T, 2> sums{};
    std::array<Real<T>, 2> terms{};
#pragma unroll
    for (int q = 0; q < each; ++q) {
      sums[q % 2] += triangle_[q] * x[column(q)];
      terms[q % 2] += taxicab(triangle_[q]) * taxicab(x[column(q)]);
    }
    const Real<T> residual = taxicab(b[row()] - Row::sum(sums[0] + sums[1]));
    const Real<T> bound = stable_error * Row::sum(terms[0] + terms[1]);
    return residual <= bound && bound <= std::numeric_limits<Real<T>>::max();
  }

 private:
  static constexpr int each = side<T> / sharers;

  __device__ static int column(int q) {
    constexpr int run = 32 / sizeof(T);
    return Row::part() * run + q % run + q / run * sharers * run;
  }

  std::array<T, each> triangle_;
  std::array<T, each> inverse_;
};

/// For a triangle of one tile. Every thread block loads the tile into shared memory, and each warp holds and
/// solves `Columns` columns of B.
template <class T, int Columns>
__global__ void __launch_bounds__(threads) solve_tile(Operand<T> a, bool unit_diagonal, Block<T> b) {
  __shared__ DiagonalTile<T> tile;
  await_previous_kernel();
  std::array<WarpColumn<T>, Columns> x{};
  const Index first = (Index{blockIdx.x} * warps + warp_index()) * Columns;
  const auto for_each_element = [&](auto&& action) {
#pragma unroll
    for (int j = 0; j < Columns; ++j) {
#pragma unroll
      for (int half = 0; half < rows_per_lane<T>; ++half) {
        const int i = half * warp_size + lane_index();
        if (i < b.rows && first + j < b.columns) action(x[j][half], b(i, first + j));
      }
    }
  };
  for_each_element([](T& held, T stored) { held = stored; });
  tile.load(a, unit_diagonal);
  __syncthreads();
  if (first < b.columns) tile.solve(static_cast<int>(b.rows), x);
  for_each_element([](T held, T& stored) { stored = held; });
}

/// How the threads of a block divide an off-diagonal tile, so that loads are coalesced in either storage
/// order. A thread takes `rows` adjacent rows, and every `parts`-th column of them.
template <class T, bool ByRows>
struct Share {
  static constexpr int parts = ByRows ? 8 : threads / side<T>;
  static constexpr int rows = side<T> * parts / threads;
  static constexpr int columns = side<T> / parts;
  using Rows = Team<parts, !ByRows>;

  __device__ static int part() { return Rows::part(); }
  __device__ static int first_row() { return Rows::number() * rows; }
};

/// A long sum. In single precision its plain rounding would be larger than that of the factors, and would
/// cost steps of refinement, so there it is compensated.
template <class T>
struct LongSum {
  T head = 0;
  T tail = 0;

  __device__ void add(T term) {
    if constexpr (std::is_same_v<T, Single<T>>)
      add_exactly(head, tail, term, T(0));
    else
      head += term;
  }
  /// An overflow makes the tail NaN, and must show as the infinity that it is.
  [[nodiscard]] __device__ T value() const { return tail == tail ? head + tail : head; }
};

__device__ void prefetch(const void* address) { asm volatile("prefetch.global.L2 [%0];" : : "l"(address)); }

/// sums -= A x for the whole tiles of a band of rows, each as soon as its part of x has been posted.
template <class T, bool ByRows, int Columns, class Sums>
__device__ void subtract_band(In<T> band, bool conjugated, const Mailbox& mail, Index first_value,
                              int columns, Sums& sums) {
  using Own = Share<T, ByRows>;
  __shared__ std::array<SharedArray<T, side<T> * Columns>, 2> inbox;
  const int t = static_cast<int>(threadIdx.x);
  const int tiles = static_cast<int>(band.columns / side<T>);
  // A tile's columns are taken in the order of memory, so that their offsets are constants.
  const bool reversed = ByRows && band.column_step < 0;
  const Index apart = Own::parts * (ByRows ? 1 : band.column_step);
  const int place = reversed ? side<T> - 1 - t % side<T> : t % side<T>;
  std::array<const T*, Own::rows> rows;
#pragma unroll
  for (int r = 0; r < Own::rows; ++r) {
    rows[r] = &band(smaller<Index>(Own::first_row() + r, band.rows - 1),
                    reversed ? side<T> - 1 - Own::part() : Own::part());
  }
  for (int tile = 0; tile < tiles; ++tile) {
    std::array<std::array<T, Own::columns>, Own::rows> elements;
#pragma unroll
    for (int r = 0; r < Own::rows; ++r) {
#pragma unroll
      for (int k = 0; k < Own::columns; ++k) elements[r][k] = conjugate_if(conjugated, rows[r][k * apart]);
      rows[r] += side<T> * band.column_step;
      // A tile must take less time here than the latency of memory, so one further on is sent to the cache.
      if (tile + 2 < tiles)
        prefetch(rows[r] + side<T> * band.column_step + lane_index() % Own::columns * apart);
    }
    auto& x = inbox[tile % 2];
    if (t < side<T> * Columns) {
      // A block that is still far from its diagonal tile polls less often, which leaves the memory system to
      // the block on the critical path.
      const unsigned pause = tiles - tile > 2 ? 400 : 0;
      const Index value = first_value + Index{tile} * side<T> * Columns + t;
      x[place * Columns + t / side<T>] =
          t < side<T> * columns ? collect_value<T>(mail, value, 0, pause) : T(0);
    }
    __syncthreads();
    std::array<std::array<T, Own::rows>, Columns> of_tile{};
#pragma unroll
    for (int k = 0; k < Own::columns; ++k) {
#pragma unroll
      for (int j = 0; j < Columns; ++j) {
        const T value = x[(k * Own::parts + Own::part()) * Columns + j];
#pragma unroll
        for (int r = 0; r < Own::rows; ++r)
          of_tile[j][r] = minus_product(of_tile[j][r], elements[r][k], value);
      }
    }
#pragma unroll
    for (int j = 0; j < Columns; ++j) {
#pragma unroll
      for (int r = 0; r < Own::rows; ++r) sums[j][r].add(of_tile[j][r]);
    }
  }
}

/// For a larger triangle, in one launch. A thread block takes one band of rows for a group of right-hand
/// sides. It subtracts the tiles to the left of its diagonal, solves with the diagonal tile, and posts its
/// part of X to the bands below. An atomic ticket assigns bands in the order that blocks start, so a block
/// waits only for blocks that have started, and cannot deadlock.
template <class T, bool ByRows, int Columns>
__global__ void __launch_bounds__(threads, sizeof(T) == 8 ? 1 : 2)
    solve_chain(In<T> a, bool conjugated, bool unit_diagonal, Block<T> all, Mailbox mail, unsigned* tickets) {
  using Own = Share<T, ByRows>;
  __shared__ DiagonalTile<T> tile;
  __shared__ std::array<SharedArray<T, side<T>>, Columns> remainders;
  __shared__ std::array<SharedArray<T, side<T>>, Columns> answers;
  __shared__ unsigned ticket;
  await_previous_kernel();
  if (threadIdx.x == 0) ticket = atomicInc(tickets, gridDim.x - 1);
  __syncthreads();
  const auto groups = static_cast<unsigned>(divide_up(all.columns, Columns));
  const Index group = ticket % groups;
  const Index first_row = Index{ticket / groups} * side<T>;
  const Range rows{first_row, smaller(first_row + side<T>, a.rows)};
  const Block<T> b = all(rows, {group * Columns, smaller((group + 1) * Columns, all.columns)});
  const Index first_value = group * round_up(a.rows, side<T>) * Columns;
  tile.load({a(rows, rows), conjugated}, unit_diagonal);
  // The first bands have no time to spare for an inverse.
  constexpr int waiting_bands = 4;
  const bool inverts = first_row >= waiting_bands * side<T>;
  if (inverts) tile.invert();
  __syncthreads();
  const InvertedTile<T> inverted(tile);

  std::array<std::array<LongSum<T>, Own::rows>, Columns> sums;
  const auto for_each_sum = [&](auto&& action) {
#pragma unroll
    for (int j = 0; j < Columns; ++j) {
#pragma unroll
      for (int r = 0; r < Own::rows; ++r) action(sums[j][r], Own::first_row() + r, j);
    }
  };
  for_each_sum([&](LongSum<T>& sum, int i, int j) {
    if (Own::part() == 0 && i < b.rows && j < b.columns) sum.head = b(i, j);
  });
  subtract_band<T, ByRows, Columns>(a(rows, {0, first_row}), conjugated, mail, first_value,
                                    static_cast<int>(b.columns), sums);
  for_each_sum([&](const LongSum<T>& sum, int i, int j) { remainders[j][i] = Own::Rows::sum(sum.value()); });
  __syncthreads();

  const auto finish = [&](int i, int j, T value) {
    post_value(mail, first_value + first_row * Columns + j * side<T> + i, 0, value);
    if (i < b.rows) b(i, j) = value;
  };
  if (inverts) {
    const int i = InvertedTile<T>::row();
#pragma unroll
    for (int j = 0; j < Columns; ++j) answers[j][i] = inverted.solve(&remainders[j][0]);
    __syncthreads();
    bool is_stable = true;
#pragma unroll
    for (int j = 0; j < Columns; ++j) is_stable &= inverted.is_stable(&answers[j][0], &remainders[j][0]);
    if (__syncthreads_and(is_stable) != 0) {
      const int j = static_cast<int>(threadIdx.x) / side<T>;
      const int own = static_cast<int>(threadIdx.x) % side<T>;
      if (j < b.columns) finish(own, j, answers[j][own]);
      return;
    }
  }
  if (warp_index() >= b.columns) return;
  std::array<WarpColumn<T>, 1> x;
#pragma unroll
  for (int half = 0; half < rows_per_lane<T>; ++half)
    x[0][half] = remainders[warp_index()][half * warp_size + lane_index()];
  tile.solve(static_cast<int>(b.rows), x);
#pragma unroll
  for (int half = 0; half < rows_per_lane<T>; ++half)
    finish(half * warp_size + lane_index(), warp_index(), x[0][half]);
}

template <int Columns, class T>
void launch_chain(Stream& stream, Operand<T> a, bool unit_diagonal, Block<T> b) {
  const Index blocks = divide_up(b.rows, side<T>) * divide_up(b.columns, Columns);
  const Mailbox mail = cuda(stream).mailbox(blocks * side<T> * Columns * words_in<T>, 1);
  launch(stream, early({blocks, threads}),
         a.block.by_rows() ? solve_chain<T, true, Columns> : solve_chain<T, false, Columns>, a.block,
         a.conjugated, unit_diagonal, b, mail, cuda(stream).counters(1));
}

template <class T>
Block<T> upside_down(Block<T> a) {
  return {&a(a.rows - 1, 0), a.rows, a.columns, -a.row_step, a.column_step, a.by_rows()};
}

template <class T>
struct CudaSubstitution final : Substitution<T> {
  void solve(Stream& stream, Triangle<T> triangle, Block<T> b) const override {
    if (b.empty()) return;
    In<T> a = triangle.block;
    if (!triangle.is_lower) {
      a = upside_down(upside_down(a).transposed()).transposed();
      b = upside_down(b);
    }
    // The kernels here have the shorter latency, and the tile algorithm has the more flops a second.
    constexpr Index most_elements = 1 << 16;
    if (b.columns > stream.backend().tuning.triangle_columns && b.rows * b.columns > most_elements)
      return substitute_by_tiles(stream, {a, triangle.conjugated}, triangle.unit_diagonal, b);
    if (b.rows <= side<T>) {
      // While B has few columns, each gets a warp of its own, which finishes sooner.
      const bool few = b.columns <= warps * warp_size;
      return launch(stream, early({divide_up(b.columns, warps * (few ? 1 : together)), threads}),
                    few ? solve_tile<T, 1> : solve_tile<T, together>, Operand<T>(a, triangle.conjugated),
                    triangle.unit_diagonal, b);
    }
    // Two columns are the usual case: one right-hand side, and the column with which iterative refinement
    // tests for singularity.
    (b.columns == 1 ? launch_chain<1, T>
     : b.columns == 2
         ? launch_chain<2, T>
         : launch_chain<together, T>)(stream, {a, triangle.conjugated}, triangle.unit_diagonal, b);
  }
};

}  // namespace

void install_substitution(DenseKernels& table) { install_in_each_precision<CudaSubstitution>(table); }

}  // namespace felsic::detail::gpu
