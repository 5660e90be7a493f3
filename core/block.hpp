#pragma once

#include <concepts>
#include <type_traits>

#include "core/number.hpp"
#include "felsic/types.hpp"

namespace felsic::detail {

/// The indices from `begin` up to, and without, `end`.
struct Range {
  Index begin = 0;
  Index end = 0;

  [[nodiscard]] FELSIC_INLINE Index size() const { return end - begin; }
};

/// A matrix's size, and which way its elements lie next to each other.
struct Layout {
  Index rows = 0;
  Index columns = 0;
  bool by_rows = false;

  [[nodiscard]] bool empty() const { return rows <= 0 || columns <= 0; }
};

/// The matrix that algorithms and kernels work on, in any device's memory. Stored by columns or by rows, so
/// that a transpose costs nothing. Nothing is checked.
template <class T>
struct Block {
  T* data = nullptr;
  Index rows = 0;
  Index columns = 0;
  Index row_step = 1;
  Index column_step = 1;

  FELSIC_INLINE T& operator()(Index i, Index j) const { return data[i * row_step + j * column_step]; }
  FELSIC_INLINE Block operator()(Range i, Range j) const {
    const bool has_elements = i.size() > 0 && j.size() > 0;
    return {has_elements ? &(*this)(i.begin, j.begin) : data, i.size(), j.size(), row_step, column_step};
  }
  template <std::same_as<const T> Readable>
  FELSIC_INLINE operator Block<Readable>() const {
    return {data, rows, columns, row_step, column_step};
  }

  [[nodiscard]] FELSIC_INLINE Block rows_in(Range i) const { return (*this)(i, {0, columns}); }
  [[nodiscard]] FELSIC_INLINE Block columns_in(Range j) const { return (*this)({0, rows}, j); }
  [[nodiscard]] FELSIC_INLINE Block column(Index j) const { return columns_in({j, j + 1}); }
  [[nodiscard]] FELSIC_INLINE Block transposed() const {
    return {data, columns, rows, column_step, row_step};
  }
  /// As one column; for elementwise kernels only.
  [[nodiscard]] Block diagonal() const {
    return {data, smaller(rows, columns), 1, row_step + column_step, 0};
  }

  [[nodiscard]] FELSIC_INLINE bool empty() const { return rows <= 0 || columns <= 0; }
  [[nodiscard]] FELSIC_INLINE bool by_rows() const { return column_step == 1 && row_step != 1; }
  [[nodiscard]] Layout layout() const { return {rows, columns, by_rows()}; }
  /// The leading dimension, as the BLAS wants it.
  [[nodiscard]] Index ld() const { return by_rows() ? larger(row_step, columns) : larger(column_step, rows); }
};

/// A block that is only read. It takes no part in deducing T, so a `Block<T>` converts to it.
template <class T>
using In = std::type_identity_t<Block<const T>>;

template <class T>
Block<T> column_major(T* data, Index rows, Index columns, Index ld) {
  return {data, rows, columns, 1, ld};
}

template <class T>
Block<T> column_at(T* data, Index rows) {
  return column_major(data, rows, 1, rows);
}

}  // namespace felsic::detail
