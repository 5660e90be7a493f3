// Checks on the views that callers pass. Each error names the argument.
#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include "core/buffer.hpp"
#include "core/require.hpp"

namespace felsic::detail {

/// Pivots are LAPACK's 32-bit integers.
inline constexpr Index largest_order = std::numeric_limits<int>::max() - 1;

template <class T>
void require_on(Device device, const View<const T>& view, std::string_view name) {
  if (view.size() == 0) return;
  if (view.memory_location() != device) {
    require(false, "{} is on the {}, and must be on the {}", name, view.memory_location().name(),
            device.name());
  }
  require(!device.is_gpu() || reinterpret_cast<std::uintptr_t>(view.data()) % sizeof(T) == 0,
          "{} must be aligned to {} bytes on a GPU", name, sizeof(T));
}

template <class T>
void require_square(const View<const T>& view, std::string_view name) {
  require(view.rows() == view.columns(), "{} is {} x {}, and must be square", name, view.rows(),
          view.columns());
}

template <class T>
void require_size(const View<const T>& view, Index rows, Index columns, std::string_view name) {
  require(view.rows() == rows && view.columns() == columns, "{} is {} x {}, and must be {} x {}", name,
          view.rows(), view.columns(), rows, columns);
}

}  // namespace felsic::detail
