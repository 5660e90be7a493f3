#pragma once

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

/// The identity permutation, and the inverse of a permutation.
FELSIC_EXPORT std::vector<int> identity_order(Index size);
FELSIC_EXPORT std::vector<int> inverse_of(std::span<const int> order);

}  // namespace felsic::detail
