#pragma once

#include "felsic/report.hpp"
#include "testing/bench/library_calls.hpp"

namespace felsic::bench {

/// Of Felsic's GMRES and of the peer's.
inline constexpr Index gmres_restart = 30;
inline constexpr Index most_iterations = 20'000;

/// The textbook's CG, BiCGSTAB or restarted GMRES in double precision, made of library calls. All its memory
/// is allocated beforehand. CG and BiCGSTAB stop by their recurrences, and never pay for a true residual.
class KrylovPeer {
 public:
  /// `inverse_diagonal` is empty for no preconditioner.
  KrylovPeer(LibraryCalls& calls, Method method, Index order, Matrix<double> inverse_diagonal);

  /// Starts from x = 0. Returns the number of iterations, when the device is done.
  Index solve(View<const double> b, View<double> x, double tolerance);

 private:
  using In = LibraryCalls::In;
  using Out = LibraryCalls::Out;

  [[nodiscard]] bool has_jacobi() const { return inverse_diagonal_.size() > 0; }
  [[nodiscard]] Out column(Index j) const { return work_.block(0, j, order_, 1); }
  /// M⁻¹v, which lasts until the next call.
  In preconditioned(In v);

  // Each finds the residual in column 0 and its squared norm in `squares`, and ends at squares ≤ goal.
  Index cg(Out x, double squares, double goal);
  Index bicgstab(In b, Out x, double squares, double goal);
  Index gmres(In b, Out x, double squares, double goal);
  Index gmres_cycle(Out x, double squares, double goal);

  LibraryCalls* calls_;
  Method method_;
  Index order_;
  Matrix<double> inverse_diagonal_;
  Matrix<double> preconditioned_;
  Matrix<double> work_;
  /// A column of coefficients for each pass of Gram-Schmidt.
  Matrix<double> projections_;
};

}  // namespace felsic::bench
