#include <algorithm>
#include <cmath>
#include <limits>

#include "felsic/lapack.hpp"
#include "testing/dense/cases.hpp"

namespace felsic::test {
namespace {

/// On the CPU.
template <class T>
struct ColumnPivoted {
  Matrix<T> factors;
  Matrix<int> jpvt;
  Matrix<T> tau;
};

/// Checks that A P = Q R, and that no free column of R is longer than a diagonal element to its left.
template <class T>
ColumnPivoted<T> expect_geqp3(Device device, View<const T> a, View<const int> fixed) {
  const Index most = std::min(a.rows(), a.columns());
  const Padded factors(a, device);
  const Padded jpvt(fixed, device);
  const Padded tau(poison<T>(most, 1), device);
  geqp3(Queue(device), factors, jpvt, tau);
  ColumnPivoted<T> qr{.factors = factors.on_cpu(), .jpvt = jpvt.on_cpu(), .tau = tau.on_cpu()};

  std::vector<int> sorted(qr.jpvt.data(), qr.jpvt.data() + a.columns());
  std::ranges::sort(sorted);
  const Matrix<T> permuted(a.rows(), a.columns());
  for (Index j = 0; j < a.columns(); ++j) {
    EXPECT_EQ(sorted[j], j + 1);
    copy<T>(Queue(), a.block(0, qr.jpvt[j] - 1, a.rows(), 1), column<T>(permuted, j));
  }
  EXPECT_LT(qr_ratio<T>(permuted, qr.factors, qr.tau), ratio_threshold);

  const Index first_free = a.columns() - std::count(fixed.data(), fixed.data() + a.columns(), 0);
  double excess = 0;
  for (Index j = first_free; j < a.columns(); ++j) {
    double remainder = 0;
    for (Index k = std::min(j + 1, most); k-- > first_free;) {
      remainder = std::hypot(remainder, modulus(qr.factors(k, j)));
      if (remainder > 0) excess = std::max(excess, remainder / modulus(qr.factors(k, k)) - 1);
    }
  }
  EXPECT_LT(excess, 1000 * unit_roundoff<T>);
  return qr;
}

template <class T>
void expect_lapacks_geqp3(Device device, View<const T> a, View<const int> fixed) {
  SCOPED_TRACE(listed(a.rows(), a.columns()));
  const ColumnPivoted<T> qr = expect_geqp3<T>(device, a, fixed);
  if (a.size() == 0) return;
  // In double precision, so that rounding decides no pivot.
  using Wide = std::conditional_t<std::floating_point<T>, double, std::complex<double>>;
  const auto factors = converted<Wide>(a);
  const auto jpvt = copy_of(fixed);
  const Vector<Wide> tau(qr.tau.rows());
  lapack::geqp3<Wide>(factors, jpvt, tau);
  EXPECT_TRUE(same_bits<int>(qr.jpvt.block(0, 0, tau.rows(), 1), jpvt.block(0, 0, tau.rows(), 1)));
  EXPECT_TRUE(near<T>(qr.tau, converted<T, Wide>(tau), static_cast<double>(a.size())));
  // The columns of a wide matrix that are never pivots may come in any order.
  if (a.rows() < a.columns()) return;
  EXPECT_TRUE(near<T>(qr.factors, converted<T, Wide>(factors), static_cast<double>(a.size())));
}

using Geqp3 = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Geqp3);

TEST_P(Geqp3, GivesLapacksPivotsAndFactors) {
  in_four_precisions([&]<class T> {
    for (const auto [m, n] : small_shapes)
      expect_lapacks_geqp3<T>(device(), uniform<T>(m, n), Vector<int>(n));
    // More columns than a round has candidates.
    expect_lapacks_geqp3<T>(device(), uniform<T>(310, 300), Vector<int>(300));
    expect_lapacks_geqp3<T>(device(), uniform<T>(40, 400), Vector<int>(400));
  });
}

TEST_P(Geqp3, PutsFixedColumnsFirst) {
  in_four_precisions([&]<class T> {
    const Vector<int> fixed{0, 0, 7, 0, -1, 1, 0};
    for (const Index m : {0, 2, 3, 9}) {
      expect_lapacks_geqp3<T>(device(), uniform<T>(m, 7), fixed);
      EXPECT_TRUE(same_bits<int>(expect_geqp3<T>(device(), uniform<T>(m, 7), fixed).jpvt.block(0, 0, 3, 1),
                                 Vector<int>{3, 5, 6}));
    }
  });
}

TEST_P(Geqp3, RevealsTheRank) {
  in_four_precisions([&]<class T> {
    const auto a = product<T>(uniform<T>(40, 5), uniform<T>(5, 30, 2));
    const auto r = expect_geqp3<T>(device(), a, Vector<int>(30)).factors;
    EXPECT_GT(modulus(r(4, 4)), 1e-2 * modulus(r(0, 0)));
    EXPECT_LT(modulus(r(5, 5)), 100 * unit_roundoff<T> * modulus(r(0, 0)));
    EXPECT_TRUE(same_bits<T>(expect_geqp3<T>(device(), Matrix<T>(4, 3), Vector<int>(3)).tau, Vector<T>(3)));
    expect_geqp3<T>(device(), identity<T>(20), Vector<int>(20));
  });
}

TEST_P(Geqp3, TakesAnyMagnitude) {
  in_four_precisions([&]<class T> {
    constexpr int far = std::numeric_limits<Real<T>>::max_exponent * 3 / 4;
    const auto plain = expect_geqp3<T>(device(), uniform<T>(9, 6), Vector<int>(6));
    for (const int exponent : {far, -far}) {
      const auto a = uniform<T>(9, 6);
      scale<T>(a, exponent);
      EXPECT_TRUE(same_bits<T>(expect_geqp3<T>(device(), a, Vector<int>(6)).tau, plain.tau));
    }
    const auto graded = uniform<T>(9, 6);
    scale<T>(graded.block(0, 0, 9, 3), -far);
    expect_lapacks_geqp3<T>(device(), graded, Vector<int>(6));
  });
}

TEST_P(Geqp3, RefusesBadArguments) {
  const Queue queue(device());
  const auto a = Matrix<double>::from_rows({{1, 2}, {3, NAN}}).to(device());
  const Matrix<double> tau(2, 1, device());
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, "jpvt is 1 x 1, and must be 2 x 1",
                     [&] { geqp3<double>(queue, a, Matrix<int>(1, 1, device()), tau); }));
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, "a holds NaN in row 2, column 2",
                     [&] { geqp3<double>(queue, a, Matrix<int>(2, 1, device()), tau); }));
}

}  // namespace
}  // namespace felsic::test
