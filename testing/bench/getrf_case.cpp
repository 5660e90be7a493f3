#include "felsic/lapack.hpp"
#include "testing/bench/cases.hpp"
#include "testing/bench/dense_system.hpp"
#include "testing/bench/lu_peer.hpp"
#include "testing/bench/memory_meter.hpp"
#include "testing/support/scoped_tuning.hpp"

namespace felsic::bench {
namespace {

/// Felsic in a peer's clothes, so that one function times both.
template <Scalar T>
class FelsicLu final : public LuPeer<T> {
 public:
  explicit FelsicLu(View<T> a) : queue_(a.memory_location()), pivots_(a.rows(), a.memory_location()) {}

  [[nodiscard]] std::string name() const override { return "Felsic"; }
  void getrf(View<T> a) override { (void)felsic::getrf(queue_, a, pivots_); }
  void getrs(View<const T> factors, View<T> b) override {
    felsic::getrs(queue_, Op::none, factors, pivots_, b);
  }
  void gesv(View<T> a, View<T> b) override {
    getrf(a);
    getrs(a, b);
  }

 private:
  Queue queue_;
  Vector<int> pivots_;
};

/// The backward error is that of a solve with the factors, which is not timed.
template <Scalar T>
Result time_getrf(const Settings& settings, const DenseSystem<T>& system, View<T> a,
                  const LuPeerMaker<T>& make) {
  const Queue queue(settings.device);
  const Matrix<T> x = system.b().to(settings.device);
  MemoryMeter memory(settings.device);
  const auto lu = make();
  const Timing time = measure(settings.runs, [&] { copy(queue, system.a(), a); }, [&] { lu->getrf(a); });
  const std::size_t peak_bytes = memory.take_peak();
  if (settings.check) lu->getrs(a, x);
  return {.name = lu->name(),
          .time = time,
          .backward_error = system.backward_error(x),
          .precision = DoubleScalar<T> ? "double" : "single",
          .peak_bytes = peak_bytes};
}

template <Scalar T>
Comparison compare(const Settings& settings, Index n) {
  const DenseSystem<T> system(settings, n);
  const Matrix<T> a = system.room_for_a();
  Comparison comparison = system.comparison();
  if (settings.peer) {
    for (const auto& make : lu_peers<T>(a)) {
      comparison.results.push_back(time_getrf<T>(settings, system, a, make));
      comparison.results.back().baseline = true;
    }
  }
  for (const Variant& variant : settings.variants) {
    const test::ScopedTuning tuning(settings.device, variant.tuning);
    comparison.results.push_back(
        time_getrf<T>(settings, system, a, [&] { return std::make_unique<FelsicLu<T>>(a); }));
    comparison.results.back().name += variant.label;
  }
  return comparison;
}

}  // namespace

Comparison compare_getrf(const Settings& settings, Index n) {
  if (settings.type == "s") return compare<float>(settings, n);
  if (settings.type == "d") return compare<double>(settings, n);
  if (settings.type == "c") return compare<std::complex<float>>(settings, n);
  return compare<std::complex<double>>(settings, n);
}

}  // namespace felsic::bench
