// The BLAS on matrices, against a double-precision gemm on operands that are written out in full.
#include <cmath>

#include "felsic/blas.hpp"
#include "testing/dense/cases.hpp"

namespace felsic::test {
namespace {

/// C is m x n, and k is the depth of the product.
struct Product {
  Index m;
  Index n;
  Index k;
};
constexpr std::array<Product, 10> products{{{0, 3, 2},
                                            {3, 0, 2},
                                            {2, 3, 0},
                                            {1, 1, 1},
                                            {1, 5, 3},
                                            {5, 1, 2},
                                            {3, 2, 5},
                                            {10, 50, 1},
                                            {50, 10, 50},
                                            {65, 33, 129}}};

/// An A for which op(A) has this size.
template <class T>
Matrix<T> operand(Op op, Index rows, Index columns, int seed) {
  return applied(op, uniform<T>(rows, columns, seed));
}

/// `update(beta, c)` must make the part of C equal to `term` + beta C, and not read C if beta is 0.
template <class T>
void expect_update(const Queue& queue, Part part, View<const T> term, Index depth,
                   const std::function<void(Value<T>, View<Value<T>>)>& update) {
  const Matrix<T> untouched = poison<T>(term.rows(), term.columns());
  const auto uniform_c = uniform<T>(term.rows(), term.columns(), 9);
  const Matrix<T> c = part == Part::whole ? copy_of(uniform_c) : hermitian(Uplo::lower, uniform_c);
  // On the diagonal of A Aᴴ the terms have one sign, so their sum and its errors are larger.
  const double size_of_terms = part == Part::whole ? depth / 4.0 : depth;
  for (const T beta : {T{}, number<T>(1.25, part == Part::whole ? -0.5 : 0)}) {
    const Padded actual(merged(part, beta == T{} ? untouched : c, untouched), queue.device());
    update(beta, actual);
    EXPECT_TRUE(near(actual, merged(part, combined(1, term, beta, c), untouched), 1 + size_of_terms))
        << "beta " << beta;
  }
}

template <class T>
Matrix<T> scaled_product(Value<T> alpha, View<const T> a, View<const T> b) {
  const Matrix<T> ab = product(a, b);
  return combined(alpha, ab, 0, ab);
}

template <class T>
void expect_gemm(const Queue& queue, Op op_a, Op op_b, Product size, T alpha) {
  const auto [m, n, k] = size;
  SCOPED_TRACE(listed(m, n, k, op_a, op_b));
  const Padded a(operand<T>(op_a, m, k, 1), queue.device());
  const Padded b(operand<T>(op_b, k, n, 2), queue.device());
  expect_update(queue, Part::whole, scaled_product(alpha, uniform<T>(m, k, 1), uniform<T>(k, n, 2)), k,
                [&](T beta, View<T> c) { gemm(queue, op_a, op_b, alpha, a, b, beta, c); });
}

template <class T>
void expect_hemm(const Queue& queue, Side side, Uplo uplo, Index m, Index n) {
  SCOPED_TRACE(listed(m, n, side, uplo));
  const T alpha = number<T>(0.7, -0.9);
  const Index order = side == Side::left ? m : n;
  const Matrix<T> a = hermitian(uplo, uniform<T>(order, order));
  const auto b = uniform<T>(m, n, 2);
  const Padded stored(stored_hermitian(uplo, a), queue.device());
  const Padded device_b(b, queue.device());
  expect_update(queue, Part::whole,
                side == Side::left ? scaled_product(alpha, a, b) : scaled_product(alpha, b, a), order,
                [&](T beta, View<T> c) { hemm(queue, side, uplo, alpha, stored, device_b, beta, c); });
}

template <class T>
void expect_rank_updates(const Queue& queue, Uplo uplo, Op op, Index n, Index k) {
  SCOPED_TRACE(listed(n, k, uplo, op));
  const T alpha = number<T>(0.7, -0.9);
  const auto op_a = uniform<T>(n, k, 1);
  const Padded a(operand<T>(op, n, k, 1), queue.device());
  const Padded b(operand<T>(op, n, k, 2), queue.device());
  expect_update(queue, part_of(uplo), scaled_product(-0.5, op_a, applied(Op::adjoint, op_a)), k,
                [&](T beta, View<T> c) { herk(queue, uplo, op, -0.5, a, std::real(beta), c); });
  const Matrix<T> half = scaled_product(alpha, op_a, applied(Op::adjoint, uniform<T>(n, k, 2)));
  expect_update(queue, part_of(uplo), combined(1, half, 1, applied(Op::adjoint, half)), 2 * k,
                [&](T beta, View<T> c) { her2k(queue, uplo, op, alpha, a, b, std::real(beta), c); });
}

/// `trsm` is given the product, so that it must give back B.
template <class T>
void expect_triangular(const Queue& queue, Side side, Uplo uplo, Diag diag, Index m, Index n) {
  const Index order = side == Side::left ? m : n;
  // Near the identity, so that it is well conditioned with either diagonal.
  const auto a = dominant<T>(order, order);
  scale<T>(a, -std::ilogb(order + 1));
  const Padded stored(stored_triangle(uplo, a, diag), queue.device());
  const auto b = uniform<T>(m, n, 2);
  const T alpha = number<T>(0.7, -0.9);
  for (const Op op : ops) {
    SCOPED_TRACE(listed(m, n, side, uplo, op, diag));
    const Matrix<T> op_a = applied(op, triangle(uplo, a, diag));
    const Matrix<T> expected =
        side == Side::left ? scaled_product(alpha, op_a, b) : scaled_product(alpha, b, op_a);
    const Padded x(b, queue.device());
    trmm(queue, side, uplo, op, diag, alpha, stored, x);
    EXPECT_TRUE(near(x, expected, 1 + std::sqrt(order)));
    copy(queue, expected, x);
    trsm(queue, side, uplo, op, diag, T(1) / alpha, stored, x);
    EXPECT_TRUE(near(x, b, 1 + std::sqrt(order)));
  }
}

template <class T>
void expect_every_triangular(const Queue& queue, Index m, Index n) {
  for (const Side side : sides) {
    for (const Uplo uplo : uplos) {
      for (const Diag diag : diags) expect_triangular<T>(queue, side, uplo, diag, m, n);
    }
  }
}

using Blas3 = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Blas3);

TEST_P(Blas3, GemmTakesEveryPairOfOps) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const Product size : products) {
      for (const Op op_a : ops) {
        for (const Op op_b : ops) expect_gemm(queue, op_a, op_b, size, number<T>(0.7, -0.9));
      }
    }
    expect_gemm(queue, Op::none, Op::none, {5, 3, 2}, T{});
  });
}

TEST_P(Blas3, HemmReadsOneTriangleFromEitherSide) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const auto [m, n] : small_shapes) {
      for (const Side side : sides) {
        for (const Uplo uplo : uplos) expect_hemm<T>(queue, side, uplo, m, n);
      }
    }
  });
}

TEST_P(Blas3, HerkAndHer2kWriteOneTriangle) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const Product size : products) {
      for (const Uplo uplo : uplos) {
        for (const Op op : unitary_ops<T>) expect_rank_updates<T>(queue, uplo, op, size.m, size.k);
      }
    }
  });
}

TEST_P(Blas3, TrmmAndTrsmTakeEveryOption) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const Product size : products) expect_every_triangular<T>(queue, size.m, size.n);
  });
}

using Blas3Large = DeviceTest;
FELSIC_ON_DEVICES(Blas3Large, DeviceKind::gpu);

TEST_P(Blas3Large, KeepsFullPrecisionAtSizesForTensorCores) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    expect_gemm(queue, Op::none, Op::adjoint, {512, 384, 256}, T(1));
    expect_rank_updates<T>(queue, Uplo::lower, Op::none, 384, 256);
    expect_triangular<T>(queue, Side::left, Uplo::lower, Diag::non_unit, 300, 270);
    expect_triangular<T>(queue, Side::right, Uplo::upper, Diag::unit, 300, 270);
  });
}

}  // namespace
}  // namespace felsic::test
