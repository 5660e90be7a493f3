// The BLAS on a GPU, by cuBLAS. It knows only storage by columns, so a C that is stored by rows is formed as
// Cᵀ = Bᵀ Aᵀ.
#include "dense/cuda/cublas.hpp"
#include "dense/cuda/install.hpp"

namespace felsic::detail::gpu {
namespace {

template <class T, class Gemm>
void multiply(Stream& stream, Gemm gemm, T alpha, Operand<T> a, Operand<T> b, T beta, Block<T> c) {
  if (c.by_rows()) return multiply(stream, gemm, alpha, b.transposed(), a.transposed(), beta, c.transposed());
  call_cublas(stream, gemm, reading(a), reading(b), c.rows, c.columns, a.block.columns, ByAddress(alpha),
              for_cublas(a.block.data), a.block.ld(), for_cublas(b.block.data), b.block.ld(), ByAddress(beta),
              for_cublas(c.data), c.ld());
}

template <class T>
struct CudaBlas final : Blas<T> {
  void gemm(Stream& stream, T alpha, Operand<T> a, Operand<T> b, T beta, Block<T> c) const override {
    if (c.empty()) return;
    if (suits_gemv(a, b)) {
      const In<T> stored = a.block.by_rows() ? a.block.transposed() : a.block;
      return call_cublas(
          stream, for_precision<T>(cublasSgemv_64, cublasDgemv_64, cublasCgemv_64, cublasZgemv_64),
          reading(a), stored.rows, stored.columns, ByAddress(alpha), for_cublas(stored.data), stored.ld(),
          for_cublas(b.block.data), b.block.row_step, ByAddress(beta), for_cublas(c.data), c.row_step);
    }
    multiply(stream, for_precision<T>(cublasSgemm_64, cublasDgemm_64, cublasCgemm_64, cublasZgemm_64), alpha,
             a, b, beta, c);
  }

  void gemm_by_three(Stream& stream, T alpha, Operand<T> a, Operand<T> b, T beta, Block<T> c) const override {
    multiply(stream, for_precision<T>(cublasSgemm_64, cublasDgemm_64, cublasCgemm3m_64, cublasZgemm3m_64),
             alpha, a, b, beta, c);
  }

  void hemm(Stream& stream, Side side, Uplo uplo, T alpha, In<T> a, In<T> b, T beta,
            Block<T> c) const override {
    call_cublas(stream, for_precision<T>(cublasSsymm_64, cublasDsymm_64, cublasChemm_64, cublasZhemm_64),
                cublas(side), cublas(uplo), c.rows, c.columns, ByAddress(alpha), for_cublas(a.data), a.ld(),
                for_cublas(b.data), b.ld(), ByAddress(beta), for_cublas(c.data), c.ld());
  }

  void herk(Stream& stream, Uplo uplo, Op op, Real<T> alpha, In<T> a, Real<T> beta,
            Block<T> c) const override {
    call_cublas(stream, for_precision<T>(cublasSsyrk_64, cublasDsyrk_64, cublasCherk_64, cublasZherk_64),
                cublas(uplo), cublas<T>(op), c.rows, op == Op::none ? a.columns : a.rows, &alpha,
                for_cublas(a.data), a.ld(), &beta, for_cublas(c.data), c.ld());
  }

  void her2k(Stream& stream, Uplo uplo, Op op, T alpha, In<T> a, In<T> b, Real<T> beta,
             Block<T> c) const override {
    call_cublas(stream, for_precision<T>(cublasSsyr2k_64, cublasDsyr2k_64, cublasCher2k_64, cublasZher2k_64),
                cublas(uplo), cublas<T>(op), c.rows, op == Op::none ? a.columns : a.rows, ByAddress(alpha),
                for_cublas(a.data), a.ld(), for_cublas(b.data), b.ld(), &beta, for_cublas(c.data), c.ld());
  }

  void trmm(Stream& stream, Side side, Uplo uplo, Op op, Diag diag, T alpha, In<T> a,
            Block<T> b) const override {
    call_cublas(stream, for_precision<T>(cublasStrmm_64, cublasDtrmm_64, cublasCtrmm_64, cublasZtrmm_64),
                cublas(side), cublas(uplo), cublas<T>(op), cublas(diag), b.rows, b.columns, ByAddress(alpha),
                for_cublas(a.data), a.ld(), for_cublas(b.data), b.ld(), for_cublas(b.data), b.ld());
  }

  void hemv(Stream& stream, Uplo uplo, T alpha, In<T> a, In<T> x, T beta, Block<T> y) const override {
    call_cublas(stream, for_precision<T>(cublasSsymv_64, cublasDsymv_64, cublasChemv_64, cublasZhemv_64),
                cublas(uplo), a.rows, ByAddress(alpha), for_cublas(a.data), a.ld(), for_cublas(x.data),
                x.row_step, ByAddress(beta), for_cublas(y.data), y.row_step);
  }

  void trmv(Stream& stream, Uplo uplo, Op op, Diag diag, In<T> a, Block<T> x) const override {
    call_cublas(stream, for_precision<T>(cublasStrmv_64, cublasDtrmv_64, cublasCtrmv_64, cublasZtrmv_64),
                cublas(uplo), cublas<T>(op), cublas(diag), a.rows, for_cublas(a.data), a.ld(),
                for_cublas(x.data), x.row_step);
  }
};

}  // namespace

void install_blas(DenseKernels& table) {
  install_in_each_precision<CudaBlas>(table);
  install_half_blas(table);
}

}  // namespace felsic::detail::gpu
