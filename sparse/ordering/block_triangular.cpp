// The block triangular form (Duff and Reid, "An implementation of Tarjan's algorithm for the block
// triangularization of a matrix", 1978). Unknown j depends on each unknown in the row that is matched to it.
// The diagonal blocks are the strongly connected components of that graph, and a depth-first search finishes
// each after all that it depends on (Tarjan, 1972). A singleton is a block of one.
#include "sparse/ordering/block_triangular.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>

#include "core/host/host_loops.hpp"
#include "core/progress.hpp"

namespace felsic::detail {
namespace {

/// Returns the sum of `measure(rows)` over pieces of A's rows, which are taken in parallel.
template <class Measure>
std::uint64_t sum_over_rows(const Pattern& a, Index cost_of_row, const Measure& measure) {
  std::atomic<std::uint64_t> sum = 0;
  parallel_for(a.rows, cost_of_row, [&](Index begin, Index end) { sum += measure(Range{begin, end}); });
  return sum;
}

/// A hash of an index, which vectorizes.
FELSIC_INLINE std::uint32_t scrambled(std::uint32_t index) {
  index = (index + 1) * 0x9e3779b1U;
  return (index ^ index >> 15) * 0x85ebca77U;
}

/// These rows' part of xᵀ P y - yᵀ P x modulo 2³², for the pattern P, x(i) = i and a hashed y. The whole is
/// zero if P is symmetric, and otherwise only by a rare chance (Freivalds, 1977), which would cost fill and
/// no accuracy. It reads the indices once and in order, whereas a search for mirror images would jump about.
FELSIC_VECTORIZED std::uint32_t skew_fingerprint(Pattern a, Range rows) {
  std::uint32_t sum = 0;
  for (Index i = rows.begin; i < rows.end; ++i) {
    std::uint32_t x = 0;
    std::uint32_t y = 0;
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      x += a.indices[k];
      y += scrambled(a.indices[k]);
    }
    sum += static_cast<std::uint32_t>(i) * y - scrambled(i) * x;
  }
  return sum;
}

bool has_symmetric_pattern(const Pattern& a) {
  const auto fingerprint = [&](Range rows) { return skew_fingerprint(a, rows); };
  return static_cast<std::uint32_t>(sum_over_rows(a, a.entries / a.rows + 1, fingerprint)) == 0;
}

/// Whether every row but the first has an entry left of the diagonal, and every column but the first has one
/// above it. Then a path leads from each unknown to the first and back. Most meshes are numbered so.
bool is_linked_through_first(const Pattern& a) {
  const auto unlinked_rows = [&](Range rows) {
    std::uint64_t count = 0;
    for (Index i = larger<Index>(rows.begin, 1); i < rows.end; ++i)
      count += a.offsets[i] == a.offsets[i + 1] || a.indices[a.offsets[i]] >= i ? 1 : 0;
    return count;
  };
  if (sum_over_rows(a, 4, unlinked_rows) > 0) return false;
  std::vector<std::atomic<bool>> is_linked(a.rows);
  sum_over_rows(a, a.entries / a.rows + 1, [&](Range rows) {
    for (Index i = rows.begin; i < rows.end; ++i) {
      for (int k = a.offsets[i + 1] - 1; k >= a.offsets[i] && a.indices[k] > i; --k) {
        std::atomic<bool>& flag = is_linked[a.indices[k]];
        if (!flag.load(std::memory_order_relaxed)) flag.store(true, std::memory_order_relaxed);
      }
    }
    return 0;
  });
  return std::all_of(is_linked.begin() + 1, is_linked.end(), std::identity());
}

}  // namespace

bool may_be_reducible(const Pattern& a, std::span<const int> matched) {
  if (a.rows < 2) return false;
  const auto count_moved = [&](int most_entries) {
    return sum_over_rows(a, 4, [&](Range rows) {
      std::uint64_t count = 0;
      for (Index i = rows.begin; i < rows.end; ++i)
        count += matched[i] != i && a.offsets[i + 1] - a.offsets[i] <= most_entries ? 1 : 0;
      return count;
    });
  };
  if (has_symmetric_pattern(a)) return count_moved(1) > 0;
  return count_moved(a.columns) > 0 || !is_linked_through_first(a);
}

BlockTriangularForm block_triangular_form(const Pattern& a, std::span<const int> row_of_column) {
  constexpr int unseen = 0;
  constexpr int finished = std::numeric_limits<int>::max();
  constexpr int checkpoint_period = 1 << 16;
  struct Visit {
    int column;
    int next_entry;
    /// The least rank that the search from here has met among the waiting columns.
    int lowest;
  };

  BlockTriangularForm form{.columns = {}, .starts = {0}, .block_of_column = std::vector<int>(a.rows)};
  form.columns.reserve(a.rows);
  // The columns that have been seen and are in no block yet. The rank of one is 1 + its place here.
  std::vector<int> waiting;
  std::vector<int> ranks(a.rows, unseen);
  std::vector<Visit> path;
  int seen = 0;
  const auto enter = [&](int column) {
    if (++seen % checkpoint_period == 0) Monitor::checkpoint();
    waiting.push_back(column);
    ranks[column] = static_cast<int>(waiting.size());
    return Visit{column, a.offsets[row_of_column[column]], ranks[column]};
  };
  const auto close_block = [&](int first_rank) {
    for (const int column : std::span(waiting).subspan(first_rank - 1)) {
      ranks[column] = finished;
      form.block_of_column[column] = form.blocks();
      form.columns.push_back(column);
    }
    waiting.resize(first_rank - 1);
    form.starts.push_back(static_cast<int>(form.columns.size()));
  };

  for (int root = 0; root < a.rows; ++root) {
    if (ranks[root] != unseen) continue;
    for (Visit visit = enter(root);;) {
      const int end = a.offsets[row_of_column[visit.column] + 1];
      for (; visit.next_entry < end && ranks[a.indices[visit.next_entry]] != unseen; ++visit.next_entry)
        visit.lowest = smaller(visit.lowest, ranks[a.indices[visit.next_entry]]);
      if (visit.next_entry < end) {
        path.push_back(visit);
        visit = enter(a.indices[visit.next_entry]);
        continue;
      }
      if (visit.lowest == ranks[visit.column]) close_block(visit.lowest);
      if (path.empty()) break;
      path.back().lowest = smaller(path.back().lowest, visit.lowest);
      visit = path.back();
      path.pop_back();
    }
  }
  return form;
}

}  // namespace felsic::detail
