#include "felsic/convert.hpp"

#include <array>
#include <cmath>
#include <limits>

#include "testing/dense/cases.hpp"

namespace felsic::test {
namespace {

constexpr double largest_float = std::numeric_limits<float>::max();
constexpr double least_normal_float = std::numeric_limits<float>::min();
constexpr double infinite = std::numeric_limits<double>::infinity();

/// Calls `test.operator()<Double, Single>()` for real and for complex numbers.
template <class Test>
void in_both_fields(const Test& test) {
  test.template operator()<double, float>();
  SCOPED_TRACE("complex");
  test.template operator()<std::complex<double>, std::complex<float>>();
}

/// Uniform numbers, among which lie the hard cases of rounding that do not overflow.
template <class T>
Matrix<T> hard_to_round(Index m, Index n) {
  constexpr std::array hard{1 + 0x1p-24, 1 + 0x3p-24,   1 + 0x1p-24 + 0x1p-52, -0.0,
                            0x1p-149,    0x1p-150,      -0x1.8p-149,           0x1.234567p-135,
                            1e-300,      largest_float, least_normal_float};
  Matrix<T> a = uniform<T>(m, n);
  for (Index k = 0; k < a.size(); k += 2)
    a[k] = number<T>(hard.at(k % hard.size()), hard.at(k / 5 % hard.size()));
  return a;
}

template <class T>
Index count_underflows(View<const T> a) {
  const auto tiny = [](double x) { return x != 0 && std::abs(x) < least_normal_float; };
  Index count = 0;
  for (Index k = 0; k < a.size(); ++k) count += tiny(std::real(a[k])) || tiny(std::imag(a[k]));
  return count;
}

/// What lies outside the part would overflow, so that it shows if it is read.
template <class Double, class Single>
void expect_lapacks_bits(const Queue& queue, Index m, Index n, Part part) {
  SCOPED_TRACE(listed(m, n, part));
  const auto a = hard_to_round<Double>(m, n);
  const Matrix<Single> narrow(m, n);
  const Matrix<Double> wide(m, n);
  ASSERT_EQ(lapack::convert(a, narrow), 0);
  ASSERT_EQ(lapack::convert(narrow, wide), 0);
  const Matrix<Double> outside(m, n);
  const Index underflows = count_underflows(merged(part, a, outside));
  fill<Double>(outside, 1e300);

  const Padded from(merged(part, a, outside), queue.device());
  const Padded to(poison<Single>(m, n), queue.device());
  const Losses losses = convert(queue, from, to, part);
  EXPECT_TRUE(same_bits(to, merged(part, narrow, poison<Single>(m, n))));
  EXPECT_EQ(losses.overflows, 0);
  EXPECT_EQ(losses.underflows, underflows);
  const Losses none = convert(queue, to, from, part);
  EXPECT_TRUE(same_bits(from, merged(part, wide, outside)));
  EXPECT_EQ(none.overflows + none.underflows, 0);
}

using Convert = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Convert);

TEST_P(Convert, GivesLapacksBitsInEveryPart) {
  const Queue queue(device());
  in_both_fields([&]<class Double, class Single> {
    for (const Part part : every_part) {
      for (const auto [m, n] : small_shapes) expect_lapacks_bits<Double, Single>(queue, m, n, part);
      for (const Index n : sizes_around_blocks) expect_lapacks_bits<Double, Single>(queue, 2 * n, n, part);
    }
  });
}

TEST_P(Convert, CountsWhatLapackCallsOverflowAndStillConvertsTheRest) {
  const Queue queue(device());
  in_both_fields([&]<class Double, class Single> {
    // The first rounds to the largest float.
    for (const double big : {std::nextafter(largest_float, infinite), -1e39, infinite}) {
      const auto a = uniform<Double>(70, 9);
      a(0, 0) = big;
      a(69, 8) = number<Double>(big, big);
      a(33, 4) = std::floating_point<Double> ? big : number<Double>(1, big);
      a(5, 5) = std::nextafter(least_normal_float, 0);
      ASSERT_EQ(lapack::convert(a, Matrix<Single>(70, 9)), 1);
      const Padded to(poison<Single>(70, 9), device());
      const Losses losses = convert(queue, Padded(a, device()), to);
      EXPECT_EQ(losses.overflows, 3) << big;
      EXPECT_EQ(losses.underflows, 1) << big;
      EXPECT_TRUE(same_bits(to, converted<Single>(a)));
    }
  });
}

TEST_P(Convert, CountsAComplexElementThatLosesInBothWays) {
  const auto a = Vector<std::complex<double>>{{1e300, 1e-300}}.to(device());
  const Losses losses = convert(Queue(device()), a, Vector<std::complex<float>>(1, device()));
  EXPECT_EQ(losses.overflows, 1);
  EXPECT_EQ(losses.underflows, 1);
}

TEST_P(Convert, PassesNanThroughUncounted) {
  const Queue queue(device());
  in_both_fields([&]<class Double, class Single> {
    const auto wide = Vector<Double>{number<Double>(std::nan(""), 2)}.to(device());
    const Vector<Single> narrow(1, device());
    const Losses losses = convert(queue, wide, narrow);
    EXPECT_EQ(losses.overflows + losses.underflows, 0);
    const Double back = copy_of(convert<Double>(narrow))[0];
    EXPECT_TRUE(std::isnan(std::real(back)));
    EXPECT_EQ(std::imag(back), std::floating_point<Double> ? 0 : 2);
  });
}

TEST_P(Convert, MakesANewMatrixWhereTheOldOneLivesOrNamesWhatOverflows) {
  in_both_fields([&]<class Double, class Single> {
    const auto a = hard_to_round<Double>(64, 5);
    const Matrix<Single> narrow = convert<Single>(a.to(device()));
    EXPECT_TRUE(narrow.memory_location() == device());
    EXPECT_TRUE(same_bits(narrow, converted<Single>(a)));
    EXPECT_TRUE(same_bits(convert<Double>(narrow), converted<Double>(copy_of(narrow))));
    a(40, 2) = 1e300;
    const Padded too_large(a, device());
    EXPECT_TRUE(throws(ErrorCode::invalid_argument, "1e+300 in row 41, column 3",
                       [&] { (void)convert<Single>(too_large); }));
  });
}

template <class Double, class Single>
void expect_lapacks_names(const Queue& queue, auto lag2_narrow, auto lag2_wide, auto lat2) {
  const auto a = uniform<Double>(5, 5);
  a(4, 0) = 1e300;
  const Matrix<Single> rounded = converted<Single>(a);
  const auto wide = a.to(queue.device());
  for (const Uplo uplo : uplos) {
    const Matrix<Single> narrow(5, 5, queue.device());
    EXPECT_EQ(lat2(queue, uplo, wide, narrow).overflows, uplo == Uplo::lower ? 1 : 0);
    EXPECT_TRUE(same_bits(narrow, triangle(uplo, rounded)));
  }
  const Matrix<Single> narrow(5, 5, queue.device());
  EXPECT_EQ(lag2_narrow(queue, wide, narrow).overflows, 1);
  lag2_wide(queue, narrow, wide);
  EXPECT_TRUE(same_bits(wide, converted<Double>(rounded)));
}

TEST_P(Convert, AnswersToLapacksNames) {
  const Queue queue(device());
  expect_lapacks_names<double, float>(queue, dlag2s, slag2d, dlat2s);
  expect_lapacks_names<std::complex<double>, std::complex<float>>(queue, zlag2c, clag2z, zlat2c);
}

using ConvertMemory = DeviceTest;
FELSIC_ON_DEVICES(ConvertMemory, DeviceKind::simulated);

TEST_P(ConvertMemory, IsNotAllocatedAfterAQueuesFirstCall) {
  const Queue queue(device());
  const Matrix<double> from(70, 70, device());
  const Matrix<float> to(70, 70, device());
  convert(queue, from.block(0, 0, 1, 1), to.block(0, 0, 1, 1));
  simulated().fail_allocation_after(0);
  EXPECT_NO_THROW(convert(queue, from, to));
  EXPECT_FALSE(simulated().take_allocation_failure());
}

using ConvertLarge = DeviceTest;
FELSIC_ON_DEVICES(ConvertLarge, DeviceKind::gpu);

TEST_P(ConvertLarge, CountsAcrossManyThreadBlocks) {
  const Queue queue(device());
  in_both_fields([&]<class Double, class Single> {
    expect_lapacks_bits<Double, Single>(queue, 1000003, 1, Part::whole);
    expect_lapacks_bits<Double, Single>(queue, 2, 100003, Part::upper);
    expect_lapacks_bits<Double, Single>(queue, 600, 515, Part::lower);
  });
}

}  // namespace
}  // namespace felsic::test
