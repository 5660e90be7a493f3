// The sparse direct solver, from an FP64 Csr that is already on the device. The time is that of factoring and
// solving once the pattern has been analysed, and one shot is the first solve, with its analysis.
#include <malloc.h>

#include <fstream>

#include "core/require.hpp"
#include "core/stopwatch.hpp"
#include "testing/bench/cases.hpp"
#include "testing/bench/direct_peers.hpp"
#include "testing/bench/memory_meter.hpp"
#include "testing/bench/sparse_system.hpp"
#include "testing/support/scoped_tuning.hpp"

namespace felsic::bench {
namespace {

using detail::Stopwatch;
using detail::text;

/// How far the process's resident memory has risen, which counts every library alike.
class ResidentMeter {
 public:
  ResidentMeter() {
    malloc_trim(0);
    std::ofstream("/proc/self/clear_refs") << "5";
    start_ = bytes_after("VmRSS:");
  }

  [[nodiscard]] std::size_t peak() const { return bytes_after("VmHWM:") - start_; }

 private:
  static std::size_t bytes_after(std::string_view key) {
    std::ifstream status("/proc/self/status");
    for (std::string word; word != key && status >> word;) {
    }
    std::size_t kibibytes = 0;
    status >> kibibytes;
    return 1024 * kibibytes;
  }

  std::size_t start_;
};

/// One shot is repeated only where it is quick, since the analysis may take seconds.
template <class Work>
Timing first_solve(const Settings& settings, const Work& work) {
  const Stopwatch watch;
  work();
  const double seconds = watch.seconds();
  return seconds < 1 && settings.one_shot ? measure(
                                                settings.runs, [] {}, work)
                                          : Timing{seconds, seconds, seconds};
}

std::string megabytes(std::size_t bytes) { return text("{:.0f} MB", 1e-6 * static_cast<double>(bytes)); }

std::optional<Result> time_peer(const Settings& settings, const SparseSystem& system,
                                const DirectPeerKind& kind) {
  const Csc<double> a = to_csc(system.a());
  const Vector<double> x = system.room_for_x();
  const ResidentMeter memory;
  std::unique_ptr<DirectPeer> peer;
  Report::Seconds phases;
  bool factored = false;
  const auto factor_and_solve = [&] {
    const Stopwatch watch;
    factored = peer->factor();
    phases.factor = watch.seconds();
    if (factored) peer->solve(system.b(), x);
    phases.refine = watch.seconds() - phases.factor;
  };
  std::size_t peak_bytes = 0;
  const Timing one_shot = first_solve(settings, [&] {
    peer.reset();
    const Stopwatch watch;
    peer = kind.analyse(a);
    phases.analyse = watch.seconds();
    factor_and_solve();
    if (peak_bytes == 0) peak_bytes = memory.peak();
  });
  if (!factored) return std::nullopt;
  const Timing time = measure(settings.runs, [] {}, factor_and_solve);
  return Result{.name = kind.name,
                .baseline = true,
                .time = time,
                .one_shot = one_shot,
                .backward_error = system.backward_error(x),
                .precision = "double",
                .peak_bytes = peak_bytes,
                .phases = phases,
                .remark = megabytes(peak_bytes)};
}

Result time_felsic(const Settings& settings, const SparseSystem& system, const Variant& variant,
                   Report& report) {
  const test::ScopedTuning tuning(settings.device, variant.tuning);
  const Options options{
      .device = settings.device, .precision = settings.precision, .accuracy = settings.accuracy};
  const Vector<double> x = system.room_for_x();
  const ResidentMeter resident;
  MemoryMeter on_device(settings.device);
  std::unique_ptr<Solver<double>> solver;
  std::size_t peak_bytes = 0;
  const Timing one_shot = first_solve(settings, [&] {
    solver.reset();
    solver = std::make_unique<Solver<double>>(system.a(), options);
    report = solver->solve(system.b(), x);
    if (peak_bytes == 0) peak_bytes = settings.device.is_gpu() ? on_device.take_peak() : resident.peak();
  });
  const double analyse_seconds = report.seconds.analyse;
  const Timing time = measure(
      settings.runs, [] {},
      [&] {
        solver->refactor(system.a());
        report = solver->solve(system.b(), x);
      });
  report.seconds.analyse = analyse_seconds;
  std::string remark = text("{}; {} by {}, {:.1f}M entries", megabytes(peak_bytes), name(report.method),
                            report.ordering.empty() ? report.engine : report.ordering,
                            1e-6 * static_cast<double>(report.factor_entries.value_or(0)));
  for (const std::string& note : {report.reason, report.fallback, report.remedy})
    remark += note.empty() ? "" : "; " + note;
  return {.name = "Felsic" + variant.label,
          .time = time,
          .one_shot = one_shot,
          .backward_error = system.backward_error(x),
          .steps = report.iterations,
          .precision = std::string(name(report.factor_precision)),
          .peak_bytes = peak_bytes,
          .phases = report.seconds,
          .remark = remark};
}

}  // namespace

Comparison compare_direct(const Settings& settings, Index side) {
  const std::string kind = settings.sparse_matrix.value_or("poisson");
  detail::require(kind != "power-law", "--matrix power-law is only for spmv");
  const SparseSystem system(settings, kind, side);
  Comparison comparison = system.comparison();
  Report report;
  for (const Variant& variant : settings.variants)
    comparison.results.push_back(time_felsic(settings, system, variant, report));
  if constexpr (FELSIC_HAS_DIRECT_PEERS) {
    if (!settings.peer || settings.device.is_gpu()) return comparison;
    for (const DirectPeerKind& peer :
         direct_peers(report.method == Method::cholesky, !settings.file.empty())) {
      if (auto result = time_peer(settings, system, peer)) comparison.results.push_back(std::move(*result));
    }
  }
  return comparison;
}

}  // namespace felsic::bench
