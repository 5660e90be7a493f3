#pragma once

#include "felsic/solve.hpp"
#include "mixed/refinement/refining_solver.hpp"

namespace felsic::detail {

/// The calls of `Solver` that use the factors without refining an answer. Blocks are on the solver's device.
template <class T>
class FactorAccess {
 public:
  /// Borrows the system and its solver.
  FactorAccess(Stream& stream, System<T>& system, RefiningSolver<T>& solver);

  /// For when the system has new values.
  void forget_matrix() { are_pivots_checked_ = false; }

  Report report();
  void apply(In<T> b, Block<T> x, Op op);
  /// The signs of the pivots are not counted.
  PivotSummary<T> determinant(FactorChoice choice);
  double rcond();
  Inertia inertia();
  void use_cholesky_factor(bool inverse, In<T> b, Block<T> x, Op op, FactorChoice choice);
  /// Those of the factors that the last solve used; see `FactorInfo`.
  [[nodiscard]] std::span<const int> row_swaps() const { return factors().factorization().info().row_swaps; }

 private:
  [[nodiscard]] const CurrentFactors<T>& factors() const { return solver_->factors(); }
  /// Throws if the last attempt has broken down.
  void require_factors() const;
  /// Makes the factors if there are none. Where no refinement follows to notice that static pivots have
  /// spoilt them, one solve checks that.
  void ensure_sound_factors();
  /// A null space was given, and checked.
  [[nodiscard]] bool is_known_singular() const { return factors().deflation() != nullptr; }
  void require_square(std::string_view call) const;
  /// Changes to the present attempt in double precision, whatever comes of that.
  void raise_precision(std::string_view call);
  /// Goes on to double-precision factors whose product is A but for rounding. Returns false if a pivot of
  /// theirs is exactly zero.
  bool make_faithful(std::string_view call);
  [[nodiscard]] bool are_faithful();
  /// Static pivoting has cost far more accuracy than a perturbed pivot should.
  [[nodiscard]] bool are_spoilt();
  /// Whether one pass through the factors, for a random b, has at most this normwise backward error.
  [[nodiscard]] bool has_error_within(double limit);
  /// The factors are of a kind that perturbs its tiny pivots.
  [[nodiscard]] bool has_static_pivots() const;
  /// Runs the null-vector test, which may go on to other factors.
  [[nodiscard]] bool is_inertia_certain();
  void make_cholesky(std::string_view call, FactorChoice choice);
  /// After `make_cholesky`. Throws if A may be singular.
  void require_regular(std::string_view call, FactorChoice choice);
  /// Loads one column of random numbers into the workspace of refinement.
  void load_random(Op op);

  Stream* stream_;
  System<T>* system_;
  RefiningSolver<T>* solver_;
  Survey<T> survey_;
  Buffer<T> vectors_;
  Buffer<int> no_exponents_;
  bool are_pivots_checked_ = false;
};

}  // namespace felsic::detail
