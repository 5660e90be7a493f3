// The CPU's kernels must give the same results, up to rounding, when they cut a call into pieces.
#include "felsic/blas.hpp"
#include "felsic/lapack.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/matrices.hpp"
#include "testing/support/scoped_calls.hpp"

namespace felsic::test {
namespace {

constexpr Index n = 45;
constexpr std::array every_op{Op::none, Op::transpose, Op::adjoint};

/// `work` overwrites its argument, which begins as `start`.
template <class T>
void expect_same_in_pieces(const Matrix<T>& start, const std::function<void(View<T>)>& work) {
  Matrix<T> whole = start.to(Device::cpu());
  work(whole);
  const ScopedShortCalls short_calls(7);
  Matrix<T> in_pieces = start.to(Device::cpu());
  work(in_pieces);
  EXPECT_TRUE(near<T>(in_pieces, whole, 10 * n));
}

TEST(LongCalls, Gemm) {
  in_four_precisions([]<class T> {
    const auto a = uniform<T>(n, n, 2);
    const auto b = uniform<T>(n, n, 3);
    for (const Op left : every_op) {
      for (const Op right : every_op)
        expect_same_in_pieces<T>(uniform<T>(n, n),
                                 [&](View<T> c) { gemm<T>(Queue(), left, right, 2, a, b, -3, c); });
    }
  });
}

TEST(LongCalls, Herk) {
  in_four_precisions([]<class T> {
    for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
      for (const Op op : {Op::none, Op::adjoint}) {
        const auto a = op == Op::none ? uniform<T>(n, 20, 2) : uniform<T>(20, n, 2);
        expect_same_in_pieces<T>(uniform<T>(n, n),
                                 [&](View<T> c) { herk<T>(Queue(), uplo, op, 2, a, -3, c); });
      }
    }
  });
}

TEST(LongCalls, Trsm) {
  in_four_precisions([]<class T> {
    const auto a = dominant<T>(n, n);
    for (const Side side : {Side::left, Side::right}) {
      for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
        for (const Op op : every_op) {
          expect_same_in_pieces<T>(uniform<T>(n, n), [&](View<T> b) {
            trsm<T>(Queue(), side, uplo, op, Diag::non_unit, 2, a, b);
          });
        }
      }
    }
  });
}

TEST(LongCalls, Getrf) {
  in_double_precisions([]<class T> {
    for (const Index columns : {n / 2, n, 2 * n}) {
      Vector<int> pivots(std::min(n, columns));
      expect_same_in_pieces<T>(uniform<T>(n, columns),
                               [&](View<T> a) { EXPECT_EQ(getrf<T>(Queue(), a, pivots), 0); });
    }
  });
}

TEST(LongCalls, Potrf) {
  in_four_precisions([]<class T> {
    Matrix<T> a = product<T>(dominant<T>(n, n), dominant<T>(n, n), Op::adjoint);
    for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
      expect_same_in_pieces<T>(a, [&](View<T> l) { EXPECT_EQ(potrf<T>(Queue(), uplo, l), 0); });
      const ScopedShortCalls short_calls(7);
      for (const Index failing : {Index{0}, n / 3, n - 1}) {
        Matrix<T> indefinite = a.to(Device::cpu());
        indefinite(failing, failing) = -1;
        EXPECT_EQ(potrf<T>(Queue(), uplo, indefinite), failing + 1);
      }
    }
  });
}

}  // namespace
}  // namespace felsic::test
