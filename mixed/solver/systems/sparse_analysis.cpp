#include "mixed/solver/systems/sparse_analysis.hpp"

#include <algorithm>

#include "core/progress.hpp"
#include "core/room.hpp"
#include "core/symmetry.hpp"
#include "dense/equilibration.hpp"
#include "sparse/ordering/block_triangular.hpp"

namespace felsic::detail {
namespace {

/// The method that A's values suggest.
template <class T>
struct Choice {
  SquareMethod square;
  /// For Cholesky.
  std::vector<T> diagonal{};
  /// For LDLᵀ.
  bool is_hermitian = true;
};

template <class T>
Choice<T> choose_method(Stream& stream, const SparseRows<T>& a, Method wanted) {
  const bool is_named = wanted != Method::automatic;
  const auto asymmetry = [&](bool conjugated) -> std::optional<std::string> {
    if (!is_named && !stream.backend().is_gpu() && is_plainly_asymmetric(a, conjugated)) return "";
    const auto entry = find_asymmetry(stream, a, conjugated);
    if (!entry) return std::nullopt;
    // Only a refusal prints the place, and finding it takes another download.
    return is_named ? place_of_entry(stream, a, *entry).name() : "";
  };
  Choice<T> choice{{wanted}};
  if (wanted == Method::ldlt) {
    choice.is_hermitian = is_hermitian_for_ldlt(is_complex<T>, asymmetry);
    return choice;
  }
  const auto indefiniteness = [&] {
    return first_not_positive<T>(choice.diagonal = download_diagonal(stream, a));
  };
  choice.square =
      resolve_square_method(wanted, {is_complex<T>, [&] { return asymmetry(true); }, indefiniteness});
  if (is_named || choice.square.method != Method::lu) return choice;
  // The diagonal is read only if A is Hermitian.
  choice.is_hermitian = !choice.diagonal.empty();
  if (choice.is_hermitian || (is_complex<T> && !asymmetry(false))) choice.square.method = Method::ldlt;
  return choice;
}

template <class T>
std::vector<int> exponents_for(const std::vector<T>& diagonal) {
  const Index n = std::ssize(diagonal);
  std::vector<int> exponents(2 * n);
  for (Index i = 0; i < n; ++i) exponents[i] = exponents[n + i] = symmetric_exponent(diagonal[i]);
  return exponents;
}

/// The pivots stay on the diagonal, which is scaled to about 1.
template <class T>
Matching symmetric_matching(const std::vector<T>& diagonal) {
  return {
      .columns = identity_order(std::ssize(diagonal)), .exponents = exponents_for(diagonal), .defect = {}};
}

/// Whether most entries of a few rows, evenly spaced, have no mirror image in the pattern. Such a matrix is
/// Hermitian only while those entries are zero, and Cholesky would fill in as if they were on both sides.
bool is_one_sided(const Pattern& a) {
  constexpr int samples = 64;
  Index balance = 0;
  for (Index i = 0; i < a.rows; i += a.rows / samples + 1) {
    for (int k = a.offsets[i]; k < smaller<Index>(a.offsets[i + 1], Index{a.offsets[i]} + samples); ++k) {
      if (a.indices[k] != i) balance += a.find(a.indices[k], i) < 0 ? 1 : -1;
    }
  }
  return balance > samples;
}

/// Band LU finds its own pivots, and takes only the scales from the matching. The pairs of LDLᵀ serve no
/// other method.
bool suits(const SymbolicFactorization& earlier, const SymbolicFactorization& renewed) {
  if (!earlier.strategy || (earlier.method == Method::ldlt && !std::ranges::is_sorted(earlier.pivots())))
    return false;
  if (std::holds_alternative<NarrowBand>(*earlier.strategy)) return true;
  return earlier.pivots() == renewed.matching.columns;
}

}  // namespace

template <class T>
bool is_plainly_asymmetric(const SparseRows<T>& a, bool conjugated) {
  constexpr int samples = 64;
  for (Index i = 0; i < a.rows; i += a.rows / samples + 1) {
    for (int k = a.offsets[i]; k < smaller<Index>(a.offsets[i + 1], Index{a.offsets[i]} + samples); ++k) {
      const int j = a.indices[k];
      if (!mirrors(a.values[k], conjugate_if(!conjugated, a.at(j, i)),
                   [&] { return DiagonalPair<T>{a.at(i, i), a.at(j, j)}; }))
        return true;
    }
  }
  return false;
}

FactorCost SymbolicFactorization::cost() const {
  if (!strategy) return {};
  const FactorSize size = predicted_size(*strategy, method);
  return {.entries = size.entries, .flops = size.flops};
}

template <DoubleScalar T>
SymbolicFactorization analyse(Stream& stream, const Csr<T>& a, const AnalysisRequest& request,
                              const SymbolicFactorization& earlier) {
  // These cover the graph, the matching and the orderings' workspace.
  constexpr double bytes_per_row = 200;
  constexpr double bytes_per_entry = 40;
  require_room(
      bytes_per_row * static_cast<double>(a.rows()) + bytes_per_entry * static_cast<double>(a.entries()),
      "the analysis of A");
  Monitor::begin(Activity::analysis);
  std::optional<Csr<T>> copy;
  const auto on_host = [&] {
    if (!a.memory_location().is_gpu()) return rows_of(a);
    stream.synchronize();
    return rows_of(copy ? *copy : copy.emplace(a.to(Device::cpu())));
  };

  auto [chosen, diagonal, is_hermitian] = choose_method(stream, rows_of(a), request.method);
  const bool is_automatic = !request.has_own_ordering();
  const bool was_hermitian = earlier.strategy && earlier.method != Method::lu;
  if (request.method == Method::automatic && chosen.method != Method::lu && is_automatic && !was_hermitian &&
      is_one_sided(on_host()))
    chosen.method = Method::lu;

  SymbolicFactorization analysis;
  if (chosen.method == Method::ldlt) {
    analysis = analyse_indefinite(on_host(), is_hermitian, request, earlier);
    if (analysis.strategy) return analysis;
  } else {
    analysis.method = chosen.method;
  }
  analysis.defect = std::move(chosen.defect);
  const StrategyGoal goal = request.goal(analysis.method == Method::cholesky);
  if (analysis.matching.columns.empty())
    analysis.matching =
        goal.is_hermitian ? symmetric_matching(diagonal) : match(on_host(), request.preference);
  // Cholesky's strategy ignores the block triangular form, which LU may now use; and Cholesky cannot
  // factor the diagonal blocks alone.
  const bool is_for_lu_alone = goal.is_hermitian && earlier.strategy && is_by_blocks(*earlier.strategy);
  const bool may_gain_blocks = was_hermitian && !goal.is_hermitian && is_automatic &&
                               may_be_reducible(on_host(), analysis.matching.columns);
  const bool can_keep = request.keeps_pivots && earlier.strategy && !was_hermitian && !goal.is_hermitian &&
                        earlier.matching.defect.empty() && analysis.matching.defect.empty();
  if (analysis.defect || (suits(earlier, analysis) && !may_gain_blocks && !is_for_lu_alone)) {
    analysis.strategy = earlier.strategy;
  } else if (can_keep) {
    analysis.strategy = earlier.strategy;
    analysis.stale_pivots = earlier.pivots();
  } else {
    analysis.strategy = std::make_shared<Strategy>(
        choose_strategy(on_host(), analysis.matching.columns, *request.ordering, goal));
  }
  return analysis;
}

template <DoubleScalar T>
bool suits_cholesky(Stream& stream, const Csr<T>& a, Method wanted) {
  if (wanted != Method::automatic) return wanted == Method::cholesky;
  // The signs of the diagonal are counted where A is, and settle most indefinite matrices.
  auto* signs = stream.result_slot<DiagonalSigns>();
  sparse_kernels<SparseJudge<DeviceScalar<T>>>(stream).count_signs(stream, rows_of(a), signs);
  if (download(stream, signs).positive < a.rows()) return false;
  return (stream.backend().is_gpu() || !is_plainly_asymmetric(rows_of(a))) &&
         !find_asymmetry(stream, rows_of(a));
}

template <class T>
std::vector<int> symmetric_exponents(Stream& stream, const SparseRows<T>& a) {
  return exponents_for(download_diagonal(stream, a));
}

template <class T>
FactorCost cost_keeping_plan(SymbolicFactorization& analysis, Index entries_of_a) {
  FactorCost cost = analysis.cost();
  if (!analysis.strategy || !has_fronts(*analysis.strategy)) return cost;
  cost.bytes = [&analysis, entries_of_a](Device gpu, const WorkingPrecision& precision) {
    // Besides the factors there are A, its transpose, and the vectors of refinement.
    constexpr double vectors = 24;
    const FactorPlan& plan = analysis.plan.emplace(analysis.plan_for(gpu));
    const double a_bytes = static_cast<double>(entries_of_a) * (sizeof(T) + sizeof(int));
    return plan.bytes<T>(precision) + 2 * a_bytes +
           vectors * static_cast<double>(analysis.matching.columns.size() * sizeof(T));
  };
  return cost;
}

template decltype(analyse<double>) analyse<double>;
template decltype(analyse<std::complex<double>>) analyse<std::complex<double>>;
template decltype(suits_cholesky<double>) suits_cholesky<double>;
template decltype(suits_cholesky<std::complex<double>>) suits_cholesky<std::complex<double>>;
template bool is_plainly_asymmetric(const SparseRows<double>&, bool);
template bool is_plainly_asymmetric(const SparseRows<Complex<double>>&, bool);
template decltype(symmetric_exponents<double>) symmetric_exponents<double>;
template decltype(symmetric_exponents<Complex<double>>) symmetric_exponents<Complex<double>>;
template decltype(cost_keeping_plan<double>) cost_keeping_plan<double>;
template decltype(cost_keeping_plan<Complex<double>>) cost_keeping_plan<Complex<double>>;

}  // namespace felsic::detail
