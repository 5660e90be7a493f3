// What every routine with several steps owes its queue: the same bits however the steps are scheduled, and
// no leak if memory runs out.
#include <vector>

#include "felsic/auxiliary.hpp"
#include "felsic/lapack.hpp"
#include "testing/dense/cases.hpp"

namespace felsic::test {
namespace {

using Number = std::complex<double>;
constexpr Index order = 70;

/// Each overwrites a positive definite A or a uniform B, and returns only when it has.
struct Routine {
  const char* name;
  void (*run)(const Queue& queue, View<Number> a, View<Number> b);
};

View<Number> first_column(View<Number> b) { return column(b, 0); }

const std::vector<Routine> routines{
    {"gesv and getri",
     [](auto& queue, auto a, auto b) {
       const Vector<int> pivots(order, queue.device());
       EXPECT_EQ(gesv(queue, a, pivots, b), 0);
       EXPECT_EQ(getri(queue, a, pivots), 0);
     }},
    {"getrf_nopiv", [](auto& queue, auto a, auto) { EXPECT_EQ(getrf_nopiv(queue, a), 0); }},
    {"getrs_nopiv", [](auto& queue, auto a, auto b) { getrs_nopiv(queue, Op::adjoint, a, b); }},
    {"posv, lower", [](auto& queue, auto a, auto b) { EXPECT_EQ(posv(queue, Uplo::lower, a, b), 0); }},
    {"posv, upper", [](auto& queue, auto a, auto b) { EXPECT_EQ(posv(queue, Uplo::upper, a, b), 0); }},
    {"geqrf", [](auto& queue, auto a, auto b) { geqrf(queue, a, first_column(b)); }},
    {"unmqr",
     [](auto& queue, auto a, auto b) { unmqr(queue, Side::left, Op::none, b, b.block(0, 0, 40, 1), a); }},
    {"ungqr", [](auto& queue, auto a, auto b) { ungqr(queue, b, a.block(30, 0, 40, 1)); }},
    {"gels, tall", [](auto& queue, auto a, auto b) { EXPECT_EQ(gels(queue, Op::none, b, a), 0); }},
    {"gels, wide",
     [](auto& queue, auto a, auto b) { EXPECT_EQ(gels(queue, Op::none, a.block(0, 0, 40, order), b), 0); }},
    {"larfg", [](auto& queue, auto a, auto b) { larfg(queue, first_column(b), a.block(0, 0, 1, 1)); }},
    {"larft",
     [](auto& queue, auto a, auto b) {
       larft(queue, Direct::backward, StoreV::columnwise, b, b.block(0, 0, 40, 1), a.block(0, 0, 40, 40));
     }},
    {"larfb",
     [](auto& queue, auto a, auto b) {
       larfb(queue, Side::right, Op::none, Direct::forward, StoreV::columnwise, b, b.block(0, 0, 40, 40), a);
     }},
    {"transpose in place", [](auto& queue, auto a, auto) { transpose(queue, a, a); }},
    {"gecon, pocon and lanhe",
     [](auto& queue, auto a, auto b) {
       const double norm = lanhe(queue, Norm::one, Uplo::lower, a);
       const Vector<Number> results{norm, gecon(queue, Norm::one, a, norm),
                                    pocon(queue, Uplo::lower, a, norm)};
       copy(queue, results, b.block(0, 0, 3, 1));
     }},
};

/// A beside B.
Matrix<Number> operands() {
  auto both = uniform<Number>(order, order + 40);
  copy(Queue(), positive_definite<Number>(MatrixType::uniform, order), both.block(0, 0, order, order));
  return both;
}

/// The result is fetched through a queue that does not wait for the routine's.
Matrix<Number> outcome(const Routine& routine, View<const Number> given, Device device) {
  const Matrix<Number> both = given.to(device);
  const Queue queue(device);
  routine.run(queue, both.block(0, 0, order, order), both.block(0, order, order, 40));
  Matrix<Number> result(both.rows(), both.columns());
  copy(Queue(device), both, result);
  return result;
}

using Schedules = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Schedules);

TEST_P(Schedules, DoNotChangeTheBits) {
  const Matrix<Number> given = operands();
  for_each_blocking(device(), [&] {
    for (const Routine& routine : routines) {
      SCOPED_TRACE(routine.name);
      const Matrix<Number> first = outcome(routine, given, device());
      EXPECT_FALSE(same_bits(first, given));
      for_each_schedule([&] { EXPECT_TRUE(same_bits(outcome(routine, given, device()), first)); });
    }
  });
}

using FailedAllocations = DeviceTest;
FELSIC_ON_DEVICES(FailedAllocations, DeviceKind::simulated);

TEST_P(FailedAllocations, AreReportedAndLeakNothing) {
  const Matrix<Number> given = operands();
  for (const Routine& routine : routines) {
    for (Index successes = 0;; ++successes) {
      simulated().fail_allocation_after(successes);
      const auto reported =
          throws(ErrorCode::out_of_memory, "memory", [&] { outcome(routine, given, device()); });
      if (!simulated().take_allocation_failure()) break;
      EXPECT_TRUE(reported) << routine.name << ", after " << successes << " allocations";
    }
  }
}

}  // namespace
}  // namespace felsic::test
