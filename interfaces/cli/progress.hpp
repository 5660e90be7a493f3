#pragma once

#include <string>
#include <thread>

namespace felsic::cli {

/// While it lives, shows an activity and its time so far on standard error, if that is a terminal and the
/// activity has lasted a second. The line is erased at the end.
class Progress {
 public:
  explicit Progress(std::string activity);

 private:
  std::jthread ticker_;
};

}  // namespace felsic::cli
