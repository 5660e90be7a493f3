// MAGMA 1's forms, and the harness for test programs.
#include "felsic/lapack.hpp"
#include "testing/magma/arguments.hpp"
#include "testing/magma/fixture.hpp"
// Last, since it makes macros of min and max.
#include "flops.h"
#include "magma.h"
#include "magma_auxiliary.h"
#include "magma_operators.h"
#include "testings.h"

namespace felsic::test {

TEST_P(Magma, TakesLettersAndNoQueue) {
  magma_queue_t own = nullptr;
  magma_queue_create(&own);
  for (magma_queue_t chosen : {own, magma_queue_t{}}) {
    magmablasSetKernelStream(chosen);
    magma_queue_t current = queue;
    magmablasGetKernelStream(&current);
    EXPECT_TRUE(current == chosen && magmablasGetQueue() == chosen);
    double* a = nullptr;
    TESTING_DEVALLOC(a, double, 6);
    std::array<double, 6> values{2, 1, 0, 4, 2, 9};
    std::array<int, 2> pivots{};
    const magma_timestr_t start = get_current_time();
    magma_dsetvector(6, values.data(), 1, a, 1);
    magma_dgetrf_gpu(2, 2, a, 2, pivots.data(), &info);
    magma_dgetrs_gpu('n', 2, 1, a, 2, pivots.data(), a + 4, 2, &info);
    magmablas_dlaset('L', 2, 2, a, 2);
    magmablas_dlaset(MagmaUpperLower, 1, 1, 0, 5, a + 2, 1);
    magmablas_dlascl('G', 0, 0, 1, 2, 2, 3, a, 2, &info);
    magma_dgetmatrix(2, 3, a, 2, values.data(), 2);
    EXPECT_EQ(values, (std::array<double, 6>{0, 0, 10, 0, 2, 4}));
    EXPECT_GE(GetTimerValue(start, get_current_time()), 0);
    TESTING_DEVFREE(a);
  }
  magma_queue_destroy(own);
  EXPECT_EQ(magma_get_dgeqrf_nb(9), magma_get_dgeqrf_nb(9, 9));
}

// NOLINTBEGIN(modernize-use-nullptr)
TEST_P(Magma, TakesNullAndZeroForPointersInOldForms) {
  double size = 0;
  EXPECT_EQ(magma_dgels_gpu('N', 2, 2, 1, NULL, 2, 0, 2, &size, -1, &info), 0);
  EXPECT_GE(size, 1);
  const Packed<double> a(Vector<double>{1, -2, 7, 3}, device());
  EXPECT_EQ(magmablas_dlange(MagmaMaxNorm, 2, 2, a, 2, NULL, 0), 7);
  EXPECT_EQ(magmablas_dlange('I', 2, 2, a, 2, NULL, 0, NULL), 8);
  EXPECT_EQ(magmablas_dlange('1', 2, 2, a, 2, NULL), 10);
  EXPECT_EQ(magmablas_dlansy('M', 'L', 2, a, 2, NULL), 3);
}
// NOLINTEND(modernize-use-nullptr)

TEST_P(Magma, ParsesATestProgramsOptions) {
  Arguments arguments(
      "program -N 5,7 --range 10:30:10,4 -n 0 --niter 2 -c -U -TC -SR --batch 9 --cache 64 --matrix "
      "rands_dominant");
  magma_opts opts;
  opts.parse_opts(arguments.count(), arguments.words.data());
  // A second parse starts afresh.
  parse_opts(arguments.count(), arguments.words.data(), &opts);
  EXPECT_EQ(std::vector(opts.msize, opts.msize + opts.ntest), (std::vector{5, 10, 20, 30, 0}));
  EXPECT_EQ(std::vector(opts.ksize, opts.ksize + opts.ntest), (std::vector{7, 4, 4, 4, 0}));
  EXPECT_EQ(std::tuple(opts.niter, opts.check, opts.uplo, opts.transB, opts.side, opts.batchcount, opts.nmax),
            std::tuple(2, 1, MagmaUpper, MagmaConjTrans, MagmaRight, 9, 7));
  std::array<magmaDoubleComplex, 4> z{};
  std::array<float, 4> s{};
  std::array<double, 3> sigma{};
  magma_generate_matrix(opts, 2, 2, z.data(), 2, sigma.data());
  magma_generate_matrix(opts, 2, 2, s.data(), 2, nullptr);
  EXPECT_TRUE(std::isnan(sigma[1]) && sigma[2] == 0);
  magma_flush_cache(opts.cache);
  EXPECT_EQ(std::tuple(opts.cache, opts.cond, opts.condD), std::tuple(64, 0, 1));
  const cublasHandle_t handle = opts.handle;
  MAGMA_UNUSED(handle);
  EXPECT_TRUE(z[1].y != 0 && z[3].x > abs1(z[1]) && s[1] != 0 && s[0] > std::abs(s[2]));
  EXPECT_NE(opts.queue, nullptr);
  opts.cleanup();
  EXPECT_EQ(opts.queue, nullptr);
}

TEST(MagmaHarnessDeathTest, EndsAProgramThatCannotGoOn) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  Arguments arguments("program -N 5,x");
  EXPECT_EXIT(magma_opts().parse_opts(arguments.count(), arguments.words.data()),
              ::testing::ExitedWithCode(1), "'x' must be a number");
  EXPECT_EXIT(TESTING_CHECK(MAGMA_ERR_NAN), ::testing::ExitedWithCode(1), "failed: the data holds NaN");
  EXPECT_EXIT(magma_assert(false, "%d left", 3), ::testing::ExitedWithCode(1), "3 left");
}

TEST(MagmaHarness, WarnsAndGoesOn) {
  ::testing::internal::CaptureStderr();
  for (const int left : {0, 3}) magma_assert_warn(left == 0, "%d left", left);
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "3 left\n");
}

template <class Theirs>
void expect_test_matrices(void (*mirror)(int, Theirs*, int), void (*make_definite)(int, Theirs*, int)) {
  using T = magma::Native<Theirs>;
  const auto expected = hermitian<T>(Uplo::lower, uniform<T>(3, 3));
  const Packed<Theirs> a(uniform<T>(3, 3), Device::cpu());
  mirror(3, a, 3);
  EXPECT_TRUE(near<T>(a, expected, 0));
  make_definite(3, a, 3);
  EXPECT_TRUE(near<T>(a, combined<T>(1, expected, 3, identity<T>(3)), 0));
}

template <class Theirs>
void expect_complex_symmetric(void (*mirror)(int, Theirs*, int), void (*make_definite)(int, Theirs*, int)) {
  using T = magma::Native<Theirs>;
  const T i(0, 1);
  const Packed<Theirs> a(Matrix<T>::from_rows({{i, 9}, {-i, 1}}), Device::cpu());
  mirror(2, a, 2);
  EXPECT_TRUE(near<T>(a, Matrix<T>::from_rows({{i, -i}, {-i, 1}}), 0));
  make_definite(2, a, 2);
  EXPECT_TRUE(near<T>(a, Matrix<T>::from_rows({{T(2, 1), -i}, {-i, 3}}), 0));
}

template <class Theirs, class Ratio>
void expect_judges_pivoted_qr(Ratio ratio) {
  using T = magma::Native<Theirs>;
  const int m = 5;
  const int n = 3;
  const Packed<Theirs> a(uniform<T>(m, n), Device::cpu());
  const Packed<Theirs> factors(a, Device::cpu());
  const Packed<Theirs> tau(n, 1, Device::cpu());
  Vector<int> jpvt(n);
  geqp3<T>(Queue(), factors, jpvt, tau);
  EXPECT_LT(ratio(&m, &n, &n, a, factors, &m, tau, jpvt.data(), nullptr, nullptr), ratio_threshold);
  std::swap(jpvt[0], jpvt[1]);
  EXPECT_GT(ratio(&m, &n, &n, a, factors, &m, tau, jpvt.data(), nullptr, nullptr), 1e5);
}

TEST(MagmaHarness, JudgesAPivotedQr) {
  expect_judges_pivoted_qr<float>(lapackf77_sqpt01);
  expect_judges_pivoted_qr<double>(lapackf77_dqpt01);
  expect_judges_pivoted_qr<magmaFloatComplex>(lapackf77_cqpt01);
  expect_judges_pivoted_qr<magmaDoubleComplex>(lapackf77_zqpt01);
}

TEST(MagmaHarness, MakesMatricesAndCounts) {
  expect_test_matrices(magma_smake_symmetric, magma_smake_hpd);
  expect_test_matrices(magma_dmake_symmetric, magma_dmake_hpd);
  expect_test_matrices(magma_cmake_hermitian, magma_cmake_hpd);
  expect_test_matrices(magma_zmake_hermitian, magma_zmake_hpd);
  expect_complex_symmetric(magma_cmake_symmetric, magma_cmake_spd);
  expect_complex_symmetric(magma_zmake_symmetric, magma_zmake_spd);
  EXPECT_TRUE(std::isnan(magma_max_nan(1, NAN)) && std::isnan(magma_max_nan(NAN, 1)) &&
              magma_max_nan(1, 2) == 2);
  EXPECT_EQ(FLOPS_ZGEMM(2, 3, 4), 192);
  EXPECT_NEAR(FLOPS_DGETRF(1e4, 1e4) / 1e12, 2.0 / 3, 1e-3);
  EXPECT_NEAR(FLOPS_SPOTRF(1e4) / 1e12, 1.0 / 3, 1e-3);
  EXPECT_NEAR(FLOPS_DGEQRF(1e4, 1e4) / 1e12, 4.0 / 3, 1e-3);
  EXPECT_EQ(lapackf77_dlamch("E"), 0x1p-53);
  EXPECT_EQ(FLOPS_ZGELQF(3, 5), FLOPS_ZGEQRF(5, 3));
  EXPECT_STREQ(g_platform_str, "cuBLAS");
}

TEST(MagmaComplex, HasOperators) {
  magmaDoubleComplex z = MAGMA_Z_MAKE(3, 4);
  EXPECT_TRUE(z * conj(z) == 25.0 && fabs(z) == 5 && 1.0 - z == MAGMA_Z_MAKE(-2, -4));
  z /= MAGMA_Z_MAKE(0, 2);
  z += 1.0;
  EXPECT_TRUE(real(z) == 3 && imag(-z) == 1.5);
  EXPECT_TRUE(std::isnan(MAGMA_S_NAN + MAGMA_D_NAN) && std::isnan(MAGMA_C_NAN.y + MAGMA_Z_NAN.x));
  EXPECT_TRUE(std::isinf(MAGMA_S_INF + MAGMA_D_INF) && std::isinf(MAGMA_C_INF.y + MAGMA_Z_INF.x));
  const magmaDoubleComplex* address = &MAGMA_Z_NAN;
  EXPECT_TRUE(std::isnan(address->y));
}

}  // namespace felsic::test
