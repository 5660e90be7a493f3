// The Krylov methods with short recurrences. Each function runs one cycle: from dx = 0 it iterates on
// A dx = r until it is told to stop or breaks down. Stopping rules and restarts belong to the caller.
#pragma once

#include "sparse/krylov/lanczos.hpp"
#include "sparse/krylov/vector_ops.hpp"

namespace felsic::detail {

/// The caller's answer to an iteration's estimate of the residual.
enum class Next : std::uint8_t {
  stop,
  go_on,
  /// For CG only: r has changed. In residual replacement dx was added to x and zeroed, and r is the true
  /// residual.
  go_on_replaced,
};

/// Why a cycle ended without being told to.
enum class Fault : std::uint8_t {
  none,
  /// The method would divide by zero, or met NaN or infinity.
  breakdown,
  /// CG met a direction p for which pᴴ A p is 0 or of the wrong sign.
  indefinite,
  /// MINRES's dx has grown until its rounding outweighs r, as it does if A is singular and r inconsistent.
  unbounded,
};

/// The quotients pᴴ A p / pᴴ M p of CG's directions p, which lie within the spectrum of M⁻¹ A.
struct Curvatures {
  double last = 0;
  /// In modulus.
  double largest = 0;

  void add(double quotient) {
    last = quotient;
    largest = larger(largest, std::fabs(quotient));
  }
};

/// What a method gets for one cycle.
template <class T>
struct Cycle {
  VectorOps<T>* space;
  /// The right-hand side, which a method may overwrite.
  T* r;
  T* dx;
  /// ‖r‖₂ at the start.
  double norm;
  /// The ‖r‖₂ at which `report` will say to stop, for a method that can end in mid-iteration.
  double target;
  /// y = A x. Unless `against` is null, returns againstᴴ y and yᴴ y.
  std::function<Sums<T>(const T* x, T* y, const T* against)> multiply;
  /// to = M⁻¹ from. It is empty where there is no preconditioner.
  std::function<void(const T* from, T* to)> preconditioner;
  /// A method calls this at the end of each iteration, with its estimate of ‖r‖₂.
  std::function<Next(double)> report;
  /// For CG: the signs of the definite A and M. Where one is 0, the first iteration finds it.
  double sign_of_a = 1;
  double sign_of_m = 1;
  /// For an inner product and a vector more, CG tolerates an M that is rounded, or an A that is not quite
  /// Hermitian.
  bool is_flexible = false;
  /// Unless it is null, CG adds a row to it before each `report`.
  LanczosMatrix* lanczos = nullptr;
  /// Unless it is null, CG keeps it up to date.
  Curvatures* curvatures = nullptr;

  /// Returns M⁻¹ from, written to `room`; or with no preconditioner `from` itself, which saves a copy.
  const T* precondition(const T* from, T* room) const {
    if (!preconditioner) return from;
    preconditioner(from, room);
    return room;
  }
};

template <class T>
Fault run_cg(const Cycle<T>& cycle);
template <class T>
Fault run_minres(const Cycle<T>& cycle);
template <class T>
Fault run_bicgstab(const Cycle<T>& cycle);
template <class T>
Fault run_idr(const Cycle<T>& cycle, Index shadow_dimension);

}  // namespace felsic::detail
