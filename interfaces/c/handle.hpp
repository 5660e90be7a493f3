// What a `felsic_solver` holds, and how the functions of felsic.h reach its `Solver`.
#pragma once

#include <optional>
#include <string_view>
#include <variant>

#include "core/require.hpp"
#include "felsic/solve.hpp"
#include "interfaces/c/arguments.hpp"
#include "interfaces/c/status.hpp"

struct felsic_solver {
  using OfAnyScalar = std::variant<felsic::Solver<double>, felsic::Solver<std::complex<double>>>;

  OfAnyScalar solver;
  /// The caller's CUDA stream, if the options named one.
  std::optional<felsic::Queue> queue;
  /// False after a failed refactor, including one whose arguments were refused before they reached `Solver`.
  bool has_matrix = true;
  std::optional<felsic::Report> report{};
};

namespace felsic::c {

inline felsic_solver::OfAnyScalar& ready_solver(felsic_solver& handle) {
  detail::require(handle.has_matrix, "the solver has no matrix, since its last refactor failed");
  return handle.solver;
}

/// Calls `work` with the `Solver`, and returns the status.
template <class Work>
int with_solver(felsic_solver* solver, const Work& work) noexcept {
  return guarded([&] {
    std::visit(work, ready_solver(solver_at(solver)));
    return FELSIC_OK;
  });
}

/// Calls `work` with the `Solver`, keeps the report that it returns, and returns that report's status.
template <class Work>
int keep_report(felsic_solver* solver, const Work& work) {
  felsic_solver& handle = solver_at(solver);
  handle.report.reset();
  return conclude(handle.report.emplace(std::visit(work, ready_solver(handle))));
}

template <class T>
void require_scalar(int scalar, std::string_view name) {
  const auto word = [](bool real) { return real ? "real" : "complex"; };
  const bool real = scalar == FELSIC_REAL;
  detail::require(real == std::floating_point<T>, "{} is {}, and the solver is {}", name, word(real),
                  word(!real));
}

template <class T>
Arrays read_matrix_of(const felsic_matrix* given, std::string_view name) {
  const Arrays arrays = read_matrix(given, name);
  require_scalar<T>(arrays.scalar, name);
  return arrays;
}

/// Reads the description of B or X.
template <class T>
Arrays read_columns(const felsic_matrix* given, std::string_view name) {
  const Arrays columns = read_matrix_of<T>(given, name);
  detail::require(columns.is_dense() && !columns.stored, "{} must be dense, and not a triangle", name);
  return columns;
}

}  // namespace felsic::c
