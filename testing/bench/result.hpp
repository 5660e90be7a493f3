#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "felsic/report.hpp"

namespace felsic::bench {

/// Seconds of wall time.
struct Timing {
  double median = 0;
  double fastest = 0;
  double slowest = 0;
};

/// One contender on one problem. What does not apply is left empty.
struct Result {
  std::string name;
  /// The fastest baseline of a problem is what its speed-ups are relative to.
  bool baseline = false;
  Timing time{};
  /// With every allocation included.
  std::optional<Timing> one_shot{};
  std::optional<double> backward_error{};
  std::optional<Index> steps{};
  /// A Krylov method has these in place of the two above.
  std::optional<double> relative_residual{};
  std::optional<Index> iterations{};
  std::string precision{};
  /// The most memory of the device that was in use, beyond the problem's own.
  std::size_t peak_bytes = 0;
  /// Read and written in one run, by a routine that is bound by memory. Speed-ups then compare bandwidths.
  std::optional<std::size_t> bytes_moved{};
  /// Of the last run.
  std::optional<Report::Seconds> phases{};
  /// Anything that a reader of the time should know, such as a fallback.
  std::string remark{};
};

/// Every contender on one problem.
struct Comparison {
  std::string problem;
  /// The size of the input, to which peak memory is compared.
  std::size_t input_bytes = 0;
  std::vector<Result> results{};
};

/// Times `work` after one run to warm up. Both it and `prepare`, which is not timed, must return only when
/// the device is done.
template <class Prepare, class Work>
Timing measure(int runs, const Prepare& prepare, const Work& work) {
  std::vector<double> seconds;
  for (int run = 0; run <= runs; ++run) {
    prepare();
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    if (run > 0) seconds.push_back(elapsed.count());
  }
  std::ranges::sort(seconds);
  return {.median = (seconds[(runs - 1) / 2] + seconds[runs / 2]) / 2,
          .fastest = seconds.front(),
          .slowest = seconds.back()};
}

}  // namespace felsic::bench
