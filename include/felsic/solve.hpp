#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "felsic/device.hpp"
#include "felsic/matrix.hpp"
#include "felsic/options.hpp"
#include "felsic/report.hpp"
#include "felsic/sparse.hpp"
#include "felsic/types.hpp"

namespace felsic {

namespace detail {
template <DoubleScalar T>
class SolverState;
}  // namespace detail

template <DoubleScalar T>
class FELSIC_API KrylovSolver;

/// How many eigenvalues of a Hermitian matrix are positive, negative and zero.
struct Inertia {
  Index positive = 0;
  Index negative = 0;
  Index zero = 0;
  /// A test has shown that the factors are close enough to A to have its signs. That is never so for a matrix
  /// that is singular to working precision, whose `zero` then counts the pivots at the level of rounding.
  bool certain = false;
};

/// A dense matrix that is stored by rows, as in C and NumPy.
template <DoubleScalar T>
struct ByRows {
  /// A view of the same memory is one of the transpose.
  explicit ByRows(View<const T> transpose) : transpose(transpose) {}

  View<const T> transpose;
};

/// Every solve rereads A, for its residuals. This says how a solver holds memory of the caller's.
enum class Hold : std::uint8_t {
  borrow,  ///< A stays alive and unchanged until `refactor`, so the solver need not copy it.
  copy,    ///< A may change or go as soon as the call returns.
};

/// Which factors serve a call whose result refinement cannot improve.
enum class FactorChoice : std::uint8_t {
  double_precision,  ///< Made on demand. They replace any in single precision, for later solves too.
  present,           ///< Those that the solver has, which may give about six digits or fewer.
};

/// det A = `sign` · exp(`log_modulus`). If a pivot is exactly zero they are 0 and -∞.
template <DoubleScalar T>
struct LogDeterminant {
  T sign = 1;
  double log_modulus = 0;
};

/// Prepares a matrix once, by factoring it or setting up a preconditioner, and solves with it many times. A
/// tall system gets its least-squares solution, and a wide one its solution of least norm.
///
/// A matrix that is moved in is owned. A and B are never written to, and may be on the CPU or on the solver's
/// device. Options that do not suit the method throw `OptionError`. If the method is left open and the
/// factors of a square sparse matrix fit nowhere, it iterates instead, and `Report::remedy` says so.
template <DoubleScalar T>
class FELSIC_API Solver {
 public:
  explicit Solver(View<const T> a, const Options& options = {}, Hold hold = Hold::borrow);
  explicit Solver(Matrix<T>&& a, const Options& options = {});
  explicit Solver(ByRows<T> a, const Options& options = {}, Hold hold = Hold::borrow);
  explicit Solver(const Csr<T>& a, const Options& options = {}, Hold hold = Hold::copy);
  /// By a Krylov method, and on the CPU unless the options name a device.
  Solver(Index order, Operator<T> a, const Options& options = {});
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;
  Solver(Solver&&) noexcept;
  Solver& operator=(Solver&&) noexcept;
  ~Solver();

  /// Solves op(A) X = B, and returns when X is written. X may be B. If the status is `singular` X is filled
  /// with NaN; if the method did not converge X is the best that it found. A `tolerance` takes the place of
  /// `Options::tolerance` for this solve alone.
  Report solve(View<const T> b, View<T> x, Op op = Op::none, std::optional<double> tolerance = std::nullopt);

  // The calls from here to `multiply_factor` need a direct method, but for `apply`. X may be B. Where A has
  // no factors that suit the call, all but the first throw `ErrorCode::not_solved`.

  /// The report without a right-hand side. Its status is `factored`, `singular` if A is singular to working
  /// precision, or `not_positive_definite`. It runs the test for singularity, which solves then skip.
  Report factor_report();
  /// X ≈ op(A)⁻¹ B by one pass through the present factors, with no refinement and no check. A solver
  /// that iterates with multigrid applies one cycle.
  void apply(View<const T> b, View<T> x, Op op = Op::none);
  /// For a square A.
  LogDeterminant<T> slogdet(FactorChoice factors = FactorChoice::double_precision);
  /// An estimate of 1 / (‖A‖₁ ‖A⁻¹‖₁) for a square A, which is rarely high by more than a factor of 3.
  double rcond();
  /// For a Hermitian A. It factors more carefully if that is needed, and by LDLᵀ if the method was left open.
  Inertia inertia();
  /// X = op(G)⁻¹ B, where A = G Gᴴ is positive definite. G is the lower Cholesky factor L of a dense A. For a
  /// sparse one it is Pᵀ L P, where P A Pᵀ = L Lᴴ, so it is triangular only in the natural ordering.
  void solve_factor(View<const T> b, View<T> x, Op op = Op::none,
                    FactorChoice factors = FactorChoice::double_precision);
  /// X = op(G) B. A may also be semidefinite, if its diagonal is positive.
  void multiply_factor(View<const T> b, View<T> x, Op op = Op::none,
                       FactorChoice factors = FactorChoice::double_precision);

  /// Removes from B the part that op(A) cannot reach, so that `solve` then gives the least-squares solution
  /// of least norm. It needs an `Options::null_space` that is also one of A's transpose or adjoint, and does
  /// nothing if none was given.
  void make_consistent(View<T> b, Op op = Op::none);

  /// Takes a matrix of the same size and form as the first, in the same workspace. If that fails for any
  /// cause but A's size, form or device, the solver refuses to solve until a `refactor` succeeds.
  void refactor(View<const T> a, Hold hold = Hold::borrow);
  void refactor(Matrix<T>&& a);
  void refactor(ByRows<T> a, Hold hold = Hold::borrow);
  /// A direct method keeps its analysis if A has no entry outside the analysed pattern, in which explicit
  /// zeros count.
  void refactor(const Csr<T>& a, Hold hold = Hold::copy);
  void refactor(Operator<T> a);

  [[nodiscard]] Device device() const;

 private:
  friend class KrylovSolver<T>;
  /// Those of `KrylovOptions` always have values, and so say nothing of which method is wanted.
  enum class Parameters : std::uint8_t { given, always_set };

  Solver(const Options& options, Parameters parameters);
  void load(Index order, Operator<T> a);

  std::unique_ptr<detail::SolverState<T>> state_;
};

template <class T>
struct [[nodiscard]] Solution {
  Matrix<T> x;
  Report report;
};

/// Solves A X = B. X lives where B does. A first guess needs a `Solver`, which is given X.
template <DoubleScalar T>
FELSIC_API Solution<T> solve(View<const T> a, View<const T> b, Options options = {});
template <DoubleScalar T>
FELSIC_API Solution<T> solve(const Csr<T>& a, Value<View<const T>> b, Options options = {});

}  // namespace felsic
