// Level scheduling of the assembly tree, and the static allocation of its contribution blocks. Fronts at one
// depth are independent, so they are factored together. A block is needed only from its front's stage to its
// parent's, so blocks whose lifetimes do not overlap share memory.
#include "sparse/multifrontal/schedule.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "core/host/counting_sort.hpp"
#include "dense/operation_counts.hpp"
#include "felsic/sparse.hpp"

namespace felsic::detail {
namespace {

/// The elements that a contribution block occupies, with its padding.
Index contribution_size(Index contribution_rows, Index panel_width = most_entries) {
  const Index order = padded(contribution_rows);
  const Index last = order % panel_width;
  return elements_in_panels(order, panel_width, order / panel_width) + last * last;
}

/// Appends a block of `size` elements at `end`, aligned if it is `large`, and returns its offset.
Index place(Index& end, Index size, bool large) {
  const Index begin = large ? round_up(end, front_alignment) : end;
  end = begin + size;
  return begin;
}

bool is_large(const Front& front) { return larger(front.pivots, front.contribution_rows) >= padded_from; }

/// Chooses the wide fronts of a stage, moves them to its start, and returns their number. Fronts above
/// `Tuning::front_order` are always wide, and others are if that lowers the stage's estimated time.
Index choose_wide(const AssemblyTree& tree, std::span<int> stage, FrontKind kind, const Tuning& tuning) {
  const auto pivots_of = [&](int front) { return tree.nodes[front].pivots; };
  // The fronts with the most pivots start first, so that the small ones fill idle processors at the end.
  sort_falling(stage, pivots_of);
  const auto too_large = [&](int f) {
    return pivots_of(f) + tree.nodes[f].contribution_rows > tuning.front_order;
  };
  const Index least = std::ranges::stable_partition(stage, too_large).begin() - stage.begin();

  // The cost model, in units of the time that the dense kernels take for one pivot. A wide front costs its
  // pivots and a fixed overhead. The batch takes as long as the front with the most pivots. The search for a
  // pivot doubles that, since it has a single thread block.
  constexpr double per_wide_front = 100;
  double one_by_one = 0;
  std::pair best{std::numeric_limits<double>::max(), least};
  for (Index count = least; count <= std::ssize(stage) && tuning.front_pivots != unlimited; ++count) {
    const double pivots = count < std::ssize(stage) ? pivots_of(stage[count]) : 0;
    const double relative = pivots / static_cast<double>(tuning.front_pivots);
    best = smaller(best, {one_by_one + pivots * ((has_pivoting(kind) ? 2 : 1) + relative * relative), count});
    one_by_one += pivots + per_wide_front;
  }
  return best.second;
}

/// Appends these fronts to the schedule, with the tiles that cover their rows.
Schedule::Part add_part(Schedule& schedule, const AssemblyTree& tree, std::span<const int> fronts) {
  Schedule::Part part{{std::ssize(schedule.fronts), 0}, {std::ssize(schedule.tiles), 0}};
  for (const int front : fronts) {
    const int order = tree.nodes[front].pivots + tree.nodes[front].contribution_rows;
    schedule.fronts.push_back(front);
    for (int first = 0; first < order; first += schedule.tile_size) schedule.tiles.push_back({front, first});
    part.most_pivots = larger(part.most_pivots, tree.nodes[front].pivots);
    part.elements += Index{order} * order;
  }
  part.fronts.end = std::ssize(schedule.fronts);
  part.tiles.end = std::ssize(schedule.tiles);
  return part;
}

/// Appends fronts that do not depend on each other: the wide, the narrow, and then the resident ones.
Schedule::Stage add_stage(Schedule& schedule, const AssemblyTree& tree, std::span<int> level, FrontKind kind,
                          const Tuning& tuning) {
  const auto order_of = [&](int f) { return tree.nodes[f].pivots + tree.nodes[f].contribution_rows; };
  const Index most = smaller(tuning.resident_order, tuning.front_order);
  // So few fronts all run at once whatever their memory, and a second launch would only add its latency.
  constexpr Index few = 512;
  const Index most_of_small = std::ssize(level) > few ? most / 2 : 0;
  const auto class_of = [&](int f) { return order_of(f) > most ? 2 : order_of(f) > most_of_small ? 1 : 0; };
  sort_falling(level, class_of);
  const auto take_class = [&](int size_class) {
    const auto end = std::ranges::partition_point(level, [&](int f) { return class_of(f) == size_class; });
    const std::span<int> taken(level.begin(), end);
    level = level.subspan(taken.size());
    return taken;
  };
  const std::span<int> large = take_class(2);
  const Index wide = choose_wide(tree, large, kind, tuning);
  Schedule::Stage stage{.wide = add_part(schedule, tree, large.first(wide)),
                        .narrow = add_part(schedule, tree, large.subspan(wide))};
  for (const int size_class : {1, 0}) {
    Schedule::Resident& resident = stage.resident.at(1 - size_class);
    resident.fronts.begin = std::ssize(schedule.fronts);
    for (const int f : take_class(size_class)) {
      schedule.fronts.push_back(f);
      resident.order = larger(resident.order, order_of(f));
    }
    resident.fronts.end = std::ssize(schedule.fronts);
  }
  return stage;
}

/// The largest subtrees that have only narrow fronts and fewer than `Tuning::subtree_entries` entries.
std::vector<Schedule::Branch> find_branches(const AssemblyTree& tree, const Tuning& tuning) {
  std::vector<Schedule::Branch> branches;
  std::vector<Index> entries(tree.nodes.size());
  std::vector<int> descendants(tree.nodes.size());
  for (int f = 0; f < std::ssize(tree.nodes); ++f) {
    const AssemblyTree::Node& node = tree.nodes[f];
    const Index order = node.pivots + node.contribution_rows;
    entries[f] += order > tuning.front_order ? tuning.subtree_entries : node.pivots * order;
    if (node.parent != no_parent) {
      entries[node.parent] += entries[f];
      descendants[node.parent] += descendants[f] + 1;
    }
    if (entries[f] >= tuning.subtree_entries) continue;
    while (!branches.empty() && branches.back().first >= f - descendants[f]) branches.pop_back();
    branches.push_back({.first = f - descendants[f], .root = f});
  }
  return branches;
}

/// Appends a stage for each depth in the tree that these fronts have, the deepest first.
void add_levels(Schedule& schedule, const AssemblyTree& tree, std::span<int> group,
                std::span<const int> depths, FrontKind kind, const Tuning& tuning) {
  sort_falling(group, [&](int f) { return depths[f]; });
  while (!group.empty()) {
    const auto next = std::ranges::find_if(group, [&](int f) { return depths[f] != depths[group.front()]; });
    const std::span<int> level(group.begin(), next);
    schedule.stages.push_back(add_stage(schedule, tree, level, kind, tuning));
    group = group.subspan(level.size());
  }
}

/// Cuts the postorder into groups whose contribution blocks have at most `group_elements` in all. A group has
/// one stage for its branches, and then stages by depth in the tree. Small groups keep few blocks alive at
/// once, and large ones give large batches.
Schedule by_levels(const AssemblyTree& tree, Index group_elements, FrontKind kind, const Tuning& tuning,
                   std::vector<Schedule::Branch> branches) {
  const int count = static_cast<int>(tree.nodes.size());
  std::vector<int> depths(count, 0);
  for (int f = count - 1; f >= 0; --f) {
    if (tree.nodes[f].parent != no_parent) depths[f] = depths[tree.nodes[f].parent] + 1;
  }
  Schedule schedule;
  schedule.tile_size = static_cast<int>(tuning.factor_tile);
  schedule.fronts.reserve(count);
  schedule.tiles.reserve(count + (tree.row_order.size() + tree.rows.size()) / tuning.factor_tile);
  std::vector<int> group;
  Range taken;
  for (int f = 0; f < count; group.clear(), taken.begin = taken.end) {
    for (Index elements = 0; f < count; ++f) {
      const bool is_branch = taken.end < std::ssize(branches) && branches[taken.end].first == f;
      const int last = is_branch ? branches[taken.end].root : f;
      elements += contribution_size(tree.nodes[last].contribution_rows);
      if (elements > group_elements && (taken.size() > 0 || !group.empty())) break;
      if (is_branch)
        f = branches[taken.end++].root;
      else
        group.push_back(f);
    }
    if (taken.size() > 0) schedule.stages.push_back({.wide = {}, .narrow = {}, .branches = taken});
    add_levels(schedule, tree, group, depths, kind, tuning);
  }
  schedule.branches = std::move(branches);
  return schedule;
}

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

// Eliminating a front's pivots is factoring all of it but its contribution block.
double multiplications_in(const Front& front, FrontKind kind) {
  const double in_one_triangle =
      cholesky_multiplications(front.order()) - cholesky_multiplications(front.contribution_rows);
  return stores_one_triangle(kind) ? in_one_triangle : 2 * in_one_triangle;
}

Plan::Plan(const AssemblyTree& tree, FrontKind kind, const Tuning& tuning, bool with_branches)
    : kind(kind),
      panel_width(static_cast<int>(
          stores_one_triangle(kind) ? smaller(larger(tuning.update_panel, tuning.front_order), most_entries)
                                    : most_entries)) {
  const auto schedule = [&](Index group_elements) {
    factoring = by_levels(tree, group_elements, kind, tuning,
                          with_branches ? find_branches(tree, tuning) : std::vector<Schedule::Branch>());
  };
  const std::array<std::function<void()>, 2> parts{[&] { schedule(tuning.front_group); },
                                                   [&] { lay_out_factors(tree); }};
  // On a small tree the parts take less time than waking a thread.
  constexpr std::size_t fronts_for_tasks = 4096;
  if (tree.nodes.size() >= fronts_for_tasks) {
    run_tasks(parts.size(), [&](Index k) { parts[k](); });
  } else {
    for (const auto& part : parts) part();
  }
  lay_out_contributions(tree);

  // Whole levels make the largest batches, but on a 3-D mesh their blocks are as large as the factors. Each
  // cut into more groups saves less than the one before, and adds as many stages.
  constexpr int most_cuts = 2;
  const Index bound = larger(tuning.front_workspace, factor_elements / 3 * 2);
  for (int cuts = 1; cuts <= most_cuts && contribution_elements > bound; ++cuts) {
    Index all = 0;
    for (const Front& front : fronts) all += contribution_size(front.contribution_rows);
    // A group of a little over half takes in the larger subtree of a separator.
    const Index group_elements = all / 8 * 5 >> (cuts - 1);
    if (group_elements >= tuning.front_group) break;
    schedule(group_elements);
    lay_out_contributions(tree);
  }
  count_multiplications();
}

void Plan::lay_out_contributions(const AssemblyTree& tree) {
  for (Schedule::Branch& branch : factoring.branches) stack_contributions(fronts, tree, branch);
  contribution_elements = place_contributions(fronts, tree, factoring, panel_width);
}

void Plan::count_multiplications() {
  for (Schedule::Stage& stage : factoring.stages) {
    for (Index k = stage.wide.fronts.begin; k < stage.fronts().end; ++k)
      (k < stage.wide.fronts.end ? multiplications : stage.batched_multiplications) +=
          multiplications_in(fronts[factoring.fronts[k]], kind);
    for (Index k = stage.branches.begin; k < stage.branches.end; ++k) {
      for (int f = factoring.branches[k].first; f <= factoring.branches[k].root; ++f)
        stage.batched_multiplications += multiplications_in(fronts[f], kind);
    }
    multiplications += stage.batched_multiplications;
  }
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

}  // namespace felsic::detail
