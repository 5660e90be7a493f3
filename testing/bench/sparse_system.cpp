#include "testing/bench/sparse_system.hpp"

#include <algorithm>
#include <cmath>

#include "core/host/parallel.hpp"
#include "core/number.hpp"
#include "core/require.hpp"
#include "felsic/io.hpp"
#include "matrices/generators/generators.hpp"
#include "testing/bench/sparse_matrices.hpp"

namespace felsic::bench {
namespace {

template <class T>
using Long = std::conditional_t<std::floating_point<T>, long double, std::complex<long double>>;

template <class T>
struct RowProduct {
  Long<T> sum = 0;
  long double magnitude = 0;
};

/// `judge(i, row i of A times x)` for each row.
template <class T, class Judge>
Vector<double> judge_rows(const Csr<T>& a, View<const T> x, const Judge& judge) {
  Vector<double> verdicts(a.rows());
  detail::parallel_for(a.rows(), 1 + a.entries() / a.rows(), [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      RowProduct<T> product;
      for (Index k = a.offsets()[i]; k < a.offsets()[i + 1]; ++k) {
        const Long<T> term = Long<T>(a.values()[k]) * Long<T>(x[a.indices()[k]]);
        product.sum += term;
        product.magnitude += std::abs(term);
      }
      verdicts[i] = static_cast<double>(judge(i, product));
    }
  });
  return verdicts;
}

double largest(View<const double> v) {
  double result = 0;
  for (Index i = 0; i < v.rows(); ++i) result = detail::worse(result, v[i]);
  return result;
}

template <class T>
double norm(View<const T> v) {
  long double squares = 0;
  for (Index i = 0; i < v.rows(); ++i) squares += std::norm(Long<T>(v[i]));
  return static_cast<double>(std::sqrt(squares));
}

template <class T>
Csr<T> matrix_for(const Settings& settings, const std::string& kind, Index side) {
  if (!settings.file.empty()) return read_sparse<T>(settings.file);
  if constexpr (std::floating_point<T>)
    return sparse_matrix(kind, side, settings.seed);
  else
    return complex_sparse_matrix(kind, side);
}

}  // namespace

template <DoubleScalar T>
SparseSystemOf<T>::SparseSystemOf(const Settings& settings, const std::string& kind, Index side)
    : kind_(settings.file.empty() ? kind : settings.file),
      check_(settings.check),
      host_a_(matrix_for<T>(settings, kind, side)),
      host_b_(Matrix<T>::uninitialized(host_a_.rows(), 1)),
      a_(settings.device.is_gpu() ? host_a_.to(settings.device) : host_a_) {
  detail::fill_uniform<T>(host_b_, settings.seed + 1);
  b_ = host_b_.to(settings.device);
}

template <DoubleScalar T>
Matrix<T> SparseSystemOf<T>::inverse_diagonal() const {
  const Vector<T> inverse(host_a_.rows());
  for (Index i = 0; i < host_a_.rows(); ++i) {
    for (Index k = host_a_.offsets()[i]; k < host_a_.offsets()[i + 1]; ++k) {
      if (host_a_.indices()[k] == i) inverse[i] = T(1) / host_a_.values()[k];
    }
  }
  return inverse.to(b_.memory_location());
}

template <DoubleScalar T>
Comparison SparseSystemOf<T>::comparison() const {
  return {.problem = detail::text("{}, {} rows, {} entries", kind_, a_.rows(), a_.entries()),
          .input_bytes = a_.entries() * (sizeof(T) + sizeof(int)) + a_.offsets().size() * sizeof(int)};
}

template <DoubleScalar T>
std::optional<double> SparseSystemOf<T>::relative_residual(View<const T> x) const {
  if (!check_) return std::nullopt;
  const auto residual = [&](Index i, RowProduct<T> product) {
    return std::abs(Long<T>(host_b_[i]) - product.sum);
  };
  return norm<double>(judge_rows<T>(host_a_, x.to(Device::cpu()), residual)) / norm<T>(host_b_);
}

template <DoubleScalar T>
std::optional<double> SparseSystemOf<T>::product_error(View<const T> y) const {
  if (!check_) return std::nullopt;
  const Matrix<T> host_y = y.to(Device::cpu());
  return largest(judge_rows<T>(host_a_, host_b_, [&](Index i, RowProduct<T> product) {
    return std::abs(Long<T>(host_y[i]) - product.sum) / product.magnitude;
  }));
}

template <DoubleScalar T>
std::optional<double> SparseSystemOf<T>::backward_error(View<const T> x) const {
  if (!check_) return std::nullopt;
  return largest(judge_rows<T>(host_a_, x.to(Device::cpu()), [&](Index i, RowProduct<T> product) {
    return std::abs(Long<T>(host_b_[i]) - product.sum) / (product.magnitude + std::abs(host_b_[i]));
  }));
}

template class SparseSystemOf<double>;
template class SparseSystemOf<std::complex<double>>;

}  // namespace felsic::bench
