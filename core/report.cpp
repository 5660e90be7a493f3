#include "felsic/report.hpp"

#include <array>
#include <limits>

#include "felsic/error.hpp"

namespace felsic {

void check(const Report& report) {
  if (!report.solved() && report.status != Status::factored)
    throw Error(ErrorCode::not_solved, "not solved: " + report.reason);
  if (report.ill_conditioned) {
    throw Error(ErrorCode::not_solved, "the matrix may be singular, so the answer cannot be trusted");
  }
}

void allow_for_rounding(Report& report, double by_element, double by_norm) {
  // The residual of a square system comes from the rounding of X, and so grows with the unit roundoff. That
  // of a least-squares problem need not be small at all, and says nothing of A's condition.
  constexpr double coarser = std::numeric_limits<float>::epsilon() / std::numeric_limits<double>::epsilon();
  constexpr double largest_trusted_residual = 1.0 / 16;
  // A backward error far above √n u is not the work of rounding, but of an approximate null space. The
  // residual then grows only as that error does.
  constexpr double largest_rounding_error = 1e-11;
  const double backward = report.backward_error.value_or(0);
  const double growth =
      backward > largest_rounding_error ? std::numeric_limits<float>::epsilon() / backward : coarser;
  const double residual = report.method == Method::qr ? 0 : report.relative_residual.value_or(0) * growth;
  // A forward error bound proves X right, whatever its residual.
  if (residual > largest_trusted_residual && !report.forward_error_bound) report.ill_conditioned = true;

  // The change is relative to X before the rounding, and the error must be relative to X after it. A change
  // of a half or more, as when an element underflows, leaves no useful figure.
  const auto widened = [](std::optional<double> error, double change) -> std::optional<double> {
    if (!error || change >= 0.5) return std::nullopt;
    return (*error + change) / (1 - change);
  };
  report.backward_error = widened(report.backward_error, by_element);
  report.forward_error_bound = widened(report.forward_error_bound, by_norm);
  report.relative_residual.reset();
}

std::string_view name(Status status) {
  switch (status) {
    case Status::solved: return "solved";
    case Status::singular: return "singular";
    case Status::not_positive_definite: return "not_positive_definite";
    case Status::factored: return "factored";
    case Status::not_converged: break;
  }
  return "not_converged";
}

std::string_view name(Storage storage) { return storage == Storage::dense ? "dense" : "sparse"; }

std::string_view name(Ending ending) {
  constexpr std::array names{"converged", "iteration_limit", "stagnation", "breakdown", "callback"};
  return names.at(static_cast<std::size_t>(ending));
}

std::string_view name(FactorPrecision precision) {
  return precision == FactorPrecision::single_precision ? "single" : "double";
}

std::string_view name(Arithmetic arithmetic) {
  switch (arithmetic) {
    case Arithmetic::fp16: return "fp16";
    case Arithmetic::fp16x3: return "fp16x3";
    case Arithmetic::fp32: return "fp32";
    case Arithmetic::fp64: break;
  }
  return "fp64";
}

}  // namespace felsic
