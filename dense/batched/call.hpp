// Checks on the batches that callers pass. Each error names the argument.
#pragma once

#include <functional>

#include "dense/arguments.hpp"
#include "dense/batched/sizes.hpp"
#include "dense/batched/stack.hpp"

namespace felsic::detail {

enum class Mixed : std::uint8_t { refused, allowed };

/// Turns the batches of one call into stacks.
class BatchCall {
 public:
  BatchCall(const Queue& queue, Index count, Mixed mixed = Mixed::refused)
      : queue_(&queue), count_(count), mixed_(mixed) {}

  template <class T>
  [[nodiscard]] auto read(const Batch<const T>& batch, std::string_view name, const BatchSizes& rows,
                          const BatchSizes& columns) const {
    return stack_of<const DeviceScalar<T>>(batch.base(), batch.shape(), name, rows, columns);
  }

  template <class T>
  [[nodiscard]] auto written(const Batch<T>& batch, std::string_view name, const BatchSizes& rows,
                             const BatchSizes& columns) const {
    const auto stack = stack_of<DeviceScalar<T>>(batch.base(), batch.shape(), name, rows, columns);
    // The matrices may be interleaved tiles of a larger one, so only a stride shorter than a column proves an
    // overlap.
    require(stack.empty() || stack.listed || count_ == 1 || stack.stride >= rows.most(),
            "the matrices of {} overlap: their stride is {}", name, stack.stride);
    return stack;
  }

  /// A column for each matrix of `a`, with an element for each step of its factorization.
  template <class T, class Factored>
  [[nodiscard]] static Stack<T> for_steps_of(const Stack<Factored>& a, Stack<T> columns,
                                             std::string_view name) {
    require(!columns.is_mixed(), "{} must be of one size, which is that for the greatest rows and columns",
            name);
    columns.sizes = {.rows = a.sizes.rows, .also_rows = a.sizes.columns};
    return columns;
  }

  /// The caller's `info` array, checked and filled with zeros.
  [[nodiscard]] int* info(View<int> view) const {
    int* data = block_on(*queue_, view, "info", count_, 1).data;
    if (count_ > 0) queue_->stream().fill_zero(data, count_ * sizeof(int));
    return data;
  }

 private:
  template <class T>
  Stack<T> stack_of(const void* base, const BatchShape& shape, std::string_view name, const BatchSizes& rows,
                    const BatchSizes& columns) const {
    const Shape& each = shape.each;
    require(shape.count == count_, "{} has {} matrices, and must have {}", name, shape.count, count_);
    require(mixed_ == Mixed::allowed || !shape.is_mixed(),
            "{} has mixed sizes, and this routine takes only one", name);
    if (shape.is_mixed() || rows.on_device() != nullptr || columns.on_device() != nullptr) {
      require_sizes(shape.is_mixed() ? shape.rows : each.rows, rows, name, "rows");
      require_sizes(shape.is_mixed() ? shape.columns : each.columns, columns, name, "columns");
    }
    require(each.rows == rows.most() && each.columns == columns.most(), "{} is {} x {}, and must be {} x {}",
            name, each.rows, each.columns, rows.most(), columns.most());
    require(larger(each.ld, each.columns) <= largest_order, "{} has a size or ld above the limit of {}", name,
            largest_order);
    const Stack<T> stack{column_major<T>(nullptr, each.rows, each.columns, each.ld),
                         base,
                         count_,
                         shape.stride,
                         shape.offset,
                         shape.listed,
                         {shape.rows.on_device(), shape.columns.on_device(), shape.ld.on_device()}};
    if (stack.empty()) return stack;
    require_on(queue_->device(), each.device, base, shape.listed ? sizeof(T*) : sizeof(T), name);
    return stack;
  }

  void require_sizes(const BatchSizes& given, const BatchSizes& wanted, std::string_view name,
                     std::string_view what) const {
    if (given.on_device() == wanted.on_device()) return;
    require(is_known(given) && is_known(wanted),
            "the {} of {} must be the same unchecked sizes as the other batches'", what, name);
    if (const auto k = first_to_fail(given, wanted, count_, std::equal_to()))
      require(false, "matrix {} of {} has {} {}, and must have {}", *k, name, size_at(given, *k), what,
              size_at(wanted, *k));
  }

  const Queue* queue_;
  Index count_;
  Mixed mixed_;
};

}  // namespace felsic::detail
