#include "testing/batched/tiles.hpp"

namespace felsic::test {
namespace {

using BatchedGuards = DeviceTest;
FELSIC_ON_EVERY_DEVICE(BatchedGuards);

TEST_P(BatchedGuards, ACountOfZeroNeedsNoMemory) {
  const Queue queue(device());
  const Batch<double> none(nullptr, 4, 4, 4, 0, device());
  const Batch<int> pivots(nullptr, 4, 1, 4, 0, device());
  const Vector<int> info(0, device());
  EXPECT_NO_THROW({
    batched::lacpy(queue, Part::whole, none, none);
    batched::geadd(queue, 1, none, 2, none);
    batched::convert(queue, none, Batch<float>(nullptr, 4, 4, 4, 0, device()), info);
    batched::gemm(queue, Op::none, Op::none, 1, none, none, 2, none);
    batched::gemv(queue, Op::none, 1, none, none.block(0, 0, 4, 1), 2, none.block(0, 0, 4, 1));
    batched::trsm(queue, Side::left, Uplo::lower, Op::none, Diag::unit, 2, none, none);
    batched::getrf(queue, none, pivots, info);
    batched::getrs(queue, Op::adjoint, none, pivots, none);
    batched::gesv(queue, none, pivots, none, info);
    batched::getri(queue, none, pivots, none, info);
    batched::potrf(queue, Uplo::lower, none, info);
    batched::potrs(queue, Uplo::lower, none, none);
    batched::posv(queue, Uplo::upper, none, none, info);
    queue.synchronize();
  });
}

TEST_P(BatchedGuards, APivotThatIsNoRowSpoilsOnlyItsOwnSolution) {
  const Setting setting{.queue = Queue(device()), .count = 3};
  const auto factors = setting.tiles<double>([](Index) { return identity<double>(2); });
  const auto pivots =
      setting.tiles<int>([](Index k) { return Matrix<int>::from_rows({{1}, {k == 1 ? 9 : 2}}); });
  for (const Op op : ops) {
    const auto b = setting.random<double>(2, 2, 1);
    batched::getrs(setting.queue, op, factors, pivots, b);
    EXPECT_TRUE(all_nan<double>(b.now(1)));
    for (const Index k : {0, 2}) EXPECT_TRUE(same_bits<double>(b.now(k), b.before(k)));
  }
}

TEST_P(BatchedGuards, AStrideOfZeroRepeatsAMatrixThatIsOnlyRead) {
  const Setting setting{.queue = Queue(device())};
  const Matrix<double> one = uniform<double>(3, 3).to(device());
  const Batch<double> repeated(one, 0, setting.count);
  const auto b = setting.poisoned<double>(3, 3);
  batched::lacpy(setting.queue, Part::whole, repeated, b);
  for (Index k = 0; k < setting.count; ++k) EXPECT_TRUE(same_bits<double>(b.now(k), one));
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, "of b overlap",
                     [&] { batched::lacpy(setting.queue, Part::whole, b, repeated); }));
}

TEST_P(BatchedGuards, IllegalArgumentsAreNamed) {
  const Setting setting{.queue = Queue(device())};
  const Queue& queue = setting.queue;
  const auto a = setting.random<double>(3, 3, 1);
  const auto b = setting.random<double>(3, 1, 2);
  const auto fewer = Setting{.queue = queue, .count = 2}.random<double>(3, 1, 2);
  const auto pivots = setting.pivots(3);
  const auto info = setting.info();
  const auto refused = [](std::string_view words, const std::function<void()>& work) {
    EXPECT_TRUE(throws(ErrorCode::invalid_argument, words, work));
  };
  refused("count is -1", [&] { Batch<double>(nullptr, 3, 3, 3, -1, device()); });
  refused("b has 2 matrices", [&] { batched::gesv(queue, a, pivots, fewer, info); });
  refused("b is 2 x 1", [&] { batched::gesv(queue, a, pivots, b.block(0, 0, 2, 1), info); });
  refused("pivots is 2 x 1", [&] { batched::getrf(queue, a, pivots.block(0, 0, 2, 1), info); });
  refused("info", [&] { batched::potrf(queue, Uplo::lower, a, info.block(0, 0, 2, 1)); });
  refused("a is 3 x 1", [&] { batched::potrf(queue, Uplo::lower, b, info); });
  refused("inverse must not be", [&] { batched::getri(queue, a, pivots, a, info); });
  if (device().is_gpu()) refused("a is ", [&] { batched::potrf(Queue(), Uplo::lower, a, info); });
  for (Index k = 0; k < setting.count; ++k) EXPECT_TRUE(same_bits<double>(a.now(k), a.before(k)));
}

}  // namespace
}  // namespace felsic::test
