#include <initializer_list>
#include <numeric>

#include "felsic/lapack.hpp"
#include "testing/dense/shapes.hpp"
#include "testing/support/lapack.hpp"
#include "testing/support/matrices.hpp"
#include "testing/support/padded.hpp"
#include "testing/support/ratios.hpp"

namespace felsic::test {
namespace {

/// The factors are LAPACK's, so that a fault here is `getrs`'s own.
template <class T>
void expect_solves(Device device, View<const T> a, std::initializer_list<Index> rhs_counts) {
  const Matrix<T> lapack_factors = a.to(Device::cpu());
  const Vector<int> lapack_pivots(a.rows());
  ASSERT_EQ(lapack::getrf(lapack_factors, lapack_pivots), 0);
  const Padded factors(lapack_factors, device);
  const Padded pivots(lapack_pivots, device);
  const Queue queue(device);
  for (const auto& [op, letter] : {std::pair{Op::none, 'N'}, {Op::transpose, 'T'}, {Op::adjoint, 'C'}}) {
    // The solutions are judged side by side, since each pass over a large A costs more than the solves.
    const Matrix<T> b =
        product(a, uniform<T>(a.rows(), std::reduce(rhs_counts.begin(), rhs_counts.end()), 2), op);
    const Matrix<T> solutions(b.rows(), b.columns());
    for (Index first = 0; const Index rhs : rhs_counts) {
      const Padded x(b.block(0, first, b.rows(), rhs), device);
      getrs(queue, op, factors, pivots, x);
      copy(queue, x, solutions.block(0, first, b.rows(), rhs));
      first += rhs;
    }
    EXPECT_LT(solve_ratio(a, solutions, b, op), ratio_threshold) << "order " << a.rows() << ", op " << letter;
  }
  EXPECT_TRUE(same_bits(factors, lapack_factors));
  EXPECT_TRUE(same_bits(pivots, lapack_pivots));
}

using Getrs = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Getrs);

TEST_P(Getrs, SolvesWithEveryTypeOfMatrixInEverySmallSize) {
  in_four_precisions([&]<class T> {
    for (const MatrixType type : matrix_types) {
      SCOPED_TRACE(type);
      for (const Index n : small_sizes) expect_solves(device(), test_matrix<T>(type, n, n), {0, 1, 2, 15});
    }
  });
}

TEST_P(Getrs, SolvesAroundEachBlockSize) {
  for_each_blocking(device(), [&] {
    in_four_precisions([&]<class T> {
      for (const Index n : sizes_around_blocks) expect_solves(device(), uniform<T>(n, n), {1, 3, 20});
    });
  });
}

TEST_P(Getrs, SolvesForAnyNumberOfRightHandSides) {
  in_four_precisions([&]<class T> {
    expect_solves(device(), uniform<T>(70, 70),
                  {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 64, 65, 100});
  });
}

TEST_P(Getrs, RepeatsBitForBitUnderEverySchedule) {
  const auto factors = uniform<double>(300, 300).to(device());
  const Vector<int> pivots(300, device());
  ASSERT_EQ(getrf(Queue(device()), factors, pivots), 0);
  for (const Index rhs : {1, 40}) {
    const auto solution = [&] {
      auto x = uniform<double>(300, rhs, 2).to(device());
      getrs(Queue(device()), Op::none, factors, pivots, x);
      return x;
    };
    const auto first = solution();
    for_each_schedule([&] { EXPECT_TRUE(same_bits(solution(), first)); });
  }
}

TEST_P(Getrs, NamesAnIllegalArgument) {
  const Queue queue(device());
  const auto factors = Matrix<double>::from_rows({{1, 0}, {0, 1}}).to(device());
  const auto pivots = Vector<int>{1, 2}.to(device());
  const Vector<double> b(2, device());
  SimulatedGpu other;
  const auto refuses = [&](const char* words, View<double> lu, View<int> swaps, View<double> rhs) {
    return throws(ErrorCode::invalid_argument, words, [&] { getrs(queue, Op::none, lu, swaps, rhs); });
  };
  EXPECT_TRUE(refuses("factors", Matrix<double>(2, 3, device()), pivots, b));
  EXPECT_TRUE(refuses("factors", Matrix<double>(2, 2, other.device()), pivots, b));
  EXPECT_TRUE(refuses("pivots", factors, Vector<int>{1}.to(device()), b));
  EXPECT_TRUE(refuses("pivots", factors, Vector<int>{1, 2}.to(other.device()), b));
  EXPECT_TRUE(refuses("pivots holds 0", factors, Vector<int>{0, 2}.to(device()), b));
  EXPECT_TRUE(refuses("pivots holds 3", factors, Vector<int>{1, 3}.to(device()), b));
  EXPECT_TRUE(refuses("b is 3 x 1", factors, pivots, Vector<double>(3, device())));
  EXPECT_TRUE(refuses("simulated GPU", factors, pivots, Vector<double>(2, other.device())));
}

using GetrsLarge = DeviceTest;
FELSIC_ON_DEVICES(GetrsLarge, DeviceKind::gpu);

TEST_P(GetrsLarge, SolvesAcrossManyBlocks) {
  in_four_precisions([&]<class T> {
    // Dominant, since the ratio has no room for the growth in a uniform matrix of this order.
    for (const Index n : {1501, 2500}) {
      const auto a = uniform<T>(n, n);
      for (Index j = 0; j < n; ++j) a((j + 700) % n, j) += Real<T>(n);
      expect_solves(device(), a, {1, 2, 5, 32, 33, 100});
    }
  });
}

}  // namespace
}  // namespace felsic::test
