// What the solver chooses when the options leave it to.
#pragma once

#include <string>

#include "felsic/solve.hpp"

namespace felsic::detail {

struct Placement {
  Queue queue;
  /// Why it is the CPU's, if that was not asked for.
  std::string reason;
};

/// Throws if an option is impossible.
Placement choose_queue(const Options& options, const Shape& a, std::size_t element_size);
FactorPrecision choose_precision(const Options& options, const Shape& a, Device device);

}  // namespace felsic::detail
