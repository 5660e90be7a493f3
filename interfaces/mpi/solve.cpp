#include "interfaces/mpi/solve.hpp"

#include <unistd.h>

#include <cstdlib>

#include "core/require.hpp"
#include "core/stopwatch.hpp"
#include "distributed/files.hpp"
#include "distributed/scalapack/scalapack.hpp"
#include "felsic/mpi.hpp"
#include "interfaces/cli/common/progress.hpp"
#include "interfaces/cli/solve/default_rhs.hpp"
#include "interfaces/cli/solve/system_files.hpp"
#include "matrices/row_sums.hpp"

namespace felsic::cli {
namespace {

using namespace detail;

/// What every rank must know of the files, which only the root has open.
struct Outline {
  FileHeader a;
  Storage storage = Storage::dense;
  Index right_hand_sides = 1;
  bool complex = false;
  bool has_b = false;
  bool has_x = false;
};

/// A·1, with the bits that one machine gets: each row is summed from left to right. Collective.
template <class T>
Matrix<T> spread_row_sums(const Team& team, const Spread& of_a, View<const T> a, const Spread& of_b) {
  Matrix<T> b(of_b.rows.count(), of_b.columns.count());
  Post<T> post(team, of_b);
  for (Index j = 0; j < of_a.columns.size(); ++j) {
    if (of_a.columns.is_mine(j)) {
      const Index column = of_a.columns.local(j);
      for (Index i = 0; i < a.rows(); ++i) post.add(of_a.rows.global(i), 0, a(i, column));
    }
    for (const Triplet<T>& entry : post.deliver()) b[of_b.rows.local(entry.row)] += entry.value;
  }
  for (Index i = 0; i < b.size(); ++i) require_row_sum(has_finite_parts(b[i]), of_b.rows.global(i));
  return b;
}

/// Finishes op(A)·1 for an op that transposes, from the sums of A's columns.
template <class T>
Matrix<T> from_column_sums(Matrix<T> sums, const Spread& of_b, Op op) {
  for (Index j = 0; j < sums.size(); ++j) sums[j] = from_column_sum(sums[j], of_b.rows.global(j), op);
  return sums;
}

/// op(A)·1 for a dense A and an op that transposes. Each column is summed from top to bottom. Collective.
template <class T>
Matrix<T> spread_column_sums(const Team& team, const Spread& of_a, View<const T> a, const Spread& of_b,
                             Op op) {
  Matrix<T> sums(of_b.rows.count(), of_b.columns.count());
  Post<T> post(team, of_b);
  for (Index i = 0; i < of_a.rows.size(); ++i) {
    if (of_a.rows.is_mine(i)) {
      const Index row = of_a.rows.local(i);
      for (Index j = 0; j < a.columns(); ++j) post.add(of_a.columns.global(j), 0, a(row, j));
    }
    for (const Triplet<T>& entry : post.deliver()) sums[of_b.rows.local(entry.row)] += entry.value;
  }
  return from_column_sums(std::move(sums), of_b, op);
}

/// The same for a sparse A. Entries arrive in the order of the ranks, which is the order of the rows.
template <class T>
Matrix<T> spread_column_sums(const Team& team, const Csr<T>& rows, const Spread& of_b, Op op) {
  Matrix<T> sums(of_b.rows.count(), 1);
  Post<T> post(team, of_b);
  for (Index k = 0; k < rows.entries(); ++k) post.add(rows.indices()[k], 0, rows.values()[k]);
  for (const Triplet<T>& entry : post.deliver()) sums[of_b.rows.local(entry.row)] += entry.value;
  return from_column_sums(std::move(sums), of_b, op);
}

/// One run of the command, on one rank. Every member is collective. Each exchange is inside `Team::together`,
/// so that an error on one rank reaches all. The solvers are called outside it, because such calls do not
/// nest.
template <class T>
class Run {
 public:
  /// `files` is null except on the root.
  Run(const Team& team, SystemFiles* files, const Outline& outline, const Stopwatch& reading)
      : team_(&team), files_(files), outline_(outline), reading_(&reading) {}

  SolveOutcome solve_dense(const Options& options, Op op) {
    const Index n = outline_.a.rows;
    const OwnGrid own(*team_);
    Grid of_a;
    Grid of_b;
    Matrix<T> a;
    team_->together([&] {
      of_a = Grid::of(*team_, own.describe(n, n), "A");
      of_b = Grid::of(*team_, own.describe(n, outline_.right_hand_sides), "B");
      read_b(of_b.spread);
      a = read_spread<T>(*team_, reader_of_a(), of_a.spread);
      if (!outline_.has_b) {
        b_ = op == Op::none ? spread_row_sums<T>(*team_, of_a.spread, a, of_b.spread)
                            : spread_column_sums<T>(*team_, of_a.spread, a, of_b.spread, op);
      }
      end_reading();
    });
    mpi::DenseSolver<T> solver(team_->communicator(), {a.data(), of_a.descriptor}, options);
    return finish(solver.solve({b_.data(), of_b.descriptor}, {b_.data(), of_b.descriptor}, op), of_b.spread);
  }

  SolveOutcome solve_sparse(const Options& options, Op op) {
    const Axis rows = Axis::in_even_runs(*team_, outline_.a.rows);
    const Spread of_b = Spread::by_rows(rows, outline_.right_hand_sides);
    std::optional<Csr<T>> a;
    team_->together([&] {
      read_b(of_b);
      a = read_rows<T>(*team_, reader_of_a(), rows);
      if (!outline_.has_b)
        b_ = op == Op::none ? row_sums(*a, rows.global(0)) : spread_column_sums(*team_, *a, of_b, op);
      end_reading();
    });
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): `together` throws otherwise
    mpi::SparseSolver<T> solver(team_->communicator(), *a, options);
    a.reset();
    return finish(solver.solve(b_, b_, op), of_b);
  }

 private:
  void show(const char* activity) {
    if (files_ != nullptr) progress_.emplace(activity);
  }

  [[nodiscard]] MatrixReader* reader_of_a() const { return files_ != nullptr ? &files_->a : nullptr; }

  /// B is read before A, so that a mistake in the smaller file is found sooner.
  void read_b(const Spread& spread) {
    show("Reading");
    if (outline_.has_b)
      b_ = read_spread<T>(*team_, files_ != nullptr && files_->b ? &*files_->b : nullptr, spread);
  }

  void end_reading() {
    read_seconds_ = reading_->seconds();
    show("Solving");
  }

  /// Writes X, which the solve has left in place of B.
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
      write_spread<T>(*team_, file, of_x, b_,
                      files_ != nullptr ? files_->notes_of_x() : detail::MatrixNotes{});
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

SolveRequest request_over_mpi(const SolveArguments& arguments) {
  require(arguments.device != "gpu", "felsic-mpi uses CPUs; felsic solve --device gpu uses a GPU");
  require(!arguments.triangle && !arguments.null_space,
          "felsic-mpi has no --triangle or --null-space; felsic solve has");
  require(arguments.ordering == "auto", "felsic-mpi has no --ordering, since MUMPS chooses it");
  SolveRequest request = request_for(arguments);
  // The distributed solvers would refuse these too, but only after the ranks had read A.
  const Route route = request.route_for({.rows = 1, .columns = 1, .entries = 1});
  require(route.family == Family::direct && route.method != Method::qr,
          "felsic-mpi has the methods lu, cholesky and ldlt; qr and the Krylov methods are in felsic solve");
  if (route.method == Method::ldlt) {
    require(request.form != MatrixForm::dense,
            "ScaLAPACK has no LDLT, so --method ldlt needs sparse storage");
    request.form = MatrixForm::sparse;
  }
  return request;
}

/// Open MPI gives a rank pipes, and relays them. So a redirection by the shell shows only in the streams of
/// mpirun, which is the parent of the ranks on its machine.
StandardStreams streams_of_launcher() {
  if (std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr) return {};
  const std::string descriptors = "/proc/" + std::to_string(getppid()) + "/fd/";
  return {.input = descriptors + "0", .output = descriptors + "1"};
}

Outline outline_of(const SystemFiles& files) {
  const FileHeader& a = files.a.header();
  require(a.rows == a.columns,
          "{}: A must be square for felsic-mpi, not {} x {}; felsic solve does least squares", files.a.path(),
          a.rows, a.columns);
  return {a,
          files.route.storage,
          files.b ? files.b->header().columns : 1,
          files.is_complex(),
          files.b.has_value(),
          files.x.has_value()};
}

template <class T>
SolveOutcome solve_in(const Team& team, SystemFiles* files, const Outline& outline,
                      const SolveRequest& request, const Stopwatch& reading) {
  Run<T> run(team, files, outline, reading);
  return outline.storage == Storage::sparse ? run.solve_sparse(request.options, request.op)
                                            : run.solve_dense(request.options, request.op);
}

}  // namespace

ExitCode solve_over_mpi(const Team& team, const SolveArguments& arguments) {
  const Stopwatch total;
  SolveRequest request;
  std::unique_ptr<SystemFiles> files;
  Outline outline;
  team.together([&] {
    request = request_over_mpi(arguments);
    if (team.is_root()) {
      require_inputs_kept(arguments);
      require_inputs_kept(arguments, streams_of_launcher());
      files = std::make_unique<SystemFiles>(arguments, request);
    }
    outline = team.from_root(files ? outline_of(*files) : Outline{});
  });
  SolveOutcome outcome = (outline.complex ? solve_in<std::complex<double>>
                                          : solve_in<double>)(team, files.get(), outline, request, total);
  outcome.op = request.op;
  outcome.bound_wanted = request.options.accuracy == Accuracy::forward;
  outcome.total_seconds = total.seconds();
  if (files) return files->announce(outcome, arguments.json);
  return outcome.report.solved() ? ExitCode::success : ExitCode::not_solved;
}

}  // namespace felsic::cli
