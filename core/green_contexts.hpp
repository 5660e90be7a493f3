// Whether the look-ahead may run cuBLAS in a green context.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "felsic/error.hpp"

namespace felsic::detail {

/// Major and minor.
using Version = std::pair<int, int>;

/// `setting` is the value of FELSIC_GREEN_CONTEXTS, and `cublas` the version of the library that is loaded.
inline bool allows_green_contexts(std::string_view setting, Version cublas, Version compute_capability) {
  if (setting == "on" || setting == "off") return setting == "on";
  if (!setting.empty() && setting != "auto") {
    throw Error(ErrorCode::invalid_argument,
                "FELSIC_GREEN_CONTEXTS is " + std::string(setting) + ", and must be auto, on or off");
  }
  // NVIDIA supports them from this cuBLAS on, which is that of CUDA 13.3.
  const bool is_supported = cublas >= Version{13, 5};
  const bool is_tested = cublas == Version{13, 1} && compute_capability == Version{9, 0};
  return is_supported || is_tested;
}

}  // namespace felsic::detail
