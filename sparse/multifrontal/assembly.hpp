// The kernels that move data into and between fronts, written once over `HostTeams` or `CudaTeams`. A frontal
// matrix is the sum of its entries of A and of its children's contribution blocks S,
//
//     F = A_front + Σ extend(S_child),
//
// where `extend` spreads a block over the parent's rows and columns: the extend-add of Liu, "The multifrontal
// method for sparse matrix solution: theory and practice", 1992. A team owns the part of the parent that it
// writes, and takes the children in a fixed order, so no atomic sums are needed and results repeat bit for
// bit.
#pragma once

#include "dense/elementwise.hpp"
#include "sparse/formats/structure.hpp"
#include "sparse/multifrontal/kernels.hpp"
#include "sparse/multifrontal/resident.hpp"

namespace felsic::detail {
namespace assembly {

/// to[(places[i] - shift) stride] += from[i] for each i in `range`, shared among the lanes of a warp.
template <class T, class Team>
FELSIC_INLINE void add_scattered(const Team& team, const T* from, const int* places, Range range, T* to,
                                 int shift, Index stride) {
  // Several loads are issued before any store, so that their latencies overlap on a GPU.
  constexpr int together = 4;
  Index i = range.begin + team.lane();
  for (; i + (together - 1) * Team::lanes < range.end; i += together * Team::lanes) {
    std::array<T*, together> targets;
    std::array<T, together> sums;
    for (int k = 0; k < together; ++k) targets[k] = to + (places[i + k * Team::lanes] - shift) * stride;
    for (int k = 0; k < together; ++k) sums[k] = *targets[k] + from[i + k * Team::lanes];
    for (int k = 0; k < together; ++k) *targets[k] = sums[k];
  }
  for (; i < range.end; i += Team::lanes) to[(places[i] - shift) * stride] += from[i];
}

/// Extend-add: adds the part of a child's contribution block that falls in these columns of its parent. A
/// warp takes a column, in two runs: the rows that land in the parent's pivot rows, and those that land
/// below.
template <class T, class Team>
FELSIC_INLINE void extend_add(const Team& team, const Fronts<T>& fronts, const Front& child,
                              const Front& parent, Range columns) {
  const int* places = fronts.places + child.first_row;
  const auto count_before = [&](Index place) {
    return first_not(0, child.contribution_rows, [&](int i) { return places[i] < place; });
  };
  const int end = count_before(columns.end);
  const int in_pivots = count_before(parent.pivots);
  for (int j = count_before(columns.begin) + team.warp(); j < end; j += Team::warps()) {
    const T* from = &fronts.contribution(child, j)(0, j);
    const int first = stores_one_triangle(fronts.kind) ? j : 0;
    if (first < in_pivots) {
      add_scattered(team, from, places, {first, in_pivots}, &fronts.at(parent, 0, places[j]), 0,
                    j < in_pivots ? 1 : padded(parent.contribution_rows));
    }
    if (in_pivots < child.contribution_rows) {
      add_scattered(team, from, places, {larger(first, in_pivots), child.contribution_rows},
                    &fronts.at(parent, parent.pivots, places[j]), parent.pivots, 1);
    }
  }
}

/// Zeroes these columns of the front's contribution block, and extend-adds every child into them. F11, F21
/// and F12 already hold the entries of A.
template <class T, class Team>
FELSIC_INLINE void assemble_columns(const Team& team, const Fronts<T>& fronts, const Front& front,
                                    Range columns) {
  for (Index j = larger<Index>(columns.begin - front.pivots, 0) + team.warp(); j < columns.end - front.pivots;
       j += Team::warps()) {
    T* column = &fronts.contribution(front, j)(0, j);
    for (Index i = (stores_one_triangle(fronts.kind) ? j : 0) + team.lane(); i < front.contribution_rows;
         i += Team::lanes)
      column[i] = 0;
  }
  for (int child = front.first_child; child != no_front; child = fronts.fronts[child].next_sibling) {
    team.sync();
    extend_add(team, fronts, Front(fronts.fronts[child]), front, columns);
  }
}

/// Calls `visit(i)` for each i below `count`, shared among the team's threads.
template <class Team, class Visit>
FELSIC_INLINE void share(const Team& team, int count, const Visit& visit) {
  for (int i = team.warp() * Team::lanes + team.lane(); i < count; i += Team::warps() * Team::lanes) visit(i);
}

}  // namespace assembly

template <class T, class Loops>
struct FrontAssemblyOver final : FrontAssembly<T> {
  using Team = typename Loops::Team;

  void scatter(Stream& stream, ScaledRows<Double<T>> a, Destinations to, Fronts<T> fronts) const override {
    for_each_entry<Loops>(stream, a, [=] FELSIC_SHARED(Index row, int k) {
      const int i = to.pivot_index_of_row[row];
      const int j = to.pivot_index_of_column[a.indices[k]];
      if (stores_one_triangle(fronts.kind) && i < j) return;
      const Front& front = fronts.fronts[to.front_of_pivot[smaller(i, j)]];
      const int* rows = fronts.rows + front.first_row;
      const auto place_of = [&](int pivot_index) {
        if (pivot_index < front.first + front.pivots) return pivot_index - front.first;
        return front.pivots +
               first_not(0, front.contribution_rows, [&](int r) { return rows[r] < pivot_index; });
      };
      fronts.at(front, place_of(i), place_of(j)) = static_cast<T>(a.entry(row, k));
    });
  }

  void assemble(Stream& stream, Fronts<T> fronts, FrontList list) const override {
    const int parts = Loops::parts_for(stream, list.tile_count, list.tile_size);
    Loops::for_each_team(
        stream, Index{list.tile_count} * parts, list.elements, [=] FELSIC_SHARED(Team team, Index task) {
          const Tile tile = list.tiles[task / parts];
          const Front front = fronts.fronts[tile.front];
          const Index first = tile.first + task % parts * (list.tile_size / parts);
          const Range columns{
              first, smaller<Index>(first + list.tile_size / parts, front.pivots + front.contribution_rows)};
          if (columns.size() > 0) assembly::assemble_columns(team, fronts, front, columns);
        });
  }

  void factor_resident(Stream& stream, Fronts<T> fronts, FrontList list, int order,
                       FrontRecords records) const override {
    using Resident = ResidentFront<T, Team>;
    const auto for_each_front = [&](const auto& visit) {
      Loops::template for_each_team_with_room<T>(stream, list.front_count, Resident::room_for(order), visit);
    };
    if (has_block_diagonal(fronts.kind)) {
      for_each_front([=] FELSIC_SHARED(Team team, Index task, T * room) {
        Resident(team, fronts, fronts.fronts[list.fronts[task]], room).factor_indefinite(records);
      });
    } else {
      for_each_front([=] FELSIC_SHARED(Team team, Index task, T * room) {
        Resident(team, fronts, fronts.fronts[list.fronts[task]], room).factor(records);
      });
    }
  }

  void multiply_by_d(Stream& stream, TimesD<T> product, Block<T> to) const override {
    Loops::map(stream, to.layout(), product, StoreTo<T>{to});
  }

  void divide_by_d(Stream& stream, Fronts<T> fronts, Block<T> x) const override {
    Loops::for_each(stream, x.rows, [=] FELSIC_SHARED(Index k) {
      const PivotColumn<T> first = fronts.d_inverse[k];
      if (first.to_partner < 0) return;
      const Index partner = k + first.to_partner;
      const PivotColumn<T> second = fronts.d_inverse[partner];
      for (Index j = 0; j < x.columns; ++j) {
        const T upper = x(k, j);
        const T lower = x(partner, j);
        x(partner, j) = first.other * upper + second.diagonal * lower;
        x(k, j) = first.diagonal * upper + second.other * lower;
      }
    });
  }

  void perturb_pivots(Stream& stream, Fronts<T> fronts, Front front, FrontOutcome* outcome) const override {
    Loops::for_each(stream, front.pivots, [=] FELSIC_SHARED(Index k) {
      if (perturb_pivot(front, fronts.f11(front)(k, k))) count_atomically(outcome->perturbed_pivots);
    });
  }

  void shift_diagonal(Stream& stream, Fronts<T> fronts, const int* front_of_pivot, Index order,
                      Real<T> shift) const override {
    Loops::for_each(stream, order, [=] FELSIC_SHARED(Index k) {
      const Front& front = fronts.fronts[front_of_pivot[k]];
      fronts.f11(front)(k - front.first, k - front.first) += T(shift);
    });
  }

  void gather_diagonal(Stream& stream, Fronts<T> fronts, const int* front_of_pivot, Index order,
                       Double<T>* diagonal) const override {
    Loops::for_each(stream, order, [=] FELSIC_SHARED(Index k) {
      const Front& front = fronts.fronts[front_of_pivot[k]];
      diagonal[k] = static_cast<Double<T>>(fronts.f11(front)(k - front.first, k - front.first));
    });
  }

  // Each row follows the swaps back to where it came from. Those after its own do not move it.
  void order_rows(Stream& stream, DeviceTree tree, const int* front_of_pivot, Index order,
                  const int* row_swaps, int* rows) const override {
    Loops::for_each(stream, order, [=] FELSIC_SHARED(Index i) {
      const int first = tree.fronts[front_of_pivot[i]].first;
      int row = row_swaps[i] - 1;
      for (int k = static_cast<int>(i) - 1; k >= first; --k) row = row == row_swaps[k] - 1 ? k : row;
      rows[i] = row;
    });
  }

  void link_contributors(Stream& stream, DeviceTree tree, Index front_count, Index order,
                         Contributors links) const override {
    Loops::for_each_team(stream, front_count, 8 * order, [=] FELSIC_SHARED(Team team, Index task) {
      const Front front = tree.fronts[task];
      assembly::share(team, front.order(),
                      [&](int i) { links.first[row_in_sweep(front, i, order)] = Contributors::none; });
      for (int f = front.first_child; f != no_front; f = tree.fronts[f].next_sibling) {
        const Front child = tree.fronts[f];
        team.sync();
        assembly::share(team, child.contribution_rows, [&](int i) {
          const Index row = row_in_sweep(child, child.pivots + i, order);
          Index& first = links.first[row_in_sweep(front, tree.places[child.first_row + i], order)];
          links.next[row] = first;
          first = row;
        });
      }
    });
  }
};

}  // namespace felsic::detail
