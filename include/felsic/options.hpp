// What a caller may ask of a solver, and which method that leads to.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "felsic/device.hpp"
#include "felsic/error.hpp"
#include "felsic/matrix.hpp"
#include "felsic/methods.hpp"

namespace felsic {

enum class Precision : std::uint8_t {
  automatic,  ///< Mixed, except where it cannot win: a small matrix, or many right-hand sides or solves.
  mixed,      ///< Always begin in single precision.
  double_precision,  ///< Work in double precision. The answer is still refined and checked.
};

enum class Accuracy : std::uint8_t {
  backward,  ///< X solves a system that differs from the given one by rounding errors.
  forward,   ///< X is the exact solution, rounded or nearly so, and the report gives a bound.
};

/// How the unknowns of a sparse matrix are ordered, to keep its factors sparse.
enum class Ordering : std::uint8_t {
  automatic,   ///< One of the next two, by a cheap test; or none, where A's structure needs none.
  amd,         ///< Approximate minimum degree.
  dissection,  ///< Multilevel nested dissection.
  natural,     ///< As they are numbered.
};

/// An ordering by name, or a permutation of 0 to n - 1 whose element k is the row that is eliminated k-th.
using OrderingChoice = std::variant<Ordering, std::vector<Index>>;

enum class Activity : std::uint8_t { analysis, factorization, refinement };

/// Gets what a direct method is doing, and about the share of it that is done. Returns false to stop.
using ProgressCallback = std::function<bool(Activity activity, double done)>;

/// The single-precision form of a double-precision scalar.
template <DoubleScalar T>
using SingleOf = std::conditional_t<std::floating_point<T>, float, std::complex<float>>;

/// A caller's own matrix or preconditioner. A function writes the image of the column `from` to `to`, both on
/// the queue's device, by work in that queue. An exception that it throws passes through the solver.
template <DoubleScalar T>
struct [[FELSIC_LAYOUT_OF("v0_2")]] Operator {
  template <class Element>
  using Function = std::function<void(const Queue& queue, View<const Element> from, View<Element> to)>;

  Function<T> in_double{};
  /// Without this the iteration is in double precision.
  Function<SingleOf<T>> in_single{};
  /// The conjugate transpose, which a solve with `Op::transpose` or `Op::adjoint` needs.
  Function<T> adjoint_in_double{};
  Function<SingleOf<T>> adjoint_in_single{};
};

/// Real or complex vectors, or none.
using AnyColumns = std::variant<std::monostate, View<const double>, View<const std::complex<double>>>;

/// The options of the Krylov methods. With `Method::automatic`, setting any of them asks for such a method.
struct IterationOptions {
  /// `automatic`, the default, is multigrid for a large matrix that suits it; and otherwise Jacobi for CG and
  /// MINRES, ILU(0) for the others, and none for an `Operator`.
  std::optional<Preconditioner> preconditioner{};
  /// Approximates A⁻¹, in place of `preconditioner`. For GMRES it may differ from call to call.
  std::variant<std::monostate, Operator<double>, Operator<std::complex<double>>> own_preconditioner{};
  // Each of the next three chooses its own method or preconditioner, where that choice is left open.
  /// GMRES's iterations between restarts, by default 30.
  std::optional<Index> restart{};
  /// IDR's s, by default 4.
  std::optional<Index> shadow_dimension{};
  /// Of block Jacobi, from 1 to 32, and by default 8.
  std::optional<Index> block_size{};
  /// X holds a first guess. Otherwise it is not read.
  bool use_guess = false;
  /// Gets each iteration's number, from 1, and its estimate of the relative residual. Returns false to stop.
  std::function<bool(Index iteration, double residual)> callback{};
  /// Up to 12 columns that A makes small, and that multigrid's coarse levels must therefore hold, such as
  /// `rigid_body_modes`. It chooses multigrid where that choice is open. The solver copies it when it is
  /// constructed.
  AnyColumns near_null_space{};
  /// If the limit or the callback stops the iteration, X is the last iterate and not the one of least
  /// residual.
  bool last_iterate = false;
};

struct [[FELSIC_LAYOUT_OF("v0_2")]] Options {
  /// By default the GPU that holds A. For an A on the CPU: the first GPU, if the matrix is large enough to
  /// gain from it and fits, and else the CPU.
  std::optional<Device> device{};
  /// Work in this queue, and so on its device.
  std::optional<Queue> queue{};
  Precision precision = Precision::automatic;
  /// By default QR for a rectangle, Cholesky for a Hermitian matrix that proves positive definite, and else
  /// LU. Where a Krylov method is asked for: CG for a Hermitian matrix, or MINRES if that proves indefinite,
  /// and else GMRES.
  Method method = Method::automatic;
  /// For the direct methods.
  Accuracy accuracy = Accuracy::backward;
  /// Stop at ‖b - Ax‖₂ / ‖b‖₂ ≤ tolerance. An answer that cannot reach it is `not_converged`. By default a
  /// direct method goes on to full accuracy, and a Krylov method stops at 1e-10 whatever the rows' scales, or
  /// at what rounding allows (docs/accuracy.md).
  std::optional<double> tolerance{};
  /// The most steps of iterative refinement in one solve, the first included; or the most iterations of a
  /// Krylov method for each right-hand side.
  std::optional<Index> max_iterations{};
  /// For the direct methods: how many right-hand sides a `Solver` will get in all, for `Precision::automatic`
  /// to choose by.
  Index expected_rhs = 1;
  IterationOptions krylov{};
  /// A is symmetric or Hermitian, and only this triangle of it is read.
  std::optional<Uplo> triangle{};
  /// Its columns span the null space of a singular, square A, and X is then the solution of least norm. The
  /// solver copies it when it is constructed.
  AnyColumns null_space{};
  /// For QR: directions in which A is smaller than this share of its size count as outside its rank. By
  /// default only those are cut that rounding cannot tell from zero (docs/accuracy.md).
  std::optional<double> rcond{};
  /// If the status is `singular`, X is the best that was found, and not NaN. It is then no solution.
  bool best_if_singular = false;
  /// For the sparse LU, Cholesky and LDLᵀ.
  OrderingChoice ordering = Ordering::automatic;
  /// Called about ten times a second during a long call, on the caller's thread. If it returns false, the
  /// call throws `ErrorCode::interrupted`. An exception that it throws passes through the solver.
  ProgressCallback progress{};
  /// The solver is for one call of `solve`, as that of `felsic::solve` is. So for a large, sparse, positive
  /// definite A it may try multigrid in place of factors.
  bool one_shot = false;
};

/// An option that the chosen method or preconditioner cannot use. Its code is `ErrorCode::invalid_argument`.
class FELSIC_API OptionError : public Error {
 public:
  /// `option` is a string literal.
  OptionError(const char* option, const std::string& rest)
      : Error(ErrorCode::invalid_argument, option + rest), option_(option) {}

  /// The option's name, with which the message begins, so that an interface can put its own spelling there.
  [[nodiscard]] std::string_view option() const noexcept { return option_; }

 private:
  const char* option_;
};

enum class MatrixForm : std::uint8_t {
  dense,
  sparse,
  function,  ///< An `Operator`.
  unstored,  ///< A list of entries, as in a file, that is yet to be stored in the form that suits it.
};

/// What is known of a matrix before its entries are read.
struct MatrixTraits {
  MatrixForm form = MatrixForm::dense;
  Index rows = 0;
  Index columns = 0;
  /// Of a sparse or an unstored matrix, in both triangles.
  Index entries = 0;
};

/// How a `Solver` goes about a matrix.
struct Route {
  Family family;
  /// `automatic` where A's values decide, as between Cholesky and LU.
  Method method;
  /// The form in which the method works. A Krylov method makes a dense A sparse.
  Storage storage;
};

/// The route that `Solver` would take. It reads no entry, so a caller can refuse a request before it loads a
/// large matrix. Throws `OptionError`, or `Error` for an impossible size or value.
FELSIC_API Route choose_route(const MatrixTraits& a, const Options& options);

}  // namespace felsic
