#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "felsic/solve.hpp"
#include "interfaces/cli/solve/report.hpp"

namespace felsic::cli {

/// What is done to B with the factors.
enum class FactorUse : std::uint8_t { apply, solve_factor, multiply_factor };

/// The name of the flag, without its dashes.
std::string_view flag_name(FactorUse use);

/// What `felsic factor` found.
struct FactorOutcome {
  SolveOutcome shared;
  std::optional<FactorUse> use{};
  bool has_x = false;
  /// These are empty for QR, and where a breakdown has left no pivots.
  std::optional<LogDeterminant<std::complex<double>>> determinant{};
  std::optional<double> rcond{};
  /// Only for factors by LDLᵀ, and a Hermitian matrix.
  std::optional<Inertia> inertia{};
};

std::string text_report(const FactorOutcome& outcome);
Json json_report(const FactorOutcome& outcome);

}  // namespace felsic::cli
