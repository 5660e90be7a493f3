// Two searches for a vertex separator. The multilevel method (Karypis and Kumar, 1998) coarsens the graph,
// separates the coarsest, and improves the separator at each level on the way back. The other takes the
// middle level set of a breadth-first search from the rim (George and Liu, 1978). It is several times
// quicker, and on a grid it finds the diagonal planes, which are smaller than those along the axes and which
// coarsening blurs.
#include "sparse/ordering/dissection/separator.hpp"

#include <utility>

#include "core/progress.hpp"
#include "core/random.hpp"
#include "sparse/ordering/breadth_first.hpp"
#include "sparse/ordering/dissection/coarsening.hpp"

namespace felsic::detail {
namespace {

/// Grows side 0 breadth first from a node, and then through other components, until it is as heavy as side 1.
/// Its neighbours are the separator.
Separator grown_from(const WeightedGraph& graph, int root) {
  Separator s{.sides = RawVector<std::uint8_t>(graph.nodes(), 1), .nodes = {}, .weights = {}};
  std::uint8_t* sides = s.sides.data();
  const int* weights = graph.weights.data();
  RawVector<int> order(graph.nodes());
  int* queue = order.data();
  int next = 0;
  int end = 0;
  int grown = 0;
  int reached = 0;
  const auto reach = [&](int node) {
    sides[queue[end++] = node] = in_separator;
    reached += weights[node];
  };
  for (int unseen = 0; grown < graph.total_weight - reached; ++next) {
    if (next == end) {
      while (sides[root] != 1) root = unseen++;
      reach(root);
    }
    sides[queue[next]] = 0;
    grown += weights[queue[next]];
    for (const int other : graph.of(queue[next])) {
      if (sides[other] == 1) reach(other);
    }
  }
  s.nodes.assign(queue + next, queue + end);
  s.weights = {grown, graph.total_weight - reached, reached - grown};
  return s;
}

Separator improved(const WeightedGraph& graph, Separator separator) {
  improve(graph, separator);
  return separator;
}

/// The best of `make(k)` for k below `tries`, and the first of equals.
template <class Make>
Separator best_of(const WeightedGraph& graph, int tries, const Make& make) {
  // On fewer nodes a try takes no longer than handing it to another thread.
  constexpr int nodes_for_a_task = 1000;
  std::vector<Separator> found(tries);
  const auto attempt = [&](Index k) { found[k] = make(k); };
  if (graph.nodes() >= nodes_for_a_task) {
    run_tasks(tries, attempt);
  } else {
    for (int k = 0; k < tries; ++k) attempt(k);
  }
  return std::move(
      *std::ranges::min_element(found, {}, [](const Separator& s) { return cost_of(s.weights); }));
}

Separator projected(const Separator& coarse, const RawVector<int>& cluster_of) {
  const int nodes = static_cast<int>(cluster_of.size());
  Separator s{.sides = RawVector<std::uint8_t>(nodes), .nodes = {}, .weights = coarse.weights};
  const Chunks chunks(nodes, nodes);
  std::vector<std::vector<int>> found(chunks.count());
  chunks.each([&](int chunk, int begin, int end) {
    std::uint8_t* sides = s.sides.data();
    const std::uint8_t* coarse_sides = coarse.sides.data();
    const int* clusters = cluster_of.data();
    for (int node = begin; node < end; ++node) {
      sides[node] = coarse_sides[clusters[node]];
      if (sides[node] == in_separator) found[chunk].push_back(node);
    }
  });
  for (const std::vector<int>& part : found) s.nodes.insert(s.nodes.end(), part.begin(), part.end());
  return s;
}

/// Whether the lighter side is outweighed by the separator, or is far from half of the graph.
bool is_poor(const Separator& s, int total_weight) {
  const int light = std::min(s.weights[0], s.weights[1]);
  return light <= s.weights[in_separator] || light <= total_weight / 6;
}

Separator by_growing(const WeightedGraph& graph, std::uint64_t seed) {
  constexpr int roots = 4;
  return best_of(graph, roots, [&](Index k) {
    const int root = static_cast<int>(random_bits(seed, k) % graph.nodes());
    return improved(graph, grown_from(graph, root));
  });
}

/// Once the graph has at most `fork_at` nodes, the rest is tried several times. The coarse levels decide
/// where the separator lies, and cost little.
Separator multilevel(const WeightedGraph& graph, int fork_at, std::uint64_t seed) {
  constexpr int coarsest_nodes = 50;
  constexpr int hierarchies = 3;
  // A level that keeps a larger share of the nodes is not worth its cost.
  constexpr double most_kept = 0.85;
  Monitor::checkpoint();
  if (graph.nodes() > coarsest_nodes) {
    if (graph.nodes() <= fork_at)
      return best_of(graph, hierarchies, [&](Index k) { return multilevel(graph, 0, random_bits(seed, k)); });
    const int heaviest = 2 * (graph.total_weight / coarsest_nodes + 1);
    const CoarseLevel coarse = coarsen(graph, heaviest, static_cast<std::uint32_t>(seed));
    if (coarse.graph.nodes() < most_kept * graph.nodes()) {
      Separator s =
          improved(graph, projected(multilevel(coarse.graph, fork_at, scrambled(seed)), coarse.cluster_of));
      // The coarse levels of a graph with long-range edges are nearly complete, and have no separator to
      // show.
      if (!is_poor(s, graph.total_weight)) return s;
      Separator direct = by_growing(graph, seed);
      return std::move(cost_of(direct.weights) < cost_of(s.weights) ? direct : s);
    }
  }
  return by_growing(graph, seed);
}

Separator by_coarsening(const WeightedGraph& graph) {
  constexpr int shrinkage_before_forking = 16;
  return multilevel(graph, graph.nodes() / shrinkage_before_forking, random_bits(0, graph.nodes()));
}

Separator by_level_sets(const WeightedGraph& graph) { return improved(graph, level_set_separator(graph)); }

}  // namespace

Separator level_set_separator(const WeightedGraph& graph) {
  // The first node could lie in a tiny component.
  int root = 0;
  while (root + 1 < graph.nodes() && graph.degree(root) == 0) ++root;
  const auto neighbours_of = [&](int node) { return graph.of(node); };
  const int rim = BreadthFirstSearch(graph.nodes(), root, neighbours_of).last_of_component();
  return grown_from(graph, rim);
}

Separator find_separator(const WeightedGraph& graph, Precedent& precedent) {
  // Ratios of the level set's cost to the multilevel method's, past which one has clearly won.
  constexpr double level_sets_win = 0.97;
  constexpr double level_sets_lose = 1.1;
  // Separators shrink by about this much a level, though unevenly. A part whose own does not keep up may be
  // unlike its parent.
  constexpr double shrinkage = 0.8;
  if (precedent.winner == Search::multilevel) return by_coarsening(graph);

  std::array<Separator, 2> found;
  auto& [by_levels, by_clusters] = found;
  if (precedent.winner == Search::level_sets) {
    by_levels = by_level_sets(graph);
    const int weight = by_levels.weights[in_separator];
    precedent.weight *= shrinkage;
    if (weight <= precedent.weight) return std::move(by_levels);
    by_clusters = by_coarsening(graph);
  } else {
    run_tasks(2, [&](Index k) { found[k] = k == 0 ? by_level_sets(graph) : by_coarsening(graph); });
  }
  const double ratio = cost_of(by_levels.weights) / cost_of(by_clusters.weights);
  precedent = {.winner = std::nullopt, .weight = static_cast<double>(by_levels.weights[in_separator])};
  if (ratio < level_sets_win) precedent.winner = Search::level_sets;
  if (ratio > level_sets_lose) precedent.winner = Search::multilevel;
  return std::move(ratio < 1 ? by_levels : by_clusters);
}

}  // namespace felsic::detail
