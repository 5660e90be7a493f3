#include "core/progress.hpp"

#include <algorithm>
#include <utility>

namespace felsic::detail {
namespace {

thread_local Monitor* current_monitor = nullptr;

}  // namespace

Monitor::Monitor(const ProgressCallback& callback)
    : callback_(&callback),
      outer_(std::exchange(current_monitor, callback ? this : nullptr)),
      due_(std::chrono::steady_clock::now() + interval) {}

Monitor::~Monitor() { current_monitor = outer_; }

Monitor* Monitor::current() { return current_monitor; }

void Monitor::adopt(Monitor* monitor) { current_monitor = monitor; }

void Monitor::begin(Activity activity) {
  if (current_monitor == nullptr) return;
  current_monitor->activity_ = activity;
  current_monitor->done_ = 0;
}

void Monitor::advance(double share) {
  if (current_monitor == nullptr) return;
  current_monitor->done_ += share;
  checkpoint();
}

void Monitor::checkpoint() {
  poll();
  const Monitor* monitor = current_monitor;
  if (monitor == nullptr || !monitor->is_stopped_) return;
  if (monitor->thrown_ != nullptr) std::rethrow_exception(monitor->thrown_);
  throw Error(ErrorCode::interrupted, "stopped by the progress callback");
}

void Monitor::poll() noexcept {
  Monitor* monitor = current_monitor;
  if (monitor == nullptr || monitor->owner_ != std::this_thread::get_id() || monitor->is_stopped_) return;
  if (std::chrono::steady_clock::now() < monitor->due_) return;
  // The callback may itself call the library, which must not call it back.
  current_monitor = nullptr;
  try {
    monitor->is_stopped_ = !(*monitor->callback_)(monitor->activity_, std::min(1.0, monitor->done_.load()));
  } catch (...) {
    monitor->thrown_ = std::current_exception();
    monitor->is_stopped_ = true;
  }
  current_monitor = monitor;
  monitor->due_ = std::chrono::steady_clock::now() + interval;
}

}  // namespace felsic::detail
