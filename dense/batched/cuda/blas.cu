#include "dense/batched/cuda/install.hpp"
#include "dense/batched/cuda/mixed_products.cuh"
#include "dense/batched/cuda/team.cuh"
#include "dense/cuda/cublas.hpp"

namespace felsic::detail::gpu {
namespace batch_blas {

constexpr int threads = 128;

/// Batched B = T⁻¹ B. A group of `Lanes` lanes solves for one column of one B. The groups of a matrix are
/// adjacent, so they share its triangle in the cache.
template <class T, int Lanes>
__global__ void __launch_bounds__(threads) solve_columns(Triangles<T> t, Stack<T> b) {
  const Index own = (Index{blockIdx.x} * threads + threadIdx.x) / Lanes;
  const Index column = smaller(own, b.count * b.columns() - 1);
  const Index k = column / b.columns();
  const Block<T> x = b.fitted(k);
  const Index j = column - k * b.columns();
  if (x.rows > 0 && j < x.columns) substitute<Lanes>(t.of_order(k, x.rows), x.column(j), column == own);
}

/// Writes the arrays of pointers to A, B and C that cuBLAS's batched routines take, with a thread for each
/// matrix.
template <class T>
__global__ void __launch_bounds__(threads)
    list_starts(std::array<Stack<const T>, 3> stacks, const T** starts) {
  const Index k = Index{blockIdx.x} * threads + threadIdx.x;
  const Index count = stacks[0].count;
#pragma unroll
  for (int which = 0; which < 3; ++which) {
    if (k < count) starts[which * count + k] = stacks[which].start(k);
  }
}

template <class T>
struct CudaBatchBlas final : BatchBlas<T> {
  void gemm(Stream& stream, T alpha, Operands<T> a, Operands<T> b, T beta, Stack<T> c) const override {
    if (a.stack.is_mixed() || b.stack.is_mixed() || c.is_mixed())
      return mixed_products::multiply(stream, alpha, a, b, beta, c);
    const bool by_gemv = suits_gemv(a.shape(), b.shape());
    if (!by_gemv && c.shape.by_rows())
      return gemm(stream, alpha, b.transposed(), a.transposed(), beta, c.transposed());
    const Index count = c.count;
    void* memory = cuda(stream).scratch(3 * count * sizeof(T*));
    launch(stream, {divide_up(count, threads), threads}, list_starts<T>,
           std::array<Stack<const T>, 3>{a.stack, b.stack, c}, static_cast<const T**>(memory));
    auto* const* starts = static_cast<Cublas<T>**>(memory);
    const Block<const T> left = a.stack.shape;
    const Block<const T> right = b.stack.shape;
    if (by_gemv) {
      const Block<const T> stored = left.by_rows() ? left.transposed() : left;
      return call_cublas(stream,
                         for_precision<T>(cublasSgemvBatched_64, cublasDgemvBatched_64, cublasCgemvBatched_64,
                                          cublasZgemvBatched_64),
                         reading(a.shape()), stored.rows, stored.columns, ByAddress(alpha), starts,
                         stored.ld(), starts + count, right.row_step, ByAddress(beta), starts + 2 * count,
                         c.shape.row_step, count);
    }
    call_cublas(stream,
                for_precision<T>(cublasSgemmBatched_64, cublasDgemmBatched_64, cublasCgemmBatched_64,
                                 cublasZgemmBatched_64),
                reading(a.shape()), reading(b.shape()), c.rows(), c.columns(), left.columns, ByAddress(alpha),
                starts, left.ld(), starts + count, right.ld(), ByAddress(beta), starts + 2 * count,
                c.shape.ld(), count);
  }

  void solve(Stream& stream, Triangles<T> t, Stack<T> b) const override {
    with_team_for(rows_for_team(b), [&]<int Lanes>(Team<Lanes>) {
      launch(stream, {divide_up(b.count * b.columns() * Lanes, threads), threads}, solve_columns<T, Lanes>, t,
             b);
    });
  }
};

}  // namespace batch_blas

void install_batch_blas(BatchKernels& table) { install_in_each_precision<batch_blas::CudaBatchBlas>(table); }

}  // namespace felsic::detail::gpu
