#include "sparse/precond/amg/coarsest.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/buffer.hpp"
#include "sparse/precond/amg/constants.hpp"

namespace felsic::detail::amg {
namespace {

/// Gauss-Jordan elimination in place, with the largest diagonal entry as each pivot. Returns the indices that
/// gave none.
template <class T>
std::vector<Index> eliminate(Block<T> m, bool is_hermitian) {
  const Index n = m.rows;
  std::vector<Index> left(n);
  std::iota(left.begin(), left.end(), 0);
  const auto size_of = [&](Index i) { return is_hermitian ? real_part(m(i, i)) : modulus(m(i, i)); };
  while (!left.empty()) {
    const auto best = std::ranges::max_element(left, {}, size_of);
    const Index k = *best;
    if (!(size_of(k) > null_size)) break;
    left.erase(best);
    const T inverse = reciprocal(std::exchange(m(k, k), T(1)));
    T* pivot_row = &m(k, 0);
    for (Index j = 0; j < n; ++j) pivot_row[j] = pivot_row[j] * inverse;
    for (Index i = 0; i < n; ++i) {
      if (i == k || m(i, k) == T(0)) continue;
      const T factor = std::exchange(m(i, k), T(0));
      T* row = &m(i, 0);
      for (Index j = 0; j < n; ++j) row[j] -= factor * pivot_row[j];
    }
  }
  return left;
}

/// Elimination leaves each null vector, but for its own element, in the column of its pivot.
template <class T>
std::vector<std::vector<T>> null_vectors(Block<const T> m, const std::vector<Index>& left) {
  std::vector<std::vector<T>> found;
  for (const Index k : left) {
    std::vector<T> z(m.rows);
    for (Index i = 0; i < m.rows; ++i) z[i] = m(i, k);
    for (const Index i : left) z[i] = 0;
    z[k] = -1;
    if (modulus(m(k, k)) <= null_size) found.push_back(std::move(z));
  }
  // A zero row may only be that of a dropped candidate, so the fuller vectors come first.
  std::ranges::stable_sort(found, {}, [](const std::vector<T>& z) { return std::ranges::count(z, T(0)); });
  found.resize(smaller<std::size_t>(found.size(), most_width));
  return found;
}

}  // namespace

template <class T>
CoarsestInverse<T> invert_coarsest(Stream& stream, const SparseRows<T>& a, bool is_hermitian) {
  const Index n = a.rows;
  const std::vector<int> offsets = download(stream, a.offsets, n + 1);
  const std::vector<int> indices = download(stream, a.indices, a.entries);
  const std::vector<T> values = download(stream, a.values, a.entries);
  std::vector<T> elements(n * n, T(0));
  const Block<T> m = column_major(elements.data(), n, n, n).transposed();
  for (Index i = 0; i < n; ++i) {
    for (int k = offsets[i]; k < offsets[i + 1]; ++k) m(i, indices[k]) = values[k];
  }
  const std::vector<Index> left = eliminate(m, is_hermitian);
  auto null = is_hermitian ? null_vectors<T>(m, left) : std::vector<std::vector<T>>();
  for (const Index k : left) {
    for (Index j = 0; j < n; ++j) m(k, j) = m(j, k) = 0;
  }
  return {std::move(elements), std::move(null)};
}

#define FELSIC_INSTANTIATE(T) template decltype(invert_coarsest<T>) invert_coarsest<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail::amg
