#include "sparse/ordering/dissection/locality.hpp"

#include <cstdlib>

#include "core/random.hpp"

namespace felsic::detail {
namespace {

/// Whether most edges of a few nodes span over a sixteenth of the numbers.
bool is_scattered(const WeightedGraph& graph) {
  constexpr int samples = 256;
  Index balance = 0;
  for (int k = 0; k < samples; ++k) {
    const int node = static_cast<int>(random_bits(0, k) % graph.nodes());
    for (const int other : graph.of(node)) balance += std::abs(other - node) > graph.nodes() / 16 ? 1 : -1;
  }
  return balance > 0;
}

/// The nodes of each component in turn, breadth first.
RawVector<int> breadth_first_order(const WeightedGraph& graph) {
  // The lists of nodes this far ahead in the queue are fetched early.
  constexpr int ahead = 4;
  RawVector<int> order(graph.nodes());
  std::vector<bool> is_reached(graph.nodes());
  int end = 0;
  const auto reach = [&](int node) {
    if (is_reached[node]) return;
    is_reached[node] = true;
    order[end++] = node;
    __builtin_prefetch(&graph.lists[node]);
  };
  for (int next = 0, root = 0; next < graph.nodes(); ++next) {
    while (next == end) reach(root++);
    if (next + ahead < end) __builtin_prefetch(graph.of(order[next + ahead]).data());
    for (const int other : graph.of(order[next])) reach(other);
  }
  return order;
}

}  // namespace

void improve_locality(CompressedGraph& compressed) {
  // A smaller graph stays in the cache.
  constexpr int least_nodes = 1 << 16;
  const WeightedGraph& graph = compressed.graph;
  if (graph.nodes() < least_nodes || !is_scattered(graph)) return;
  const RawVector<int> order = breadth_first_order(graph);
  const std::vector<int> numbers = inverse_of(order);
  const Chunks chunks = graph.chunks();
  const auto starts = chunks.prefix_sums([&](int begin, int end) {
    int edges = 0;
    for (int k = begin; k < end; ++k) edges += graph.degree(order[k]);
    return edges;
  });
  WeightedGraph renumbered = unwritten_graph({graph.nodes(), starts.back(), graph.total_weight});
  chunks.each([&](int chunk, int begin, int end) {
    for (int k = begin, position = starts[chunk]; k < end; ++k) {
      renumbered.lists[k] = {position, position + graph.degree(order[k])};
      renumbered.weights[k] = graph.weights[order[k]];
      for (const int other : graph.of(order[k])) renumbered.neighbours[position++] = numbers[other];
    }
  });
  RawVector<int>& node_of = compressed.node_of;
  Chunks(static_cast<int>(node_of.size()), std::ssize(node_of)).each_item([&](int node) {
    if (node_of[node] != CompressedGraph::dense) node_of[node] = numbers[node_of[node]];
  });
  compressed.graph = std::move(renumbered);
}

}  // namespace felsic::detail
