// The scales, the pivots and the order of a sparse LDLᵀ.
#include <algorithm>

#include "dense/equilibration.hpp"
#include "mixed/solver/systems/sparse_analysis.hpp"

namespace felsic::detail {
namespace {

/// The factors of a quasi-definite matrix may grow with the reciprocal of its scaled diagonal. Below this
/// exponent that could leave too few digits even in double precision, and a matching is the better start.
constexpr int least_quasi_definite_diagonal = -44;

/// The mean of a matching's scales for rows and for columns is a symmetric scaling, which leaves no entry far
/// above 1 and those of the matching near it (Duff and Pralet, 2005).
void symmetrize(std::span<int> exponents) {
  const std::size_t n = exponents.size() / 2;
  for (std::size_t i = 0; i < n; ++i)
    exponents[i] = exponents[n + i] =
        std::clamp((exponents[i] + exponents[n + i]) >> 1, -exponent_reach / 2, exponent_reach / 2);
}

/// A solver does not return to the quasi-definite way, since each change costs an ordering. Nor does it leave
/// that way for a tiny diagonal until refinement has failed.
template <class T>
std::optional<QuasiDefiniteScaling> try_quasi_definite(const SparseRows<T>& a,
                                                       const SymbolicFactorization& earlier) {
  if (earlier.strategy && earlier.method != Method::lu && !earlier.quasi_definite) return std::nullopt;
  auto scaling = scale_as_quasi_definite(a);
  if (!scaling || (!earlier.quasi_definite && scaling->least_diagonal < least_quasi_definite_diagonal))
    return std::nullopt;
  return scaling;
}

/// Keeps the earlier strategy if it serves. Without pairs, every method has the same tree.
void keep_strategy(SymbolicFactorization& analysis, const SymbolicFactorization& earlier, bool keeps_pivots) {
  if (earlier.tree() == nullptr && !(earlier.quasi_definite && analysis.quasi_definite)) return;
  const bool is_same_method = earlier.method == Method::ldlt;
  if (earlier.pivots() == analysis.matching.columns) {
    if (is_same_method || std::ranges::is_sorted(earlier.pivots())) analysis.strategy = earlier.strategy;
  } else if (is_same_method && keeps_pivots) {
    analysis.strategy = earlier.strategy;
    analysis.stale_pivots = earlier.pivots();
  }
}

}  // namespace

template <class T>
SymbolicFactorization analyse_indefinite(const SparseRows<T>& a, bool is_hermitian,
                                         const AnalysisRequest& request,
                                         const SymbolicFactorization& earlier) {
  SymbolicFactorization analysis;
  StrategyGoal goal = request.goal(true);
  const bool may_take_lu = request.method == Method::automatic && !request.has_own_ordering();
  if (may_take_lu && suits_band(a, goal)) return analysis;

  if (is_hermitian && !request.needs_matching) analysis.quasi_definite = try_quasi_definite(a, earlier);
  if (analysis.quasi_definite) {
    analysis.matching.columns = identity_order(a.rows);
    analysis.matching.exponents = std::move(analysis.quasi_definite->exponents);
  } else {
    analysis.matching = match(a, request.preference);
    if (may_take_lu &&
        (!analysis.matching.defect.empty() || has_mirrored_blocks(a, analysis.matching.columns)))
      return analysis;
  }

  keep_strategy(analysis, earlier, request.keeps_pivots);
  goal.prefers_fronts |= !may_take_lu && !analysis.quasi_definite;
  if (!analysis.strategy)
    analysis.strategy = std::make_shared<Strategy>(
        choose_paired_strategy(a, analysis.matching.columns, *request.ordering, goal));
  // With so little fill LU is as quick, and it can choose its pivots among all the rows.
  if (analysis.tree() == nullptr && !analysis.quasi_definite) return analysis;
  analysis.method = Method::ldlt;
  analysis.is_hermitian = is_hermitian;
  symmetrize(analysis.matching.exponents);
  return analysis;
}

#define FELSIC_INSTANTIATE(T) template decltype(analyse_indefinite<T>) analyse_indefinite<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
