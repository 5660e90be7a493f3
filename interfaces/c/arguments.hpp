// Translates between the structs and constants of felsic.h and the C++ types.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "core/export.hpp"
#include "felsic.h"
#include "felsic/solve.hpp"

namespace felsic::c {

/// A request from a program that was compiled with a later header, which this release cannot serve.
struct NotSupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A `felsic_matrix` whose choices have been checked.
struct Arrays : felsic_matrix {
  Device device;
  /// The triangle that is stored, if only one is.
  std::optional<Uplo> stored;
  /// True if the missing triangle is the conjugate transpose of the stored one, and not its transpose.
  bool hermitian;

  [[nodiscard]] bool is_dense() const { return format == FELSIC_DENSE; }
  template <class T>
  [[nodiscard]] View<const T> view() const {
    return {static_cast<const T*>(values), rows, columns, ld, device};
  }
  /// A `felsic_matrix` points to constant values, so that A and B can be constant. This view is for X.
  template <class T>
  [[nodiscard]] View<T> writable() const {
    return {static_cast<T*>(const_cast<void*>(values)), rows, columns, ld, device};
  }
};

FELSIC_EXPORT Arrays read_matrix(const felsic_matrix* given, std::string_view name);
/// A null pointer gives the defaults. Whether the options suit each other is left to the solver. With
/// A's `rows`, a permutation is checked here, so that a message counts from the caller's base.
FELSIC_EXPORT Options read_options(const felsic_options* given, std::optional<Index> rows = std::nullopt);
FELSIC_EXPORT Op read_op(int op);
FactorChoice read_factor_choice(int factors);
/// In felsic.h, 0 means that an option is not given.
template <class Number>
std::optional<Number> unless_zero(Number value) {
  return value == 0 ? std::nullopt : std::optional(value);
}

/// The status is `FELSIC_OK` only if `check(report)` would pass.
int status_of(const Report& report);
/// The strings of `to` point into `report`, which must outlive them.
void write_report(const Report& report, felsic_report* to);

}  // namespace felsic::c
