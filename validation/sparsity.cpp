#include "validation/sparsity.hpp"

#include <algorithm>

namespace felsic::detail::validation {

template <DoubleScalar T>
std::vector<std::string> sparsity(const Entries<T>& a, Index side) {
  const Index height = std::min(side, a.rows());
  const Index width = std::min(side, a.columns());
  std::vector<std::string> cells(height, std::string(width, ' '));
  a.for_each([&](Index i, Index j, Wide<T>) { cells[i * height / a.rows()][j * width / a.columns()] = '#'; });
  return cells;
}

template std::vector<std::string> sparsity(const Entries<double>&, Index);
template std::vector<std::string> sparsity(const Entries<std::complex<double>>&, Index);

}  // namespace felsic::detail::validation
