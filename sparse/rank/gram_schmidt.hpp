// Gram-Schmidt for a few long vectors on the host. A vector is measured by its first `counted` elements, and
// the rest are carried along. So if the first part is a linear function of the rest, it remains so.
#pragma once

#include <span>
#include <vector>

#include "core/block.hpp"

namespace felsic::detail::gram_schmidt {

/// xᴴ y.
template <class T>
T dot(const T* x, const T* y, Index count) {
  T sum(0);
  for (Index i = 0; i < count; ++i) sum += conjugate(x[i]) * y[i];
  return sum;
}

/// y -= multiple · x.
template <class T>
void subtract(const std::vector<T>& x, T multiple, T* y) {
  for (std::size_t i = 0; i < x.size(); ++i) y[i] -= x[i] * multiple;
}

/// The 2-norm, without overflow or underflow in the squares.
template <class T>
double length_of(const T* x, Index count) {
  double largest = 0;
  for (Index i = 0; i < count; ++i) largest = worse(largest, taxicab(x[i]));
  if (largest < std::numeric_limits<double>::min() || !std::isfinite(largest)) return largest;
  const double scale = 1 / largest;
  double squares = 0;
  for (Index i = 0; i < count; ++i) squares += squared_modulus(x[i] * scale);
  return largest * std::sqrt(squares);
}

/// Removes from v its parts along an orthonormal basis. The second pass removes the first one's errors.
template <class T>
void orthogonalize(std::vector<T>& v, const std::vector<std::vector<T>>& basis, Index counted) {
  for (int pass = 0; pass < 2; ++pass) {
    for (const std::vector<T>& q : basis) subtract(q, dot(q.data(), v.data(), counted), v.data());
  }
}

/// Returns the length that v had. It is left as it is if that is zero.
template <class T>
double normalize(std::vector<T>& v, Index counted) {
  const double length = length_of(v.data(), counted);
  if (length == 0) return 0;
  const double scale = 1 / length;
  for (T& element : v) element = element * scale;
  return length;
}

/// Adds v's direction to the basis. Returns false if it has none of its own, or if that is out of range.
template <class T>
bool extend(std::vector<std::vector<T>>& basis, std::vector<T> v, Index counted) {
  orthogonalize(v, basis, counted);
  const double length = normalize(v, counted);
  basis.push_back(std::move(v));
  return std::isnormal(length);
}

}  // namespace felsic::detail::gram_schmidt
