#pragma once

#include "dense/products/product.hpp"
#include "dense/survey.hpp"
#include "mixed/factorization/foresight.hpp"

namespace felsic::detail {

/// Begins a single-precision Cholesky in double precision, where A needs that.
///
/// The first pivots of a kernel matrix cancel down to its nugget, which single precision cannot resolve. But
/// the Schur complement of those columns is small and well-conditioned, so single precision can factor that.
/// And L can be stored in single precision throughout, since its condition number is only the root of A's.
template <class High>
class CholeskyLead {
 public:
  using Low = Single<High>;

  CholeskyLead(Stream& stream, const ScaledMatrix<High>& a);

  /// Samples A, and factors as many columns as it needs. A breakdown says to go on by other means.
  std::optional<Breakdown> factor();
  /// 0 if single precision should do for all of A.
  [[nodiscard]] Index columns() const { return l_.columns; }
  /// Writes those columns of L, and beside them the lower triangle of their Schur complement.
  void round_to(Block<Low> factors);

 private:
  /// Factors more columns of `l`, and takes in their pivots.
  std::optional<Breakdown> extend(Block<High> l, Index first);
  /// The lower part of these columns of A, less the products of the columns `done` of L.
  void form_schur_columns(In<High> done, Range columns, Block<High> to);

  Stream* stream_;
  const ScaledMatrix<High>* a_;
  std::unique_ptr<Product<High>> product_;
  Survey<High> survey_;
  Buffer<High> memory_;
  Buffer<High> slab_;
  Block<High> l_;
  double least_pivot_ = 1;
};

}  // namespace felsic::detail
