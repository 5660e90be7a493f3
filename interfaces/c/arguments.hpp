// Between the structs and constants of felsic.h and the C++ types.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "felsic.h"
#include "felsic/krylov.hpp"

namespace felsic::c {

/// A request that makes sense, and that this release cannot serve.
struct NotSupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A `felsic_matrix` whose choices have been checked.
struct Arrays : felsic_matrix {
  Device device;
  /// The triangle that is stored, if only one is.
  std::optional<Uplo> stored;
  /// The other triangle is the conjugate of the stored one's mirror.
  bool hermitian;

  [[nodiscard]] bool is_dense() const { return format == FELSIC_DENSE; }
  template <class T>
  [[nodiscard]] View<const T> view() const {
    return {static_cast<const T*>(values), rows, columns, ld, device};
  }
  /// A `felsic_matrix` points to constant values, so that A and B can be constant. X's are not.
  template <class T>
  [[nodiscard]] View<T> writable() const {
    return {static_cast<T*>(const_cast<void*>(values)), rows, columns, ld, device};
  }
};

Arrays read_matrix(const felsic_matrix* given, std::string_view name);
/// Null gives the defaults.
felsic_options read_options(const felsic_options* given);
Op read_op(int op);

/// Whether a sparse matrix is to be solved by a Krylov method.
bool wants_iteration(const felsic_options& given);
Options direct_options(const felsic_options& given);
template <DoubleScalar T>
KrylovOptions<T> krylov_options(const felsic_options& given);

/// `FELSIC_OK` only where `check` would pass.
int status_of(const Report& report);
/// Its strings point into `report`.
void write_report(const Report& report, felsic_report* to);

}  // namespace felsic::c
