#include "testing/bench/cuda/cusolver.hpp"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <fmt/format.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>

#include "felsic/error.hpp"
#include "testing/bench/cuda/status.hpp"

namespace felsic::bench {
namespace {

void check(cusolverStatus_t status, const char* call) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  throw Error(ErrorCode::device,
              fmt::format("cuSOLVER's {} failed with status {}", call, static_cast<int>(status)));
}

/// cuSOLVER's names for each precision.
template <class T>
struct Api;
#define FELSIC_CUSOLVER_API(T, CudaT, tag, letter, apply_q)                           \
  template <>                                                                         \
  struct Api<T> {                                                                     \
    using Number = CudaT;                                                             \
    static constexpr cudaDataType type = tag;                                         \
    static constexpr auto getrf_workspace = cusolverDn##letter##getrf_bufferSize;     \
    static constexpr auto getrf = cusolverDn##letter##getrf;                          \
    static constexpr auto getrs = cusolverDn##letter##getrs;                          \
    static constexpr auto potrf_workspace = cusolverDn##letter##potrf_bufferSize;     \
    static constexpr auto potrf = cusolverDn##letter##potrf;                          \
    static constexpr auto potrs = cusolverDn##letter##potrs;                          \
    static constexpr auto geqrf_workspace = cusolverDn##letter##geqrf_bufferSize;     \
    static constexpr auto geqrf = cusolverDn##letter##geqrf;                          \
    static constexpr auto unmqr_workspace = cusolverDn##letter##apply_q##_bufferSize; \
    static constexpr auto unmqr = cusolverDn##letter##apply_q;                        \
    static constexpr auto trsm = cublas##letter##trsm_v2;                             \
  }
FELSIC_CUSOLVER_API(float, float, CUDA_R_32F, S, ormqr);
FELSIC_CUSOLVER_API(double, double, CUDA_R_64F, D, ormqr);
FELSIC_CUSOLVER_API(std::complex<float>, cuComplex, CUDA_C_32F, C, unmqr);
FELSIC_CUSOLVER_API(std::complex<double>, cuDoubleComplex, CUDA_C_64F, Z, unmqr);

template <class T>
auto* numbers(View<T> a) {
  return reinterpret_cast<typename Api<T>::Number*>(a.data());
}

/// cuSOLVER's two interfaces, which may run different algorithms.
enum class Form : std::uint8_t { legacy, wide };

/// What the three methods share. `factor_and_solve` does not wait between its halves.
template <Scalar T>
class CusolverPeer : public Peer<T> {
 public:
  CusolverPeer(Form form, Device device) : form_(form), queue_(device), info_(1, device) {
    cusolverDnHandle_t handle = nullptr;
    check(cusolverDnCreate(&handle), "Create");
    handle_.reset(handle);
    check(cusolverDnSetStream(handle, static_cast<cudaStream_t>(queue_.cuda_stream())), "SetStream");
    cusolverDnParams_t params = nullptr;
    check(cusolverDnCreateParams(&params), "CreateParams");
    params_.reset(params);
  }

  [[nodiscard]] std::string name() const final { return legacy() ? "cuSOLVER legacy" : "cuSOLVER 64-bit"; }
  void factor(View<T> a) final {
    start_factor(a);
    queue_.synchronize();
  }
  void solve(View<T> factors, View<T> b) final {
    start_solve(factors, b);
    queue_.synchronize();
  }
  void factor_and_solve(View<T> a, View<T> b) final {
    start_factor(a);
    solve(a, b);
  }

 protected:
  virtual void start_factor(View<T> a) = 0;
  virtual void start_solve(View<T> factors, View<T> b) = 0;

  [[nodiscard]] bool legacy() const { return form_ == Form::legacy; }
  [[nodiscard]] cusolverDnHandle_t handle() const { return handle_.get(); }
  [[nodiscard]] cusolverDnParams_t params() const { return params_.get(); }
  [[nodiscard]] cublasHandle_t cublas() const { return static_cast<cublasHandle_t>(queue_.cublas_handle()); }
  [[nodiscard]] int* info() const { return info_.data(); }

 private:
  Form form_;
  Queue queue_;
  Vector<int> info_;
  std::unique_ptr<cusolverDnContext, decltype(&cusolverDnDestroy)> handle_{nullptr, cusolverDnDestroy};
  std::unique_ptr<cusolverDnParams, decltype(&cusolverDnDestroyParams)> params_{nullptr,
                                                                                cusolverDnDestroyParams};
};

/// A routine's workspace. The legacy interface asks for `count` numbers, and the 64-bit one for bytes.
template <Scalar T>
struct Workspace {
  void allocate(Device device) {
    on_device = Matrix<std::byte>::uninitialized(device_bytes + count * sizeof(T), 1, device);
    on_host.resize(host_bytes);
  }
  [[nodiscard]] auto* numbers() const { return reinterpret_cast<typename Api<T>::Number*>(on_device.data()); }

  int count = 0;
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
  Matrix<std::byte> on_device;
  std::vector<std::byte> on_host;
};

template <Scalar T>
class CusolverLu final : public CusolverPeer<T> {
 public:
  CusolverLu(Form form, View<T> a)
      : CusolverPeer<T>(form, a.memory_location()), pivots_(a.rows(), a.memory_location()) {
    check(
        this->legacy()
            ? Api<T>::getrf_workspace(this->handle(), a.rows(), a.columns(), numbers(a), a.ld(), &work_.count)
            : cusolverDnXgetrf_bufferSize(this->handle(), this->params(), a.rows(), a.columns(), type,
                                          a.data(), a.ld(), type, &work_.device_bytes, &work_.host_bytes),
        "getrf_bufferSize");
    work_.allocate(a.memory_location());
  }

 protected:
  void start_factor(View<T> a) override {
    check(this->legacy()
              ? Api<T>::getrf(this->handle(), a.rows(), a.columns(), numbers(a), a.ld(), work_.numbers(),
                              narrow_pivots(), this->info())
              : cusolverDnXgetrf(this->handle(), this->params(), a.rows(), a.columns(), type, a.data(),
                                 a.ld(), pivots_.data(), type, work_.on_device.data(), work_.device_bytes,
                                 work_.on_host.data(), work_.host_bytes, this->info()),
          "getrf");
  }
  void start_solve(View<T> factors, View<T> b) override {
    check(this->legacy() ? Api<T>::getrs(this->handle(), CUBLAS_OP_N, b.rows(), b.columns(), numbers(factors),
                                         factors.ld(), narrow_pivots(), numbers(b), b.ld(), this->info())
                         : cusolverDnXgetrs(this->handle(), this->params(), CUBLAS_OP_N, b.rows(),
                                            b.columns(), type, factors.data(), factors.ld(), pivots_.data(),
                                            type, b.data(), b.ld(), this->info()),
          "getrs");
  }

 private:
  static constexpr cudaDataType type = Api<T>::type;

  [[nodiscard]] int* narrow_pivots() const { return reinterpret_cast<int*>(pivots_.data()); }

  Vector<std::int64_t> pivots_;
  Workspace<T> work_;
};

template <Scalar T>
class CusolverCholesky final : public CusolverPeer<T> {
 public:
  CusolverCholesky(Form form, View<T> a) : CusolverPeer<T>(form, a.memory_location()) {
    check(this->legacy()
              ? Api<T>::potrf_workspace(this->handle(), lower, a.rows(), numbers(a), a.ld(), &work_.count)
              : cusolverDnXpotrf_bufferSize(this->handle(), this->params(), lower, a.rows(), type, a.data(),
                                            a.ld(), type, &work_.device_bytes, &work_.host_bytes),
          "potrf_bufferSize");
    work_.allocate(a.memory_location());
  }

 protected:
  void start_factor(View<T> a) override {
    check(this->legacy() ? Api<T>::potrf(this->handle(), lower, a.rows(), numbers(a), a.ld(), work_.numbers(),
                                         work_.count, this->info())
                         : cusolverDnXpotrf(this->handle(), this->params(), lower, a.rows(), type, a.data(),
                                            a.ld(), type, work_.on_device.data(), work_.device_bytes,
                                            work_.on_host.data(), work_.host_bytes, this->info()),
          "potrf");
  }
  void start_solve(View<T> factors, View<T> b) override {
    check(this->legacy()
              ? Api<T>::potrs(this->handle(), lower, b.rows(), b.columns(), numbers(factors), factors.ld(),
                              numbers(b), b.ld(), this->info())
              : cusolverDnXpotrs(this->handle(), this->params(), lower, b.rows(), b.columns(), type,
                                 factors.data(), factors.ld(), type, b.data(), b.ld(), this->info()),
          "potrs");
  }

 private:
  static constexpr cudaDataType type = Api<T>::type;
  static constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;

  Workspace<T> work_;
};

template <Scalar T>
class CusolverQr final : public CusolverPeer<T> {
 public:
  CusolverQr(Form form, View<T> a)
      : CusolverPeer<T>(form, a.memory_location()), tau_(a.columns(), a.memory_location()) {
    check(this->legacy() ? Api<T>::geqrf_workspace(this->handle(), a.rows(), a.columns(), numbers(a), a.ld(),
                                                   &work_.count)
                         : cusolverDnXgeqrf_bufferSize(this->handle(), this->params(), a.rows(), a.columns(),
                                                       type, a.data(), a.ld(), type, tau_.data(), type,
                                                       &work_.device_bytes, &work_.host_bytes),
          "geqrf_bufferSize");
    work_.allocate(a.memory_location());
  }

 protected:
  void start_factor(View<T> a) override {
    check(this->legacy()
              ? Api<T>::geqrf(this->handle(), a.rows(), a.columns(), numbers(a), a.ld(), numbers(tau_),
                              work_.numbers(), work_.count, this->info())
              : cusolverDnXgeqrf(this->handle(), this->params(), a.rows(), a.columns(), type, a.data(),
                                 a.ld(), type, tau_.data(), type, work_.on_device.data(), work_.device_bytes,
                                 work_.on_host.data(), work_.host_bytes, this->info()),
          "geqrf");
  }
  /// Only the legacy interface has ormqr. Its workspace depends on B, and is made in the run that warms up.
  void start_solve(View<T> factors, View<T> b) override {
    constexpr cublasOperation_t adjoint = std::floating_point<T> ? CUBLAS_OP_T : CUBLAS_OP_C;
    const Index n = factors.columns();
    if (solve_work_.count == 0) {
      check(Api<T>::unmqr_workspace(this->handle(), CUBLAS_SIDE_LEFT, adjoint, b.rows(), b.columns(), n,
                                    numbers(factors), factors.ld(), numbers(tau_), numbers(b), b.ld(),
                                    &solve_work_.count),
            "ormqr_bufferSize");
      solve_work_.allocate(b.memory_location());
    }
    check(Api<T>::unmqr(this->handle(), CUBLAS_SIDE_LEFT, adjoint, b.rows(), b.columns(), n, numbers(factors),
                        factors.ld(), numbers(tau_), numbers(b), b.ld(), solve_work_.numbers(),
                        solve_work_.count, this->info()),
          "ormqr");
    const auto one = std::bit_cast<typename Api<T>::Number>(T(1));
    const cublasStatus_t status = Api<T>::trsm(this->cublas(), CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER,
                                               CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, n, b.columns(), &one,
                                               numbers(factors), factors.ld(), numbers(b), b.ld());
    if (status != CUBLAS_STATUS_SUCCESS) {
      throw Error(ErrorCode::device, fmt::format("cuBLAS's trsm failed: {}", cublasGetStatusString(status)));
    }
  }

 private:
  static constexpr cudaDataType type = Api<T>::type;

  Vector<T> tau_;
  Workspace<T> work_;
  Workspace<T> solve_work_;
};

template <class GetProperty>
std::string library_version(GetProperty get_property) {
  const auto part = [&](libraryPropertyType which) {
    int value = 0;
    get_property(which, &value);
    return value;
  };
  return fmt::format("{}.{}.{}", part(MAJOR_VERSION), part(MINOR_VERSION), part(PATCH_LEVEL));
}

}  // namespace

template <Scalar T>
std::vector<PeerMaker<T>> cusolver_peers(Method method, View<T> a) {
  const auto maker = [&](Form form) {
    return [method, form, a]() -> std::unique_ptr<Peer<T>> {
      if (method == Method::cholesky) return std::make_unique<CusolverCholesky<T>>(form, a);
      if (method == Method::qr) return std::make_unique<CusolverQr<T>>(form, a);
      return std::make_unique<CusolverLu<T>>(form, a);
    };
  };
  std::vector<PeerMaker<T>> makers{maker(Form::wide)};
  if (a.ld() * a.columns() <= std::numeric_limits<int>::max()) makers.emplace_back(maker(Form::legacy));
  return makers;
}

void cuda_memcpy(void* to, const void* from, std::size_t bytes) {
  check_status(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
}

std::string cuda_versions() {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  return fmt::format("driver for {}.{}, cuBLAS {}, cuSOLVER {}", driver / 1000, driver % 1000 / 10,
                     library_version(cublasGetProperty), library_version(cusolverGetProperty));
}

template std::vector<PeerMaker<float>> cusolver_peers(Method, View<float>);
template std::vector<PeerMaker<double>> cusolver_peers(Method, View<double>);
template std::vector<PeerMaker<std::complex<float>>> cusolver_peers(Method, View<std::complex<float>>);
template std::vector<PeerMaker<std::complex<double>>> cusolver_peers(Method, View<std::complex<double>>);

}  // namespace felsic::bench
