#pragma once

#include "core/export.hpp"
#include "dense/survey.hpp"
#include "mixed/refinement/progress.hpp"
#include "mixed/refinement/system.hpp"

namespace felsic::detail {

/// A batch of the caller's right-hand sides, for op(A) X = B.
template <class T>
struct RightHandSides {
  Block<const T> b;
  /// Of each of B's columns, over all processes.
  std::span<const ExponentRange> exponents;
  Op op;
};

/// The power of two that centres a column's exponents on zero, so that neither its residuals underflow nor
/// its x overflows.
FELSIC_EXPORT int centring_exponent(const ExponentRange& column);

/// The vectors of refinement. They are in the coordinates of the equilibrated system, where nothing overflows
/// or underflows needlessly.
///
/// The null-vector test has one more column after the right-hand sides, so that it shares their pass over A
/// and their triangular solves. The blocks lie in one allocation.
template <class T>
class Workspace {
 public:
  struct Vectors {
    /// The residual b - A x, the correction, the iterate, and the best iterate so far.
    Block<T> r, dx, x, best;
    /// With doubled precision the iterate is x + x_low. Otherwise this has no columns.
    Block<T> x_low;
    Block<T> b;
    /// |A| |x| + |b|, or after `update_backward_errors` the denominators of those errors.
    Block<double> d;
    /// For any use within one call. It has at least one column, and with doubled precision one for each x.
    Block<T> scratch;
  };

  Workspace(Stream& stream, System<T>& system, bool doubled_precision);

  /// For when the system has new values or scales.
  void forget_matrix() { row_sums_op_.reset(); }
  /// Scales B in, and sets x = 0 and r = b.
  void load(const RightHandSides<T>& sides);
  /// Scales the best iterates out.
  void store(Block<T> x) const;

  /// X ≈ op(A)⁻¹ B by the factors alone. It leaves no vector intact.
  void pass_through(const RightHandSides<T>& sides, Factorization<T>& factors, Block<T> x);
  /// After `load`: the sums of the moduli in each row of the caller's op(A), on the host. It leaves only b
  /// intact.
  [[nodiscard]] std::vector<double> callers_row_sums();

  /// x += dx.
  void add_correction(Range columns);
  /// Sets to zero the elements of x that may be mere rounding beside ‖x‖∞ from `update_residuals`.
  void flush_noise(Range columns);
  /// Makes these iterates the best so far.
  void keep(Range columns);
  /// Goes back to the best iterates. Their residuals are then out of date.
  void return_to_best();

  /// Computes |x| and ‖x‖∞, which `update_residuals` does too.
  void update_sizes(Range columns);
  /// Computes r and d from x, without `x_low`. The test's column always gets double-double sums.
  void update_residuals(Range columns, ResidualKind kind);
  /// Computes the backward errors of r on the device, and puts their denominators in d.
  void update_backward_errors(Range columns);
  /// r -= A x_low. The caller gets x alone, so this comes after the backward errors and before the next
  /// correction.
  void subtract_low_parts(Range columns);
  /// minus_image = -A v, for one column.
  void multiply(In<T> v, Block<T> minus_image);
  /// Fills a column with random numbers, which differ from one `draw` to the next and do not depend on how
  /// the rows are spread over processes.
  void fill_random(Block<T> column, Index draw);

  // These wait for the stream, and give totals over all processes.

  /// What `update_backward_errors` found for these columns, and ‖z‖∞ from `update_residuals`, in one
  /// download.
  [[nodiscard]] StepMeasures measures(Range columns, bool with_test) const;
  /// ‖x‖∞, from `update_residuals`.
  [[nodiscard]] std::vector<Largest> x_norms(Range columns) const;
  [[nodiscard]] std::vector<Norms> norms(In<T> vectors) const;
  /// The norms, in the caller's coordinates, of some columns of x or dx. `room` has a column for each of
  /// `scaled`.
  [[nodiscard]] std::vector<Norms> callers_norms(In<T> scaled, Range columns, Block<T> room) const;
  /// ‖d‖∞ of one column.
  [[nodiscard]] double largest_terms(Index column) const;
  /// ‖D r‖∞ / ‖D b‖∞ of each best iterate, where D divides each row of the caller's A by its 1-norm. It
  /// leaves only the best iterates intact.
  [[nodiscard]] std::vector<double> row_scaled_residuals();
  /// The range of the exponents that scale the rows of x.
  [[nodiscard]] ExponentRange x_scales(Block<T> room) const;

  [[nodiscard]] Stream& stream() const { return *stream_; }
  [[nodiscard]] const System<T>& system() const { return *system_; }
  [[nodiscard]] const ProblemMap& map() const { return map_; }
  [[nodiscard]] const Vectors& vectors() const { return v_; }
  /// The number of the test's column, which is also the number of right-hand sides.
  [[nodiscard]] Index test_column() const { return v_.b.columns - 1; }
  /// The exponent by which column j of b and x is scaled, besides the scales of the rows.
  [[nodiscard]] int column_scale(Index j) const { return host_exponents_[j]; }
  /// The most powers of two between the nonzero elements in any column of the scaled b.
  [[nodiscard]] int widest_b_span() const { return widest_b_span_; }

 private:
  void allocate(Index columns);
  void scale_in(const RightHandSides<T>& sides);
  void sum_rows();
  void unscale(In<T> from, Index first_column, Block<T> to) const;
  [[nodiscard]] ResidualBlocks<T> residual_blocks(Range columns) const;
  [[nodiscard]] VectorScaling b_scaling(Index first_column) const;
  [[nodiscard]] VectorScaling x_scaling(Index first_column) const;
  [[nodiscard]] ColumnMeasures* errors_on_device() const;

  Stream* stream_;
  System<T>* system_;
  bool doubled_precision_;
  ProblemMap map_;
  /// Its memory holds nothing from one call to the next.
  mutable Survey<T> survey_;

  Buffer<T> memory_;
  Buffer<double> real_memory_;
  Vectors v_;
  /// One column of zeros, as the b of a plain product.
  Block<T> zero_;
  /// |x|, and room for a d that is not wanted.
  Block<double> x_moduli_;
  Block<double> unused_d_;

  /// Each column's scale, and then the largest exponent in each column of the caller's B.
  Buffer<int> exponents_;
  std::vector<int> host_exponents_;
  int widest_b_span_ = 0;

  /// `BackwardErrorContext::row_sums`. They cost a pass over A, so they are kept while the op stays the same.
  bool has_negligible_b_ = false;
  Buffer<double> row_sums_memory_;
  Block<double> row_sums_;
  std::optional<Op> row_sums_op_;

  /// The norms of each x, the test's last, and then the errors. So one download gets all that a step needs.
  Buffer<std::byte> measures_;
  Largest* x_norms_ = nullptr;
};

}  // namespace felsic::detail
