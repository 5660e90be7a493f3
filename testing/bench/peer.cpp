#include "testing/bench/peer.hpp"

#include <cstddef>

#include "core/require.hpp"
#include "testing/bench/cuda/cusolver.hpp"
#include "testing/support/lapack.hpp"

// Arrays of numbers are `void*`, so that one type serves the four precisions. The sizes at the end are the
// lengths of the strings.
extern "C" {
using Potrf = void(const char* uplo, const int* n, void* a, const int* lda, int* info, std::size_t);
using Potrs = void(const char* uplo, const int* n, const int* rhs, void* a, const int* lda, void* b,
                   const int* ldb, int* info, std::size_t);
using Geqrf = void(const int* m, const int* n, void* a, const int* lda, void* tau, void* work,
                   const int* work_size, int* info);
using Unmqr = void(const char* side, const char* op, const int* m, const int* n, const int* k, void* a,
                   const int* lda, const void* tau, void* c, const int* ldc, void* work, const int* work_size,
                   int* info, std::size_t, std::size_t);
using Trtrs = void(const char* uplo, const char* op, const char* diag, const int* n, const int* rhs,
                   const void* a, const int* lda, void* b, const int* ldb, int* info, std::size_t,
                   std::size_t, std::size_t);
using Gels = void(const char* op, const int* m, const int* n, const int* rhs, void* a, const int* lda,
                  void* b, const int* ldb, void* work, const int* work_size, int* info, std::size_t);
Potrf spotrf_, dpotrf_, cpotrf_, zpotrf_;
Potrs spotrs_, dpotrs_, cpotrs_, zpotrs_, sposv_, dposv_, cposv_, zposv_;
Geqrf sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_;
Unmqr sormqr_, dormqr_, cunmqr_, zunmqr_;
Trtrs strtrs_, dtrtrs_, ctrtrs_, ztrtrs_;
Gels sgels_, dgels_, cgels_, zgels_;
}

namespace felsic::bench {
namespace {

template <class T, class Routine>
Routine* pick(Routine* s, Routine* d, Routine* c, Routine* z) {
  if (std::same_as<T, float>) return s;
  if (std::same_as<T, double>) return d;
  return std::same_as<T, std::complex<float>> ? c : z;
}

struct Sizes {
  explicit Sizes(const detail::Shape& shape) : rows(shape.rows), columns(shape.columns), ld(shape.ld) {}
  int rows;
  int columns;
  int ld;
};

/// A factorization that stops early would be timed as a fast one.
void require_success(int info) { detail::require(info == 0, "LAPACK returned info = {}", info); }

template <Scalar T>
class OpenBlasLu final : public Peer<T> {
 public:
  explicit OpenBlasLu(Index n) : pivots_(n) {}

  [[nodiscard]] std::string name() const override { return "OpenBLAS"; }
  void factor(View<T> a) override { test::lapack::getrf(a, pivots_); }
  void solve(View<T> factors, View<T> b) override { test::lapack::getrs(factors, pivots_, b); }
  void factor_and_solve(View<T> a, View<T> b) override { test::lapack::gesv(a, pivots_, b); }

 private:
  Vector<int> pivots_;
};

template <Scalar T>
class OpenBlasCholesky final : public Peer<T> {
 public:
  [[nodiscard]] std::string name() const override { return "OpenBLAS"; }
  void factor(View<T> a) override {
    const Sizes of_a(a.shape());
    int info = 0;
    pick<T>(spotrf_, dpotrf_, cpotrf_, zpotrf_)("L", &of_a.rows, a.data(), &of_a.ld, &info, 1);
    require_success(info);
  }
  void solve(View<T> factors, View<T> b) override {
    call(pick<T>(spotrs_, dpotrs_, cpotrs_, zpotrs_), factors, b);
  }
  void factor_and_solve(View<T> a, View<T> b) override {
    call(pick<T>(sposv_, dposv_, cposv_, zposv_), a, b);
  }

 private:
  static void call(Potrs* routine, View<T> a, View<T> b) {
    const auto [n, rhs, ldb] = Sizes(b.shape());
    const int lda = a.ld();
    int info = 0;
    routine("L", &n, &rhs, a.data(), &lda, b.data(), &ldb, &info, 1);
    require_success(info);
  }
};

template <Scalar T>
class OpenBlasQr final : public Peer<T> {
 public:
  explicit OpenBlasQr(Index columns) : tau_(columns) {}

  [[nodiscard]] std::string name() const override { return "OpenBLAS"; }
  void factor(View<T> a) override {
    const Sizes of_a(a.shape());
    with_workspace([&](T* work, const int* size, int* info) {
      pick<T>(sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_)(&of_a.rows, &of_a.columns, a.data(), &of_a.ld, tau_.data(),
                                                  work, size, info);
    });
  }
  void solve(View<T> factors, View<T> b) override {
    const Sizes of_a(factors.shape());
    const Sizes of_b(b.shape());
    with_workspace([&](T* work, const int* size, int* info) {
      pick<T>(sormqr_, dormqr_, cunmqr_, zunmqr_)("L", std::floating_point<T> ? "T" : "C", &of_b.rows,
                                                  &of_b.columns, &of_a.columns, factors.data(), &of_a.ld,
                                                  tau_.data(), b.data(), &of_b.ld, work, size, info, 1, 1);
    });
    int info = 0;
    pick<T>(strtrs_, dtrtrs_, ctrtrs_, ztrtrs_)("U", "N", "N", &of_a.columns, &of_b.columns, factors.data(),
                                                &of_a.ld, b.data(), &of_b.ld, &info, 1, 1, 1);
    require_success(info);
  }
  void factor_and_solve(View<T> a, View<T> b) override {
    const Sizes of_a(a.shape());
    const Sizes of_b(b.shape());
    with_workspace([&](T* work, const int* size, int* info) {
      pick<T>(sgels_, dgels_, cgels_, zgels_)("N", &of_a.rows, &of_a.columns, &of_b.columns, a.data(),
                                              &of_a.ld, b.data(), &of_b.ld, work, size, info, 1);
    });
  }

 private:
  /// Asks the routine for its best workspace, which is kept for the next run, and then runs it.
  template <class Routine>
  void with_workspace(const Routine& routine) {
    T wanted{};
    int size = -1;
    int info = 0;
    routine(&wanted, &size, &info);
    size = static_cast<int>(std::real(wanted));
    if (size > work_.size()) work_ = Matrix<T>::uninitialized(size, 1);
    routine(work_.data(), &size, &info);
    require_success(info);
  }

  Vector<T> tau_;
  Matrix<T> work_;
};

}  // namespace

template <Scalar T>
std::vector<PeerMaker<T>> peers(Method method, View<T> a) {
  if constexpr (has_cusolver) {
    if (a.memory_location().is_gpu()) return cusolver_peers(method, a);
  }
  return {[method, n = a.columns()]() -> std::unique_ptr<Peer<T>> {
    if (method == Method::cholesky) return std::make_unique<OpenBlasCholesky<T>>();
    if (method == Method::qr) return std::make_unique<OpenBlasQr<T>>(n);
    return std::make_unique<OpenBlasLu<T>>(n);
  }};
}

std::string peer_routines(Method method, Device device) {
  if (method == Method::cholesky) return device.is_gpu() ? "potrf + potrs" : "posv";
  if (method == Method::qr) return device.is_gpu() ? "geqrf + ormqr + trsm" : "gels";
  return device.is_gpu() ? "getrf + getrs" : "gesv";
}

template std::vector<PeerMaker<float>> peers(Method, View<float>);
template std::vector<PeerMaker<double>> peers(Method, View<double>);
template std::vector<PeerMaker<std::complex<float>>> peers(Method, View<std::complex<float>>);
template std::vector<PeerMaker<std::complex<double>>> peers(Method, View<std::complex<double>>);

}  // namespace felsic::bench
