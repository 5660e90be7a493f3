// The functions of felsic.h.
#include "core/require.hpp"
#include "interfaces/c/status.hpp"
#include "interfaces/c/systems.hpp"

using namespace felsic;
using c::guarded, c::solver_at, detail::require;

struct felsic_solver {
  /// Its sizes and kinds bind later matrices. Its pointers are not used again.
  c::Arrays first_matrix;
  std::unique_ptr<c::System> system;
  bool has_matrix = false;
  std::optional<Report> report{};
};

namespace {

c::Arrays read_like_first(const felsic_solver& solver, const felsic_matrix* given, std::string_view name) {
  const auto word = [](int scalar) { return scalar == FELSIC_REAL ? "real" : "complex"; };
  const c::Arrays arrays = c::read_matrix(given, name);
  require(arrays.scalar == solver.first_matrix.scalar, "{} is {}, and the solver is {}", name,
          word(arrays.scalar), word(solver.first_matrix.scalar));
  return arrays;
}

c::Arrays read_columns(const felsic_solver& solver, const felsic_matrix* given, std::string_view name) {
  const c::Arrays columns = read_like_first(solver, given, name);
  require(columns.is_dense() && !columns.stored, "{} must be dense, and not a triangle", name);
  return columns;
}

}  // namespace

int felsic_create(felsic_solver** solver, const felsic_matrix* a, const felsic_options* options) {
  return guarded([&] {
    solver_at(solver) = nullptr;
    const c::Arrays arrays = c::read_matrix(a, "a");
    auto system = c::make_system(arrays, c::read_options(options));
    system->factor(arrays);
    *solver = new felsic_solver{.first_matrix = arrays, .system = std::move(system), .has_matrix = true};
    return FELSIC_OK;
  });
}

int felsic_solve(felsic_solver* solver, int op, const felsic_matrix* b, felsic_matrix* x) {
  return guarded([&]() -> int {
    felsic_solver& self = solver_at(solver);
    self.report.reset();
    require(self.has_matrix, "the solver has no matrix, since its last refactor failed");
    const c::Arrays right = read_columns(self, b, "b");
    const c::Arrays answer = read_columns(self, x, "x");
    return c::conclude(self.report.emplace(self.system->solve(c::read_op(op), right, answer)));
  });
}

int felsic_refactor(felsic_solver* solver, const felsic_matrix* a) {
  return guarded([&] {
    felsic_solver& self = solver_at(solver);
    // A caller who overlooks a failure must not go on solving with the old matrix.
    self.has_matrix = false;
    self.report.reset();
    const c::Arrays& first = self.first_matrix;
    const c::Arrays arrays = read_like_first(self, a, "a");
    require(arrays.is_dense() == first.is_dense(), "a must be {}, as the solver's first matrix was",
            first.is_dense() ? "dense" : "sparse");
    require(arrays.rows == first.rows && arrays.columns == first.columns, "a is {} x {}, and must be {} x {}",
            arrays.rows, arrays.columns, first.rows, first.columns);
    self.system->factor(arrays);
    self.has_matrix = true;
    return FELSIC_OK;
  });
}

int felsic_get_report(const felsic_solver* solver, felsic_report* report) {
  return guarded([&] { return c::give_report(solver_at(solver).report, report); });
}

void felsic_destroy(felsic_solver* solver) { delete solver; }

const char* felsic_version() { return FELSIC_VERSION; }
