// How long work tells its caller how far it is, and learns that it should stop.
#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>

#include "core/export.hpp"
#include "felsic/options.hpp"

namespace felsic::detail {

/// While it lives, watches the work of its thread and of that thread's tasks for `Options::progress`. The
/// callback runs on that thread alone, first after `interval` and then at most that often.
class FELSIC_EXPORT Monitor {
 public:
  static constexpr std::chrono::milliseconds interval{100};

  /// An empty callback leaves the work unwatched.
  explicit Monitor(const ProgressCallback& callback);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  ~Monitor();

  /// Begins an activity, of which nothing is done yet.
  static void begin(Activity activity);
  /// Adds this share of the activity to what is done, and then calls `checkpoint`.
  static void advance(double share);
  /// Says how many multiplications the present activity takes in all, so that `count` can advance it.
  /// Only its first call in an activity counts.
  static void expect(double multiplications);
  /// `advance` for so many multiplications. It adds nothing unless some are expected.
  static void count(double multiplications);
  /// Throws if the work should stop: `ErrorCode::interrupted`, or what the callback threw. Long work calls
  /// this, on any thread, a few times a second at least.
  static void checkpoint();
  /// Runs the callback if it is due. It never throws, so a thread may call it while its tasks are running.
  static void poll() noexcept;

  /// Whether the callback has asked to stop. An exception is then the callback's, and no cause for a
  /// fallback.
  static bool is_stopped();
  /// `checkpoint` that does not run the callback, for the end of the work.
  static void throw_if_stopped();

  /// Tests set this, to have the callback run at every checkpoint.
  static std::atomic<bool> is_always_due;

  // With these a thread of the pool works under the monitor of the thread that it serves.
  static Monitor* current();
  static void adopt(Monitor* monitor);

 private:
  const ProgressCallback* callback_;
  Monitor* outer_;
  std::thread::id owner_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point due_;
  Activity activity_ = Activity::analysis;
  std::atomic<double> done_ = 0;
  double share_per_multiplication_ = 0;
  /// Once this is set, `thrown_` no longer changes.
  std::atomic<bool> is_stopped_ = false;
  std::exception_ptr thrown_;
};

}  // namespace felsic::detail
