// Which values an option may have, and which methods can use it.
#pragma once

#include "core/export.hpp"
#include "felsic/options.hpp"

namespace felsic::detail {

/// Whether an option of the Krylov methods is set. `Preconditioner::none` is true of the direct methods too,
/// so it does not count where only they can serve.
bool asks_for_iteration(const MatrixTraits& a, const Options& options);

/// For a refusal: the method's name, or "a Krylov method", with the option that asks for it.
std::string method_in_words(const Options& options);

/// Throws if a value is impossible whatever the method.
FELSIC_EXPORT void check_values(const Options& options);

/// Throws unless this family of methods can take the tolerance.
void check_tolerance(std::optional<double> tolerance, Family family);

/// Throws `OptionError` for an option that this family of methods, or this form of matrix, cannot use.
FELSIC_EXPORT void check_applicable(const Options& options, Family family, MatrixForm form);

/// Throws `OptionError` if an ordering is given that the route cannot use, and `Error` for a permutation that
/// is not one of A's rows. `method` is `qr` for a rectangle.
void check_ordering(const MatrixTraits& a, const Options& options, Family family, Method method);

/// A parameter, such as `restart`, belongs to one method or preconditioner. Giving it chooses that owner
/// where the choice is open, so that it is never ignored. Throws `OptionError` if another is named.
Options with_owners_chosen(Options options);

bool has_own_preconditioner(const IterationOptions& options);

/// An ordering is named or given, and not left to the library.
inline bool has_ordering(const Options& options) {
  const auto* named = std::get_if<Ordering>(&options.ordering);
  return named == nullptr || *named != Ordering::automatic;
}

inline bool has_columns(const AnyColumns& columns) {
  return !std::holds_alternative<std::monostate>(columns);
}
inline bool has_null_space(const Options& options) { return has_columns(options.null_space); }

}  // namespace felsic::detail
