// One call of a routine: its queue, its `info`, and views on the device of its arrays.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <vector>

#include "core/capture.hpp"
#include "felsic/felsic.hpp"
#include "interfaces/magma/argument.hpp"

namespace felsic::magma {

struct Size {
  Index rows;
  Index columns;

  /// The size of the matrix that `op` turns into this one.
  [[nodiscard]] Size before(Op op) const { return op == Op::none ? *this : Size{columns, rows}; }
  [[nodiscard]] Index least() const { return std::min(rows, columns); }
  [[nodiscard]] Index greatest() const { return std::max(rows, columns); }
  [[nodiscard]] bool empty() const { return least() == 0; }
};

/// The triangular or Hermitian matrix that multiplies one of size m × n from this side.
inline Size square_beside(Side side, Index m, Index n) {
  return side == Side::left ? Size{m, m} : Size{n, n};
}

class Call {
 public:
  /// Each argument passes through here first, in order. A size must not be negative.
  void admit(const Label&) {}
  static void admit(Int number);
  void admit(Argument<magma_queue_t> queue) { given_queue_ = queue.value; }
  void admit(Argument<magma_queue_t*> queues) { given_queue_ = queues.value != nullptr ? *queues : nullptr; }

  /// The routine's own queue or, if it has none, one that has waited for all others.
  const Queue& queue();
  Device device() { return queue().device(); }
  /// For a routine that works on the CPU whatever the device.
  void stay_on_host() { queue_ = Queue(); }
  /// Writes back what was copied, and waits unless the routine has a queue and used only the caller's memory
  /// or a graph's.
  void finish();
  /// Comes before anything that will make the routine wait, so that a graph gets none of its work.
  void refuse_capture() { detail::refuse_capture(queue(), "this call"); }

  /// Memory that lasts until the work is done.
  template <class T>
  View<T> temporary(Size size) {
    temporaries_.push_back(detail::allocate_workspace(queue().stream(), size.rows, size.columns, sizeof(T)));
    return {static_cast<T*>(temporaries_.back().get()), size.rows, size.columns,
            std::max<Index>(size.rows, 1), device()};
  }

  /// Copies a column from the host. A graph cannot wait for that, and keeps the values for its replays
  /// instead.
  template <class T>
  void upload(View<const T> from, View<T> to) {
    detail::Stream& stream = queue().stream();
    if (!detail::is_capturing(stream)) return copy<T>(queue(), from, to);
    stream.send(static_cast<const void*>(from.data()), static_cast<void*>(to.data()),
                from.rows() * sizeof(T));
  }

  /// Made after the queue's work so far.
  template <class T>
  Matrix<T> copy_on(Device target, View<const T> from) {
    refuse_capture();
    auto to = Matrix<T>::uninitialized(from.rows(), from.columns(), target);
    copy<T>(queue(), from, to);
    return to;
  }

  /// op(A) in a temporary.
  template <class T>
  View<T> transposed(View<const T> a, Op op) {
    const View<T> result = temporary<T>({a.columns(), a.rows()});
    transpose(queue(), a, result, op);
    return result;
  }

  /// The array where it lives.
  template <class T>
  View<T> in_place(Argument<T*> array, Int ld, Size size) {
    array.require(array.value != nullptr || size.empty());
    ld.require(ld.value >= size.rows);
    return {array, size.rows, size.columns, std::max(ld.value, 1),
            array.names_device_memory() ? device() : Device::cpu()};
  }

  /// The array on the device. One from the host is copied, and copied back unless it is const.
  template <class T>
  View<T> matrix(Argument<T*> array, Int ld, Size size) {
    using Element = std::remove_const_t<T>;
    const View<T> given = in_place(array, ld, size);
    if (given.memory_location() == device()) return given;
    const View<Element> staged = temporary<Element>(size);
    copy<Element>(queue(), given, staged);
    if constexpr (!std::is_const_v<T>)
      afterwards_.emplace_back([=, this] { copy<T>(queue(), staged, given); });
    return staged;
  }

  template <class T>
  View<T> column(Argument<T*> array, Index size) {
    return matrix(array, {array, static_cast<magma_int_t>(size)}, {size, 1});
  }

  /// A column if `increment` is 1, and otherwise a row. A negative one runs backwards, through a copy.
  template <class T>
  View<T> vector(Argument<T*> array, Int increment, Index size) {
    using Element = std::remove_const_t<T>;
    increment.require(increment.value != 0 && increment.value != std::numeric_limits<magma_int_t>::min());
    if (increment.value == 1) return column(array, size);
    const View<T> given = matrix(array, {increment, std::abs(increment.value)}, {1, size});
    if (increment.value > 0) return given;
    const View<Element> reversed = temporary<Element>({size, 1});
    const View<const int> swaps = reversing_swaps(size);
    transpose<Element>(queue(), given, reversed);
    laswp(queue(), reversed, swaps);
    if constexpr (!std::is_const_v<T>) {
      afterwards_.emplace_back([=, this] {
        laswp(queue(), reversed, swaps);
        transpose<T>(queue(), reversed, given);
      });
    }
    return reversed;
  }

  template <class Pointer>
  auto batch(Argument<Pointer*> pointers, Int ld, Size size, Index count) {
    pointers.require(pointers.value != nullptr || size.empty() || count == 0);
    ld.require(ld.value >= size.rows);
    return Batch<std::remove_pointer_t<Pointer>>(pointers.value, size.rows, size.columns,
                                                 std::max(ld.value, 1), count, device());
  }

  template <class T>
  Batch<T> batch(Argument<T*> first, Int ld, Int stride, Size size, Index count) {
    stride.require(stride.value >= 0);
    return {in_place(first, ld, size), stride, count};
  }

  /// A column of `size` elements for each matrix of a batch, such as its pivots.
  template <class T>
  Batch<T> columns(Argument<T**> pointers, Index size, Index count) {
    return batch(pointers, {pointers, static_cast<magma_int_t>(size)}, {size, 1}, count);
  }

 private:
  View<const int> reversing_swaps(Index size);

  std::optional<Queue> queue_;
  std::optional<magma_queue_t> given_queue_;
  std::vector<detail::Allocation> temporaries_;
  std::vector<std::function<void()>> afterwards_;
};

}  // namespace felsic::magma
