#include "interfaces/magma/context.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <utility>
#include <vector>

#include "core/capture.hpp"
#include "interfaces/magma/failure.hpp"
#include "interfaces/magma/services.hpp"

namespace felsic::magma {
namespace {

struct Machine {
  std::vector<Device> devices;
  const Services* services;
  std::string reason_for_cpu;
};

Machine on_host(Device device, std::string reason) { return {{device}, &host_services(), std::move(reason)}; }

/// Asks NVIDIA's driver itself, since the CUDA module may be absent or may not load. The driver is never
/// closed, because it starts threads.
bool driver_shows_a_gpu() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (driver == nullptr) return false;
  auto* const start = reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit"));
  auto* const count_gpus = reinterpret_cast<int (*)(int*)>(dlsym(driver, "cuDeviceGetCount"));
  int count = 0;
  return start != nullptr && count_gpus != nullptr && start(0) == 0 && count_gpus(&count) == 0 && count > 0;
}

/// The CPU cannot stand in for a GPU that the program has, since the program's own kernels and its pointers
/// from cudaMalloc need that GPU.
[[noreturn]] void refuse_gpu(const Error& cause) {
  throw Failure(
      MAGMA_ERR_NOT_FOUND,
      std::string("the program has a GPU that Felsic cannot use (") + cause.what() +
          "). Felsic needs a build with CUDA, a driver for that CUDA, and a card of compute capability "
          "8.0 or later, which CUDA_VISIBLE_DEVICES can pick. If the program makes no CUDA calls of its own, "
          "FELSIC_DEVICE=cpu runs it on the CPU");
}

Machine choose_machine() {
  const char* variable = std::getenv("FELSIC_DEVICE");
  const std::string wanted = variable != nullptr && *variable != '\0' ? variable : "auto";
  if (wanted == "cpu") return on_host(Device::cpu(), "FELSIC_DEVICE is cpu");
  if (wanted != "gpu" && wanted != "auto") {
    throw Failure(MAGMA_ERR_ILLEGAL_VALUE, "FELSIC_DEVICE is " + wanted + ", and must be auto, cpu or gpu");
  }
  try {
    const void* table = Device::gpu().backend().kernel_table("felsic_magma_services");
    return {Device::gpus(), static_cast<const Services*>(table), {}};
  } catch (const Error& error) {
    if (driver_shows_a_gpu()) refuse_gpu(error);
    if (wanted == "auto") return on_host(Device::cpu(), error.what());
    throw Failure(MAGMA_ERR_NOT_FOUND, std::string("FELSIC_DEVICE is gpu, but ") + error.what());
  }
}

const Machine* substitute = nullptr;

const Machine& machine() {
  if (substitute != nullptr) return *substitute;
  // Never destroyed, since a caller's static object may free memory after it would be.
  static const auto* const chosen = new Machine(choose_machine());
  return *chosen;
}

/// A `Queue` serves one thread at a time, so each thread has its own for each device.
struct DefaultQueues {
  magma_queue barrier;
  std::optional<Queue> routines;
};

/// A plain pointer, so that it can still be used after the thread's destructors have run.
thread_local std::map<int, DefaultQueues>* thread_queues = nullptr;

DefaultQueues& default_queues() {
  struct Owner {
    ~Owner() { release_default_queues(); }
  };
  thread_local const Owner owner;
  if (thread_queues == nullptr) thread_queues = new std::map<int, DefaultQueues>;
  const int number = services().current();
  if (const auto found = thread_queues->find(number); found != thread_queues->end()) return found->second;
  const DefaultQueues queues{{Queue::after_all(device_numbered(number)), number}, {}};
  return thread_queues->emplace(number, queues).first->second;
}

}  // namespace

// The program's own calls to CUDA name a GPU by the same number, so an old card before a usable one counts
// too.
int device_count() { return std::max(machine().devices.back().index(), 0) + 1; }

Device device_numbered(magma_device_t number) {
  if (number < 0 || number >= device_count()) {
    throw Failure(MAGMA_ERR_NOT_FOUND, "there is no device " + std::to_string(number));
  }
  for (const Device device : machine().devices) {
    if (std::max(device.index(), 0) == number) return device;
  }
  try {
    return Device::gpu(number);
  } catch (const Error& error) {
    refuse_gpu(error);
  }
}

Device current_device() { return device_numbered(services().current()); }
const Services& services() { return *machine().services; }
std::string reason_for_cpu() { return machine().reason_for_cpu; }

void substitute_device(std::optional<Device> device) {
  release_default_queues();
  delete std::exchange(substitute, device ? new Machine(on_host(*device, {})) : nullptr);
}

magma_queue& resolve(magma_queue_t queue) { return queue != nullptr ? *queue : default_queues().barrier; }

// Not the barrier itself, each of whose launches would wait for every other thread's.
const Queue& routine_queue() {
  auto& [barrier, routines] = default_queues();
  detail::refuse_capture(barrier.queue, "a call that takes no queue");
  if (!routines) routines.emplace(barrier.queue.device());
  routines->wait(barrier.queue);
  return *routines;
}

void release_default_queues() { delete std::exchange(thread_queues, nullptr); }

}  // namespace felsic::magma
