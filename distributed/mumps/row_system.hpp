#pragma once

#include "distributed/comm/halo.hpp"
#include "distributed/distributed_system.hpp"
#include "distributed/mumps/mumps.hpp"
#include "sparse/formats/assembly.hpp"

namespace felsic::detail {

/// A sparse matrix of which each rank has a run of rows. It also keeps the same run of the transpose's, so
/// that whatever concerns a column is found on one rank.
template <class T>
class RowSystem final : public DistributedSystem<T> {
  using Base = DistributedSystem<T>;
  using Base::owners_, Base::stream, Base::team;
  using Matrix = Csr<PublicScalar<T>>;

 public:
  using Base::Base;

  /// Copies the rows. MUMPS's analysis is kept if every rank's pattern is as it was.
  void load(const Matrix& mine);
  void discard_factors() override { mumps_.reset(); }

  [[nodiscard]] RefinementBudget budget() const override { return sparse_budget(this->order()); }
  void compute_residuals(Op op, const ResidualBlocks<T>& blocks, ResidualKind kind) override;
  [[nodiscard]] Attempt first_attempt(const WorkingPrecision& precision) const override {
    return {.method = this->method(), .precision = precision, .engine = Engine::mumps};
  }
  [[nodiscard]] Candidates candidates() const override {
    Candidates left = Base::candidates();
    left.strict_engine = Engine::mumps;
    return left;
  }
  void describe(const Attempt& attempt, const std::optional<FactorInfo>& factors,
                Report& report) const override;

 private:
  /// A run of rows. Its column indices are renumbered to count only the columns that it uses, whose values
  /// the halo fetches.
  struct Rows {
    Rows(const Team& team, const Axis& owners, Matrix given);

    void scale(std::span<const int> of_rows, std::span<const int> of_columns);
    [[nodiscard]] ScaledRows<T> scaled() const;
    /// Of each row, with each column scaled by its exponent unless those are null.
    [[nodiscard]] std::vector<ExponentRange> ranges(const int* exponents) const;

    Matrix matrix;
    std::vector<int> columns;
    std::vector<int> indices;
    Halo halo;
    std::vector<int> row_exponents;
    std::vector<int> column_exponents;
  };

  std::vector<ExponentRange> row_ranges() override { return a_->ranges(nullptr); }
  std::vector<ExponentRange> column_ranges(std::span<const int> row_exponents) override {
    return transpose_->ranges(transpose_->halo.fetch(row_exponents).data());
  }
  std::vector<T> diagonal() override;
  void scale(std::span<const int> row_exponents, std::span<const int> column_exponents) override {
    a_->scale(row_exponents, column_exponents);
    transpose_->scale(column_exponents, row_exponents);
    scaled_ = a_->scaled();
  }
  std::string asymmetry() override;
  [[nodiscard]] bool has_cholesky() const override { return !is_complex<T>; }
  [[nodiscard]] bool has_ldlt() const override { return true; }
  std::optional<FactorCost> predict_cost() override;
  Mumps<T>& engine_for(const Attempt& attempt) override;
  void prepare_engine(const Attempt& attempt) override { engine_for(attempt); }
  [[nodiscard]] MatrixTraits traits() const override {
    return {MatrixForm::sparse, this->order(), this->order()};
  }

  [[nodiscard]] Matrix rows_of_transpose(const Matrix& mine) const;

  std::unique_ptr<Rows> a_;
  std::unique_ptr<Rows> transpose_;
  /// The view of `a_` that MUMPS reads.
  ScaledRows<T> scaled_;
  std::unique_ptr<Mumps<T>> mumps_;
  Attempt made_for_;
  std::string reanalysis_;
};

}  // namespace felsic::detail
