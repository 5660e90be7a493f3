#include "mixed/choice.hpp"

#include "core/backend.hpp"
#include "core/number.hpp"
#include "core/require.hpp"

namespace felsic::detail {
namespace {

void check_options(const Options& options) {
  const double tolerance = options.tolerance.value_or(0);
  require(tolerance >= 0, "the tolerance is {}, and must be 0 or more", tolerance);
  const Index most = options.max_iterations.value_or(1);
  require(most >= 1, "the limit on iterations is {}, and must be 1 or more", most);
  require(options.expected_rhs >= 0, "expected_rhs is {}, and must be 0 or more", options.expected_rhs);
  if (options.device && options.queue) {
    require(*options.device == options.queue->device(), "the queue is of the {}, and the device is the {}",
            options.queue->device().name(), options.device->name());
  }
}

Placement on_cpu(std::string reason) { return {.queue = Queue(), .reason = std::move(reason)}; }

Placement place_host_matrix(const Options& options, const Shape& a, std::size_t element_size) {
  const double elements = static_cast<double>(a.rows) * static_cast<double>(a.columns);
  if (std::cbrt(elements * static_cast<double>(smaller(a.rows, a.columns))) < gpu_from_order) {
    return on_cpu("the matrix is too small to gain from a GPU");
  }
  try {
    const Device gpu = Device::gpu();
    // A, its factors and their workspace.
    const double copies = choose_precision(options, a, gpu) == FactorPrecision::single_precision ? 1.7 : 2.1;
    const double needed = copies * elements * static_cast<double>(element_size);
    const auto available = static_cast<double>(gpu.available_memory());
    if (needed <= available) return {.queue = Queue(gpu), .reason = {}};
    return on_cpu(
        text("the solve needs {}, and the GPU has {} free", format_bytes(needed), format_bytes(available)));
  } catch (const Error& error) {
    return on_cpu(error.what());
  }
}

}  // namespace

Placement choose_queue(const Options& options, const Shape& a, std::size_t element_size) {
  check_options(options);
  if (options.queue) return {.queue = *options.queue, .reason = {}};
  if (options.device || a.device.is_gpu())
    return {.queue = Queue(options.device.value_or(a.device)), .reason = {}};
  return place_host_matrix(options, a, element_size);
}

FactorPrecision choose_precision(const Options& options, const Shape& a, Device device) {
  const Index order = smaller(a.rows, a.columns);
  const Tuning& tuning = device.backend().tuning;
  const bool pays =
      order >= tuning.mixed_from_order && options.expected_rhs <= order / tuning.mixed_rows_per_rhs;
  const bool mixed = options.precision == Precision::automatic ? pays : options.precision == Precision::mixed;
  return mixed ? FactorPrecision::single_precision : FactorPrecision::double_precision;
}

}  // namespace felsic::detail
