// Square systems that are spread over the ranks of an MPI communicator, on CPUs. They need the library
// felsic_mpi, and docs/mpi.md is their manual.
//
// Every constructor, member and destructor here is collective. Each rank gets the same report, and if one
// rank fails all throw the same `Error`.
#pragma once

#include <mpi.h>

#include "felsic/solve.hpp"

namespace felsic::mpi {

/// This rank's array of a ScaLAPACK matrix, and the nine integers that describe it. A rank that is outside
/// the matrix's grid gives a descriptor whose context is -1.
template <class T>
struct BlockCyclic {
  T* values;
  const int* descriptor;

  operator BlockCyclic<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {values, descriptor};
  }
};

/// LU or Cholesky by ScaLAPACK. It borrows A, which with its grid must stay alive and unchanged until
/// `refactor`.
template <DoubleScalar T>
class FELSIC_API DenseSolver {
 public:
  /// The communicator holds all of A's grid, and A's blocks are square. If only one triangle is `stored`, A
  /// is Hermitian, and is copied.
  DenseSolver(MPI_Comm communicator, BlockCyclic<const T> a, const Options& options = {},
              Part stored = Part::whole);
  DenseSolver(DenseSolver&&) noexcept;
  DenseSolver& operator=(DenseSolver&&) noexcept;
  ~DenseSolver();

  /// As `Solver::solve`. B and X may have any blocks and grids.
  Report solve(BlockCyclic<const T> b, BlockCyclic<T> x, Op op = Op::none);
  void refactor(BlockCyclic<const T> a, Part stored = Part::whole);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// LU by MUMPS, or its LDLᵀ for a matrix that equals its transpose, or its Cholesky for a real one. Each rank
/// has a run of the rows of A, B and X, of any length, which follows that of the rank before. The columns are
/// numbered as in the whole of A, which is copied.
template <DoubleScalar T>
class FELSIC_API SparseSolver {
 public:
  SparseSolver(MPI_Comm communicator, const Csr<T>& rows, const Options& options = {});
  SparseSolver(SparseSolver&&) noexcept;
  SparseSolver& operator=(SparseSolver&&) noexcept;
  ~SparseSolver();

  /// As `Solver::solve`.
  Report solve(View<const T> b, View<T> x, Op op = Op::none);
  /// Keeps the analysis if every rank's pattern is as it was.
  void refactor(const Csr<T>& rows);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace felsic::mpi
