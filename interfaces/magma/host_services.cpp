#include <cstdlib>
#include <cstring>

#include "core/host/host_stream.hpp"
#include "interfaces/magma/context.hpp"
#include "interfaces/magma/services.hpp"

namespace felsic::magma {
namespace {

using detail::Stream;

/// Programs skip routines on an old architecture, so the CPU reports the oldest that Felsic has kernels for.
constexpr int oldest_architecture = 800;

class HostServices final : public Services {
 public:
  [[nodiscard]] int current() const override { return 0; }
  void make_current(int /*device*/) const override {}
  [[nodiscard]] int architecture(detail::Backend& /*device*/) const override { return oldest_architecture; }
  void synchronize_device() const override {}

  [[nodiscard]] void* allocate_pinned(std::size_t bytes) const override { return allocate_on_host(bytes); }
  bool free_pinned(void* pointer) const override {
    std::free(pointer);
    return true;
  }
  bool free_foreign(void* /*pointer*/) const override { return false; }
  [[nodiscard]] bool is_foreign_device_memory(const void* /*pointer*/) const override { return false; }

  void start(Stream& stream, const detail::Transfer& transfer) const override { stream.transfer(transfer); }
  void fill(Stream& stream, void* data, int byte, std::size_t bytes) const override {
    detail::run_on_host(stream, [=] { std::memset(data, byte, bytes); });
  }

  // An event has happened once it is recorded, so it needs no state.
  [[nodiscard]] void* create_event(bool /*timed*/) const override {
    static char any_event;
    return &any_event;
  }
  void destroy_event(void* /*event*/) const override {}
  void record(void* /*event*/, Stream& stream) const override { stream.synchronize(); }
  void synchronize(void* /*event*/) const override {}
  void wait(Stream& /*stream*/, void* /*event*/) const override {}
  [[nodiscard]] bool has_happened(void* /*event*/) const override { return true; }
  [[nodiscard]] bool is_idle(Stream& stream) const override {
    stream.synchronize();
    return true;
  }

  [[nodiscard]] std::shared_ptr<void> create_cusparse(Stream& /*stream*/) const override { return nullptr; }
  void bind_cusparse(void* /*handle*/, Stream& /*stream*/) const override {}
};

}  // namespace

void* allocate_on_host(std::size_t bytes) {
  constexpr std::size_t cache_line = 64;
  void* pointer = nullptr;
  return posix_memalign(&pointer, cache_line, bytes) == 0 ? pointer : nullptr;
}

const Services& host_services() {
  // Never destroyed, since a caller's static object may free memory after it would be.
  static const auto* const services = new HostServices;
  return *services;
}

}  // namespace felsic::magma
