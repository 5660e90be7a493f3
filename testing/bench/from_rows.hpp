#pragma once

#include <utility>

#include "core/host/parallel.hpp"
#include "core/require.hpp"
#include "core/room.hpp"
#include "felsic/sparse.hpp"

namespace felsic::bench {

/// `fill(i, length, indices, values)` writes row i, in rising order of column.
template <class T = double, class Length, class Fill>
Csr<T> from_rows(Index n, const Length& length, const Fill& fill) {
  constexpr Index row_cost = 16;
  Matrix<int> offsets(n + 1, 1);
  detail::parallel_for(n, row_cost, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) offsets[i + 1] = static_cast<int>(length(i));
  });
  Index entries = 0;
  for (Index i = 1; i <= n; ++i) {
    entries += offsets[i];
    offsets[i] = static_cast<int>(entries);
  }
  detail::require(entries <= most_entries, "{} entries are more than the limit of {}", entries, most_entries);
  detail::require_room(static_cast<double>(entries) * (sizeof(int) + sizeof(T)), "the matrix");
  auto indices = Matrix<int>::uninitialized(entries, 1);
  auto values = Matrix<T>::uninitialized(entries, 1);
  detail::parallel_for(n, row_cost, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i)
      fill(i, offsets[i + 1] - offsets[i], &indices[offsets[i]], &values[offsets[i]]);
  });
  return {n, n, std::move(offsets), std::move(indices), std::move(values)};
}

}  // namespace felsic::bench
