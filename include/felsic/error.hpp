#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "felsic/api.h"

namespace felsic {

enum class ErrorCode : std::uint8_t {
  invalid_argument,  ///< Misuse: wrong sizes, memory on another device, NaN or infinity in the data.
  bad_file,          ///< An input file is missing or malformed, or an output path cannot name a file.
  out_of_memory,
  device,       ///< The GPU is missing or has failed.
  io,           ///< The disk is full or has failed.
  not_solved,   ///< Thrown by `check`, and by calls that need factors which A does not have.
  interrupted,  ///< `Options::progress` asked to stop.
};

/// What the library throws, apart from `std::bad_alloc`. Numerical outcomes go in a `Report` instead.
class FELSIC_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace felsic
