#include "mixed/dense_system.hpp"

namespace felsic::detail {

template <class T>
Scales DenseSystem<T>::scales() const {
  const ScaledMatrix<T> a = equilibration_.matrix();
  return {.row_exponents = a.row_exponents,
          .column_exponents = a.column_exponents,
          .lossy = equilibration_.lossy()};
}

template <class T>
std::optional<Breakdown> DenseSystem<T>::factor(FactorPrecision precision) {
  if (const std::string& line = equilibration_.zero_line(); !line.empty()) {
    return Breakdown{
        .status = Status::singular, .reason = "the matrix is singular: " + line, .conclusive = true};
  }
  if (factors_ == nullptr || precision != precision_) factors_ = make_lu_factors<T>(*stream_, precision);
  precision_ = precision;
  return factors_->factor(equilibration_.matrix());
}

template <class T>
void DenseSystem<T>::residual(bool transposed, const ResidualBlocks<T>& blocks, bool exact) {
  const ScaledMatrix<T> a = transposed ? equilibration_.matrix().transposed() : equilibration_.matrix();
  if (exact)
    kernels<ExactResidual<T>>(*stream_).compute(*stream_, a, blocks);
  else
    by_products_.compute(a, blocks);
}

template class DenseSystem<double>;
template class DenseSystem<Complex<double>>;

}  // namespace felsic::detail
