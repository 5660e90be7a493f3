// Nested dissection (George, 1973): order a separator last, and the two sides before it in the same way. The
// sides are tasks. A small part is ordered by minimum degree, which sees the separators around it as a halo
// (Pellegrini, Roman and Amestoy, 2000).
#include "sparse/ordering/dissection/dissection.hpp"

#include <cmath>
#include <mutex>
#include <numeric>
#include <utility>

#include "core/progress.hpp"
#include "sparse/ordering/dissection/blocks.hpp"
#include "sparse/ordering/dissection/compression.hpp"
#include "sparse/ordering/dissection/locality.hpp"
#include "sparse/ordering/dissection/parts.hpp"
#include "sparse/suitesparse/adapter.hpp"

namespace felsic::detail {
namespace {

/// Leaves have up to this many nodes, or this share of the graph. Nearly all the flops are above them, and a
/// fixed number of levels keeps the time linear.
constexpr int leaf_nodes = 160;
constexpr int leaves = 1024;
/// Where separators are tiny minimum degree does better, and a graph is cut only to share it among threads.
constexpr int leaves_for_threads = 24;
/// This bounds the time on a graph whose separators keep splitting off only a few nodes.
constexpr int most_depth = 40;
/// About the share of the analysis that the ordering takes.
constexpr double share_of_analysis = 0.8;

class Dissection {
 public:
  explicit Dissection(const WeightedGraph& whole)
      : whole_(&whole), positions_(whole.nodes()), leaf_nodes_(std::max(leaf_nodes, whole.nodes() / leaves)) {
    Place top;
    if (auto sides = bisect(whole, identity_order(whole.nodes()), top)) dissect(*sides, top);
  }

  /// The position of each node in the order.
  [[nodiscard]] const RawVector<int>& positions() const { return positions_; }
  /// The positions of the separators and the leaves, by their depth.
  [[nodiscard]] const auto& levels() const { return levels_; }

 private:
  /// Where a part lies in the order and in the tree, and what is known from its parent.
  struct Place {
    int first = 0;
    int depth = 0;
    Precedent precedent{};
    bool has_little_fill = false;
  };

  void dissect(std::array<Part, 2>& sides, const Place& parent) {
    const int first_size = sides[0].graph.nodes();
    run_tasks(2, [&](Index side) {
      Place place = parent;
      place.first += side == 0 ? 0 : first_size;
      ++place.depth;
      auto halves = bisect(sides[side].graph, sides[side].labels, place);
      sides[side] = {};
      if (halves) dissect(*halves, place);
    });
  }

  /// Orders a part's separator and returns its sides, or else orders it all as a leaf.
  std::optional<std::array<Part, 2>> bisect(const WeightedGraph& graph, std::span<const int> labels,
                                            Place& place) {
    const int nodes = graph.nodes();
    const bool is_leaf = nodes <= leaf_nodes_ || place.depth == most_depth ||
                         (place.has_little_fill && nodes <= whole_->nodes() / leaves_for_threads);
    Separator separator = is_leaf ? Separator{} : find_separator(graph, place.precedent);
    if (std::min(separator.weights[0], separator.weights[1]) == 0) {
      order_leaf(labels, place.first);
      record({place.first, place.first + nodes}, place.depth);
      return std::nullopt;
    }
    // A square mesh's separator is about the root of its size. None at all says nothing of the components.
    const int size = static_cast<int>(separator.nodes.size());
    if (size > 0) place.has_little_fill = size < std::sqrt(nodes) / 4;
    std::ranges::sort(separator.nodes);
    const int first = place.first + nodes - size;
    for (int k = 0; k < size; ++k) positions_[labels[separator.nodes[k]]] = first + k;
    record({first, first + size}, place.depth);
    return split(graph, labels, separator);
  }

  /// Every neighbour of a leaf is in a separator above it, and so already has a later position.
  void order_leaf(std::span<const int> labels, int first) {
    const int own = static_cast<int>(labels.size());
    for (int k = 0; k < own; ++k) positions_[labels[k]] = first + k;
    const std::vector<int> order =
        suitesparse::minimum_degree_before_halo(with_halo(*whole_, labels, positions_, first), own);
    for (int k = 0; k < own; ++k) positions_[labels[order[k]]] = first + k;
  }

  void record(Range positions, int depth) {
    if (positions.size() == 0) return;
    Monitor::advance(share_of_analysis * static_cast<double>(positions.size()) / whole_->nodes());
    const std::scoped_lock lock(mutex_);
    levels_[depth].push_back(positions);
  }

  const WeightedGraph* whole_;
  RawVector<int> positions_;
  int leaf_nodes_;
  std::mutex mutex_;
  std::array<std::vector<Range>, most_depth + 1> levels_;
};

NodeOrder dissection_of(const Graph& graph) {
  CompressedGraph compressed = compress(graph);
  improve_locality(compressed);
  const Dissection dissection(compressed.graph);
  const RawVector<int>& positions = dissection.positions();

  // Each compressed node gives way to its members, and the dense nodes come last.
  const int nodes = compressed.graph.nodes();
  std::vector<int> next(nodes + 1);
  compressed.graph.chunks().each_item(
      [&](int node) { next[positions[node]] = compressed.graph.weights[node]; });
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0);
  NodeOrder result{.name = "dissection", .order = std::vector<int>(graph.nodes())};
  for (int depth = most_depth; depth >= 0; --depth) {
    std::vector<Range> stage = dissection.levels()[depth];
    for (Range& range : stage) range = {next[range.begin], next[range.end]};
    if (!stage.empty()) result.stages.push_back(std::move(stage));
  }
  result.stages.push_back({{next[nodes], graph.nodes()}});
  for (int node = 0; node < graph.nodes(); ++node) {
    const int stand_in = compressed.node_of[node];
    result.order[next[stand_in == CompressedGraph::dense ? nodes : positions[stand_in]]++] = node;
  }
  return result;
}

}  // namespace

NodeOrder nested_dissection(const Graph& graph) {
  const int size = block_size_of(graph);
  if (size == 1) return dissection_of(graph);
  NodeOrder result = dissection_of(graph_of_blocks(graph, size));
  const std::vector<int> blocks = std::exchange(result.order, std::vector<int>(graph.nodes()));
  for (int k = 0; k < graph.nodes(); ++k) result.order[k] = blocks[k / size] * size + k % size;
  for (std::vector<Range>& stage : result.stages) {
    for (Range& range : stage) range = {range.begin * size, range.end * size};
  }
  return result;
}

int middle_level_set(const Graph& graph) {
  const CompressedGraph compressed = compress(graph);
  return compressed.graph.nodes() == 0 ? 0 : level_set_separator(compressed.graph).weights[in_separator];
}

}  // namespace felsic::detail
