// The R of a sparse QR that skips dependent columns, M P = Q [R₁₁ R₁₂] (Heath, 1982), by SuiteSparseQR
// (Davis, 2011). Q is not kept.
#include <SuiteSparseQR_C.h>
// SuiteSparse 5 leaves this defined.
#undef Complex

#include <algorithm>

#include "core/host/fork_guard.hpp"
#include "sparse/rank/columns.hpp"
#include "sparse/suitesparse/adapter.hpp"
#include "sparse/suitesparse/cholmod_operand.hpp"
#include "sparse/suitesparse/column_order.hpp"

namespace felsic::detail::suitesparse {
namespace {

/// What SuiteSparseQR allocates for its results.
struct SpqrResults {
  explicit SpqrResults(Index columns) : columns(columns) {}
  SpqrResults(const SpqrResults&) = delete;
  SpqrResults& operator=(const SpqrResults&) = delete;
  ~SpqrResults() {
    cholmod_l_free_sparse(&r, &common);
    cholmod_l_free_sparse(&reflected, &common);
    cholmod_l_free(columns, sizeof(std::int64_t), order, &common);
  }

  Index columns;
  Common common;
  cholmod_sparse* r = nullptr;
  /// Qᴴ times the barred columns.
  cholmod_sparse* reflected = nullptr;
  /// Null for the identity.
  std::int64_t* order = nullptr;
};

/// Calls `visit(row, value)` for the entries of column j.
template <class T, class Visit>
void for_each_in(const cholmod_sparse& a, Index j, const Visit& visit) {
  const auto* offsets = static_cast<const std::int64_t*>(a.p);
  for (std::int64_t k = offsets[j]; k < offsets[j + 1]; ++k)
    visit(static_cast<int>(static_cast<const std::int64_t*>(a.i)[k]), static_cast<const T*>(a.x)[k]);
}

}  // namespace

// The barred columns are right-hand sides to SuiteSparseQR, which returns them times Qᴴ.
template <class T>
SparseTrapezoid<T> factor_trapezoid(const SparseColumns<T>& m, std::span<const int> barred,
                                    double tolerance) {
  SparseColumns<T> allowed{.rows = m.rows};
  SparseColumns<T> others{.rows = m.rows};
  std::vector<int> numbers;
  for (int j = 0; j < m.columns(); ++j) {
    if (std::ranges::count(barred, j) > 0) continue;
    allowed.append(m[j]);
    numbers.push_back(j);
  }
  for (const int j : barred) others.append(m[j]);

  const std::vector<int> given = order_columns_for_qr(allowed.transposed(), tolerance);
  CholmodOperand<T> a(allowed.transposed(), given);
  CholmodOperand<T> b(others.transposed());
  SpqrResults results(allowed.columns());
  // The natural order, unlike the fixed one, lets singletons go first and dependent columns last.
  const Index rank = guarded_from_fork([&] {
    return SuiteSparseQR_C(SPQR_ORDERING_NATURAL, tolerance, 0, 0, a.get(),
                           barred.empty() ? nullptr : b.get(), nullptr,
                           barred.empty() ? nullptr : &results.reflected, nullptr, &results.r, &results.order,
                           nullptr, nullptr, nullptr, &results.common);
  });
  if (rank < 0) fail("SuiteSparseQR");

  SparseTrapezoid<T> result;
  result.r11.diagonal.resize(rank, T(0));
  for (int k = 0; k < allowed.columns(); ++k) {
    SparseColumns<T>& part = k < rank ? result.r11.above : result.r12;
    for_each_in<T>(*results.r, k, [&](int i, T value) {
      if (i == k)
        result.r11.diagonal[k] = value;
      else
        part.add(i, value);
    });
    part.end_column();
    result.order.push_back(numbers[given[results.order != nullptr ? results.order[k] : k]]);
  }
  for (Index k = 0; k < std::ssize(barred); ++k) {
    for_each_in<T>(*results.reflected, k, [&](int i, T value) { result.r12.add(i, value); });
    result.r12.end_column();
    result.order.push_back(barred[k]);
  }
  return result;
}

#define FELSIC_INSTANTIATE(T) template decltype(factor_trapezoid<T>) factor_trapezoid<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail::suitesparse
