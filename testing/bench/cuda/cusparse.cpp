#include "testing/bench/cuda/cusparse.hpp"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusparse.h>

#include <cstddef>
#include <type_traits>
#include <utility>

#include "core/text.hpp"
#include "testing/bench/cuda/status.hpp"
#include "testing/bench/result.hpp"

namespace felsic::bench {
namespace {

constexpr double one = 1;
constexpr double nought = 0;

/// y = Ax by one of cuSPARSE's algorithms.
class Product {
 public:
  /// The columns `x` and `y` stand in for those of later calls.
  Product(const Queue& queue, const Csr<double>& a, cusparseSpMVAlg_t algorithm, View<double> x,
          View<double> y)
      : algorithm_(algorithm) {
    cusparseHandle_t handle = nullptr;
    check_status(cusparseCreate(&handle));
    handle_.reset(handle);
    check_status(cusparseSetStream(handle, static_cast<cudaStream_t>(queue.cuda_stream())));
    cusparseConstSpMatDescr_t matrix = nullptr;
    check_status(cusparseCreateConstCsr(&matrix, a.rows(), a.columns(), a.entries(), a.offsets().data(),
                                        a.indices().data(), a.values().data(), CUSPARSE_INDEX_32I,
                                        CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    a_.reset(matrix);
    x_.reset(describe(x));
    y_.reset(describe(y));
    std::size_t bytes = 0;
    call(cusparseSpMV_bufferSize, &bytes);
    work_ = Matrix<std::byte>::uninitialized(bytes, 1, queue.device());
#if CUSPARSE_VERSION >= 12300
    call(cusparseSpMV_preprocess, work_.data());
#endif
  }

  [[nodiscard]] int number() const { return algorithm_ == CUSPARSE_SPMV_CSR_ALG1 ? 1 : 2; }

  void operator()(View<const double> x, View<double> y) {
    check_status(cusparseDnVecSetValues(x_.get(), const_cast<double*>(x.data())));
    check_status(cusparseDnVecSetValues(y_.get(), y.data()));
    call(cusparseSpMV, work_.data());
  }

 private:
  template <class Described, auto destroy>
  using Owner = std::unique_ptr<Described, std::integral_constant<decltype(destroy), destroy>>;

  static cusparseDnVecDescr_t describe(View<double> column) {
    cusparseDnVecDescr_t description = nullptr;
    check_status(cusparseCreateDnVec(&description, column.rows(), column.data(), CUDA_R_64F));
    return description;
  }

  template <class Routine, class Last>
  void call(Routine routine, Last last) {
    check_status(routine(handle_.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a_.get(), x_.get(), &nought,
                         y_.get(), CUDA_R_64F, algorithm_, last));
  }

  cusparseSpMVAlg_t algorithm_;
  Matrix<std::byte> work_;
  Owner<cusparseContext, cusparseDestroy> handle_;
  Owner<const cusparseSpMatDescr, cusparseDestroySpMat> a_;
  Owner<cusparseDnVecDescr, cusparseDestroyDnVec> x_;
  Owner<cusparseDnVecDescr, cusparseDestroyDnVec> y_;
};

class CusparseCalls final : public LibraryCalls {
 public:
  explicit CusparseCalls(const Csr<double>& a)
      : LibraryCalls(a.memory_location()), cublas_(static_cast<cublasHandle_t>(queue().cublas_handle())) {
    const Vector<double> x(a.rows(), a.memory_location());
    const Vector<double> y(a.rows(), a.memory_location());
    Product first(queue(), a, CUSPARSE_SPMV_CSR_ALG1, x, y);
    Product second(queue(), a, CUSPARSE_SPMV_CSR_ALG2, x, y);
    const bool first_wins = seconds([&] { first(x, y); }) <= seconds([&] { second(x, y); });
    product_ = std::make_unique<Product>(std::move(first_wins ? first : second));
  }

  [[nodiscard]] std::string name() const override {
    return detail::text("cuSPARSE CSR_ALG{}", product_->number());
  }
  void multiply(In x, Out y) override { (*product_)(x, y); }
  void multiply_diagonal(In d, In x, Out y) override {
    check_status(
        cublasDdgmm(cublas_, CUBLAS_SIDE_LEFT, x.rows(), 1, x.data(), x.ld(), d.data(), 1, y.data(), y.ld()));
  }
  double dot(In x, In y) override {
    double result = 0;
    check_status(cublasDdot(cublas_, x.rows(), x.data(), 1, y.data(), 1, &result));
    return result;
  }
  void copy(In x, Out y) override {
    check_status(
        cudaMemcpyAsync(y.data(), x.data(), x.rows() * sizeof(double), cudaMemcpyDeviceToDevice, stream()));
  }
  void zero(Out x) override {
    check_status(cudaMemsetAsync(x.data(), 0, x.rows() * sizeof(double), stream()));
  }
  void scal(double alpha, Out x) override {
    check_status(cublasDscal(cublas_, x.rows(), &alpha, x.data(), 1));
  }
  void axpy(double alpha, In x, Out y) override {
    check_status(cublasDaxpy(cublas_, x.rows(), &alpha, x.data(), 1, y.data(), 1));
  }
  void gemv(Op op, double alpha, In a, In x, double beta, Out y) override {
    check_status(cublasDgemv(cublas_, op == Op::none ? CUBLAS_OP_N : CUBLAS_OP_T, a.rows(), a.columns(),
                             &alpha, a.data(), a.ld(), x.data(), 1, &beta, y.data(), 1));
  }

 private:
  [[nodiscard]] cudaStream_t stream() const { return static_cast<cudaStream_t>(queue().cuda_stream()); }

  template <class Work>
  double seconds(const Work& work) {
    constexpr int runs = 7;
    const auto finish = [&] {
      work();
      queue().synchronize();
    };
    return measure(runs, [] {}, finish).median;
  }

  cublasHandle_t cublas_;
  std::unique_ptr<Product> product_;
};

}  // namespace

std::unique_ptr<LibraryCalls> cusparse_calls(const Csr<double>& a) {
  return std::make_unique<CusparseCalls>(a);
}

}  // namespace felsic::bench
