#pragma once

#include <string>

#include "felsic/report.hpp"
#include "interfaces/cli/common/printing.hpp"

namespace felsic::cli {

/// The library's report, and what only the command knows.
struct SolveOutcome {
  Report report{};
  /// The size of A, whatever the op.
  Index rows = 0;
  Index columns = 0;
  Index right_hand_sides = 0;
  Op op = Op::none;
  bool complex = false;
  /// No B was given, so b = op(A)·1.
  bool default_rhs = false;
  /// Forward accuracy was asked for, so the text gives the bound or says why there is none.
  bool bound_wanted = false;
  /// Where X went; empty if it was not written.
  std::string output{};
  double read_seconds = 0;
  double total_seconds = 0;
  /// The number of MPI ranks, if the solve ran over MPI.
  std::optional<int> ranks{};
};

std::string text_report(const SolveOutcome& outcome);
Json json_report(const SolveOutcome& outcome);

// The parts of the text that `felsic factor` shares.

std::string status_text(const Report& report);
/// The size and the field of A.
std::string matrix_text(const SolveOutcome& outcome);
/// The labelled lines that say how and where A was factored, or iterated on.
std::string method_lines(const SolveOutcome& outcome);
std::string seconds_text(const SolveOutcome& outcome);
/// Where X went. `has_x` is false if none was found.
std::string output_text(const SolveOutcome& outcome, bool has_x);

}  // namespace felsic::cli
