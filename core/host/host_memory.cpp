#include "core/host/host_memory.hpp"

#include <cblas.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "core/room.hpp"

// OpenBLAS keeps a freed buffer for its next call.
extern "C" void* blas_memory_alloc(int position);
extern "C" void blas_memory_free(void* buffer);

namespace felsic::detail {
namespace {

constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();

/// The number that follows the word `key` in a file of the kernel's, or the first word if `key` is empty.
std::optional<std::size_t> read_number(const char* path, std::string_view key = {}) {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) {
  }
  std::size_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

/// What is left under a container's limit, which /proc/meminfo does not show. Cached files can be dropped.
std::size_t room_in_control_group() {
  const auto room = [](std::optional<std::size_t> limit, std::optional<std::size_t> used) {
    return limit ? *limit - std::min(*limit, used.value_or(0)) : no_limit;
  };
  return std::min(
      room(read_number("/sys/fs/cgroup/memory.max"), read_number("/sys/fs/cgroup/memory.stat", "anon")),
      room(read_number("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
           read_number("/sys/fs/cgroup/memory/memory.stat", "total_rss")));
}

/// What is left under `ulimit -v` and `ulimit -d`, which count what is mapped, touched or not.
std::size_t room_to_map() {
  const auto room = [](auto resource, std::string_view key) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return no_limit;
    const std::size_t mapped = read_number("/proc/self/status", key).value_or(0) * 1024;
    return limit.rlim_cur - std::min<std::size_t>(limit.rlim_cur, mapped);
  };
  return std::min(room(RLIMIT_AS, "VmSize:"), room(RLIMIT_DATA, "VmData:"));
}

/// Each maps its own buffer as it starts, and a late one would take one of the callers'.
void wait_for_blas_threads() {
  constexpr int shared_length = 1 << 14;  // a shorter sum stays on one thread
  const std::vector<double> x(shared_length);
  std::vector<double> y(shared_length);
  cblas_daxpy(shared_length, 1, x.data(), 1, y.data(), 1);
}

void map_blas_buffers() {
  constexpr std::size_t buffer_bytes = std::size_t{129} << 20;
  const auto room_for_a_buffer = [] {
    const std::size_t room = room_to_map();
    require_room(buffer_bytes, "under this ulimit, OpenBLAS's buffer", static_cast<double>(room));
    return room;
  };
  room_for_a_buffer();  // without it, a thread may be retrying already
  wait_for_blas_threads();
  // Every thread of `parallel_for` may call the BLAS, but most of the room is the matrices'.
  const std::size_t affordable = room_for_a_buffer() / 4 / buffer_bytes;
  std::vector<void*> buffers(std::clamp<std::size_t>(affordable, 1, openblas_get_num_threads()));
  for (void*& buffer : buffers) buffer = blas_memory_alloc(0);
  for (void* buffer : buffers) blas_memory_free(buffer);
}

}  // namespace

std::size_t available_host_memory() {
  const auto kibibytes = read_number("/proc/meminfo", "MemAvailable:");
  return std::min({kibibytes ? *kibibytes * 1024 : no_limit, room_in_control_group(), room_to_map()});
}

void claim_blas_buffers() {
  // If this throws, the next call tries again.
  [[maybe_unused]] static const bool claimed = [] {
    if (room_to_map() != no_limit) map_blas_buffers();
    return true;
  }();
}

}  // namespace felsic::detail
