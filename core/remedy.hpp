#pragma once

#include <string>
#include <string_view>

#include "core/text.hpp"

namespace felsic::detail {

/// Two parts of `Report::remedy`, in the order in which they happened. Either may be empty.
inline std::string joined_remedies(std::string_view earlier, std::string_view later) {
  if (earlier.empty() || later.empty()) return std::string(earlier.empty() ? later : earlier);
  return text("{}; {}", earlier, later);
}

}  // namespace felsic::detail
