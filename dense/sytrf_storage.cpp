#include "dense/sytrf_storage.hpp"

#include "core/require.hpp"
#include "dense/survey.hpp"

namespace felsic::detail {
namespace {

/// The swaps that one call of `swap_rows` makes. A column makes those of its own group one by one, so a
/// larger group has fewer launches but more serial work.
constexpr Index swap_group = 64;

/// Takes a row's number, counted from 1, to its number in pivot order, and back.
Index renumbered(Uplo uplo, Index n, Index number) { return uplo == Uplo::lower ? number : n + 1 - number; }

template <class T>
Block<T> subdiagonal_square(Block<T> a) {
  return a({1, a.rows}, {0, a.rows - 1});
}

/// Adds D's subdiagonal to L's, which is zero within a block, or takes it away.
template <class T>
void add_below(Stream& stream, T sign, const T* below, Block<T> factors) {
  if (factors.rows < 2) return;
  kernels<Auxiliary<T>>(stream).combine(stream, sign, column_at(below, factors.rows - 1), T(1),
                                        subdiagonal_square(factors).diagonal());
}

/// Applies to each column of L all the swaps after its block, or undoes them.
template <class T>
void apply_later_swaps(Stream& stream, Block<T> l, const int* swaps, const T* below, bool backwards) {
  const auto within_groups = [&] {
    kernels<Auxiliary<T>>(stream).swap_after_blocks(stream, l, swaps, below, swap_group, backwards);
  };
  if (!backwards) within_groups();
  const Blocks groups(l.rows, swap_group);
  for (Index step = 1; step < groups.count(); ++step) {
    const Range group = groups[backwards ? groups.count() - step : step];
    // The column just before a group counts as the group's own, since a block of order 2 may begin there.
    kernels<Pivoting<T>>(stream).swap_rows(stream, l({group.begin, l.rows}, {0, group.begin - 1}),
                                           {swaps + group.begin, group.size(), group.begin + 1}, backwards);
  }
  if (backwards) within_groups();
}

}  // namespace

BlockPivots BlockPivots::from_lapack(Uplo uplo, std::span<const int> pivots) {
  const Index n = std::ssize(pivots);
  BlockPivots result{std::vector<int>(n), std::vector<bool>(n)};
  for (Index k = 0; k < n; ++k) {
    const Index row = renumbered(uplo, n, k + 1);
    const Index pivot = pivots[row - 1];
    if (pivot < 0) {
      require(k + 1 < n && pivots[renumbered(uplo, n, k + 2) - 1] == pivot,
              "pivots holds {} in row {}, and must hold a negative number in both rows of a block", pivot,
              row);
      result.begins_pair[k] = true;
      result.swaps[k] = static_cast<int>(k + 1);
      ++k;
    }
    const Index other = renumbered(uplo, n, std::abs(pivot));
    const Index own = renumbered(uplo, n, k + 1);
    require(other > k && other <= n, "pivots holds {} in row {}, and must name a row from {} to {} there",
            pivot, row, uplo == Uplo::lower ? own : 1, uplo == Uplo::lower ? n : own);
    result.swaps[k] = static_cast<int>(other);
  }
  return result;
}

std::vector<int> BlockPivots::to_lapack(Uplo uplo) const {
  const Index n = std::ssize(swaps);
  std::vector<int> pivots(n);
  for (Index k = 0; k < n; ++k) {
    const bool is_paired = begins_pair[k] || (k > 0 && begins_pair[k - 1]);
    const Index other = renumbered(uplo, n, swaps[begins_pair[k] ? k + 1 : k]);
    pivots[renumbered(uplo, n, k + 1) - 1] = static_cast<int>(is_paired ? -other : other);
  }
  return pivots;
}

template <class T>
std::vector<T> below_of_pairs(Stream& stream, In<T> factors, const BlockPivots& pivots) {
  std::vector<T> below;
  if (factors.rows > 1) below = Survey<T>(stream).diagonal(subdiagonal_square(factors));
  below.resize(factors.rows);
  for (Index k = 0; k < factors.rows; ++k) {
    if (!pivots.begins_pair[k]) below[k] = 0;
  }
  return below;
}

template <class T>
void to_sytrf_storage(Stream& stream, Block<T> factors, const int* swaps, const T* below) {
  apply_later_swaps(stream, factors, swaps, below, true);
  add_below(stream, T(1), below, factors);
}

template <class T>
void from_sytrf_storage(Stream& stream, Block<T> factors, const int* swaps, const T* below) {
  add_below(stream, T(-1), below, factors);
  apply_later_swaps(stream, factors, swaps, below, false);
}

#define FELSIC_INSTANTIATE(T)                                 \
  template decltype(below_of_pairs<T>) below_of_pairs<T>;     \
  template decltype(to_sytrf_storage<T>) to_sytrf_storage<T>; \
  template decltype(from_sytrf_storage<T>) from_sytrf_storage<T>;
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
