// A failure shows in `info`, and leaves no X that could pass for an answer.
#include "testing/eigen/problems.hpp"

namespace felsic::eigen::testing {
namespace {

template <class Decomposed>
void expect_failure(const Decomposed& solver, const Dense<double>& b, Eigen::ComputationInfo info) {
  const Dense<double> x = solver.solve(b);
  EXPECT_TRUE(x.array().isNaN().all()) << x;
  EXPECT_EQ(solver.info(), info);
  EXPECT_NE(solver.lastErrorMessage(), "");
}

TEST(EigenFailure, SingularMatrix) {
  const Dense<double> a{{1, 2}, {3, 6}};
  Decomposition<Sparse> sparse(a.sparseView());
  const Decomposition<Dense<double>> dense(a);
  EXPECT_EQ(sparse.info(), Eigen::NumericalIssue);
  EXPECT_EQ(dense.info(), Eigen::NumericalIssue);
  expect_failure(sparse, Dense<double>::Ones(2, 1), Eigen::NumericalIssue);
  expect_failure(dense, Dense<double>::Ones(2, 1), Eigen::NumericalIssue);
  // Here nothing asks before the solve does.
  expect_failure(Decomposition<Dense<double>>(a), Dense<double>::Ones(2, 1), Eigen::NumericalIssue);
  EXPECT_LT(dense.absDeterminant(), 1e-14);
  const Dense<double> regular{{1, 2}, {3, 7}};
  expect_solves(sparse.factorize(regular.sparseView()), regular);
  EXPECT_EQ(sparse.compute(Sparse(3, 3)).info(), Eigen::NumericalIssue);
}

TEST(EigenFailure, IndefiniteMatrixForCholesky) {
  const Dense<double> a{{1, 2}, {2, 1}};
  const Decomposition<Sparse> solver(a.sparseView(), {.method = Method::cholesky});
  EXPECT_EQ(solver.info(), Eigen::NumericalIssue);
  expect_failure(solver, Dense<double>::Ones(2, 1), Eigen::NumericalIssue);
  EXPECT_EQ(solver.report().status, Status::not_positive_definite);
}

TEST(EigenFailure, BadMatrixDoesNotLeaveTheLastFactors) {
  Dense<double> a = scattered<double>(5, 5);
  Decomposition<Sparse> solver(a.sparseView());
  a(2, 2) = std::nan("");
  EXPECT_EQ(solver.factorize(a.sparseView()).info(), Eigen::InvalidInput);
  expect_failure(solver, Dense<double>::Ones(5, 1), Eigen::InvalidInput);
  EXPECT_TRUE(std::isnan(solver.determinant()));
  a(2, 2) = 9;
  expect_solves(solver.factorize(a.sparseView()), a);
}

TEST(EigenFailure, BadRightHandSide) {
  const Dense<double> a = scattered<double>(5, 5);
  const Decomposition<Sparse> solver(a.sparseView());
  expect_failure(solver, Dense<double>::Ones(4, 1), Eigen::InvalidInput);
  expect_failure(solver, Dense<double>::Constant(5, 1, std::nan("")), Eigen::InvalidInput);
  EXPECT_TRUE(is_close<double>(solver.solve(a), Dense<double>::Identity(5, 5)));
  EXPECT_EQ(solver.info(), Eigen::Success);

  // A later panel's success must not hide the first one's failure.
  Sparse b(5, 70);
  b.insert(0, 0) = std::nan("");
  const Sparse x = solver.solve(b);
  EXPECT_TRUE(std::isnan(x.coeff(0, 0)));
  EXPECT_EQ(solver.info(), Eigen::InvalidInput);
}

TEST(EigenFailure, SolveBeforeFactorize) {
  Decomposition<Sparse> solver;
  EXPECT_EQ(solver.info(), Eigen::InvalidInput);
  expect_failure(solver.analyzePattern(Sparse(3, 3)), Dense<double>::Ones(3, 1), Eigen::InvalidInput);
}

TEST(EigenFailure, UnsuitableOptionsAndCalls) {
  const Dense<double> a = scattered<double>(6, 4);
  Decomposition<Dense<double>> solver(a, {.method = Method::lu});
  expect_failure(solver, Dense<double>::Ones(6, 1), Eigen::InvalidInput);
  EXPECT_EQ(solver.setOptions({}).compute(a).info(), Eigen::Success);
  EXPECT_TRUE(std::isnan(solver.determinant()));
  EXPECT_EQ(solver.info(), Eigen::InvalidInput);
  EXPECT_EQ(solver.setOptions({.krylov = {.use_guess = true}}).compute(a.topRows(4)).info(),
            Eigen::InvalidInput);
}

TEST(EigenFailure, WideIndexDoesNotWrapAround) {
  const std::array<std::int64_t, 3> offsets{0, 1, 2};
  const std::array<std::int64_t, 2> indices{0, (std::int64_t{1} << 32) + 1};
  const std::array<double, 2> values{1, 1};
  const Eigen::Map<const Eigen::SparseMatrix<double, Eigen::ColMajor, std::int64_t>> a(
      2, 2, 2, offsets.data(), indices.data(), values.data());
  EXPECT_EQ(Decomposition<Sparse>(a).info(), Eigen::InvalidInput);
}

TEST(EigenFailure, IterationLimitKeepsTheBestX) {
  const Dense<double> a = scattered<double>(40, 40);
  const Decomposition<Sparse> solver(
      a.sparseView(),
      {.method = Method::gmres, .max_iterations = 2, .krylov = {.preconditioner = Preconditioner::none}});
  EXPECT_TRUE(is_close<double>(solver.solve(a.col(0)), Dense<double>::Identity(40, 1), 0.1));
  EXPECT_EQ(solver.info(), Eigen::NoConvergence);
}

TEST(EigenFailure, EmptySystemIsNoFailure) {
  const Decomposition<Sparse> sparse(Sparse(0, 0));
  const Decomposition<Dense<double>> dense(Dense<double>(0, 0));
  EXPECT_EQ(Dense<double>(sparse.solve(Dense<double>(0, 2))).cols(), 2);
  EXPECT_EQ(Dense<double>(dense.solve(Dense<double>(0, 2))).cols(), 2);
  EXPECT_EQ(sparse.info(), Eigen::Success);
  EXPECT_EQ(dense.info(), Eigen::Success);
}

}  // namespace
}  // namespace felsic::eigen::testing
