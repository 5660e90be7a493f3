// The improvement of a vertex separator by local search (Fiduccia and Mattheyses, 1982; Ashcraft and Liu,
// 1994). Moving a node from the separator to one side pulls its neighbours on the other side into the
// separator, so
//
//     gain(v) = weight(v) - the weight of v's neighbours on the other side.
//
// A pass moves nodes to one side only, best gain first and through losses too, and then goes back to the best
// separator that it saw. Passes alternate between the sides.
#include "sparse/ordering/dissection/separator.hpp"

namespace felsic::detail {
namespace {

/// Nodes by gain, in buckets. The last in is the first out, which makes a pass follow up its own moves. A
/// node whose gain rises is pushed again, and its older entries are skipped by the caller.
class GainQueue {
 public:
  explicit GainQueue(double mean_weight) : scale_(static_cast<float>(buckets_per_weight / mean_weight)) {}

  void clear() {
    heads_.fill(none);
    entries_.clear();
    top_ = 0;
  }

  void push(int node, int gain) {
    const float place = static_cast<float>(gain) * scale_ + zero_bucket;
    const int bucket = static_cast<int>(std::clamp<float>(place, 0, buckets - 1));
    entries_.push_back({node, heads_[bucket]});
    heads_[bucket] = static_cast<int>(entries_.size()) - 1;
    top_ = std::max(top_, bucket);
  }

  /// Returns `none` if the queue is empty.
  int pop() {
    while (top_ > 0 && heads_[top_] == none) --top_;
    if (heads_[top_] == none) return none;
    const Entry entry = entries_[heads_[top_]];
    heads_[top_] = entry.next;
    return entry.node;
  }

  static constexpr int none = -1;

 private:
  struct Entry {
    int node;
    int next;
  };
  static constexpr int buckets = 128;
  static constexpr float zero_bucket = 100.5;
  static constexpr double buckets_per_weight = 6;

  float scale_;
  std::array<int, buckets> heads_{};
  std::vector<Entry> entries_;
  int top_ = 0;
};

/// A pass ends after this many moves without a better separator, or fewer on a small one.
constexpr std::size_t most_fruitless_moves = 300;

class LocalSearch {
 public:
  LocalSearch(const WeightedGraph& graph, Separator& separator)
      : graph_(&graph),
        separator_(&separator),
        gains_(graph.nodes()),
        queue_(static_cast<double>(graph.total_weight) / graph.nodes()) {}

  /// Returns the cost afterwards, over that before.
  double pass(std::uint8_t to) {
    Separator& s = *separator_;
    const std::uint8_t from = 1 - to;
    queue_.clear();
    moved_.clear();
    for (const int node : s.nodes) {
      int gain = graph_->weights[node];
      for (const int other : graph_->of(node)) gain -= graph_->weights[other] & -int{s.sides[other] == from};
      queue_.push(node, gains_[node] = gain);
    }

    const double first_cost = cost_of(s.weights);
    Mark best{first_cost, s.weights, 0, s.nodes.size()};
    const std::size_t patience = std::min(2 * s.nodes.size() + 4, most_fruitless_moves);
    for (int node = queue_.pop(); node != GainQueue::none; node = queue_.pop()) {
      if (s.sides[node] != in_separator) continue;
      move(node, to, from);
      if (const double cost = cost_of(s.weights); cost < best.cost)
        best = {cost, s.weights, moved_.size(), s.nodes.size()};
      else if (moved_.size() > best.moved + patience)
        break;
    }
    go_back_to(best, from);
    return best.cost / first_cost;
  }

 private:
  /// A moment of a pass: how many nodes had left the separator, and how many had ever been in it.
  struct Mark {
    double cost;
    std::array<int, 3> weights;
    std::size_t moved;
    std::size_t listed;
  };

  void move(int node, std::uint8_t to, std::uint8_t from) {
    Separator& s = *separator_;
    const int* weights = graph_->weights.data();
    std::uint8_t* sides = s.sides.data();
    sides[node] = to;
    s.weights[to] += weights[node];
    s.weights[in_separator] -= weights[node];
    moved_.push_back(node);
    for (const int pulled : graph_->of(node)) {
      if (sides[pulled] != from) continue;
      const int weight = weights[pulled];
      int gain = weight;
      for (const int other : graph_->of(pulled)) {
        gain -= weights[other] & -int{sides[other] == from};
        if (sides[other] == in_separator) queue_.push(other, gains_[other] += weight);
      }
      sides[pulled] = in_separator;
      s.weights[from] -= weight;
      s.weights[in_separator] += weight;
      s.nodes.push_back(pulled);
      queue_.push(pulled, gains_[pulled] = gain);
    }
  }

  void go_back_to(const Mark& mark, std::uint8_t from) {
    Separator& s = *separator_;
    for (const int node : std::span(moved_).subspan(mark.moved)) s.sides[node] = in_separator;
    for (const int node : std::span(s.nodes).subspan(mark.listed)) s.sides[node] = from;
    s.nodes.resize(mark.listed);
    std::erase_if(s.nodes, [&](int node) { return s.sides[node] != in_separator; });
    s.weights = mark.weights;
  }

  const WeightedGraph* graph_;
  Separator* separator_;
  /// Valid for the nodes of the separator.
  RawVector<int> gains_;
  GainQueue queue_;
  std::vector<int> moved_;
};

}  // namespace

// The separator's weight over the product of the sides', which gives up balance only for a lighter separator.
// Imbalance past a limit counts as separator, or splitting off a crumb for nothing would always be best.
double cost_of(const std::array<int, 3>& weights) {
  constexpr double most_imbalance = 4;
  // The small additions rank separators with an empty part too.
  const double light = std::min(weights[0], weights[1]) + 0.01;
  const double heavy = std::max(weights[0], weights[1]) + 0.01;
  const double excess = std::max(0.0, heavy - most_imbalance * light);
  return (weights[in_separator] + excess + 0.1) / (light * heavy);
}

void improve(const WeightedGraph& graph, Separator& separator) {
  constexpr int most_passes = 12;
  // The search ends when a pass to each side has left more than this share of the cost.
  constexpr double most_left = 0.995;
  LocalSearch search(graph, separator);
  std::uint8_t to = separator.weights[0] < separator.weights[1] ? 0 : 1;
  double last = 0;
  for (int pass = 0; pass < most_passes; ++pass, to = 1 - to) {
    const double ratio = search.pass(to);
    if (ratio * last > most_left) break;
    last = ratio;
  }
}

}  // namespace felsic::detail
