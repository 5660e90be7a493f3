// The plain factorizations of a square matrix.
#include "core/require.hpp"
#include "felsic/blas.hpp"
#include "felsic/lapack.hpp"
#include "testing/bench/cases.hpp"
#include "testing/bench/dense_system.hpp"
#include "testing/bench/memory_meter.hpp"
#include "testing/bench/peer.hpp"
#include "testing/support/scoped_tuning.hpp"

namespace felsic::bench {
namespace {

/// Felsic in a peer's clothes, so that one function times both.
template <Scalar T>
class Felsic final : public Peer<T> {
 public:
  Felsic(Method method, View<T> a)
      : method_(method),
        queue_(a.memory_location()),
        pivots_(method == Method::lu ? a.rows() : 0, a.memory_location()),
        tau_(method == Method::qr ? a.rows() : 0, a.memory_location()) {}

  [[nodiscard]] std::string name() const override { return "Felsic"; }
  void factor(View<T> a) override {
    if (method_ == Method::lu) (void)getrf(queue_, a, pivots_);
    if (method_ == Method::qr) geqrf(queue_, a, tau_);
    if (method_ == Method::cholesky) {
      const Index info = potrf(queue_, Uplo::lower, a);
      detail::require(info == 0, "potrf returned info = {}", info);
    }
  }
  void solve(View<T> factors, View<T> b) override {
    if (method_ == Method::lu) getrs(queue_, Op::none, factors, pivots_, b);
    if (method_ == Method::cholesky) potrs(queue_, Uplo::lower, factors, b);
    if (method_ == Method::qr) {
      unmqr(queue_, Side::left, Op::adjoint, factors, tau_, b);
      trsm(queue_, Side::left, Uplo::upper, Op::none, Diag::non_unit, 1, factors, b);
    }
    queue_.synchronize();
  }
  void factor_and_solve(View<T> a, View<T> b) override {
    if (method_ != Method::lu) return Peer<T>::factor_and_solve(a, b);
    (void)gesv(queue_, a, pivots_, b);
  }

 private:
  Method method_;
  Queue queue_;
  Vector<int> pivots_;
  Vector<T> tau_;
};

enum class Timed : std::uint8_t { factor, factor_and_solve };

/// The backward error is that of a solve with the factors.
template <Scalar T>
Result time_factor(const Settings& settings, const DenseSystem<T>& system, View<T> a, Timed timed,
                   const PeerMaker<T>& make) {
  const Queue queue(settings.device);
  const Matrix<T> x = system.room_for_x();
  MemoryMeter memory(settings.device);
  const auto contender = make();
  const auto restore = [&] {
    copy(queue, system.a(), a);
    copy(queue, system.b(), x);
  };
  const Timing time = measure(settings.runs, restore, [&] {
    if (timed == Timed::factor) return contender->factor(a);
    contender->factor_and_solve(a, x);
  });
  const std::size_t peak_bytes = memory.take_peak();
  if (settings.check && timed == Timed::factor) contender->solve(a, x);
  return {.name = contender->name(),
          .time = time,
          .backward_error = system.backward_error(x),
          .precision = DoubleScalar<T> ? "double" : "single",
          .peak_bytes = peak_bytes};
}

template <Scalar T>
Comparison compare_factors_in(const Settings& settings, Method method, Index n, Timed timed) {
  const DenseSystem<T> system(settings, method, n, n);
  const Matrix<T> a = system.room_for_a();
  Comparison comparison = system.comparison();
  if (settings.peer) {
    for (const auto& make : peers<T>(method, a)) {
      comparison.results.push_back(time_factor<T>(settings, system, a, timed, make));
      comparison.results.back().baseline = true;
    }
  }
  for (const Variant& variant : settings.variants) {
    const test::ScopedTuning tuning(settings.device, variant.tuning);
    comparison.results.push_back(
        time_factor<T>(settings, system, a, timed, [&] { return std::make_unique<Felsic<T>>(method, a); }));
    comparison.results.back().name += variant.label;
  }
  return comparison;
}

Comparison compare_factors(const Settings& settings, Method method, Index n, Timed timed = Timed::factor) {
  if (settings.type == "s") return compare_factors_in<float>(settings, method, n, timed);
  if (settings.type == "d") return compare_factors_in<double>(settings, method, n, timed);
  if (settings.type == "c") return compare_factors_in<std::complex<float>>(settings, method, n, timed);
  return compare_factors_in<std::complex<double>>(settings, method, n, timed);
}

}  // namespace

Comparison compare_getrf(const Settings& settings, Index n) {
  return compare_factors(settings, Method::lu, n);
}

Comparison compare_gesv(const Settings& settings, Index n) {
  return compare_factors(settings, Method::lu, n, Timed::factor_and_solve);
}

Comparison compare_potrf(const Settings& settings, Index n) {
  return compare_factors(settings, Method::cholesky, n);
}

Comparison compare_geqrf(const Settings& settings, Index n) {
  return compare_factors(settings, Method::qr, n);
}

}  // namespace felsic::bench
