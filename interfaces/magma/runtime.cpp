// Devices, queues, events and timers.
#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "core/capture.hpp"
#include "felsic_magma/runtime.h"
#include "interfaces/magma/context.hpp"
#include "interfaces/magma/failure.hpp"
#include "interfaces/magma/services.hpp"

extern "C" int openblas_get_num_threads();
extern "C" void openblas_set_num_threads(int threads);

using namespace felsic;
using namespace felsic::magma;

namespace {

thread_local magma_queue_t kernel_queue = nullptr;

void create_event(const char* routine, magma_event_t* event, bool timed) {
  guarded(routine, [&] {
    require_argument(event != nullptr, 1);
    *event = nullptr;
    *event = static_cast<magma_event_t>(services().create_event(timed));
  });
}

/// As in MAGMA, a bad MAGMA_NUM_GPUS gives a warning and the nearest count that works.
int requested_device_count() {
  const int present = device_count();
  const char* variable = std::getenv("MAGMA_NUM_GPUS");
  if (variable == nullptr || *variable == '\0') return 1;
  const std::string_view text(variable);
  int requested = 0;
  if (std::from_chars(text.begin(), text.end(), requested).ptr != text.end()) requested = 0;
  const int granted = std::clamp(requested, 1, present);
  if (granted != requested) {
    std::fprintf(stderr, "magma_num_gpus: MAGMA_NUM_GPUS is %s, and must be from 1 to %d; using %d\n",
                 variable, present, granted);
  }
  return granted;
}

magma_int_t query_result(bool done) { return done ? MAGMA_SUCCESS : FELSIC_MAGMA_NOT_READY; }

}  // namespace

magma_int_t magma_init() {
  return guarded(__func__, [] { current_device(); });
}

magma_int_t magma_finalize() { return guarded(__func__, release_default_queues); }

void magma_version(magma_int_t* major, magma_int_t* minor, magma_int_t* micro) {
  if (major != nullptr) *major = MAGMA_VERSION_MAJOR;
  if (minor != nullptr) *minor = MAGMA_VERSION_MINOR;
  if (micro != nullptr) *micro = MAGMA_VERSION_MICRO;
}

void magma_print_environment() {
  guarded(__func__, [] {
    std::printf("%% Felsic %s, with the interface of MAGMA %d.%d and 32-bit integers\n", version().c_str(),
                MAGMA_VERSION_MAJOR, MAGMA_VERSION_MINOR);
    std::printf("%% BLAS of the CPU: %s\n", blas_description().c_str());
    for (int number = 0; number < device_count(); ++number) {
      const Device device = device_numbered(number);
      std::printf("%% device %d: %s, %zu MiB free\n", number, device.name().c_str(),
                  device.available_memory() >> 20);
    }
    if (const std::string reason = reason_for_cpu(); !reason.empty()) {
      std::printf("%% No GPU is in use, so device memory is host memory (%s)\n", reason.c_str());
    }
  });
}

magma_int_t magma_num_gpus() { return guarded(__func__, 0, requested_device_count); }

void magma_getdevices(magma_device_t* devices, magma_int_t size, magma_int_t* num_dev) {
  guarded(__func__, [&] {
    require_argument(devices != nullptr || size <= 0, 1);
    require_argument(num_dev != nullptr, 3);
    *num_dev = 0;
    for (int k = 0; k < size && k < device_count(); *num_dev = ++k) devices[k] = k;
  });
}

void magma_getdevice(magma_device_t* device) {
  guarded(__func__, [&] {
    require_argument(device != nullptr, 1);
    *device = 0;
    *device = services().current();
  });
}

void magma_setdevice(magma_device_t device) {
  guarded(__func__, [&] {
    device_numbered(device);
    services().make_current(device);
  });
}

magma_int_t magma_getdevice_arch() {
  return guarded(__func__, 0, [] { return services().architecture(current_device().backend()); });
}

size_t magma_mem_size(magma_queue_t queue) {
  return guarded(__func__, std::size_t{0}, [&] { return queue_of(queue).device().available_memory(); });
}

void magma_device_sync() {
  guarded(__func__, [] {
    // This comes first, since it refuses a graph capture that the device's own wait would ruin.
    routine_queue().synchronize();
    services().synchronize_device();
  });
}

magma_int_t magma_get_lapack_numthreads() { return openblas_get_num_threads(); }
magma_int_t magma_get_parallel_numthreads() { return openblas_get_num_threads(); }
void magma_set_omp_numthreads(magma_int_t threads) { magma_set_lapack_numthreads(threads); }
void magma_set_lapack_numthreads(magma_int_t threads) {
  if (threads >= 1) openblas_set_num_threads(threads);
}

real_Double_t magma_wtime() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

real_Double_t magma_sync_wtime(magma_queue_t queue) {
  magma_queue_sync(queue);
  return magma_wtime();
}

void magma_queue_create(magma_device_t device, magma_queue_t* queue) {
  guarded(__func__, [&] {
    require_argument(queue != nullptr, 2);
    *queue = nullptr;
    const Queue created(device_numbered(device));
    // Programs rely on this to place what they allocate next.
    services().make_current(device);
    *queue = new magma_queue{created, device};
  });
}

void magma_queue_create_from_cuda(magma_device_t device, CUstream_st* stream, cublasContext* cublas,
                                  cusparseContext* cusparse, magma_queue_t* queue) {
  guarded(__func__, [&] {
    require_argument(queue != nullptr, 5);
    *queue = nullptr;
    const Device owner = device_numbered(device);
    // A stream means that the caller's memory is a GPU's, which the CPU cannot work on.
    require_argument(owner.is_gpu() || stream == nullptr, 2);
    services().make_current(device);
    const Queue adopted = owner.is_gpu() ? Queue::adopt(owner, stream, cublas) : Queue(owner);
    if (cusparse != nullptr) services().bind_cusparse(cusparse, adopted.stream());
    const std::shared_ptr<void> borrowed(std::shared_ptr<void>(), cusparse);
    *queue = new magma_queue{adopted, device, borrowed};
  });
}

void magma_queue_destroy(magma_queue_t queue) {
  if (queue == kernel_queue) kernel_queue = nullptr;
  delete queue;
}

// In the default queue an empty wait would return before the work of the others is done.
void magma_queue_sync(magma_queue_t queue) {
  guarded(__func__, [&] { (queue != nullptr ? queue->queue : routine_queue()).synchronize(); });
}

magma_int_t magma_queue_query(magma_queue_t queue) {
  return guarded(__func__, [&] {
    detail::refuse_capture(queue_of(queue), "a query");
    return query_result(services().is_idle(queue_of(queue).stream()));
  });
}

magma_int_t magma_queue_get_device(magma_queue_t queue) {
  return guarded(__func__, [&] { return resolve(queue).device; });
}

CUstream_st* magma_queue_get_cuda_stream(magma_queue_t queue) {
  return guarded<CUstream_st*>(__func__, nullptr, [&] { return queue_of(queue).cuda_stream(); });
}

cublasContext* magma_queue_get_cublas_handle(magma_queue_t queue) {
  return guarded<cublasContext*>(__func__, nullptr, [&] { return queue_of(queue).cublas_handle(); });
}

cusparseContext* magma_queue_get_cusparse_handle(magma_queue_t queue) {
  return guarded<cusparseContext*>(__func__, nullptr, [&] {
    magma_queue& owner = resolve(queue);
    if (owner.cusparse == nullptr) owner.cusparse = services().create_cusparse(owner.queue.stream());
    return owner.cusparse.get();
  });
}

magma_int_t magmablasSetKernelStream(magma_queue_t queue) {
  kernel_queue = queue;
  return MAGMA_SUCCESS;
}

magma_int_t magmablasGetKernelStream(magma_queue_t* queue) {
  return guarded(__func__, [&] {
    require_argument(queue != nullptr, 1);
    *queue = kernel_queue;
  });
}

magma_queue_t magmablasGetQueue() { return kernel_queue; }

void magma_event_create(magma_event_t* event) { create_event(__func__, event, true); }
void magma_event_create_untimed(magma_event_t* event) { create_event(__func__, event, false); }

void magma_event_destroy(magma_event_t event) {
  if (event != nullptr) guarded(__func__, [&] { services().destroy_event(event); });
}

void magma_event_record(magma_event_t event, magma_queue_t queue) {
  guarded(__func__, [&] { services().record(event, queue_of(queue).stream()); });
}

magma_int_t magma_event_query(magma_event_t event) {
  return guarded(__func__, [&] {
    require_argument(event != nullptr, 1);
    return query_result(services().has_happened(event));
  });
}

void magma_event_sync(magma_event_t event) {
  guarded(__func__, [&] { services().synchronize(event); });
}

void magma_queue_wait_event(magma_queue_t queue, magma_event_t event) {
  guarded(__func__, [&] { services().wait(queue_of(queue).stream(), event); });
}
