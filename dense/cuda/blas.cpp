#include "core/cuda/cuda_stream.hpp"
#include "dense/cuda/install.hpp"

namespace felsic::detail::gpu {
namespace {

template <class T>
using Cublas = std::remove_pointer_t<decltype(for_precision<T>(
    std::add_pointer_t<float>{}, std::add_pointer_t<double>{}, std::add_pointer_t<cuComplex>{},
    std::add_pointer_t<cuDoubleComplex>{}))>;

template <class T>
const Cublas<T>* for_cublas(const T* data) {
  return reinterpret_cast<const Cublas<T>*>(data);
}

template <class T>
Cublas<T>* for_cublas(T* data) {
  return reinterpret_cast<Cublas<T>*>(data);
}

template <class T>
cublasOperation_t reading(const Operand<T>& a) {
  if (!a.block.by_rows()) return CUBLAS_OP_N;
  return a.conjugated ? CUBLAS_OP_C : CUBLAS_OP_T;
}

template <class T>
struct CudaBlas final : Blas<T> {
  void gemm(Stream& stream, T alpha, Operand<T> a, Operand<T> b, T beta, Block<T> c) const override {
    if (c.empty()) return;
    if (c.by_rows()) return gemm(stream, alpha, b.transposed(), a.transposed(), beta, c.transposed());
    const CurrentGpu current(cuda(stream).gpu().index);
    const auto routine = for_precision<T>(cublasSgemm_64, cublasDgemm_64, cublasCgemm_64, cublasZgemm_64);
    const auto scale = std::bit_cast<Cublas<T>>(alpha);
    const auto scale_of_c = std::bit_cast<Cublas<T>>(beta);
    check_cublas(routine(cuda(stream).cublas(), reading(a), reading(b), c.rows, c.columns, a.block.columns,
                         &scale, for_cublas(a.block.data), a.block.ld(), for_cublas(b.block.data),
                         b.block.ld(), &scale_of_c, for_cublas(c.data), c.ld()),
                 "multiplying");
  }
};

struct TensorCoreBlas final : HalfBlas {
  void add_product(Stream& stream, const float* scalars, In<Half> a, In<Half> b,
                   Block<float> c) const override {
    const CurrentGpu current(cuda(stream).gpu().index);
    cublasHandle_t handle = cuda(stream).cublas();
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
    const cublasStatus_t status =
        cublasGemmEx_64(handle, reading<Half>(a), reading<Half>(b), c.rows, c.columns, a.columns, scalars,
                        a.data, CUDA_R_16F, a.ld(), b.data, CUDA_R_16F, b.ld(), scalars + 1, c.data,
                        CUDA_R_32F, c.ld(), CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
    check_cublas(status, "multiplying on tensor cores");
  }
};

}  // namespace

void install_blas(DenseKernels& table) {
  install_in_each_precision<CudaBlas>(table);
  install<TensorCoreBlas>(table);
}

}  // namespace felsic::detail::gpu
