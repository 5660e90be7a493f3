// The steps that make one level of multigrid from the level above it, in double precision.
#pragma once

#include "sparse/formats/assembly.hpp"
#include "sparse/precond/amg/kernels.hpp"

namespace felsic::detail::amg {

template <class T>
using Sparse = Csr<PublicScalar<T>>;

/// How many neighbouring unknowns share their neighbours in most of A, as those of a node do in elasticity.
int find_width(Stream& stream, const Pattern& a);

/// Owns the arrays of `Links`, but for those that it shares with A.
class LinkGraph {
 public:
  template <class T>
  LinkGraph(Stream& stream, const Grid<T>& grid, double strong_share);

  [[nodiscard]] const Links& view() const { return links_; }

 private:
  Buffer<int> offsets_;
  Buffer<int> indices_;
  Buffer<double> strengths_;
  Buffer<double> strongest_;
  Links links_;
};

/// Owns the arrays of `Aggregates`.
class Partition {
 public:
  Partition(Stream& stream, const Links& links);

  [[nodiscard]] const Aggregates& view() const { return aggregates_; }
  /// Whether the aggregates still follow the strong links, for new values.
  [[nodiscard]] bool suits(Stream& stream, const Links& links) const;

 private:
  Buffer<int> of_node_;
  Buffer<int> offsets_;
  Buffer<int> members_;
  Aggregates aggregates_;
};

template <class T>
struct CoarseLevel {
  Sparse<T> prolongator;
  /// Pᴴ.
  Sparse<T> restrictor;
  /// Pᴴ A P.
  Sparse<T> matrix;
  /// The transpose of `Grid::candidates`.
  Matrix<PublicScalar<T>> candidates;
};

template <class T>
CoarseLevel<T> coarsen(Stream& stream, const Grid<T>& grid, const Links& links, const Aggregates& aggregates,
                       Smoothing<T> smoothing);

}  // namespace felsic::detail::amg
