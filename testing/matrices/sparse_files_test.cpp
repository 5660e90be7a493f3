#include <gtest/gtest.h>

#include <array>
#include <complex>
#include <limits>
#include <string>
#include <vector>

#include "felsic/io.hpp"
#include "testing/matrices/file_checks.hpp"
#include "testing/matrices/scratch_folder.hpp"
#include "testing/support/simulated_gpu.hpp"

namespace felsic::test {
namespace {

using Complex = std::complex<double>;

template <class T>
std::vector<T> list_of(const Array<T>& array) {
  return {array.data(), array.data() + array.size()};
}

template <class T>
void expect_arrays(const Csr<T>& a, const std::vector<int>& offsets, const std::vector<int>& indices,
                   const std::vector<T>& values) {
  EXPECT_EQ(list_of(a.offsets()), offsets);
  EXPECT_EQ(list_of(a.indices()), indices);
  EXPECT_EQ(list_of(a.values()), values);
}

class SparseFiles : public ScratchFolder {
 protected:
  template <class T = double>
  static Csr<T> read_text(const std::string& text) {
    return read_sparse<T>(save("A", "%%MatrixMarket matrix " + text));
  }
};

TEST_F(SparseFiles, SortsRowsAddsRepeatsAndKeepsZeros) {
  const auto a = read_text("coordinate real general\n4 5 5\n3 5 1\n1 4 2\n3 1 0\n1 2 3\n3 5 0.5\n");
  EXPECT_EQ(a.columns(), 5);
  EXPECT_EQ(a.memory_location(), Device::cpu());
  expect_arrays<double>(a, {0, 2, 2, 4, 4}, {1, 3, 0, 4}, {3, 2, 0, 1.5});
}

TEST_F(SparseFiles, MirrorsEachSymmetry) {
  expect_arrays<float>(read_text<float>("coordinate real symmetric\n3 3 4\n1 1 4\n3 1 2\n2 3 5\n3 1 1\n"),
                       {0, 2, 3, 5}, {0, 2, 2, 0, 1}, {4, 3, 5, 3, 5});
  expect_arrays<double>(read_text("coordinate real skew-symmetric\n2 2 1\n2 1 7\n"), {0, 1, 2}, {1, 0},
                        {-7, 7});
  expect_arrays<Complex>(read_text<Complex>("coordinate complex hermitian\n2 2 2\n2 1 1 2\n2 2 3 0\n"),
                         {0, 1, 3}, {1, 0, 1}, {{1, -2}, {1, 2}, {3, 0}});
}

TEST_F(SparseFiles, RepeatsLeaveASymmetricMatrixExactlySymmetric) {
  // Long enough that an unstable sort would add the two triangles' repeats in different orders.
  constexpr int repeats = 200;
  std::string text = "coordinate real symmetric\n3 3 " + std::to_string(2 * repeats) + "\n";
  for (int k = 1; k <= repeats; ++k) {
    text += "3 2 1\n2 1 " + std::to_string(k % 2 == 0 ? k : -k) + ".1e" + std::to_string(k % 13) + "\n";
  }
  const auto a = read_text(text);
  ASSERT_EQ(list_of(a.indices()), (std::vector{1, 0, 2, 1}));
  EXPECT_EQ(a.values()[0], a.values()[1]);
}

TEST_F(SparseFiles, ReadsArraysPatternsAndEmptyMatrices) {
  expect_arrays<double>(read_text("array real symmetric\n2 2\n0\n2\n3\n"), {0, 1, 3}, {1, 0, 1}, {2, 2, 3});
  expect_arrays<Complex>(read_text<Complex>("coordinate pattern general\n1 2 1\n1 2\n"), {0, 1}, {1}, {1});
  expect_arrays<double>(read_text("coordinate real general\n2 3 0\n"), {0, 0, 0}, {}, {});
  expect_arrays<double>(read_text("coordinate real general\n0 0 0\n"), {0}, {}, {});
}

TEST_F(SparseFiles, NeverMakesTheMatrixDense) {
  const auto a = read_text("coordinate real general\n1000000 2000000000 1\n1000000 2000000000 8\n");
  EXPECT_EQ(a.rows(), 1'000'000);
  EXPECT_EQ(list_of(a.indices()), std::vector{1'999'999'999});
}

TEST_F(SparseFiles, RefusesSizesPastTheLimitsFromTheHeaderAlone) {
  for (const std::string sizes : {"2147483647 1 1", "1 2147483647 1", "100000 100000 2147483647"})
    expect_refusal([&] { read_text("coordinate real general\n" + sizes + "\n"); }, "A: the matrix is ");
}

TEST_F(SparseFiles, RefusesBadData) {
  expect_refusal([] { read_text("coordinate real general\n2 2 1\n3 1 1\n"); }, "A:3: ");
  expect_refusal([] { read_text("coordinate complex general\n1 1 1\n1 1 1 1\n"); },
                 "A:1: the matrix is complex");
  expect_refusal([] { read_text("coordinate real general\n2 2 2\n2 1 1e308\n2 1 1e308\n"); },
                 "A: the sum of the entries at (2, 1) overflows");
}

TEST_F(SparseFiles, WritesRowByRowFromEitherDevice) {
  const auto a = read_text("coordinate real symmetric\n3 3 2\n3 1 0.1\n1 1 0\n");
  SimulatedGpu gpu;
  for (const Device device : {Device::cpu(), Device(gpu)}) {
    write("B", a.to(device));
    EXPECT_EQ(load("B"), "%%MatrixMarket matrix coordinate real general\n3 3 3\n1 1 0\n1 3 0.1\n3 1 0.1\n");
  }
}

TEST_F(SparseFiles, WhatIsWrittenReadsBackExactly) {
  using Limits = std::numeric_limits<double>;
  const std::vector offsets{0, 0, 2};
  const std::vector indices{0, 2};
  const std::vector<Complex> values{{Limits::max(), 1.0 / 3}, {-0.1, Limits::denorm_min()}};
  write("A.gz", Csr<Complex>(2, 3, {offsets.data(), 3}, {indices.data(), 2}, {values.data(), 2}));
  expect_arrays(read_sparse<Complex>("A.gz"), offsets, indices, values);
}

TEST_F(SparseFiles, WritingNaNLeavesNoFile) {
  const std::array offsets{0, 1};
  const int index = 1;
  const double value = std::numeric_limits<double>::quiet_NaN();
  const Csr<double> a(1, 2, {offsets.data(), 2}, {&index, 1}, {&value, 1});
  expect_refusal([&] { write("A", a); }, "A: cannot write entry (1, 2)", ErrorCode::invalid_argument);
  EXPECT_EQ(listing(), Names{});
}

}  // namespace
}  // namespace felsic::test
