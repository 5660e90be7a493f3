// Every layout of A, B and X gives the right answer.
#include <Eigen/IterativeLinearSolvers>
#include <thread>

#include "testing/eigen/problems.hpp"
#include "testing/support/devices.hpp"

namespace felsic::eigen::testing {
namespace {

template <class MatrixType>
MatrixType stored_as(const Dense<typename MatrixType::Scalar>& a) {
  if constexpr (std::same_as<typename MatrixType::StorageKind, Eigen::Sparse>)
    return a.sparseView();
  else
    return a;
}

template <class MatrixType>
class EigenLayout : public ::testing::Test {};
using Layouts = ::testing::Types<Dense<double>, Eigen::Matrix<Complex, -1, -1, Eigen::RowMajor>, Sparse,
                                 Eigen::SparseMatrix<Complex>,
                                 Eigen::SparseMatrix<Complex, Eigen::RowMajor, std::int64_t>>;
TYPED_TEST_SUITE(EigenLayout, Layouts, );

TYPED_TEST(EigenLayout, SolvesAndGivesTheDeterminant) {
  using T = typename TypeParam::Scalar;
  Dense<T> a = scattered<T>(30, 30);
  auto stored = stored_as<TypeParam>(a);
  Decomposition<TypeParam> solver(stored);
  // The solver has its own copy.
  stored *= 2;
  expect_solves(solver, a);
  EXPECT_EQ(solver.report().method, Method::lu);

  a = Dense<T>::Random(2, 2);
  const T determinant = a(0, 0) * a(1, 1) - a(0, 1) * a(1, 0);
  solver.compute(stored_as<TypeParam>(a));
  EXPECT_LT(std::abs(solver.determinant() - determinant), 1e-14);
  EXPECT_LT(std::abs(solver.signDeterminant() * solver.absDeterminant() - determinant), 1e-14);
  EXPECT_NEAR(solver.logAbsDeterminant(), std::log(std::abs(determinant)), 1e-12);
}

using EigenDevice = test::DeviceTest;
using test::DeviceKind;
FELSIC_ON_EVERY_DEVICE(EigenDevice);

TEST_P(EigenDevice, TakesEigensArraysFromTheHost) {
  const Dense<double> a = scattered<double>(30, 30);
  const Decomposition<Dense<double>> dense(a, {.device = device()});
  const Decomposition<Sparse> sparse(stored_as<Sparse>(a), {.device = device()});
  expect_solves(dense, a);
  expect_solves(sparse, a);
  EXPECT_EQ(dense.report().device, device());
  EXPECT_EQ(sparse.report().device, device());
}

TYPED_TEST(EigenLayout, ReadsOneTriangle) {
  using T = typename TypeParam::Scalar;
  const Dense<T> given = [] {
    Dense<T> a = scattered<T>(30, 30);
    a.diagonal().fill(9);
    return a;
  }();
  const auto stored = stored_as<TypeParam>(given);
  for (const Method method : {Method::cholesky, Method::ldlt}) {
    expect_solves(Decomposition<TypeParam>(stored, {.method = method, .triangle = Uplo::lower}),
                  Dense<T>(given.template selfadjointView<Eigen::Lower>()));
    expect_solves(Decomposition<TypeParam>(stored, {.method = method, .triangle = Uplo::upper}),
                  Dense<T>(given.template selfadjointView<Eigen::Upper>()));
  }
}

TYPED_TEST(EigenLayout, SolvesRectangles) {
  using T = typename TypeParam::Scalar;
  const Dense<T> a = scattered<T>(30, 12);
  const Decomposition<TypeParam> solver(stored_as<TypeParam>(a));
  if (solver.lastErrorMessage().find("FELSIC_GPL") != std::string::npos) GTEST_SKIP() << "no sparse QR";
  EXPECT_EQ(solver.rows(), 30);
  EXPECT_EQ(solver.cols(), 12);
  EXPECT_EQ(solver.rank(), 12);
  const Dense<T> b = Dense<T>::Random(30, 2);
  const Dense<T> x = solver.solve(b);
  const Dense<T> residual = b - a.lazyProduct(x);
  EXPECT_LT(Dense<T>(a.adjoint().lazyProduct(residual)).norm(), 1e-12);
  // The solution of least norm is the one in A's range.
  const Dense<T> least = a.lazyProduct(x);
  EXPECT_TRUE(is_close<T>(solver.adjoint().solve(Dense<T>(a.adjoint().lazyProduct(least))), least));
  EXPECT_EQ(solver.info(), Eigen::Success);
}

TEST(EigenSolve, NamedClassesChooseTheMethodAndTheTriangle) {
  const Dense<double> a{{4, 1}, {2, -3}};
  const LDLT<Sparse, Eigen::Upper> upper(a.sparseView());
  expect_solves(upper, Dense<double>{{4, 1}, {1, -3}});
  EXPECT_EQ(upper.inertia().value_or(Inertia{}).negative, 1);
  EXPECT_EQ(LLT<Dense<double>>(a).info(), Eigen::NumericalIssue);
  EXPECT_NEAR(LLT<Dense<double>>(a.cwiseAbs()).determinant(), 8, 1e-13);
  EXPECT_EQ(QR<Dense<double>>(Dense<double>::Ones(3, 3)).rank(), 1);
  const LU<Dense<double>> lu(a);
  EXPECT_NEAR(lu.rcond(), 14.0 / 30, 0.2);
  EXPECT_TRUE(is_close<double>(lu.inverse(), Dense<double>{{3, 1}, {2, -4}} / 14));
}

TEST(EigenSolve, TakesBlocksAndExpressionsAsA) {
  const Dense<double> wide = scattered<double>(20, 24);
  const Dense<double> a = wide.leftCols(20);
  Decomposition<Dense<double>> dense;
  expect_solves(dense.compute(wide.topLeftCorner(9, 9)), Dense<double>(a.topLeftCorner(9, 9)));
  expect_solves(dense.compute(a.transpose()), Dense<double>(a.transpose()));
  expect_solves(dense.factorize(a + a), Dense<double>(2 * a));
  const Eigen::Map<const Dense<double>, 0, Eigen::Stride<40, 2>> strided(a.data(), 10, 10);
  expect_solves(dense.compute(strided), Dense<double>(strided));

  Sparse stored = a.sparseView();
  Decomposition<Sparse> sparse;
  expect_solves(sparse.compute(stored + stored), Dense<double>(2 * a));
  expect_solves(sparse.factorize(stored.transpose()), Dense<double>(a.transpose()));
  expect_solves(sparse.compute(stored.selfadjointView<Eigen::Lower>()),
                Dense<double>(a.selfadjointView<Eigen::Lower>()));
  Dense<double> shifted = wide;
  shifted.rightCols(20) = a;
  const Sparse stored_shifted = shifted.sparseView();
  expect_solves(sparse.compute(stored_shifted.rightCols(20)), a);
  stored.reserve(Eigen::VectorXi::Constant(20, 3));
  ASSERT_FALSE(stored.isCompressed());
  expect_solves(sparse.compute(stored), a);
}

TEST(EigenSolve, TakesAnyLayoutOfBAndX) {
  const Dense<double> a = scattered<double>(20, 20);
  const Dense<double> x = scattered<double>(20, 40);
  const Dense<double> b = a.lazyProduct(x);
  const Decomposition<Sparse> solver(a.sparseView());
  Eigen::Matrix<double, -1, -1, Eigen::RowMajor> by_rows = b;
  by_rows = solver.solve(by_rows);
  EXPECT_TRUE(is_close<double>(by_rows, x));
  Dense<double> room = Dense<double>::Zero(25, 40);
  room.middleRows(2, 20) = solver.solve(b);
  EXPECT_TRUE(is_close<double>(room.middleRows(2, 20), x));
  EXPECT_EQ(room.topRows(2).norm() + room.bottomRows(3).norm(), 0);
  room.row(0).head(20).transpose() = solver.solve(b.col(1));
  EXPECT_TRUE(is_close<double>(room.row(0).head(20).transpose(), x.col(1)));
  Dense<double> in_place = b;
  in_place = solver.solve(in_place);
  EXPECT_TRUE(is_close(in_place, x));
  EXPECT_TRUE(is_close<double>(2 * solver.solve(solver.solve(a.lazyProduct(b))), 2 * x));
  const Sparse sparse_b = b.sparseView();
  const Sparse sparse_x = solver.solve(sparse_b);
  EXPECT_TRUE(is_close<double>(sparse_x, x));
}

TEST(EigenSolve, SharesMemoryWhereItCan) {
  const Dense<double> a = scattered<double>(6, 6);
  Sparse stored = a.sparseView();
  stored.makeCompressed();
  EXPECT_EQ(detail::rows_of<double>(stored.transpose()).values().data(), stored.valuePtr());
  EXPECT_EQ(detail::stored_view<double>(a.bottomRows(3)).value_or(View<const double>()).data(), &a(3, 0));
  using ByRows = Eigen::SparseMatrix<double, Eigen::RowMajor>;
  ByRows by_rows = stored;
  Decomposition<ByRows> solver;
  expect_solves(solver.compute(by_rows, Hold::borrow), a);
  solver.compute(std::move(by_rows));
  const Decomposition<ByRows> moved = std::move(solver);
  expect_solves(moved, a);
}

TEST(EigenSolve, ServesEigensOwnTypesAndSolvers) {
  const Eigen::Matrix3d a{{4, 1, 0}, {2, 5, 1}, {0, 3, 6}};
  const Eigen::Vector3d x{1, 2, 3};
  EXPECT_TRUE(is_close<double>(LU<Eigen::Matrix3d>(a).solve(a * x), x));
  const Sparse stored = a.sparseView();
  const Eigen::BiCGSTAB<Sparse, LU<Sparse>> iterative(stored);
  EXPECT_TRUE(is_close<double>(iterative.solve(a * x), x));
  EXPECT_EQ(iterative.iterations(), 1);
}

TEST(EigenSolve, FactorizeKeepsTheAnalysis) {
  Dense<double> a = scattered<double>(40, 40);
  Decomposition<Sparse> solver;
  EXPECT_EQ(solver.analyzePattern(a.sparseView()).info(), Eigen::Success);
  solver.factorize(a.sparseView());
  a *= 3;
  expect_solves(solver.factorize(a.sparseView()), a);
  EXPECT_EQ(solver.report().reanalysis, "");
  a.array() += 0.01;
  expect_solves(solver.factorize(a.sparseView()), a);
  EXPECT_NE(solver.report().reanalysis, "");
}

TEST(EigenSolve, TakesAKrylovMethodOrANullSpace) {
  const Dense<double> a = scattered<double>(40, 40);
  const Decomposition<Sparse> iterative(a.sparseView(), {.method = Method::gmres, .tolerance = 1e-14});
  expect_solves(iterative, a);
  EXPECT_EQ(iterative.report().method, Method::gmres);

  // The rows sum to zero, and the columns do not.
  const Dense<double> singular{{1, -1, 0}, {0, 2, -2}, {-3, 0, 3}};
  const Vector<double> ones{1, 1, 1};
  const Decomposition<Sparse> solver(singular.sparseView(), {.null_space = View<const double>(ones)});
  EXPECT_EQ(solver.info(), Eigen::Success) << solver.lastErrorMessage();
  const Dense<double> x{{1}, {2}, {-3}};
  EXPECT_TRUE(is_close<double>(solver.solve(singular.lazyProduct(x)), x));
  EXPECT_EQ(solver.info(), Eigen::Success) << solver.lastErrorMessage();
}

TEST(EigenSolve, ThreadsMayShareASolver) {
  const Dense<double> a = scattered<double>(40, 40);
  const Decomposition<Sparse> solver(a.sparseView());
  const auto solve_many = [&](double value) {
    const Dense<double> x = Dense<double>::Constant(40, 1, value);
    for (int i = 0; i < 50; ++i) EXPECT_TRUE(is_close<double>(solver.solve(a.lazyProduct(x)), x));
  };
  const std::jthread other(solve_many, 1);
  solve_many(2);
}

}  // namespace
}  // namespace felsic::eigen::testing
