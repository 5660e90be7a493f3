#pragma once

#include <cstddef>

#include "felsic/types.hpp"

namespace felsic::detail {

/// Totals over the processes that share the rows of some vectors. Each process gets the same bits. This base
/// is for a process that has every row, and leaves the values alone, so only there may they be on a GPU.
class Reductions {
 public:
  constexpr Reductions() = default;
  Reductions(const Reductions&) = delete;
  Reductions& operator=(const Reductions&) = delete;
  virtual ~Reductions() = default;

  static const Reductions& alone() {
    // Never destroyed, since a caller's static object may solve after it would be.
    static const auto* const none = new Reductions;
    return *none;
  }

  /// By their member `merge`.
  template <class Total>
  void merge(Total* totals, Index count) const {
    reduce(totals, count, [](Total& total, const Total& other) { total.merge(other); });
  }
  template <class T>
  void add(T* terms, Index count) const {
    reduce(terms, count, [](T& sum, const T& term) { sum += term; });
  }
  /// `Fold` holds no state, and takes its second argument into its first.
  template <class T, class Fold>
  void reduce(T* values, Index count, Fold /*fold*/) const {
    reduce_bytes(values, count, sizeof(T), [](void* into, const void* from, Index size) {
      for (Index k = 0; k < size; ++k) Fold{}(static_cast<T*>(into)[k], static_cast<const T*>(from)[k]);
    });
  }

 protected:
  using FoldAll = void (*)(void* into, const void* from, Index count);

  virtual void reduce_bytes(void* /*values*/, Index /*count*/, std::size_t /*size*/, FoldAll /*fold*/) const {
  }
};

}  // namespace felsic::detail
