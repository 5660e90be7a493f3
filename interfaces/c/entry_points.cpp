// The functions of felsic.h that make a solver and solve with it. Each translates its arguments and calls
// `Solver`.
#include <variant>

#include "felsic/auxiliary.hpp"
#include "felsic/krylov.hpp"
#include "interfaces/c/handle.hpp"
#include "interfaces/c/sparse_arrays.hpp"
#include "interfaces/c/status.hpp"

using namespace felsic;
using c::guarded, c::solver_at;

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
  return felsic_solve_to_tolerance(solver, op, b, x, 0);
}

int felsic_solve_to_tolerance(felsic_solver* solver, int op, const felsic_matrix* b, felsic_matrix* x,
                              double tolerance) {
  const auto solve = [&]<class T>(Solver<T>& typed) {
    const c::Arrays right = c::read_columns<T>(b, "b");
    const c::Arrays answer = c::read_columns<T>(x, "x");
    return typed.solve(right.view<T>(), answer.writable<T>(), c::read_op(op), c::unless_zero(tolerance));
  };
  return guarded([&] { return c::keep_report(solver, solve); });
}

int felsic_make_consistent(felsic_solver* solver, int op, felsic_matrix* b) {
  return c::with_solver(solver, [&]<class T>(Solver<T>& typed) {
    const c::Arrays columns = c::read_columns<T>(b, "b");
    typed.make_consistent(columns.writable<T>(), c::read_op(op));
  });
}

int felsic_refactor(felsic_solver* solver, const felsic_matrix* a) {
  const auto refactor = [&]<class T>(Solver<T>& typed) {
    with_matrix<T>(c::read_matrix_of<T>(a, "a"), solver->queue,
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

int felsic_rigid_body_modes(const felsic_matrix* coordinates, felsic_matrix* modes) {
  const auto read_real = [](const felsic_matrix* given, std::string_view name) {
    const c::Arrays arrays = c::read_matrix(given, name);
    detail::require(arrays.is_dense() && !arrays.stored && arrays.scalar == FELSIC_REAL,
                    "{} must be dense and real, and not a triangle", name);
    return arrays;
  };
  return guarded([&] {
    const c::Arrays room = read_real(modes, "modes");
    const Matrix<double> found = rigid_body_modes(read_real(coordinates, "coordinates").view<double>());
    detail::require(room.rows == found.rows() && room.columns == found.columns(),
                    "modes is {} x {}, and must be {} x {}", room.rows, room.columns, found.rows(),
                    found.columns());
    const Queue queue = Queue::after_all(room.device);
    copy<double>(queue, found, room.writable<double>());
    queue.synchronize();
    return FELSIC_OK;
  });
}

void felsic_destroy(felsic_solver* solver) { delete solver; }

const char* felsic_version() { return FELSIC_VERSION; }
