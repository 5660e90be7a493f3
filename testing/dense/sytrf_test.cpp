#include <algorithm>

#include "felsic/lapack.hpp"
#include "testing/dense/cases.hpp"
#include "testing/dense/indefinite.hpp"

namespace felsic::test {
namespace {

/// Which triangle is stored, and whether the other is its adjoint or its transpose.
struct Symmetry {
  Uplo uplo;
  bool is_hermitian;

  template <class T>
  [[nodiscard]] Matrix<T> stored(View<const T> a) const {
    return is_hermitian ? stored_hermitian(uplo, a) : stored_triangle(uplo, a);
  }
  template <class T>
  [[nodiscard]] Index factor(const Queue& queue, View<T> a, View<int> pivots) const {
    return (is_hermitian ? hetrf<T> : sytrf<T>)(queue, uplo, a, pivots);
  }
  template <class T>
  [[nodiscard]] Index factor_unpivoted(const Queue& queue, View<T> a) const {
    return (is_hermitian ? hetrf_nopiv<T> : sytrf_nopiv<T>)(queue, uplo, a);
  }
  template <class T>
  [[nodiscard]] Matrix<T> solution(const Queue& queue, View<const T> factors, View<const int> pivots,
                                   View<const T> b) const {
    const Padded x(b, queue.device());
    (is_hermitian ? hetrs<T> : sytrs<T>)(queue, uplo, factors, pivots, x);
    return x.on_cpu();
  }
};

template <class Work>
void for_each_symmetry(const Work& work) {
  in_four_precisions([&]<class T> {
    for (const Uplo uplo : uplos) {
      for (const bool is_hermitian : {false, true}) {
        SCOPED_TRACE(listed(uplo, is_hermitian ? "Hermitian" : "symmetric"));
        work.template operator()<T>(Symmetry{uplo, is_hermitian});
      }
    }
  });
}

std::array<Index, 3> counts_of(const Inertia& inertia) {
  return {inertia.positive, inertia.negative, inertia.zero};
}

/// Each of Felsic and LAPACK solves with the other's factors.
template <class T>
void expect_sytrf_and_sytrs(const Queue& queue, Symmetry form, View<const T> a, Index rhs) {
  const Index n = a.rows();
  SCOPED_TRACE(listed(n, rhs));
  const Matrix<T> b = product(a, uniform<T>(n, rhs, 2));
  // The backward error grows with the order, which `solve_ratio` leaves out.
  const double limit = ratio_threshold * std::max(1.0, static_cast<double>(n) / 200);
  const Padded factors(form.stored(a), queue.device());
  const Padded pivots(Vector<int>(n), queue.device());
  ASSERT_EQ(form.factor<T>(queue, factors, pivots), 0);
  const Matrix<T> ours = factors.on_cpu();
  EXPECT_TRUE(same_bits<T>(ours, stored_triangle<T>(form.uplo, ours))) << "the other triangle changed";
  EXPECT_LT(solve_ratio(a, form.solution<T>(queue, factors, pivots, b), b), limit);
  EXPECT_TRUE(same_bits<T>(factors, ours)) << "the solve changed the factors";
  if (n == 0) return;

  const Matrix<T> x = copy_of<T>(b);
  lapack::sytrs<T>(form.is_hermitian, form.uplo, ours, pivots.on_cpu(), x);
  EXPECT_LT(solve_ratio(a, x, b), limit) << "LAPACK's solve";

  const Matrix<T> theirs = copy_of(a);
  const Vector<int> their_pivots(n);
  ASSERT_EQ(lapack::sytrf<T>(form.is_hermitian, form.uplo, theirs, their_pivots), 0);
  const Matrix<T> y = form.solution<T>(queue, stored_triangle<T>(form.uplo, theirs).to(queue.device()),
                                       their_pivots.to(queue.device()), b);
  EXPECT_LT(solve_ratio(a, y, b), limit) << "LAPACK's factors";
}

/// The factors multiply to A, and solve.
template <class T>
void expect_unpivoted_ldlt(const Queue& queue, Symmetry form, Index n, Index rhs) {
  SCOPED_TRACE(listed(n, rhs));
  const Matrix<T> a = quasi_definite<T>(n, n / 3, form.is_hermitian);
  const Matrix<T> b = product<T>(a, uniform<T>(n, rhs, 2));
  const Padded factors(form.stored<T>(a), queue.device());
  ASSERT_EQ(form.factor_unpivoted<T>(queue, factors), 0);
  const Matrix<T> found = factors.on_cpu();
  EXPECT_TRUE(same_bits<T>(found, stored_triangle<T>(form.uplo, found))) << "the other triangle changed";
  const Op mirror = form.is_hermitian ? Op::adjoint : Op::transpose;
  const Matrix<T> u =
      applied<T>(form.uplo == Uplo::upper ? Op::none : mirror, triangle<T>(form.uplo, found, Diag::unit));
  const Matrix<T> du = copy_of<T>(u);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i <= j; ++i) du(i, j) *= found(i, i);
  }
  EXPECT_TRUE(near<T>(product<T>(u, du, mirror), a, 2 * n * n));

  const Padded x(b, queue.device());
  (form.is_hermitian ? hetrs_nopiv<T> : sytrs_nopiv<T>)(queue, form.uplo, factors, x);
  EXPECT_LT(solve_ratio<T>(a, x.on_cpu(), b), ratio_threshold);
  EXPECT_EQ(counts_of(heinertia_nopiv<T>(queue, factors)), (std::array<Index, 3>{n - n / 3, n / 3, 0}));
}

using Sytrf = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Sytrf);

TEST_P(Sytrf, SharesItsFactorsWithLapack) {
  const Queue queue(device());
  for_each_symmetry([&]<class T>(Symmetry form) {
    for (const Index n : {0, 1, 2, 3, 5, 10, 63, 64, 65, 129, 200}) {
      const Matrix<T> a = uniform_symmetric<T>(n, form.is_hermitian);
      expect_sytrf_and_sytrs<T>(queue, form, a, n % 2 == 0 ? 1 : 20);
    }
    expect_sytrf_and_sytrs<T>(queue, form, uniform_symmetric<T>(5, form.is_hermitian), 0);
  });
}

// Every pivot is a pair, or every one but an outer row's, so that pairs lie both within and across the
// boundaries of panels.
TEST_P(Sytrf, TakesPivotsOfOrderTwoAtEveryPlace) {
  const Queue queue(device());
  for_each_symmetry([&]<class T>(Symmetry form) {
    for (const Index single : {0, 1}) {
      const Index n = 140 + single;
      const Matrix<T> a = uniform_symmetric<T>(n, form.is_hermitian);
      const Index first = form.uplo == Uplo::lower ? single : 0;
      for (Index k = first; k < first + 70; ++k) a(k, k + 70) = a(k + 70, k) = 1000;
      const Index outer = form.uplo == Uplo::lower ? 0 : n - 1;
      if (single == 1) a(outer, outer) = 1000;
      expect_sytrf_and_sytrs<T>(queue, form, a, 2);
      const Vector<int> pivots(n, device());
      ASSERT_EQ(form.factor<T>(queue, a.to(device()), pivots), 0);
      const Matrix<int> found = pivots.to(Device::cpu());
      EXPECT_EQ(std::count_if(found.data(), found.data() + n, [](int pivot) { return pivot < 0; }), 140);
    }
  });
}

TEST_P(Sytrf, FactorsAndSolvesWithoutPivoting) {
  const Queue queue(device());
  for_each_symmetry([&]<class T>(Symmetry form) {
    for (const Index n : {0, 1, 2, 5, 64, 65, 150})
      expect_unpivoted_ldlt<T>(queue, form, n, n % 2 == 0 ? 1 : 20);
  });
}

TEST_P(Sytrf, KeepsASmallPivotInPlaceOnlyWithoutPivoting) {
  const Queue queue(device());
  for_each_symmetry([&]<class T>(Symmetry form) {
    const Matrix<T> a(2, 2);
    a(0, 0) = 0.125;
    a(1, 0) = a(0, 1) = 1;
    const Padded unpivoted(a, device());
    ASSERT_EQ(form.factor_unpivoted<T>(queue, unpivoted), 0);
    EXPECT_EQ(unpivoted.on_cpu()(1, 1), T(-8));
    const Padded factors(a, device());
    const Padded pivots(Vector<int>(2), device());
    ASSERT_EQ(form.factor<T>(queue, factors, pivots), 0);
    EXPECT_TRUE(same_bits<T>(factors, a));
    const int mark = form.uplo == Uplo::lower ? -2 : -1;
    EXPECT_TRUE(same_bits<int>(pivots, Vector<int>{mark, mark}));
  });
}

TEST_P(Sytrf, ReportsAZeroPivotAndThenSolvesToNan) {
  const Queue queue(device());
  for_each_symmetry([&]<class T>(Symmetry form) {
    constexpr Index n = 140;
    for (const Index k : {0, 64, 130, 139}) {
      SCOPED_TRACE(k);
      const Matrix<T> a = quasi_definite<T>(n, 0, form.is_hermitian);
      fill(row<T>(a, k), T{});
      fill(column<T>(a, k), T{});
      EXPECT_EQ(form.factor_unpivoted<T>(queue, a.to(device())), k + 1);
      const Matrix<T> factors = a.to(device());
      const Vector<int> pivots(n, device());
      EXPECT_EQ(form.factor<T>(queue, factors, pivots), k + 1);
      EXPECT_EQ(counts_of(heinertia<T>(queue, form.uplo, factors, pivots)),
                (std::array<Index, 3>{n - 1, 0, 1}));
      EXPECT_TRUE(std::isnan(std::real(form.solution<T>(queue, factors, pivots, uniform<T>(n, 1))[k])));
    }
  });
}

TEST_P(Sytrf, CountsTheEigenvaluesOfASaddlePointMatrix) {
  const Queue queue(device());
  for_each_symmetry([&]<class T>(Symmetry form) {
    if (!form.is_hermitian && !std::floating_point<T>) return;
    for (const auto [n, negative] : {Size{0, 0}, {1, 0}, {2, 1}, {9, 3}, {150, 75}, {150, 31}}) {
      const Padded factors(form.stored<T>(saddle_point<T>(n, negative, true)), device());
      const Vector<int> pivots(n, device());
      ASSERT_EQ(form.factor<T>(queue, factors, pivots), 0);
      const Inertia inertia = heinertia<T>(queue, form.uplo, factors, pivots);
      EXPECT_EQ(counts_of(inertia), (std::array<Index, 3>{n - negative, negative, 0}));
      EXPECT_FALSE(inertia.certain);
    }
  });
}

TEST_P(Sytrf, PassesOnANan) {
  const Queue queue(device());
  for_each_symmetry([&]<class T>(Symmetry form) {
    constexpr Index n = 70;
    for (const auto [i, j] : {Size{0, 0}, {20, 20}, {37, 2}, {69, 68}, {69, 69}}) {
      SCOPED_TRACE(listed(i, j));
      const Matrix<T> a = uniform_symmetric<T>(n, form.is_hermitian);
      a(i, j) = a(j, i) = std::numeric_limits<Real<T>>::quiet_NaN();
      const Padded factors(a, device());
      const Padded pivots(Vector<int>(n), device());
      EXPECT_GE(form.factor<T>(queue, factors, pivots), 0);
      EXPECT_TRUE(std::isnan(std::real(form.solution<T>(queue, factors, pivots, uniform<T>(n, 1))[i])));
    }
  });
}

using SytrfLarge = DeviceTest;
FELSIC_ON_DEVICES(SytrfLarge, DeviceKind::gpu);

TEST_P(SytrfLarge, CrossesThePanelsAndTheThreadBlocks) {
  const Queue queue(device());
  for_each_symmetry([&]<class T>(Symmetry form) {
    expect_sytrf_and_sytrs<T>(queue, form, uniform_symmetric<T>(700, form.is_hermitian), 3);
    expect_unpivoted_ldlt<T>(queue, form, 400, 3);
  });
}

}  // namespace
}  // namespace felsic::test
