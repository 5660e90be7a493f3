// Many small problems in one call. Each routine does to every matrix of a batch what its namesake does to
// one. It only queues its work, and everything that it reads or writes is on the queue's device, `info` too.
// All of a call's batches have the same count, and the matrices that it writes must not overlap. All
// routines but `lacpy`, `convert` and `getri` take matrices of mixed sizes.
#pragma once

#include <memory>
#include <span>

#include "felsic/convert.hpp"

namespace felsic {

/// The rows, the columns or the leading dimensions of a batch's matrices: one size for all, or one for each.
/// Cheap to copy.
class FELSIC_API BatchSizes {
 public:
  BatchSizes(Index all = 0) : most_(all) {}
  /// Copies them to the device. The last copy of this object waits for the device when it frees them.
  BatchSizes(std::span<const int> each, Device device);
  /// Borrows an array that is on the batch's device. Nothing checks that its sizes are from 0 to `most`, or
  /// that they suit each other, and the batches of one call must name the same array for the same size.
  static BatchSizes unchecked(const int* on_device, Index most);

  [[nodiscard]] Index most() const { return most_; }
  /// Null where one size serves all.
  [[nodiscard]] const int* on_device() const { return on_device_; }
  /// Empty unless they were copied.
  [[nodiscard]] std::span<const int> on_host() const;
  /// Where they were copied to.
  [[nodiscard]] Device memory_location() const;

 private:
  struct Copies;

  Index most_;
  const int* on_device_ = nullptr;
  std::shared_ptr<const Copies> copies_;
};

namespace detail {

/// Matrix k begins at element `offset` + k `stride` from `base`; or, if `listed`, at element `offset` from
/// the k-th of the pointers at `base`. `each` has the greatest of the sizes.
struct BatchShape {
  Shape each;
  Index count = 0;
  Index stride = 0;
  Index offset = 0;
  bool listed = false;
  /// Only those that differ from matrix to matrix are read.
  BatchSizes rows{};
  BatchSizes columns{};
  BatchSizes ld{};

  [[nodiscard]] bool is_mixed() const {
    return rows.on_device() != nullptr || columns.on_device() != nullptr || ld.on_device() != nullptr;
  }
};

FELSIC_API void check_batch(const void* base, const BatchShape& shape);
FELSIC_API void check_batch_block(const BatchShape& shape, Index row, Index column, Index rows,
                                  Index columns);

}  // namespace detail

template <class T>
class Batch;

/// Column-major matrices in memory that someone else owns, to be read.
template <class T>
class Batch<const T> {
 public:
  Batch() = default;
  /// Each matrix begins `stride` elements after the last. A stride of 0 repeats one that is only read.
  Batch(View<const T> first, Index stride, Index count)
      : base_(first.data()), shape_{.each = first.shape(), .count = count, .stride = stride} {
    detail::check_batch(base_, shape_);
  }
  /// The array of pointers is on the device too. The matrices may differ in size.
  Batch(const T* const* pointers, const BatchSizes& rows, const BatchSizes& columns, const BatchSizes& ld,
        Index count, Device device = Device::cpu())
      : base_(static_cast<const void*>(pointers)),
        shape_{.each = {rows.most(), columns.most(), ld.most(), device},
               .count = count,
               .listed = true,
               .rows = rows,
               .columns = columns,
               .ld = ld} {
    detail::check_batch(base_, shape_);
  }

  /// The greatest, where they differ.
  [[nodiscard]] Index rows() const { return shape_.each.rows; }
  [[nodiscard]] Index columns() const { return shape_.each.columns; }
  [[nodiscard]] Index ld() const { return shape_.each.ld; }
  [[nodiscard]] BatchSizes row_sizes() const { return shape_.is_mixed() ? shape_.rows : rows(); }
  [[nodiscard]] BatchSizes column_sizes() const { return shape_.is_mixed() ? shape_.columns : columns(); }
  [[nodiscard]] Index count() const { return shape_.count; }
  [[nodiscard]] Device memory_location() const { return shape_.each.device; }
  [[nodiscard]] const void* base() const { return base_; }
  [[nodiscard]] const detail::BatchShape& shape() const { return shape_; }

  /// Of each matrix, the `rows` × `columns` block whose first element is (row, column). They must be of one
  /// size.
  [[nodiscard]] Batch block(Index row, Index column, Index rows, Index columns) const {
    detail::check_batch_block(shape_, row, column, rows, columns);
    Batch result = *this;
    result.shape_.each.rows = rows;
    result.shape_.each.columns = columns;
    if (rows > 0 && columns > 0) result.shape_.offset += row + column * ld();
    return result;
  }

 private:
  const void* base_ = nullptr;
  detail::BatchShape shape_;
};

/// A batch that can be written through.
template <class T>
class Batch : public Batch<const T> {
  using Readable = Batch<const T>;

 public:
  Batch() = default;
  Batch(View<T> first, Index stride, Index count) : Readable(first, stride, count) {}
  Batch(T* const* pointers, const BatchSizes& rows, const BatchSizes& columns, const BatchSizes& ld,
        Index count, Device device = Device::cpu())
      : Readable(pointers, rows, columns, ld, count, device) {}

  [[nodiscard]] Batch block(Index row, Index column, Index rows, Index columns) const {
    return Batch(Readable::block(row, column, rows, columns));
  }

 private:
  explicit Batch(const Readable& writable) : Readable(writable) {}
};

namespace batched {

template <Scalar T>
FELSIC_API void lacpy(const Queue& queue, Part part, const Batch<const T>& a, const Batch<T>& b);
/// B = alpha A + beta B.
template <Scalar T>
FELSIC_API void geadd(const Queue& queue, Value<T> alpha, const Batch<const T>& a, Value<T> beta,
                      const Batch<T>& b);
/// `info` gets 1 for each matrix in which an element overflows, and else 0.
template <class From, class To>
  requires Convertible<From, To>
FELSIC_API void convert(const Queue& queue, const Batch<const From>& from, const Batch<To>& to,
                        View<int> info);

template <Scalar T>
FELSIC_API void gemm(const Queue& queue, Op op_a, Op op_b, Value<T> alpha, const Batch<const T>& a,
                     const Batch<const T>& b, Value<T> beta, const Batch<T>& c);
/// Each x and y is one column or one row.
template <Scalar T>
FELSIC_API void gemv(const Queue& queue, Op op, Value<T> alpha, const Batch<const T>& a,
                     const Batch<const T>& x, Value<T> beta, const Batch<T>& y);
template <Scalar T>
FELSIC_API void trsm(const Queue& queue, Side side, Uplo uplo, Op op, Diag diag, Value<T> alpha,
                     const Batch<const T>& a, const Batch<T>& b);

/// LU with partial pivoting. `pivots` has a column of min(rows, columns) indices for each matrix, and `info`
/// has one element for each matrix. With mixed sizes, `pivots` is as for the greatest rows and columns, and
/// only each matrix's own indices are touched.
template <Scalar T>
FELSIC_API void getrf(const Queue& queue, const Batch<T>& a, const Batch<int>& pivots, View<int> info);
/// If a pivot index is out of range, that system's X is NaN.
template <Scalar T>
FELSIC_API void getrs(const Queue& queue, Op op, const Batch<const T>& factors,
                      const Batch<const int>& pivots, const Batch<T>& b);
/// Where `info` is not 0, that system's X is NaN.
template <Scalar T>
FELSIC_API void gesv(const Queue& queue, const Batch<T>& a, const Batch<int>& pivots, const Batch<T>& b,
                     View<int> info);
/// Out of place. Where `info` is not 0, that inverse is NaN.
template <Scalar T>
FELSIC_API void getri(const Queue& queue, const Batch<const T>& factors, const Batch<const int>& pivots,
                      const Batch<T>& inverse, View<int> info);

template <Scalar T>
FELSIC_API void getrf_nopiv(const Queue& queue, const Batch<T>& a, View<int> info);
/// Static pivoting: a pivot of matrix k whose |re| + |im| is below `floors[k]` is replaced by that number,
/// with the sign of its real part. Where the floor is positive, `info` counts those pivots.
template <Scalar T>
FELSIC_API void getrf_nopiv(const Queue& queue, const Batch<T>& a, View<const RealOf<T>> floors,
                            View<int> info);
template <Scalar T>
FELSIC_API void gesv_nopiv(const Queue& queue, const Batch<T>& a, const Batch<T>& b, View<int> info);

template <Scalar T>
FELSIC_API void potrf(const Queue& queue, Uplo uplo, const Batch<T>& a, View<int> info);
template <Scalar T>
FELSIC_API void potrs(const Queue& queue, Uplo uplo, const Batch<const T>& factor, const Batch<T>& b);
/// Where `info` is not 0, that system's X is NaN.
template <Scalar T>
FELSIC_API void posv(const Queue& queue, Uplo uplo, const Batch<T>& a, const Batch<T>& b, View<int> info);

/// Householder QR. `tau` is sized as `getrf`'s pivots are.
template <Scalar T>
FELSIC_API void geqrf(const Queue& queue, const Batch<T>& a, const Batch<T>& tau);
/// Multiplies C by op(Q), which is made of as many reflectors as `tau` has rows.
template <Scalar T>
FELSIC_API void unmqr(const Queue& queue, Side side, Op op, const Batch<const T>& a,
                      const Batch<const T>& tau, const Batch<T>& c);
/// Least squares by `geqrf`, for an A that is tall or square and has full rank. X is left in the first rows
/// of B, and the norm of the rest is that of the residual. Where R has a zero on its diagonal, `info` is its
/// number and B is NaN.
template <Scalar T>
FELSIC_API void gels(const Queue& queue, const Batch<T>& a, const Batch<T>& tau, const Batch<T>& b,
                     View<int> info);

}  // namespace batched
}  // namespace felsic
