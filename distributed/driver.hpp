#pragma once

#include <algorithm>

#include "core/require.hpp"
#include "core/stopwatch.hpp"
#include "distributed/comm/spread.hpp"
#include "mixed/refinement/refining_solver.hpp"
#include "mixed/solver/option_checks.hpp"

namespace felsic::detail {

inline void check_shared_options(const Team& team, const Options& options) {
  check_values(options);
  require(
      !(options.device && options.device->is_gpu()) && !(options.queue && options.queue->device().is_gpu()),
      "a solve over MPI runs on CPUs, and cannot use a GPU");
  require(options.method == Method::automatic || options.method == Method::lu ||
              options.method == Method::cholesky || options.method == Method::ldlt,
          "a solve over MPI has the methods lu, cholesky and ldlt, and not {}", name(options.method));
  if (options.triangle)
    throw OptionError("triangle", " is not an option over MPI, where a dense solver takes it as an argument");
  if (has_null_space(options)) throw OptionError("null_space", " is not an option over MPI");
  if (options.rcond) throw OptionError("rcond", " is only for the method qr, which a solve over MPI lacks");
  if (has_ordering(options))
    throw OptionError("ordering", " is not an option over MPI, where MUMPS chooses it");
  if (options.progress) throw OptionError("progress", " is not an option over MPI");
  // The choice among the three is all that `automatic` leaves open here.
  Options named = options;
  if (named.method == Method::automatic) named.method = Method::lu;
  check_applicable(named, Family::direct, MatrixForm::dense);
  team.require_same(static_cast<int>(options.precision), "precision");
  team.require_same(static_cast<int>(options.method), "method");
  team.require_same(static_cast<int>(options.accuracy), "accuracy");
  team.require_same(options.tolerance.value_or(-1), "tolerance");
  team.require_same(static_cast<double>(options.max_iterations.value_or(0)), "limit on iterations");
  team.require_same(static_cast<double>(options.expected_rhs), "expected_rhs");
}

/// The caller's B or X: how it is spread over the ranks, and this rank's part.
template <class T>
struct Columns {
  Spread spread;
  Block<T> mine;
};

/// Runs iterative refinement over a `System` of T, and keeps the ranks in step when one of them fails.
template <class T, class System>
class Driver {
 public:
  /// The constructor is not collective. `make` is.
  Driver(MPI_Comm communicator, const Options& options)
      : team_(communicator),
        options_(options),
        system_(team_, queue_.stream(), options),
        solver_(queue_.stream(), system_, options) {}

  template <class State>
  static std::unique_ptr<State> make(MPI_Comm communicator, const Options& options) {
    std::unique_ptr<State> state;
    const Team callers(communicator);
    callers.together([&] {
      callers.require_same(is_complex<T>, "kind of scalar");
      check_shared_options(callers, options);
      state = std::make_unique<State>(communicator, options);
    });
    state->team_.duplicate();
    return state;
  }

  template <class... Arguments>
  void factor(const Arguments&... arguments) {
    has_matrix_ = false;
    with_factors([&] {
      const Stopwatch watch;
      system_.load(arguments...);
      analyse_and_factor(watch);
    });
    has_matrix_ = true;
  }

  /// `describe` checks the caller's B and X, and returns them.
  template <class Describe>
  Report solve(Op op, const Describe& describe) {
    Columns<const T> b;
    Columns<T> x;
    Buffer<T> memory(queue_.stream());
    Block<T> answer;
    team_.together([&] {
      require(has_matrix_, "the solver has no matrix, since its last refactor failed");
      team_.require_same(static_cast<int>(op), "op");
      std::tie(b, x) = describe();
      require_finite<T>(b.spread, b.mine, "B");
      answer = memory.block(x.mine.rows, x.mine.columns);
    });
    Report report;
    with_factors([&] {
      if (!has_factors_) analyse_and_factor(Stopwatch());
      report = solve_in_runs(op, b, {x.spread, answer});
    });
    // X is written when no rank can fail any more, so that it may be B.
    for (Index j = 0; j < answer.columns && answer.rows > 0; ++j)
      std::copy_n(&answer(0, j), answer.rows, &x.mine(0, j));
    return report;
  }

  [[nodiscard]] const Team& team() const { return team_; }
  [[nodiscard]] const System& system() const { return system_; }

 private:
  /// A failure finds the ranks at different steps, so all give up their factors.
  template <class Work>
  void with_factors(const Work& work) {
    try {
      team_.together(work);
    } catch (...) {
      system_.discard_factors();
      has_factors_ = false;
      throw;
    }
  }

  void analyse_and_factor(const Stopwatch& watch) {
    const WorkingPrecision precision = system_.analyse();
    analyse_seconds_ = watch.seconds();
    solver_.factor(precision);
    has_factors_ = true;
  }

  Report solve_in_runs(Op op, const Columns<const T>& b, const Columns<T>& x) {
    const Spread runs = Spread::by_rows(system_.owners(), b.spread.columns.size());
    Buffer<T> memory(queue_.stream());
    const Index columns = runs.columns.size();
    const Block<T> both = memory.block(runs.rows.count(), 2 * columns);
    const Block<T> given = both.columns_in({0, columns});
    const Block<T> found = both.columns_in({columns, 2 * columns});
    redistribute(team_, b.spread, b.mine, runs, given);
    Report report = solver_.solve(given, found, op);
    redistribute(team_, runs, found, x.spread, x.mine);
    if (!options_.device && !options_.queue) report.device_reason = "ScaLAPACK and MUMPS use CPUs";
    report.seconds.analyse = analyse_seconds_;
    team_.reduce(&report.seconds, 1, [](Report::Seconds& most, const Report::Seconds& other) {
      most = {larger(most.analyse, other.analyse), larger(most.factor, other.factor),
              larger(most.refine, other.refine)};
    });
    return report;
  }

  Team team_;
  Options options_;
  Queue queue_;
  System system_;
  RefiningSolver<T> solver_;
  bool has_matrix_ = false;
  bool has_factors_ = false;
  double analyse_seconds_ = 0;
};

}  // namespace felsic::detail
