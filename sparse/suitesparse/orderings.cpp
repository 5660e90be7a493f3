#include <amd.h>
#include <camd.h>

#include <algorithm>

#include "core/text.hpp"
#include "felsic/error.hpp"
#include "sparse/suitesparse/adapter.hpp"

namespace felsic::detail::suitesparse {

void fail(std::string_view module) {
  throw Error(ErrorCode::out_of_memory, text("out of memory on the CPU, in {}", module));
}

std::vector<int> minimum_degree(const Graph& graph) {
  std::vector<int> order = identity_order(graph.nodes());
  if (graph.neighbours.empty()) return order;
  if (amd_order(graph.nodes(), graph.offsets.data(), graph.neighbours.data(), order.data(), nullptr,
                nullptr) < AMD_OK)
    fail("AMD");
  return order;
}

// CAMD's inner routine takes a graph as it is, where `camd_order` would sort and symmetrize it first.
std::vector<int> minimum_degree_before_halo(const Graph& graph, int own) {
  const int n = graph.nodes();
  const int edges = graph.offsets[n];
  const int room = edges + edges / 2 + 2 * n;
  enum : std::uint8_t {
    starts,
    lengths,
    sizes,
    next,
    last,
    heads,
    elements,
    degrees,
    marks,
    sets,
    buckets,
    lists
  };
  RawVector<int> memory(std::size_t{lists} * (n + 1) + room);
  const auto array = [&](int which) { return memory.data() + Index{which} * (n + 1); };
  for (int node = 0; node < n; ++node) {
    array(starts)[node] = graph.offsets[node];
    array(lengths)[node] = graph.degree(node);
    array(sets)[node] = node < own ? 0 : 1;
  }
  std::ranges::copy(graph.neighbours, array(lists));
  camd_2(n, array(starts), array(lists), array(lengths), room, edges, array(sizes), array(next), array(last),
         array(heads), array(elements), array(degrees), array(marks), nullptr, nullptr, array(sets),
         array(buckets));
  std::vector<int> order(own);
  std::copy_if(array(last), array(last) + n, order.begin(), [&](int node) { return node < own; });
  return order;
}

}  // namespace felsic::detail::suitesparse
