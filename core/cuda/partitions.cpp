#include "core/cuda/partitions.hpp"

#include <cuda.h>

#include "core/number.hpp"

namespace felsic::detail {

#if CUDA_VERSION < 12050

// These toolkits cannot make streams in a green context.
Partitions::Confined Partitions::make_stream(int /*gpu*/, Index /*spared*/) { return {}; }

#else

namespace {

struct NoRoom {};

/// Calls a function of the driver API by name. The driver is not linked, so that the module loads on a
/// machine without one.
template <class Function, class... Arguments>
bool call_driver(const char* name, Arguments... arguments) {
  constexpr unsigned version_with_green_streams = 12050;
  void* address = nullptr;
  if (cudaGetDriverEntryPointByVersion(name, &address, version_with_green_streams, cudaEnableDefault) !=
      cudaSuccess) {
    cudaGetLastError();
    return false;
  }
  if (address == nullptr) return false;
  const CUresult status = reinterpret_cast<Function*>(address)(arguments...);
  if (status == CUDA_ERROR_OUT_OF_MEMORY) throw NoRoom();
  return status == CUDA_SUCCESS;
}

#define FELSIC_DRIVER(function, ...) call_driver<decltype(function)>(#function, __VA_ARGS__)

}  // namespace

Partitions::Partition Partitions::divide(int gpu, Index spared) {
  CUdevice device{};
  CUdevResource all{};
  CUdevResource part{};
  CUdevResource rest{};
  unsigned parts = 1;
  CUdevResourceDesc description = nullptr;
  CUgreenCtx context = nullptr;
  const bool divided =
      FELSIC_DRIVER(cuDeviceGet, &device, gpu) &&
      FELSIC_DRIVER(cuDeviceGetDevResource, device, &all, CU_DEV_RESOURCE_TYPE_SM) &&
      // Spare at most a third of the card, or the trailing update would lose more than the look-ahead gains.
      3 * spared <= all.sm.smCount &&
      FELSIC_DRIVER(cuDevSmResourceSplitByCount, &part, &parts, &all, &rest,
                    CU_DEV_SM_RESOURCE_SPLIT_MAX_POTENTIAL_CLUSTER_SIZE, static_cast<unsigned>(spared)) &&
      FELSIC_DRIVER(cuDevResourceGenerateDesc, &description, &rest, 1U) &&
      FELSIC_DRIVER(cuGreenCtxCreate, &context, description, device, CU_GREEN_CTX_DEFAULT_STREAM);
  return divided ? Partition{context, static_cast<int>(rest.sm.smCount)} : Partition{};
}

Partitions::Confined Partitions::make_stream(int gpu, Index spared) try {
  // Rounded as the driver would round it, so that requests for the same partition share one context.
  spared = round_up(spared, 8);
  if (!by_spared_.contains(spared)) by_spared_[spared] = divide(gpu, spared);
  const auto [context, multiprocessors] = by_spared_[spared];
  CUstream stream = nullptr;
  if (context == nullptr || !FELSIC_DRIVER(cuGreenCtxStreamCreate, &stream, static_cast<CUgreenCtx>(context),
                                           CU_STREAM_NON_BLOCKING, 0))
    return {};
  return {.stream = stream, .multiprocessors = multiprocessors};
} catch (const NoRoom&) {
  // Lack of memory is not cached as other failures are, since memory may be freed before the next call.
  return {};
}

#endif

}  // namespace felsic::detail
