// One level of coarsening: heavy-edge clustering, and then contraction. Both work on chunks of nodes in
// parallel. A chunk clusters only its own nodes, and leaves those that prefer another chunk's to a serial
// pass, so the result does not depend on timing.
#include "sparse/ordering/dissection/coarsening.hpp"

#include <array>
#include <bit>

namespace felsic::detail {
namespace {

constexpr int nobody = -1;
/// A leader takes up to this many neighbours. Pairs would take twice the levels, for a few percent of flops.
constexpr int partners = 3;
/// It takes only those rated within about a fifth of the best, since a weak edge is where to cut. The gap is
/// in the units of a key, in which 2⁵⁵ is a factor of two.
constexpr std::uint64_t most_key_gap = (std::uint64_t{1} << 55) / 10 * 3;
/// The hash that breaks ties is added to the low bits of a rating, and changes it by up to a quarter.
constexpr int noise_shift = 11;

class Clustering {
 public:
  Clustering(const WeightedGraph& graph, int heaviest, std::uint32_t seed)
      : graph_(&graph),
        heaviest_(heaviest),
        salt_(seed * 0x85ebca6bU),
        leaders_(graph.nodes()),
        next_(graph.nodes()),
        weights_(graph.nodes()) {
    const Chunks chunks = graph.chunks();
    std::vector<std::vector<int>> deferred(chunks.count());
    chunks.each([&](int chunk, int begin, int end) {
      std::fill(leaders_.begin() + begin, leaders_.begin() + end, nobody);
      Scope scope{begin, end};
      for (int node = begin; node < end; ++node) {
        if (leaders_[node] == nobody && !place(node, scope)) deferred[chunk].push_back(node);
      }
    });
    Scope whole{0, graph.nodes()};
    for (const std::vector<int>& nodes : deferred) {
      for (const int node : nodes) {
        if (leaders_[node] == nobody) place(node, whole);
      }
    }
  }

  [[nodiscard]] int leader_of(int node) const { return leaders_[node]; }
  [[nodiscard]] int weight_of(int leader) const { return weights_[leader]; }
  template <class Visit>
  void each_member(int leader, const Visit& visit) const {
    for (int node = leader; node != nobody; node = next_[node]) visit(node);
  }

 private:
  /// The nodes that a pass may read and change.
  struct Scope {
    int begin;
    int end;
    /// The last leader that found no partner, and the neighbour that it would have liked.
    int lonely = nobody;
    int lonelys_anchor = nobody;

    [[nodiscard]] bool has(int node) const {
      return static_cast<unsigned>(node - begin) < static_cast<unsigned>(end - begin);
    }
  };

  /// Makes a cluster of the node and its best free neighbours. Returns false, and changes nothing, if one of
  /// those is out of scope.
  bool place(int node, Scope& scope) {
    // A key is the edge's rating, with a hash to break ties, above the neighbour's number. Zero is no key.
    std::array<std::uint64_t, partners> best{};
    const std::uint32_t hash = (static_cast<std::uint32_t>(node) + salt_) * 0x9e3779b1U;
    const int* weights = graph_->weights.data();
    graph_->each_edge(node, [&](int other, int edge_weight) {
      const bool is_free = leaders_[scope.has(other) ? other : node] == nobody;
      const float rating = static_cast<float>(edge_weight) / static_cast<float>(weights[other]);
      const std::uint32_t noise = ((hash ^ static_cast<std::uint32_t>(other)) * 0xc2b2ae35U) >> noise_shift;
      std::uint64_t key = std::uint64_t{std::bit_cast<std::uint32_t>(rating) + noise} << 32 | other;
      key &= -std::uint64_t{is_free};
      for (std::uint64_t& kept : best) {
        const std::uint64_t lower = std::min(kept, key);
        kept = std::max(kept, key);
        key = lower;
      }
    });
    for (std::uint64_t& key : std::span(best).subspan(1)) key = key + most_key_gap < best[0] ? 0 : key;
    const auto node_in = [](std::uint64_t key) { return static_cast<int>(key & 0xffffffff); };
    if (std::ranges::any_of(best, [&](std::uint64_t key) { return key != 0 && !scope.has(node_in(key)); }))
      return false;
    if (best[0] == 0) {
      place_leftover(node, scope);
      return true;
    }
    lead(node);
    for (const std::uint64_t key : best) {
      if (key != 0) join(node_in(key), node);
    }
    return true;
  }

  /// A node whose neighbours are all taken joins one's cluster. Failing that it joins another such node, so
  /// that isolated nodes and the leaves of a star do not stall the coarsening.
  void place_leftover(int node, Scope& scope) {
    int anchor = nobody;
    float best = 0;
    graph_->each_edge(node, [&](int other, int edge_weight) {
      const float rating = static_cast<float>(edge_weight) / static_cast<float>(weights_[leaders_[other]]);
      if (rating > best) {
        best = rating;
        anchor = leaders_[other];
      }
    });
    if (anchor != nobody && join(node, anchor)) return;
    if (scope.lonely != nobody && scope.lonelys_anchor == anchor && join(node, scope.lonely)) return;
    lead(node);
    scope.lonely = node;
    scope.lonelys_anchor = anchor;
  }

  void lead(int node) {
    leaders_[node] = node;
    next_[node] = nobody;
    weights_[node] = graph_->weights[node];
  }

  bool join(int node, int leader) {
    if (weights_[leader] + graph_->weights[node] > heaviest_) return false;
    weights_[leader] += graph_->weights[node];
    leaders_[node] = leader;
    next_[node] = next_[leader];
    next_[leader] = node;
    return true;
  }

  const WeightedGraph* graph_;
  int heaviest_;
  std::uint32_t salt_;
  RawVector<int> leaders_;
  /// The members of a cluster form a list that begins at its leader, which also holds their weight.
  RawVector<int> next_;
  RawVector<int> weights_;
};

/// Writes lists of neighbours one after another, adding up the weights of repeated edges. It finds a repeat
/// by a hash table of positions, which needs no clearing since a position before the present list is stale.
class ListWriter {
 public:
  ListWriter(WeightedGraph& graph, int position)
      : to_(graph.neighbours.data()), weights_(graph.edge_weights.data()), end_(position) {}

  /// The node itself goes first, to absorb the edges within its cluster, and is left out of the list.
  void begin(int node, int most_edges) {
    if (2 * most_edges >= std::ssize(table_)) {
      table_.assign(std::bit_ceil(8U * most_edges + 256), nobody);
      shift_ = std::countl_zero(static_cast<std::uint32_t>(table_.size() - 1));
    }
    begin_ = end_;
    to_[end_] = weights_[end_] = 0;
    add(node, 0);
  }

  // Whether an edge is new cannot be predicted, so only a collision takes a branch.
  void add(int node, int weight) {
    std::size_t slot = (static_cast<std::uint32_t>(node) * 0x9e3779b1U) >> shift_;
    for (;; slot = (slot + 1) & (table_.size() - 1)) {
      const int is_new = table_[slot] < begin_ ? 1 : 0;
      const int position = table_[slot] + (-is_new & (end_ - table_[slot]));
      to_[end_] = node;
      weights_[end_] = 0;
      if (to_[position] != node) continue;
      weights_[position] += weight;
      table_[slot] = position;
      end_ += is_new;
      return;
    }
  }

  [[nodiscard]] WeightedGraph::List list() const { return {begin_ + 1, end_}; }

 private:
  int* to_;
  int* weights_;
  int begin_ = 0;
  int end_;
  std::vector<int> table_;
  int shift_ = 0;
};

}  // namespace

CoarseLevel coarsen(const WeightedGraph& fine, int heaviest, std::uint32_t seed) {
  const Clustering clusters(fine, heaviest, seed);
  const Chunks chunks = fine.chunks();
  CoarseLevel coarse{.graph = {}, .cluster_of = RawVector<int>(fine.nodes())};
  const auto edges_of = [&](int leader) {
    int edges = 1;
    clusters.each_member(leader, [&](int member) { edges += fine.degree(member); });
    return edges;
  };
  std::vector<std::vector<int>> leaders(chunks.count());
  std::vector<GraphSize> starts(chunks.count() + 1);
  chunks.each([&](int chunk, int begin, int end) {
    std::vector<int> own(end - begin + 1);
    GraphSize size{.edges = 1};
    for (int node = begin; node < end; ++node) {
      own[size.nodes] = node;
      size.nodes += clusters.leader_of(node) == node ? 1 : 0;
    }
    own.resize(size.nodes);
    for (const int leader : own) size.edges += edges_of(leader);
    leaders[chunk] = std::move(own);
    starts[chunk + 1] = size;
  });
  for (int chunk = 0; chunk < chunks.count(); ++chunk) starts[chunk + 1] += starts[chunk];
  chunks.each([&](int chunk, int /*begin*/, int /*end*/) {
    int cluster = starts[chunk].nodes;
    for (const int leader : leaders[chunk]) {
      clusters.each_member(leader, [&](int member) { coarse.cluster_of[member] = cluster; });
      ++cluster;
    }
  });

  WeightedGraph& graph = coarse.graph = unwritten_graph(starts.back());
  graph.total_weight = fine.total_weight;
  graph.edge_weights.resize(graph.neighbours.size());
  chunks.each([&](int chunk, int /*begin*/, int /*end*/) {
    ListWriter writer(graph, starts[chunk].edges);
    const int* cluster_of = coarse.cluster_of.data();
    int cluster = starts[chunk].nodes;
    for (const int leader : leaders[chunk]) {
      writer.begin(cluster, edges_of(leader));
      clusters.each_member(leader, [&](int member) {
        fine.each_edge(member, [&](int other, int weight) { writer.add(cluster_of[other], weight); });
      });
      graph.weights[cluster] = clusters.weight_of(leader);
      graph.lists[cluster++] = writer.list();
    }
  });
  return coarse;
}

}  // namespace felsic::detail
