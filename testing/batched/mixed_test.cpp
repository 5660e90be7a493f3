// Batches whose matrices differ in size, and batched QR.
#include "testing/batched/mixed_tiles.hpp"
#include "testing/support/assertions.hpp"

namespace felsic::test {
namespace {

using Shapes = std::vector<Size>;

/// Tall, wide and empty, around the sizes of a GPU's teams and panels.
const Shapes rectangles{{5, 3},  {0, 4}, {70, 66}, {1, 1},   {3, 40}, {32, 32},
                        {33, 7}, {4, 0}, {17, 24}, {35, 70}, {1, 9}};
const Shapes narrow{{30, 2}, {2, 16}, {9, 9}};
/// Each class of a GPU's thread blocks, and one that is split into halves.
const Shapes large{{97, 130}, {600, 530}, {20, 600}, {129, 100}, {200, 200},
                   {300, 40}, {500, 70},  {7, 7},    {530, 3}};

class MixedBatch : public DeviceTest {
 protected:
  template <class T>
  [[nodiscard]] MixedTiles<T> each(const Shapes& shapes,
                                   const std::function<Matrix<T>(Size, Index)>& make) const {
    return {device(), std::ssize(shapes), [&](Index k) { return make(shapes[k], k); }};
  }
  template <class T>
  [[nodiscard]] MixedTiles<T> random(const Shapes& shapes, const std::function<Size(Size, Index)>& size_of,
                                     Index seed) const {
    return each<T>(shapes, [&](Size shape, Index k) {
      const auto [rows, columns] = size_of(shape, k);
      return uniform<T>(rows, columns, 100 * seed + k);
    });
  }
  template <class T>
  [[nodiscard]] MixedTiles<T> random(const Shapes& shapes, Index seed) const {
    return random<T>(shapes, [](Size shape, Index) { return shape; }, seed);
  }
  template <class T>
  [[nodiscard]] MixedTiles<T> steps(const Shapes& shapes) const {
    return each<T>(shapes, [](Size s, Index) { return Matrix<T>(std::min(s.rows, s.columns), 1); });
  }
  [[nodiscard]] Matrix<int> info(const Shapes& shapes) const {
    return Setting{.queue = Queue(device()), .count = std::ssize(shapes)}.info();
  }

  template <class T>
  void expect_getrf(const Shapes& shapes) const {
    const Queue queue(device());
    const auto a = random<T>(shapes, 1);
    const auto pivots = steps<int>(shapes);
    const auto codes = info(shapes);
    batched::getrf(queue, a, pivots.as_columns(std::min(a.rows(), a.columns())), codes);
    EXPECT_EQ(values_of(codes), std::vector<int>(shapes.size()));
    for (Index k = 0; k < a.count(); ++k) {
      EXPECT_LT(lu_ratio(a.before(k), a.now(k), pivots.now(k)), ratio_threshold) << k;
      EXPECT_LE(largest_multiplier(a.now(k)), std::floating_point<T> ? 1 : 1.4143) << k;
    }
  }

  /// The orders are the rows, and the right-hand sides the columns.
  template <class T>
  void expect_solves(const Shapes& shapes) const {
    const Queue queue(device());
    const auto definite = [](Size s, Index k) {
      const auto root = combined<T>(1, dominant<T>(s.rows, s.rows), 0.25, uniform<T>(s.rows, s.rows, k + 1));
      return hermitian<T>(Uplo::lower, product<T>(root, root, Op::adjoint));
    };
    const auto general = [](Size s, Index k) { return uniform<T>(s.rows, s.rows, k + 1); };
    const auto pivots = each<int>(shapes, [](Size s, Index) { return Matrix<int>(s.rows, 1); });
    for (int form = 0; form < 6; ++form) {
      const auto a = form < 2 ? each<T>(shapes, general) : each<T>(shapes, definite);
      const auto b = random<T>(shapes, 2);
      const auto codes = info(shapes);
      const Batch<int> numbers = pivots.as_columns(a.rows());
      if (form == 0) batched::gesv(queue, a, numbers, b, codes);
      if (form == 1) batched::getrf(queue, a, numbers, codes);
      if (form == 1) batched::getrs<T>(queue, Op::adjoint, a, numbers, b);
      if (form == 2) batched::gesv_nopiv(queue, a, b, codes);
      if (form == 3 || form == 4) batched::posv(queue, uplos[form - 3], a, b, codes);
      if (form == 5) batched::potrf(queue, Uplo::upper, a, codes);
      if (form == 5) batched::potrs<T>(queue, Uplo::upper, a, b);
      EXPECT_EQ(values_of(codes), std::vector<int>(shapes.size())) << form;
      for (Index k = 0; k < a.count(); ++k)
        EXPECT_LT(solve_ratio(a.before(k), b.now(k), b.before(k), form == 1 ? Op::adjoint : Op::none),
                  ratio_threshold)
            << listed(form, k);
    }
  }

  template <class T>
  void expect_gemm(const Shapes& shapes, Op op_a, Op op_b) const {
    const auto depth = [](Index k) { return (7 * k + 33) % 40; };
    const auto stored = [](Op op, Index rows, Index columns) {
      return op == Op::none ? Size{rows, columns} : Size{columns, rows};
    };
    const auto a = random<T>(shapes, [&](Size s, Index k) { return stored(op_a, s.rows, depth(k)); }, 1);
    const auto b = random<T>(shapes, [&](Size s, Index k) { return stored(op_b, depth(k), s.columns); }, 2);
    const auto c = random<T>(shapes, 3);
    const T alpha = number<T>(0.5, -1);
    batched::gemm<T>(Queue(device()), op_a, op_b, alpha, a, b, -2, c);
    for (Index k = 0; k < c.count(); ++k) {
      const auto expected =
          combined<T>(alpha, product<T>(a.before(k), applied<T>(op_b, b.before(k)), op_a), -2, c.before(k));
      EXPECT_TRUE(near<T>(c.now(k), expected, 40)) << listed(op_a, op_b, k);
    }
  }

  template <class T>
  void expect_qr(const Shapes& shapes, int exponent = 0) const {
    const Queue queue(device());
    const auto a = each<T>(shapes, [&](Size s, Index k) {
      auto one = uniform<T>(s.rows, s.columns, k + 1);
      scale<T>(one, exponent);
      return one;
    });
    const auto tau = steps<T>(shapes);
    const Batch<T> scalars = tau.as_columns(std::min(a.rows(), a.columns()));
    batched::geqrf(queue, a, scalars);
    for (Index k = 0; k < a.count(); ++k)
      EXPECT_LT(qr_ratio<T>(a.before(k), a.now(k), tau.now(k)), ratio_threshold) << k;
    for (const Side side : sides) {
      for (const Op op : unitary_ops<T>) {
        const auto c = random<T>(
            shapes, [&](Size s, Index k) { return side == Side::left ? Size{s.rows, k} : Size{k, s.rows}; },
            2);
        batched::unmqr<T>(queue, side, op, a, scalars, c);
        for (Index k = 0; k < a.count(); ++k) {
          const auto expected = copy_of(c.before(k));
          const Index count = tau.before(k).rows();
          if (count > 0 && k > 0)
            lapack::unmqr<T>(side, op, a.now(k).block(0, 0, shapes[k].rows, count), tau.now(k), expected);
          EXPECT_TRUE(near<T>(c.now(k), expected, 10 + static_cast<double>(count))) << listed(side, op, k);
        }
      }
    }
  }
};
FELSIC_ON_EVERY_DEVICE(MixedBatch);
using MixedBatchLarge = MixedBatch;
FELSIC_ON_DEVICES(MixedBatchLarge, DeviceKind::cpu, DeviceKind::gpu);

TEST_P(MixedBatch, GetrfFactorsEveryShape) {
  in_four_precisions([&]<class T> {
    for (const Shapes& shapes : {rectangles, narrow, Shapes{{20, 20}, {3, 23}}}) expect_getrf<T>(shapes);
  });
}

TEST_P(MixedBatch, SolversTakeEveryOrderAndNumberOfColumns) {
  in_four_precisions([&]<class T> {
    expect_solves<T>(rectangles);
    expect_solves<T>({{40, 1}, {3, 2}, {0, 1}, {21, 1}, {9, 0}});
    expect_solves<T>({{3, 1}, {3, 2}});
  });
}

TEST_P(MixedBatchLarge, EveryClassOfSizes) {
  expect_getrf<double>(large);
  expect_getrf<std::complex<float>>(large);
  expect_solves<double>({{530, 2}, {100, 1}, {8, 2}});
  expect_solves<std::complex<double>>({{130, 50}, {65, 1}});
  expect_gemm<double>(large, Op::none, Op::transpose);
  expect_qr<double>({{300, 130}, {9, 9}, {100, 120}, {260, 120}, {4, 4}});
}

TEST_P(MixedBatch, ASingularMatrixSpoilsOnlyItsOwnAnswer) {
  for (const Index columns : {1, 40}) {
    const Shapes shapes{{40, columns}, {40, 1}, {6, columns}, {6, 1}};
    const auto a = each<double>(shapes, [](Size s, Index k) {
      auto one = dominant<double>(s.rows, s.rows);
      if (k % 2 == 0) fill<double>(column<double>(one, 4), 0);
      return one;
    });
    const auto b = random<double>(shapes, 2);
    const auto codes = info(shapes);
    batched::gesv_nopiv(Queue(device()), a, b, codes);
    EXPECT_EQ(values_of(codes), (std::vector{5, 0, 5, 0}));
    for (const Index k : {0, 2}) EXPECT_TRUE(all_nan<double>(b.now(k)));
    for (const Index k : {1, 3})
      EXPECT_LT(solve_ratio<double>(a.before(k), b.now(k), b.before(k)), ratio_threshold);
  }
}

TEST_P(MixedBatch, StaticPivotingRaisesAndCountsTinyPivots) {
  in_four_precisions([&]<class T> {
    const Shapes shapes{{5, 5}, {40, 40}, {40, 40}, {520, 6}};
    const auto a = each<T>(shapes, [](Size s, Index) {
      Matrix<T> one(s.rows, s.columns);
      for (Index i = 0; i < s.columns; ++i) one(i, i) = i == 1 ? -0x1p-20 : i + 1 == s.columns ? 0 : 2;
      one(2, 1) = 1;
      return one;
    });
    const auto codes = info(shapes);
    batched::getrf_nopiv<T>(Queue(device()), a, Vector<Real<T>>{0.25, 0.25, 0, 0.25}.to(device()), codes);
    EXPECT_EQ(values_of(codes), (std::vector{2, 2, 40, 2}));
    for (const Index k : {0, 1, 3}) {
      const Index last = shapes[k].columns - 1;
      EXPECT_EQ(a.now(k)(1, 1), T(-0.25));
      EXPECT_EQ(a.now(k)(2, 1), T(-4));
      EXPECT_EQ(a.now(k)(last, last), T(0.25));
    }
  });
}

TEST_P(MixedBatch, GemmTakesEveryOp) {
  in_four_precisions([&]<class T> {
    for (const Op op_a : ops) {
      for (const Op op_b : ops) expect_gemm<T>(rectangles, op_a, op_b);
    }
  });
}

TEST_P(MixedBatch, GemvTakesRowsAndIgnoresYWhenBetaIsZero) {
  in_four_precisions([&]<class T> {
    for (const Op op : ops) {
      const auto a = random<T>(rectangles, 1);
      const auto x = random<T>(
          rectangles, [&](Size s, Index) { return Size{1, op == Op::none ? s.columns : s.rows}; }, 2);
      const auto y = each<T>(
          rectangles, [&](Size s, Index) { return poison<T>(1, op == Op::none ? s.rows : s.columns); });
      batched::gemv<T>(Queue(device()), op, 1, a, x, 0, y);
      for (Index k = 0; k < a.count(); ++k) {
        const auto expected = product<T>(a.before(k), applied<T>(Op::transpose, x.before(k)), op);
        EXPECT_TRUE(near<T>(applied<T>(Op::transpose, y.now(k)), expected, 70)) << listed(op, k);
      }
    }
  });
}

TEST_P(MixedBatch, TrsmTakesEveryOption) {
  in_double_precisions([&]<class T> {
    int turn = 0;
    for (const Side side : sides) {
      for (const Uplo uplo : uplos) {
        for (const Op op : ops) {
          const Diag diag = diags[turn++ % 2];
          const auto whole = [&](Size s) {
            const Index n = side == Side::left ? s.rows : s.columns;
            return combined<T>(1, identity<T>(n), 0.02, uniform<T>(n, n));
          };
          const auto a =
              each<T>(rectangles, [&](Size s, Index) { return stored_triangle<T>(uplo, whole(s), diag); });
          const auto b = random<T>(rectangles, 2);
          batched::trsm<T>(Queue(device()), side, uplo, op, diag, 2, a, b);
          for (Index k = 0; k < a.count(); ++k) {
            const auto t = applied<T>(op, triangle<T>(uplo, whole(rectangles[k]), diag));
            const auto image = side == Side::left ? product<T>(t, b.now(k)) : product<T>(b.now(k), t);
            EXPECT_TRUE(near<T>(image, combined<T>(2, b.before(k), 0, b.before(k)), 70))
                << listed(side, uplo, op, k);
          }
        }
      }
    }
  });
}

TEST_P(MixedBatch, QrFactorsAndMultipliesAtAnyScale) {
  in_four_precisions([&]<class T> {
    expect_qr<T>(rectangles);
    for (const int exponent : {small_exponent<T> + 30, -small_exponent<T>}) expect_qr<T>(narrow, exponent);
  });
}

TEST_P(MixedBatch, GelsLeavesAResidualThatIsOrthogonalToA) {
  in_four_precisions([&]<class T> {
    const Shapes shapes{{50, 40}, {9, 3}, {6, 6}, {4, 0}, {70, 1}};
    const auto a = each<T>(shapes, [](Size s, Index k) {
      auto one = dominant<T>(s.rows, s.columns);
      if (k == 1) fill<T>(column<T>(one, 1), 0);
      return one;
    });
    const auto b = random<T>(shapes, [](Size s, Index k) { return Size{s.rows, 1 + k}; }, 2);
    const auto tau = steps<T>(shapes);
    const auto codes = info(shapes);
    batched::gels(Queue(device()), a, tau.as_columns(a.columns()), b, codes);
    EXPECT_EQ(values_of(codes), (std::vector{0, 2, 0, 0, 0}));
    EXPECT_TRUE(all_nan<T>(b.now(1)));
    for (const Index k : {0, 2, 4}) {
      const auto image = product<T>(a.before(k), b.now(k).block(0, 0, shapes[k].columns, 1 + k));
      EXPECT_TRUE(near<T>(product<T>(a.before(k), image, Op::adjoint),
                          product<T>(a.before(k), b.before(k), Op::adjoint), 2000))
          << k;
    }
  });
}

TEST_P(MixedBatch, NamesSizesThatDoNotAgree) {
  const Queue queue(device());
  const auto refuses = [](const char* words, const auto& work) {
    EXPECT_TRUE(throws(ErrorCode::invalid_argument, words, work));
  };
  const Shapes shapes{{3, 3}, {2, 2}};
  const auto a = random<double>(shapes, 1);
  const auto wide = random<double>({{3, 3}, {1, 2}}, 1);
  const auto codes = info(shapes);
  const auto tau = steps<double>(shapes);
  refuses("matrix 1 of b has 1 rows, and must have 2", [&] { batched::gesv_nopiv(queue, a, wide, codes); });
  refuses("matrix 1 of a has 2 columns, and must have 1",
          [&] { batched::potrf(queue, Uplo::lower, wide, codes); });
  refuses("matrix 1 of a is wide", [&] { batched::gels(queue, wide, tau.as_columns(3), wide, codes); });
  refuses("matrix 1 of tau has 2 rows", [&] { batched::geqrf<double>(queue, a, tau); });
  refuses("takes only one", [&] { batched::lacpy<double>(queue, Part::whole, a, a); });
  refuses("a block needs a batch of one size", [&] { (void)a.block(0, 0, 1, 1); });

  const auto* pointers = static_cast<double* const*>(a.base());
  const auto sizes = [&](std::vector<int> values) { return BatchSizes(values, device()); };
  refuses("size 1 is -2", [&] { (void)sizes({3, -2}); });
  refuses("rows has 3 sizes", [&] { (void)Batch<double>(pointers, sizes({1, 1, 1}), 1, 1, 2, device()); });
  refuses("ld of matrix 1 is 2",
          [&] { (void)Batch<double>(pointers, sizes({1, 3}), 1, sizes({3, 2}), 2, device()); });
}

}  // namespace
}  // namespace felsic::test
