#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "core/export.hpp"
#include "core/host/chunks.hpp"
#include "core/host/raw_vector.hpp"
#include "sparse/operands.hpp"

namespace felsic::detail {

/// The adjacency graph of a symmetric pattern, without its diagonal, on the host. Neighbours are sorted.
struct Graph {
  RawVector<int> offsets;
  RawVector<int> neighbours;

  [[nodiscard]] int nodes() const { return static_cast<int>(offsets.size()) - 1; }
  [[nodiscard]] int degree(int node) const { return offsets[node + 1] - offsets[node]; }
  [[nodiscard]] std::span<const int> of(int node) const {
    return {neighbours.data() + offsets[node], neighbours.data() + offsets[node + 1]};
  }
  [[nodiscard]] Chunks chunks() const { return {nodes(), nodes() + std::ssize(neighbours)}; }
  /// A node with more neighbours than this is dense, and is ordered last. The rule is AMD's.
  [[nodiscard]] int most_sparse_degree() const {
    return static_cast<int>(std::max(16.0, 10 * std::sqrt(nodes())));
  }
};

/// The graph of B + Bᵀ, where column i of B is column `matched[i]` of A.
FELSIC_EXPORT Graph graph_of(const Pattern& a, std::span<const int> matched);

/// The graph of so many nodes, and about `edges` neighbours in all. Each thread gets a function from
/// `make_lister()` that returns a node's sorted neighbours.
template <class MakeLister>
Graph graph_from(int nodes, Index edges, const MakeLister& make_lister) {
  const Chunks chunks(nodes, edges);
  Graph result{.offsets = RawVector<int>(nodes + 1), .neighbours = {}};
  std::vector<std::vector<int>> lists(chunks.count());
  chunks.each([&](int chunk, int begin, int end) {
    auto neighbours_of = make_lister();
    std::vector<int> own;
    for (int node = begin; node < end; ++node) {
      const std::vector<int>& list = neighbours_of(node);
      own.insert(own.end(), list.begin(), list.end());
      result.offsets[node + 1] = static_cast<int>(list.size());
    }
    lists[chunk] = std::move(own);
  });
  result.offsets[0] = 0;
  for (int node = 0; node < nodes; ++node) result.offsets[node + 1] += result.offsets[node];
  result.neighbours.resize(result.offsets.back());
  chunks.each([&](int chunk, int begin, int /*end*/) {
    std::ranges::copy(lists[chunk], result.neighbours.begin() + result.offsets[begin]);
  });
  return result;
}

/// The identity permutation, and the inverse of a permutation.
FELSIC_EXPORT std::vector<int> identity_order(Index size);
FELSIC_EXPORT std::vector<int> inverse_of(std::span<const int> order);

}  // namespace felsic::detail
