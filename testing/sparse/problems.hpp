// Seeded sparse matrices as plain lists, and checks that share no arithmetic with the library.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <complex>
#include <vector>

#include "felsic/krylov.hpp"

namespace felsic::test {

struct Entry {
  int row = 0;
  int column = 0;
  std::complex<double> value;
};

/// Entries at one place add up. In a real precision the imaginary parts are dropped.
struct Entries {
  int rows = 0;
  int columns = 0;
  std::vector<Entry> list;
};

struct Grid {
  std::array<int, 3> points{17, 13, 1};
  /// Convection, which makes the matrix non-Hermitian.
  double drift = 0;
  /// Added to the diagonal.
  double shift = 0;
};

/// Diffusion with coefficients that single precision cannot hold. Positive definite without drift or shift.
Entries on_grid(const Grid& grid = {});
/// P A Pᵀ, for a random P.
Entries permuted(Entries a);
Entries times(double factor, Entries a);
Entries diagonal(const std::vector<double>& values);
/// Hermitian and positive definite, with full blocks on the diagonal. The last may be smaller.
Entries block_diagonal(int order, int block);
/// Wright's matrix of multiple shooting. It is well conditioned, but elimination along its diagonal grows
/// exponentially.
Entries shooting(int intervals);
/// Sorted rows of these lengths. The values are small integers, so that sums are exact in any order.
Entries with_row_lengths(const std::vector<int>& lengths, int columns);

/// What `auto` takes for a sparse symmetric indefinite matrix with little fill.
inline Method method_for_little_fill(Device device) { return device.is_gpu() ? Method::ldlt : Method::lu; }
/// Drift for the methods that allow it.
Grid grid_for(Method method);
inline constexpr std::array krylov_methods{Method::cg, Method::minres, Method::bicgstab, Method::gmres,
                                           Method::idr};
inline constexpr std::array both_precisions{Precision::mixed, Precision::double_precision};

template <class T>
Matrix<T> column_of(const std::vector<T>& values, Device device = Device::cpu()) {
  const Index size = std::ssize(values);
  return View<const T>(values.data(), size, 1, size > 0 ? size : 1).to(device);
}

/// Each row's entries reach the constructor in the order of the list.
template <Scalar T>
Csr<T> as_csr(const Entries& a, Device device);
template <Scalar T>
Matrix<T> as_dense(const Entries& a);

template <Scalar T>
Matrix<T> small_integers(Index rows, Index columns);

/// alpha A X + beta Y, in long double.
template <Scalar T>
Matrix<T> reference_product(T alpha, const Entries& a, View<const T> x, T beta, View<const T> y);

/// The worst column's ‖b - Ax‖₂ / ‖b‖₂, in long double. NaN if X is not finite.
template <DoubleScalar T>
double true_residual(const Entries& a, View<const T> x, View<const T> b);

/// A solve, with the residual that `true_residual` finds.
struct Outcome {
  Report report;
  double residual = 0;
};

/// With A on `options.device`, and a random B.
template <DoubleScalar T>
Outcome solve_random(const Entries& a, const KrylovOptions<T>& options, double size_of_b = 1);

/// The report says so, the answer bears it out, and the residual that is reported is the true one.
::testing::AssertionResult converged(const Outcome& outcome, double tolerance = 1e-10);
/// The report admits failure for this cause, with a reason and the true residual.
::testing::AssertionResult ended_by(Ending ending, const Outcome& outcome);

}  // namespace felsic::test
