#include "testing/bench/cuda/cusolver.hpp"

#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>

#include "felsic/error.hpp"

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
#define FELSIC_CUSOLVER_API(T, CudaT, tag, letter)                                \
  template <>                                                                     \
  struct Api<T> {                                                                 \
    using Number = CudaT;                                                         \
    static constexpr cudaDataType type = tag;                                     \
    static constexpr auto getrf_workspace = cusolverDn##letter##getrf_bufferSize; \
    static constexpr auto getrf = cusolverDn##letter##getrf;                      \
    static constexpr auto getrs = cusolverDn##letter##getrs;                      \
  }
FELSIC_CUSOLVER_API(float, float, CUDA_R_32F, S);
FELSIC_CUSOLVER_API(double, double, CUDA_R_64F, D);
FELSIC_CUSOLVER_API(std::complex<float>, cuComplex, CUDA_C_32F, C);
FELSIC_CUSOLVER_API(std::complex<double>, cuDoubleComplex, CUDA_C_64F, Z);

/// What the two interfaces share. `gesv` does not wait between its halves.
template <Scalar T>
class CusolverLu : public LuPeer<T> {
 public:
  explicit CusolverLu(Device device) : queue_(device), info_(1, device) {
    cusolverDnHandle_t handle = nullptr;
    check(cusolverDnCreate(&handle), "Create");
    handle_.reset(handle);
    check(cusolverDnSetStream(handle, static_cast<cudaStream_t>(queue_.cuda_stream())), "SetStream");
  }

  void getrf(View<T> a) final {
    start_getrf(a);
    queue_.synchronize();
  }
  void getrs(View<const T> factors, View<T> b) final {
    start_getrs(factors, b);
    queue_.synchronize();
  }
  void gesv(View<T> a, View<T> b) final {
    start_getrf(a);
    getrs(a, b);
  }

 protected:
  virtual void start_getrf(View<T> a) = 0;
  virtual void start_getrs(View<const T> factors, View<T> b) = 0;

  [[nodiscard]] cusolverDnHandle_t handle() const { return handle_.get(); }
  [[nodiscard]] int* info() const { return info_.data(); }

 private:
  Queue queue_;
  Vector<int> info_;
  std::unique_ptr<cusolverDnContext, decltype(&cusolverDnDestroy)> handle_{nullptr, cusolverDnDestroy};
};

template <Scalar T>
class LegacyLu final : public CusolverLu<T> {
 public:
  explicit LegacyLu(View<T> a) : CusolverLu<T>(a.memory_location()), pivots_(a.rows(), a.memory_location()) {
    int count = 0;
    check(Api<T>::getrf_workspace(this->handle(), a.rows(), a.columns(), numbers(a), a.ld(), &count),
          "getrf_bufferSize");
    work_ = Matrix<T>::uninitialized(count, 1, a.memory_location());
  }

  [[nodiscard]] std::string name() const override { return "cuSOLVER legacy"; }

 protected:
  void start_getrf(View<T> a) override {
    check(Api<T>::getrf(this->handle(), a.rows(), a.columns(), numbers(a), a.ld(), numbers(work_),
                        pivots_.data(), this->info()),
          "getrf");
  }
  void start_getrs(View<const T> factors, View<T> b) override {
    check(Api<T>::getrs(this->handle(), CUBLAS_OP_N, b.rows(), b.columns(),
                        reinterpret_cast<const Number*>(factors.data()), factors.ld(), pivots_.data(),
                        numbers(b), b.ld(), this->info()),
          "getrs");
  }

 private:
  using Number = typename Api<T>::Number;
  static Number* numbers(View<T> a) { return reinterpret_cast<Number*>(a.data()); }

  Vector<int> pivots_;
  Matrix<T> work_;
};

template <Scalar T>
class Lu64 final : public CusolverLu<T> {
 public:
  explicit Lu64(View<T> a) : CusolverLu<T>(a.memory_location()), pivots_(a.rows(), a.memory_location()) {
    cusolverDnParams_t params = nullptr;
    check(cusolverDnCreateParams(&params), "CreateParams");
    params_.reset(params);
    std::size_t device_bytes = 0;
    std::size_t host_bytes = 0;
    check(cusolverDnXgetrf_bufferSize(this->handle(), params, a.rows(), a.columns(), type, a.data(), a.ld(),
                                      type, &device_bytes, &host_bytes),
          "Xgetrf_bufferSize");
    work_ = Matrix<std::byte>::uninitialized(device_bytes, 1, a.memory_location());
    host_work_.resize(host_bytes);
  }

  [[nodiscard]] std::string name() const override { return "cuSOLVER 64-bit"; }

 protected:
  void start_getrf(View<T> a) override {
    check(cusolverDnXgetrf(this->handle(), params_.get(), a.rows(), a.columns(), type, a.data(), a.ld(),
                           pivots_.data(), type, work_.data(), work_.size(), host_work_.data(),
                           host_work_.size(), this->info()),
          "Xgetrf");
  }
  void start_getrs(View<const T> factors, View<T> b) override {
    check(
        cusolverDnXgetrs(this->handle(), params_.get(), CUBLAS_OP_N, b.rows(), b.columns(), type,
                         factors.data(), factors.ld(), pivots_.data(), type, b.data(), b.ld(), this->info()),
        "Xgetrs");
  }

 private:
  static constexpr cudaDataType type = Api<T>::type;

  std::unique_ptr<cusolverDnParams, decltype(&cusolverDnDestroyParams)> params_{nullptr,
                                                                                cusolverDnDestroyParams};
  Vector<std::int64_t> pivots_;
  Matrix<std::byte> work_;
  std::vector<std::byte> host_work_;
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
std::vector<LuPeerMaker<T>> cusolver_lu_peers(View<T> a) {
  std::vector<LuPeerMaker<T>> makers{[a] { return std::make_unique<Lu64<T>>(a); }};
  if (a.ld() * a.columns() <= std::numeric_limits<int>::max()) {
    makers.emplace_back([a] { return std::make_unique<LegacyLu<T>>(a); });
  }
  return makers;
}

std::string cuda_versions() {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  return fmt::format("driver for {}.{}, cuBLAS {}, cuSOLVER {}", driver / 1000, driver % 1000 / 10,
                     library_version(cublasGetProperty), library_version(cusolverGetProperty));
}

template std::vector<LuPeerMaker<float>> cusolver_lu_peers(View<float>);
template std::vector<LuPeerMaker<double>> cusolver_lu_peers(View<double>);
template std::vector<LuPeerMaker<std::complex<float>>> cusolver_lu_peers(View<std::complex<float>>);
template std::vector<LuPeerMaker<std::complex<double>>> cusolver_lu_peers(View<std::complex<double>>);

}  // namespace felsic::bench
