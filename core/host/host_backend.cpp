#include "core/host/host_backend.hpp"

#include <cblas.h>
#include <sys/mman.h>

#include <cstring>
#include <new>

#include "core/host/blas_buffers.hpp"
#include "core/host/host_memory.hpp"
#include "core/host/host_stream.hpp"
#include "core/text.hpp"
#include "felsic/device.hpp"

namespace felsic {
namespace detail {
namespace {

class HostBackend final : public Backend {
 public:
  HostBackend() : Backend(host_tuning) {}

  [[nodiscard]] bool is_gpu() const override { return false; }
  [[nodiscard]] std::string name() const override { return "CPU"; }
  [[nodiscard]] std::size_t available_memory() const override { return available_host_memory(); }
  std::unique_ptr<Stream> make_stream() override {
    claim_blas_buffers();
    return make_barrier_stream();
  }
  std::unique_ptr<Stream> make_barrier_stream() override { return std::make_unique<HostStream>(*this); }

 protected:
  void* obtain(std::size_t bytes) override {
    // Linux overcommits: a large allocation may succeed, and the process be killed when it touches the pages.
    if (bytes >= large && bytes > available_memory()) return nullptr;
    void* pointer = operator new(bytes, alignment(bytes), std::nothrow);
    if (pointer != nullptr && bytes >= paged) madvise(pointer, bytes, MADV_HUGEPAGE);
    return pointer;
  }
  void give_back(void* pointer, std::size_t bytes) noexcept override {
    operator delete(pointer, alignment(bytes));
  }

 private:
  static constexpr std::size_t large = std::size_t{32} << 20;
  static constexpr std::size_t huge_page = std::size_t{2} << 20;
  /// From this size, the faults of small pages would cost more than filling the array does.
  static constexpr std::size_t paged = 2 * huge_page;

  static std::align_val_t alignment(std::size_t bytes) {
    return std::align_val_t{bytes >= paged ? huge_page : 256};
  }
};

}  // namespace

Backend& host_backend() {
  // Never destroyed, since a caller's static matrix may be released after this library's statics are gone.
  static auto* const backend = new HostBackend;
  return *backend;
}

void HostStream::transfer(const Transfer& transfer) {
  run_on_host(*this, [transfer] {
    for (std::size_t k = 0; k < transfer.count; ++k) {
      std::memmove(static_cast<std::byte*>(transfer.to) + k * transfer.to_pitch,
                   static_cast<const std::byte*>(transfer.from) + k * transfer.from_pitch,
                   transfer.run_bytes);
    }
  });
  synchronize();
}

void HostStream::fill_zero(void* data, std::size_t bytes) {
  if (bytes > 0) run_on_host(*this, [=] { std::memset(data, 0, bytes); });
}

}  // namespace detail

std::string blas_description() {
  return detail::text("{}, {} threads", openblas_get_config(), openblas_get_num_threads());
}

}  // namespace felsic
