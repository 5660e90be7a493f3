// matio trusts a file of versions 4 to 7. It reads one that is cut short as zeros, never tests a checksum,
// and allocates and recurses as far as the file says. So the file's framing is checked before matio sees it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/export.hpp"

namespace felsic::detail {

inline constexpr std::size_t matlab_header_bytes = 128;

/// 1 for the format of MATLAB 5 to 7, 2 for that of 7.3, and 0 if the file does not begin with their header.
FELSIC_EXPORT int matlab_version(std::string_view start);

/// Throws if the file is damaged or cut short, or if it is past a limit.
FELSIC_EXPORT void check_matlab_framing(const std::string& path);

}  // namespace felsic::detail
