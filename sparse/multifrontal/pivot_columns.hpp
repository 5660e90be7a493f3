// The D of L D Lᴴ or L D Lᵀ by its columns. Its inverse has the same blocks of order 1 and 2, so one product
// serves to multiply and to divide.
#pragma once

#include "dense/operands.hpp"

namespace felsic::detail {

/// Column k of D or of D⁻¹.
template <class T>
struct PivotColumn {
  T diagonal;
  /// The element in row k + `to_partner`, or zero.
  T other;
  /// 1 and -1 in a block of order 2, and otherwise 0.
  int to_partner;
};

/// L D or its conjugate, formed as it is read. A column's partner must be in memory, even if it lies outside
/// the block.
template <class T>
struct TimesD {
  Block<const T> block;
  const PivotColumn<T>* d;
  bool conjugated;

  FELSIC_INLINE T operator()(Index i, Index k) const {
    const PivotColumn<T> column = d[k];
    return conjugate_if(conjugated,
                        block(i, k) * column.diagonal + block(i, k + column.to_partner) * column.other);
  }
};

/// X = X D⁻¹, by a team whose lanes take the rows. If X `is_lower`, only the part below D's blocks is.
template <class T, class Team>
FELSIC_INLINE void divide_by_pivots(const Team& team, const Block<T>& x, const PivotColumn<T>* inverse,
                                    bool is_lower) {
  const auto rows = static_cast<int>(x.rows);
  for (int k = team.warp(); k < x.columns; k += Team::warps()) {
    const PivotColumn<T> first = inverse[k];
    T* left = &x(0, k);
    const int begin = (is_lower ? k + 1 + first.to_partner : 0) + team.lane();
    if (first.to_partner == 0) {
      for (int i = begin; i < rows; i += Team::lanes) left[i] = left[i] * first.diagonal;
    } else if (first.to_partner > 0) {
      const PivotColumn<T> second = inverse[k + 1];
      T* right = &x(0, k + 1);
      if (is_lower && team.lane() == 0) left[k + 1] = T(0);
      for (int i = begin; i < rows; i += Team::lanes) {
        const T a = left[i];
        const T b = right[i];
        left[i] = a * first.diagonal + b * first.other;
        right[i] = b * second.diagonal + a * second.other;
      }
    }
  }
}

}  // namespace felsic::detail
