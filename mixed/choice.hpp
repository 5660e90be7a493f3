// What the solver chooses when the options leave it to.
#pragma once

#include <functional>
#include <string>

#include "felsic/solve.hpp"

namespace felsic::detail {

struct Placement {
  Queue queue;
  /// Why it is the CPU's, if that was not asked for.
  std::string reason;
};

/// What decides where a matrix is solved, if the options do not.
struct Demand {
  Device home;
  bool large;
  /// The bytes that the solve would need on this GPU.
  std::function<double(Device)> bytes;
};

Placement choose_queue(const std::optional<Device>& device, const std::optional<Queue>& queue,
                       const Demand& demand);
/// Throws if an option is impossible.
Placement choose_queue(const Options& options, const Shape& a, std::size_t element_size);
FactorPrecision choose_precision(const Options& options, const Shape& a, Device device);

}  // namespace felsic::detail
