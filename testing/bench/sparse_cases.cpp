// Krylov methods and the sparse product, from an FP64 Csr that is already on the device.
#include <functional>
#include <optional>

#include "core/require.hpp"
#include "felsic/krylov.hpp"
#include "testing/bench/cases.hpp"
#include "testing/bench/cuda/cusolver.hpp"
#include "testing/bench/cuda/cusparse.hpp"
#include "testing/bench/eigen_peer.hpp"
#include "testing/bench/krylov_peer.hpp"
#include "testing/bench/memory_meter.hpp"
#include "testing/bench/sparse_system.hpp"
#include "testing/support/scoped_tuning.hpp"

namespace felsic::bench {
namespace {

using detail::require;
using detail::text;

std::unique_ptr<LibraryCalls> library_calls(const Csr<double>& a) {
  if constexpr (has_cusolver) {
    if (a.memory_location().is_gpu()) return cusparse_calls(a);
  }
  return openblas_calls(a);
}

/// Its preprocessing, its diagonal and its allocations are not timed, though Felsic's are.
Result time_peer(const Settings& settings, const SparseSystem& system, Method method) {
  const Vector<double> x = system.room_for_x();
  MemoryMeter memory(settings.device);
  const auto calls = library_calls(system.a());
  memory.take_peak();  // choosing an algorithm takes memory that a solver would not
  const bool jacobi = settings.preconditioner == Preconditioner::jacobi;
  KrylovPeer peer(*calls, method, x.rows(), jacobi ? system.inverse_diagonal() : Matrix<double>());
  Index iterations = 0;
  const Timing time =
      measure(settings.runs, [] {}, [&] { iterations = peer.solve(system.b(), x, settings.tolerance); });
  const std::size_t peak_bytes = memory.take_peak();
  const bool on_gpu = settings.device.is_gpu();
  return {.name = calls->name() + (on_gpu ? " + cuBLAS" : ""),
          .baseline = true,
          .time = time,
          .relative_residual = system.relative_residual(x),
          .iterations = iterations,
          .precision = "double",
          .peak_bytes = peak_bytes};
}

std::string krylov_remark(const Report& report) {
  std::string remark = report.solved() ? "" : text("{}: {}", name(report.status), report.reason);
  if (!report.fallback.empty())
    remark += text("{}fell back: {}", remark.empty() ? "" : "; ", report.fallback);
  return remark;
}

/// Each run makes a new solver, so that conversion, the preconditioner and all allocation are timed.
Result time_felsic(const Settings& settings, const SparseSystem& system, Method method, Precision precision,
                   const Variant& variant) {
  const test::ScopedTuning tuning(settings.device, variant.tuning);
  const KrylovOptions<double> options{.device = settings.device,
                                      .precision = precision,
                                      .method = method,
                                      .preconditioner = settings.preconditioner,
                                      .tolerance = settings.tolerance,
                                      .max_iterations = most_iterations,
                                      .restart = gmres_restart};
  const Vector<double> x = system.room_for_x();
  MemoryMeter memory(settings.device);
  std::optional<KrylovSolver<double>> solver;
  Report report;
  const Timing time = measure(
      settings.runs, [&] { solver.reset(); },
      [&] { report = solver.emplace(system.a(), options).solve(system.b(), x); });
  const std::size_t peak_bytes = memory.take_peak();
  return {.name = (precision == Precision::mixed ? "Felsic mixed" : "Felsic double") + variant.label,
          .time = time,
          .relative_residual = system.relative_residual(x),
          .iterations = report.iterations,
          .precision = std::string(name(report.factor_precision)),
          .peak_bytes = peak_bytes,
          .phases = report.seconds,
          .remark = krylov_remark(report)};
}

Comparison compare_krylov(const Settings& settings, Method method, Index side) {
  const std::string kind =
      settings.sparse_matrix.value_or(method == Method::cg ? "poisson" : "convection-diffusion");
  require(kind != "power-law", "--matrix power-law is only for spmv");
  require(method != Method::cg || kind.find("convection") == std::string::npos,
          "cg needs --matrix poisson or diffusion");
  const SparseSystem system(settings, kind, side);
  Comparison comparison = system.comparison();
  comparison.problem +=
      text(", preconditioner {}, to {:g}", name(settings.preconditioner), settings.tolerance);
  if (settings.peer) {
    comparison.results.push_back(time_peer(settings, system, method));
    if constexpr (has_eigen) {
      if (method == Method::cg && !settings.device.is_gpu()) {
        comparison.results.back().baseline = false;  // it is partly Felsic
        comparison.results.push_back(time_eigen_cg(settings, system));
      }
    }
  }
  for (const Variant& variant : settings.variants) {
    for (const Precision precision : {Precision::double_precision, Precision::mixed}) {
      if (settings.precision == Precision::automatic || settings.precision == precision)
        comparison.results.push_back(time_felsic(settings, system, method, precision, variant));
    }
  }
  return comparison;
}

/// `product` queues y = Ab. Many are timed together, as an iteration would run them.
Result time_product(const Settings& settings, const SparseSystem& system, std::string name,
                    const Queue& queue, const std::function<void(View<double> y)>& product) {
  constexpr int batch = 20;
  const Vector<double> y = system.room_for_x();
  const Timing time = measure(
      settings.runs, [] {},
      [&] {
        for (int k = 0; k < batch; ++k) product(y);
        queue.synchronize();
      });
  return {.name = std::move(name),
          .time = {.median = time.median / batch,
                   .fastest = time.fastest / batch,
                   .slowest = time.slowest / batch},
          .backward_error = system.product_error(y),
          .precision = "double",
          // The same for every format, so that speed-ups compare times.
          .bytes_moved = system.comparison().input_bytes + 2 * y.rows() * sizeof(double)};
}

}  // namespace

Comparison compare_cg(const Settings& settings, Index side) {
  return compare_krylov(settings, Method::cg, side);
}

Comparison compare_gmres(const Settings& settings, Index side) {
  return compare_krylov(settings, Method::gmres, side);
}

Comparison compare_bicgstab(const Settings& settings, Index side) {
  return compare_krylov(settings, Method::bicgstab, side);
}

Comparison compare_spmv(const Settings& settings, Index side) {
  const std::string kind = settings.sparse_matrix.value_or("poisson");
  const SparseSystem system(settings, kind, side);
  Comparison comparison = system.comparison();
  std::vector<Result>& results = comparison.results;
  if (settings.peer && settings.device.is_gpu()) {
    const auto calls = library_calls(system.a());
    results.push_back(time_product(settings, system, calls->name(), calls->queue(),
                                   [&](View<double> y) { calls->multiply(system.b(), y); }));
    results.back().baseline = true;
  }
  const Queue queue(settings.device);
  const auto time_format = [&](const std::string& name, const auto& a) {
    results.push_back(time_product(settings, system, name, queue,
                                   [&](View<double> y) { multiply(queue, 1, a, system.b(), 0, y); }));
  };
  for (const Variant& variant : settings.variants) {
    const test::ScopedTuning tuning(settings.device, variant.tuning);
    time_format("Felsic CSR" + variant.label, system.a());
    // Padding each slice to its longest row would swamp a power law.
    if (kind == "power-law") continue;
    MemoryMeter memory(settings.device);
    time_format("Felsic sliced ELL" + variant.label, to_sliced_ell(system.a()));
    results.back().peak_bytes = memory.take_peak();
  }
  return comparison;
}

}  // namespace felsic::bench
