#include "sparse/ordering/pairs.hpp"

#include <algorithm>
#include <ranges>

namespace felsic::detail {

std::vector<int> partners_from(const Pattern& a, std::span<const int> matched) {
  std::vector<int> partners = identity_order(a.rows);
  if (std::ranges::equal(matched, partners)) return {};
  // The matching of a structurally singular A has places without an entry.
  const auto pair = [&](int i, int j) { partners[i] = a.find(i, j) >= 0 || a.find(j, i) >= 0 ? j : i; };
  Chunks(a.rows, 8 * Index{a.rows}).each_item([&](int i) {
    if (matched[i] != i && matched[matched[i]] == i) pair(i, matched[i]);
  });
  std::vector<bool> is_seen(a.rows);
  std::vector<int> cycle;
  for (int first = 0; first < a.rows; ++first) {
    if (matched[matched[first]] == first || is_seen[first]) continue;
    cycle.clear();
    for (int i = first; !is_seen[i]; i = matched[i]) {
      is_seen[i] = true;
      cycle.push_back(i);
    }
    // An odd cycle leaves its last row alone, which had best have a diagonal entry.
    const auto alone = std::ranges::find_if(cycle, [&](int i) { return a.find(i, i) >= 0; });
    if (cycle.size() % 2 == 1 && alone != cycle.end()) std::ranges::rotate(cycle, alone + 1);
    for (std::size_t k = 0; k + 1 < cycle.size(); k += 2) {
      pair(cycle[k], cycle[k + 1]);
      pair(cycle[k + 1], cycle[k]);
    }
  }
  return partners;
}

PairedGraph::PairedGraph(const Graph& graph, std::span<const int> partners)
    : partners_(partners), node_of_(graph.nodes()) {
  // Constraints mostly come last, so numbering by the earlier row keeps the neighbours of a mesh together.
  for (int i = 0; i < graph.nodes(); ++i) {
    if (partners[i] < i) continue;
    node_of_[i] = node_of_[partners[i]] = static_cast<int>(last_rows_.size());
    last_rows_.push_back(partners[i]);
  }
  graph_ = graph_from(static_cast<int>(last_rows_.size()), std::ssize(graph.neighbours), [&] {
    return [&, list = std::vector<int>()](int node) mutable -> const std::vector<int>& {
      const int last = last_rows_[node];
      list.clear();
      for (const int other : graph.of(last)) list.push_back(node_of_[other]);
      if (partners[last] != last) {
        for (const int other : graph.of(partners[last])) list.push_back(node_of_[other]);
        std::erase(list, node);
      }
      std::ranges::sort(list);
      list.erase(std::ranges::unique(list).begin(), list.end());
      return list;
    };
  });
}

NodeOrder PairedGraph::order_by(const OrderingChoice& choice) const {
  NodeOrder result;
  if (choice == OrderingChoice(Ordering::amd) || choice == OrderingChoice(Ordering::dissection)) {
    result = detail::order_by(graph_, choice);
  } else {
    const auto* given = std::get_if<std::vector<Index>>(&choice);
    result.name = given != nullptr ? "given" : "natural";
    std::vector<bool> is_met(node_of_.size());
    for (std::size_t k = 0; k < node_of_.size(); ++k) {
      const auto row = given != nullptr ? static_cast<std::size_t>((*given)[k]) : k;
      is_met[row] = true;
      if (is_met[partners_[row]]) result.order.push_back(node_of_[row]);
    }
  }
  const std::vector<int> nodes = std::exchange(result.order, {});
  std::vector<int> positions{0};
  for (const int node : nodes) {
    const int last = last_rows_[node];
    if (partners_[last] != last) result.order.push_back(partners_[last]);
    result.order.push_back(last);
    positions.push_back(static_cast<int>(result.order.size()));
  }
  for (std::vector<Range>& stage : result.stages) {
    for (Range& range : stage) range = {positions[range.begin], positions[range.end]};
  }
  return result;
}

}  // namespace felsic::detail
