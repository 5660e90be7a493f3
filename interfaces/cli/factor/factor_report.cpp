#include "interfaces/cli/factor/factor_report.hpp"

#include <fmt/format.h>

namespace felsic::cli {
namespace {

// Adding 0 turns -0 into 0.
std::string sign_text(std::complex<double> sign, bool complex) {
  return complex ? fmt::format("{}{:+}i", sign.real() + 0.0, sign.imag() + 0.0) : fmt::to_string(sign.real());
}

Json sign_json(std::complex<double> sign, bool complex) {
  return complex ? Json::array({sign.real() + 0.0, sign.imag() + 0.0}) : Json(sign.real());
}

}  // namespace

std::string_view flag_name(FactorUse use) {
  switch (use) {
    case FactorUse::apply: return "apply";
    case FactorUse::solve_factor: return "solve-factor";
    case FactorUse::multiply_factor: break;
  }
  return "multiply-factor";
}

std::string text_report(const FactorOutcome& outcome) {
  const SolveOutcome& shared = outcome.shared;
  std::string text = labelled("status", status_text(shared.report));
  text += labelled("matrix", matrix_text(shared)) + method_lines(shared);
  if (const auto& determinant = outcome.determinant) {
    text += labelled("sign of det A", sign_text(determinant->sign, shared.complex));
    text += labelled("log |det A|", fmt::to_string(determinant->log_modulus));
  }
  if (outcome.rcond) text += labelled("rcond", fmt::format("{:.1e}", *outcome.rcond));
  if (const auto& inertia = outcome.inertia) {
    text += labelled(
        "inertia", fmt::format("{} positive, {} negative, {} zero; {}", inertia->positive, inertia->negative,
                               inertia->zero, inertia->certain ? "certain" : "uncertain"));
  }
  text += labelled("seconds", seconds_text(shared));
  return outcome.use ? text + labelled("X", output_text(shared, outcome.has_x)) : text;
}

Json json_report(const FactorOutcome& outcome) {
  const auto& determinant = outcome.determinant;
  Json object = json_report(outcome.shared);
  object["sign"] = determinant ? sign_json(determinant->sign, outcome.shared.complex) : Json();
  // JSON has no infinity, so the logarithm of 0 is written as null.
  object["log_modulus"] = determinant ? Json(determinant->log_modulus) : Json();
  object["rcond"] = or_null(outcome.rcond);
  object["inertia"] = Json();
  if (const auto& inertia = outcome.inertia) {
    object["inertia"] = {{"positive", inertia->positive},
                         {"negative", inertia->negative},
                         {"zero", inertia->zero},
                         {"certain", inertia->certain}};
  }
  object["use"] = outcome.use ? Json(flag_name(*outcome.use)) : Json();
  return object;
}

}  // namespace felsic::cli
