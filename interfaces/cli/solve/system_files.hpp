#pragma once

#include "interfaces/cli/common/exit_code.hpp"
#include "interfaces/cli/common/output.hpp"
#include "interfaces/cli/common/overwriting.hpp"
#include "interfaces/cli/solve/report.hpp"
#include "interfaces/cli/solve/request.hpp"
#include "matrices/io/matrix_reader.hpp"

namespace felsic::cli {

/// Refuses arguments with which X or the report would be written over an input. X may replace the guess.
void require_inputs_kept(const SolveArguments& arguments, const StandardStreams& streams = {});

/// The open files of `felsic solve` or `felsic factor`.
struct SystemFiles {
  /// Reads the headers, and refuses whatever can be refused without reading the data of a Matrix Market A.
  /// With `takes_carried_b`, a right-hand side in A's file stands in for a B that was not given.
  SystemFiles(const SolveArguments& arguments, const SolveRequest& request, bool takes_carried_b = true);

  [[nodiscard]] bool is_complex() const {
    return a.is_complex() || (b && b->is_complex()) || (guess && guess->is_complex()) ||
           (null_space && null_space->is_complex()) || (near_null_space && near_null_space->is_complex());
  }
  /// NumPy gets an X of one axis for such a B, or for none.
  [[nodiscard]] detail::MatrixNotes notes_of_x() const {
    return {.name = "X", .has_one_axis = !b || b->has_one_axis()};
  }
  /// Prints on standard output, or on standard error if X goes to standard output.
  void print_report(std::string_view text) const;
  /// Prints a solve's report and any warning, and returns the exit code.
  [[nodiscard]] ExitCode announce(const SolveOutcome& outcome, bool as_json) const;

  /// It comes first, so that a bad name is refused before any long reading.
  std::optional<MatrixOutput> x;
  detail::MatrixReader a;
  Route route;
  std::optional<detail::MatrixReader> b;
  std::optional<detail::MatrixReader> guess;
  std::optional<detail::MatrixReader> null_space;
  std::optional<detail::MatrixReader> near_null_space;
  /// Of the --coordinates, which are read at once.
  std::optional<Matrix<double>> rigid_body_modes;
  /// From 0, if --ordering names a file. It is read at once, since it is small beside A.
  std::optional<std::vector<Index>> permutation;
};

}  // namespace felsic::cli
