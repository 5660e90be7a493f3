#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dense/pivot_list.hpp"
#include "sparse/operands.hpp"

namespace felsic::detail::suitesparse {

/// A copy of A's compressed rows with 64-bit indices. SuiteSparse reads them as the compressed columns of Aᵀ,
/// and so factors the transpose.
template <class T>
struct Columns {
  explicit Columns(const SparseRows<T>& a)
      : offsets(a.offsets, a.offsets + a.rows + 1),
        indices(a.indices, a.indices + a.entries),
        values(a.values, a.values + a.entries) {}
  /// With the rows of A in this order.
  Columns(const SparseRows<T>& a, std::span<const int> order) : offsets{0} {
    indices.reserve(a.entries);
    values.reserve(a.entries);
    for (const int i : order) {
      indices.insert(indices.end(), a.indices + a.offsets[i], a.indices + a.offsets[i + 1]);
      values.insert(values.end(), a.values + a.offsets[i], a.values + a.offsets[i + 1]);
      offsets.push_back(std::ssize(indices));
    }
  }

  std::vector<std::int64_t> offsets;
  std::vector<std::int64_t> indices;
  std::vector<T> values;
};

/// Whether a row permutation and a column permutation, as SuiteSparse gives them, are odd together.
inline bool are_odd_together(std::span<const std::int64_t> rows, std::span<const std::int64_t> columns) {
  const auto is_odd = [](std::span<const std::int64_t> order) {
    return is_odd_permutation(std::vector<int>(order.begin(), order.end()));
  };
  return is_odd(rows) != is_odd(columns);
}

/// SuiteSparse takes complex numbers as interleaved real and imaginary parts.
template <class T>
double* as_doubles(T* values) {
  return reinterpret_cast<double*>(values);
}

}  // namespace felsic::detail::suitesparse
