// The CPU's forward and back substitution; `Sweep` has the formulas. A thread takes a subtree's fronts in
// postorder or its reverse, which is the order of their factors in memory. Each front gathers its rows of the
// vectors into a dense block, and updates its ancestors' rows directly, as in a supernodal solve.
#include "sparse/multifrontal/host/sweeps.hpp"

#include "core/progress.hpp"
#include "sparse/multifrontal/host/substitution.hpp"

namespace felsic::detail::host {
namespace {

static_assert(overread_elements >= Strip<float>::size);

template <class T, class V>
class SubtreeSweep {
 public:
  SubtreeSweep(const Sweep<T>& sweep, const Subtrees& all) : sweep_(sweep), all_(&all) {}

  void run() const {
    const Index count = std::ssize(all_->levels);
    for (Index k = 0; k < count; ++k) run_level(all_->levels[sweep_.upwards ? k : count - 1 - k]);
  }

 private:
  using Subtree = Subtrees::Subtree;
  using Steps = FrontSteps<T, V>;

  static constexpr Index fronts_ahead = 2;

  void run_level(const Subtrees::Level& level) const {
    const std::span subtrees = std::span(all_->subtrees).subspan(level.subtrees.begin, level.subtrees.size());
    const auto task = [&](Index k) {
      Monitor::checkpoint();
      sweep_.upwards ? climb(*this, subtrees[k]) : descend(*this, subtrees[subtrees.size() - 1 - k]);
    };
    if (is_worth_sharing<T>(level.entries, lanes())) {
      run_tasks(level.subtrees.size(), task);
    } else {
      for (Index k = 0; k < level.subtrees.size(); ++k) task(k);
    }
    if (sweep_.upwards) add_passed(*this, subtrees);
  }

  // These three take a copy, whose members the compiler then knows that no store changes.
  FELSIC_VECTORIZED static void climb(SubtreeSweep self, Subtree subtree) {
    self.sweep_.upwards = true;
    std::fill_n(self.row(subtree.passed.begin), subtree.passed.size() * self.lanes(), T(0));
    for (Index k = subtree.fronts.begin; k < subtree.fronts.end; ++k) {
      if (k + fronts_ahead < subtree.fronts.end) self.prefetch(self.front_at(k + fronts_ahead));
      self.forward(self.front_at(k), self.scratch_of(subtree));
    }
  }
  FELSIC_VECTORIZED static void descend(SubtreeSweep self, Subtree subtree) {
    self.sweep_.upwards = false;
    for (Index k = subtree.fronts.end - 1; k >= subtree.fronts.begin; --k) {
      if (k - fronts_ahead >= subtree.fronts.begin) self.prefetch(self.front_at(k - fronts_ahead));
      self.backward(self.front_at(k), self.scratch_of(subtree));
    }
  }
  FELSIC_VECTORIZED static void add_passed(SubtreeSweep self, std::span<const Subtree> subtrees) {
    for (const Subtree& subtree : subtrees) {
      const int* rows = self.sweep_.fronts.rows + self.front_at(subtree.fronts.end - 1).first_row;
      self.add_rows(self.sweep_.x.rows_in(subtree.passed), rows);
    }
  }

  void forward(const Front front, const Block<T>& scratch) const {
    const Block<T> own = pivot_rows(front, scratch);
    const Block<T> passed = contribution_rows(front, scratch);
    gather(swapped_rows(front), front.first, own);
    for_each_value(passed, [&](Index i, Index j) { V::store({}, &passed(i, j)); });
    Steps::substitute(sweep_.triangle(front), own);
    scatter(own, nullptr, front.first);
    Steps::subtract(passed, sweep_.rectangle(front), own);
    add_rows(passed, all_->targets.data() + front.first_row);
  }

  void backward(const Front front, const Block<T>& scratch) const {
    const Block<T> own = pivot_rows(front, scratch);
    const Block<T> passed = contribution_rows(front, scratch);
    gather(sweep_.fronts.rows + front.first_row, 0, passed);
    gather(nullptr, front.first, own);
    Steps::subtract(own, sweep_.rectangle(front), passed);
    Steps::substitute(sweep_.triangle(front), own);
    scatter(own, swapped_rows(front), front.first);
  }

  /// Small fronts are read in no order that the processor could foresee. In large ones the kernels look
  /// ahead.
  void prefetch(const Front& front) const {
    constexpr Index most = 8192 / sizeof(T);
    const auto ask = [](const T* data, Index count) {
      for (Index k = 0; k < smaller(count, most); k += Strip<T>::size) __builtin_prefetch(data + k);
    };
    ask(sweep_.fronts.f11(front).data, Index{front.pivots} * front.pivots);
    ask(sweep_.rectangle(front).block.data, Index{front.pivots} * front.contribution_rows);
  }

  /// Row i of the block goes with row `rows[i]` of the vectors, or if that is null with row `first + i`.
  void gather(const int* rows, Index first, const Block<T>& to) const {
    for_each_value(to, [&](Index i, Index j) {
      V::store(V::load(row(rows != nullptr ? rows[i] : first + i) + j), &to(i, j));
    });
  }
  void scatter(const Block<T>& from, const int* rows, Index first) const {
    for_each_value(from, [&](Index i, Index j) {
      V::store(V::load(&from(i, j)), row(rows != nullptr ? rows[i] : first + i) + j);
    });
  }
  void add_rows(const Block<T>& from, const int* rows) const {
    for_each_value(from, [&](Index i, Index j) {
      T* to = row(rows[i]) + j;
      V::store(V::load(to) + V::load(&from(i, j)), to);
    });
  }
  template <class Visit>
  void for_each_value(const Block<T>& block, const Visit& visit) const {
    for (Index i = 0; i < block.rows; ++i) {
      for (Index j = 0; j < lanes(); j += V::step) visit(i, j);
    }
  }

  Index lanes() const { return V::lanes(sweep_.x.columns); }
  T* row(Index i) const { return sweep_.x.data + i * lanes(); }
  const Front& front_at(Index k) const { return sweep_.fronts.fronts[all_->fronts[k]]; }
  const int* swapped_rows(const Front& front) const {
    return sweep_.order != nullptr ? sweep_.order + front.first : nullptr;
  }
  Block<T> scratch_of(const Subtree& subtree) const {
    return V::laid_out(row(subtree.scratch.begin), subtree.scratch.size(), lanes());
  }
  static Block<T> pivot_rows(const Front& front, const Block<T>& scratch) {
    return scratch.rows_in({0, front.pivots});
  }
  static Block<T> contribution_rows(const Front& front, const Block<T>& scratch) {
    const Index first = round_up(front.pivots, Strip<T>::size);
    return scratch.rows_in({first, first + front.contribution_rows});
  }

  Sweep<T> sweep_;
  const Subtrees* all_;
};

}  // namespace

template <class T>
void sweep_subtrees(const Sweep<T>& sweep, const Subtrees& subtrees) {
  switch (sweep.x.columns) {
    case 1: return SubtreeSweep<T, FewVectors<T, 1>>(sweep, subtrees).run();
    case 2: return SubtreeSweep<T, FewVectors<T, 2>>(sweep, subtrees).run();
    default: return SubtreeSweep<T, ManyVectors<T>>(sweep, subtrees).run();
  }
}

#define FELSIC_INSTANTIATE(T) template decltype(sweep_subtrees<T>) sweep_subtrees<T>;
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail::host
