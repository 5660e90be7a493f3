#include "testing/bench/lu_peer.hpp"

#include "testing/bench/cuda/cusolver.hpp"
#include "testing/support/lapack.hpp"

namespace felsic::bench {
namespace {

template <Scalar T>
class OpenBlasLu final : public LuPeer<T> {
 public:
  explicit OpenBlasLu(Index n) : pivots_(n) {}

  [[nodiscard]] std::string name() const override { return "OpenBLAS"; }
  void getrf(View<T> a) override { test::lapack::getrf(a, pivots_); }
  void getrs(View<const T> factors, View<T> b) override { test::lapack::getrs(factors, pivots_, b); }
  void gesv(View<T> a, View<T> b) override { test::lapack::gesv(a, pivots_, b); }

 private:
  Vector<int> pivots_;
};

}  // namespace

template <Scalar T>
std::vector<LuPeerMaker<T>> lu_peers(View<T> a) {
  if constexpr (has_cusolver) {
    if (a.memory_location().is_gpu()) return cusolver_lu_peers(a);
  }
  return {[n = a.rows()] { return std::make_unique<OpenBlasLu<T>>(n); }};
}

template std::vector<LuPeerMaker<float>> lu_peers(View<float>);
template std::vector<LuPeerMaker<double>> lu_peers(View<double>);
template std::vector<LuPeerMaker<std::complex<float>>> lu_peers(View<std::complex<float>>);
template std::vector<LuPeerMaker<std::complex<double>>> lu_peers(View<std::complex<double>>);

}  // namespace felsic::bench
