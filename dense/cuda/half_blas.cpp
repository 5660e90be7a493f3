// Products of FP16 operands on tensor cores. cuBLAS has hundreds of kernels for them, and takes about 6 ms to
// load each one that it chooses. So where shapes are many, each class of shapes uses the kernel of a typical
// one.
#include <cublasLt.h>

#include <map>
#include <mutex>
#include <optional>
#include <tuple>

#include "dense/cuda/cublas.hpp"
#include "dense/cuda/install.hpp"

namespace felsic::detail::gpu {
namespace {

/// cuBLAS's fast kernels need sizes and leading dimensions that are multiples of this.
constexpr Index alignment = 8;

/// C += A B as cuBLASLt describes it. A and B are read as `reading` says, and C is stored by columns.
class LtProduct {
 public:
  LtProduct(In<Half> a, In<Half> b, Block<float> c, int multiprocessors) {
    cublasLtMatmulDescInit(&product_, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    set(CUBLASLT_MATMUL_DESC_TRANSA, reading<Half>(a));
    set(CUBLASLT_MATMUL_DESC_TRANSB, reading<Half>(b));
    set(CUBLASLT_MATMUL_DESC_POINTER_MODE, CUBLASLT_POINTER_MODE_DEVICE);
    set(CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET, multiprocessors);
    lay_out(a_, CUDA_R_16F, a);
    lay_out(b_, CUDA_R_16F, b);
    lay_out(c_, CUDA_R_32F, c);
  }

  /// The kernel that cuBLAS would choose if it had no workspace, and operands were aligned to 16 bytes.
  std::optional<cublasLtMatmulAlgo_t> best_kernel(cublasLtHandle_t handle) {
    cublasLtMatmulPreferenceOpaque_t preference;
    cublasLtMatmulPreferenceInit(&preference);
    constexpr std::uint32_t bytes = alignment * sizeof(Half);
    for (const auto operand :
         {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
          CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES})
      cublasLtMatmulPreferenceSetAttribute(&preference, operand, &bytes, sizeof(bytes));
    cublasLtMatmulHeuristicResult_t best;
    int found = 0;
    cublasLtMatmulAlgoGetHeuristic(handle, &product_, &a_, &b_, &c_, &c_, &preference, 1, &best, &found);
    return found == 1 ? std::optional(best.algo) : std::nullopt;
  }

  cublasStatus_t run(cublasLtHandle_t handle, cudaStream_t stream, const cublasLtMatmulAlgo_t& kernel,
                     const float* scalars, const Half* a, const Half* b, float* c) {
    return cublasLtMatmul(handle, &product_, scalars, a, &a_, b, &b_, scalars + 1, c, &c_, c, &c_, &kernel,
                          nullptr, 0, stream);
  }

 private:
  void set(cublasLtMatmulDescAttributes_t attribute, std::int32_t value) {
    cublasLtMatmulDescSetAttribute(&product_, attribute, &value, sizeof(value));
  }

  template <class T>
  static void lay_out(cublasLtMatrixLayoutOpaque_t& layout, cudaDataType type, Block<T> block) {
    const Block<T> stored = block.by_rows() ? block.transposed() : block;
    cublasLtMatrixLayoutInit(&layout, type, stored.rows, stored.columns, stored.ld());
  }

  cublasLtMatmulDescOpaque_t product_{};
  cublasLtMatrixLayoutOpaque_t a_{};
  cublasLtMatrixLayoutOpaque_t b_{};
  cublasLtMatrixLayoutOpaque_t c_{};
};

template <class T>
bool is_aligned(Block<T> block) {
  return (block.rows | block.columns | block.ld()) % alignment == 0 &&
         reinterpret_cast<std::uintptr_t>(block.data) % (alignment * sizeof(Half)) == 0;
}

/// The kernel of a square product, small or large as C is, whose operands are stored as A and B are.
std::optional<cublasLtMatmulAlgo_t> typical_kernel(cublasLtHandle_t handle, int gpu, int multiprocessors,
                                                   In<Half> a, In<Half> b) {
  constexpr Index small_order = 1024;
  constexpr Index large_order = 8192;
  constexpr Index depth = 2048;
  // The large kernel's tiles fill a GPU from about this many elements of C.
  constexpr Index large_from = Index{1} << 22;
  const Index order = a.rows * b.columns < large_from ? small_order : large_order;
  static std::mutex mutex;
  static std::map<std::tuple<int, int, bool, bool, Index>, std::optional<cublasLtMatmulAlgo_t>> kernels;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = kernels.try_emplace({gpu, multiprocessors, a.by_rows(), b.by_rows(), order});
  if (is_new) {
    const auto like = [](In<Half> model, Index rows, Index columns) {
      return model.by_rows() ? column_major(model.data, columns, rows, columns).transposed()
                             : column_major(model.data, rows, columns, rows);
    };
    entry->second = LtProduct(like(a, order, depth), like(b, depth, order),
                              column_major<float>(nullptr, order, order, order), multiprocessors)
                        .best_kernel(handle);
  }
  return entry->second;
}

/// Returns false, with nothing done, if the typical kernel cannot take these operands.
bool add_by_typical_kernel(CudaStream& stream, const float* scalars, In<Half> a, In<Half> b, Block<float> c) {
  if (!is_aligned(a) || !is_aligned(b) || !is_aligned(c)) return false;
  int multiprocessors = 0;
  cudaStream_t native = nullptr;
  cublasGetSmCountTarget(stream.cublas(), &multiprocessors);
  cublasGetStream(stream.cublas(), &native);
  // A cuBLAS handle serves as a cuBLASLt handle too.
  auto* handle = reinterpret_cast<cublasLtHandle_t>(stream.cublas());
  const auto kernel = typical_kernel(handle, stream.gpu().index, multiprocessors, a, b);
  if (!kernel) return false;
  const cublasStatus_t status =
      LtProduct(a, b, c, multiprocessors).run(handle, native, *kernel, scalars, a.data, b.data, c.data);
  if (status == CUBLAS_STATUS_NOT_SUPPORTED) return false;
  check_cublas(status, "multiplying on tensor cores");
  return true;
}

void add_by_best_kernel(CudaStream& stream, const float* scalars, In<Half> a, In<Half> b, Block<float> c) {
  cublasHandle_t handle = stream.cublas();
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  const cublasStatus_t status =
      cublasGemmEx_64(handle, reading<Half>(a), reading<Half>(b), c.rows, c.columns, a.columns, scalars,
                      a.data, CUDA_R_16F, a.ld(), b.data, CUDA_R_16F, b.ld(), scalars + 1, c.data, CUDA_R_32F,
                      c.ld(), CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
  check_cublas(status, "multiplying on tensor cores");
}

struct TensorCoreBlas final : HalfBlas {
  void add_product(Stream& stream, const float* scalars, In<Half> a, In<Half> b, Block<float> c,
                   Shapes shapes) const override {
    const CurrentGpu current(cuda(stream).gpu().index);
    // Ragged edges get calls of their own.
    const auto cut = [](Index size) { return Blocks(size, larger(alignment, size / alignment * alignment)); };
    for (const Range rows : cut(c.rows)) {
      for (const Range columns : cut(c.columns)) {
        const In<Half> left = a.rows_in(rows);
        const In<Half> right = b.columns_in(columns);
        if (shapes == Shapes::few ||
            !add_by_typical_kernel(cuda(stream), scalars, left, right, c(rows, columns)))
          add_by_best_kernel(cuda(stream), scalars, left, right, c(rows, columns));
      }
    }
  }
};

}  // namespace

void install_half_blas(DenseKernels& table) { install<TensorCoreBlas>(table); }

}  // namespace felsic::detail::gpu
