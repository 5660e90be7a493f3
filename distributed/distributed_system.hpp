#pragma once

#include "dense/survey.hpp"
#include "distributed/comm/spread.hpp"
#include "felsic/solve.hpp"
#include "mixed/refinement/system.hpp"
#include "mixed/solver/resolve.hpp"

namespace felsic::detail {

/// What the systems of a dense and of a sparse matrix over MPI share: the choice of method, and the scales.
/// Each rank holds a run of the rows of every vector. Whatever touches A or its factors is collective.
template <class T>
class DistributedSystem : public System<T> {
 public:
  DistributedSystem(const Team& team, Stream& stream, Options options)
      : team_(&team), stream_(&stream), options_(std::move(options)) {}

  /// Scales the matrix that was loaded last, and does what else comes before factoring. Returns the first
  /// attempt's precision.
  WorkingPrecision analyse();
  /// After a failure, which may have left the ranks' factors at different stages.
  virtual void discard_factors() = 0;

  [[nodiscard]] const Axis& owners() const { return owners_; }
  [[nodiscard]] Index order() const override { return owners_.size(); }
  [[nodiscard]] Range rows() const override {
    return {owners_.global(0), owners_.global(0) + owners_.count()};
  }
  [[nodiscard]] const Reductions& reductions() const override { return *team_; }
  [[nodiscard]] Scales scales() const override {
    return {row_exponents_.data(), column_exponents_.data(), underflows_};
  }
  [[nodiscard]] ProblemMap map_for(Op op) const override { return square_map(op, owners_.count()); }

  [[nodiscard]] Candidates candidates() const override {
    Candidates left{.general_method = general_method(options_.method)};
    // A matrix that was taken for Cholesky is symmetric, even if it is not definite.
    if (left.general_method && has_ldlt() && method() == Method::cholesky) left.general_method = Method::ldlt;
    return left;
  }
  std::optional<Breakdown> prepare(const Attempt& attempt) final;
  Factorization<T>& make_factorization(const Attempt& attempt) final {
    return order() == 0 ? empty_ : engine_for(attempt);
  }

 protected:
  [[nodiscard]] const Team& team() const { return *team_; }
  [[nodiscard]] Stream& stream() const { return *stream_; }
  /// The method that A is scaled for.
  [[nodiscard]] Method method() const { return chosen_.method; }

  // These take and give a value for each of this rank's rows of a vector.
  virtual std::vector<ExponentRange> row_ranges() = 0;
  virtual std::vector<ExponentRange> column_ranges(std::span<const int> row_exponents) = 0;
  virtual std::vector<T> diagonal() = 0;
  virtual void scale(std::span<const int> row_exponents, std::span<const int> column_exponents) = 0;

  /// The name of a place where A lacks the symmetry that the engine can use, or nothing; the same on every
  /// rank. ScaLAPACK needs a Hermitian matrix, and MUMPS one that equals its transpose.
  virtual std::string asymmetry() = 0;
  [[nodiscard]] virtual bool has_cholesky() const { return true; }
  [[nodiscard]] virtual bool has_ldlt() const { return false; }
  /// For a sparse matrix, by an analysis of the engine's.
  virtual std::optional<FactorCost> predict_cost() { return std::nullopt; }
  /// The engine's factorization of the scaled matrix, which is not empty.
  virtual Factorization<T>& engine_for(const Attempt& attempt) = 0;
  /// Does now what `engine_for` would do first, so that its time counts as analysis.
  virtual void prepare_engine(const Attempt& /*attempt*/) {}
  /// Of A's form and size.
  [[nodiscard]] virtual MatrixTraits traits() const = 0;

  Axis owners_;

 private:
  /// Neither engine takes a matrix of order 0.
  struct EmptyFactorization final : Factorization<T> {
    std::optional<Breakdown> factor() override { return std::nullopt; }
    void solve(Op /*op*/, In<T> /*r*/, Block<T> /*dx*/) override {}
    [[nodiscard]] FactorInfo info() const override { return {}; }
  };

  /// Throws if the method that the caller named cannot take A. For Cholesky it leaves A scaled.
  SquareMethod choose_method();
  /// Scales A symmetrically, and returns any sign that it is not positive definite.
  std::optional<Breakdown> scale_for_cholesky();
  void scale_for_general_method(Method method, const std::vector<ExponentRange>& rows);
  // Both set the exponents, and return the ranges of the columns with the rows scaled.
  std::vector<ExponentRange> find_unsymmetric_scales(const std::vector<ExponentRange>& rows);
  std::vector<ExponentRange> find_symmetric_scales();
  void adopt_scales(const std::vector<ExponentRange>& columns);
  /// The first row of the whole matrix for which `is_bad(local row)` holds, or else the order.
  [[nodiscard]] Index first_row(const std::function<bool(Index)>& is_bad) const;

  const Team* team_;
  Stream* stream_;
  Options options_;
  SquareMethod chosen_{Method::lu};
  std::vector<int> row_exponents_;
  std::vector<int> column_exponents_;
  bool underflows_ = false;
  EmptyFactorization empty_;
};

}  // namespace felsic::detail
