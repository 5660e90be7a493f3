#include <memory>
#include <optional>

#include "core/require.hpp"
#include "core/stopwatch.hpp"
#include "interfaces/cli/common/commands.hpp"
#include "interfaces/cli/factor/factor_report.hpp"
#include "interfaces/cli/solve/system_data.hpp"

namespace felsic::cli {
namespace {

struct FactorArguments {
  SolveArguments shared;
  /// Set with `shared.b`.
  std::optional<FactorUse> use;
};

/// Runs `work`. Returns the library's reason if A has no factors that suit it.
template <class Work>
std::optional<std::string> refusal_of(const Work& work) {
  try {
    work();
    return std::nullopt;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::not_solved) throw;
    return error.what();
  }
}

template <class T>
void measure(Solver<T>& solver, FactorChoice factors, FactorOutcome& outcome) {
  const LogDeterminant<T> determinant = solver.slogdet(factors);
  outcome.determinant = {.sign = determinant.sign, .log_modulus = determinant.log_modulus};
  outcome.rcond = solver.rcond();
}

/// With factors by LDLᵀ, the library refuses only a complex symmetric matrix.
template <class T>
std::optional<Inertia> inertia_if_hermitian(Solver<T>& solver) try {
  return solver.inertia();
} catch (const Error& error) {
  if (error.code() != ErrorCode::invalid_argument) throw;
  return std::nullopt;
}

template <class T>
void use_factors(Solver<T>& solver, FactorUse use, View<const T> b, View<T> x, Op op, FactorChoice factors) {
  switch (use) {
    case FactorUse::apply: return solver.apply(b, x, op);
    case FactorUse::solve_factor: return solver.solve_factor(b, x, op, factors);
    case FactorUse::multiply_factor: return solver.multiply_factor(b, x, op, factors);
  }
}

/// Fills in the report, the determinant and the condition estimate, and X if there is a use and A suits it.
template <class T>
void examine(Solver<T>& solver, View<const T> b, View<T> x, FactorChoice factors, bool by_qr,
             FactorOutcome& outcome) {
  Report& report = outcome.shared.report;
  report = solver.factor_report();
  if (report.status == Status::not_positive_definite) return;
  if (!by_qr) measure(solver, factors, outcome);
  if (report.method == Method::ldlt) outcome.inertia = inertia_if_hermitian(solver);
  // A semidefinite matrix has a Cholesky factor, though nothing can be solved with it.
  if (outcome.use && (report.status == Status::factored || outcome.use == FactorUse::multiply_factor)) {
    const FactorUse use = *outcome.use;
    if (auto refusal = refusal_of([&] { use_factors(solver, use, b, x, outcome.shared.op, factors); })) {
      report.status = use == FactorUse::apply ? Status::singular : Status::not_positive_definite;
      report.reason = std::move(*refusal);
      return;
    }
    outcome.has_x = true;
  }
  // Those calls may have replaced the factors.
  report = solver.factor_report();
}

/// Factors the matrix that was read, and writes X.
template <class T, class Stored>
FactorOutcome factor_data(SystemFiles& files, const SystemData<T, Stored>& data, SolveRequest& request,
                          std::optional<FactorUse> use, double read_seconds) {
  const Stored& a = data.a;
  FactorOutcome outcome{.shared = {.rows = a.rows(),
                                   .columns = a.columns(),
                                   .right_hand_sides = data.b.columns(),
                                   .op = request.op,
                                   .complex = files.is_complex(),
                                   .read_seconds = read_seconds},
                        .use = use};
  // The determinant needs double precision, so factors in single would be made only to be replaced.
  const bool is_mixed = request.options.precision == Precision::mixed;
  if (!is_mixed) request.options.precision = Precision::double_precision;
  auto x = Matrix<T>::uninitialized(request.op == Op::none ? a.columns() : a.rows(), data.b.columns());
  {
    Progress progress("Factoring");
    request.options.progress = progress.solver_callback();
    Solver<T> solver(a, request.options, Hold::borrow);
    examine<T>(solver, data.b, x, is_mixed ? FactorChoice::present : FactorChoice::double_precision,
               files.route.method == Method::qr, outcome);
  }
  if (outcome.has_x) outcome.shared.output = write_x<T>(files, x);
  return outcome;
}

void require_cholesky(const SystemFiles& files, FactorUse use) {
  const detail::FileHeader& a = files.a.header();
  detail::require(a.rows == a.columns, "{}: --{} needs a square matrix, not {} x {}", files.a.path(),
                  flag_name(use), a.rows, a.columns);
  const Method method = files.route.method;
  detail::require(method == Method::automatic || method == Method::cholesky,
                  "--{} is only for the method cholesky, not {}", flag_name(use), name(method));
}

ExitCode run_factor(const FactorArguments& arguments) {
  const detail::Stopwatch total;
  const std::optional<FactorUse> use = arguments.use;
  detail::require(use || (!arguments.shared.out && arguments.shared.op == "none"),
                  "-o and --op need one of --apply, --solve-factor and --multiply-factor");
  require_inputs_kept(arguments.shared);
  const SolveRequest request = request_for(arguments.shared);
  const detail::Stopwatch reading;
  SystemFiles files(arguments.shared, request, false);
  if (use && *use != FactorUse::apply) require_cholesky(files, *use);
  FactorOutcome outcome = with_data(files, request, [&](const auto& data, SolveRequest& completed) {
    return factor_data(files, data, completed, use, reading.seconds());
  });
  outcome.shared.total_seconds = total.seconds();
  files.print_report(arguments.shared.json ? json_text(json_report(outcome)) : text_report(outcome));
  const bool is_done = use ? outcome.has_x : outcome.shared.report.status == Status::factored;
  return is_done ? ExitCode::success : ExitCode::not_solved;
}

CLI::Option* add_use(CLI::App& parser, FactorArguments& arguments, FactorUse use, const char* help) {
  const auto take = [&arguments, use](const std::string& file) {
    arguments.shared.b = file;
    arguments.use = use;
  };
  return parser.add_option_function<std::string>("--" + std::string(flag_name(use)), take, help)
      ->type_name("B");
}

void declare_uses(CLI::App& parser, FactorArguments& arguments) {
  CLI::Option* apply =
      add_use(parser, arguments, FactorUse::apply,
              "Solve op(A) X = B by one pass through the factors, with no refinement or check");
  CLI::Option* solve = add_use(parser, arguments, FactorUse::solve_factor,
                               "Solve op(G) X = B, where G is the Cholesky factor, so that A = G G'");
  add_use(parser, arguments, FactorUse::multiply_factor, "X = op(G) B. A may also be semidefinite")
      ->excludes(apply, solve);
  solve->excludes(apply);
}

}  // namespace

Command add_factor(CLI::App& app) {
  auto arguments = std::make_shared<FactorArguments>();
  CLI::App* parser = app.add_subcommand(
      "factor", "Factor A, report its status, determinant and condition, and apply the factors to B");
  declare_uses(*parser, *arguments);
  declare_factoring(*parser, arguments->shared);
  parser->get_option("--op")->description("Use A or G itself, its transpose or its conjugate transpose");
  parser->get_option("--precision")
      ->description(
          "auto is double. mixed keeps factors in single precision, which give about six digits or fewer");
  return {parser, [arguments] { return run_factor(*arguments); }};
}

}  // namespace felsic::cli
