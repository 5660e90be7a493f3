// The sparse direct solver, from an FP64 Csr that is already on the device. The time is that of factoring and
// solving once the pattern has been analysed, and one shot is the first solve, with its analysis.
#include <malloc.h>

#include <fstream>

#include "core/require.hpp"
#include "core/stopwatch.hpp"
#include "testing/bench/cases.hpp"
#include "testing/bench/cudss/cudss_peer.hpp"
#include "testing/bench/direct_peers.hpp"
#include "testing/bench/memory_meter.hpp"
#include "testing/bench/sparse_matrices.hpp"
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

/// Times `work`, before which `release` undoes the last run. On a GPU a run to warm up must load the kernels.
/// On the CPU it is repeated only where it is quick, since it may take minutes.
template <class Release, class Work>
Timing first_solve(const Settings& settings, const Release& release, const Work& work) {
  if (settings.device.is_gpu() && settings.one_shot) return measure(settings.runs, release, work);
  const Stopwatch watch;
  work();
  const double seconds = watch.seconds();
  return seconds < 1 && settings.one_shot ? measure(settings.runs, release, work)
                                          : Timing{seconds, seconds, seconds};
}

std::string megabytes(std::size_t bytes) { return text("{:.0f} MB", 1e-6 * static_cast<double>(bytes)); }

[[maybe_unused]] std::optional<Result> time_peer(const Settings& settings, const SparseSystem& system,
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
  const Timing one_shot = first_solve(
      settings, [&] { peer.reset(); },
      [&] {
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

template <class T>
Result time_felsic(const Settings& settings, const SparseSystemOf<T>& system, const Variant& variant,
                   Report& report) {
  const test::ScopedTuning tuning(settings.device, variant.tuning);
  const Options options{
      .device = settings.device, .precision = settings.precision, .accuracy = settings.accuracy};
  const Vector<T> x = system.room_for_x();
  const ResidentMeter resident;
  MemoryMeter on_device(settings.device);
  std::unique_ptr<Solver<T>> solver;
  std::size_t peak_bytes = 0;
  const Timing one_shot = first_solve(
      settings, [&] { solver.reset(); },
      [&] {
        solver = std::make_unique<Solver<T>>(system.a(), options);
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

/// cuDSS makes one solve, without refinement, as it does by default.
template <class T>
Result time_cudss(const Settings& settings, const SparseSystemOf<T>& system, bool positive_definite) {
  const Vector<T> x = system.room_for_x();
  CudssPeer peer(system.a_on_cpu(), positive_definite, system.b(), View<T>(x));
  Report::Seconds phases;
  const auto factor_and_solve = [&] {
    const Stopwatch watch;
    peer.factor();
    phases.factor = watch.seconds();
    peer.solve();
    phases.refine = watch.seconds() - phases.factor;
  };
  const Timing one_shot = first_solve(
      settings, [&] { peer.forget(); },
      [&] {
        const Stopwatch watch;
        peer.analyse();
        phases.analyse = watch.seconds();
        factor_and_solve();
      });
  const Timing time = measure(settings.runs, [] {}, factor_and_solve);
  return {.name = CudssPeer::name(),
          .baseline = true,
          .time = time,
          .one_shot = one_shot,
          .backward_error = system.backward_error(x),
          .precision = "double",
          .peak_bytes = peer.peak_bytes(),
          .phases = phases,
          .remark = text("{}; as {}, {:.1f}M entries{}", megabytes(peer.peak_bytes()), peer.form(),
                         1e-6 * static_cast<double>(peer.factor_entries()),
                         peer.has_factors() ? "" : "; a pivot failed")};
}

template <class T>
Comparison compare_in(const Settings& settings, const std::string& kind, Index side) {
  const SparseSystemOf<T> system(settings, kind, side);
  Comparison comparison = system.comparison();
  Report report;
  for (const Variant& variant : settings.variants)
    comparison.results.push_back(time_felsic(settings, system, variant, report));
  if (!settings.peer) return comparison;
  const bool positive_definite = report.method == Method::cholesky;
  if (settings.device.is_gpu()) {
    if constexpr (FELSIC_HAS_CUDSS)
      comparison.results.push_back(time_cudss(settings, system, positive_definite));
  } else if constexpr (FELSIC_HAS_DIRECT_PEERS && std::floating_point<T>) {
    for (const DirectPeerKind& peer : direct_peers(positive_definite, !settings.file.empty())) {
      if (auto result = time_peer(settings, system, peer)) comparison.results.push_back(std::move(*result));
    }
  }
  return comparison;
}

}  // namespace

Comparison compare_direct(const Settings& settings, Index side) {
  const std::string kind = settings.sparse_matrix.value_or("poisson");
  detail::require(kind != "power-law", "--matrix power-law is only for spmv");
  return (is_complex_kind(kind) ? compare_in<std::complex<double>> : compare_in<double>)(settings, kind,
                                                                                         side);
}

}  // namespace felsic::bench
