// Every rank makes the whole of a small problem, and takes its part. The index arithmetic is ScaLAPACK's own.
#pragma once

#include <array>
#include <iosfwd>
#include <vector>

#include "felsic/mpi.hpp"

namespace felsic::test {

int my_rank();
int rank_count();

/// A grid of the first ranks, with blocks that begin at its last row and column. Or, if it has no rows, runs
/// of sparse rows, which are even or very uneven.
struct Layout {
  int rows = 0;
  int columns = 0;
  int block = 1;
  bool uneven = false;

  [[nodiscard]] bool is_sparse() const { return rows == 0; }
};
std::ostream& operator<<(std::ostream& out, const Layout& layout);

/// Every grid of all the ranks, and one that leaves a rank out.
std::vector<Layout> dense_layouts();
/// Those, and two of sparse rows.
std::vector<Layout> all_layouts();

/// This rank's part of a matrix, with two rows of NaN below it.
template <DoubleScalar T>
class Share {
 public:
  /// `column_block` is the layout's unless it is given.
  Share(const Layout& layout, View<const T> whole, int column_block = 0);

  [[nodiscard]] mpi::BlockCyclic<T> cyclic() { return {padded_.data(), descriptor.data()}; }
  [[nodiscard]] View<T> view() { return padded_.block(0, 0, std::ssize(rows_), std::ssize(columns_)); }
  [[nodiscard]] Csr<T> sparse() const;
  /// Collective. Expects the rows of NaN to be there still.
  [[nodiscard]] Matrix<T> gathered() const;

  std::array<int, 9> descriptor{};

 private:
  Index all_rows_;
  Index all_columns_;
  std::vector<int> rows_;
  std::vector<int> columns_;
  Matrix<T> padded_;
};

/// Either kind of solver, by the layout.
template <DoubleScalar T>
class AnySolver {
 public:
  AnySolver(const Layout& layout, View<const T> a, const Options& options, Part stored = Part::whole);

  /// In place. Expects A unchanged, and the same report on every rank.
  Solution<T> solve(View<const T> b, Op op = Op::none);
  void refactor(View<const T> a);

 private:
  Layout layout_;
  Matrix<T> whole_;
  Share<T> a_;
  std::unique_ptr<mpi::DenseSolver<T>> dense_;
  std::unique_ptr<mpi::SparseSolver<T>> sparse_;
};

}  // namespace felsic::test
