#include "interfaces/cli/solve/request.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/require.hpp"
#include "interfaces/names.hpp"

namespace felsic::cli {
namespace {

using detail::require;

template <class Choice>
Choice value_named(const names::Table<Choice>& table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &names::Named<Choice>::name);
  require(found != table.end(), "there is no choice called {}", name);
  return found->value;
}

/// The library's options whose flags are spelt differently.
constexpr std::array<std::pair<std::string_view, std::string_view>, 11> flags{
    {{"preconditioner", "--precond"},
     {"use_guess", "--guess"},
     {"last_iterate", "--last-iterate"},
     {"restart", "--restart"},
     {"shadow_dimension", "--shadow-dimension"},
     {"block_size", "--block-size"},
     {"near_null_space", "--near-null-space or --coordinates"},
     {"null_space", "--null-space"},
     {"rcond", "--rcond"},
     {"ordering", "--ordering"},
     {"accuracy", "--accuracy"}}};

/// Calls `choose_route`. A refusal names an option at its start, or as the one that asks for a method, and
/// both are respelt as flags.
Route route_or_refusal(const MatrixTraits& a, const Options& options) {
  try {
    return choose_route(a, options);
  } catch (const Error& error) {
    std::string message = error.what();
    for (const auto& [option, flag] : flags) {
      if (const auto at = message.find(std::string(option) + " asks for"); at != std::string::npos)
        message.replace(at, option.size(), flag);
      if (message.starts_with(option)) message.replace(0, option.size(), flag);
    }
    throw Error(error.code(), message);
  }
}

/// Every option but the device.
Options options_of(const SolveArguments& arguments) {
  const double tolerance = arguments.tolerance.value_or(1);
  require(tolerance > 0 && std::isfinite(tolerance), "--tol must be positive and finite, not {}", tolerance);
  require(arguments.max_iterations.value_or(1) >= 1, "--max-iter must be at least 1");
  Options options{.precision = value_named(names::precisions(), arguments.precision),
                  .method = value_named(names::methods(), arguments.method),
                  .accuracy = value_named(names::accuracies(), arguments.accuracy),
                  .tolerance = arguments.tolerance,
                  .max_iterations = arguments.max_iterations,
                  .krylov = {.restart = arguments.restart,
                             .shadow_dimension = arguments.shadow_dimension,
                             .block_size = arguments.block_size,
                             .use_guess = arguments.guess.has_value(),
                             .last_iterate = arguments.last_iterate},
                  .rcond = arguments.rcond};
  if (arguments.triangle) options.triangle = value_named(names::triangles(), *arguments.triangle);
  // These files are read later. To choose a route, the library need only know that there is one.
  if (arguments.null_space) options.null_space = View<const double>();
  if (arguments.near_null_space || arguments.coordinates)
    options.krylov.near_null_space = View<const double>();
  options.ordering =
      arguments.ordering_file() ? Ordering::natural : value_named(names::orderings(), arguments.ordering);
  // "auto" is the flag's default, so it must not count as a request for a Krylov method.
  if (arguments.preconditioner != "auto")
    options.krylov.preconditioner = value_named(names::preconditioners(), arguments.preconditioner);
  return options;
}

/// The flag that led to a Krylov method, for a message.
std::string krylov_flag(const Options& options) {
  const IterationOptions& krylov = options.krylov;
  if (options.method != Method::automatic) return "--method " + std::string(name(options.method));
  if (krylov.preconditioner) return "--precond";
  if (krylov.restart) return "--restart";
  if (krylov.shadow_dimension) return "--shadow-dimension";
  if (krylov.block_size) return "--block-size";
  if (krylov.last_iterate) return "--last-iterate";
  return krylov.use_guess ? "--guess" : "--near-null-space or --coordinates";
}

}  // namespace

Route SolveRequest::route_for(const detail::FileHeader& a) const {
  const MatrixForm of_file = a.format == detail::FileFormat::array ? MatrixForm::dense : MatrixForm::unstored;
  const Index triangles = a.symmetry == detail::Symmetry::general && !options.triangle ? 1 : 2;
  return route_or_refusal({.form = form.value_or(of_file),
                           .rows = a.rows,
                           .columns = a.columns,
                           .entries = triangles * a.entries},
                          options);
}

SolveRequest request_for(const SolveArguments& arguments) {
  SolveRequest request{.options = options_of(arguments),
                       .op = value_named(names::ops(), arguments.op),
                       .make_consistent = arguments.make_consistent};
  if (arguments.storage != "auto")
    request.form = arguments.storage == "dense" ? MatrixForm::dense : MatrixForm::sparse;
  // A coordinate file of order 1 suits every method, so whatever is refused for it is a fault of the flags
  // alone.
  const Route route =
      request.route_for({.format = detail::FileFormat::coordinate, .rows = 1, .columns = 1, .entries = 1});
  require(request.form != MatrixForm::dense || route.storage == Storage::dense,
          "{} asks for a Krylov method, which needs sparse storage, not --storage dense",
          krylov_flag(request.options));
  if (arguments.device != "auto")
    request.options.device = arguments.device == "gpu" ? Device::gpu() : Device::cpu();
  return request;
}

}  // namespace felsic::cli
