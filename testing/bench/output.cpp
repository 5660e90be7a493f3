#include "testing/bench/output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <nlohmann/json.hpp>
#include <thread>
#include <utility>

#include "core/backend.hpp"
#include "testing/bench/cuda/cusolver.hpp"
#include "testing/bench/variant.hpp"

namespace felsic::bench {
namespace {

using Json = nlohmann::ordered_json;

std::string cpu_model() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(": ") + 2);
  }
  return "unknown";
}

std::vector<std::pair<std::string, std::string>> header(const Settings& settings) {
  std::vector<std::pair<std::string, std::string>> lines{
      {"felsic", fmt::format("{}, built by compiler {}", version(), __VERSION__)},
      {"device", settings.device.name()},
      {"cpu", fmt::format("{}, {} cores", cpu_model(), std::thread::hardware_concurrency())},
      {"blas", blas_description()}};
  if constexpr (has_cusolver) {
    if (settings.device.is_gpu()) lines.emplace_back("cuda", cuda_versions());
  }
  lines.emplace_back("tuning", describe(settings.device.backend().tuning));
  lines.emplace_back("method",
                     fmt::format("seed {}; median of {} after a warm-up; componentwise backward error, "
                                 "in long double, of at most {} columns",
                                 settings.seed, settings.runs, settings.checked_columns));
  return lines;
}

std::optional<double> gigabytes_per_second(const Result& result) {
  if (!result.bytes_moved) return std::nullopt;
  return 1e-9 * static_cast<double>(*result.bytes_moved) / result.time.median;
}

std::optional<double> seconds_per_iteration(const Result& result) {
  if (!result.iterations) return std::nullopt;
  return result.time.median / static_cast<double>(std::max<Index>(1, *result.iterations));
}

double speed(const Result& result) { return gigabytes_per_second(result).value_or(1 / result.time.median); }

std::optional<double> speedup(const Comparison& comparison, const Result& result) {
  std::optional<double> least;
  for (const Result& other : comparison.results) {
    const double ratio = speed(result) / speed(other);
    if (other.baseline && (!least || ratio < *least)) least = ratio;
  }
  return least;
}

/// Over the fastest baseline's one shot, if both have one.
std::optional<double> one_shot_speedup(const Comparison& comparison, const Result& result) {
  std::optional<double> least;
  for (const Result& other : comparison.results) {
    if (!other.baseline || !other.one_shot || !result.one_shot) continue;
    const double ratio = other.one_shot->median / result.one_shot->median;
    least = std::min(ratio, least.value_or(ratio));
  }
  return least;
}

template <class T>
std::string cell(fmt::format_string<const T&> format, const std::optional<T>& value) {
  return value ? fmt::format(format, *value) : "-";
}

std::string milliseconds(double seconds) {
  return fmt::format("{:.{}f}", 1e3 * seconds, seconds < 0.01 ? 3 : seconds < 0.1 ? 2 : 1);
}

std::string contender(const Result& result) {
  if (const auto rate = gigabytes_per_second(result))
    return fmt::format("{} ({:.1f} GB/s)", result.name, *rate);
  if (const auto each = seconds_per_iteration(result)) {
    return fmt::format("{} ({} ms an iteration, {:.1f} MB{}{})", result.name, milliseconds(*each),
                       1e-6 * static_cast<double>(result.peak_bytes), result.remark.empty() ? "" : "; ",
                       result.remark);
  }
  return result.remark.empty() ? result.name : fmt::format("{} ({})", result.name, result.remark);
}

template <class... Cells>
void print_row(const Cells&... cells) {
  fmt::print("{:>9} {:>6} {:>8} {:>9} {:>8} {:>8} {:>5} {:>7} {:>8} {:>8} {:>8} {:>8}  {}\n", cells...);
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json as_json(const Timing& time) {
  return {{"median", time.median}, {"fastest", time.fastest}, {"slowest", time.slowest}};
}

Json as_json(const Report::Seconds& phases) {
  return {{"analyse", phases.analyse}, {"factor", phases.factor}, {"refine", phases.refine}};
}

Json as_json(const Comparison& comparison, const Result& result) {
  return {{"name", result.name},
          {"baseline", result.baseline},
          {"seconds", as_json(result.time)},
          {"speedup", or_null(speedup(comparison, result))},
          {"gigabytes_per_second", or_null(gigabytes_per_second(result))},
          {"one_shot_seconds", result.one_shot ? as_json(*result.one_shot) : Json()},
          {"one_shot_speedup", or_null(one_shot_speedup(comparison, result))},
          {"backward_error", or_null(result.backward_error)},
          {"steps", or_null(result.steps)},
          {"relative_residual", or_null(result.relative_residual)},
          {"iterations", or_null(result.iterations)},
          {"seconds_per_iteration", or_null(seconds_per_iteration(result))},
          {"precision", result.precision},
          {"peak_bytes", result.peak_bytes},
          {"phase_seconds", result.phases ? as_json(*result.phases) : Json()},
          {"remark", result.remark.empty() ? Json() : Json(result.remark)}};
}

}  // namespace

void print_table_header(const Settings& settings) {
  for (const auto& [key, value] : header(settings)) fmt::print("{:<7} {}\n", key, value);
  fmt::print(
      "\nTimes in ms. Spread is (slowest - fastest) / median. Speed-up is over the fastest plain peer.\n"
      "One-shot includes all allocation. Memory is the peak beyond the input, over the input's size.\n"
      "For least squares the error is that in the normal equations. For copies the speed-up is in "
      "bandwidth.\n"
      "For a Krylov method the error is the true |b - Ax| / |b|. Felsic's time includes its set-up and\n"
      "allocation; that of the peer made of library calls does not.\n"
      "For direct the time leaves out the analysis, and one-shot is the first solve with it.\n\n");
  print_row("median", "spread", "speed-up", "one-shot", "speed-up", "error", "steps", "factors", "memory",
            "analyse", "factor", "refine", "contender");
}

void print_table_rows(const Entry& entry) {
  const Comparison& comparison = entry.comparison;
  fmt::print("{} {}: {}\n", entry.case_name, entry.size, comparison.problem);
  for (const Result& result : comparison.results) {
    const Timing& time = result.time;
    const auto phase = [&](double Report::Seconds::* which) {
      return result.phases ? milliseconds((*result.phases).*which) : "-";
    };
    print_row(milliseconds(time.median),
              fmt::format("{:.1f}%", 100 * (time.slowest - time.fastest) / time.median),
              cell("{:.2f}", speedup(comparison, result)),
              result.one_shot ? milliseconds(result.one_shot->median) : "-",
              cell("{:.2f}", one_shot_speedup(comparison, result)),
              cell("{:.1e}", result.iterations ? result.relative_residual : result.backward_error),
              cell("{}", result.iterations ? result.iterations : result.steps), result.precision,
              fmt::format("{:.3f}", static_cast<double>(result.peak_bytes) / comparison.input_bytes),
              phase(&Report::Seconds::analyse), phase(&Report::Seconds::factor),
              phase(&Report::Seconds::refine), contender(result));
  }
  // A long run may be cut short.
  std::fflush(stdout);
}

void print_json(const Settings& settings, const std::vector<Entry>& entries) {
  Json all;
  for (const auto& [key, value] : header(settings)) all[key] = value;
  for (const auto& [case_name, size, comparison] : entries) {
    Json results;
    for (const Result& result : comparison.results) results.push_back(as_json(comparison, result));
    all["comparisons"].push_back({{"case", case_name},
                                  {"size", size},
                                  {"problem", comparison.problem},
                                  {"input_bytes", comparison.input_bytes},
                                  {"results", results}});
  }
  fmt::print("{}\n", all.dump(2));
}

}  // namespace felsic::bench
