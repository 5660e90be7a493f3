#include "core/orderings.hpp"

#include <algorithm>
#include <vector>

#include "core/require.hpp"

namespace felsic::detail {

void check_permutation(std::span<const Index> ordering, Index rows, Index base) {
  require(std::ssize(ordering) == rows, "ordering has {} elements, and must have one for each of A's {} rows",
          ordering.size(), rows);
  std::vector<bool> is_listed(rows, false);
  for (Index k = 0; k < rows; ++k) {
    const Index row = ordering[k];
    if (row < base || row - base >= rows) {
      throw Error(ErrorCode::invalid_argument, text("ordering[{}] is {}, and must be from {} to {}", k + base,
                                                    row, base, rows - 1 + base));
    }
    if (is_listed[row - base]) {
      const Index earlier = std::ranges::find(ordering, row) - ordering.begin();
      throw Error(ErrorCode::invalid_argument,
                  text("ordering[{}] is {}, and so is ordering[{}]; a permutation lists each row once",
                       k + base, row, earlier + base));
    }
    is_listed[row - base] = true;
  }
}

}  // namespace felsic::detail
