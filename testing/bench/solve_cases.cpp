// Systems on the device, from the FP64 matrix to the accepted answer.
#include "core/require.hpp"
#include "felsic/solve.hpp"
#include "magma_v2.h"
#include "testing/bench/cases.hpp"
#include "testing/bench/cuda/cusolver.hpp"
#include "testing/bench/cuda/cusolver_refinement.hpp"
#include "testing/bench/dense_system.hpp"
#include "testing/bench/memory_meter.hpp"
#include "testing/bench/peer.hpp"
#include "testing/support/lapack.hpp"
#include "testing/support/scoped_tuning.hpp"

namespace felsic::bench {
namespace {

std::string remark_on(const Report& report) {
  std::vector<std::string> remarks;
  if (!report.solved()) remarks.push_back(fmt::format("{}: {}", name(report.status), report.reason));
  if (!report.fallback.empty()) remarks.push_back("fell back: " + report.fallback);
  if (report.gmres_iterations > 0) remarks.push_back(fmt::format("{} of GMRES", report.gmres_iterations));
  if (report.forward_error_bound) remarks.push_back(fmt::format("bound {:.1e}", *report.forward_error_bound));
  if (report.ill_conditioned) remarks.emplace_back("ill-conditioned");
  return fmt::format("{}", fmt::join(remarks, "; "));
}

/// With the solver's workspace kept between runs, as the peers' is.
template <DoubleScalar T>
Result time_solver(const Settings& settings, const DenseSystem<T>& system, const Options& options) {
  const Matrix<T> x = system.room_for_x();
  MemoryMeter memory(settings.device);
  Solver<T> solver(system.a(), options);
  Report report;
  const Timing time = measure(
      settings.runs, [] {},
      [&] {
        solver.refactor(system.a());
        report = solver.solve(system.b(), x);
      });
  const std::size_t peak_bytes = memory.take_peak();
  return {.name = "Felsic",
          .time = time,
          .backward_error = system.backward_error(x),
          .steps = report.iterations,
          .precision = std::string(name(report.factor_precision)),
          .peak_bytes = peak_bytes,
          .phases = report.seconds,
          .remark = remark_on(report)};
}

template <DoubleScalar T>
Result time_felsic(const Settings& settings, const DenseSystem<T>& system, const Variant& variant) {
  const test::ScopedTuning tuning(settings.device, variant.tuning);
  // LU is timed as most users get it, after the look at whether Cholesky would do.
  const Options options{.device = settings.device,
                        .precision = settings.precision,
                        .method = system.method() == Method::lu ? Method::automatic : system.method(),
                        .accuracy = settings.accuracy,
                        .expected_rhs = settings.rhs};
  Result result = time_solver(settings, system, options);
  result.name += variant.label;
  if (settings.one_shot) {
    result.one_shot = measure(settings.runs, [] {}, [&] { (void)solve(system.a(), system.b(), options); });
  }
  return result;
}

/// `a` is room for the copy of A that the peer overwrites.
template <DoubleScalar T>
Result time_peer(const Settings& settings, const DenseSystem<T>& system, View<T> a,
                 const PeerMaker<T>& make) {
  const Queue queue(settings.device);
  const Matrix<T> x = system.b().to(settings.device);
  const Matrix<T> host_x = system.b().to(Device::cpu());
  MemoryMeter memory(settings.device);
  const auto peer = make();
  const auto restore = [&] {
    copy(queue, system.a(), a);
    copy(queue, system.b(), x);
  };
  const auto with_copies = [&] {
    if constexpr (has_cusolver) {
      cuda_memcpy(a.data(), system.a().data(), a.size() * sizeof(T));
      cuda_memcpy(x.data(), system.b().data(), x.size() * sizeof(T));
      peer->factor_and_solve(a, x);
      cuda_memcpy(host_x.data(), x.data(), x.size() * sizeof(T));
    }
  };
  const Timing time = settings.from_host
                          ? measure(
                                settings.runs, [] {}, with_copies)
                          : measure(settings.runs, restore, [&] { peer->factor_and_solve(a, x); });
  const std::size_t peak_bytes = memory.take_peak();
  return {.name = peer->name() + " " + peer_routines(system.method(), settings.device),
          .baseline = true,
          .time = time,
          .backward_error = system.backward_error(x),
          .steps = 1,
          .precision = "double",
          .peak_bytes = peak_bytes};
}

template <DoubleScalar T>
Result time_lapack_refinement(const Settings& settings, const DenseSystem<T>& system, View<T> a) {
  const Matrix<T> x = system.room_for_x();
  MemoryMeter memory(settings.device);
  const Vector<int> pivots(a.rows());
  const Vector<std::byte> work(test::lapack::mixed_gesv_bytes<T>(a.rows(), x.columns()));
  int corrections = 0;
  const Timing time = measure(
      settings.runs, [&] { copy(Queue(), system.a(), a); },
      [&] { corrections = test::lapack::mixed_gesv(a, pivots, system.b(), x, work.data()); });
  const std::size_t peak_bytes = memory.take_peak();
  const bool fell_back = corrections < 0;
  return {.name = std::same_as<T, double> ? "OpenBLAS dsgesv" : "OpenBLAS zcgesv",
          .time = time,
          .backward_error = system.backward_error(x),
          .steps = fell_back ? 1 : corrections + 1,
          .precision = fell_back ? "double" : "single",
          .peak_bytes = peak_bytes,
          .remark = fell_back ? "fell back" : ""};
}

/// Like the one-shot solve, it allocates its own workspace.
Result time_magma_layer(const Settings& settings, const DenseSystem<double>& system) {
  const Matrix<double> a = system.a().to(settings.device);
  const Matrix<double> x = system.room_for_x();
  const Vector<int> pivots(a.rows());
  int corrections = 0;
  int info = 0;
  const Timing time = measure(
      settings.runs, [&] { copy(Queue(settings.device), system.a(), a); },
      [&] {
        magma_dsgesv_gpu(MagmaNoTrans, a.rows(), x.columns(), a.data(), a.ld(), pivots.data(), nullptr,
                         system.b().data(), system.b().ld(), x.data(), x.ld(), nullptr, nullptr, &corrections,
                         &info);
      });
  return {.name = "Felsic as magma_dsgesv_gpu",
          .time = time,
          .backward_error = system.backward_error(x),
          .steps = std::max(corrections, 0) + 1,
          .precision = corrections < 0 ? "double" : "single",
          .remark = info != 0 ? magma_strerror(info) : ""};
}

template <DoubleScalar T>
Comparison compare_solvers_in(const Settings& settings, Method method, Index rows, Index columns) {
  const DenseSystem<T> system(settings, method, rows, columns);
  Comparison comparison = system.comparison();
  if (settings.peer) {
    const Matrix<T> a = system.room_for_a();
    for (const auto& make : peers<T>(method, a))
      comparison.results.push_back(time_peer<T>(settings, system, a, make));
    if (method == Method::lu && !settings.device.is_gpu())
      comparison.results.push_back(time_lapack_refinement<T>(settings, system, a));
    if constexpr (has_cusolver) {
      if (settings.mixed_peers)
        std::ranges::move(time_cusolver_refinement<T>(settings, system, a),
                          std::back_inserter(comparison.results));
    }
  }
  for (const Variant& variant : settings.variants) {
    comparison.results.push_back(time_felsic(settings, system, variant));
  }
  if constexpr (std::same_as<T, double>) {
    // The layer runs on a GPU wherever there is one.
    if (settings.one_shot && method == Method::lu && system.home().is_gpu())
      comparison.results.push_back(time_magma_layer(settings, system));
  }
  return comparison;
}

Comparison compare_solvers(const Settings& settings, Method method, Index rows, Index columns) {
  detail::require(settings.type == "d" || settings.type == "z", "the mixed solvers need --type d or z");
  return (settings.type == "d" ? compare_solvers_in<double>
                               : compare_solvers_in<std::complex<double>>)(settings, method, rows, columns);
}

}  // namespace

Comparison compare_lu(const Settings& settings, Index n) {
  return compare_solvers(settings, Method::lu, n, n);
}

Comparison compare_cholesky(const Settings& settings, Index n) {
  return compare_solvers(settings, Method::cholesky, n, n);
}

Comparison compare_least_squares(const Settings& settings, Index n) {
  return compare_solvers(settings, Method::qr, 2 * n, n);
}

}  // namespace felsic::bench
