// Products of sparse matrices with dense columns.
#include <cmath>
#include <vector>

#include "testing/sparse/problems.hpp"
#include "testing/support/algebra.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"
#include "testing/support/padded.hpp"

namespace felsic::test {
namespace {

/// In both formats. Every sum is of small integers, so the answer must be exact.
template <class T>
void expect_exact_products(const Entries& entries, Device device, std::initializer_list<Index> widths) {
  const Queue queue(device);
  const auto by_rows = as_csr<T>(entries, device);
  const auto sliced = to_sliced_ell(by_rows);
  const T alpha = number<T>(2, -1);
  for (const Index width : widths) {
    const auto x = small_integers<T>(entries.columns, width);
    const auto y = small_integers<T>(entries.rows, width);
    const Padded<T> padded_x(x, device);
    for (const T beta : {T(0), number<T>(-3, 1)}) {
      const auto expected = reference_product<T>(alpha, entries, x, beta, y);
      for (const bool use_sliced : {false, true}) {
        const Padded<T> result(beta == T(0) ? poison<T>(y.rows(), width) : y.to(Device::cpu()), device);
        if (use_sliced) {
          multiply(queue, alpha, sliced, padded_x, beta, result);
        } else {
          multiply(queue, alpha, by_rows, padded_x, beta, result);
        }
        EXPECT_TRUE(near<T>(result, expected, 0))
            << entries.rows << " rows, " << width << " columns, beta " << beta << ", sliced " << use_sliced;
      }
    }
  }
}

using Multiply = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Multiply);

TEST_P(Multiply, AgreesWithTheDenseProduct) {
  in_four_precisions([&]<class T> {
    const Entries entries = permuted(on_grid({.drift = 0.7}));
    const auto a = as_csr<T>(entries, device());
    const auto x = uniform<T>(a.columns(), 3);
    const auto expected = product<T>(as_dense<T>(entries), x);
    const Padded<T> padded_x(x, device());
    const Padded<T> y(poison<T>(a.rows(), 3), device());
    multiply(Queue(device()), 1, a, padded_x, 0, y);
    EXPECT_TRUE(near<T>(y, expected, 4));
  });
}

TEST_P(Multiply, TakesAnyShapeAndNumberOfColumns) {
  in_four_precisions([&]<class T> {
    for (const int rows : {0, 1, 31, 32, 33, 300}) {
      std::vector<int> lengths(rows);
      for (int i = 0; i < rows; ++i) lengths[i] = (i + 1) % 12;
      expect_exact_products<T>(with_row_lengths(lengths, 40), device(), {0, 1, 2, 9});
    }
    expect_exact_products<T>(with_row_lengths({0, 0, 0}, 0), device(), {1, 2});
    expect_exact_products<T>(with_row_lengths({0, 0, 0}, 5), device(), {1, 2});
  });
}

// A GPU shares out rows and entries in tiles of about 2048, so rows end at, span and crowd into tiles.
TEST_P(Multiply, TakesRowsOfVeryUnevenLength) {
  std::vector<int> lengths{2047, 2047, 2048, 2046, 0, 10000, 10000, 1, 4095, 4096, 2049, 31, 32, 33, 1023};
  lengths.resize(5000);
  for (int i = 1; i <= 600; ++i) lengths.push_back(3000 / (1 + i * 37 % 601));
  lengths.push_back(7000);
  in_four_precisions([&]<class T> {
    expect_exact_products<T>(with_row_lengths(lengths, 10000), device(), {1, 3});
    expect_exact_products<T>(with_row_lengths({10000}, 10000), device(), {1});
  });
  std::vector<int> lonely(9000);
  lonely[4500] = 3;
  expect_exact_products<double>(with_row_lengths(lonely, 5), device(), {1, 2});
}

TEST_P(Multiply, PaddingDoesNotSpreadAnInfinity) {
  const auto a = to_sliced_ell(as_csr<double>({2, 3, {{0, 1, 1}, {0, 2, 1}, {1, 2, 5}}}, device()));
  const auto x = column_of<double>({HUGE_VAL, 1, 2}, device());
  const Vector<double> y(2, device());
  multiply(Queue(device()), 1, a, x, 0, y);
  EXPECT_TRUE(same_bits<double>(y, Vector<double>{3, 10}));
}

TEST_P(Multiply, MismatchedArgumentsAreRefused) {
  const auto a = as_csr<double>(with_row_lengths({1, 1}, 3), device());
  SimulatedGpu other;
  const auto refuses = [&](const char* words, Device place, View<const double> x, View<double> y) {
    const auto in = [&](const auto& format) {
      return throws(ErrorCode::invalid_argument, words, [&] { multiply(Queue(place), 1, format, x, 0, y); });
    };
    return in(a) ? in(to_sliced_ell(a)) : in(a);
  };
  const Vector<double> x(3, device());
  const Vector<double> y(2, device());
  const Vector<double> other_x(3, other.device());
  EXPECT_TRUE(refuses("7", device(), Vector<double>(7, device()), y));
  EXPECT_TRUE(refuses("7", device(), x, Vector<double>(7, device())));
  EXPECT_TRUE(refuses("7", device(), x, Matrix<double>(2, 7, device())));
  EXPECT_TRUE(refuses("simulated GPU", device(), other_x, y));
  EXPECT_TRUE(refuses("simulated GPU", other.device(), other_x, Vector<double>(2, other.device())));
}

using LargeMultiply = DeviceTest;
FELSIC_ON_DEVICES(LargeMultiply, DeviceKind::gpu);

TEST_P(LargeMultiply, TakesAMillionRowsOfAPowerLaw) {
  std::vector<int> lengths(1000003);
  for (Index i = 0; i < std::ssize(lengths); ++i) lengths[i] = i % 3 + 50000 / (1 + i * 7919 % 1000003);
  expect_exact_products<double>(with_row_lengths(lengths, 1000003), device(), {1});
}

}  // namespace
}  // namespace felsic::test
