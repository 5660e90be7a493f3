// MAGMA's batches of mixed sizes, and its batched QR. Each routine that reads the sizes checks them, and
// calls the form that is told the greatest.
#include <algorithm>

#include "core/backend.hpp"
#include "interfaces/magma/routine.hpp"
#include "magma_v2.h"

namespace felsic::magma {
namespace {

/// An array of sizes on the device, and the greatest of them.
struct Extent {
  Argument<int*> each;
  Int most;

  [[nodiscard]] BatchSizes sizes(Index count) const {
    each.require(each.value != nullptr || count == 0);
    most.require(most.value >= 0);
    return BatchSizes::unchecked(each, most.value);
  }
};

/// A copy on the host of an array of sizes, none of which is negative.
class Checked {
 public:
  Checked(Call& call, Argument<int*> sizes, Index count)
      : label_(sizes), values_(call.copy_on<int>(Device::cpu(), call.column(sizes, count))) {
    label_.require(std::ranges::all_of(values(), [](int size) { return size >= 0; }));
  }

  [[nodiscard]] Int most() const { return {label_, values().empty() ? 0 : std::ranges::max(values())}; }
  /// For leading dimensions.
  void require_at_least(const Checked& rows) const {
    label_.require(std::ranges::equal(values(), rows.values(), std::greater_equal()));
  }
  /// For increments.
  void require_positive() const { label_.require(std::ranges::count(values(), 0) == 0); }

 private:
  [[nodiscard]] std::span<const int> values() const {
    return {values_.data(), static_cast<std::size_t>(values_.rows())};
  }

  Label label_;
  Matrix<int> values_;
};

template <class Pointer>
auto mixed_batch(Call& call, Argument<Pointer*> pointers, Argument<int*> ld, const BatchSizes& rows,
                 const BatchSizes& columns, Index count) {
  pointers.require(pointers.value != nullptr || count == 0);
  ld.require(ld.value != nullptr || count == 0);
  return Batch<std::remove_pointer_t<Pointer>>(pointers.value, rows, columns,
                                               BatchSizes::unchecked(ld, std::max<Index>(rows.most(), 1)),
                                               count, call.device());
}

/// The matrices whose op is `rows` × `columns`.
template <class Pointer>
auto mixed_operands(Call& call, Op op, Argument<Pointer*> pointers, Argument<int*> ld, const BatchSizes& rows,
                    const BatchSizes& columns, Index count) {
  return op == Op::none ? mixed_batch(call, pointers, ld, rows, columns, count)
                        : mixed_batch(call, pointers, ld, columns, rows, count);
}

/// Answers a query for the workspace, of which none is used. A caller may pass on what it gets to
/// `magma_malloc`.
template <class Bytes>
bool is_work_query(Argument<Bytes*> lwork) {
  const bool is_query = *lwork < 0;
  if (is_query) *lwork = 1;
  return is_query;
}

void clear_info(Call& call, Argument<int*> info, Index count) {
  const View<int> codes = call.column(info, count);
  if (count > 0) call.queue().stream().fill_zero(codes.data(), count * sizeof(int));
}

}  // namespace

// NOLINTBEGIN(readability-duplicate-include)
#define FELSIC_EACH "interfaces/magma/each/vbatched.hpp"
#include "felsic_magma/each_precision.h"
#define FELSIC_EACH "interfaces/magma/each/batched_qr.hpp"
#include "felsic_magma/each_precision.h"
// NOLINTEND(readability-duplicate-include)

}  // namespace felsic::magma
