// The functions of felsic.h. Here exceptions become statuses.
#include <array>
#include <cstdio>
#include <new>

#include "core/require.hpp"
#include "interfaces/c/systems.hpp"

using namespace felsic;
using detail::require;

struct felsic_solver {
  /// Its sizes and kinds bind later matrices. Its pointers are not used again.
  c::Arrays first_matrix;
  std::unique_ptr<c::System> system;
  bool has_matrix = false;
  std::optional<Report> report{};
};

namespace {

/// Of a fixed size, so that keeping a message cannot fail when memory has run out.
thread_local std::array<char, 1024> last_error{};

int fail(int status, const char* cause) noexcept {
  std::snprintf(last_error.data(), last_error.size(), "%s", cause);
  return status;
}

int status_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument: return FELSIC_INVALID_ARGUMENT;
    case ErrorCode::out_of_memory: return FELSIC_OUT_OF_MEMORY;
    case ErrorCode::device: return FELSIC_DEVICE_ERROR;
    default: return FELSIC_INTERNAL_ERROR;
  }
}

template <class Work>
int guarded(const Work& work) noexcept {
  try {
    return work();
  } catch (const Error& error) {
    return fail(status_of(error.code()), error.what());
  } catch (const c::NotSupported& error) {
    return fail(FELSIC_NOT_SUPPORTED, error.what());
  } catch (const std::bad_alloc&) {
    return fail(FELSIC_OUT_OF_MEMORY, "out of memory on the CPU");
  } catch (const std::exception& error) {
    return fail(FELSIC_INTERNAL_ERROR, error.what());
  }
}

template <class Pointee>
Pointee& solver_at(Pointee* solver) {
  if (solver == nullptr) throw Error(ErrorCode::invalid_argument, "solver is null");
  return *solver;
}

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
    Report& report = self.report.emplace(self.system->solve(c::read_op(op), right, answer));
    const int status = c::status_of(report);
    if (status == FELSIC_ILL_CONDITIONED)
      report.reason = "the matrix may be singular, so the answer cannot be trusted";
    return status == FELSIC_OK ? status : fail(status, report.reason.c_str());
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
  return guarded([&]() -> int {
    const auto& last = solver_at(solver).report;
    if (!last) return fail(FELSIC_INVALID_ARGUMENT, "there is no report: the last call ran no solve");
    c::write_report(*last, report);
    return FELSIC_OK;
  });
}

void felsic_destroy(felsic_solver* solver) { delete solver; }

const char* felsic_last_error() { return last_error.data(); }

const char* felsic_version() { return FELSIC_VERSION; }
