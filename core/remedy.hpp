#pragma once

#include "core/text.hpp"
#include "felsic/report.hpp"

namespace felsic::detail {

/// Puts what was done earlier before the report's remedy. Either may be empty.
inline void prepend_remedy(std::string_view earlier, Report& report) {
  if (!earlier.empty())
    report.remedy = text("{}{}{}", earlier, report.remedy.empty() ? "" : "; ", report.remedy);
}

}  // namespace felsic::detail
