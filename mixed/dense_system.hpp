#pragma once

#include "dense/equilibration.hpp"
#include "dense/residual.hpp"
#include "mixed/factors.hpp"

namespace felsic::detail {

template <class T>
class DenseSystem final : public System<T> {
 public:
  explicit DenseSystem(Stream& stream) : stream_(&stream), equilibration_(stream), by_products_(stream) {}

  /// Borrows A. Throws if it holds NaN or infinity.
  void analyse(In<T> a) { equilibration_.equilibrate(a); }

  [[nodiscard]] Index order() const override { return equilibration_.matrix().block.rows; }
  [[nodiscard]] Scales scales() const override;
  std::optional<Breakdown> factor(FactorPrecision precision) override;
  void residual(bool transposed, const ResidualBlocks<T>& blocks, bool exact) override;
  void correct(bool transposed, In<T> r, Block<T> dx) override { factors_->solve(transposed, r, dx); }

 private:
  Stream* stream_;
  Equilibration<T> equilibration_;
  ProductResidual<T> by_products_;
  std::unique_ptr<Factors<T>> factors_;
  FactorPrecision precision_{};
};

}  // namespace felsic::detail
