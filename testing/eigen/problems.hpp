// Small problems in Eigen's types, and the judge of their answers.
#pragma once

#include <gtest/gtest.h>

#include <Eigen/Core>

#include "felsic/eigen.hpp"

namespace felsic::eigen::testing {

using Complex = std::complex<double>;
template <class T>
using Dense = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
using Sparse = Eigen::SparseMatrix<double>;

/// A well-conditioned matrix with scattered entries, which is not symmetric even in its pattern.
template <class T>
Dense<T> scattered(Index rows, Index columns) {
  Dense<T> a = Dense<T>::Random(rows, columns);
  for (Index j = 0; j < columns; ++j) {
    for (Index i = 0; i < rows; ++i) a(i, j) = i == j ? a(i, j) + 9.0 : (i + 3 * j) % 7 == 1 ? a(i, j) : 0;
  }
  return a;
}

template <class T>
::testing::AssertionResult is_close(const Dense<T>& x, const Dense<T>& expected, double tolerance = 1e-12) {
  if (x.rows() == expected.rows() && x.cols() == expected.cols() && x.isApprox(expected, tolerance))
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "X is\n" << x << "\nand should be\n" << expected;
}

/// Checks the solves with a square A, its transpose and its adjoint.
template <class Decomposed, class T>
void expect_solves(const Decomposed& solver, const Dense<T>& a) {
  ASSERT_EQ(solver.info(), Eigen::Success) << solver.lastErrorMessage();
  const Dense<T> x = Dense<T>::Random(a.cols(), 2);
  EXPECT_TRUE(is_close<T>(solver.solve(Dense<T>(a.lazyProduct(x))), x));
  EXPECT_TRUE(is_close<T>(solver.transpose().solve(Dense<T>(a.transpose().lazyProduct(x))), x));
  EXPECT_TRUE(is_close<T>(solver.adjoint().solve(Dense<T>(a.adjoint().lazyProduct(x))), x));
  EXPECT_EQ(solver.info(), Eigen::Success) << solver.lastErrorMessage();
}

}  // namespace felsic::eigen::testing
