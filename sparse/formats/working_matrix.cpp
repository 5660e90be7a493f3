#include "sparse/formats/working_matrix.hpp"

#include <algorithm>
#include <set>

namespace felsic::detail {
namespace {

/// The shifts j - i of the diagonals that hold A's entries; or none, if their padding would cost more than
/// the column indices that they save. Starting from an inner row, it adds the diagonals of one row at a
/// time, and asks the device for a row that they do not cover, so only a few rows are downloaded.
std::vector<int> few_diagonals(Stream& stream, const Pattern& a) {
  const Index most = smaller<Index>(Diagonals<float>::most, Index{3} * a.entries / 2 / larger(a.rows, 1));
  std::set<int> found;
  // The very middle of a grid's numbering is on its boundary, where a row lacks some diagonals.
  for (Index row = Index{a.rows} * 618'034 / 1'000'000; most > 0;) {
    const auto ends = download(stream, a.offsets + row, 2);
    if (ends[1] - ends[0] > most) break;
    for (const int column : download(stream, a.indices + ends[0], ends[1] - ends[0]))
      found.insert(static_cast<int>(column - row));
    if (std::ssize(found) > most) break;
    std::vector<int> shifts(found.begin(), found.end());
    auto* stranger = stream.result_slot<Index>();
    sparse_kernels<Structure>(stream).find_stranger(stream, a, shifts, stranger);
    row = download(stream, stranger) - 1;
    if (row < 0) return shifts;
  }
  return {};
}

}  // namespace

template <class T>
WorkingMatrix<T>::WorkingMatrix(Stream& stream, const Original& a, double scale)
    : stream_(&stream), original_(a), scale_(scale), memory_(stream) {
  const std::vector<int> shifts = few_diagonals(stream, rows_of(a));
  if (shifts.empty()) {
    rows_ = compressed_rows();
    return;
  }
  std::ranges::copy(shifts, diagonals_.shifts.begin());
  diagonals_.values = memory_.aligned(a.rows(), std::ssize(shifts));
  sparse_kernels<PrecisionCast<T>>(stream).demote_diagonals(stream, rows_of(a), scale, diagonals_);
}

template <class T>
Csr<PublicScalar<T>> WorkingMatrix<T>::compressed_rows() const {
  if (rows_) return *rows_;
  return demoted<T>(*stream_, original_.value(), scale_);  // NOLINT(bugprone-unchecked-optional-access)
}

template <class T>
void WorkingMatrix<T>::multiply(const T* x, T* y, const T* against, Sums<T>* sums) const {
  Stream& stream = *stream_;
  const auto& product = sparse_kernels<SparseProduct<T>>(stream);
  if (!rows_) return product.multiply_diagonals(stream, diagonals_, x, y, against, sums);
  const Index n = rows_->rows();
  product.multiply(stream, 1, rows_of(*rows_), column_at(x, n), 0, column_at(y, n));
  if (against != nullptr) sparse_kernels<Vectors<T>>(stream).sum(stream, n, against, y, sums);
}

#define FELSIC_INSTANTIATE(T) template class WorkingMatrix<T>;
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
