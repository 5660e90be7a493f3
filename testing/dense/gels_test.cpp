#include <algorithm>
#include <cmath>

#include "felsic/lapack.hpp"
#include "testing/dense/cases.hpp"

namespace felsic::test {
namespace {

/// B, above poison that fills the room for X.
template <class T>
Matrix<T> with_room(View<const T> a, View<const T> b) {
  Matrix<T> result = poison<T>(std::max(a.rows(), a.columns()), b.columns());
  copy(Queue(), b, result.block(0, 0, b.rows(), b.columns()));
  return result;
}

template <class T>
void expect_residual_below_x(View<const T> op_a, View<const T> b, View<const T> result) {
  const Index n = op_a.columns();
  const Matrix<T> residual = combined(1, b, -1, product(op_a, result.block(0, 0, n, b.columns())));
  for (Index j = 0; j < b.columns(); ++j) {
    const double limit = ratio_threshold * unit_roundoff<T> * lapack_norm(Norm::frobenius, column(b, j));
    EXPECT_NEAR(lapack_norm(Norm::frobenius, result.block(n, j, b.rows() - n, 1)),
                lapack_norm(Norm::frobenius, column<T>(residual, j)), limit);
  }
}

/// A is well conditioned, so that X is near LAPACK's: of least residual, or of least norm.
template <class T>
void expect_lapacks_solution(const Queue& queue, View<const T> a, Index rhs, int b_exponent = 0) {
  for (const Op op : unitary_ops<T>) {
    SCOPED_TRACE(listed(a.rows(), a.columns(), rhs, op));
    const Matrix<T> op_a = applied(op, a);
    const Index n = op_a.columns();
    const Matrix<T> b = combined(1, product(dominant<T>(op_a.rows(), n), uniform<T>(n, rhs, 3)),
                                 Real<T>(op_a.rows()), uniform<T>(op_a.rows(), rhs, 2));
    scale<T>(b, b_exponent);
    const Matrix<T> expected = with_room(a, b);
    const Padded result(expected, queue.device());
    ASSERT_EQ(gels(queue, op, Padded(a, queue.device()), result), 0);
    ASSERT_EQ(lapack::gels(op, copy_of(a), expected), 0);
    const View<T> x = expected.block(0, 0, n, rhs);
    const double least_x = a.size() == 0 ? 0 : lapack_norm(Norm::max, b) / lapack_norm(Norm::max, a);
    EXPECT_TRUE(near(result.block(0, 0, n, rhs), x, 2 * std::max(least_x, lapack_norm(Norm::max, x))));
    if (op_a.rows() > n) expect_residual_below_x(op_a, b, result.on_cpu());
  }
}

using Gels = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Gels);

TEST_P(Gels, GivesLapacksSolutionInEverySmallShape) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const Index m : small_sizes) {
      for (const Index n : small_sizes) expect_lapacks_solution(queue, dominant<T>(m, n), 2);
    }
    for (const Index rhs : {0, 1, 15, 40}) {
      expect_lapacks_solution(queue, uniform<T>(50, 10), rhs);
      expect_lapacks_solution(queue, uniform<T>(10, 50), rhs);
    }
  });
}

TEST_P(Gels, GivesLapacksSolutionAroundEachBlockSize) {
  const Queue queue(device());
  for_each_blocking(device(), [&] {
    in_four_precisions([&]<class T> {
      for (const Index n : {16, 33, 65}) {
        expect_lapacks_solution(queue, uniform<T>(3 * n, n), 3);
        expect_lapacks_solution(queue, uniform<T>(n, 3 * n), 3);
      }
    });
  });
}

TEST_P(Gels, GivesLapacksSolutionNearOverflowAndUnderflow) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const auto [m, n] : {Size{1, 1}, {50, 10}, {10, 50}, {50, 50}}) {
      expect_lapacks_solution(queue, test_matrix<T>(MatrixType::near_underflow, m, n), 2, small_exponent<T>);
      expect_lapacks_solution(queue, test_matrix<T>(MatrixType::near_overflow, m, n), 2, -small_exponent<T>);
    }
  });
}

TEST_P(Gels, SolvesConsistentSystemsOfEveryType) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const MatrixType type : matrix_types) {
      for (const auto [m, n] : {Size{50, 30}, {30, 50}, {10, 10}}) {
        const auto a = test_matrix<T>(type, m, n);
        for (const Op op : {Op::none, Op::adjoint}) {
          const Index unknowns = op == Op::none ? n : m;
          const Matrix<T> b = product(a, uniform<T>(unknowns, 2, 2), op);
          const Padded x(with_room(a, b), device());
          ASSERT_EQ(gels(queue, op, Padded(a, device()), x), 0);
          EXPECT_LT(solve_ratio(a, x.on_cpu().block(0, 0, unknowns, 2), b, op), ratio_threshold)
              << listed(type, m, n, op);
        }
      }
    }
  });
}

TEST_P(Gels, LeavesLapacksFactorsInA) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const auto [m, n] : {Size{50, 20}, {20, 50}, {20, 20}}) {
      for (const Op op : {Op::none, Op::adjoint}) {
        const auto expected = dominant<T>(m, n);
        const Padded a(expected, device());
        const auto b = uniform<T>(std::max(m, n), 1);
        ASSERT_EQ(gels(queue, op, a, b.to(device())), 0);
        ASSERT_EQ(lapack::gels(op, expected, b), 0);
        EXPECT_TRUE(near(a, expected, m)) << listed(m, n, op);
      }
    }
  });
}

TEST_P(Gels, ReportsTheFirstZeroOnTheDiagonalAndLeavesB) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const Index zero : {0, 16, 39}) {
      const auto tall = uniform<T>(70, 40);
      for (const Index j : {zero, Index{39}}) fill(column<T>(tall, j), T{});
      const auto b = uniform<T>(70, 2);
      for (const Op shape : {Op::none, Op::transpose}) {
        for (const Op op : {Op::none, Op::adjoint}) {
          const Padded x(b, device());
          EXPECT_EQ(gels(queue, op, Padded(applied(shape, tall), device()), x), zero + 1)
              << listed(shape, op);
          EXPECT_TRUE(same_bits(x, b));
        }
      }
    }
  });
}

using GelsLarge = DeviceTest;
FELSIC_ON_DEVICES(GelsLarge, DeviceKind::gpu);

TEST_P(GelsLarge, CrossesTheBlocks) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    const auto tall = uniform<T>(1400, 1050);
    // Both the least residual and the least norm recover an X in the range of op(A)ᴴ.
    for (const Op shape : {Op::none, Op::adjoint}) {
      const Matrix<T> a = applied(shape, tall);
      const Matrix<T> expected = product(a, uniform<T>(a.rows(), 2, 2), Op::adjoint);
      const Padded x(with_room(a, product(a, expected)), device());
      ASSERT_EQ(gels(queue, Op::none, Padded(a, device()), x), 0);
      EXPECT_TRUE(near(x.block(0, 0, a.columns(), 2), expected, 10 * lapack_norm(Norm::max, expected)));
    }
  });
}

}  // namespace
}  // namespace felsic::test
