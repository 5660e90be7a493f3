#include "interfaces/mpi/solve.hpp"

#include "core/room.hpp"
#include "core/stopwatch.hpp"
#include "distributed/files.hpp"
#include "distributed/scalapack.hpp"
#include "felsic/mpi.hpp"
#include "interfaces/cli/progress.hpp"
#include "interfaces/cli/system_files.hpp"
#include "matrices/generators.hpp"

namespace felsic::cli {
namespace {

using namespace detail;

/// What every rank must know of the files, which only the root has open.
struct Outline {
  FileHeader a;
  Index right_hand_sides = 1;
  bool complex = false;
  bool has_b = false;
  bool has_x = false;
};

/// One run of the command, on one rank. Every member is collective. Each exchange is within a `together`, and
/// the library's solvers are called outside one.
template <class T>
class Run {
 public:
  /// `files` is null except on the root.
  Run(const Team& team, SystemFiles* files, const Outline& outline, const Stopwatch& reading)
      : team_(&team), files_(files), outline_(outline), reading_(&reading) {}

  SolveOutcome solve_dense(const Options& options) {
    const Index n = outline_.a.rows;
    const OwnGrid own(*team_);
    Grid of_a;
    Grid of_b;
    Matrix<T> a;
    team_->together([&] {
      of_a = Grid::of(*team_, own.describe(n, n), "A");
      of_b = Grid::of(*team_, own.describe(n, outline_.right_hand_sides), "B");
      read(of_b.spread, [&](MatrixReader* reader, const EntryVisitor<T>& on_root) {
        a = read_dense(reader, of_a.spread, on_root);
      });
    });
    mpi::DenseSolver<T> solver(team_->communicator(), {a.data(), of_a.descriptor}, options);
    return finish(solver.solve({b_.data(), of_b.descriptor}, {b_.data(), of_b.descriptor}), of_b.spread);
  }

  SolveOutcome solve_sparse(const Options& options) {
    const Axis rows = Axis::in_even_runs(*team_, outline_.a.rows);
    const Spread of_b = Spread::by_rows(rows, outline_.right_hand_sides);
    std::optional<Csr<T>> a;
    team_->together([&] {
      read(of_b, [&](MatrixReader* reader, const EntryVisitor<T>& on_root) {
        a = read_sparse(reader, Spread::by_rows(rows, rows.size()), on_root);
      });
    });
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): or else it has thrown
    mpi::SparseSolver<T> solver(team_->communicator(), *a, options);
    a.reset();
    return finish(solver.solve(b_, b_), of_b);
  }

 private:
  void show(const char* activity) {
    if (files_ != nullptr) progress_.emplace(activity);
  }

  template <class ReadA>
  void read(const Spread& of_b, const ReadA& read_a) {
    show("Reading");
    // The smaller file's mistakes come sooner.
    if (outline_.has_b) b_ = read_dense(files_ != nullptr && files_->b ? &*files_->b : nullptr, of_b, {});
    Vector<T> sums(files_ != nullptr && !outline_.has_b ? outline_.a.rows : 0);
    read_a(files_ != nullptr ? &files_->a : nullptr, [&](const Triplet<T>& entry) {
      if (!outline_.has_b) sums[entry.row] += entry.value;
    });
    if (!outline_.has_b) {
      require_finite_sums<T>(sums);
      Post<T> post(*team_, of_b);
      for (Index i = 0; i < sums.rows(); ++i) post.add(i, 0, sums[i]);
      b_ = Matrix<T>(of_b.rows.count(), of_b.columns.count());
      post.deliver_into(column_at(b_.data(), b_.rows()));
    }
    read_seconds_ = reading_->seconds();
    show("Solving");
  }

  Matrix<T> read_dense(MatrixReader* reader, const Spread& spread, const EntryVisitor<T>& on_root) const {
    const auto& [rows, columns, ranks] = spread;
    team_->require_room(static_cast<double>(rows.count() * columns.count()) * sizeof(T),
                        text("this machine's share of a dense {} x {} matrix", rows.size(), columns.size()));
    Matrix<T> mine(rows.count(), columns.count());
    const auto take = [&](std::span<const Triplet<T>> entries) {
      for (const auto& [i, j, value] : entries) mine(spread.rows.local(i), spread.columns.local(j)) += value;
    };
    deal_entries<T>(*team_, reader, spread, take, on_root);
    return mine;
  }

  Csr<T> read_sparse(MatrixReader* reader, const Spread& spread, const EntryVisitor<T>& on_root) const {
    std::vector<int> rows;
    std::vector<int> columns;
    std::vector<T> values;
    const auto take = [&](std::span<const Triplet<T>> entries) {
      const Index count = std::ssize(values) + std::ssize(entries);
      require(count <= most_entries, "a rank has more than {} entries of A; use more ranks", most_entries);
      if (std::cmp_greater(count, values.capacity())) reserve_entries(values, 2 * count);
      for (const auto& [i, j, value] : entries) {
        rows.push_back(static_cast<int>(spread.rows.local(i)));
        columns.push_back(j);
        values.push_back(value);
      }
    };
    deal_entries<T>(*team_, reader, spread, take, on_root);
    const Index count = std::ssize(values);
    return to_csr(Coo<T>{spread.rows.count(),
                         spread.columns.size(),
                         {rows.data(), count},
                         {columns.data(), count},
                         {values.data(), count}});
  }

  /// B has become X.
  SolveOutcome finish(Report report, const Spread& of_x) {
    SolveOutcome outcome{.report = std::move(report),
                         .rows = outline_.a.rows,
                         .columns = outline_.a.rows,
                         .right_hand_sides = outline_.right_hand_sides,
                         .complex = outline_.complex,
                         .default_rhs = !outline_.has_b,
                         .read_seconds = read_seconds_,
                         .ranks = team_->size()};
    if (!outline_.has_x || !outcome.report.solved()) return outcome;
    team_->together([&] {
      show("Writing");
      OutputFile* file = files_ != nullptr && files_->x ? &*files_->x : nullptr;
      if (file != nullptr) outcome.output = file->path();
      write_spread<T>(*team_, file, of_x, b_);
    });
    return outcome;
  }

  const Team* team_;
  SystemFiles* files_;
  Outline outline_;
  const Stopwatch* reading_;
  std::optional<Progress> progress_;
  Matrix<T> b_;
  double read_seconds_ = 0;
};

SolvePlan plan_over_mpi(const SolveArguments& arguments) {
  require(arguments.device != "gpu", "felsic-mpi uses CPUs; felsic solve --device gpu uses a GPU");
  SolvePlan plan = plan_for(arguments);
  require(!plan.iterative && plan.options.method != Method::qr,
          "felsic-mpi has the methods lu and cholesky; qr and the Krylov methods are in felsic solve");
  return plan;
}

Outline outline_of(const SystemFiles& files) {
  const FileHeader& a = files.a.header();
  require(a.rows == a.columns,
          "{}: A must be square for felsic-mpi, not {} x {}; felsic solve does least squares", files.a.path(),
          a.rows, a.columns);
  return {a, files.b ? files.b->header().columns : 1, files.is_complex(), files.b.has_value(),
          files.x.has_value()};
}

template <class T>
SolveOutcome solve_in(const Team& team, SystemFiles* files, const Outline& outline, const SolvePlan& plan,
                      const Stopwatch& reading) {
  Run<T> run(team, files, outline, reading);
  return plan.storage_for(outline.a) == Storage::sparse ? run.solve_sparse(plan.options)
                                                        : run.solve_dense(plan.options);
}

}  // namespace

ExitCode solve_over_mpi(const Team& team, const SolveArguments& arguments) {
  const Stopwatch total;
  SolvePlan plan;
  std::unique_ptr<SystemFiles> files;
  Outline outline;
  team.together([&] {
    plan = plan_over_mpi(arguments);
    if (team.is_root()) files = std::make_unique<SystemFiles>(arguments, false);
    outline = team.from_root(files ? outline_of(*files) : Outline{});
  });
  SolveOutcome outcome = (outline.complex ? solve_in<std::complex<double>>
                                          : solve_in<double>)(team, files.get(), outline, plan, total);
  outcome.bound_wanted = plan.options.accuracy == Accuracy::forward;
  outcome.total_seconds = total.seconds();
  if (files) return files->announce(outcome, arguments.json);
  return outcome.report.solved() ? ExitCode::success : ExitCode::not_solved;
}

}  // namespace felsic::cli
