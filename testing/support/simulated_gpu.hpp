#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/backend.hpp"
#include "felsic/device.hpp"
#include "testing/support/protected_arena.hpp"

namespace felsic::test {

/// A GPU's tuning with blocks so small that matrices of order 50 reach every blocked path.
constexpr detail::Tuning with_tiny_blocks(detail::Tuning tuning) {
  tuning.lu_block = 16;
  tuning.lu_blocks_ahead = tuning.lu_blocks_in_all = 2;
  tuning.lu_least_block = 8;
  tuning.lu_panel = 4;
  tuning.lookahead_columns = 8;
  tuning.cholesky_block = tuning.mixed_cholesky_block = 16;
  tuning.cholesky_panel = 4;
  tuning.cholesky_column_work = 60;
  tuning.qr_block = tuning.mixed_qr_block = 16;
  tuning.qr_panel = 4;
  tuning.triangle_block = 4;
  tuning.triangle_columns = 2;
  tuning.triangle_elements = 24;
  tuning.triangle_bytes = 48;
  tuning.split_depth = 8;
  tuning.lower_square = 0;
  tuning.front_order = 40;
  tuning.resident_order = 14;
  tuning.front_product = 1000;
  tuning.front_workspace = 0;
  tuning.update_panel = 24;
  tuning.ldlt_block = tuning.factor_tile = 16;
  tuning.symmetric_residual_order = 1;
  tuning.coarsest_order = 4;
  return tuning;
}

/// Lets a machine without a GPU test a GPU's schedules. It runs the host's kernels, but as late as the
/// queues allow, and on memory that faults at any other time. So a missing `wait` gives a wrong answer,
/// and host code that reaches into device memory crashes.
class SimulatedGpu final : public detail::Backend {
 public:
  explicit SimulatedGpu(std::size_t memory = std::size_t{1} << 30);

  [[nodiscard]] Device device() { return Device(*this); }

  /// Calls `work` with every queue lazy, and then once for each queue that it made, with that queue eager:
  /// running its kernels as soon as it gets them.
  void for_each_schedule(const std::function<void()>& work);

  /// Makes the allocation that follows the next `successes` fail.
  void fail_allocation_after(Index successes);
  /// Whether that failure has come. If not, it no longer will.
  [[nodiscard]] bool take_allocation_failure();

  /// How many blocks were released with their neighbouring bytes overwritten, since the last call.
  [[nodiscard]] Index take_overruns();

  [[nodiscard]] bool is_gpu() const override { return true; }
  [[nodiscard]] std::string name() const override { return "simulated GPU"; }
  [[nodiscard]] std::size_t available_memory() const override { return arena_.capacity() - bytes_in_use(); }
  std::unique_ptr<detail::Stream> make_stream() override;
  std::unique_ptr<detail::Stream> make_barrier_stream() override;

 protected:
  void* obtain(std::size_t bytes) override;
  void give_back(void* pointer, std::size_t bytes) noexcept override;

 private:
  class Timeline;
  class DeferringStream;

  std::mutex mutex_;
  ProtectedArena arena_;
  /// Those of `make_stream`. As in CUDA, a stream's work outlives the stream.
  std::vector<std::shared_ptr<Timeline>> timelines_;
  Index queues_made_ = 0;
  std::optional<Index> eager_queue_;
  std::optional<Index> successes_left_;
  bool allocation_failed_ = false;
  Index overruns_ = 0;
};

}  // namespace felsic::test
