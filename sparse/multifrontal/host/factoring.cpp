// The CPU's factorization of a batch of narrow fronts. Each thread takes whole fronts.
#include "core/atomic.hpp"
#include "core/host/raw_vector.hpp"
#include "core/progress.hpp"
#include "sparse/multifrontal/assembly.hpp"
#include "sparse/multifrontal/host/branches.hpp"
#include "sparse/multifrontal/host/host_teams.hpp"
#include "sparse/multifrontal/host/install.hpp"
#include "sparse/multifrontal/host/ldlt_panel.hpp"

namespace felsic::detail::host {
namespace {

/// Left-looking Cholesky in blocks of columns. Returns LAPACK's `info`.
template <class T>
int factor_cholesky_in_blocks(Block<T> a) {
  if (a.rows <= 2 * unblocked_columns) return factor_small_cholesky(a);
  for (Index first = 0; first < a.rows; first += unblocked_columns) {
    const Range done{0, first};
    const Range current{first, smaller(first + unblocked_columns, a.rows)};
    const Range rest{first, a.rows};
    if (first > 0) subtract_product<T>(a(rest, current), a(rest, done), adjoint(a(current, done)));
    if (const int minor = factor_small_cholesky(a(current, current))) return static_cast<int>(first) + minor;
    divide_by_upper(a({current.end, a.rows}, current), lower(a)(current).adjoint());
  }
  return 0;
}

/// P F11 = L11 U11 with static pivoting, and U12 = L11⁻¹ P F12.
template <class T>
void factor_lu_pivot_rows(const Fronts<T>& fronts, const Front& front, FrontRecords records) {
  const Block<T> f11 = fronts.f11(front);
  int first_zero = 0;
  int* row_swaps = records.row_swaps + front.first;
  factor_small_lu(f11, {row_swaps, front.first + 1, &first_zero});
  const Block<T> f12_transposed = fronts.f12_transposed(front);
  for (int k = 0; k < front.pivots; ++k) {
    if (perturb_pivot(front, f11(k, k))) count_atomically(records.outcome->perturbed_pivots);
    const int other = row_swaps[k] - 1 - front.first;
    for (Index i = 0; other != k && i < f12_transposed.rows; ++i)
      std::swap(f12_transposed(i, k), f12_transposed(i, other));
  }
  divide_by_upper(f12_transposed, fronts.l11_transposed(front));
}

template <class T>
void factor_indefinite_front(const Fronts<T>& fronts, const Front& front, FrontRecords records,
                             bool with_schur_update) {
  const Range all_rows{0, front.order()};
  for (const Range columns : Blocks(front.pivots, pivoting_panel)) {
    const LdltPanel<T> panel(fronts, front, columns);
    panel.factor_diagonal_block(records);
    panel.solve(all_rows, records);
    panel.update(all_rows, front.pivots);
  }
  if (with_schur_update)
    subtract_with_d<T>(fronts.contribution(front), fronts.f21(front),
                       fronts.u_transposed(front, fronts.f21(front), {0, front.pivots}), true);
}

template <class T>
FELSIC_VECTORIZED void factor_front(const Fronts<T>& fronts, const Front& front, FrontRecords records,
                                    bool with_schur_update) {
  switch (fronts.kind) {
    case FrontKind::lu: factor_lu_pivot_rows(fronts, front, records); break;
    case FrontKind::cholesky:
      if (const int minor = factor_cholesky_in_blocks(fronts.f11(front)))
        return raise_atomically(records.outcome->not_positive, front.first + minor);
      break;
    case FrontKind::ldlh:
    case FrontKind::ldlt: return factor_indefinite_front(fronts, front, records, with_schur_update);
  }
  divide_by_upper(fronts.f21(front), fronts.u11(front));
  if (with_schur_update)
    subtract_product<T>(fronts.contribution(front), fronts.f21(front), fronts.u12(front),
                        stores_one_triangle(fronts.kind));
}

template <class T>
FELSIC_VECTORIZED void assemble_front(Fronts<T> fronts, Front front) {
  std::fill_n(fronts.contributions + front.contribution,
              padded(front.contribution_rows) * front.contribution_rows, T(0));
  for (int child = front.first_child; child != no_front; child = fronts.fronts[child].next_sibling)
    assembly::extend_add(HostTeams::Team{}, fronts, Front(fronts.fronts[child]), front,
                         {0, front.pivots + front.contribution_rows});
}

template <class T>
void factor_branch(const Fronts<T>& fronts, const Schedule::Branch& branch, FrontRecords records,
                   T* workspace) {
  Fronts<T> own = fronts;
  own.contributions = workspace;
  Front front;
  for (int f = branch.first; f <= branch.root; ++f) {
    front = fronts.fronts[f];
    if (f == branch.root) front.contribution = branch.root_contribution;
    assemble_front(own, front);
    factor_front(own, front, records, true);
  }
  std::copy_n(workspace + front.contribution, padded(front.contribution_rows) * front.contribution_rows,
              fronts.contributions + fronts.fronts[branch.root].contribution);
}

template <class T>
struct HostNarrowFactoring final : NarrowFactoring<T> {
  using Team = HostTeams::Team;

  void factor(Stream& stream, Fronts<T> fronts, FrontList list, FrontRecords records,
              Index heavy_from) const override {
    HostTeams::for_each_team(stream, list.front_count, 4 * list.elements, [=](Team, Index task) {
      const Front& front = fronts.fronts[list.fronts[task]];
      factor_front(fronts, front, records, !is_heavy(front, heavy_from));
    });
  }

  // These fronts may be few and large, so threads share their tiles.
  void factor_columns(Stream& stream, Fronts<T> fronts, FrontList list, Range columns,
                      FrontRecords records) const override {
    constexpr Index panel_elements = Index{pivoting_panel} * pivoting_panel;
    for (Index first = columns.begin; first < columns.end; first += pivoting_panel) {
      const Range own{first, smaller(first + pivoting_panel, columns.end)};
      const auto for_each_tile = [&](auto visit) {
        const Index cost = Index{list.tile_count} * list.tile_size * panel_elements / 8;
        HostTeams::for_each_team(stream, list.tile_count, cost, [=](Team, Index task) {
          const Tile tile = list.tiles[task];
          const Front& front = fronts.fronts[tile.front];
          if (first < front.pivots)
            visit(LdltPanel<T>(fronts, front, own), list.rows_of(tile, {0, front.order()}));
        });
      };
      HostTeams::for_each_team(stream, list.front_count, 8 * panel_elements * list.front_count,
                               [=](Team, Index task) {
                                 const Front& front = fronts.fronts[list.fronts[task]];
                                 if (first < front.pivots)
                                   LdltPanel<T>(fronts, front, own).factor_diagonal_block(records);
                               });
      for_each_tile([=](const LdltPanel<T>& panel, Range rows) { panel.solve(rows, records); });
      if (own.end < columns.end)
        for_each_tile([=](const LdltPanel<T>& panel, Range rows) { panel.update(rows, columns.end); });
    }
  }
};

}  // namespace

void install_narrow_factoring(DirectKernels& table) { install_in_each_precision<HostNarrowFactoring>(table); }

template <class T>
void factor_branches(const Fronts<T>& fronts, std::span<const Schedule::Branch> branches,
                     FrontRecords records) {
  // About the elements that a small front touches.
  constexpr Index front_cost = 1000;
  constexpr Index branches_per_checkpoint = 64;
  Index workspace_elements = 0;
  Index cost = 0;
  for (const Schedule::Branch& branch : branches) {
    workspace_elements = larger(workspace_elements, branch.workspace_elements);
    cost += branch.workspace_elements + front_cost * (branch.root + 1 - branch.first);
  }
  const Index count = std::ssize(branches);
  std::atomic<Index> next = 0;
  parallel_for(count, divide_up(cost, count), [&](Index /*begin*/, Index /*end*/) {
    RawVector<T> workspace(workspace_elements);
    for (Index k = 0; (k = next.fetch_add(1)) < count;) {
      factor_branch(fronts, branches[k], records, workspace.data());
      if (k % branches_per_checkpoint == 0) Monitor::checkpoint();
    }
  });
}

#define FELSIC_INSTANTIATE(T) template decltype(factor_branches<T>) factor_branches<T>;
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail::host
