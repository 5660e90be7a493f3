#pragma once

#include "dense/equilibration.hpp"
#include "dense/residual.hpp"
#include "mixed/factorization/dense.hpp"
#include "mixed/refinement/system.hpp"

namespace felsic::detail {

/// What the systems of a dense matrix share.
template <class T>
class DenseSystem : public System<T> {
 public:
  explicit DenseSystem(Stream& stream) : stream_(&stream), equilibration_(stream), by_gemm_(stream) {}

  /// Borrows A, and scales it for the first attempt. Throws if it holds NaN or infinity.
  virtual void load(In<T> a) = 0;

 protected:
  [[nodiscard]] Stream& stream() const { return *stream_; }
  [[nodiscard]] const ScaledMatrix<T>& matrix() const { return equilibration_.matrix(); }

  /// The residuals with the scaled matrix itself, or with its transpose.
  void subtract_product(Op op, const ResidualBlocks<T>& blocks, ResidualKind kind) {
    const ScaledMatrix<T> a = op == Op::none ? matrix() : matrix().transposed();
    switch (kind) {
      case ResidualKind::gemm: return by_gemm_.compute(a, blocks);
      case ResidualKind::double_double:
        return kernels<ExactResidual<T>>(stream()).compute(stream(), a, blocks);
    }
  }

  Stream* stream_;
  Equilibration<T> equilibration_;
  FactorizationSlot<T> slot_;

 private:
  ProductResidual<T> by_gemm_;
};

/// For LU or Cholesky, or with `Method::automatic` for whichever suits each matrix.
template <class T>
std::unique_ptr<DenseSystem<T>> make_dense_square_system(Stream& stream, Method method, Foresight foresight);
/// For least squares and least norm, by QR.
template <class T>
std::unique_ptr<DenseSystem<T>> make_dense_augmented_system(Stream& stream,
                                                            std::optional<double> rcond = std::nullopt);

}  // namespace felsic::detail
