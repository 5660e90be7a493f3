// The graph of Mᴴ M has a clique for each row of M. It is ordered as any other graph is, unless it would be
// far larger than M. COLAMD (Davis, Gilbert, Larimore and Ng, 2004) then orders M without forming it.
#include "sparse/suitesparse/column_order.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "felsic/sparse.hpp"
#include "sparse/suitesparse/adapter.hpp"
#include "sparse/suitesparse/common.hpp"
#include "sparse/symbolic/elimination.hpp"

namespace felsic::detail::suitesparse {
namespace {

/// The compressed rows of M's pattern, with CHOLMOD's indices.
struct RowLists {
  explicit RowLists(const Pattern& transpose)
      : offsets(Index{transpose.columns} + 1, 0), columns(larger(transpose.entries, 1)) {
    for (int k = 0; k < transpose.entries; ++k) ++offsets[transpose.indices[k] + 1];
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    std::vector<std::int64_t> next = offsets;
    for (int j = 0; j < transpose.rows; ++j) {
      for (int k = transpose.offsets[j]; k < transpose.offsets[j + 1]; ++k)
        columns[next[transpose.indices[k]]++] = j;
    }
  }

  [[nodiscard]] std::span<const std::int64_t> of(int row) const {
    return std::span(columns).subspan(offsets[row], offsets[row + 1] - offsets[row]);
  }

  std::vector<std::int64_t> offsets;
  std::vector<std::int64_t> columns;
};

/// The graph of Mᴴ M without the rows that are longer than `longest`. Nothing if it has over `most`
/// neighbours.
std::optional<Graph> gram_graph(const Pattern& transpose, const RowLists& rows, Index longest, Index most) {
  Graph graph;
  graph.offsets.push_back(0);
  std::vector<int> last_seen_from(transpose.rows, -1);
  for (int j = 0; j < transpose.rows; ++j) {
    last_seen_from[j] = j;
    for (int k = transpose.offsets[j]; k < transpose.offsets[j + 1]; ++k) {
      const auto row = rows.of(transpose.indices[k]);
      if (std::ssize(row) > longest) continue;
      for (const std::int64_t other : row) {
        if (std::exchange(last_seen_from[other], j) != j) graph.neighbours.push_back(static_cast<int>(other));
      }
    }
    if (std::ssize(graph.neighbours) > most) return std::nullopt;
    std::sort(graph.neighbours.begin() + graph.offsets.back(), graph.neighbours.end());
    graph.offsets.push_back(static_cast<int>(graph.neighbours.size()));
  }
  return graph;
}

/// CHOLMOD's view of the pattern of Mᵀ.
cholmod_sparse view_of(RowLists& rows, int columns) {
  cholmod_sparse view{};
  view.nrow = columns;
  view.ncol = rows.offsets.size() - 1;
  view.nzmax = rows.columns.size();
  view.p = rows.offsets.data();
  view.i = rows.columns.data();
  view.itype = CHOLMOD_LONG;
  view.xtype = CHOLMOD_PATTERN;
  view.dtype = CHOLMOD_DOUBLE;
  view.sorted = view.packed = 1;
  return view;
}

std::vector<std::int64_t> order_by_colamd(cholmod_sparse& transpose) {
  Common common;
  std::vector<std::int64_t> order(transpose.nrow);
  if (cholmod_l_colamd(&transpose, nullptr, 0, 0, order.data(), &common) == 0) fail("COLAMD");
  return order;
}

struct Analysed {
  std::vector<int> order;
  double flops = 0;
};

/// The given order, or if that is empty AMD's, in CHOLMOD's postorder. That puts each column right after its
/// child with the most entries, which SuiteSparseQR relies on when it merges columns into fronts.
Analysed postordered(cholmod_sparse& transpose, std::vector<std::int64_t> given) {
  Common common;
  common.supernodal = CHOLMOD_SIMPLICIAL;
  common.nmethods = 1;
  common.method[0].ordering = given.empty() ? CHOLMOD_AMD : CHOLMOD_GIVEN;
  std::vector<int> order(transpose.nrow);
  cholmod_factor* factor =
      cholmod_l_analyze_p(&transpose, given.empty() ? nullptr : given.data(), nullptr, 0, &common);
  if (factor == nullptr) fail("CHOLMOD");
  std::copy_n(static_cast<const std::int64_t*>(factor->Perm), order.size(), order.begin());
  cholmod_l_free_factor(&factor, &common);
  return {std::move(order), common.fl};
}

/// Whether each row of M goes with a column singleton.
template <class T>
std::vector<bool> singleton_rows(const SparseRows<T>& transpose, double tolerance) {
  const RowLists rows(transpose);
  std::vector<bool> is_removed(transpose.columns);
  std::vector<int> counts(transpose.rows);
  std::vector<int> pending;
  for (int j = 0; j < transpose.rows; ++j) {
    counts[j] = transpose.offsets[j + 1] - transpose.offsets[j];
    if (counts[j] == 1) pending.push_back(j);
  }
  while (!pending.empty()) {
    const int j = pending.back();
    pending.pop_back();
    for (int k = transpose.offsets[j]; k < transpose.offsets[j + 1]; ++k) {
      const int i = transpose.indices[k];
      if (is_removed[i] || modulus(transpose.values[k]) <= tolerance) continue;
      is_removed[i] = true;
      for (const std::int64_t other : rows.of(i)) {
        if (--counts[other] == 1) pending.push_back(static_cast<int>(other));
      }
    }
  }
  return is_removed;
}

}  // namespace

std::vector<int> order_columns(const Pattern& transpose) {
  if (transpose.rows == 0) return {};
  // The graph may take a few times the memory of M with its values, which covers the stencils of meshes.
  constexpr Index neighbours_per_entry = 32;
  // A graph of this size is ordered in milliseconds, however small M is.
  constexpr Index always_affordable = Index{1} << 20;
  const Index most =
      std::clamp<Index>(neighbours_per_entry * transpose.entries, always_affordable, most_entries / 2);
  RowLists rows(transpose);
  // Rows that are dense by COLAMD's rule would hide the rest of the graph. They count only if that is cheap.
  double cliques = 0;
  for (int i = 0; i < transpose.columns; ++i) cliques += std::pow(std::ssize(rows.of(i)), 2);
  cholmod_sparse view = view_of(rows, transpose.rows);
  // For a small graph, CHOLMOD's AMD and postorder are one call, and dissection seldom has anything to add.
  if (cliques <= always_affordable) {
    Analysed by_degree = postordered(view, {});
    if (!is_worth_dissecting(by_degree.flops, transpose.entries)) return std::move(by_degree.order);
  }
  const Index longest =
      cliques <= static_cast<double>(most) ? transpose.rows : std::lround(10 * std::sqrt(transpose.rows));
  const std::optional<Graph> graph = gram_graph(transpose, rows, longest, most);
  if (!graph) return postordered(view, order_by_colamd(view)).order;
  const Elimination plan = plan_elimination(*graph);
  return postordered(view, {plan.order.begin(), plan.order.end()}).order;
}

template <class T>
std::vector<int> order_columns_for_qr(const SparseRows<T>& transpose, double tolerance) {
  const std::vector<bool> is_removed = singleton_rows(transpose, tolerance);
  std::vector<int> offsets{0};
  std::vector<int> indices;
  for (int j = 0; j < transpose.rows; ++j) {
    std::copy_if(transpose.indices + transpose.offsets[j], transpose.indices + transpose.offsets[j + 1],
                 std::back_inserter(indices), [&](int i) { return !is_removed[i]; });
    offsets.push_back(static_cast<int>(indices.size()));
  }
  return order_columns({transpose.rows, transpose.columns, offsets.back(), offsets.data(), indices.data()});
}

#define FELSIC_INSTANTIATE(T) template decltype(order_columns_for_qr<T>) order_columns_for_qr<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail::suitesparse
