// The arguments of the batched kernels. Their pointers are to device memory.
#pragma once

#include "dense/operands.hpp"

namespace felsic::detail {

/// What differs from matrix to matrix of a stack, as they are stored. A null array stands for the stack's own
/// shape.
struct MixedSizes {
  const int* rows = nullptr;
  const int* columns = nullptr;
  const int* ld = nullptr;
  /// A second bound on the rows, since a matrix has as many pivots as the lesser of its two sizes.
  const int* also_rows = nullptr;
  /// Where the stack begins in the caller's matrices.
  Index first_row = 0;
  Index first_column = 0;
};

/// The library's internal form of a `Batch`: `count` blocks of one shape. They lie `stride` apart from
/// `base`; or, if `listed`, `base` is an array of pointers to them.
///
/// With mixed sizes the shape is the greatest, and each matrix is as much of it as the caller's own reaches.
/// An algorithm can thus cut the whole stack at the same places, if its kernels take wide, tall and empty
/// matrices.
template <class T>
struct Stack {
  /// The size and strides of each matrix. Its data pointer is not used.
  Block<T> shape{};
  const void* base = nullptr;
  Index count = 0;
  Index stride = 0;
  Index offset = 0;
  bool listed = false;
  MixedSizes sizes{};

  [[nodiscard]] FELSIC_INLINE bool is_mixed() const {
    return sizes.rows != nullptr || sizes.columns != nullptr || sizes.ld != nullptr ||
           sizes.also_rows != nullptr;
  }
  [[nodiscard]] FELSIC_INLINE T* start(Index k) const {
    return (listed ? static_cast<T* const*>(base)[k]
                   : static_cast<T*>(const_cast<void*>(base)) + k * stride) +
           offset;
  }
  /// Of a stack that is not mixed.
  FELSIC_INLINE Block<T> operator[](Index k) const {
    Block<T> one = shape;
    one.data = start(k);
    return one;
  }
  /// Of any stack.
  [[nodiscard]] FELSIC_INLINE Block<T> fitted(Index k) const {
    const Block<T> greatest = (*this)[k];
    if (!is_mixed()) return greatest;
    Block<T> stored = shape.by_rows() ? greatest.transposed() : greatest;
    const auto cut = [k](Index size, const int* each, Index first) {
      return each == nullptr ? size : smaller(size, larger<Index>(each[k] - first, 0));
    };
    stored.rows = cut(cut(stored.rows, sizes.rows, sizes.first_row), sizes.also_rows, sizes.first_row);
    stored.columns = cut(stored.columns, sizes.columns, sizes.first_column);
    if (sizes.ld != nullptr && !stored.empty()) {
      stored.column_step = sizes.ld[k];
      stored.data += sizes.first_row + sizes.first_column * stored.column_step;
    }
    return shape.by_rows() ? stored.transposed() : stored;
  }
  Stack operator()(Range i, Range j) const {
    Stack part = *this;
    part.shape.rows = i.size();
    part.shape.columns = j.size();
    part.sizes.first_row += (shape.by_rows() ? j : i).begin;
    part.sizes.first_column += (shape.by_rows() ? i : j).begin;
    if (sizes.ld == nullptr) part.offset += i.begin * shape.row_step + j.begin * shape.column_step;
    return part;
  }
  template <std::same_as<const T> Readable>
  operator Stack<Readable>() const {
    return {shape, base, count, stride, offset, listed, sizes};
  }

  [[nodiscard]] FELSIC_INLINE Index rows() const { return shape.rows; }
  [[nodiscard]] FELSIC_INLINE Index columns() const { return shape.columns; }
  [[nodiscard]] bool empty() const { return count == 0 || shape.empty(); }
  [[nodiscard]] Stack rows_in(Range i) const { return (*this)(i, {0, columns()}); }
  [[nodiscard]] Stack columns_in(Range j) const { return (*this)({0, rows()}, j); }
  [[nodiscard]] Stack transposed() const {
    return {shape.transposed(), base, count, stride, offset, listed, sizes};
  }
};

template <class T>
using InStack = std::type_identity_t<Stack<const T>>;

template <class T>
struct Operands {
  Stack<const T> stack;
  bool conjugated = false;

  FELSIC_INLINE Operand<T> operator[](Index k) const { return {stack.fitted(k), conjugated}; }
  Operands operator()(Range i, Range j) const { return {stack(i, j), conjugated}; }
  [[nodiscard]] Operands transposed() const { return {stack.transposed(), conjugated}; }
  [[nodiscard]] Operand<T> shape() const { return {stack.shape, conjugated}; }
};

template <class T>
struct OneProduct {
  Operand<T> a;
  Operand<T> b;
  Block<T> c;
};

/// Product k, whose C must not be empty. In a mixed stack A and B may reach further than C, or than each
/// other.
template <class T>
FELSIC_INLINE OneProduct<T> product_of(const Operands<T>& a, const Operands<T>& b, const Stack<T>& c,
                                       Index k) {
  OneProduct<T> one{a[k], b[k], c.fitted(k)};
  one.a.block.rows = one.c.rows;
  one.b.block.columns = one.c.columns;
  one.a.block.columns = one.b.block.rows = smaller(one.a.block.columns, one.b.block.rows);
  return one;
}

template <class T>
struct Triangles {
  Operands<T> squares;
  bool is_lower;
  bool unit_diagonal;

  /// The order is given, since that of a mixed stack's rectangular factor is less than one of its sizes.
  [[nodiscard]] FELSIC_INLINE Triangle<T> of_order(Index k, Index n) const {
    return {squares.stack.fitted(k)({0, n}, {0, n}), is_lower, unit_diagonal, squares.conjugated};
  }
  Triangles operator()(Range part) const { return {squares(part, part), is_lower, unit_diagonal}; }
  [[nodiscard]] Triangles transposed() const { return {squares.transposed(), !is_lower, unit_diagonal}; }
};

/// `Pivots` for each matrix. Without pivoting, `numbers` has no rows.
struct StackPivots {
  Stack<int> numbers;
  Index first_number;
  int* info;
  /// For static pivoting, each matrix's least pivot, in the real type of the stack. Otherwise null.
  const void* floors = nullptr;

  template <class T>
  [[nodiscard]] FELSIC_INLINE Real<T> floor_of(Index k) const {
    return floors != nullptr ? static_cast<const Real<T>*>(floors)[k] : 0;
  }
  FELSIC_INLINE Pivots operator[](Index k) const {
    return {numbers.rows() > 0 ? numbers.start(k) : nullptr, first_number, info + k};
  }
  [[nodiscard]] StackPivots part(Range steps) const {
    return {numbers.rows() > 0 ? numbers.rows_in(steps) : numbers, first_number + steps.begin, info, floors};
  }
};

/// The triangle of the first or second solve with A = L Lᴴ: L, and then Lᴴ. A factor that is stored by rows
/// is the transpose of LAPACK's U, which is the conjugate of L.
template <class T>
FELSIC_INLINE Triangle<T> cholesky_triangle(Block<T> factor, bool second) {
  return {second ? factor.transposed() : factor, !second, false, is_complex<T> && factor.by_rows() != second};
}

/// The triangle of the first or second solve with A = L U: the unit lower L, and then U.
template <class T>
FELSIC_INLINE Triangle<T> lu_triangle(Block<T> factors, bool second) {
  return {factors, !second, !second, false};
}

template <class T>
FELSIC_INLINE T not_a_number() {
  return T(1) * std::numeric_limits<Real<T>>::quiet_NaN();
}

/// Divides by an element of a diagonal. A zero gives NaN, never a number that could pass for an answer.
template <class T>
FELSIC_INLINE Divider<T> diagonal_divider(T diagonal) {
  return Divider<T>(diagonal == T(0) ? not_a_number<T>() : diagonal);
}

}  // namespace felsic::detail
