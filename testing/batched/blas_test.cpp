#include <limits>

#include "testing/batched/tiles.hpp"

namespace felsic::test {
namespace {

/// Calls `test.operator()<T>(setting, rows, columns)`. The storages take turns.
template <class Test>
void for_each_shape(Device device, const Test& test) {
  in_four_precisions([&]<class T> {
    std::size_t turn = 0;
    for (const auto [rows, columns] : small_shapes) {
      const Setting setting{.queue = Queue(device), .storage = storages[turn++ % 3], .count = 3};
      SCOPED_TRACE(listed(rows, columns, setting.storage));
      test.template operator()<T>(setting, rows, columns);
    }
  });
}

/// Matrices whose op is `rows` × `columns`.
template <class T>
Tiles<T> operand(const Setting& setting, Op op, Index rows, Index columns, Index seed) {
  return op == Op::none ? setting.random<T>(rows, columns, seed) : setting.random<T>(columns, rows, seed);
}

using BatchedBlas = DeviceTest;
FELSIC_ON_EVERY_DEVICE(BatchedBlas);

TEST_P(BatchedBlas, LacpyCopiesOnlyThePart) {
  for_each_shape(device(), []<class T>(const Setting& setting, Index rows, Index columns) {
    const auto a = setting.random<T>(rows, columns, 1);
    for (const Part part : every_part) {
      const auto b = setting.poisoned<T>(rows, columns);
      batched::lacpy(setting.queue, part, a, b);
      for (Index k = 0; k < setting.count; ++k)
        EXPECT_TRUE(same_bits<T>(b.now(k), merged(part, a.before(k), b.before(k)))) << listed(k, part);
    }
  });
}

TEST_P(BatchedBlas, GeaddIgnoresWhatItMultipliesByZero) {
  for_each_shape(device(), []<class T>(const Setting& setting, Index rows, Index columns) {
    const T alpha = number<T>(0.75, -2);
    const T beta = number<T>(-1.5, 0.5);
    const auto a = setting.random<T>(rows, columns, 1);
    const auto b = setting.random<T>(rows, columns, 2);
    const auto unset = setting.poisoned<T>(rows, columns);
    batched::geadd(setting.queue, 0, unset, 1, b);
    batched::geadd(setting.queue, alpha, a, beta, b);
    batched::geadd(setting.queue, 1, a, 0, unset);
    for (Index k = 0; k < setting.count; ++k) {
      EXPECT_TRUE(near<T>(b.now(k), combined(alpha, a.before(k), beta, b.before(k)), 1)) << k;
      EXPECT_TRUE(same_bits<T>(unset.now(k), a.before(k))) << k;
    }
  });
}

TEST_P(BatchedBlas, BlocksOfABatchAreABatch) {
  for (const Storage storage : storages) {
    const Setting setting{.queue = Queue(device()), .storage = storage};
    const auto a = setting.random<double>(6, 7, 1);
    const auto b = setting.random<double>(5, 5, 2);
    batched::lacpy(setting.queue, Part::whole, a.block(3, 4, 2, 3), b.block(1, 2, 2, 3));
    for (Index k = 0; k < setting.count; ++k) {
      const Matrix<double> expected = copy_of(b.before(k));
      copy(Queue(), a.before(k).block(3, 4, 2, 3), expected.block(1, 2, 2, 3));
      EXPECT_TRUE(same_bits<double>(b.now(k), expected)) << listed(k, storage);
    }
  }
}

TEST_P(BatchedBlas, ConversionFlagsEachMatrixThatOverflows) {
  in_double_precisions([&]<class T> {
    using Single = std::conditional_t<std::floating_point<T>, float, std::complex<float>>;
    const Setting setting{.queue = Queue(device()), .storage = Storage::listed};
    const auto a = setting.tiles<T>([](Index k) {
      Matrix<T> one = uniform<T>(9, 4, k + 1);
      if (k == 3) one(8, 2) = std::floating_point<T> ? number<T>(-1e39, 0) : number<T>(1, 1e39);
      return one;
    });
    const auto rounded = setting.poisoned<Single>(9, 4);
    const auto widened = setting.poisoned<T>(9, 4);
    const auto info = setting.info();
    batched::convert(setting.queue, a, rounded, info);
    EXPECT_EQ(values_of(info), (std::vector{0, 0, 0, 1, 0}));
    batched::convert(setting.queue, rounded, widened, info);
    EXPECT_EQ(values_of(info), std::vector<int>(setting.count));
    for (Index k = 0; k < setting.count; ++k) {
      EXPECT_TRUE(same_bits<Single>(rounded.now(k), converted<Single>(a.before(k)))) << k;
      EXPECT_TRUE(same_bits<T>(widened.now(k), converted<T, Single>(rounded.now(k)))) << k;
    }
  });
}

TEST_P(BatchedBlas, GemmTakesEveryPairOfOps) {
  for_each_shape(device(), []<class T>(const Setting& setting, Index rows, Index columns) {
    const T alpha = number<T>(0.75, -2);
    const T beta = number<T>(-1.5, 0.5);
    const Index depth = (rows + columns) % 7;
    for (const Op op_a : ops) {
      for (const Op op_b : ops) {
        const auto a = operand<T>(setting, op_a, rows, depth, 1);
        const auto b = operand<T>(setting, op_b, depth, columns, 2);
        const auto c = setting.random<T>(rows, columns, 3);
        batched::gemm(setting.queue, op_a, op_b, alpha, a, b, beta, c);
        for (Index k = 0; k < setting.count; ++k) {
          const Matrix<T> ab = product<T>(a.before(k), applied(op_b, b.before(k)), op_a);
          EXPECT_TRUE(near<T>(c.now(k), combined<T>(alpha, ab, beta, c.before(k)), depth + 1))
              << listed(k, op_a, op_b);
        }
      }
    }
  });
}

TEST_P(BatchedBlas, GemvTakesColumnsAndRows) {
  for_each_shape(device(), []<class T>(const Setting& setting, Index rows, Index columns) {
    const T alpha = number<T>(0.75, -2);
    for (const Op op : ops) {
      for (const Op lying : {Op::none, Op::transpose}) {
        const auto a = operand<T>(setting, op, rows, columns, 1);
        const auto x = operand<T>(setting, lying, columns, 1, 2);
        const auto y = lying == Op::none ? setting.poisoned<T>(rows, 1) : setting.poisoned<T>(1, rows);
        batched::gemv(setting.queue, op, alpha, a, x, 0, y);
        for (Index k = 0; k < setting.count; ++k) {
          const Matrix<T> ax = product<T>(a.before(k), applied(lying, x.before(k)), op);
          EXPECT_TRUE(near<T>(applied<T>(lying, y.now(k)), combined<T>(alpha, ax, 0, ax), columns + 1))
              << listed(k, op, lying);
        }
      }
    }
  });
}

template <class T>
void expect_trsm(const Setting& setting, Side side, Uplo uplo, Op op, Diag diag, Size size) {
  SCOPED_TRACE(listed(side, uplo, op, diag));
  const T alpha = number<T>(0.75, -2);
  const Index n = side == Side::left ? size.rows : size.columns;
  const auto whole = [&](Index k) {
    return combined<T>(2, identity<T>(n), 1.0 / (n + 1), uniform<T>(n, n, k + 1));
  };
  const auto a = setting.tiles<T>([&](Index k) { return stored_triangle<T>(uplo, whole(k), diag); });
  const auto b = setting.random<T>(size.rows, size.columns, 2);
  batched::trsm(setting.queue, side, uplo, op, diag, alpha, a, b);
  for (Index k = 0; k < setting.count; ++k) {
    const Matrix<T> t = applied<T>(op, triangle<T>(uplo, whole(k), diag));
    const Matrix<T> back = side == Side::left ? product<T>(t, b.now(k)) : product<T>(b.now(k), t);
    EXPECT_TRUE(near<T>(back, combined(alpha, b.before(k), 0, b.before(k)), 4)) << k;
  }
}

TEST_P(BatchedBlas, TrsmTakesEveryOption) {
  in_four_precisions([&]<class T> {
    std::size_t turn = 0;
    for (const Size size :
         {Size{.rows = 3, .columns = 1}, {.rows = 7, .columns = 13}, {.rows = 70, .columns = 35}}) {
      const Setting setting{.queue = Queue(device()), .storage = storages[turn++], .count = 2};
      for (std::size_t option = 0; option < 24; ++option)
        expect_trsm<T>(setting, sides[option % 2], uplos[option / 2 % 2], ops[option / 8],
                       diags[option / 4 % 2], size);
    }
  });
}

}  // namespace
}  // namespace felsic::test
