// Aggregation about a distance-two maximal independent set (Bell, Dalton and Olson, 2012), written once over
// `HostRows` or `CudaRows`. Every kernel reads only what an earlier one wrote, so the result does not depend
// on the order of the nodes' turns.
#pragma once

#include "sparse/precond/amg/kernels.hpp"

namespace felsic::detail::amg {

/// A node's key while roots are chosen is one of these, or else its priority.
inline constexpr unsigned not_a_root = 0;
inline constexpr unsigned root = ~0U;

/// A pseudo-random number from 2 to 2³¹ + 1. Each step is a bijection of 31 bits, so no two nodes have the
/// same.
FELSIC_INLINE unsigned priority_of(Index node) {
  constexpr unsigned mask = 0x7fffffff;
  auto bits = static_cast<unsigned>(node);
  bits = ((bits ^ (bits >> 15)) * 0x2c1b3c6dU) & mask;
  bits = ((bits ^ (bits >> 12)) * 0x297a2d39U) & mask;
  return (bits ^ (bits >> 15)) + 2;
}

/// A row from the kth of `samples` equal ranges. Even steps could all land on the boundary of a grid.
FELSIC_INLINE Index sampled_row(Index k, Index samples, Index rows) {
  return k * rows / samples + priority_of(k) % (rows / samples);
}

/// Goes through the rows of a node together, one neighbouring node at a time.
class NodeWalk {
 public:
  FELSIC_INLINE NodeWalk(const Pattern& a, int width, Index node)
      : a_(&a), width_(width), offsets_(a.offsets + node * width) {
    for (int p = 0; p < width; ++p) cursors_[p] = offsets_[p];
  }

  /// Calls `visit(p, k)` for each entry k of row p in the next neighbour's columns, and returns that
  /// neighbour; or -1 at the end.
  template <class Visit>
  FELSIC_INLINE int advance(const Visit& visit) {
    int least = a_->columns;
    for (int p = 0; p < width_; ++p) {
      if (cursors_[p] < offsets_[p + 1]) least = smaller(least, a_->indices[cursors_[p]]);
    }
    if (least == a_->columns) return -1;
    const int neighbour = least / width_;
    const int end = (neighbour + 1) * width_;
    for (int p = 0; p < width_; ++p) {
      for (int& k = cursors_[p]; k < offsets_[p + 1] && a_->indices[k] < end; ++k) visit(p, k);
    }
    return neighbour;
  }

 private:
  const Pattern* a_;
  int width_;
  const int* offsets_;
  std::array<int, most_width> cursors_{};
};

/// 1 if the node's rows all reach the same nodes, and -1 if not. A row of a boundary condition, which has
/// only its diagonal, says nothing.
FELSIC_INLINE double vote_of(const Pattern& a, int width, Index node) {
  for (Index i = node * width; i < (node + 1) * width; ++i) {
    if (a.offsets[i + 1] - a.offsets[i] <= 1) return 0;
  }
  NodeWalk walk(a, width, node);
  for (;;) {
    unsigned rows = 0;
    if (walk.advance([&](int p, int) { rows |= 1U << p; }) < 0) return 1;
    if (rows != (1U << width) - 1) return -1;
  }
}

/// The aggregates that a node is most strongly linked to.
class Reach {
 public:
  FELSIC_INLINE explicit Reach(int own) : aggregates_{own}, strengths_{std::numeric_limits<double>::max()} {}

  FELSIC_INLINE void add(int aggregate, double strength) {
    int slot = 0;
    while (slot < count_ && aggregates_[slot] != aggregate) ++slot;
    if (slot == capacity) return;
    count_ = larger(count_, slot + 1);
    aggregates_[slot] = aggregate;
    if (slot > 0) strengths_[slot] += strength;
  }

  /// Writes the strongest in rising order, and returns how many.
  FELSIC_INLINE int write(int most, int* to) {
    for (; count_ > most; --count_) {
      int weakest = 1;
      for (int slot = 2; slot < count_; ++slot)
        weakest = strengths_[slot] < strengths_[weakest] ? slot : weakest;
      aggregates_[weakest] = aggregates_[count_ - 1];
      strengths_[weakest] = strengths_[count_ - 1];
    }
    for (int slot = 0; slot < count_; ++slot) {
      int place = slot;
      for (; place > 0 && to[place - 1] > aggregates_[slot]; --place) to[place] = to[place - 1];
      to[place] = aggregates_[slot];
    }
    return count_;
  }

 private:
  static constexpr int capacity = 2 * most_reach;
  std::array<int, capacity> aggregates_;
  std::array<double, capacity> strengths_;
  int count_ = 1;
};

/// The second step of a `sweep` that adds up what its first step returns.
struct AddToTally {
  FELSIC_INLINE void operator()(Tally& total, Index /*i*/, double value) const { total.sum += value; }
};

template <class Loops>
struct AggregationOver final : Aggregation {
  void vote_on_width(Stream& stream, Pattern a, int width, Index samples, Tally* votes) const override {
    const Index nodes = a.rows / width;
    Loops::sweep(
        stream, samples,
        [=] FELSIC_SHARED(Index k) { return vote_of(a, width, sampled_row(k, samples, nodes)); },
        AddToTally{}, votes);
  }

  void find_longest_row(Stream& stream, Pattern a, Peak* entries) const override {
    Loops::sweep(
        stream, a.rows,
        [=] FELSIC_SHARED(Index i) { return static_cast<double>(a.offsets[i + 1] - a.offsets[i]); },
        [] FELSIC_SHARED(Peak & total, Index, double one) { total.merge({one}); }, entries);
  }

  void count_node_links(Stream& stream, Pattern a, int width, int* counts) const override {
    const Index nodes = a.rows / width;
    Loops::for_each_heavy(stream, nodes + 1, a.entries, [=] FELSIC_SHARED(Index i) {
      counts[i] = 0;
      if (i == nodes) return;
      for (NodeWalk walk(a, width, i); walk.advance([](int, int) {}) >= 0;) ++counts[i];
    });
  }

  void count_mutual(Stream& stream, Links links, int* counts) const override {
    Loops::for_each_heavy(stream, Index{links.rows} + 1, links.entries, [=] FELSIC_SHARED(Index i) {
      int count = 0;
      if (i < links.rows) {
        for (int k = links.offsets[i]; k < links.offsets[i + 1]; ++k) count += links.is_mutual(i, k) ? 1 : 0;
      }
      counts[i] = count;
    });
  }

  void list_mutual(Stream& stream, Links links, const int* offsets, int* indices, unsigned* keys,
                   unsigned* nearby) const override {
    Loops::for_each_heavy(stream, links.rows, links.entries, [=] FELSIC_SHARED(Index i) {
      int next = offsets[i];
      for (int k = links.offsets[i]; k < links.offsets[i + 1]; ++k) {
        if (links.is_mutual(i, k)) indices[next++] = links.indices[k];
      }
      keys[i] = next > offsets[i] ? priority_of(i) : not_a_root;
      nearby[i] = 1;
    });
  }

  // `nearby` is the highest key within one link, and so its own highest within one link is that within two.
  void choose_roots(Stream& stream, Pattern mutual, unsigned* keys, unsigned* nearby,
                    Tally* undecided) const override {
    Loops::for_each_heavy(stream, mutual.rows, mutual.entries, [=] FELSIC_SHARED(Index i) {
      if (nearby[i] == root || nearby[i] == not_a_root) return;
      unsigned highest = keys[i];
      for (int k = mutual.offsets[i]; k < mutual.offsets[i + 1]; ++k)
        highest = larger(highest, keys[mutual.indices[k]]);
      nearby[i] = highest;
    });
    const auto highest_within_two = [=] FELSIC_SHARED(Index i) {
      if (keys[i] == root || keys[i] == not_a_root) return keys[i];
      unsigned highest = nearby[i];
      for (int k = mutual.offsets[i]; k < mutual.offsets[i + 1]; ++k)
        highest = larger(highest, nearby[mutual.indices[k]]);
      return highest;
    };
    const auto decide = [=] FELSIC_SHARED(Tally & total, Index i, unsigned highest) {
      if (keys[i] == root || keys[i] == not_a_root) return;
      if (highest == keys[i])
        keys[i] = root;
      else if (highest == root)
        keys[i] = not_a_root;
      else
        total.sum += 1;
    };
    Loops::sweep(stream, mutual.rows, highest_within_two, decide, undecided);
  }

  void follow_roots(Stream& stream, Pattern mutual, const unsigned* keys, int* leaders) const override {
    Loops::for_each_heavy(stream, mutual.rows, mutual.entries, [=] FELSIC_SHARED(Index i) {
      int leader = keys[i] == root ? static_cast<int>(i) : no_aggregate;
      for (int k = mutual.offsets[i]; k < mutual.offsets[i + 1] && leader == no_aggregate; ++k) {
        if (keys[mutual.indices[k]] == root) leader = mutual.indices[k];
      }
      leaders[i] = leader;
    });
  }

  void follow_neighbours(Stream& stream, Links links, bool is_last, const int* from, int* to) const override {
    Loops::for_each_heavy(stream, links.rows, links.entries, [=] FELSIC_SHARED(Index i) {
      to[i] = from[i];
      if (from[i] != no_aggregate || links.strongest[i] == 0) return;
      double best = 0;
      for (int k = links.offsets[i]; k < links.offsets[i + 1]; ++k) {
        const int leader = from[links.indices[k]];
        if (leader == no_aggregate || !links.is_strong(i, k)) continue;
        // A link that matters to both ends comes before any other.
        const double merit = links.values[k] / links.strongest[i] + (links.is_mutual(i, k) ? 1 : 0);
        if (merit <= best) continue;
        best = merit;
        to[i] = leader;
      }
      if (best == 0 && is_last) to[i] = static_cast<int>(i);
    });
  }

  void mark_leaders(Stream& stream, Index nodes, const int* leaders, int* marks) const override {
    Loops::for_each(stream, nodes + 1,
                    [=] FELSIC_SHARED(Index i) { marks[i] = i < nodes && leaders[i] == i ? 1 : 0; });
  }

  void number_aggregates(Stream& stream, Index nodes, const int* leaders, const int* ranks, int* of_node,
                         int* keys) const override {
    Loops::for_each(stream, nodes, [=] FELSIC_SHARED(Index i) {
      keys[i] = ranks[leaders[i] == no_aggregate ? nodes : leaders[i]];
      of_node[i] = leaders[i] == no_aggregate ? no_aggregate : keys[i];
    });
  }

  // No aggregate is empty, so each offset is where the sorted keys step up to it.
  void find_members(Stream& stream, Index nodes, int aggregates, const int* keys, const int* members,
                    int* offsets) const override {
    Loops::for_each(stream, nodes + 1, [=] FELSIC_SHARED(Index k) {
      const int key = k < nodes ? keys[members[k]] : aggregates;
      if (k == 0 || keys[members[k - 1]] != key) offsets[key] = static_cast<int>(k);
    });
  }

  void count_stranded(Stream& stream, Links links, Aggregates aggregates, Tally* stranded) const override {
    const auto is_stranded = [=] FELSIC_SHARED(Index i) {
      const int own = aggregates.of_node[i];
      if (links.strongest[i] == 0) return 0.0;
      if (own == no_aggregate) return 1.0;
      for (int k = links.offsets[i]; k < links.offsets[i + 1]; ++k) {
        if (links.is_strong(i, k) && aggregates.of_node[links.indices[k]] == own) return 0.0;
      }
      return aggregates.offsets[own + 1] - aggregates.offsets[own] > 1 ? 1.0 : 0.0;
    };
    Loops::sweep(stream, links.rows, is_stranded, AddToTally{}, stranded);
  }

  void choose_reach(Stream& stream, Links links, const int* aggregate_of, int most, int width, int vectors,
                    int* reach, int* lengths) const override {
    Loops::for_each_heavy(stream, links.rows, links.entries, [=] FELSIC_SHARED(Index i) {
      int* own = reach + i * most_reach;
      int count = 0;
      if (aggregate_of[i] != no_aggregate) {
        Reach found(aggregate_of[i]);
        for (int k = links.offsets[i]; k < links.offsets[i + 1]; ++k) {
          const int aggregate = aggregate_of[links.indices[k]];
          if (aggregate != no_aggregate && links.is_strong(i, k)) found.add(aggregate, links.values[k]);
        }
        count = found.write(most, own);
      }
      for (int slot = count; slot < most_reach; ++slot) own[slot] = no_aggregate;
      for (int p = 0; p < width; ++p) lengths[i * width + p] = count * vectors;
      if (i + 1 == links.rows) lengths[(i + 1) * width] = 0;
    });
  }
};

}  // namespace felsic::detail::amg
