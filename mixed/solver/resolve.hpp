// Everything that the library chooses when the options leave it open: the method, the storage, the device,
// the precision and the preconditioner. No interface chooses any of these for itself.
#pragma once

#include <functional>
#include <string>

#include "core/export.hpp"
#include "felsic/options.hpp"
#include "mixed/factorization/attempt.hpp"
#include "mixed/factorization/breakdown.hpp"

namespace felsic::detail {

/// What the analysis of a sparse matrix predicts of its factors.
struct FactorCost {
  Index entries = 0;
  double flops = 0;
  /// Of a solve on this GPU, with its matrix and vectors. Empty if the factors cannot be made on a GPU.
  std::function<double(Device gpu, const WorkingPrecision& precision)> bytes{};
};

/// What the choices depend on.
struct MatrixFacts {
  MatrixTraits traits;
  /// Where A lives.
  Device home = Device::cpu();
  std::size_t element_size = sizeof(double);
  /// For a direct method on a sparse matrix, unless that is QR.
  std::optional<FactorCost> cost{};
  /// Every function of the caller's, for A or for the preconditioner, comes in single precision too.
  bool has_single_functions = true;
};

struct Placement {
  Queue queue;
  /// Why the device is the CPU, if that was not asked for.
  std::string reason;
};

struct Resolved {
  Route route;
  Placement placement;
  /// To begin in.
  WorkingPrecision precision;
};

/// `choose_route`, for options that have been through `with_owners_chosen`. It is the part of `resolve` that
/// needs no analysis of A.
Route resolve_route(const MatrixTraits& a, const Options& options);

/// The device that the options name, by itself or by its queue.
inline std::optional<Device> named_device(const Options& options) {
  return options.queue ? options.queue->device() : options.device;
}

/// Throws as `resolve_route` does. A solver that has its placement already passes it, and stays there.
FELSIC_EXPORT Resolved resolve(const MatrixFacts& a, const Options& options,
                               const std::optional<Placement>& settled = std::nullopt);

// Where `resolve` leaves the method `automatic`, A's values decide. They are asked about only as far as
// needed.

/// Which factorization a square matrix gets first, and why that is bound to fail, if it is.
struct SquareMethod {
  Method method;
  std::optional<Breakdown> defect{};
};

/// The tests for Cholesky: A is Hermitian, and shows no sign of being indefinite.
struct CholeskyTests {
  bool is_complex;
  /// Names a place, such as "row 3, column 5", that is not the conjugate of its mirror image.
  std::function<std::optional<std::string>()> find_asymmetry;
  /// Such as `diagonal_not_positive`.
  std::function<std::optional<Breakdown>()> find_indefiniteness;
};

/// Throws if Cholesky is `wanted` and A is not Hermitian.
FELSIC_EXPORT SquareMethod resolve_square_method(Method wanted, const CholeskyTests& tests);

/// Whether LDLᵀ is to take A as Hermitian, and not as complex symmetric. `find_asymmetry(conjugated)` is as
/// in `CholeskyTests`. Throws if A is neither.
bool is_hermitian_for_ldlt(bool is_complex,
                           const std::function<std::optional<std::string>(bool)>& find_asymmetry);

/// The method to go on with if that one breaks down. There is none if the caller named the method.
inline std::optional<Method> general_method(Method wanted) {
  return wanted == Method::automatic ? std::optional(Method::lu) : std::nullopt;
}

/// The engine whose QR may follow LU. There is none if the caller named the method.
inline std::optional<Engine> last_resort(Method wanted, Engine qr) {
  return wanted == Method::automatic ? std::optional(qr) : std::nullopt;
}

struct KrylovMethod {
  Method method;
  Preconditioner preconditioner;
};

/// An empty `suits_multigrid` says no.
FELSIC_EXPORT KrylovMethod resolve_krylov_method(const Options& options, MatrixForm form,
                                                 const std::function<bool()>& is_hermitian,
                                                 const std::function<bool()>& suits_multigrid = {});

/// Whether refinement may take its corrections from multigrid and not from factors, as far as the options and
/// A's size go.
bool may_refine_by_multigrid(const MatrixFacts& a, const Options& options);

/// Whether a Krylov method may take over where the factors of a sparse matrix fit nowhere.
FELSIC_EXPORT bool may_iterate_instead(const MatrixTraits& a, const Options& options);

}  // namespace felsic::detail
