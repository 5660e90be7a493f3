#include "testing/mixed/checks.hpp"

#include <algorithm>
#include <cmath>

#include "core/backend.hpp"
#include "testing/support/backward_error.hpp"
#include "testing/support/matrices.hpp"
#include "testing/support/padded.hpp"

namespace felsic::test {
namespace {

using ::testing::AssertionFailure;
using ::testing::AssertionResult;
using ::testing::AssertionSuccess;

constexpr double u = unit_roundoff<double>;

AssertionResult failure_with(const Report& report) {
  return AssertionFailure() << name(report.status) << " \"" << report.reason << "\" by "
                            << name(report.factor_precision) << " factors, fallback \"" << report.fallback
                            << "\", " << report.gmres_iterations << " of GMRES, ill_conditioned "
                            << report.ill_conditioned << ", history "
                            << ::testing::PrintToString(report.history) << ": ";
}

bool agree(double reported, double measured, double factor, double noise) {
  return reported <= factor * measured + noise && measured <= factor * reported + noise;
}

}  // namespace

template <DoubleScalar T>
AssertionResult truly_solved(const Report& report, View<const T> a, View<const T> x, View<const T> b, Op op) {
  if (!report.solved() || !report.reason.empty() || !report.backward_error || !report.relative_residual) {
    return failure_with(report) << "not reported as solved";
  }
  if (std::ssize(report.history) != report.iterations)
    return failure_with(report) << report.iterations << " steps";

  const Device cpu = Device::cpu();
  const Errors errors = measure_errors(a.to(cpu), x.to(cpu), b.to(cpu), op);
  const double bound = std::max(4.0, std::sqrt(a.rows())) * u;
  // Residuals from a matrix product carry rounding errors of their own, of the size of the residual.
  const bool exact = b.columns() <= report.device.backend().tuning.exact_residual_columns;
  const double noise = exact ? u / 64 : bound / 2;
  // The library may size a complex number by |re| + |im|.
  const double factor = std::floating_point<T> ? 1.02 : 2.02;
  if (!(errors.backward <= bound && *report.backward_error <= bound) ||
      !agree(*report.backward_error, errors.backward, factor, noise)) {
    return failure_with(report) << "the backward error is " << errors.backward << ", reported as "
                                << *report.backward_error << ", and may be " << bound;
  }
  if (exact && !agree(*report.relative_residual, errors.relative_residual, 1.1, noise)) {
    return failure_with(report) << "the relative residual is " << errors.relative_residual << ", reported as "
                                << *report.relative_residual;
  }
  return AssertionSuccess();
}

AssertionResult took_fast_path(const Report& report) {
  if (report.solved() && report.factor_precision == FactorPrecision::single_precision &&
      report.fallback.empty() && report.gmres_iterations == 0 && !report.ill_conditioned &&
      report.iterations <= fast_path_steps) {
    return AssertionSuccess();
  }
  return failure_with(report) << "not the fast path";
}

template <DoubleScalar T>
Solution<T> solve_padded(View<const T> a, View<const T> b, const Options& options, Op op) {
  const Padded padded_a(a, *options.device);
  const Padded padded_b(b, *options.device);
  const Padded x(uniform<T>(op == Op::none ? a.columns() : a.rows(), b.columns(), 99), *options.device);
  const Report report = Solver<T>(padded_a, options).solve(padded_b, x, op);
  EXPECT_EQ(report.device, *options.device);
  EXPECT_TRUE(same_bits(padded_a, a)) << "A was changed";
  EXPECT_TRUE(same_bits(padded_b, b)) << "B was changed";
  return {.x = x.on_cpu(), .report = report};
}

template <DoubleScalar T>
Report expect_solved(View<const T> a, View<const T> b, const Options& options, Op op) {
  const auto [x, report] = solve_padded(a, b, options, op);
  EXPECT_TRUE(truly_solved(report, a, x, b, op))
      << "order " << a.rows() << ", " << b.columns() << " right-hand sides, op " << static_cast<int>(op);
  return report;
}

#define FELSIC_INSTANTIATE(T)                                                                            \
  template AssertionResult truly_solved(const Report&, View<const T>, View<const T>, View<const T>, Op); \
  template Solution<T> solve_padded(View<const T>, View<const T>, const Options&, Op);                   \
  template Report expect_solved(View<const T>, View<const T>, const Options&, Op);
FELSIC_INSTANTIATE(double)
FELSIC_INSTANTIATE(std::complex<double>)

}  // namespace felsic::test
