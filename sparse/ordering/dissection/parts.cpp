#include "sparse/ordering/dissection/parts.hpp"

namespace felsic::detail {
namespace {

struct SideSizes {
  std::array<GraphSize, 3> of{};

  SideSizes& operator+=(const SideSizes& other) {
    for (int side = 0; side < 3; ++side) of[side] += other.of[side];
    return *this;
  }
};

}  // namespace

std::array<Part, 2> split(const WeightedGraph& graph, std::span<const int> labels,
                          const Separator& separator) {
  const Chunks chunks = graph.chunks();
  const std::uint8_t* sides = separator.sides.data();
  const auto starts = chunks.prefix_sums([&](int begin, int end) {
    // A spare element lets a list be written before it is known whether its last neighbour stays.
    SideSizes sizes{{GraphSize{.edges = 1}, GraphSize{.edges = 1}}};
    for (int node = begin; node < end; ++node)
      sizes.of[sides[node]] += {1, graph.degree(node), graph.weights[node]};
    return sizes;
  });
  std::array<Part, 2> parts;
  for (int side = 0; side < 2; ++side)
    parts[side] = {unwritten_graph(starts.back().of[side]), RawVector<int>(starts.back().of[side].nodes)};
  RawVector<int> numbers(graph.nodes());
  chunks.each([&](int chunk, int begin, int end) {
    SideSizes next = starts[chunk];
    for (int node = begin; node < end; ++node) numbers[node] = next.of[sides[node]].nodes++;
  });
  for (const int node : separator.nodes) numbers[node] = -1;
  chunks.each([&](int chunk, int begin, int end) {
    SideSizes next = starts[chunk];
    for (int node = begin; node < end; ++node) {
      if (sides[node] == in_separator) continue;
      Part& part = parts[sides[node]];
      int* neighbours = part.graph.neighbours.data();
      const int first = next.of[sides[node]].edges;
      int position = first;
      for (const int other : graph.of(node)) {
        neighbours[position] = numbers[other];
        position += numbers[other] >= 0 ? 1 : 0;
      }
      next.of[sides[node]].edges = position;
      part.graph.lists[numbers[node]] = {first, position};
      part.graph.weights[numbers[node]] = graph.weights[node];
      part.labels[numbers[node]] = labels[node];
    }
  });
  return parts;
}

Graph with_halo(const WeightedGraph& whole, std::span<const int> labels, std::span<const int> positions,
                int first) {
  struct Crossing {
    int halo_node;
    int from;
    int place;
  };
  const int own = static_cast<int>(labels.size());
  std::vector<Crossing> crossings;
  Graph leaf{.offsets = RawVector<int>(own + 1), .neighbours = {}};
  leaf.offsets[0] = 0;
  for (int k = 0; k < own; ++k) leaf.offsets[k + 1] = leaf.offsets[k] + whole.degree(labels[k]);
  leaf.neighbours.resize(leaf.offsets[own]);
  for (int k = 0, place = 0; k < own; ++k) {
    for (const int other : whole.of(labels[k])) {
      const int number = positions[other] - first;
      if (number >= own) crossings.push_back({number, k, place});
      leaf.neighbours[place++] = number;
    }
  }
  std::ranges::sort(crossings, {}, [](const Crossing& c) { return Index{c.halo_node} << 32 | c.place; });
  for (std::size_t k = 0; k < crossings.size(); ++k) {
    leaf.neighbours[crossings[k].place] = leaf.nodes();
    leaf.neighbours.push_back(crossings[k].from);
    if (k + 1 == crossings.size() || crossings[k + 1].halo_node != crossings[k].halo_node)
      leaf.offsets.push_back(static_cast<int>(leaf.neighbours.size()));
  }
  return leaf;
}

}  // namespace felsic::detail
