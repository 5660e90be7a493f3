#pragma once

#include <vector>

#include "sparse/kernels.hpp"

namespace felsic::detail::amg {

template <class T>
struct CoarsestInverse {
  /// A generalized inverse, stored by rows. It leaves out the pivots that are null, and for a Hermitian
  /// matrix the negative ones too, so that it is then positive semidefinite.
  std::vector<T> elements;
  /// Of a Hermitian matrix, and at most `most_width`.
  std::vector<std::vector<T>> null_vectors;
};

/// Of a small matrix, on the host.
template <class T>
CoarsestInverse<T> invert_coarsest(Stream& stream, const SparseRows<T>& a, bool is_hermitian);

}  // namespace felsic::detail::amg
