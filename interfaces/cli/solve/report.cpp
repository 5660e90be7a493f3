#include "interfaces/cli/solve/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "interfaces/names.hpp"

namespace felsic::cli {
namespace {

std::string counted(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string_view op_name(Op op) {
  const auto ops = names::ops();
  return std::ranges::find(ops, op, &names::Named<Op>::value)->name;
}

std::string system_text(const SolveOutcome& outcome) {
  const bool plain = outcome.op == Op::none;
  return fmt::format("{}{}, {}", plain ? "" : fmt::format("the {} of ", op_name(outcome.op)),
                     matrix_text(outcome),
                     outcome.default_rhs ? fmt::format("b = {}*1 since no B was given", plain ? "A" : "op(A)")
                                         : counted(outcome.right_hand_sides, "right-hand side"));
}

std::string method_text(const SolveOutcome& outcome) {
  const Report& report = outcome.report;
  std::string method = fmt::format("{} {}", name(report.storage), name(report.method));
  if (report.preconditioner && !report.ending)
    return fmt::format("iterative refinement by {} with amg in {} precision", method,
                       name(report.factor_precision));
  if (report.preconditioner) {
    const bool none = report.preconditioner == Preconditioner::none;
    return fmt::format("{} with {}, iterated in {} precision", method,
                       none ? "no preconditioner" : name(*report.preconditioner),
                       name(report.factor_precision));
  }
  if (outcome.rows != outcome.columns) {
    const bool tall = (outcome.rows > outcome.columns) == (outcome.op == Op::none);
    method += tall ? " for the least-squares solution" : " for the solution of least norm";
  }
  return fmt::format("{}, factored in {} precision", method, name(report.factor_precision));
}

std::string factors_text(const Report& report) {
  const Index entries = report.factor_entries.value_or(0);
  return fmt::format("{} {}, {}", entries, entries == 1 ? "entry" : "entries",
                     report.ordering.empty() ? "by " + report.engine : "ordered by " + report.ordering);
}

std::string bound_text(const Report& report) {
  if (const auto bound = report.forward_error_bound) {
    // Rounded up, so that what is printed is still a bound.
    const double last_digit = std::pow(10, std::floor(std::log10(*bound)) - 1);
    return fmt::format("at most {:.1e}", *bound + last_digit / 2);
  }
  return report.ill_conditioned ? "no bound, since the matrix may be singular"
                                : "no bound, since refinement ended short of full accuracy";
}

std::string device_text(const Report& report) {
  return report.device.name() + (report.device_reason.empty() ? "" : " (" + report.device_reason + ")");
}

std::string steps_text(const Report& report) {
  const std::string steps = fmt::to_string(report.iterations);
  return report.gmres_iterations == 0
             ? steps
             : steps + ", with " + counted(report.gmres_iterations, "GMRES iteration");
}

/// An object with the fields of a `Report`, or of its `Seconds`.
template <class Fields>
Json object_of(const Fields& fields) {
  Json object;
  for_each_field(fields, [&]<class Field>(const char* key, const Field& value) {
    if constexpr (std::is_same_v<Field, Report::Seconds>)
      object[key] = object_of(value);
    else if constexpr (requires { value.has_value(); })
      object[key] = or_null(value);
    else
      object[key] = value;
  });
  return object;
}

}  // namespace

std::string status_text(const Report& report) {
  if (!report.solved() && report.status != Status::factored)
    return fmt::format("{}: {}", name(report.status), report.reason);
  return fmt::format("{}{}", name(report.status),
                     report.ill_conditioned ? ", but the matrix may be singular" : "");
}

std::string matrix_text(const SolveOutcome& outcome) {
  return fmt::format("{} x {} {}", outcome.rows, outcome.columns, outcome.complex ? "complex" : "real");
}

std::string method_lines(const SolveOutcome& outcome) {
  const Report& report = outcome.report;
  std::string text = labelled("method", method_text(outcome));
  if (report.factor_entries) text += labelled("factors", factors_text(report));
  if (report.levels)
    text += labelled("multigrid",
                     fmt::format("{}, with an operator complexity of {:.2f}",
                                 counted(*report.levels, "level"), report.operator_complexity.value_or(1)));
  if (report.rank)
    text += labelled("rank", fmt::format("{} of {}", *report.rank, std::min(outcome.rows, outcome.columns)));
  if (!report.fallback.empty()) text += labelled("fallback", report.fallback);
  if (!report.remedy.empty()) text += labelled("remedy", report.remedy);
  text += labelled("device", device_text(report));
  if (outcome.ranks) text += labelled("ranks", fmt::format("{}, with {}", *outcome.ranks, report.engine));
  return text;
}

std::string seconds_text(const SolveOutcome& outcome) {
  const Report::Seconds& seconds = outcome.report.seconds;
  const bool krylov = outcome.report.preconditioner.has_value();
  return fmt::format("{:.3f} (read {:.3f}, analyse {:.3f}, {} {:.3f}, {} {:.3f})", outcome.total_seconds,
                     outcome.read_seconds, seconds.analyse, krylov ? "precondition" : "factor",
                     seconds.factor, krylov ? "iterate" : "refine", seconds.refine);
}

std::string output_text(const SolveOutcome& outcome, bool has_x) {
  if (!has_x) return "not written";
  return outcome.output.empty() ? "not written; -o FILE saves it" : outcome.output;
}

std::string text_report(const SolveOutcome& outcome) {
  const Report& report = outcome.report;
  std::string text = labelled("status", status_text(report));
  text += labelled("system", system_text(outcome)) + method_lines(outcome);
  if (report.iterations > 0 || report.ending) text += labelled("iterations", steps_text(report));
  if (report.backward_error)
    text += labelled("backward error", fmt::format("{:.1e}", *report.backward_error));
  if (report.relative_residual) {
    text += labelled("relative residual", fmt::format("{:.1e}", *report.relative_residual));
  }
  if (outcome.bound_wanted && report.solved()) text += labelled("forward error", bound_text(report));
  text += labelled("seconds", seconds_text(outcome));
  return text + labelled("X", output_text(outcome, report.solved() || !outcome.output.empty()));
}

Json json_report(const SolveOutcome& outcome) {
  Json object = object_of(outcome.report);
  object["seconds"].update({{"read", outcome.read_seconds}, {"total", outcome.total_seconds}});
  object.update({{"rows", outcome.rows},
                 {"columns", outcome.columns},
                 {"right_hand_sides", outcome.right_hand_sides},
                 {"op", op_name(outcome.op)},
                 {"default_rhs", outcome.default_rhs},
                 {"field", outcome.complex ? "complex" : "real"},
                 {"ranks", or_null(outcome.ranks)},
                 {"output", or_null(outcome.output)}});
  return object;
}

}  // namespace felsic::cli
