#include "testing/bench/krylov_peer.hpp"

#include <array>
#include <cmath>
#include <utility>

namespace felsic::bench {
namespace {

Index work_columns(Method method) {
  if (method == Method::gmres) return gmres_restart + 1;
  return method == Method::cg ? 3 : 4;
}

struct Rotation {
  double cosine = 1;
  double sine = 0;

  void apply(double& upper, double& lower) const {
    const double old_upper = std::exchange(upper, cosine * upper + sine * lower);
    lower = cosine * lower - sine * old_upper;
  }
};

/// Starts each column on a multiple of 256 bytes, as if it had been allocated alone.
Matrix<double> aligned_columns(Index rows, Index columns, Device device) {
  constexpr Index alignment = 32;
  return {(rows + alignment - 1) / alignment * alignment, columns, device};
}

}  // namespace

KrylovPeer::KrylovPeer(LibraryCalls& calls, Method method, Index order, Matrix<double> inverse_diagonal)
    : calls_(&calls),
      method_(method),
      order_(order),
      inverse_diagonal_(std::move(inverse_diagonal)),
      preconditioned_(inverse_diagonal_.rows(), 1, calls.queue().device()),
      work_(aligned_columns(order, work_columns(method), calls.queue().device())),
      projections_(gmres_restart, 2, calls.queue().device()) {}

Index KrylovPeer::solve(View<const double> b, View<double> x, double tolerance) {
  calls_->zero(x);
  calls_->copy(b, column(0));
  const double squares = calls_->dot(b, b);
  const double goal = tolerance * tolerance * squares;
  const Index iterations = method_ == Method::cg         ? cg(x, squares, goal)
                           : method_ == Method::bicgstab ? bicgstab(b, x, squares, goal)
                                                         : gmres(b, x, squares, goal);
  calls_->queue().synchronize();
  return iterations;
}

KrylovPeer::In KrylovPeer::preconditioned(In v) {
  if (!has_jacobi()) return v;
  calls_->multiply_diagonal(inverse_diagonal_, v, preconditioned_);
  return preconditioned_;
}

Index KrylovPeer::cg(Out x, double squares, double goal) {
  const Out r = column(0);
  const Out p = column(1);
  const Out q = column(2);
  double rho = 0;
  Index k = 0;
  for (; squares > goal && k < most_iterations; ++k) {
    const In z = preconditioned(r);
    const double old_rho = std::exchange(rho, has_jacobi() ? calls_->dot(r, z) : squares);
    if (k == 0) {
      calls_->copy(z, p);
    } else {
      calls_->scal(rho / old_rho, p);
      calls_->axpy(1, z, p);
    }
    calls_->multiply(p, q);
    const double alpha = rho / calls_->dot(p, q);
    calls_->axpy(alpha, p, x);
    calls_->axpy(-alpha, q, r);
    squares = calls_->dot(r, r);
  }
  return k;
}

/// b is the shadow residual.
Index KrylovPeer::bicgstab(In b, Out x, double squares, double goal) {
  const Out r = column(0);
  const Out p = column(1);
  const Out v = column(2);
  const Out t = column(3);
  calls_->copy(r, p);
  double rho = squares;
  for (Index k = 1;; ++k) {
    const In y = preconditioned(p);
    calls_->multiply(y, v);
    const double alpha = rho / calls_->dot(b, v);
    calls_->axpy(alpha, y, x);
    calls_->axpy(-alpha, v, r);
    const In z = preconditioned(r);
    calls_->multiply(z, t);
    const double t_squares = calls_->dot(t, t);
    const double omega = t_squares > 0 ? calls_->dot(t, r) / t_squares : 0;
    calls_->axpy(omega, z, x);
    calls_->axpy(-omega, t, r);
    if (!(calls_->dot(r, r) > goal) || k == most_iterations) return k;
    const double old_rho = std::exchange(rho, calls_->dot(b, r));
    calls_->axpy(-omega, v, p);
    calls_->scal(rho / old_rho * alpha / omega, p);
    calls_->axpy(1, r, p);
  }
}

Index KrylovPeer::gmres(In b, Out x, double squares, double goal) {
  const Out r = column(0);
  Index iterations = 0;
  while (squares > goal && iterations < most_iterations) {
    iterations += gmres_cycle(x, squares, goal);
    calls_->multiply(x, column(1));
    calls_->copy(b, r);
    calls_->axpy(-1, column(1), r);
    squares = calls_->dot(r, r);
  }
  return iterations;
}

/// Preconditioned on the right, with classical Gram-Schmidt applied twice.
Index KrylovPeer::gmres_cycle(Out x, double squares, double goal) {
  const auto basis = [&](Index count) { return work_.block(0, 0, order_, count); };
  const Matrix<double> h(gmres_restart + 1, gmres_restart);
  const Matrix<double> passes(gmres_restart, 2);
  const Vector<double> g(gmres_restart + 1);
  std::array<Rotation, gmres_restart> rotations;
  double length = g[0] = std::sqrt(squares);
  Index j = 0;
  do {
    const Out w = column(j + 1);
    calls_->scal(1 / length, column(j));
    calls_->multiply(preconditioned(column(j)), w);
    for (const Index pass : {0, 1}) {
      const Out coefficients = projections_.block(0, pass, j + 1, 1);
      calls_->gemv(Op::transpose, 1, basis(j + 1), w, 0, coefficients);
      calls_->gemv(Op::none, -1, basis(j + 1), coefficients, 1, w);
    }
    length = h(j + 1, j) = std::sqrt(calls_->dot(w, w));
    copy(calls_->queue(), projections_, passes);
    for (Index i = 0; i <= j; ++i) h(i, j) = passes(i, 0) + passes(i, 1);
    for (Index i = 0; i < j; ++i) rotations.at(i).apply(h(i, j), h(i + 1, j));
    const double radius = std::hypot(h(j, j), length);
    rotations.at(j) = {.cosine = h(j, j) / radius, .sine = length / radius};
    rotations.at(j).apply(g[j], g[j + 1]);
    h(j, j) = radius;
    ++j;
  } while (j < gmres_restart && g[j] * g[j] > goal);

  for (Index i = j - 1; i >= 0; --i) {
    for (Index k = i + 1; k < j; ++k) g[i] -= h(i, k) * g[k];
    g[i] /= h(i, i);
  }
  const Out y = projections_.block(0, 0, j, 1);
  copy(calls_->queue(), g.block(0, 0, j, 1), y);
  calls_->gemv(Op::none, 1, basis(j), y, 0, column(j));
  calls_->axpy(1, preconditioned(column(j)), x);
  return j;
}

}  // namespace felsic::bench
