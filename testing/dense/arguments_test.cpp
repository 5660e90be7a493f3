// Each routine names an illegal argument, and leaves its operands as they were.
#include <cmath>

#include "felsic/auxiliary.hpp"
#include "felsic/blas.hpp"
#include "felsic/convert.hpp"
#include "felsic/lapack.hpp"
#include "testing/dense/cases.hpp"

#define EXPECT_REFUSED(words, call) \
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, words, [&] { (void)(call); }))

namespace felsic::test {
namespace {

class Arguments : public DeviceTest {
 protected:
  using Number = std::complex<double>;

  void SetUp() override {
    DeviceTest::SetUp();
    if (!IsSkipped() && !HasFailure()) memory_ = dominant<Number>(5, 5).to(device());
  }
  void TearDown() override {
    if (memory_.size() > 0) {
      EXPECT_TRUE(same_bits(memory_, dominant<Number>(5, 5))) << "a refused call changed an operand";
    }
    memory_ = {};
    DeviceTest::TearDown();
  }

  [[nodiscard]] View<Number> here(Index rows, Index columns) const {
    return memory_.block(0, 0, rows, columns);
  }
  [[nodiscard]] View<Number> elsewhere(Index rows, Index columns) const {
    return foreign_.block(0, 0, rows, columns);
  }
  [[nodiscard]] Matrix<int> pivots(std::initializer_list<int> rows) const {
    return Vector<int>(rows).to(device());
  }

 private:
  SimulatedGpu other_;
  Matrix<Number> foreign_{5, 5, other_.device()};
  Matrix<Number> memory_;
};
FELSIC_ON_EVERY_DEVICE(Arguments);

TEST_P(Arguments, OfLuAndCholesky) {
  const Queue queue(device());
  const auto a = here(2, 2);
  EXPECT_REFUSED("a is 2 x 3", gesv(queue, here(2, 3), pivots({1, 2}), a));
  EXPECT_REFUSED("pivots is 1 x 1", gesv(queue, a, pivots({1}), a));
  EXPECT_REFUSED("b is 3 x 1", gesv(queue, a, pivots({1, 2}), here(3, 1)));
  EXPECT_REFUSED("b is on", gesv(queue, a, pivots({1, 2}), elsewhere(2, 1)));
  EXPECT_REFUSED("factors is 2 x 3", getri(queue, here(2, 3), pivots({1, 2})));
  EXPECT_REFUSED("pivots is 1 x 1", getri(queue, a, pivots({1})));
  EXPECT_REFUSED("pivots holds 3", getri(queue, a, pivots({1, 3})));
  EXPECT_REFUSED("a is on", getrf_nopiv(queue, elsewhere(2, 2)));
  EXPECT_REFUSED("factors is 2 x 3", getrs_nopiv(queue, Op::none, here(2, 3), a));
  EXPECT_REFUSED("b is 3 x 1", getrs_nopiv(queue, Op::none, a, here(3, 1)));
  EXPECT_REFUSED("a is 2 x 3", sytrf(queue, Uplo::lower, here(2, 3), pivots({1, 2})));
  EXPECT_REFUSED("a is on", hetrf(queue, Uplo::upper, elsewhere(2, 2), pivots({1, 2})));
  EXPECT_REFUSED("pivots is 1 x 1", hetrf(queue, Uplo::lower, a, pivots({1})));
  EXPECT_REFUSED("b is 3 x 1", sytrs(queue, Uplo::lower, a, pivots({1, 2}), here(3, 1)));
  EXPECT_REFUSED("holds 3 in row 1, and must name a row from 1 to 2",
                 sytrs(queue, Uplo::lower, a, pivots({3, 2}), a));
  EXPECT_REFUSED("holds 0 in row 2, and must name a row from 1 to 2",
                 hetrs(queue, Uplo::upper, a, pivots({1, 0}), a));
  EXPECT_REFUSED("holds -1 in row 1, and must name a row from 2 to 2",
                 hetrs(queue, Uplo::lower, a, pivots({-1, -1}), a));
  EXPECT_REFUSED("in both rows of a block", hetrs(queue, Uplo::lower, a, pivots({1, -2}), a));
  EXPECT_REFUSED("in both rows of a block", heinertia(queue, Uplo::upper, a, pivots({1, -1})));
  EXPECT_REFUSED("a is 2 x 3", sytrf_nopiv(queue, Uplo::lower, here(2, 3)));
  EXPECT_REFUSED("b is 3 x 1", hetrs_nopiv(queue, Uplo::lower, a, here(3, 1)));
  EXPECT_REFUSED("factors is 2 x 3", heinertia_nopiv(queue, here(2, 3)));
  EXPECT_REFUSED("a is 2 x 3", potrf(queue, Uplo::lower, here(2, 3)));
  EXPECT_REFUSED("a is on", potrf(queue, Uplo::lower, elsewhere(2, 2)));
  EXPECT_REFUSED("factor is 2 x 3", potrs(queue, Uplo::lower, here(2, 3), a));
  EXPECT_REFUSED("b is 3 x 1", potrs(queue, Uplo::lower, a, here(3, 1)));
  EXPECT_REFUSED("a is 2 x 3", posv(queue, Uplo::lower, here(2, 3), a));
  EXPECT_REFUSED("b is 3 x 1", posv(queue, Uplo::lower, a, here(3, 1)));
  EXPECT_REFUSED("b is on", posv(queue, Uplo::lower, a, elsewhere(2, 1)));
  EXPECT_REFUSED("norm must", gecon(queue, Norm::frobenius, a, 1));
  EXPECT_REFUSED("factors is 2 x 3", gecon(queue, Norm::one, here(2, 3), 1));
  EXPECT_REFUSED("norm_of_a is -1", gecon(queue, Norm::one, a, -1));
  EXPECT_REFUSED("factor is on", pocon(queue, Uplo::lower, elsewhere(2, 2), 1));
  EXPECT_REFUSED("norm_of_a is nan", pocon(queue, Uplo::lower, a, std::nan("")));
}

TEST_P(Arguments, OfQrAndReflectors) {
  const Queue queue(device());
  const auto a = here(4, 2);
  const auto tau = here(2, 1);
  const auto t = here(2, 2);
  EXPECT_REFUSED("tau is 4 x 1", geqrf(queue, a, here(4, 1)));
  EXPECT_REFUSED("tau is on", geqrf(queue, a, elsewhere(2, 1)));
  EXPECT_REFUSED("op is", unmqr(queue, Side::left, Op::transpose, a, tau, a));
  EXPECT_REFUSED("tau has 3", unmqr(queue, Side::left, Op::none, a, here(3, 1), a));
  EXPECT_REFUSED("c is 4 x 2", unmqr(queue, Side::right, Op::none, a, tau, a));
  EXPECT_REFUSED("a is 2 x 4", ungqr(queue, here(2, 4), tau));
  EXPECT_REFUSED("tau is 1 x 2", ungqr(queue, a, here(1, 2)));
  EXPECT_REFUSED("op is", gels(queue, Op::transpose, a, a));
  EXPECT_REFUSED("b is 2 x 1", gels(queue, Op::none, here(2, 4), tau));
  EXPECT_REFUSED("column is 4 x 2", larfg(queue, a, here(1, 1)));
  EXPECT_REFUSED("tau is 2 x 1", larfg(queue, tau, tau));
  EXPECT_REFUSED("v holds 4", larft(queue, Direct::forward, StoreV::rowwise, a, tau, t));
  EXPECT_REFUSED("tau is 3 x 1", larft(queue, Direct::forward, StoreV::columnwise, a, here(3, 1), t));
  EXPECT_REFUSED("t is 4 x 2", larft(queue, Direct::forward, StoreV::columnwise, a, tau, a));
  const auto reflect = [&](Op op, View<Number> v, View<Number> factor, View<Number> c) {
    larfb(queue, Side::left, op, Direct::backward, StoreV::columnwise, v, factor, c);
  };
  EXPECT_REFUSED("op is", reflect(Op::transpose, a, t, a));
  EXPECT_REFUSED("v is on", reflect(Op::none, elsewhere(4, 2), t, a));
  EXPECT_REFUSED("t is 3 x 3", reflect(Op::none, a, here(3, 3), a));
  EXPECT_REFUSED("c is 2 x 2", reflect(Op::none, a, t, t));
}

TEST_P(Arguments, OfAuxiliaryRoutinesAndConversions) {
  const Queue queue(device());
  const auto a = here(2, 3);
  EXPECT_REFUSED("b is 3 x 2", lacpy(queue, Part::whole, a, here(3, 2)));
  EXPECT_REFUSED("a is on", lacpy(queue, Part::whole, elsewhere(2, 3), a));
  EXPECT_REFUSED("a is on", laset(queue, Part::whole, 0, 1, elsewhere(2, 3)));
  EXPECT_REFUSED("b is 2 x 2", geadd(queue, 1, a, 1, here(2, 2)));
  EXPECT_REFUSED("from is 0", lascl(queue, Part::whole, 0, 1, a));
  EXPECT_REFUSED("to is nan", lascl(queue, Part::whole, 1, std::nan(""), a));
  EXPECT_REFUSED("pivots holds 3", laswp(queue, a, pivots({2, 3})));
  EXPECT_REFUSED("pivots holds 0", laswp(queue, a, pivots({0})));
  EXPECT_REFUSED("first_row is 1", laswp(queue, a, pivots({2, 1}), Direct::forward, 1));
  EXPECT_REFUSED("first_row is -1", laswp(queue, a, pivots({2}), Direct::forward, -1));
  EXPECT_REFUSED("b is 2 x 3", transpose(queue, a, a));
  EXPECT_REFUSED("a is 2 x 3", symmetrize(queue, Uplo::lower, a));
  EXPECT_REFUSED("a is on", lange(queue, Norm::one, elsewhere(2, 3)));
  EXPECT_REFUSED("a is 2 x 3", lanhe(queue, Norm::one, Uplo::lower, a));
  const Matrix<std::complex<float>> single(2, 2, device());
  EXPECT_REFUSED("to is 2 x 2", convert(queue, a, single));
  EXPECT_REFUSED("from is on", convert(queue, elsewhere(2, 2), single));
  EXPECT_REFUSED("to is on", convert(queue, single, elsewhere(2, 2)));
}

TEST_P(Arguments, OfTheBlas) {
  const Queue queue(device());
  const auto square = here(2, 2);
  const auto wide = here(2, 3);
  const auto two = here(2, 1);
  const auto three = here(1, 3);
  EXPECT_REFUSED("a is 2 x 3", gemm(queue, Op::adjoint, Op::none, 1, wide, square, 0, square));
  EXPECT_REFUSED("b is 2 x 3", gemm(queue, Op::none, Op::none, 1, wide, wide, 0, square));
  EXPECT_REFUSED("c is on", gemm(queue, Op::none, Op::none, 1, square, square, 0, elsewhere(2, 2)));
  EXPECT_REFUSED("a is 2 x 2", hemm(queue, Side::right, Uplo::lower, 1, square, wide, 0, wide));
  EXPECT_REFUSED("b is 2 x 2", hemm(queue, Side::left, Uplo::lower, 1, square, square, 0, wide));
  EXPECT_REFUSED("op is", herk(queue, Uplo::lower, Op::transpose, 1, square, 0, square));
  EXPECT_REFUSED("a is 2 x 3", herk(queue, Uplo::lower, Op::adjoint, 1, wide, 0, square));
  EXPECT_REFUSED("c is 2 x 3", herk(queue, Uplo::lower, Op::none, 1, wide, 0, wide));
  EXPECT_REFUSED("op is", her2k(queue, Uplo::lower, Op::transpose, 1, square, square, 0, square));
  EXPECT_REFUSED("b is 2 x 2", her2k(queue, Uplo::lower, Op::none, 1, wide, square, 0, square));
  EXPECT_REFUSED("a is 2 x 2", trmm(queue, Side::right, Uplo::lower, Op::none, Diag::unit, 2, square, wide));
  EXPECT_REFUSED("a is 2 x 3", trsm(queue, Side::left, Uplo::lower, Op::none, Diag::unit, 2, wide, wide));
  EXPECT_REFUSED("x has 2", gemv(queue, Op::none, 1, wide, two, 0, two));
  EXPECT_REFUSED("y has 2", gemv(queue, Op::adjoint, 1, wide, two, 0, two));
  EXPECT_REFUSED("a is 2 x 3", hemv(queue, Uplo::lower, 1, wide, two, 0, two));
  EXPECT_REFUSED("y has 3", hemv(queue, Uplo::lower, 1, square, two, 0, three));
  EXPECT_REFUSED("x has 3", ger(queue, 1, three, three, wide));
  EXPECT_REFUSED("op_y is", ger(queue, 1, two, three, wide, Op::none));
  EXPECT_REFUSED("x has 3", trmv(queue, Uplo::lower, Op::none, Diag::unit, square, three));
  EXPECT_REFUSED("a is 2 x 3", trsv(queue, Uplo::lower, Op::none, Diag::unit, wide, two));
  EXPECT_REFUSED("y has 3", axpy(queue, 1, two, three));
  EXPECT_REFUSED("x is 2 x 2", scal(queue, 2, square));
  EXPECT_REFUSED("y is on", swap(queue, two, elsewhere(2, 1)));
  EXPECT_REFUSED("y is 2 x 2", dot(queue, here(4, 1), square));
  EXPECT_REFUSED("op_x is", dot(queue, two, two, Op::none));
  EXPECT_REFUSED("x is 2 x 2", nrm2(queue, square));
  EXPECT_REFUSED("x is on", asum(queue, elsewhere(2, 1)));
  EXPECT_REFUSED("x is 2 x 3", iamax(queue, wide));
}

}  // namespace
}  // namespace felsic::test
