// Linear algebra in long double, whose range holds any product of doubles. It shares no code with the
// library.
#pragma once

#include <complex>
#include <vector>

#include "felsic/matrix.hpp"

namespace felsic::test {

using WideReal = long double;
using Wide = std::complex<WideReal>;
using WideVector = std::vector<Wide>;
/// A list of rows.
using WideMatrix = std::vector<WideVector>;

WideReal size_of(Wide z);
/// ‖v‖∞ and ‖v‖₂. They are NaN if an element is.
WideReal largest(const WideVector& v);
WideReal length(const WideVector& v);
/// ‖A‖∞.
WideReal largest_row_sum(const WideMatrix& a);

WideMatrix widened(View<const std::complex<double>> a, Op op);
WideVector widened_column(View<const std::complex<double>> a, Index j);
WideMatrix adjoint(const WideMatrix& a);

/// b - A x, rounded only at the end.
WideVector residual(const WideMatrix& a, const WideVector& x, const WideVector& b);
/// |A||x|.
WideVector moduli_product(const WideMatrix& a, const WideVector& x);

inline double ratio(WideReal part, WideReal whole) {
  return part == 0 ? 0 : static_cast<double>(part / whole);
}

inline WideVector combined(WideVector x, WideReal factor, const WideVector& y) {
  for (std::size_t i = 0; i < x.size(); ++i) x[i] += factor * y[i];
  return x;
}

/// |A||x| + |b|.
inline WideVector terms(const WideMatrix& a, const WideVector& x, const WideVector& b) {
  WideVector d = moduli_product(a, x);
  for (std::size_t i = 0; i < d.size(); ++i) d[i] += size_of(b[i]);
  return d;
}

/// A square matrix's factors, by complete pivoting.
class Reference {
 public:
  /// With `balance`, the pivots are chosen as if each row and column had its largest element near 1.
  Reference(WideMatrix a, bool balance);

  struct Solution {
    WideVector x;
    /// Of each element, the larger of its last two corrections. It is infinite if they do not shrink.
    WideVector doubt;
  };
  /// Refined, so that it is right to about 2⁻⁶⁴ unless the condition number nears 2⁶⁴.
  [[nodiscard]] Solution solve(const WideVector& b) const;
  [[nodiscard]] WideMatrix inverse() const;
  /// A pivot is exactly zero, and nothing can be solved.
  [[nodiscard]] bool singular() const { return singular_; }

 private:
  void scale_by_transversal();
  void balance_lines();
  void eliminate();
  [[nodiscard]] WideVector substitute(const WideVector& b) const;

  WideMatrix a_;
  WideMatrix lu_;
  std::vector<WideReal> row_scales_;
  std::vector<WideReal> column_scales_;
  std::vector<std::size_t> row_order_;
  std::vector<std::size_t> column_order_;
  bool singular_ = false;
};

}  // namespace felsic::test
