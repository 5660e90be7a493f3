// det(A) = det(F) det(I - M), where M = I - F⁻¹ A is the iteration matrix of refinement.
//
// Stable factors can still lose a small eigenvalue: a sparse order may add a KKT matrix's regularization to
// terms that are 10¹⁶ times as large. M is then far from zero in that direction, which the process of Arnoldi
// (1951) finds at once, with products by A in double-double. Its Hessenberg matrix H stands for M.
#include "mixed/solver/determinant_correction.hpp"

#include "dense/host/small.hpp"
#include "sparse/krylov/vector_ops.hpp"

namespace felsic::detail {
namespace {

/// Each direction costs a solve. A matrix has one for each redundant constraint.
constexpr Index most = 12;
/// A smaller part of M changes only the digits of the logarithm that rounding does.
constexpr double negligible = 0x1p-36;
/// If the last step leaves more than this, H may be further from M than zero is.
constexpr double unresolved = 0x1p-4;
/// Two estimates must agree to this share of the correction.
constexpr double agreement = 0x1p-7;

/// det(I - H). It overwrites H.
template <class T>
PivotSummary<T> determinant_of_complement(Block<T> h) {
  for (Index j = 0; j < h.columns; ++j) {
    for (Index i = 0; i < h.rows; ++i) h(i, j) = T(i == j ? 1 : 0) - h(i, j);
  }
  std::vector<int> swaps(h.rows);
  int first_zero = 0;
  host::factor_small_lu(h, {swaps.data(), 0, &first_zero});
  PivotList<T> pivots;
  for (Index i = 0; i < h.rows; ++i) {
    pivots.values.push_back(h(i, i));
    pivots.odd_permutation ^= swaps[i] != i;
  }
  return summarize(pivots);
}

/// From the random vector of one `draw`. Empty if M is negligible, or was not resolved.
template <class T>
std::optional<PivotSummary<T>> estimate(Workspace<T>& work, Factorization<T>& factors, Index draw) {
  const Block<T> image = work.vectors().r.column(0);
  work.fill_random(image, draw);
  VectorOps<T> ops(work.stream(), image.rows);
  const std::vector<T*> basis = ops.zeros(most + 1);
  const auto column = [&](Index k) { return column_at(basis[k], image.rows); };
  std::vector<T> elements(most * most, T(0));
  const Block<T> h = column_major(elements.data(), most, most, most);

  factors.solve(Op::none, image, column(0));
  double length = std::sqrt(ops.sum(basis[0], basis[0]).squares);
  Index steps = 0;
  while (steps < most && std::isnormal(length) && (steps == 0 || length > negligible)) {
    const Index k = steps++;
    if (k > 0) h(k, k - 1) = T(length);
    ops.combine(basis[k], {{1 / length, basis[k]}});
    work.multiply(column(k), image);
    factors.solve(Op::none, image, column(k + 1));
    ops.add(basis[k + 1], {1, basis[k]});
    for (Index i = 0; i <= k; ++i) {
      h(i, k) = ops.sum(basis[i], basis[k + 1]).dot;
      length = std::sqrt(ops.add(basis[k + 1], {-h(i, k), basis[i]}).squares);
    }
  }
  const bool is_negligible = steps == 1 && modulus(h(0, 0)) <= negligible;
  if (is_negligible || !(length <= unresolved)) return std::nullopt;
  return determinant_of_complement(h({0, steps}, {0, steps}));
}

}  // namespace

// The solves' own rounding errors look like a part of M too. But they differ from one start to another, and
// must not spoil the determinant of factors that are exact, as a triangle's are.
template <class T>
PivotSummary<T> determinant_correction(Workspace<T>& work, Factorization<T>& factors) {
  const auto first = estimate(work, factors, 0);
  const auto second = first ? estimate(work, factors, 1) : std::nullopt;
  if (!second) return {};
  const double size = std::fabs(first->log_modulus) + modulus(first->phase - T(1));
  const double difference =
      std::fabs(first->log_modulus - second->log_modulus) + modulus(first->phase - second->phase);
  return difference <= agreement * smaller(size, 1.0) ? *first : PivotSummary<T>{};
}

#define FELSIC_INSTANTIATE(T) template decltype(determinant_correction<T>) determinant_correction<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
