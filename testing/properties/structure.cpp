#include "testing/properties/structure.hpp"

#include <vector>

namespace felsic::test {
namespace {

std::vector<Index> draw_order(Dice& dice, Index n, bool shuffled) {
  std::vector<Index> order(n);
  for (Index k = 0; k < n; ++k) std::swap(order[k] = k, order[shuffled ? dice.from(0, k) : k]);
  return order;
}

/// The last column of each row's diagonal block.
std::vector<Index> draw_block_ends(Dice& dice, Index n, Index largest) {
  std::vector<Index> ends;
  while (std::ssize(ends) < n) {
    const Index size = dice.from(1, largest);
    ends.insert(ends.end(), size, std::ssize(ends) + size - 1);
  }
  return ends;
}

}  // namespace

void impose_structure(Dice& dice, View<Z> a, bool general, Problem& problem) {
  using Kind = std::string_view;
  const Index n = a.rows();
  if (n == 0) return;
  const Kind kind = dice.noted("structure", dice.one_of<Kind>({"banded", "triangular", "block triangular"}));
  const bool banded = kind == "banded";
  const Index lower = banded ? dice.one_of({0, 1, 1, 2, 5}) : n;
  const Index upper = banded ? dice.one_of({0, 1, 1, 2, 5}) : n;
  const std::vector<Index> ends =
      draw_block_ends(dice, n, kind == "triangular" ? 1 : dice.one_of<Index>({2, 5, n}));
  const double density = dice.one_of({1.0, 0.7, banded ? 1 : 2 / static_cast<double>(n)});
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < n; ++j) {
      const bool is_inside = banded ? -lower <= j - i && j - i <= upper : j <= ends[i];
      if (i != j && !(is_inside && dice.chance(density))) a(i, j) = 0;
    }
  }

  const Kind permuted =
      dice.noted("permuted", banded ? "no" : dice.one_of<Kind>({"no", "alike", general ? "apart" : "alike"}));
  const std::vector<Index> rows = draw_order(dice, n, permuted != "no");
  const std::vector<Index> columns = permuted == "apart" ? draw_order(dice, n, true) : rows;
  const Matrix<Z> plain = a.to(Device::cpu());
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < n; ++j) a(i, j) = plain(rows[i], columns[j]);
  }
  problem.singular = false;
}

}  // namespace felsic::test
