#include "core/host/host_backend.hpp"

#include <cblas.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <limits>
#include <new>
#include <optional>
#include <string_view>

#include "core/host/host_stream.hpp"
#include "core/text.hpp"
#include "felsic/device.hpp"

namespace felsic {
namespace detail {
namespace {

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
    return limit ? *limit - std::min(*limit, used.value_or(0)) : std::numeric_limits<std::size_t>::max();
  };
  return std::min(
      room(read_number("/sys/fs/cgroup/memory.max"), read_number("/sys/fs/cgroup/memory.stat", "anon")),
      room(read_number("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
           read_number("/sys/fs/cgroup/memory/memory.stat", "total_rss")));
}

class HostBackend final : public Backend {
 public:
  HostBackend() : Backend(host_tuning) {}

  [[nodiscard]] bool is_gpu() const override { return false; }
  [[nodiscard]] std::string name() const override { return "CPU"; }
  [[nodiscard]] std::size_t available_memory() const override {
    const auto kibibytes = read_number("/proc/meminfo", "MemAvailable:");
    return kibibytes ? std::min(*kibibytes * 1024, room_in_control_group()) : room_in_control_group();
  }
  std::unique_ptr<Stream> make_stream() override { return std::make_unique<HostStream>(*this); }

 protected:
  void* obtain(std::size_t bytes) override {
    // Linux grants more than it has, and kills the process when the pages are touched.
    if (bytes >= large && bytes > available_memory()) return nullptr;
    void* pointer = operator new(bytes, alignment(bytes), std::nothrow);
    if (pointer != nullptr && bytes >= large) madvise(pointer, bytes, MADV_HUGEPAGE);
    return pointer;
  }
  void give_back(void* pointer, std::size_t bytes) noexcept override {
    operator delete(pointer, alignment(bytes));
  }

 private:
  static constexpr std::size_t large = std::size_t{32} << 20;
  static constexpr std::size_t huge_page = std::size_t{2} << 20;

  static std::align_val_t alignment(std::size_t bytes) {
    return std::align_val_t{bytes >= large ? huge_page : 256};
  }
};

}  // namespace

Backend& host_backend() {
  // Never destroyed, since a caller's static matrix may be released after it would be.
  static auto* const backend = new HostBackend;
  return *backend;
}

void HostStream::transfer(const Transfer& transfer) {
  run([transfer] {
    for (std::size_t k = 0; k < transfer.count; ++k) {
      std::memmove(static_cast<std::byte*>(transfer.to) + k * transfer.to_pitch,
                   static_cast<const std::byte*>(transfer.from) + k * transfer.from_pitch,
                   transfer.run_bytes);
    }
  });
  synchronize();
}

void HostStream::fill_zero(void* data, std::size_t bytes) {
  if (bytes > 0) run([=] { std::memset(data, 0, bytes); });
}

}  // namespace detail

std::string blas_description() {
  return detail::text("{}, {} threads", openblas_get_config(), openblas_get_num_threads());
}

}  // namespace felsic
