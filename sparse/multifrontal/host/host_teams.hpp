// Loops over tasks that a team of threads works on together. `CudaTeams` has the same members.
#pragma once

#include <atomic>
#include <vector>

#include "sparse/host/host_rows.hpp"

namespace felsic::detail {

struct HostTeams : HostRows {
  /// The threads that share a task, described as a GPU's thread block: `warps()` warps of `lanes` lanes each.
  /// On the CPU a team is a single thread.
  struct Team {
    static constexpr int lanes = 1;

    [[nodiscard]] static int warps() { return 1; }
    [[nodiscard]] static int warp() { return 0; }
    [[nodiscard]] static int lane() { return 0; }
    static void sync() {}
    [[nodiscard]] static unsigned largest_in_warp(unsigned value) { return value; }
  };

  /// Into how many equal parts to cut each of `tasks` tasks of `size` lines, to keep the device busy.
  static int parts_for(Stream& /*stream*/, Index /*tasks*/, int /*size*/) { return 1; }

  /// Calls `visit(team, task)` for every task, in any order. Together they touch about `cost` elements.
  template <class Visit>
  static void for_each_team(Stream& stream, Index tasks, Index cost, Visit visit) {
    if (tasks == 0) return;
    run_on_host(stream, [=] {
      // Tasks differ widely in size, so threads claim short runs of them from a shared counter.
      constexpr Index turns = 256;
      const Index run = divide_up(tasks, turns);
      std::atomic<Index> next = 0;
      parallel_for(tasks, divide_up(cost, tasks), [&](Index /*begin*/, Index /*end*/) {
        for (Index first = 0; (first = next.fetch_add(run)) < tasks;)
          visit_some({first, smaller(first + run, tasks)}, visit);
      });
    });
  }

  /// Calls `visit(team, task, room)`, where `room` is so many elements of the team's own fast memory.
  template <class T, class Visit>
  static void for_each_team_with_room(Stream& stream, Index tasks, Index elements, Visit visit) {
    for_each_team(stream, tasks, tasks * elements,
                  [=](Team team, Index task) { visit(team, task, std::vector<T>(elements).data()); });
  }

 private:
  template <class Visit>
  FELSIC_VECTORIZED static void visit_some(Range tasks, const Visit& visit) {
    for (Index task = tasks.begin; task < tasks.end; ++task) visit(Team{}, task);
  }
};

}  // namespace felsic::detail
