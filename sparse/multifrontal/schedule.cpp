// Level scheduling of the assembly tree. Fronts at one depth are independent, so they are factored together.
#include "sparse/multifrontal/schedule.hpp"

#include <algorithm>
#include <utility>

#include "core/host/counting_sort.hpp"
#include "dense/operation_counts.hpp"

namespace felsic::detail {
namespace {

/// Chooses the wide fronts of a stage, moves them to its start, and returns their number. Fronts above
/// `Tuning::front_order` are always wide, and others are if that lowers the stage's estimated time.
Index choose_wide(const AssemblyTree& tree, std::span<int> stage, FrontKind kind, const Tuning& tuning) {
  const auto pivots_of = [&](int front) { return tree.nodes[front].pivots; };
  // The fronts with the most pivots start first, so that the small ones fill idle processors at the end.
  sort_falling(stage, pivots_of);
  const auto too_large = [&](int f) {
    return pivots_of(f) + tree.nodes[f].contribution_rows > tuning.front_order ||
           (has_block_diagonal(kind) && pivots_of(f) > tuning.ldlt_block);
  };
  const Index least = std::ranges::stable_partition(stage, too_large).begin() - stage.begin();
  // Wide fronts with a D are batched too, but for their products.
  if (has_block_diagonal(kind)) return least;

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
  const Index most = std::min({tuning.resident_order, tuning.front_order, Index{pivoting_panel}});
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

}  // namespace felsic::detail
