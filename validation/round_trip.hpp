#pragma once

#include "felsic/convert.hpp"
#include "validation/entries.hpp"
#include "validation/verdict.hpp"

namespace felsic::detail::validation {

struct RoundTrip {
  Finding finding{};
  Losses losses{};
};

/// Converts A's values to single precision and back on `device`. Each must come back as the processor's own
/// rounding leaves it, and the losses must be counted rightly.
template <DoubleScalar T>
RoundTrip round_trip(const Entries<T>& a, Device device);

}  // namespace felsic::detail::validation
