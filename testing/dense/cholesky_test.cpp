#include <limits>

#include "felsic/lapack.hpp"
#include "testing/dense/cases.hpp"

namespace felsic::test {
namespace {

template <class T>
void expect_cholesky_factor(Uplo uplo, View<const T> a, View<const T> factor) {
  EXPECT_LT(cholesky_ratio(uplo, a, factor), ratio_threshold);
  EXPECT_TRUE(same_bits(factor, stored_triangle(uplo, factor))) << "the other triangle changed";
  for (Index k = 0; k < a.rows(); ++k) {
    ASSERT_TRUE(std::real(factor(k, k)) > 0 && std::imag(factor(k, k)) == 0) << k << ": " << factor(k, k);
  }
}

template <class T>
void expect_potrf_and_potrs(const Queue& queue, View<const T> a, Index rhs) {
  const Matrix<T> b = product(a, uniform<T>(a.rows(), rhs, 2));
  for (const Uplo uplo : uplos) {
    SCOPED_TRACE(listed(a.rows(), rhs, uplo));
    const Padded factor(stored_hermitian(uplo, a), queue.device());
    ASSERT_EQ(potrf(queue, uplo, factor), 0);
    const Padded x(b, queue.device());
    potrs(queue, uplo, factor, x);
    expect_cholesky_factor(uplo, a, factor.on_cpu());
    EXPECT_LT(solve_ratio(a, x.on_cpu(), b), ratio_threshold);
  }
}

/// Both `potrf` and `posv`, which must then leave B alone.
template <class T>
void expect_breakdown(const Queue& queue, View<const T> a, Index info) {
  const auto b = uniform<T>(a.rows(), 1);
  for (const Uplo uplo : uplos) {
    SCOPED_TRACE(listed(a.rows(), uplo));
    const Matrix<T> stored = stored_triangle(uplo, a);
    const Padded factor(stored, queue.device());
    EXPECT_EQ(potrf(queue, uplo, factor), info);
    EXPECT_TRUE(same_bits(factor, stored_triangle(uplo, factor.on_cpu()))) << "the other triangle changed";
    const Padded x(b, queue.device());
    EXPECT_EQ(posv(queue, uplo, stored.to(queue.device()), x), info);
    EXPECT_TRUE(same_bits(x, b));
  }
}

using Cholesky = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Cholesky);

TEST_P(Cholesky, FactorsAndSolvesEveryTypeOfMatrixInEverySmallSize) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const MatrixType type : matrix_types) {
      SCOPED_TRACE(type);
      for (const Index n : small_sizes) expect_potrf_and_potrs(queue, positive_definite<T>(type, n), 2);
    }
  });
}

TEST_P(Cholesky, FactorsAndSolvesAroundEachBlockSize) {
  const Queue queue(device());
  for_each_blocking(device(), [&] {
    in_four_precisions([&]<class T> {
      for (const Index n : sizes_around_blocks) {
        expect_potrf_and_potrs(queue, positive_definite<T>(MatrixType::uniform, n), n % 2 == 0 ? 1 : 20);
      }
    });
  });
}

TEST_P(Cholesky, PosvFactorsAndSolvesForAnyNumberOfRightHandSides) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const auto [n, rhs] :
         {Size{0, 2}, {1, 1}, {5, 0}, {70, 1}, {70, 2}, {70, 15}, {70, 33}, {70, 100}}) {
      const auto a = positive_definite<T>(MatrixType::uniform, n);
      const Matrix<T> b = product(a, uniform<T>(n, rhs, 2));
      for (const Uplo uplo : uplos) {
        SCOPED_TRACE(listed(n, rhs, uplo));
        const Padded factor(stored_hermitian(uplo, a), device());
        const Padded x(b, device());
        ASSERT_EQ(posv(queue, uplo, factor, x), 0);
        expect_cholesky_factor(uplo, a, factor.on_cpu());
        EXPECT_LT(solve_ratio(a, x.on_cpu(), b), ratio_threshold);
      }
    }
  });
}

TEST_P(Cholesky, ReportsTheFirstMinorThatIsNotPositiveDefinite) {
  const Queue queue(device());
  for_each_blocking(device(), [&] {
    in_four_precisions([&]<class T> {
      for (const Index k : {0, 15, 16, 37, 64, 69}) {
        const auto a = positive_definite<T>(MatrixType::uniform, 70);
        a(69, 69) = -1;
        // Positive, so that only the elimination shows the fault.
        a(k, k) = k == 0 ? -1 : 0.001;
        expect_breakdown(queue, a, k + 1);
        fill(row<T>(a, k), T{});
        fill(column<T>(a, k), T{});
        expect_breakdown(queue, a, k + 1);
      }
    });
  });
}

TEST_P(Cholesky, ReportsTheFirstMinorThatHoldsANan) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const auto [i, j] : {Size{0, 0}, {20, 20}, {37, 2}, {69, 68}}) {
      const auto a = positive_definite<T>(MatrixType::uniform, 70);
      a(i, j) = a(j, i) = std::numeric_limits<Real<T>>::quiet_NaN();
      expect_breakdown(queue, a, i + 1);
    }
  });
}

TEST_P(Cholesky, InvertsFromTheFactor) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const Uplo uplo : uplos) {
      for (const Index n : {0, 1, 5, 70}) {
        SCOPED_TRACE(listed(n, uplo));
        const auto a = product<T>(dominant<T>(n, n), dominant<T>(n, n), Op::adjoint);
        const Padded inverse(stored_triangle<T>(uplo, a), device());
        ASSERT_EQ(potrf(queue, uplo, inverse), 0);
        ASSERT_EQ(potri(queue, uplo, inverse), 0);
        EXPECT_TRUE(same_bits<T>(inverse, stored_triangle<T>(uplo, inverse.on_cpu())));
        EXPECT_TRUE(near<T>(product<T>(a, hermitian<T>(uplo, inverse.on_cpu())), identity<T>(n), n));
      }
    }
  });
}

TEST_P(Cholesky, InvertsATriangleUnlessItIsSingular) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    constexpr Index n = 70;
    const auto a = combined<T>(Real<T>(1) / n, uniform<T>(n, n), 2, identity<T>(n));
    for (const Uplo uplo : uplos) {
      for (const Diag diag : {Diag::non_unit, Diag::unit}) {
        const Padded inverse(stored_triangle<T>(uplo, a, diag), device());
        ASSERT_EQ(trtri(queue, uplo, diag, inverse), 0);
        EXPECT_TRUE(same_bits<T>(inverse, stored_triangle<T>(uplo, inverse.on_cpu(), diag)));
        EXPECT_TRUE(near<T>(product<T>(triangle<T>(uplo, a, diag), triangle<T>(uplo, inverse.on_cpu(), diag)),
                            identity<T>(n), 1));
      }
      const auto singular = a.to(Device::cpu());
      singular(40, 40) = 0;
      const Padded kept(singular, device());
      EXPECT_EQ(trtri(queue, uplo, Diag::non_unit, kept), 41);
      EXPECT_EQ(potri(queue, uplo, kept), 41);
      EXPECT_TRUE(same_bits<T>(kept, singular));
    }
  });
}

using CholeskyLarge = DeviceTest;
FELSIC_ON_DEVICES(CholeskyLarge, DeviceKind::gpu);

TEST_P(CholeskyLarge, CrossesTheBlocks) {
  const Queue queue(device());
  const ScopedTuning tuning(device());
  tuning->cholesky_column_work = 500'000;
  in_four_precisions([&]<class T> {
    // The precisions share the code that goes from block to block.
    constexpr Index n = std::floating_point<T> ? 2100 : 1100;
    const auto a = positive_definite<T>(MatrixType::uniform, n);
    expect_potrf_and_potrs(queue, a, 3);
    expect_potrf_and_potrs(queue, a.block(0, 0, 513, 513), 40);
    a(1030, 1030) = 0;
    expect_breakdown(queue, a.block(0, 0, 1100, 1100), 1031);
  });
}

}  // namespace
}  // namespace felsic::test
