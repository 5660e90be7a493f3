// What `auto` makes of a dense matrix's first pivots.
#include <cmath>

#include "testing/mixed/checks.hpp"
#include "testing/mixed/problems.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"
#include "testing/support/scoped_tuning.hpp"

namespace felsic::test {
namespace {

using enum FactorPrecision;

constexpr Index kernel_order = 512;

/// A Gaussian kernel of points on a line. A complex one is given phases that keep it Hermitian.
template <class T>
Matrix<T> kernel_matrix(double length, double nugget, bool is_sorted = false) {
  constexpr Index n = kernel_order;
  const Matrix<double> points = uniform<double>(n, 1);
  if (is_sorted) std::sort(points.data(), points.data() + n);
  Matrix<T> a(n, n);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) {
      const double distance = points[i] - points[j];
      a(i, j) = std::exp(-distance * distance / (2 * length * length)) + (i == j ? nugget : 0);
      if constexpr (!std::floating_point<T>) a(i, j) *= std::polar(1.0, distance);
    }
  }
  return a;
}

class FirstPivots : public DeviceTest {
 protected:
  /// With a GPU's blocks cut down to suit the order, on every device.
  template <class T>
  Report solved(View<const T> a, Options options = {}) {
    const ScopedTuning tuning(device());
    tuning->mixed_from_order = tuning->mixed_cholesky_multiple = tuning->mixed_rows_per_rhs = 1;
    tuning->lu_block = tuning->lu_least_block = tuning->lu_panel = 32;
    tuning->cholesky_block = tuning->qr_block = 128;
    tuning->mixed_cholesky_block = tuning->triangle_block = 64;
    tuning->cholesky_panel = 32;
    tuning->cholesky_column_work = 0;
    tuning->split_depth = 32;
    tuning->lower_square = 128;
    options.device = device();
    return expect_solved<T>(a, uniform<T>(a.rows(), 1, 2), options);
  }
};
FELSIC_ON_EVERY_DEVICE(FirstPivots);

TEST_P(FirstPivots, GiveAKernelWithAJitterItsLeadingColumnsInDouble) {
  in_double_precisions([&]<class T> {
    const Report report = solved<T>(kernel_matrix<T>(0.3, 1e-6));
    EXPECT_EQ(report.method, Method::cholesky);
    EXPECT_EQ(report.factor_precision, single_precision) << report.fallback;
    EXPECT_EQ(report.remedy, "the first 64 columns were factored in double precision");
    EXPECT_EQ(report.gmres_iterations, 0);
    EXPECT_FALSE(report.ill_conditioned);
  });
}

TEST_P(FirstPivots, SendAKernelToDoubleWithNoStepIfALeadCannotHelp) {
  for (const auto& a : {kernel_matrix<double>(0.3, 1e-6, true), kernel_matrix<double>(0.3, 1e-11)}) {
    const Report report = solved<double>(a);
    EXPECT_EQ(report.method, Method::cholesky);
    EXPECT_EQ(report.factor_precision, double_precision);
    EXPECT_TRUE(report.fallback.starts_with("the pivots fall")) << report.fallback;
    EXPECT_EQ(report.remedy, "");
    EXPECT_LE(report.iterations, 2);
  }
}

TEST_P(FirstPivots, ThatFallOnlyAfterTheSampleCostNoSteps) {
  const auto a = kernel_matrix<double>(0.3, 1e-5);
  for (Index i = 0; i < kernel_order / 4; ++i) a(i, i) += 1e6;
  const Report report = solved<double>(a);
  EXPECT_TRUE(report.fallback.starts_with("the pivots fall")) << report.fallback;
  EXPECT_EQ(report.gmres_iterations, 0);
}

TEST_P(FirstPivots, DoNotHideThatAKernelIsSingular) {
  const ScopedTuning tuning(device());
  tuning->mixed_from_order = tuning->mixed_cholesky_multiple = 1;
  // The leading block is as sound as that of the jitter above, but the last point repeats the one before it.
  const auto a = kernel_matrix<double>(0.3, 1e-6);
  copy(Queue(), row<double>(a, kernel_order - 2), row<double>(a, kernel_order - 1));
  copy(Queue(), column<double>(a, kernel_order - 2), column<double>(a, kernel_order - 1));
  const Report report = solve(a, uniform<double>(kernel_order, 1, 2), {.device = device()}).report;
  EXPECT_EQ(report.status, Status::singular);
}

TEST_P(FirstPivots, SendAnIndefiniteMatrixToLuInSingle) {
  const auto a = shifted_hermitian<double>(kernel_order, 0.05);
  const Report report = solved<double>(a);
  EXPECT_EQ(report.method, Method::lu);
  EXPECT_EQ(report.factor_precision, single_precision) << report.fallback;
}

TEST_P(FirstPivots, LetShortColumnsOfLUpdateInHalfPrecision) {
  in_double_precisions([&]<class T> {
    const auto a = kernel_matrix<T>(0.3, 0.1);
    const Report report = solved<T>(a);
    EXPECT_TRUE(took_fast_path(report));
    EXPECT_EQ(report.arithmetic, Arithmetic::fp16);
    EXPECT_EQ(solved<T>(a, {.precision = Precision::mixed}).arithmetic, Arithmetic::fp16x3);
    // The panels of a second, independent kernel are long again, after short ones.
    const auto two = kernel_matrix<T>(0.3, 0.1);
    fill<T>(two.block(320, 0, 192, 320), 0);
    fill<T>(two.block(0, 320, 320, 192), 0);
    EXPECT_TRUE(took_fast_path(solved<T>(two)));
    // Every panel of a sorted kernel meets points that no earlier one has explained.
    EXPECT_EQ(solved<T>(kernel_matrix<T>(0.3, 2e-3, true)).arithmetic, Arithmetic::fp16x3);
  });
}

TEST_P(FirstPivots, EndAHopelessLuEarlyUnlessMixedWasAskedFor) {
  const auto a = with_condition<double>(kernel_order, 1e12);
  const Report report = solved<double>(a);
  EXPECT_EQ(report.factor_precision, double_precision);
  EXPECT_TRUE(report.fallback.starts_with("the pivots fall")) << report.fallback;
  EXPECT_EQ(report.gmres_iterations, 0);
  EXPECT_FALSE(solved<double>(a, {.precision = Precision::mixed}).fallback.starts_with("the pivots fall"));
  EXPECT_EQ(solved<double>(with_condition<double>(kernel_order, 1e4)).factor_precision, single_precision);
}

using DoubleFactors = DeviceTest;
FELSIC_ON_DEVICES(DoubleFactors, DeviceKind::cpu, DeviceKind::gpu);

TEST_P(DoubleFactors, OfALargeMatrixStopAtThePromise) {
  const Options options{.device = device(), .precision = Precision::double_precision};
  const auto a = dominant<double>(1000, 1000);
  const Report report = expect_solved<double>(a, uniform<double>(1000, 1, 2), options);
  EXPECT_EQ(report.iterations, 1);
  EXPECT_GT(report.backward_error, 2 * unit_roundoff<double>) << "a further step would have gained";
}

}  // namespace
}  // namespace felsic::test
