#include "testing/properties/least_squares_trial.hpp"

#include "felsic/felsic.hpp"
#include "sparse/suitesparse/adapter.hpp"
#include "testing/properties/compressed.hpp"
#include "testing/properties/least_squares_judge.hpp"

namespace felsic::test {
namespace {

template <DoubleScalar T>
Finding solve_and_judge(const FactoredProblem& factored, const Options& options, bool sparse, bool verbose) {
  const Problem& problem = factored.problem;
  const Matrix<T> a = converted<T, Z>(problem.a);
  Solver<T> solver = sparse ? Solver<T>(compressed<T>(a), options) : Solver<T>(a, options);
  const Matrix<T> x(factored.right.columns(), problem.b.columns());
  const Report report = solver.solve(converted<T, Z>(problem.b), x, problem.op);
  if (verbose) {
    print("A", problem.a);
    print("B", problem.b);
    print("X", converted<Z, T>(x));
  }
  Finding finding = judge_least_squares(factored, options, report, converted<Z, T>(x));
  if (finding.is_fault()) {
    finding.why += detail::text("; the report says {} \"{}\" in {}, after {} steps", name(report.status),
                                report.reason, name(report.factor_precision), report.iterations);
  }
  return finding;
}

}  // namespace

Finding run_least_squares_trial(Dice& dice, const Setting& setting, bool sparse) {
  sparse &= detail::suitesparse::has_qr();
  const bool complex = dice.noted("complex", dice.chance(0.3));
  const FactoredProblem factored = draw_least_squares(dice, complex);
  Options options{.device = setting.device, .method = Method::qr};
  if (dice.noted("mixed", dice.chance(0.5))) options.precision = Precision::mixed;
  if (dice.noted("forward", dice.chance(0.25))) options.accuracy = Accuracy::forward;
  Finding finding = complex ? solve_and_judge<Z>(factored, options, sparse, setting.verbose)
                            : solve_and_judge<double>(factored, options, sparse, setting.verbose);
  finding.solver = sparse ? "sparse lstsq" : "dense lstsq";
  return finding;
}

}  // namespace felsic::test
