#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include "core/text.hpp"
#include "felsic/error.hpp"

namespace felsic::detail {

/// Throws `ErrorCode::invalid_argument` unless `holds`.
template <class... Args>
void require(bool holds, fmt::format_string<Args...> otherwise, Args&&... args) {
  if (!holds) throw Error(ErrorCode::invalid_argument, text(otherwise, std::forward<Args>(args)...));
}

}  // namespace felsic::detail
