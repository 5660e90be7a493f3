#pragma once

#include <algorithm>

#include "dense/equilibration.hpp"
#include "felsic/solve.hpp"
#include "mixed/factorization/sparse.hpp"
#include "mixed/refinement/system.hpp"
#include "mixed/solver/systems/sparse_analysis.hpp"
#include "sparse/multifrontal/kernels.hpp"

namespace felsic::detail {

/// What the systems of a sparse matrix share. Each holds its own copy of A, or at least of its pattern, and
/// every residual is in double-double, since a sparse product is bound by memory either way.
template <class T>
class SparseSystem : public System<T> {
 public:
  using Matrix = Csr<PublicScalar<T>>;

  explicit SparseSystem(Stream& stream) : stream_(&stream), exponents_(stream), extremes_(stream) {}

  /// Takes a finite A, on the host or on the system's device. `first` is its analysis, if there is one yet.
  virtual void load(const Matrix& a, Hold hold, std::optional<SymbolicFactorization> first) = 0;
  /// The system's copy of A, or of its transpose if A is wide.
  [[nodiscard]] const Matrix& matrix() const { return *matrix_; }
  /// Empty if the system has no analysis of its own.
  [[nodiscard]] virtual std::optional<FactorCost> cost() const { return std::nullopt; }

  [[nodiscard]] RefinementBudget budget() const override { return sparse_budget(this->order()); }

 protected:
  [[nodiscard]] Stream& stream() const { return *stream_; }
  [[nodiscard]] Device device() const { return Device(stream_->backend()); }

  /// Takes the exponents of the rows, and then of the columns.
  void scale(std::span<const int> exponents) {
    const int* both = exponents_.upload(exponents);
    scaled_ = {rows_of(*matrix_), both, both + matrix_->rows()};
    underflows_ = false;
    if (device().is_gpu() || may_underflow(exponent_bound(exponents))) update_extremes(nullptr);
  }

  /// Surveys the scaled entries, and notes whether one underflows. `matched` may be null.
  ScaledExtremes update_extremes(const int* matched) {
    stream().fill_zero(extremes_.array(1), sizeof(ScaledExtremes));
    direct_kernels<Entries<T>>(stream()).survey(stream(), scaled_, matched, extremes_.data());
    const ScaledExtremes extremes = download(stream(), extremes_.data());
    underflows_ = may_underflow(-extremes.below);
    return extremes;
  }

  /// Needs `transpose_`.
  [[nodiscard]] ScaledRows<T> scaled_transpose() const {
    return {rows_of(*transpose_), scaled_.column_exponents, scaled_.row_exponents};
  }

  /// The residuals with the scaled matrix itself, or with its transpose, which is made when first needed.
  void subtract_product(Op op, const ResidualBlocks<T>& blocks) {
    if (op != Op::none && !transpose_)
      transpose_ = std::make_unique<Matrix>(transpose_in(stream(), *matrix_));
    direct_kernels<Entries<T>>(stream()).residual(stream(), op == Op::none ? scaled_ : scaled_transpose(),
                                                  blocks);
  }

  Stream* stream_;
  std::unique_ptr<Matrix> matrix_;
  std::unique_ptr<Matrix> transpose_;
  ScaledRows<T> scaled_;
  bool underflows_ = false;
  FactorizationSlot<T> slot_;

 private:
  /// No scaled entry that is not zero has a lower exponent. These passes vectorize, as a survey does not.
  [[nodiscard]] Index exponent_bound(std::span<const int> exponents) const {
    if (scaled_.entries == 0) return 0;
    return Index{Survey<T>(stream()).exponents(column_at(scaled_.values, scaled_.entries)).front().lowest} +
           std::ranges::min(exponents.first(scaled_.rows)) +
           std::ranges::min(exponents.subspan(scaled_.rows));
  }

  Buffer<int> exponents_;
  Buffer<ScaledExtremes> extremes_;
};

/// For LU, Cholesky or LDLᵀ, or with `Method::automatic` for whichever suits the matrix. Unless the options
/// name a device, factors that do not fit on a GPU are kept on the host.
template <class T>
std::unique_ptr<SparseSystem<T>> make_sparse_square_system(Stream& stream, const Options& options);
/// For least squares and least norm, by SuiteSparseQR.
template <class T>
std::unique_ptr<SparseSystem<T>> make_sparse_augmented_system(Stream& stream, const Options& options);

}  // namespace felsic::detail
