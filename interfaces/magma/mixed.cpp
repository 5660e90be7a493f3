// The mixed-precision solvers.
#include <numeric>

#include "felsic/row_swaps.hpp"
#include "interfaces/magma/routine.hpp"
#include "magma_v2.h"

namespace felsic::magma {
namespace {

constexpr magma_int_t broke_down = -3;
constexpr magma_int_t did_not_converge = -31;

Options mixed_options(Call& call, Method method) {
  return {.queue = call.queue(), .precision = Precision::mixed, .method = method};
}

/// Where the mixed solver needed double precision, MAGMA promises the
/// plain factors of A: `factor` makes them and returns `info`. Where it gave no answer at all,
/// `solve_plainly` gives LAPACK's.
template <class Factor, class Solve>
Index conclude(const Report& report, magma_int_t& iter, const Factor& factor, const Solve& solve_plainly) {
  if (report.solved() && report.factor_precision == FactorPrecision::single_precision &&
      !report.ill_conditioned) {
    iter = static_cast<magma_int_t>(std::max<Index>(report.iterations - 1, 0));
    return 0;
  }
  const Index info = factor();
  iter = report.single_broke_down || info != 0 ? broke_down : did_not_converge;
  if (info == 0 && !report.solved()) solve_plainly();
  return info;
}

/// The order, from 0, into which the swaps put the rows. A transposed solve applies them last to first.
Vector<int> order_after(View<const int> swaps, Op op) {
  const Index n = swaps.rows();
  Vector<int> order(n);
  std::iota(order.data(), order.data() + n, 0);
  for (Index step = 0; step < n; ++step) {
    const Index k = op == Op::none ? step : n - 1 - step;
    std::swap(order[k], order[swaps[k] - 1]);
  }
  return order;
}

template <class T>
Index solve_general(Call& call, Op op, View<T> a, Argument<int*> ipiv, Argument<int*> dipiv, View<const T> b,
                    View<T> x, magma_int_t& iter) {
  const Queue& queue = call.queue();
  const Index n = a.rows();
  const View<int> swaps = call.in_place(ipiv, {ipiv, static_cast<int>(n)}, {n, 1});
  std::vector<int> found;
  const Report report = detail::solve_with_row_swaps<T>(a, mixed_options(call, Method::lu), b, x, op, found);
  std::iota(swaps.data(), swaps.data() + n, 1);
  std::ranges::copy(found, swaps.data());
  View<int> pivots;
  const Index info = conclude(
      report, iter,
      [&] {
        pivots = call.temporary<int>({n, 1});
        const Index zero = getrf(queue, a, pivots);
        copy<int>(queue, pivots, swaps);
        return zero;
      },
      [&] {
        lacpy(queue, Part::whole, b, x);
        getrs<T>(queue, op, a, pivots, x);
      });
  if (dipiv.value != nullptr) call.upload<int>(order_after(swaps, op), call.column(dipiv, n));
  return info;
}

template <class T>
Index solve_hermitian(Call& call, Uplo uplo, View<T> a, View<const T> b, View<T> x, magma_int_t& iter) {
  const Queue& queue = call.queue();
  // The solver reads both triangles.
  auto whole = Matrix<T>::uninitialized(a.rows(), a.rows(), call.device());
  lacpy<T>(queue, part_of(uplo), a, whole);
  symmetrize<T>(queue, uplo, whole);
  const Report report = Solver<T>(std::move(whole), mixed_options(call, Method::cholesky)).solve(b, x);
  return conclude(
      report, iter, [&] { return potrf(queue, uplo, a); },
      [&] {
        lacpy(queue, Part::whole, b, x);
        potrs<T>(queue, uplo, a, x);
      });
}

template <class T>
Index solve_tall(Call& call, View<T> a, View<const T> b, View<T> x, magma_int_t& iter) {
  const Queue& queue = call.queue();
  const Report report = Solver<T>(a, mixed_options(call, Method::qr)).solve(b, x);
  View<T> plain;
  return conclude(
      report, iter,
      [&] {
        plain = call.temporary<T>({b.rows(), b.columns()});
        lacpy(queue, Part::whole, b, plain);
        return gels(queue, Op::none, a, plain);
      },
      [&] { lacpy<T>(queue, Part::whole, plain.block(0, 0, x.rows(), x.columns()), x); });
}

}  // namespace

#define FELSIC_EACH "interfaces/magma/each/mixed.hpp"
#include "felsic_magma/each_precision.h"

}  // namespace felsic::magma
