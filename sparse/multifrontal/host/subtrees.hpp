#pragma once

#include <span>
#include <vector>

#include "sparse/multifrontal/fronts.hpp"
#include "sparse/symbolic/assembly_tree.hpp"

namespace felsic::detail::host {

/// The assembly tree cut into connected parts of about equal work, each of which one thread takes in a solve.
/// The cuts depend on the tree alone, so results do not depend on the number of threads.
///
/// A solve works on vectors that have a row for each pivot index, and then spare rows for the subtrees.
struct Subtrees {
  struct Subtree {
    /// Its part of `fronts`. Several small trees of a forest may share one.
    Range fronts;
    /// The spare rows in which it sums its updates to the contribution rows of its root, which other subtrees
    /// update too.
    Range passed;
    /// The spare rows for the right-hand sides of the front in hand.
    Range scratch;
  };
  /// Subtrees that do not depend on each other, and whose descendants are all in earlier levels.
  struct Level {
    Range subtrees;
    Index entries = 0;
  };

  /// `least_entries` is `Tuning::subtree_entries`.
  Subtrees(const AssemblyTree& tree, Index least_entries);

  std::vector<Level> levels;
  std::vector<Subtree> subtrees;
  /// In postorder within each subtree.
  std::vector<int> fronts;
  /// For each of `AssemblyTree::rows`, the row of the vectors that forward substitution updates in its place.
  RawVector<int> targets;
  /// The rows of the vectors, with the spare ones.
  Index rows = 0;
};

}  // namespace felsic::detail::host
