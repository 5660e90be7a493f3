// The functions of felsic.h. Each translates its arguments and calls `Solver`.
#include <memory>
#include <variant>

#include "core/require.hpp"
#include "felsic/auxiliary.hpp"
#include "felsic/solve.hpp"
#include "interfaces/c/sparse_arrays.hpp"
#include "interfaces/c/status.hpp"

using namespace felsic;
using c::guarded, c::solver_at, detail::require;

struct felsic_solver {
  using OfAnyScalar = std::variant<Solver<double>, Solver<std::complex<double>>>;

  OfAnyScalar solver;
  /// The caller's CUDA stream, if the options named one.
  std::optional<Queue> queue;
  /// False after a failed refactor, including one whose arguments were refused before they reached `Solver`.
  bool has_matrix = true;
  std::optional<Report> report{};
};

namespace {

/// The whole of a symmetric or Hermitian matrix, of which `a` holds the triangle `stored`.
template <class T>
Matrix<T> from_triangle(const c::Arrays& a, Uplo stored) {
  const Queue queue = Queue::after_all(a.device);
  auto whole = Matrix<T>::uninitialized(a.rows, a.columns, a.device);
  transpose<T>(queue, a.view<T>(), whole);
  lacpy<T>(queue, part_of(stored), a.view<T>(), whole);
  if (a.hermitian) symmetrize<T>(queue, stored, whole);
  queue.synchronize();
  return whole;
}

/// Calls `take` with A and, unless A is moved in, a `Hold`, as `Solver`'s constructors and `refactor` want.
template <class T, class Take>
auto with_matrix(const c::Arrays& a, const std::optional<Queue>& callers_queue, const Take& take) {
  // A is converted outside the caller's stream, which may still be writing it.
  if (callers_queue) callers_queue->synchronize();
  const Hold hold = a.borrow != 0 ? Hold::borrow : Hold::copy;
  if (!a.is_dense()) return take(c::csr_from<T>(a), hold);
  if (a.stored) return take(from_triangle<T>(a, *a.stored));
  return take(a.view<T>(), hold);
}

template <class T>
felsic_solver::OfAnyScalar make_solver(const c::Arrays& a, const Options& options) {
  return with_matrix<T>(a, options.queue, [&]<class Stored>(Stored&& matrix, auto... hold) {
    return Solver<T>(std::forward<Stored>(matrix), options, hold...);
  });
}

template <class T>
c::Arrays read_matrix_of(const felsic_matrix* given, std::string_view name) {
  const auto word = [](bool real) { return real ? "real" : "complex"; };
  const c::Arrays arrays = c::read_matrix(given, name);
  const bool real = arrays.scalar == FELSIC_REAL;
  require(real == std::floating_point<T>, "{} is {}, and the solver is {}", name, word(real), word(!real));
  return arrays;
}

/// Reads the description of B or X.
template <class T>
c::Arrays read_columns(const felsic_matrix* given, std::string_view name) {
  const c::Arrays columns = read_matrix_of<T>(given, name);
  require(columns.is_dense() && !columns.stored, "{} must be dense, and not a triangle", name);
  return columns;
}

}  // namespace

int felsic_create(felsic_solver** solver, const felsic_matrix* a, const felsic_options* options) {
  return guarded([&] {
    solver_at(solver) = nullptr;
    const c::Arrays arrays = c::read_matrix(a, "a");
    const Options chosen = c::read_options(options, arrays.rows);
    const auto make = arrays.scalar == FELSIC_REAL ? make_solver<double> : make_solver<std::complex<double>>;
    *solver = new felsic_solver{.solver = make(arrays, chosen), .queue = chosen.queue};
    return FELSIC_OK;
  });
}

int felsic_solve(felsic_solver* solver, int op, const felsic_matrix* b, felsic_matrix* x) {
  const auto solve = [&]<class T>(Solver<T>& typed) {
    const c::Arrays right = read_columns<T>(b, "b");
    const c::Arrays answer = read_columns<T>(x, "x");
    return typed.solve(right.view<T>(), answer.writable<T>(), c::read_op(op));
  };
  return guarded([&]() -> int {
    felsic_solver& self = solver_at(solver);
    self.report.reset();
    require(self.has_matrix, "the solver has no matrix, since its last refactor failed");
    return c::conclude(self.report.emplace(std::visit(solve, self.solver)));
  });
}

int felsic_make_consistent(felsic_solver* solver, int op, felsic_matrix* b) {
  const auto project = [&]<class T>(Solver<T>& typed) {
    const c::Arrays columns = read_columns<T>(b, "b");
    typed.make_consistent(columns.writable<T>(), c::read_op(op));
  };
  return guarded([&] {
    felsic_solver& self = solver_at(solver);
    require(self.has_matrix, "the solver has no matrix, since its last refactor failed");
    std::visit(project, self.solver);
    return FELSIC_OK;
  });
}

int felsic_refactor(felsic_solver* solver, const felsic_matrix* a) {
  const auto refactor = [&]<class T>(Solver<T>& typed) {
    with_matrix<T>(read_matrix_of<T>(a, "a"), solver->queue,
                   [&]<class Stored>(Stored&& matrix, auto... hold) {
                     typed.refactor(std::forward<Stored>(matrix), hold...);
                   });
  };
  return guarded([&] {
    felsic_solver& self = solver_at(solver);
    // A caller who overlooks a failure must not go on solving with the old matrix.
    self.has_matrix = false;
    self.report.reset();
    std::visit(refactor, self.solver);
    self.has_matrix = true;
    return FELSIC_OK;
  });
}

int felsic_get_report(const felsic_solver* solver, felsic_report* report) {
  return guarded([&] { return c::give_report(solver_at(solver).report, report); });
}

void felsic_destroy(felsic_solver* solver) { delete solver; }

const char* felsic_version() { return FELSIC_VERSION; }
