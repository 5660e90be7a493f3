#include "mixed/solver/option_checks.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/orderings.hpp"
#include "core/require.hpp"

namespace felsic::detail {
namespace {

/// An option that belongs to one method or to one preconditioner.
struct Parameter {
  const char* name;
  std::optional<Index> IterationOptions::* value;
  std::optional<Method> method{};
  std::optional<Preconditioner> preconditioner{};
  /// The values begin at 1.
  std::optional<Index> most{};
};

constexpr std::array parameters{
    Parameter{.name = "restart", .value = &IterationOptions::restart, .method = Method::gmres},
    Parameter{
        .name = "shadow_dimension", .value = &IterationOptions::shadow_dimension, .method = Method::idr},
    Parameter{.name = "block_size",
              .value = &IterationOptions::block_size,
              .preconditioner = Preconditioner::block_jacobi,
              .most = 32},
};

/// The name of the first option that only the Krylov methods have, or null if none is set.
const char* first_krylov_option(const IterationOptions& options) {
  for (const Parameter& parameter : parameters) {
    if (options.*parameter.value) return parameter.name;
  }
  if (options.preconditioner || has_own_preconditioner(options)) return "preconditioner";
  if (has_columns(options.near_null_space)) return "near_null_space";
  if (options.use_guess) return "use_guess";
  if (options.last_iterate) return "last_iterate";
  return options.callback ? "callback" : nullptr;
}

Preconditioner named_preconditioner(const IterationOptions& options) {
  return has_own_preconditioner(options) ? Preconditioner::own
                                         : options.preconditioner.value_or(Preconditioner::automatic);
}

/// Makes the parameter's owner the choice, if the choice was left open.
void choose_owner(const Parameter& parameter, Options& options) {
  if (parameter.method) {
    if (options.method == Method::automatic) options.method = *parameter.method;
    if (options.method == parameter.method) return;
    throw OptionError(parameter.name, text(" is only for the method {}, not {}", name(*parameter.method),
                                           method_in_words(options)));
  }
  if (named_preconditioner(options.krylov) == Preconditioner::automatic)
    options.krylov.preconditioner = parameter.preconditioner;
  const Preconditioner named = named_preconditioner(options.krylov);
  if (parameter.preconditioner && named != parameter.preconditioner)
    throw OptionError(parameter.name, text(" is only for the preconditioner {}, not {}",
                                           name(*parameter.preconditioner), name(named)));
}

void check_own_preconditioner(const IterationOptions& options) {
  const Preconditioner kind = options.preconditioner.value_or(Preconditioner::automatic);
  const bool is_complete = std::visit(
      []<class Own>(const Own& own) {
        if constexpr (std::is_same_v<Own, std::monostate>)
          return false;
        else
          return own.in_double != nullptr;
      },
      options.own_preconditioner);
  const bool is_wanted = has_own_preconditioner(options) || kind == Preconditioner::own;
  require(is_complete || !is_wanted, "own_preconditioner has no in_double");
  require(!is_wanted || kind == Preconditioner::automatic || kind == Preconditioner::own,
          "the preconditioner is {}, and own_preconditioner is given too", name(kind));
}

void check_direct(const Options& options) {
  // Both are true of a direct method: it has no preconditioner, and the choice is left to it.
  IterationOptions krylov = options.krylov;
  if (krylov.preconditioner == Preconditioner::none || krylov.preconditioner == Preconditioner::automatic)
    krylov.preconditioner.reset();
  if (const char* option = first_krylov_option(krylov))
    throw OptionError(option, text(" is only for the Krylov methods, not {}", name(options.method)));
}

void check_krylov(const Options& options, MatrixForm form) {
  if (options.accuracy == Accuracy::forward)
    throw OptionError("accuracy",
                      text(" forward is only for the direct methods, not {}", method_in_words(options)));
  if (options.expected_rhs != 1)
    throw OptionError("expected_rhs",
                      text(" is only for the direct methods, not {}", method_in_words(options)));
  const PreconditionerInfo& preconditioner = info(named_preconditioner(options.krylov));
  if (form == MatrixForm::function && preconditioner.needs_matrix)
    throw OptionError("preconditioner", text(" {} needs a matrix, not an operator", preconditioner.name));
  if (form == MatrixForm::function && options.triangle)
    throw OptionError("triangle", " needs a matrix, not an operator");
  check_tolerance(options.tolerance, Family::krylov);
}

}  // namespace

bool has_own_preconditioner(const IterationOptions& options) {
  return !std::holds_alternative<std::monostate>(options.own_preconditioner);
}

bool asks_for_iteration(const MatrixTraits& a, const Options& options) {
  IterationOptions krylov = options.krylov;
  const bool needs_factors = a.rows != a.columns || options.accuracy == Accuracy::forward ||
                             options.expected_rhs != 1 || has_ordering(options);
  if (needs_factors && krylov.preconditioner == Preconditioner::none) krylov.preconditioner.reset();
  return first_krylov_option(krylov) != nullptr;
}

std::string method_in_words(const Options& options) {
  const auto asked_for = [](std::string_view method, const char* option) {
    return option != nullptr ? text("{}, which {} asks for", method, option) : std::string(method);
  };
  if (options.method == Method::automatic)
    return asked_for("a Krylov method", first_krylov_option(options.krylov));
  for (const Parameter& parameter : parameters) {
    if (parameter.method == options.method && options.krylov.*parameter.value)
      return asked_for(name(options.method), parameter.name);
  }
  return std::string(name(options.method));
}

void check_tolerance(std::optional<double> tolerance, Family family) {
  if (!tolerance) return;
  require(*tolerance >= 0, "the tolerance is {}, and must be 0 or more", *tolerance);
  // A Krylov method would accept x = 0 under an infinite tolerance, before its first iteration.
  require(family != Family::krylov || std::isfinite(*tolerance),
          "the tolerance is {}, and must be finite and 0 or more", *tolerance);
}

void check_values(const Options& options) {
  check_tolerance(options.tolerance, Family::direct);
  const Index most = options.max_iterations.value_or(1);
  require(most >= 1, "max_iterations is {}, and must be 1 or more", most);
  require(options.expected_rhs >= 0, "expected_rhs is {}, and must be 0 or more", options.expected_rhs);
  const double rcond = options.rcond.value_or(0);
  require(rcond >= 0 && std::isfinite(rcond), "rcond is {}, and must be finite and 0 or more", rcond);
  for (const Parameter& parameter : parameters) {
    const Index value = (options.krylov.*parameter.value).value_or(1);
    require(value >= 1 && value <= parameter.most.value_or(value), "{} is {}, and must be {}", parameter.name,
            value, parameter.most ? text("from 1 to {}", *parameter.most) : "1 or more");
  }
  if (const auto* named = std::get_if<Ordering>(&options.ordering)) {
    require(std::ranges::count(all_orderings, *named, &OrderingInfo::value) > 0,
            "there is no ordering with the number {}", static_cast<int>(*named));
  }
  check_own_preconditioner(options.krylov);
}

void check_applicable(const Options& options, Family family, MatrixForm form) {
  if (options.rcond && options.method != Method::qr)
    throw OptionError("rcond", text(" is only for the method qr, not {}", method_in_words(options)));
  switch (family) {
    case Family::direct: return check_direct(options);
    case Family::krylov: return check_krylov(options, form);
  }
}

void check_ordering(const MatrixTraits& a, const Options& options, Family family, Method method) {
  if (!has_ordering(options)) return;
  if (family == Family::krylov || method == Method::qr) {
    const std::string other =
        method == options.method ? method_in_words(options) : "qr, which a rectangle needs";
    throw OptionError("ordering", text(" is only for the methods lu, cholesky and ldlt, not {}", other));
  }
  if (a.form == MatrixForm::dense) throw OptionError("ordering", " is only for sparse storage, not dense");
  if (const auto* given = std::get_if<std::vector<Index>>(&options.ordering))
    check_permutation(*given, a.rows);
}

Options with_owners_chosen(Options options) {
  if (options.rcond && options.method == Method::automatic) options.method = Method::qr;
  // `check_applicable` refuses every parameter of a direct method.
  if (options.method != Method::automatic && info(options.method).family == Family::direct) return options;
  for (const Parameter& parameter : parameters) {
    if (options.krylov.*parameter.value) choose_owner(parameter, options);
  }
  if (has_columns(options.krylov.near_null_space))
    choose_owner({.name = "near_null_space", .value = nullptr, .preconditioner = Preconditioner::amg},
                 options);
  return options;
}

}  // namespace felsic::detail
