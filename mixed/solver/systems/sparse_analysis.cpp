#include "mixed/solver/systems/sparse_analysis.hpp"

#include <algorithm>

#include "core/progress.hpp"
#include "core/room.hpp"
#include "dense/equilibration.hpp"
#include "mixed/factorization/sparse.hpp"
#include "sparse/multifrontal/kernels.hpp"

namespace felsic::detail {
namespace {

template <class T>
std::vector<T> download_diagonal(Stream& stream, const SparseRows<T>& a) {
  Buffer<T> memory(stream);
  direct_kernels<Entries<T>>(stream).copy_diagonal(stream, a, memory.array(a.rows));
  return download(stream, memory.data(), a.rows);
}

/// Leaves A's diagonal in `diagonal`, if the choice is Cholesky.
template <DoubleScalar T>
SquareMethod choose_method(Stream& stream, const Csr<T>& a, Method wanted,
                           std::vector<DeviceScalar<T>>& diagonal) {
  const auto asymmetry = [&]() -> std::optional<std::string> {
    const auto entry = find_asymmetry(stream, rows_of(a));
    if (!entry) return std::nullopt;
    // Only a refusal prints the place, and finding it takes another download.
    return wanted == Method::cholesky ? place_of_entry(stream, rows_of(a), *entry).name() : "";
  };
  const auto indefiniteness = [&] {
    return first_not_positive<DeviceScalar<T>>(diagonal = download_diagonal(stream, rows_of(a)));
  };
  return resolve_square_method(wanted, {is_complex<T>, asymmetry, indefiniteness});
}

/// The pivots stay on the diagonal, which is scaled to about 1.
template <class T>
Matching symmetric_matching(const std::vector<T>& diagonal) {
  const Index n = std::ssize(diagonal);
  Matching matching;
  matching.columns = identity_order(static_cast<int>(n));
  matching.exponents.resize(2 * n);
  for (Index i = 0; i < n; ++i)
    matching.exponents[i] = matching.exponents[n + i] = symmetric_exponent(diagonal[i]);
  return matching;
}

bool has_pivots(const AssemblyTree& tree, std::span<const int> matched) {
  return std::ranges::equal(tree.row_order, tree.column_order, [&](int i, int j) { return matched[i] == j; });
}

}  // namespace

FactorCost SymbolicFactorization::cost() const {
  if (!tree) return {};
  const int triangles = stores_one_triangle(front_kind(method)) ? 1 : 2;
  return {.entries = triangles * tree->entries, .flops = triangles * tree->flops};
}

template <DoubleScalar T>
SymbolicFactorization analyse(Stream& stream, const Csr<T>& a, Method wanted, const OrderingChoice& ordering,
                              std::shared_ptr<const AssemblyTree> known, Preference preference) {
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

  std::vector<DeviceScalar<T>> diagonal;
  SquareMethod chosen = choose_method(stream, a, wanted, diagonal);

  SymbolicFactorization analysis;
  analysis.method = chosen.method;
  analysis.defect = std::move(chosen.defect);
  analysis.matching =
      info(chosen.method).needs_hermitian ? symmetric_matching(diagonal) : match(on_host(), preference);
  const bool keeps_tree = analysis.defect || (known && has_pivots(*known, analysis.matching.columns));
  analysis.tree =
      keeps_tree ? std::move(known)
                 : std::make_shared<AssemblyTree>(build_tree(on_host(), analysis.matching.columns, ordering));
  return analysis;
}

template <DoubleScalar T>
bool may_be_definite(Stream& stream, const Csr<T>& a, Method wanted) {
  std::vector<DeviceScalar<T>> diagonal;
  return choose_method(stream, a, wanted, diagonal).method == Method::cholesky;
}

template <class T>
FactorCost cost_keeping_plan(SymbolicFactorization& analysis, Index entries_of_a) {
  FactorCost cost = analysis.cost();
  cost.bytes = [&analysis, entries_of_a](Device gpu, const WorkingPrecision& precision) {
    // Besides the factors there are A, its transpose, and the vectors of refinement.
    constexpr double vectors = 24;
    const AssemblyTree& tree = *analysis.tree;
    const Tuning& tuning = gpu.backend().tuning;
    const Plan& plan = analysis.plan.emplace(tree, front_kind(analysis.method), tuning);
    const double a_bytes = static_cast<double>(entries_of_a) * (sizeof(T) + sizeof(int));
    return multifrontal_bytes<T>(tree, plan, precision, tuning) + 2 * a_bytes +
           vectors * static_cast<double>(tree.row_order.size() * sizeof(T));
  };
  return cost;
}

template decltype(analyse<double>) analyse<double>;
template decltype(analyse<std::complex<double>>) analyse<std::complex<double>>;
template decltype(may_be_definite<double>) may_be_definite<double>;
template decltype(may_be_definite<std::complex<double>>) may_be_definite<std::complex<double>>;
template decltype(cost_keeping_plan<double>) cost_keeping_plan<double>;
template decltype(cost_keeping_plan<Complex<double>>) cost_keeping_plan<Complex<double>>;

}  // namespace felsic::detail
