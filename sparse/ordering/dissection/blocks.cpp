#include "sparse/ordering/dissection/blocks.hpp"

#include <algorithm>
#include <iterator>

#include "core/random.hpp"

namespace felsic::detail {
namespace {

/// Lists the other blocks that a block has edges to.
class BlockNeighbours {
 public:
  BlockNeighbours(const Graph& graph, int size) : graph_(&graph), size_(size) {}

  const std::vector<int>& operator()(int block) {
    all_.clear();
    for (int node = block * size_; node < (block + 1) * size_; ++node) {
      own_.clear();
      int end = 0;
      for (const int other : graph_->of(node)) {
        if (other < end) continue;
        end = (other / size_ + 1) * size_;
        if (other / size_ != block) own_.push_back(other / size_);
      }
      if (own_ == all_) continue;
      merged_.clear();
      std::ranges::set_union(all_, own_, std::back_inserter(merged_));
      all_.swap(merged_);
    }
    return all_;
  }

 private:
  const Graph* graph_;
  int size_;
  std::vector<int> all_;
  std::vector<int> own_;
  std::vector<int> merged_;
};

}  // namespace

int block_size_of(const Graph& graph) {
  constexpr int largest_size = 8;
  constexpr int samples = 64;
  // Pairs of nodes along a line of a scalar stencil fill two thirds of their blocks, or a little more.
  constexpr double least_fullness = 0.72;
  for (int size = largest_size; size > 1; --size) {
    const int blocks = graph.nodes() / size;
    if (graph.nodes() % size != 0 || blocks < samples) continue;
    BlockNeighbours neighbours(graph, size);
    double entries = 0;
    double room = 0;
    for (int k = 0; k < samples; ++k) {
      const int block = static_cast<int>(random_bits(0, k) % blocks);
      entries += graph.offsets[(block + 1) * size] - graph.offsets[block * size] + size;
      room += static_cast<double>(neighbours(block).size() + 1) * size * size;
    }
    if (entries >= least_fullness * room) return size;
  }
  return 1;
}

Graph graph_of_blocks(const Graph& graph, int size) {
  return graph_from(graph.nodes() / size, std::ssize(graph.neighbours),
                    [&] { return BlockNeighbours(graph, size); });
}

}  // namespace felsic::detail
