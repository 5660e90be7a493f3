// Graph compression (Ashcraft, 1995). Two nodes are indistinguishable if they are neighbours and have the
// same other neighbours, as the unknowns at one point of a mesh do. Some best order keeps them together.
#include "sparse/ordering/dissection/compression.hpp"

#include <cstdint>

namespace felsic::detail {
namespace {

/// Of two neighbours with equal degrees.
bool are_indistinguishable(const Graph& graph, int a, int b) {
  const int* other = graph.of(b).data();
  for (const int node : graph.of(a)) {
    if (node == b) continue;
    if (*other == a) ++other;
    if (*other++ != node) return false;
  }
  return true;
}

/// For each node, the first that is indistinguishable from it, or `dense`.
RawVector<int> find_leaders(const Graph& graph, const Chunks& chunks) {
  RawVector<std::uint32_t> hashes(graph.nodes());
  chunks.each_item([&](int node) {
    const auto mixed = [](std::uint32_t k) {
      k *= 0x9e3779b1U;
      return (k ^ (k >> 15)) * 0x85ebca6bU;
    };
    std::uint32_t hash = mixed(node);
    for (const int other : graph.of(node)) hash += mixed(other);
    hashes[node] = hash;
  });
  RawVector<int> leaders(graph.nodes());
  const int most = graph.most_sparse_degree();
  chunks.each_item([&](int node) {
    leaders[node] = graph.degree(node) > most ? CompressedGraph::dense : node;
    for (const int other : graph.of(node)) {
      if (other > node || leaders[node] != node) break;
      if (hashes[other] == hashes[node] && graph.degree(other) == graph.degree(node) &&
          are_indistinguishable(graph, node, other))
        leaders[node] = other;
    }
  });
  return leaders;
}

}  // namespace

CompressedGraph compress(const Graph& graph) {
  const Chunks chunks = graph.chunks();
  const RawVector<int> leaders = find_leaders(graph, chunks);
  const auto starts = chunks.prefix_sums([&](int begin, int end) {
    GraphSize size;
    for (int node = begin; node < end; ++node) {
      if (leaders[node] == node) size += {.nodes = 1, .edges = graph.degree(node)};
      if (leaders[node] != CompressedGraph::dense) ++size.weight;
    }
    return size;
  });
  CompressedGraph result{.graph = unwritten_graph(starts.back()), .node_of = RawVector<int>(graph.nodes())};
  RawVector<int>& node_of = result.node_of;
  chunks.each([&](int chunk, int begin, int end) {
    int next = starts[chunk].nodes;
    for (int node = begin; node < end; ++node)
      node_of[node] = leaders[node] == node ? next++ : CompressedGraph::dense;
  });
  chunks.each([&](int chunk, int begin, int end) {
    int position = starts[chunk].edges;
    for (int node = begin; node < end; ++node) {
      if (leaders[node] != node) {
        if (leaders[node] != CompressedGraph::dense) node_of[node] = node_of[leaders[node]];
        continue;
      }
      const int first = position;
      int weight = 1;
      for (const int other : graph.of(node)) {
        if (leaders[other] == node) ++weight;
        if (leaders[other] == other) result.graph.neighbours[position++] = node_of[other];
      }
      result.graph.lists[node_of[node]] = {first, position};
      result.graph.weights[node_of[node]] = weight;
    }
  });
  return result;
}

}  // namespace felsic::detail
