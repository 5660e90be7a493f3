#pragma once

#include "dense/pivot_list.hpp"
#include "dense/products/product.hpp"
#include "sparse/multifrontal/host/subtrees.hpp"
#include "sparse/multifrontal/kernels.hpp"
#include "sparse/multifrontal/schedule.hpp"
#include "sparse/multifrontal/tree_sweeps.hpp"

namespace felsic::detail {

/// The multifrontal Cholesky, LDLᵀ or LU factorization of a sparse matrix, in precision T. It can be repeated
/// for any values in the pattern that the assembly tree was built for.
template <class T>
class Multifrontal {
 public:
  /// Allocates all that `factor` needs.
  Multifrontal(Stream& stream, const AssemblyTree& tree, Plan plan, Arithmetic products);

  /// An estimate of the bytes that the constructor and a solve with one right-hand side allocate.
  static double bytes_for(const AssemblyTree& tree, const Plan& plan, const Tuning& tuning);

  /// Factors the scaled matrix plus `shift` times the identity, and waits for the stream. It has succeeded
  /// unless `not_positive` is set.
  FrontOutcome factor(const ScaledRows<Double<T>>& a, double shift = 0);
  /// B = A⁻¹ B; or if `transposed`, which is for LU only, B = A⁻ᵀ B. B's rows must be permuted by `row_order`
  /// on entry, and are permuted by `column_order` on return. A transposed solve exchanges the two orders.
  void solve(bool transposed, Block<T> b);
  /// For Cholesky: B = L⁻¹ B or L⁻ᴴ B, and B = L B or Lᴴ B. B's rows are permuted by `row_order`.
  void solve_factor(bool adjoint, Block<T> b);
  void multiply_factor(bool adjoint, Block<T> b);
  /// The CPU's faster way to one half of a solve, for an X as `host::sweep_subtrees` wants it. D goes with
  /// the half upwards.
  void substitute_on_host(bool upwards, bool transposed, Block<T> x) const;
  /// The rows of that X.
  [[nodiscard]] Index rows_on_host() const { return subtrees_->rows; }
  /// The diagonal of the factors, in the order of elimination. A failed pivot of Cholesky is left there.
  /// Waits for the stream.
  [[nodiscard]] std::vector<Double<T>> diagonal() const;
  /// The pivots of the last `factor`, which must have succeeded, in the order of elimination. Their signed
  /// product is the determinant of the scaled matrix, as changed by any perturbed pivots. Waits for the
  /// stream.
  [[nodiscard]] PivotList<Double<T>> pivots() const;

  [[nodiscard]] FrontKind kind() const { return plan_.kind; }
  [[nodiscard]] Arithmetic arithmetic() const { return product_->arithmetic(); }
  /// Device copies of the assembly tree's orders, which do not include the row swaps within fronts.
  [[nodiscard]] const int* row_order() const { return row_order_.data(); }
  [[nodiscard]] const int* column_order() const { return column_order_.data(); }
  /// Their inverses.
  [[nodiscard]] const int* pivot_index_of_row() const { return pivot_index_of_row_.data(); }
  [[nodiscard]] const int* pivot_index_of_column() const { return pivot_index_of_column_.data(); }

 private:
  /// A schedule's lists on the device.
  struct Lists {
    Lists(Stream& stream, const Schedule& schedule);
    [[nodiscard]] FrontList of(const Schedule::Part& part) const;

    Buffer<int> fronts;
    Buffer<Tile> tiles;
    int tile_size;
  };

  /// Returns `FrontOutcome::not_positive` if a wide front has failed, and otherwise 0.
  Index factor_level(const Schedule::Stage& stage, FrontRecords records);
  /// Factors F11 and solves for L21 and U12, by the dense kernels. Returns 0, or 1 + the position in the
  /// front of a pivot that Cholesky found not to be positive.
  Index factor_wide(const Front& front, FrontRecords records);
  void factor_wide_lu(const Front& front, FrontRecords records);
  Index factor_wide_cholesky(const Front& front);
  /// The same for all the wide fronts of a stage, if they have a D.
  void factor_wide_indefinite(const Schedule::Part& wide, FrontRecords records);
  /// Writes Uᵀ out, in workspace that the next call overwrites.
  In<T> written_out(TimesD<T> u_transposed);
  /// The Schur update F22 -= L21 U12, by matrix products.
  void schur_update(const Front& front);
  void schur_update_symmetric(const Front& front);
  /// The operands of one half of a solve, without vectors.
  [[nodiscard]] Sweep<T> half_solve(bool upwards, bool transposed) const;
  TreeSweeps<T>& sweeps();

  Stream* stream_;
  Plan plan_;
  Lists factoring_;
  std::unique_ptr<const host::Subtrees> subtrees_;
  Buffer<Front> descriptions_;
  Buffer<int> rows_;
  Buffer<int> places_;
  Buffer<int> row_order_;
  Buffer<int> column_order_;
  Buffer<int> pivot_index_of_row_;
  Buffer<int> pivot_index_of_column_;
  Buffer<int> front_of_pivot_;
  Index order_;

  Buffer<T> factors_;
  Buffer<T> contributions_;
  /// See `FrontRecords::row_swaps`. `pivoted_order_` is the same permutation, as a list of rows.
  Buffer<int> row_swaps_;
  Buffer<int> pivoted_order_;
  /// D and then D⁻¹.
  Buffer<PivotColumn<T>> d_;
  Buffer<FrontOutcome> outcome_;
  Fronts<T> fronts_{};
  std::unique_ptr<Product<T>> product_;
  Buffer<T> staging_;
  /// Made on first use, since the CPU seldom needs them.
  std::optional<TreeSweeps<T>> sweeps_;
};

}  // namespace felsic::detail
