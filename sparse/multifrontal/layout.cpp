// The static allocation of the factors and of the contribution blocks. A block is needed only from its
// front's stage to its parent's, so blocks whose lifetimes do not overlap share memory.
#include <algorithm>
#include <map>
#include <utility>

#include "sparse/multifrontal/schedule.hpp"

namespace felsic::detail {
namespace {

/// Appends a block of `size` elements at `end`, aligned if it is `large`, and returns its offset.
Index place(Index& end, Index size, bool large) {
  const Index begin = large ? round_up(end, front_alignment) : end;
  end = begin + size;
  return begin;
}

bool is_large(const Front& front) { return larger(front.pivots, front.contribution_rows) >= padded_from; }

/// Sets the offsets of a branch's contribution blocks in its workspace. Odd and even depths have a stack
/// each, so that a front's block never lies above its children's, which are freed first.
void stack_contributions(std::vector<Front>& fronts, const AssemblyTree& tree, Schedule::Branch& branch) {
  std::vector<int> stack_of(branch.root + 1 - branch.first);
  const auto stack = [&](int f) -> int& { return stack_of[f - branch.first]; };
  for (int f = branch.root - 1; f >= branch.first; --f) stack(f) = 1 - stack(tree.nodes[f].parent);
  std::array<Index, 2> tops{};
  std::array<Index, 2> peaks{};
  for (int f = branch.first; f <= branch.root; ++f) {
    Front& front = fronts[f];
    front.contribution = place(tops[stack(f)], contribution_size(front.contribution_rows), true);
    peaks[stack(f)] = larger(peaks[stack(f)], tops[stack(f)]);
    if (front.first_child != no_front) tops[1 - stack(f)] = fronts[front.first_child].contribution;
  }
  const Index second_stack = round_up(peaks[0], front_alignment);
  for (int f = branch.first; f < branch.root; ++f) fronts[f].contribution += stack(f) * second_stack;
  branch.root_contribution = fronts[branch.root].contribution;
  branch.workspace_elements = second_stack + peaks[1];
}

/// The contribution blocks that have one lifetime: formed in the same stage, and assembled into their parents
/// in the same stage. They are allocated as one piece, which keeps the packing problem small.
struct Bundle {
  Range stages;
  Index size = 0;
  Index offset = 0;
};

/// First-fit decreasing: gives each bundle, largest first, the lowest offset that is free throughout its
/// lifetime. Returns the number of elements that they span.
Index pack(std::vector<Bundle>& bundles, Index stages) {
  std::vector<int> largest_first = identity_order(std::ssize(bundles));
  std::ranges::stable_sort(largest_first, std::greater(), [&](int b) { return bundles[b].size; });
  std::vector<std::vector<int>> alive(stages);
  std::vector<int> seen_by(bundles.size(), -1);
  std::vector<std::pair<Index, Index>> taken;
  Index room = 0;
  for (const int b : largest_first) {
    Bundle& bundle = bundles[b];
    taken.clear();
    for (Index stage = bundle.stages.begin; stage < bundle.stages.end; ++stage) {
      for (const int other : alive[stage]) {
        if (std::exchange(seen_by[other], b) != b)
          taken.emplace_back(bundles[other].offset, bundles[other].size);
      }
      alive[stage].push_back(b);
    }
    std::ranges::sort(taken);
    for (const auto& [offset, size] : taken) {
      if (bundle.offset + bundle.size <= offset) break;
      bundle.offset = larger(bundle.offset, round_up(offset + size, front_alignment));
    }
    room = larger(room, bundle.offset + bundle.size);
  }
  return room;
}

/// Sets each front's offset in `Fronts::contributions`, and returns the size of that workspace.
Index place_contributions(std::vector<Front>& fronts, const AssemblyTree& tree, const Schedule& schedule,
                          Index panel_width) {
  // The fronts within branches have their places already.
  constexpr int no_stage = -1;
  std::vector<int> stage_of(fronts.size(), no_stage);
  for (int s = 0; s < std::ssize(schedule.stages); ++s) {
    const Range members = schedule.stages[s].fronts();
    for (Index k = members.begin; k < members.end; ++k) stage_of[schedule.fronts[k]] = s;
    const Range branches = schedule.stages[s].branches;
    for (Index k = branches.begin; k < branches.end; ++k) stage_of[schedule.branches[k].root] = s;
  }
  std::vector<Bundle> bundles;
  std::map<std::pair<int, int>, int> numbers;
  std::vector<std::pair<std::pair<int, int>, int>> latest(schedule.stages.size(), {{-1, -1}, 0});
  std::vector<int> bundle_of(fronts.size());
  for (std::size_t f = 0; f < fronts.size(); ++f) {
    if (stage_of[f] == no_stage) continue;
    const int parent = tree.nodes[f].parent;
    const std::pair life{stage_of[f], parent == no_parent ? stage_of[f] : stage_of[parent]};
    // Most often a front's parent is in the next stage, and then the map need not be searched again.
    auto& [last_life, bundle] = latest[life.first];
    if (last_life != life) {
      const auto [entry, is_new] = numbers.try_emplace(life, static_cast<int>(bundles.size()));
      if (is_new) bundles.push_back({.stages = {life.first, life.second + 1}});
      latest[life.first] = *entry;
    }
    bundle_of[f] = bundle;
    fronts[f].contribution =
        place(bundles[bundle].size, contribution_size(fronts[f].contribution_rows, panel_width),
              is_large(fronts[f]));
  }
  const Index room = pack(bundles, std::ssize(schedule.stages));
  for (std::size_t f = 0; f < fronts.size(); ++f) {
    if (stage_of[f] != no_stage) fronts[f].contribution += bundles[bundle_of[f]].offset;
  }
  return room;
}

}  // namespace

Index contribution_size(Index contribution_rows, Index panel_width) {
  const Index order = padded(contribution_rows);
  const Index last = order % panel_width;
  return elements_in_panels(order, panel_width, order / panel_width) + last * last;
}

void Plan::lay_out_factors(const AssemblyTree& tree) {
  fronts.reserve(tree.nodes.size());
  for (const AssemblyTree::Node& node : tree.nodes) {
    Front front{.first = node.first,
                .pivots = node.pivots,
                .contribution_rows = node.contribution_rows,
                .first_row = node.first_row};
    const Index height =
        padded(node.pivots) + (stores_one_triangle(kind) ? 1 : 2) * padded(node.contribution_rows);
    front.factors = place(factor_elements, height * node.pivots, is_large(front));
    fronts.push_back(front);
    largest_block_order = larger(largest_block_order, padded(larger(node.pivots, node.contribution_rows)));
  }
  for (int f = static_cast<int>(fronts.size()) - 1; f >= 0; --f) {
    if (const int parent = tree.nodes[f].parent; parent != no_parent)
      fronts[f].next_sibling = std::exchange(fronts[parent].first_child, f);
  }
}

void Plan::lay_out_contributions(const AssemblyTree& tree) {
  for (Schedule::Branch& branch : factoring.branches) stack_contributions(fronts, tree, branch);
  contribution_elements = place_contributions(fronts, tree, factoring, panel_width);
}

}  // namespace felsic::detail
