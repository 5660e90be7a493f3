#include "felsic/report.hpp"

#include "felsic/error.hpp"

namespace felsic {

void check(const Report& report) {
  if (!report.solved()) throw Error(ErrorCode::not_solved, "not solved: " + report.reason);
  if (report.ill_conditioned) {
    throw Error(ErrorCode::not_solved, "the matrix may be singular, so the answer cannot be trusted");
  }
}

std::string_view name(Status status) {
  switch (status) {
    case Status::solved: return "solved";
    case Status::singular: return "singular";
    case Status::not_positive_definite: return "not_positive_definite";
    case Status::not_converged: break;
  }
  return "not_converged";
}

std::string_view name(Method method) {
  switch (method) {
    case Method::lu: return "lu";
    case Method::cholesky: return "cholesky";
    case Method::qr: return "qr";
    case Method::automatic: break;
  }
  return "auto";
}

std::string_view name(Storage /*storage*/) { return "dense"; }

std::string_view name(FactorPrecision precision) {
  return precision == FactorPrecision::single_precision ? "single" : "double";
}

}  // namespace felsic
