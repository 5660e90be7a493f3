#pragma once

#include <string>

#include "core/tuning.hpp"

namespace felsic::bench {

/// Applies changes such as "lu_block=512,panel_kind=portable". Throws if one cannot be understood.
detail::Tuning retuned(detail::Tuning tuning, const std::string& changes);

/// Every field, in the form that `retuned` reads.
std::string describe(detail::Tuning tuning);

}  // namespace felsic::bench
