// The loops that sparse kernels are written with. `CudaRows` has the same members.
#pragma once

#include "core/host/host_loops.hpp"
#include "sparse/operands.hpp"

namespace felsic::detail {

struct HostRows : HostLoops {
  /// Calls `visit(i)` for every i, in any order.
  template <class Visit>
  static void for_each(Stream& stream, Index count, Visit visit) {
    for_each_heavy(stream, count, 4 * count, visit);
  }

  /// The same for visits that together touch about `cost` elements.
  template <class Visit>
  static void for_each_heavy(Stream& stream, Index count, Index cost, Visit visit) {
    run_on_host(stream, [=] {
      parallel_for(count, divide_up(cost, larger<Index>(count, 1)), [&](Index begin, Index end) {
        // A copy of its own cannot be changed by what it stores, so the loop may vectorize.
        const Visit own = visit;
        for (Index i = begin; i < end; ++i) own(i);
      });
    });
  }

  /// For each row i, calls `add(total, i, k)` for its entries k and then `finish(i, total)`. A GPU may split
  /// a long row into several totals, and combines them by `merge`.
  template <class Total, class Add, class Finish>
  static void reduce_rows(Stream& stream, Pattern a, Add add, Finish finish) {
    run_on_host(stream,
                [=] { share_rows(a, 1, [&](Range rows) { reduce_some<Total>(a, rows, add, finish); }); });
  }

  /// The CPU takes dependent rows one after another, so it never has to wait.
  struct Wait {
    void operator()(int /*row*/) const {}
  };

  /// Calls `visit(i, wait_for)` for every row, where `wait_for(j)` returns once an earlier row j is done. The
  /// rows come in `order`, or if that is null from the first or from the last.
  template <class Visit>
  static void in_order(Stream& stream, int rows, const int* order, bool from_last, Visit visit) {
    run_on_host(stream, [=] {
      for (int k = 0; k < rows; ++k)
        visit(order != nullptr ? order[k] : from_last ? rows - 1 - k : k, Wait{});
    });
  }

  /// Gives each thread whole rows, with about as many entries as the others.
  template <class Work>
  static void share_rows(const Pattern& a, Index passes, const Work& work) {
    const auto row_at = [&](Index item) {
      return first_not(0, a.rows, [&](int i) { return Index{a.offsets[i]} + i < item; });
    };
    parallel_for(Index{a.rows} + a.entries, 2 * passes,
                 [&](Index begin, Index end) { work(Range{row_at(begin), row_at(end)}); });
  }

 private:
  template <class Total, class Add, class Finish>
  FELSIC_VECTORIZED static void reduce_some(Pattern a, Range rows, Add add, Finish finish) {
    for (Index i = rows.begin; i < rows.end; ++i) {
      Total total{};
      for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) add(total, i, k);
      finish(i, total);
    }
  }
};

}  // namespace felsic::detail
