#pragma once

#include <string>

#include "core/export.hpp"
#include "dense/survey.hpp"

namespace felsic::detail {

/// The largest exponent that a scale, or the product of two, may have.
inline constexpr int exponent_reach = 1022;

/// Such as "row 3 is zero"; empty if no line is.
std::string first_zero_line(const std::vector<ExponentRange>& lines, std::string_view kind);
/// The exponents, from `lowest` to `highest`, that bring each line's largest element nearest to 1.
FELSIC_EXPORT std::vector<int> exponents_towards_one(const std::vector<ExponentRange>& lines, int lowest,
                                                     int highest);
/// `exponents_towards_one` for the columns of a tall matrix. A zero column gets the exponent of the largest,
/// so that it adds nothing to the span of the scales.
std::vector<int> exponents_of_tall(const std::vector<ExponentRange>& columns);
/// The highest exponent that a column may get, beside rows whose highest is `of_rows`.
inline int room_for_columns(int of_rows) { return exponent_reach - larger(0, of_rows); }
/// Brings an element of the diagonal to about 1, if its row and its column both get it.
template <class T>
int symmetric_exponent(T element) {
  return -exponent_of(element) / 2;
}
/// Each pass of `take_balancing_pass` halves the distance to balance, and exponents span at most 2¹².
inline constexpr int most_balancing_passes = 12;
/// A pass of Ruiz's scaling of a symmetric matrix, whose `columns` were surveyed with the rows scaled by
/// `exponents`. Returns whether any of those has changed.
FELSIC_EXPORT bool take_balancing_pass(const std::vector<ExponentRange>& columns,
                                       std::vector<int>& exponents);
/// Whether an element may underflow, given its `exponent_of` after scaling. The true exponent of a subnormal
/// element is up to 52 lower than its `exponent_of`.
inline bool may_underflow(Index exponent) { return exponent - 52 < -exponent_reach; }

/// Equilibrates a borrowed matrix, so that its elements fit the range of single precision and pivots are
/// chosen among rows of like size. The scales are powers of two, which add no rounding error. Each way of
/// scaling throws if the matrix holds NaN or infinity.
template <class T>
class Equilibration {
 public:
  explicit Equilibration(Stream& stream) : survey_(stream), exponents_(stream) {}

  /// Brings the largest element of each row, and then of each column, to about 1.
  void scale_rows_and_columns(In<T> a);
  /// Brings the diagonal to about 1. An A that the survey has found modest is not read again.
  void scale_symmetrically(In<T> a, std::span<const T> diagonal, const SymmetrySurvey& symmetry);
  /// Brings the largest element of each row and column of a symmetric A to about 1, with the same scales on
  /// both sides.
  void balance(In<T> a, const SymmetrySurvey& symmetry);
  /// Scales the columns alone of A, or of Aᵀ if A is wide. That is then the `matrix`.
  void scale_as_tall(In<T> a);

  /// The scaled matrix. Its column exponents follow its row exponents in memory.
  [[nodiscard]] const ScaledMatrix<T>& matrix() const { return matrix_; }
  /// Some element underflows when it is scaled.
  [[nodiscard]] bool underflows() const { return underflows_; }
  /// Such as "row 3 is zero"; empty if no row or column is.
  [[nodiscard]] const std::string& zero_line() const { return zero_line_; }

 private:
  /// `columns` was surveyed with row exponents that are no more than `-least_shift` above the final ones.
  void adopt(In<T> a, std::vector<int> of_rows, const std::vector<int>& of_columns,
             const std::vector<ExponentRange>& columns, int least_shift);

  Survey<T> survey_;
  Buffer<int> exponents_;
  ScaledMatrix<T> matrix_{};
  bool underflows_ = false;
  std::string zero_line_;
};

}  // namespace felsic::detail
