// What docs/accuracy.md, docs/krylov.md and docs/routines.md promise, as checks of one answer.
#pragma once

#include <optional>
#include <string>

#include "felsic/solve.hpp"
#include "testing/properties/problem.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {

inline constexpr double u = unit_roundoff<double>;

enum class Verdict : std::uint8_t {
  solved,
  flagged,           ///< Solved, with `ill_conditioned`.
  reported_failure,  ///< Or a driver's X that shows the failure by NaN or infinity.
  refused,
  needless_failure,  ///< Truly reported as failed or flagged, though a far better X could be had.
  false_success,     ///< The answer is not what a report of success says.
  other_fault,       ///< A failure that is needless or is described untruly, or a wrong exception.
};

struct Finding {
  Verdict verdict;
  std::string why{};
  /// The heading under which it is counted.
  std::string solver{};

  [[nodiscard]] bool is_fault() const { return verdict >= Verdict::false_success; }
};

/// Above this order the reference factors take too long, and the checks that need them are left out.
inline constexpr Index largest_reference = 200;

Finding judge_direct(const Problem& problem, const Options& options, const Report& report, View<const Z> x);

/// `tolerance` may be `default_tolerance`, which stands for the default rule.
/// `suits` says that the method and the preconditioner must succeed on a dominant matrix of this form.
Finding judge_krylov(const Problem& problem, double tolerance, bool suits, const Report& report,
                     View<const Z> x);

/// For gesv, posv and gels, which promise a small normwise error but for underflow, and give no report.
Finding judge_driver(const Problem& problem, bool single, Index info, View<const Z> x);

}  // namespace felsic::test
