#include "interfaces/cli/common/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <utility>

#include "interfaces/names.hpp"

namespace felsic::cli {

Progress::Progress(std::string activity, bool at_once) {
  if (isatty(STDERR_FILENO) == 0) return;
  ticker_ = std::jthread([this, activity = std::move(activity), at_once](const std::stop_token& stop) {
    tick(stop, activity, at_once);
  });
}

ProgressCallback Progress::solver_callback() {
  if (!ticker_.joinable()) return {};
  return [this](Activity activity, double done) {
    const std::scoped_lock lock(mutex_);
    detail_ = fmt::format(", {}", names::of(activity));
    if (done > 0) detail_ += fmt::format(" {}%", static_cast<int>(100 * done));
    return true;
  };
}

void Progress::tick(const std::stop_token& stop, const std::string& activity, bool at_once) {
  std::condition_variable_any stopped;
  const auto start = std::chrono::steady_clock::now();
  std::size_t width = 0;
  for (int seconds = at_once ? 0 : 1;; ++seconds) {
    std::unique_lock lock(mutex_);
    if (stopped.wait_until(lock, stop, start + std::chrono::seconds(seconds),
                           [&] { return stop.stop_requested(); }))
      break;
    // The padding covers the end of a longer line.
    const std::string line =
        fmt::format("{:{}}", fmt::format("{}: {} s{}", activity, seconds, detail_), width);
    // A terminal that is held up by Ctrl-S must not hold up the solver.
    lock.unlock();
    width = line.size();
    std::fputs(("\r" + line).c_str(), stderr);
  }
  if (width > 0) std::fputs(fmt::format("\r{:{}}\r", "", width).c_str(), stderr);
}

}  // namespace felsic::cli
