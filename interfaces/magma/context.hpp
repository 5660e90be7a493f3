// The kind of device that the layer runs on, and each thread's default queues.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "felsic/device.hpp"
#include "magma_types.h"

struct magma_queue {
  felsic::Queue queue;
  magma_device_t device;
  std::shared_ptr<void> cusparse{};
};

namespace felsic::magma {

class Services;

/// These throw if FELSIC_DEVICE asks for what the machine lacks, or if the GPU cannot be used and it is not
/// cpu.
int device_count();
Device device_numbered(magma_device_t number);
Device current_device();
const Services& services();
/// Why the CPU stands in for a GPU; empty if it does not.
std::string reason_for_cpu();

/// For tests: makes this the only device, or undoes that. No queue or memory may be in use.
void substitute_device(std::optional<Device> device);

/// For null, this thread's default queue on the current device, which keeps its order with all others.
magma_queue& resolve(magma_queue_t queue);
inline const Queue& queue_of(magma_queue_t queue) { return resolve(queue).queue; }
/// For a routine that takes no queue and returns when it is done: this thread's own, which first waits for
/// the work so far in all others.
const Queue& routine_queue();
void release_default_queues();

const Services& host_services();
/// Memory for `free`, or null.
void* allocate_on_host(std::size_t bytes);

}  // namespace felsic::magma
