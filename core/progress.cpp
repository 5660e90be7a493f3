#include "core/progress.hpp"

#include <algorithm>
#include <utility>

namespace felsic::detail {
namespace {

thread_local Monitor* current_monitor = nullptr;

}  // namespace

std::atomic<bool> Monitor::is_always_due = false;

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
  current_monitor->share_per_multiplication_ = 0;
}

void Monitor::expect(double multiplications) {
  // The parts of a factorization by stages do not overrule the figure for the whole.
  if (current_monitor != nullptr && current_monitor->share_per_multiplication_ == 0)
    current_monitor->share_per_multiplication_ = 1 / std::max(1.0, multiplications);
}

void Monitor::count(double multiplications) {
  if (current_monitor != nullptr) advance(multiplications * current_monitor->share_per_multiplication_);
}

void Monitor::advance(double share) {
  if (current_monitor == nullptr) return;
  current_monitor->done_ += share;
  checkpoint();
}

void Monitor::checkpoint() {
  poll();
  throw_if_stopped();
}

bool Monitor::is_stopped() { return current_monitor != nullptr && current_monitor->is_stopped_; }

void Monitor::throw_if_stopped() {
  if (!is_stopped()) return;
  if (current_monitor->thrown_ != nullptr) std::rethrow_exception(current_monitor->thrown_);
  throw Error(ErrorCode::interrupted, "stopped by the progress callback");
}

void Monitor::poll() noexcept {
  Monitor* monitor = current_monitor;
  if (monitor == nullptr || monitor->owner_ != std::this_thread::get_id() || monitor->is_stopped_) return;
  if (!is_always_due && std::chrono::steady_clock::now() < monitor->due_) return;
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
