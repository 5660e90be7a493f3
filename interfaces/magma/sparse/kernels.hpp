// The kernels for the sparse formats and scalings that only MAGMA has. layout_kernels.hpp implements them for
// each device.
#pragma once

#include "core/kernel_table.hpp"
#include "sparse/operands.hpp"

namespace felsic::detail {

/// ELLPACK: each row is padded to the same number of slots, and element (i, k) of each block is slot k of row
/// i. A slot whose value is 0 is padding, whatever its index.
template <class T>
struct PaddedRows {
  Block<int> indices;
  Block<T> values;
};

enum class RowSize : std::uint8_t { norm, diagonal, root_of_diagonal };

template <class T>
struct Layouts : Kernels<Layouts<T>> {
  /// Copies A's rows, and fills the other slots with the index `padding`. `lengths` may be null.
  virtual void pad(Stream& stream, SparseRows<T> a, int padding, PaddedRows<T> to, int* lengths) const = 0;
  /// Raises `*flawed` to 1 + a row that has an entry outside the matrix's columns.
  virtual void check_slots(Stream& stream, PaddedRows<T> a, Index columns, Index* flawed) const = 0;
  /// Writes the column of each entry of `slots`, whose own indices number the slots of A.
  virtual void look_up_slots(Stream& stream, PaddedRows<T> a, Pattern slots, int* indices) const = 0;
  /// Y = alpha A X + beta Y.
  virtual void multiply(Stream& stream, T alpha, PaddedRows<T> a, In<T> x, T beta, Block<T> y) const = 0;

  /// Copies A's entries, with each diagonal one moved to the front of its row.
  virtual void lead_with_diagonal(Stream& stream, SparseRows<T> a, int* indices, T* values) const = 0;
  /// Sets `marks` to 1 for each entry within the band, and else to 0.
  virtual void mark(Stream& stream, Pattern a, Band band, float* marks) const = 0;
  /// Builds compressed rows of the `count` entries whose rising positions are in `chosen`. With `unit`, those
  /// on the diagonal become 1.
  virtual void select(Stream& stream, SparseRows<T> a, const int* chosen, int count, bool unit, int* offsets,
                      int* indices, T* values) const = 0;

  /// Makes each row a linked list: `next` gets the position of the following entry, or 0 after the last.
  virtual void link(Stream& stream, Pattern a, int* next) const = 0;
  /// Raises `*flawed` to 1 + a row whose links are not those that `link` writes.
  virtual void check_links(Stream& stream, Pattern a, const int* next, Index* flawed) const = 0;

  /// Writes the inverse of each row's size, and raises `*flawed` to 1 + a row whose size is 0.
  virtual void invert_sizes(Stream& stream, SparseRows<T> a, RowSize size, T* factors,
                            Index* flawed) const = 0;
  /// X = diag(factors) X.
  virtual void scale_rows(Stream& stream, const T* factors, Block<T> x) const = 0;
};

using LayoutKernels = InEachPrecision<Layouts>;

const LayoutKernels& layout_table(const Stream& stream);

}  // namespace felsic::detail
