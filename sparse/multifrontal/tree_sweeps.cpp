#include "sparse/multifrontal/tree_sweeps.hpp"

#include <numeric>

#include "core/progress.hpp"
#include "dense/kernels.hpp"
#include "sparse/multifrontal/kernels.hpp"

namespace felsic::detail {
namespace {

/// The most right-hand sides that go through the tree together, which bounds the workspace.
constexpr Index sweep_columns = 64;

int strips_in(int rows) { return static_cast<int>(divide_up(rows, strip_rows)); }

/// Lists the strips in the order of the sweep downwards, and then in that of the sweep upwards. Returns the
/// number of the former.
///
/// A strip's height is the length of the chain of dependent strips between it and its root. Going by height
/// puts those that can run at the same time next to each other, and starts the longest chains first.
Index list_strips(std::span<const Front> fronts, std::vector<Tile>& strips) {
  std::vector<int> bases(fronts.size());
  int top = 0;
  for (Index f = std::ssize(fronts) - 1; f >= 0; --f) {
    const int above = bases[f] + strips_in(fronts[f].pivots) + 1;
    for (int child = fronts[f].first_child; child != no_front; child = fronts[child].next_sibling)
      bases[child] = above;
    top = larger(top, above);
  }
  const auto for_each_strip = [&](const auto& visit) {
    for (int f = 0; f < std::ssize(fronts); ++f) {
      const int with_pivots = strips_in(fronts[f].pivots);
      for (int k = 0; k < strips_in(fronts[f].order()); ++k) {
        const int height = bases[f] + larger(with_pivots - k, 0);
        if (k < with_pivots) visit(Tile{f, k * strip_rows}, height);
        visit(Tile{f, k * strip_rows}, 2 * top - 1 - height);
      }
    }
  };
  std::vector<Index> next(2 * top + 1);
  for_each_strip([&](Tile /*strip*/, int key) { ++next[key + 1]; });
  std::partial_sum(next.begin(), next.end(), next.begin());
  const Index downward = next[top];
  strips.resize(next.back());
  for_each_strip([&](Tile strip, int key) { strips[next[key]++] = strip; });
  return downward;
}

}  // namespace

template <class T>
TreeSweeps<T>::TreeSweeps(Stream& stream, std::span<const Front> fronts, const DeviceTree& tree)
    : stream_(&stream), strips_(stream), links_(stream), x_(stream) {
  const Index order = fronts.empty() ? 0 : fronts.back().pivot_indices().end;
  rows_ = order + (fronts.empty() ? 0 : fronts.back().rows().end);
  Index* links = links_.array(2 * rows_);
  contributors_ = {.first = links, .next = links + rows_};
  direct_kernels<FrontAssembly<T>>(stream).link_contributors(stream, tree, std::ssize(fronts), order,
                                                             contributors_);
  std::vector<Tile> strips;
  const Index downward = list_strips(fronts, strips);
  downward_ = {strips_.upload(strips), downward};
  upward_ = {strips_.data() + downward, std::ssize(strips) - downward};
}

template <class T>
double TreeSweeps<T>::bytes_for(Index order, Index listed_rows, Index fronts) {
  const Index strips = 2 * fronts + (2 * order + listed_rows) / strip_rows;
  // Refinement adds a column that tests for singularity.
  return static_cast<double>(order + listed_rows) * (2 * sizeof(T) + 2 * sizeof(Index)) +
         static_cast<double>(strips) * sizeof(Tile);
}

template <class T>
void TreeSweeps<T>::solve(const Sweep<T>& forward, const Sweep<T>& back, Block<T> b) {
  for (const Range columns : Blocks(b.columns, sweep_columns)) {
    const Block<T> x = x_.aligned(rows_, columns.size());
    run(forward, false, b.columns_in(columns), x);
    if (has_block_diagonal(forward.fronts.kind))
      direct_kernels<FrontAssembly<T>>(*stream_).divide_by_d(*stream_, forward.fronts,
                                                             x.rows_in({0, b.rows}));
    run(back, false, x.rows_in({0, b.rows}), b.columns_in(columns));
  }
}

template <class T>
void TreeSweeps<T>::apply(const Sweep<T>& half, bool multiplies, Block<T> b) {
  for (const Range columns : Blocks(b.columns, sweep_columns)) {
    const Block<T> x = x_.aligned(half.upwards ? rows_ : b.rows, columns.size());
    run(half, multiplies, b.columns_in(columns), x);
    kernels<Elementwise<T>>(*stream_).copy(*stream_, x.rows_in({0, b.rows}), b.columns_in(columns), false);
  }
}

template <class T>
void TreeSweeps<T>::run(Sweep<T> half, bool multiplies, In<T> b, Block<T> x) {
  Monitor::checkpoint();
  half.x = x;
  direct_kernels<StripSolving<T>>(*stream_).sweep(*stream_, {half, b, contributors_, multiplies},
                                                  half.upwards ? upward_ : downward_);
}

#define FELSIC_INSTANTIATE(T) template class TreeSweeps<T>;
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
