// Builds the public sparse matrices on a stream, and views them as the kernels' operands. Each function that
// returns a new matrix waits for the stream.
#pragma once

#include <optional>
#include <vector>

#include "core/buffer.hpp"
#include "core/export.hpp"
#include "dense/survey.hpp"
#include "felsic/sparse.hpp"
#include "sparse/kernels.hpp"

namespace felsic::detail {

template <Scalar T>
SparseRows<DeviceScalar<T>> rows_of(const Csr<T>& a) {
  return {{static_cast<int>(a.rows()), static_cast<int>(a.columns()), static_cast<int>(a.entries()),
           a.offsets().data(), a.indices().data(), a.tiles().data()},
          block_of(a.values()).data};
}

/// The public scalar that a `DeviceScalar` stands for.
template <class T>
using PublicScalar = std::conditional_t<is_complex<T>, std::complex<Real<T>>, T>;

template <class T>
Matrix<T> new_column(const Stream& stream, Index size) {
  return Matrix<T>::uninitialized(size, 1, Device(stream.backend()));
}

/// A `Csr` from arrays whose rows are sorted and repeat no column. It adds the tiles of the merge-path
/// product.
template <Scalar T>
Csr<T> with_tiles(Stream& stream, Index columns, Array<int> offsets, Array<int> indices, Array<T> values);

/// Sorts a coordinate list, whose indices must be in range, and sums the entries at each place.
template <Scalar T>
Csr<T> assemble(Stream& stream, const Coo<T>& a, bool conjugated = false);

/// The elements of a dense A that are not zero, NaN and infinity among them. A is in the stream's memory, and
/// may be stored by rows or by columns. Throws if there are more than `most_entries`, before allocating for
/// them.
template <Scalar T>
FELSIC_EXPORT Csr<T> nonzeros_of(Stream& stream, In<DeviceScalar<T>> a);

/// A as a coordinate list, which shares its column indices and values.
template <Scalar T>
Coo<T> listed(Stream& stream, const Csr<T>& a);

template <Scalar T>
Csr<T> transpose_in(Stream& stream, const Csr<T>& a, bool conjugated = false) {
  const Coo<T> list = listed(stream, a);
  return assemble(stream, Coo<T>{a.columns(), a.rows(), list.column_indices, list.row_indices, list.values},
                  conjugated);
}

/// The exponent of A's largest entry, or 0. Throws if A holds NaN or infinity, and says where.
template <DoubleScalar T>
FELSIC_EXPORT int finite_exponent(Stream& stream, const Csr<T>& a);

/// A copy of a square A with an explicit zero wherever its diagonal has no entry.
template <Scalar T>
Csr<T> with_whole_diagonal(Stream& stream, const Csr<T>& a);

/// A's diagonal on the host, with 0 where it has no entry.
template <class T>
std::vector<T> download_diagonal(Stream& stream, const SparseRows<T>& a) {
  Buffer<T> memory(stream);
  sparse_kernels<Formats<T>>(stream).copy_diagonal(stream, a, memory.array(a.rows));
  return download(stream, memory.data(), a.rows);
}

/// The entries of a square A that lie in a band, each followed by its mirror image. That of a diagonal entry
/// is 0.
template <Scalar T>
Coo<T> listed_with_mirrors(Stream& stream, const Csr<T>& a, Band band, bool hermitian);

/// The Hermitian or symmetric matrix that has this triangle of a square A; see `symmetrized`.
template <Scalar T>
Csr<T> with_both_triangles(Stream& stream, const Csr<T>& a, Uplo uplo, bool hermitian) {
  return assemble(stream, listed_with_mirrors(stream, a, band_of(part_of(uplo)), hermitian));
}

/// The position of an entry that keeps A from being Hermitian up to rounding, if there is one; see `mirrors`.
/// Unless `conjugated`, A is compared with its transpose.
template <class T>
std::optional<Index> find_asymmetry(Stream& stream, const SparseRows<T>& a, bool conjugated = true) {
  auto* found = stream.result_slot<Index>();
  sparse_kernels<SparseJudge<T>>(stream).find_asymmetry(stream, a, conjugated, found);
  const Index number = download(stream, found);
  return number == 0 ? std::nullopt : std::optional(number - 1);
}

/// The row and column of an entry. It downloads one offset at a time, and so is meant for error messages.
Place place_of_entry(Stream& stream, const Pattern& a, Index entry);

/// A matrix that shares A's pattern and has other values.
template <Scalar T, Scalar From>
Csr<T> with_values(const Csr<From>& a, Array<T> values) {
  return {Trusted{}, a.columns(), a.offsets(), a.indices(), std::move(values), a.tiles()};
}

}  // namespace felsic::detail
