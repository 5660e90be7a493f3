// `Solver` runs the Krylov methods as it runs the direct ones.
#include "felsic/felsic.hpp"
#include "testing/sparse/direct_checks.hpp"
#include "testing/support/algebra.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

Entries under(Op op, Entries a) {
  for (Entry& entry : a.list) {
    if (op != Op::none) std::swap(entry.row, entry.column);
    if (op == Op::adjoint) entry.value = std::conj(entry.value);
  }
  return a;
}

/// Expects the solver to meet the Krylov methods' default tolerance for op(A).
template <DoubleScalar T>
Solution<T> expect_iterated(Solver<T>& solver, const Entries& a, Op op = Op::none) {
  const Matrix<T> b = uniform<T>(a.rows, 2);
  Matrix<T> x(a.rows, 2);
  Report report = solver.solve(b, x, op);
  EXPECT_TRUE(report.solved()) << report.reason;
  EXPECT_EQ(info(report.method).family, Family::krylov);
  EXPECT_LE(true_residual<T>(under(op, a), x, b), 1e-10);
  return {std::move(x), std::move(report)};
}

using OneSolver = DeviceTest;
FELSIC_ON_EVERY_DEVICE(OneSolver);

TEST_P(OneSolver, EveryMethodTakesEveryOpAndARefactor) {
  in_double_precisions([&]<class T> {
    for (const MethodInfo& method : methods()) {
      SCOPED_TRACE(method.name);
      const bool needs_symmetry = method.needs_hermitian || method.value == Method::ldlt;
      const Grid grid{.points = {6, 5, 1}, .drift = needs_symmetry ? 0.0 : 1.0};
      const Entries first = on_grid(grid);
      const Entries second = permuted(times(3, first));
      Solver<T> solver(as_csr<T>(first, device()), {.device = device(), .method = method.value});
      for (const Entries& a : {first, second}) {
        const Matrix<T> b = uniform<T>(a.rows, 1);
        const Matrix<T> x(a.rows, 1);
        for (const Op op : all_ops) {
          const Report report = solver.solve(b, x, op);
          EXPECT_TRUE(report.solved() &&
                      (report.method == method.value || method.value == Method::automatic));
          EXPECT_LE(true_residual<T>(under(op, a), x, b), method.family == Family::krylov ? 1e-10 : 1e-14);
        }
        solver.refactor(as_csr<T>(second, device()));
      }
    }
  });
}

TEST_P(OneSolver, ADenseMatrixIsIteratedAsItsNonzerosAre) {
  in_double_precisions([&]<class T> {
    const Entries a = on_grid({.points = {6, 5, 1}, .drift = 1});
    const Options options{.device = device(), .krylov = {.preconditioner = Preconditioner::ilu0}};
    Solver<T> sparse(as_csr<T>(a, device()), options);
    const Solution<T> expected = expect_iterated(sparse, a);
    const Matrix<T> transpose = as_dense<T>(under(Op::transpose, a)).to(device());
    Solver<T> dense(ByRows<T>(transpose), options);
    EXPECT_TRUE(same_bits<T>(expect_iterated(dense, a).x, expected.x));
    dense.refactor(as_dense<T>(a));
    EXPECT_TRUE(same_bits<T>(expect_iterated(dense, a).x, expected.x));
    EXPECT_TRUE(throws(ErrorCode::invalid_argument, "made from a dense matrix, and A is sparse",
                       [&] { dense.refactor(as_csr<T>(a, device())); }));
  });
}

TEST_P(OneSolver, ACopiedMatrixMayChangeAtOnce) {
  const Entries a = on_grid({.points = {6, 5, 1}});
  const Matrix<double> dense = as_dense<double>(a).to(device());
  const Csr<double> owner = as_csr<double>(a, device());
  const Matrix<double> values = owner.values().to(device());
  Solver<double> direct(dense, {.device = device()}, Hold::copy);
  Solver<double> krylov(
      Csr<double>(a.rows, a.rows, owner.offsets(), owner.indices(), View<const double>(values)),
      {.device = device(), .method = Method::cg});
  copy<double>(Queue(device()), uniform<double>(a.rows, a.rows), dense);
  copy<double>(Queue(device()), uniform<double>(values.rows(), 1), values);
  const Matrix<double> b = uniform<double>(a.rows, 1);
  const Matrix<double> x(a.rows, 1);
  EXPECT_TRUE(truly_solved<double>(direct.solve(b, x), as_dense<double>(a), x, b));
  (void)expect_iterated(krylov, a);
}

TEST_P(OneSolver, BorrowedArraysMayHoldAnotherPatternAtARefactor) {
  const Entries first = on_grid({.points = {6, 5, 1}, .drift = 1});
  const Entries second = permuted(first);
  const Csr<double> old_arrays = as_csr<double>(first, device());
  const Csr<double> new_arrays = as_csr<double>(second, device());
  const Matrix<int> offsets = old_arrays.offsets().to(device());
  const Matrix<int> indices = old_arrays.indices().to(device());
  const auto borrowing = [&](const Csr<double>& a) {
    return Csr<double>(a.rows(), a.rows(), View<const int>(offsets), View<const int>(indices), a.values());
  };
  const Options options{.device = device(), .method = Method::gmres};
  Solver<double> solver(borrowing(old_arrays), options, Hold::borrow);
  copy<int>(Queue(device()), new_arrays.offsets(), offsets);
  copy<int>(Queue(device()), new_arrays.indices(), indices);
  solver.refactor(borrowing(new_arrays), Hold::borrow);
  Solver<double> fresh(new_arrays, options);
  EXPECT_TRUE(same_bits<double>(expect_iterated(solver, second).x, expect_iterated(fresh, second).x));
}

TEST_P(OneSolver, TakesAnOperatorAndAnotherInItsPlace) {
  const auto as_operator = [&](const Entries& a) {
    return Operator<double>{
        .in_double = [matrix = as_csr<double>(a, device())](const Queue& queue, auto from, auto to) {
          multiply<double>(queue, 1, matrix, from, 0, to);
        }};
  };
  const Entries a = on_grid({.points = {6, 5, 1}});
  Solver<double> solver(a.rows, as_operator(a), {.device = device()});
  (void)expect_iterated(solver, a);
  solver.refactor(as_operator(times(2, a)));
  (void)expect_iterated(solver, times(2, a));
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, "lu needs a matrix",
                     [&] { Solver<double>(a.rows, as_operator(a), {.method = Method::lu}); }));
  const Options with_complex{
      .krylov = {.own_preconditioner = Operator<std::complex<double>>{copy<std::complex<double>>}}};
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, "own_preconditioner is complex, and A is real",
                     [&] { Solver<double>(a.rows, as_operator(a), with_complex); }));
}

TEST(OneSolverMemory, FactorsThatFitNowhereGiveWayToIteration) {
  SimulatedGpu small(6 << 20);
  const Entries a = on_grid({.points = {16, 16, 16}, .drift = 1});
  const Csr<double> matrix = as_csr<double>(a, Device::cpu());
  Solver<double> solver(matrix, mixed_on(small.device()));
  EXPECT_TRUE(expect_iterated(solver, a).report.remedy.starts_with(
      "iterated in place of factoring (out of memory: the factors"));

  // The next matrix gets its own try at factors.
  const Entries thin = diagonal(std::vector<double>(a.rows, 3));
  solver.refactor(as_csr<double>(thin, Device::cpu()));
  const Report factored = expect_answers(solver, thin);
  EXPECT_EQ(factored.method, Method::cholesky);
  EXPECT_EQ(factored.remedy, "");

  const Options forward{.device = small.device(), .accuracy = Accuracy::forward};
  EXPECT_TRUE(throws(ErrorCode::out_of_memory, "the factors", [&] { Solver<double>(matrix, forward); }));
}

TEST(OneSolverMemory, AfterAFailedIterationTheFactorsAreTriedAgain) {
  SimulatedGpu gpu(1 << 30);
  const Entries a = shooting(100);
  const Matrix<double> b = uniform<double>(a.rows, 1);
  const Matrix<double> x(a.rows, 1);
  const Csr<double> matrix = as_csr<double>(a, Device::cpu());
  gpu.fail_allocation_after(0);
  Solver<double> solver(matrix, {.device = gpu.device()});
  ASSERT_TRUE(gpu.take_allocation_failure());
  const Report iterated = solver.solve(b, x);
  EXPECT_EQ(iterated.status, Status::not_converged);
  EXPECT_TRUE(iterated.remedy.starts_with("iterated in place of factoring")) << iterated.remedy;
  EXPECT_EQ(expect_answers(solver, a).method, Method::lu);
}

}  // namespace
}  // namespace felsic::test
