#include "testing/support/simulated_gpu.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "core/host/host_stream.hpp"
#include "testing/support/failing_new.hpp"

namespace felsic::test {
namespace {

constexpr detail::Tuning simulated_tuning() {
  detail::Tuning tuning = with_tiny_blocks(detail::gpu_tuning);
  tuning.mixed_from_order = 64;
  tuning.mixed_rows_per_rhs = 8;
  return tuning;
}

/// One thread at a time is in the device, whose own work needs none of the program's memory.
struct Inside {
  explicit Inside(std::mutex& mutex) : lock(mutex) {}

  std::scoped_lock<std::mutex> lock;
  FailingNew::Pause pause;
};

}  // namespace

/// The work of one stream that has not run yet.
class SimulatedGpu::Timeline {
 public:
  [[nodiscard]] bool idle() const { return pending_.empty(); }

  void append(std::function<void()> work) { pending_.push_back(std::move(work)); }

  void append_wait(const std::shared_ptr<Timeline>& other) {
    if (other.get() == this || other->idle()) return;
    append([other, end = other->started_ + other->pending_.size()] { other->run_until(end); });
  }

  void finish(const ProtectedArena& arena) {
    if (idle()) return;
    const ProtectedArena::Access access(arena);
    run_until(started_ + pending_.size());
  }

 private:
  void run_until(std::size_t end) {
    while (started_ < end) {
      const auto work = std::move(pending_.front());
      pending_.pop_front();
      ++started_;
      work();
    }
  }

  std::deque<std::function<void()>> pending_;
  std::size_t started_ = 0;
};

class SimulatedGpu::DeferringStream final : public detail::HostStream {
 public:
  DeferringStream(SimulatedGpu& gpu, std::shared_ptr<Timeline> timeline, bool eager)
      : HostStream(gpu), gpu_(&gpu), timeline_(std::move(timeline)), eager_(eager) {}

  void run(const detail::HostWork& work) override {
    const Inside inside(gpu_->mutex_);
    timeline_->append([call = work.call, own = std::shared_ptr<const void>(
                                             work.copy(work.object), work.destroy)] { call(own.get()); });
    if (eager_) timeline_->finish(gpu_->arena_);
  }

  void synchronize() override {
    const Inside inside(gpu_->mutex_);
    timeline_->finish(gpu_->arena_);
  }

  void wait(Stream& other) override {
    const Inside inside(gpu_->mutex_);
    timeline_->append_wait(dynamic_cast<DeferringStream&>(other).timeline_);
  }

  void send(const void* from, void* to, std::size_t bytes) override {
    const auto* first = static_cast<const std::byte*>(from);
    detail::run_on_host(*this, [copy = std::vector(first, first + bytes), to] {
      std::ranges::copy(copy, static_cast<std::byte*>(to));
    });
  }

  Stream* side(Index /*spared*/) override {
    if (side_ == nullptr) side_ = gpu_->make_stream();
    return side_.get();
  }

 private:
  SimulatedGpu* gpu_;
  std::shared_ptr<Timeline> timeline_;
  bool eager_;
  std::unique_ptr<Stream> side_;
};

SimulatedGpu::SimulatedGpu(std::size_t memory) : Backend(simulated_tuning()), arena_(memory) {}

void SimulatedGpu::for_each_schedule(const std::function<void()>& work) {
  const auto run_with_eager = [&](std::optional<Index> queue) {
    eager_queue_ = queue;
    queues_made_ = 0;
    work();
  };
  run_with_eager(std::nullopt);
  const Index queues = queues_made_;
  for (Index queue = 0; queue < queues; ++queue) run_with_eager(queue);
  eager_queue_.reset();
}

void SimulatedGpu::fail_allocation_after(Index successes) {
  successes_left_ = successes;
  allocation_failed_ = false;
}

bool SimulatedGpu::take_allocation_failure() {
  successes_left_.reset();
  return std::exchange(allocation_failed_, false);
}

Index SimulatedGpu::take_overruns() { return std::exchange(overruns_, 0); }

std::unique_ptr<detail::Stream> SimulatedGpu::make_stream() {
  const Inside inside(mutex_);
  std::erase_if(timelines_,
                [](const auto& timeline) { return timeline.use_count() == 1 && timeline->idle(); });
  timelines_.push_back(std::make_shared<Timeline>());
  return std::make_unique<DeferringStream>(*this, timelines_.back(), eager_queue_ == queues_made_++);
}

std::unique_ptr<detail::Stream> SimulatedGpu::make_barrier_stream() {
  const Inside inside(mutex_);
  auto barrier = std::make_shared<Timeline>();
  for (const auto& timeline : timelines_) barrier->append_wait(timeline);
  // Eager, because `give_back` does not know of it.
  return std::make_unique<DeferringStream>(*this, std::move(barrier), true);
}

void* SimulatedGpu::obtain(std::size_t bytes) {
  const Inside inside(mutex_);
  if (successes_left_ && (*successes_left_)-- == 0) {
    allocation_failed_ = true;
    return nullptr;
  }
  return arena_.allocate(bytes);
}

// NOLINTNEXTLINE(bugprone-exception-escape): if the pages cannot be opened, no test can go on
void SimulatedGpu::give_back(void* pointer, std::size_t /*bytes*/) noexcept {
  const Inside inside(mutex_);
  for (const auto& timeline : timelines_) timeline->finish(arena_);
  if (!arena_.release(pointer)) ++overruns_;
}

}  // namespace felsic::test
