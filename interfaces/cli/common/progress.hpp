#pragma once

#include <mutex>
#include <stop_token>
#include <string>
#include <thread>

#include "felsic/options.hpp"

namespace felsic::cli {

/// While it lives, shows an activity and its time so far on standard error, if that is a terminal and the
/// activity has lasted a second. The line is erased at the end.
class Progress {
 public:
  /// `at_once` shows the activity without that delay, for a long series of activities that are each short.
  explicit Progress(std::string activity, bool at_once = false);

  /// For `Options::progress`: it adds the solver's own activity to the line, and never stops it. It is empty
  /// if no line is shown.
  [[nodiscard]] ProgressCallback solver_callback();

 private:
  void tick(const std::stop_token& stop, const std::string& activity, bool at_once);

  std::mutex mutex_;
  /// What follows the time on the line.
  std::string detail_;
  std::jthread ticker_;
};

}  // namespace felsic::cli
