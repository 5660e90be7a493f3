#include "felsic/lapack.hpp"

#include "dense/arguments.hpp"
#include "dense/lu.hpp"

namespace felsic {

using namespace detail;

template <Scalar T>
Index getrf(const Queue& queue, View<T> a, View<int> pivots) {
  require_on<T>(queue.device(), a, "a");
  require_on<int>(queue.device(), pivots, "pivots");
  require(a.rows() <= largest_order, "a has {} rows, and the limit is {}", a.rows(), largest_order);
  require_size<int>(pivots, smaller(a.rows(), a.columns()), 1, "pivots");
  if (a.size() == 0) return 0;
  Stream& stream = queue.stream();
  Product<Inner<T>> product(stream);
  Buffer<Inner<T>> staging(stream);
  Buffer<int> info(stream);
  stream.fill_zero(info.array(1), sizeof(int));
  factor_lu(product, block_of(a), {.numbers = pivots.data(), .first_number = 1, .first_zero = info.data()},
            staging);
  return download(stream, info.data(), 1).front();
}

template <Scalar T>
void getrs(const Queue& queue, Op op, View<const T> factors, View<const int> pivots, View<T> b) {
  const Index n = factors.rows();
  require_on(queue.device(), factors, "factors");
  require_on(queue.device(), pivots, "pivots");
  require_on<T>(queue.device(), b, "b");
  require_square(factors, "factors");
  require_size(pivots, n, 1, "pivots");
  require_size<T>(b, n, b.columns(), "b");
  Stream& stream = queue.stream();
  for (const int pivot : download(stream, pivots.data(), n)) {
    require(pivot >= 1 && pivot <= n, "pivots holds {}, and must hold numbers from 1 to {}", pivot, n);
  }

  using Number = Inner<T>;
  Product<Number> product(stream);
  const Block<Number> x = block_of(b);
  const Swaps swaps{.numbers = pivots.data(), .count = n, .first_number = 1};
  // Aᴴ x = b is Aᵀ x̄ = b̄.
  const auto conjugate_for_adjoint = [&] {
    if (is_complex<Number> && op == Op::adjoint)
      kernels<Elementwise<Number>>(stream).copy(stream, x, x, true);
  };
  conjugate_for_adjoint();
  if (op == Op::none) kernels<Pivoting<Number>>(stream).swap_rows(stream, x, swaps, false);
  solve_lu(product, block_of(factors), op != Op::none, x);
  if (op != Op::none) kernels<Pivoting<Number>>(stream).swap_rows(stream, x, swaps, true);
  conjugate_for_adjoint();
  stream.synchronize();
}

#define FELSIC_INSTANTIATE(T)                             \
  template Index getrf(const Queue&, View<T>, View<int>); \
  template void getrs(const Queue&, Op, View<const T>, View<const int>, View<T>);
FELSIC_EACH_SCALAR(FELSIC_INSTANTIATE)

}  // namespace felsic
