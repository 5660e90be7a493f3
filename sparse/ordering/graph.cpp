#include "sparse/ordering/graph.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "core/require.hpp"
#include "felsic/sparse.hpp"

namespace felsic::detail {

std::vector<int> identity_order(Index size) {
  std::vector<int> order(size);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

std::vector<int> inverse_of(std::span<const int> order) {
  std::vector<int> inverse(order.size());
  Chunks(static_cast<int>(order.size()), std::ssize(order)).each_item([&](int k) { inverse[order[k]] = k; });
  return inverse;
}

// A node's neighbours are its row of B, and then the entries of its column that have no mirror image in that
// row.
Graph graph_of(const Pattern& a, std::span<const int> matched) {
  require(a.entries <= most_entries / 2, "A has {} entries, and the direct solver's limit is {}", a.entries,
          most_entries / 2);
  const std::vector<int> node_of_column = inverse_of(matched);
  const Chunks chunks(a.rows, Index{a.rows} + a.entries);
  const auto each_in_row = [&](int i, const auto& visit) {
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      if (const int j = node_of_column[a.indices[k]]; j != i) visit(j);
    }
  };
  std::vector<std::vector<std::pair<int, int>>> unmirrored(chunks.count());
  std::vector<int> extra(a.rows);
  Graph graph{.offsets = RawVector<int>(a.rows + 1), .neighbours = {}};
  chunks.each([&](int chunk, int begin, int end) {
    for (int i = begin; i < end; ++i) {
      int length = 0;
      each_in_row(i, [&](int j) {
        ++length;
        if (a.find(j, matched[i]) >= 0) return;
        unmirrored[chunk].emplace_back(j, i);
        ++std::atomic_ref(extra[j]);
      });
      graph.offsets[i + 1] = length;
    }
  });
  graph.offsets[0] = 0;
  for (int i = 0; i < a.rows; ++i) graph.offsets[i + 1] += graph.offsets[i] + extra[i];
  graph.neighbours.resize(graph.offsets.back());
  run_tasks(chunks.count(), [&](Index chunk) {
    for (const auto& [j, i] : unmirrored[chunk])
      graph.neighbours[graph.offsets[j + 1] - std::atomic_ref(extra[j])--] = i;
  });
  // Sorting hides the order in which the threads came, and spares AMD a copy of the graph.
  chunks.each_item([&](int i) {
    const std::span list(graph.neighbours.data() + graph.offsets[i], graph.degree(i));
    auto next = list.begin();
    each_in_row(i, [&](int j) { *next++ = j; });
    if (!std::ranges::is_sorted(list)) std::ranges::sort(list);
  });
  return graph;
}

}  // namespace felsic::detail
