// Many small FP64 problems in one call. Each batch lies side by side in one matrix, and is passed as a list.
#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "core/text.hpp"
#include "felsic/batched.hpp"
#include "matrices/generators/generators.hpp"
#include "testing/bench/cases.hpp"
#include "testing/bench/cuda/cublas.hpp"
#include "testing/bench/cuda/cusolver.hpp"
#include "testing/support/lapack.hpp"
#include "testing/support/ratios.hpp"

namespace felsic::bench {
namespace {

/// Seeded matrices on the CPU, and a copy on the device to work in.
struct Tiles {
  Tiles(const Settings& settings, Index rows, Index columns, Index count, std::uint64_t stream)
      : columns(columns), original(Matrix<double>::uninitialized(rows, columns * count)) {
    detail::fill_uniform<double>(original, settings.seed + stream);
    kept = original.to(settings.device);
    work = kept.to(settings.device);
    const Vector<double*> starts(count);
    for (Index k = 0; k < count; ++k) starts[k] = of(work, k).data();
    list = starts.to(settings.device);
  }

  [[nodiscard]] View<double> of(View<double> all, Index k) const {
    return all.block(0, k * columns, all.rows(), columns);
  }
  /// The leading blocks.
  [[nodiscard]] Batch<double> batch(const BatchSizes& own_rows, const BatchSizes& own_columns) const {
    return {list.data(), own_rows, own_columns, work.ld(), list.rows(), work.memory_location()};
  }
  [[nodiscard]] Batch<double> batch() const { return batch(work.rows(), columns); }

  Index columns;
  Matrix<double> original;
  Matrix<double> kept;
  Matrix<double> work;
  Matrix<double*> list;
};

Timing time_queued(const Settings& settings, const Queue& queue, const std::function<void()>& prepare,
                   const std::function<void()>& work) {
  return measure(settings.runs, prepare, [&] {
    work();
    queue.synchronize();
  });
}

/// LAPACK's test, of every system. System k is the leading block of order `orders[k]`.
std::string residual_test(const Tiles& a, const Tiles& b, const std::vector<int>& orders) {
  const Matrix<double> x = b.work.to(Device::cpu());
  Index passed = 0;
  double worst = 0;
  for (Index k = 0; k < a.list.rows(); ++k) {
    const Index n = orders[k];
    const auto top = [&](View<double> all) { return b.of(all, k).block(0, 0, n, b.columns); };
    const double ratio =
        test::solve_ratio<double>(a.of(a.original, k).block(0, 0, n, n), top(x), top(b.original));
    passed += ratio < test::ratio_threshold ? 1 : 0;
    worst = std::max(worst, ratio);
  }
  return detail::text("{} of {} pass the residual test, worst ratio {:.1f}", passed, a.list.rows(), worst);
}

/// Makes each tile the identity beyond its leading block, as a caller of cuBLAS would pad it.
void pad(Tiles& a, const std::vector<int>& orders) {
  for (Index k = 0; k < std::ssize(orders); ++k) {
    const View<double> tile = a.of(a.original, k);
    for (Index j = 0; j < tile.columns(); ++j) {
      for (Index i = j < orders[k] ? orders[k] : 0; i < tile.rows(); ++i) tile(i, j) = i == j ? 1 : 0;
    }
  }
  a.kept = a.original.to(a.kept.memory_location());
}

/// The orders are uniform from `least` to n.
Comparison compare_gesv(const Settings& settings, Index least, Index n) {
  const Index count = batch_count(settings, n);
  const Queue queue(settings.device);
  std::mt19937_64 random(settings.seed);
  std::vector<int> orders(count);
  for (int& order : orders) order = static_cast<int>(least + random() % (n - least + 1));
  Tiles a(settings, n, n, count, 0);
  if (least < n) pad(a, orders);
  const Tiles b(settings, n, settings.rhs, count, 1);
  const Matrix<int> pivots(n, count, settings.device);
  const Vector<int> info(count, settings.device);
  Comparison comparison{.problem = detail::text("{} systems", count) +
                                   (least < n ? detail::text(" of orders from {}", least) : ""),
                        .input_bytes = a.work.size() * sizeof(double)};
  const auto restore = [&] {
    copy(queue, a.kept, a.work);
    copy(queue, b.kept, b.work);
  };
  const auto add = [&](const char* name, bool baseline, const std::function<void()>& work) {
    const Timing time = time_queued(settings, queue, restore, work);
    comparison.results.push_back({.name = name,
                                  .baseline = baseline,
                                  .time = time,
                                  .precision = "double",
                                  .remark = settings.check ? residual_test(a, b, orders) : ""});
  };
  if constexpr (has_cusolver) {
    if (settings.peer && settings.device.is_gpu()) {
      add("cuBLAS getrfBatched + getrsBatched", true,
          [&] { cublas_gesv(queue, n, settings.rhs, a.list, pivots, b.list, info); });
    }
  }
  if (settings.peer && !settings.device.is_gpu()) {
    add("OpenBLAS gesv in a loop", true, [&] {
      for (Index k = 0; k < count; ++k) {
        const Index own = orders[k];
        info[k] = test::lapack::gesv(a.of(a.work, k).block(0, 0, own, own), pivots.block(0, k, own, 1),
                                     b.of(b.work, k).block(0, 0, own, settings.rhs));
      }
    });
  }
  const Batch<int> numbers(pivots.block(0, 0, n, 1), n, count);
  const BatchSizes sizes = least < n ? BatchSizes(orders, settings.device) : n;
  add("Felsic", false,
      [&] { batched::gesv(queue, a.batch(sizes, sizes), numbers, b.batch(sizes, settings.rhs), info); });
  return comparison;
}

}  // namespace

Index batch_count(const Settings& settings, Index n) {
  if (settings.count > 0) return settings.count;
  return n < 64 ? 100'000 : n <= 128 ? 10'000 : 2000;
}

Comparison compare_batched_gesv(const Settings& settings, Index n) { return compare_gesv(settings, n, n); }

Comparison compare_mixed_gesv(const Settings& settings, Index n) {
  return compare_gesv(settings, std::max<Index>(n / 16, 1), n);
}

Comparison compare_batched_geadd(const Settings& settings, Index n) {
  const Index count = batch_count(settings, n);
  const Queue queue(settings.device);
  const Tiles a(settings, n, 2 * n, count, 0);
  const Tiles b(settings, n, 2 * n, count, 1);
  const std::size_t bytes = a.work.size() * sizeof(double);
  Comparison comparison{.problem = detail::text("{} tiles of {} x {}", count, n, 2 * n),
                        .input_bytes = bytes};
  // Each contender leaves A + beta B.
  const auto add = [&](const char* name, double beta, const std::function<void()>& work) {
    const Timing time = time_queued(settings, queue, [&] { copy(queue, b.kept, b.work); }, work);
    Result& result = comparison.results.emplace_back(Result{.name = name,
                                                            .baseline = beta == 0,
                                                            .time = time,
                                                            .precision = "-",
                                                            .bytes_moved = (beta == 0 ? 2 : 3) * bytes});
    if (!settings.check) return;
    const Matrix<double> sum = b.work.to(Device::cpu());
    double error = 0;
    for (Index i = 0; i < sum.size(); ++i) error += std::abs(sum[i] - (a.original[i] + beta * b.original[i]));
    result.backward_error = error;
  };
  if (settings.peer) add("plain copy", 0, [&] { copy(queue, a.work, b.work); });
  add("geadd", 0.5, [&] { batched::geadd(queue, 1, a.batch(), 0.5, b.batch()); });
  return comparison;
}

}  // namespace felsic::bench
