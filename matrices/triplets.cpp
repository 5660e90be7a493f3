#include "matrices/triplets.hpp"

#include <algorithm>

#include "core/require.hpp"
#include "core/room.hpp"

namespace felsic::detail {

std::string sum_overflows(Index i, Index j) {
  return text("the sum of the entries at ({}, {}) overflows", i + 1, j + 1);
}

template <Scalar T>
Matrix<T> to_dense(const Triplets<T>& a) {
  Matrix<T> dense(a.rows, a.columns);
  for (const auto& [i, j, value] : a.entries) {
    T& sum = dense(i, j);
    sum = sum == T{} ? value : sum + value;  // 0 + -0 would lose the sign
    if (!has_finite_parts(sum)) throw Error(ErrorCode::invalid_argument, sum_overflows(i, j));
    if (a.symmetry != Symmetry::general && i != j) dense(j, i) = mirrored(a.symmetry, sum);
  }
  return dense;
}

template <Scalar T>
Triplets<T> to_triplets(View<const T> a, Symmetry symmetry) {
  require(std::max(a.rows(), a.columns()) <= max_dimension, "a {} x {} matrix is too large for triplets",
          a.rows(), a.columns());
  const auto for_each_nonzero = [&](auto visit) {
    for (Index j = 0; j < a.columns() && a.rows() > 0; ++j) {
      for (Index i = first_stored_row(symmetry, j); i < a.rows(); ++i) {
        if (a(i, j) != T{}) visit(static_cast<std::int32_t>(i), static_cast<std::int32_t>(j));
      }
    }
  };
  Index count = 0;
  for_each_nonzero([&](std::int32_t, std::int32_t) { ++count; });
  Triplets<T> result{.rows = a.rows(), .columns = a.columns(), .symmetry = symmetry};
  reserve_entries(result.entries, count);
  for_each_nonzero([&](std::int32_t i, std::int32_t j) { result.entries.push_back({i, j, a(i, j)}); });
  return result;
}

#define FELSIC_INSTANTIATE_TRIPLETS(T)             \
  template Matrix<T> to_dense(const Triplets<T>&); \
  template Triplets<T> to_triplets(View<const T>, Symmetry);
FELSIC_EACH_SCALAR(FELSIC_INSTANTIATE_TRIPLETS)

}  // namespace felsic::detail
