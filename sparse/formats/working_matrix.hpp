#pragma once

#include <optional>

#include "sparse/formats/assembly.hpp"

namespace felsic::detail {

/// `scale` A in the precision of T. It shares A's pattern, and its values too if nothing changes them.
template <class T>
Csr<PublicScalar<T>> demoted(Stream& stream, const Csr<PublicScalar<Double<T>>>& a, double scale) {
  if constexpr (std::is_same_v<T, Double<T>>) {
    if (scale == 1) return a;
  }
  auto values = new_column<PublicScalar<T>>(stream, a.entries());
  sparse_kernels<PrecisionCast<T>>(stream).demote(stream, a.entries(), rows_of(a).values, scale,
                                                  block_of(values).data);
  return with_values<PublicScalar<T>>(a, std::move(values));
}

/// The matrix that a Krylov iteration multiplies by: a square A times a power of two, rounded to the
/// iteration's precision T. It is stored by diagonals if it has few, and otherwise in compressed rows.
template <class T>
class WorkingMatrix {
 public:
  using Original = Csr<PublicScalar<Double<T>>>;

  WorkingMatrix(Stream& stream, const Original& a, double scale);

  /// The matrix in compressed rows. If it is stored by diagonals, each call converts the original again.
  [[nodiscard]] Csr<PublicScalar<T>> compressed_rows() const;
  [[nodiscard]] bool is_by_diagonals() const { return !rows_; }
  /// Saves the memory of A in double precision. Only `multiply` works afterwards.
  void release_original() { original_.reset(); }
  /// y = A x. Unless `against` is null, `*sums` gets the `Sums` of `against` and y.
  void multiply(const T* x, T* y, const T* against, Sums<T>* sums) const;

 private:
  Stream* stream_;
  std::optional<Original> original_;
  double scale_;
  Buffer<T> memory_;
  Diagonals<T> diagonals_{};
  /// Empty if the matrix is stored by diagonals.
  std::optional<Csr<PublicScalar<T>>> rows_;
};

}  // namespace felsic::detail
