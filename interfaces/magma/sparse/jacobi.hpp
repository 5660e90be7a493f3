// The Jacobi iteration: x += D⁻¹ (b - A x), where D = diag(A) (Saad, "Iterative Methods for Sparse Linear
// Systems", 2003, section 4.1).
#pragma once

#include <cmath>

#include "interfaces/magma/sparse/structure.hpp"
#include "sparse/precond/factory.hpp"

namespace felsic::magma {

/// MAGMA's `maxiter`, where the program gives none.
inline constexpr int default_iterations = 1000;

/// D⁻¹, for an A on the queue's device.
template <DoubleScalar T>
auto inverse_diagonal(const Queue& queue, const Csr<T>& a) {
  detail::require(a.rows() == a.columns(), "A is {} x {}, and must be square", a.rows(), a.columns());
  auto inverse = detail::make_preconditioner<detail::DeviceScalar<T>>(Preconditioner::jacobi, {});
  inverse->set_up(queue.stream(), a);
  Report report;
  inverse->describe(report);
  // A preconditioner may stand in for a missing pivot, but the iteration would then be another.
  if (!report.remedy.empty())
    throw Failure(MAGMA_ERR_BADPRECOND, "the Jacobi iteration needs a diagonal with no zero");
  return inverse;
}

/// Iterates on all columns together, from the guess in X, until each meets the tolerance. Of the options it
/// reads that, the limit and the callback. Of the report it writes the status and the iterations.
template <DoubleScalar T>
Report jacobi(Call& call, const Csr<T>& given, View<const T> b, View<T> x, const KrylovOptions<T>& options) {
  const Queue& queue = call.queue();
  const Csr<T> a = given.memory_location() == call.device() ? given : given.to(call.device());
  const auto inverse = inverse_diagonal(queue, a);
  const Matrix<T> right = call.copy_on<T>(call.device(), b);
  const Matrix<T> iterate = call.copy_on<T>(call.device(), x);
  const View<T> r = call.temporary<T>({b.rows(), b.columns()});
  const View<T> step = call.temporary<T>({b.rows(), 1});
  const auto column = [](View<T> all, Index j) { return all.block(0, j, all.rows(), 1); };
  std::vector<double> sizes(b.columns());
  for (Index j = 0; j < b.columns(); ++j) sizes[j] = nrm2<T>(queue, column(right, j));
  const double largest_size = sizes.empty() ? 0 : std::ranges::max(sizes);

  Report report;
  for (report.iterations = 0;; ++report.iterations) {
    lacpy<T>(queue, Part::whole, right, r);
    multiply(queue, -1, a, iterate, 1, r);
    bool converged = true;
    double worst = 0;
    for (Index j = 0; j < b.columns(); ++j) {
      const double norm = nrm2<T>(queue, column(r, j));
      converged = converged && norm <= options.tolerance * sizes[j];
      worst = std::isnan(norm) ? norm : std::max(worst, norm);
    }
    report.status = converged ? Status::solved : Status::not_converged;
    if (options.callback && report.iterations > 0 && largest_size > 0)
      options.callback(report.iterations, worst / largest_size);
    if (converged || !std::isfinite(worst)) break;
    if (report.iterations == options.max_iterations.value_or(default_iterations)) break;
    for (Index j = 0; j < b.columns(); ++j) {
      inverse->apply(queue.stream(), detail::block_of(column(r, j)).data, detail::block_of(step).data);
      axpy<T>(queue, 1, step, column(iterate, j));
    }
  }
  copy<T>(queue, iterate, x);
  return report;
}

}  // namespace felsic::magma
