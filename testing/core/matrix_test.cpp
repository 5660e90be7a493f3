#include "felsic/matrix.hpp"

#include <array>
#include <cstdint>
#include <utility>

#include "testing/support/assertions.hpp"
#include "testing/support/devices.hpp"

namespace felsic::test {
namespace {

constexpr ErrorCode misuse = ErrorCode::invalid_argument;

TEST(View, AddressesTheCallersMemoryByColumns) {
  std::array<double, 6> memory{1, 2, -1, 3, 4, -1};
  const View<double> view(memory.data(), 2, 2, 3);
  EXPECT_TRUE(same_bits(view, Matrix<double>::from_rows({{1, 3}, {2, 4}})));
  view(1, 1) = 9;
  EXPECT_EQ(memory[4], 9);
}

TEST(View, RefusesImpossibleShapes) {
  double x = 0;
  EXPECT_TRUE(throws(misuse, "-1 x 2", [&] { (void)View<double>(&x, -1, 2, 1); }));
  EXPECT_TRUE(throws(misuse, "ld is 2", [&] { (void)View<double>(&x, 3, 1, 2); }));
  EXPECT_TRUE(throws(misuse, "ld is 0", [&] { (void)View<double>(&x, 0, 0, 0); }));
  EXPECT_TRUE(throws(misuse, "null", [&] { (void)View<double>(nullptr, 1, 1, 1); }));
  EXPECT_EQ(View<double>(nullptr, 0, 5, 1).columns(), 5);
}

TEST(View, BlocksShareMemoryAndMustLieInside) {
  const auto a = Matrix<int>::from_rows({{1, 2, 3}, {4, 5, 6}});
  const View<int> block = a.block(1, 1, 1, 2);
  EXPECT_TRUE(same_bits(block, Matrix<int>::from_rows({{5, 6}})));
  EXPECT_EQ(block.data(), &a(1, 1));
  EXPECT_EQ(a.block(2, 3, 0, 0).size(), 0);
  EXPECT_TRUE(throws(misuse, "does not lie", [&] { (void)a.block(1, 0, 2, 1); }));
  EXPECT_TRUE(throws(misuse, "does not lie", [&] { (void)a.block(0, 2, 1, 2); }));
  EXPECT_TRUE(throws(misuse, "does not lie", [&] { (void)a.block(-1, 0, 1, 1); }));
  EXPECT_TRUE(throws(misuse, "does not lie", [&] { (void)a.block(1, 0, INT64_MAX, 1); }));
}

TEST(Matrix, RefusesRaggedRows) {
  EXPECT_TRUE(throws(misuse, "a row has 1", [] { (void)Matrix<double>::from_rows({{1, 2}, {3}}); }));
}

TEST(Vector, IsAColumn) {
  EXPECT_TRUE(same_bits(Vector<double>{1, 2, 3}, Matrix<double>::from_rows({{1}, {2}, {3}})));
}

using Memory = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Memory);

TEST_P(Memory, ANewMatrixIsZeroAndAligned) {
  // Leave something other than zeros for the allocator to hand back.
  (void)Matrix<double>::from_rows({{1, 2}, {3, 4}}).to(device());
  const Matrix<double> a(2, 2, device());
  EXPECT_EQ(a.memory_location(), device());
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(a.data()) % 256, 0);
  EXPECT_TRUE(same_bits(a, Matrix<double>::from_rows({{0, 0}, {0, 0}})));
}

TEST_P(Memory, EmptyMatricesKeepTheirShapeAndTakeNoMemory) {
  const std::size_t before = device().backend().bytes_in_use();
  const Matrix<double> a = Matrix<double>(0, 7).to(device());
  EXPECT_EQ(a.columns(), 7);
  EXPECT_EQ(a.memory_location(), device());
  EXPECT_EQ(device().backend().bytes_in_use(), before);
}

TEST_P(Memory, MovingHandsTheMemoryOver) {
  Matrix<double> first(3, 2, device());
  const double* data = first.data();
  Matrix<double> second(5, 5, device());
  second = std::move(first);
  EXPECT_EQ(second.data(), data);
  EXPECT_EQ(second.rows(), 3);
  EXPECT_EQ(first.size(), 0);  // NOLINT(bugprone-use-after-move)
}

TEST_P(Memory, ThePeakOutlastsTheMemory) {
  detail::Backend& backend = device().backend();
  const std::size_t before = backend.bytes_in_use();
  backend.take_peak_bytes();
  (void)Matrix<double>(10, 10, device());
  EXPECT_EQ(backend.take_peak_bytes(), before + 800);
  EXPECT_EQ(backend.take_peak_bytes(), before);
}

TEST_P(Memory, TooMuchIsAnErrorThatGivesTheSizeAndDoesNoHarm) {
  constexpr Index million = Index{1} << 20;
  const auto allocate = [&](Index n) { return [=, this] { (void)Matrix<double>(n, n, device()); }; };
  EXPECT_TRUE(throws(ErrorCode::out_of_memory, "8.0 TiB", allocate(million)));
  EXPECT_TRUE(throws(ErrorCode::out_of_memory, "out of memory", allocate(million * million)));
  EXPECT_TRUE(throws(misuse, "-1 x -1", allocate(-1)));
  EXPECT_TRUE(same_bits(Vector<double>(1, device()), Vector<double>{0.0}));
}

}  // namespace
}  // namespace felsic::test
