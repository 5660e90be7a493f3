#pragma once

#include "core/export.hpp"
#include "core/tuning.hpp"
#include "felsic/sparse.hpp"
#include "sparse/multifrontal/fronts.hpp"
#include "sparse/symbolic/assembly_tree.hpp"

namespace felsic::detail {

/// An order of work over the assembly tree, in stages. The fronts of a stage do not depend on each other, and
/// their children are all in earlier stages.
struct Schedule {
  /// Ranges of `Schedule::fronts` and `Schedule::tiles`, from which a `FrontList` is made.
  struct Part {
    Range fronts;
    Range tiles;
    Index elements = 0;
    int most_pivots = 0;
  };
  /// Ranges of `Schedule::fronts` that are small enough to be factored in a team's fast memory.
  struct Resident {
    Range fronts;
    /// The largest that any has.
    int order = 0;
  };
  /// A whole subtree of narrow fronts, which are consecutive. One CPU thread factors them in postorder, so
  /// that their contribution blocks stay in its cache. Those of all but the root are in a workspace of the
  /// thread's.
  struct Branch {
    int first;
    int root;
    /// Where in that workspace the root's block is formed, before it is copied to its place.
    Index root_contribution = 0;
    Index workspace_elements = 0;
  };
  /// A wide front is one that the dense kernels take on its own, with the whole device. The narrow ones are
  /// batched, with a thread or a few thread blocks for each, and follow the wide ones in the lists.
  struct Stage {
    Part wide;
    Part narrow;
    /// In two classes of size, since the largest front of a batch sets the memory of all.
    std::array<Resident, 2> resident{};
    /// Its range of `Schedule::branches`. A stage that has any has no other fronts.
    Range branches{};
    /// Of the fronts that the dense kernels do not take, for reports of progress.
    double batched_multiplications = 0;

    [[nodiscard]] Range fronts() const { return {wide.fronts.begin, resident.back().fronts.end}; }
    /// The fronts that are assembled in the device's memory.
    [[nodiscard]] Part assembled() const {
      return {{wide.fronts.begin, narrow.fronts.end},
              {wide.tiles.begin, narrow.tiles.end},
              wide.elements + narrow.elements,
              larger(wide.most_pivots, narrow.most_pivots)};
    }
  };

  std::vector<Stage> stages;
  std::vector<int> fronts;
  std::vector<Tile> tiles;
  std::vector<Branch> branches;
  int tile_size = 0;
};

/// The elements that a contribution block occupies, with its padding.
Index contribution_size(Index contribution_rows, Index panel_width = most_entries);
double multiplications_in(const Front& front, FrontKind kind);

/// The storage layout and the schedule of a factorization, for one kind of front and the tuning of one
/// device.
struct FELSIC_EXPORT Plan {
  /// Only the CPU can factor `with_branches`.
  Plan(const AssemblyTree& tree, FrontKind kind, const Tuning& tuning, bool with_branches);

  FrontKind kind;
  /// See `DeviceTree::panel_width`.
  int panel_width;
  std::vector<Front> fronts;
  Schedule factoring;
  /// The sizes of `Fronts::factors` and `Fronts::contributions`.
  Index factor_elements = 0;
  Index contribution_elements = 0;
  /// The largest padded order of any F11 or contribution block, which sizes the workspace of products.
  Index largest_block_order = 0;
  double multiplications = 0;

 private:
  void lay_out_factors(const AssemblyTree& tree);
  void lay_out_contributions(const AssemblyTree& tree);
  void count_multiplications();
};

}  // namespace felsic::detail
