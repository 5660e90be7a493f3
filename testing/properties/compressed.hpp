#pragma once

#include <vector>

#include "felsic/sparse.hpp"

namespace felsic::test {

/// Of A's nonzeros, and of its diagonal's zeros too if they are to be `explicit_zeros`.
template <Scalar T>
Csr<T> compressed(View<const T> a, bool explicit_zeros = false) {
  std::vector<int> offsets{0};
  std::vector<int> indices;
  std::vector<T> values;
  for (int i = 0; i < a.rows(); ++i) {
    for (int j = 0; j < a.columns(); ++j) {
      if (a(i, j) == T(0) && !(explicit_zeros && i == j)) continue;
      indices.push_back(j);
      values.push_back(a(i, j));
    }
    offsets.push_back(std::ssize(indices));
  }
  return Csr<T>(a.rows(), a.columns(), {offsets.data(), std::ssize(offsets)},
                {indices.data(), std::ssize(indices)}, {values.data(), std::ssize(values)})
      .to(Device::cpu());
}

}  // namespace felsic::test
