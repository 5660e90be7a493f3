// Which of a machine's GPUs Felsic can use. They keep CUDA's numbers, since arrays and streams name them by
// those.
#pragma once

#include <vector>

#include "core/backend.hpp"
#include "core/export.hpp"
#include "felsic/device.hpp"

namespace felsic::detail {

/// Throws with the driver's reason if it cannot count them.
FELSIC_EXPORT std::vector<Device> usable_gpus(GpuModule& module);
/// Throws with the reason for GPU 0, if none is usable.
FELSIC_EXPORT Device first_usable_gpu(GpuModule& module);

/// For every GPU that is opened from now on.
FELSIC_EXPORT void set_pool_emptier(PoolEmptier emptier);

}  // namespace felsic::detail
