#pragma once

#include <memory>
#include <vector>

namespace felsic::detail {

template <class T>
struct UninitializedAllocator : std::allocator<T> {
  template <class U>
  struct rebind {  // NOLINT(readability-identifier-naming): the standard's name
    using other = UninitializedAllocator<U>;
  };

  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
};

/// A vector on the host whose new elements are left uninitialized. Its pages are then first touched by the
/// threads that fill it, and those that are never filled cost nothing.
template <class T>
using RawVector = std::vector<T, UninitializedAllocator<T>>;

}  // namespace felsic::detail
