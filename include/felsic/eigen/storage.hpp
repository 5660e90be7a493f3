// Eigen's matrices as Felsic's views and sparse matrices, in the same memory wherever the layout allows.
#pragma once

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <algorithm>
#include <numeric>
#include <optional>
#include <string>

#include "felsic/error.hpp"
#include "felsic/sparse.hpp"

namespace felsic::eigen::detail {

template <class T>
using Dense = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

template <class T>
Eigen::Map<Dense<T>, 0, Eigen::OuterStride<>> map_of(View<T> a) {
  return {a.data(), a.rows(), a.columns(), Eigen::OuterStride<>(a.ld())};
}

/// A dense expression's own memory, if it has any and its columns are contiguous. For a row-major expression
/// the rows must be, and the view is that of the transpose.
template <class T, class Derived>
std::optional<View<const T>> stored_view(const Derived& a) {
  if constexpr (requires { requires(Derived::Flags& Eigen::DirectAccessBit) != 0; }) {
    const Index length = Derived::IsRowMajor ? a.cols() : a.rows();
    const Index count = Derived::IsRowMajor ? a.rows() : a.cols();
    const Index ld = count > 1 ? a.outerStride() : length;
    if (a.size() > 0 && a.innerStride() == 1 && ld >= length)
      return View<const T>(a.data(), length, count, ld);
  }
  return std::nullopt;
}

/// The same, but only if the view is that of the expression itself.
template <class T, class Derived>
std::optional<View<const T>> column_view(const Derived& a) {
  return Derived::IsRowMajor ? std::nullopt : stored_view<T>(a);
}

template <class T, class Derived>
Matrix<T> evaluated(const Derived& a) {
  auto result = Matrix<T>::uninitialized(a.rows(), a.cols());
  Eigen::Map<Dense<T>>(result.data(), a.rows(), a.cols()) = a;
  return result;
}

/// A sparse expression that has arrays of its own, compressed or not.
template <class Derived>
concept HasSparseArrays = std::derived_from<Derived, Eigen::SparseCompressedBase<Derived>>;

/// Packs the entries into new arrays, which closes an uncompressed matrix's gaps and narrows its indices.
template <class T, HasSparseArrays Derived>
Csr<T> packed_rows(const Derived& a) {
  const Index entries = a.nonZeros();
  auto offsets = Matrix<int>::uninitialized(a.outerSize() + 1, 1);
  auto indices = Matrix<int>::uninitialized(entries, 1);
  auto values = Matrix<T>::uninitialized(entries, 1);
  int next = 0;
  for (Index i = 0; i < a.outerSize(); ++i) {
    offsets[i] = next;
    for (Eigen::InnerIterator<Derived> entry(a, i); entry; ++entry, ++next) {
      // An impossible index must not wrap around to a possible one, which `Csr` would accept.
      const Index index = Derived::IsRowMajor ? entry.col() : entry.row();
      indices[next] = static_cast<int>(std::clamp<Index>(index, -1, a.innerSize()));
      values[next] = entry.value();
    }
  }
  offsets[a.outerSize()] = next;
  return {a.outerSize(), a.innerSize(), std::move(offsets), std::move(indices), std::move(values)};
}

/// The compressed rows of a row-major matrix, or of a column-major one's transpose. They borrow the arrays of
/// a compressed matrix with 32-bit indices.
template <class T, HasSparseArrays Derived>
Csr<T> stored_rows(const Derived& a) {
  if (std::max({a.rows(), a.cols(), a.nonZeros()}) > most_entries) {
    throw Error(ErrorCode::invalid_argument,
                "A has more than " + std::to_string(most_entries) + " rows, columns or entries");
  }
  if constexpr (std::same_as<typename Derived::StorageIndex, int>) {
    // A sparse vector has no offsets, and those of a block need not begin at 0.
    const int* offsets = a.outerIndexPtr();
    if (a.isCompressed() && offsets != nullptr && offsets[0] == 0) {
      return {a.outerSize(), a.innerSize(), Array<int>(offsets, a.outerSize() + 1),
              Array<int>(a.innerIndexPtr(), a.nonZeros()), Array<T>(a.valuePtr(), a.nonZeros())};
    }
  }
  return packed_rows<T>(a);
}

/// Aᵀ by a counting sort, which on the CPU is faster than `felsic::transpose`.
template <class T>
Csr<T> transposed_rows(const Csr<T>& a) {
  Matrix<int> offsets(a.columns() + 1, 1);
  auto indices = Matrix<int>::uninitialized(a.entries(), 1);
  auto values = Matrix<T>::uninitialized(a.entries(), 1);
  for (Index k = 0; k < a.entries(); ++k) ++offsets[a.indices()[k]];
  // Each offset begins at its row's end, and falls to the row's start as the row fills from the back.
  std::partial_sum(offsets.data(), offsets.data() + offsets.rows(), offsets.data());
  for (Index i = a.rows() - 1; i >= 0; --i) {
    for (Index k = a.offsets()[i]; k < a.offsets()[i + 1]; ++k) {
      const int place = --offsets[a.indices()[k]];
      indices[place] = static_cast<int>(i);
      values[place] = a.values()[k];
    }
  }
  return {a.columns(), a.rows(), std::move(offsets), std::move(indices), std::move(values)};
}

/// A's compressed rows. A solver could factor a column-major A's transpose where it lies, but it would then
/// make A itself for the residuals. So transposing here costs no more, and this serves as the solver's copy.
template <class T, HasSparseArrays Derived>
Csr<T> rows_of(const Derived& a) {
  const Csr<T> stored = stored_rows<T>(a);
  return Derived::IsRowMajor ? stored : transposed_rows(stored);
}

}  // namespace felsic::eigen::detail
