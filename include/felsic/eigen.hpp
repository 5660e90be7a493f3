// Felsic's solvers with Eigen's interface (docs/integrations.md). felsic.hpp leaves this header out, so
// that only the programs that include it need Eigen 3.4.
#pragma once

#include "felsic/eigen/decomposition.hpp"

namespace felsic::eigen {

// Each takes a dense or a sparse `MatrixType`.

template <class MatrixType>
using LU = Decomposition<MatrixType, Method::lu>;

/// Cholesky's factorization, of a positive definite matrix of which one triangle is read.
template <class MatrixType, int UpLo = Eigen::Lower>
using LLT = Decomposition<MatrixType, Method::cholesky, UpLo>;

/// For a Hermitian matrix that may be indefinite, of which one triangle is read.
template <class MatrixType, int UpLo = Eigen::Lower>
using LDLT = Decomposition<MatrixType, Method::ldlt, UpLo>;

/// Gives the least-squares solution of least norm, for any shape and rank.
template <class MatrixType>
using QR = Decomposition<MatrixType, Method::qr>;

}  // namespace felsic::eigen
