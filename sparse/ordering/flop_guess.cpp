// The flops of nested dissection go with the cube of the first separator, and the middle level set of a
// breadth-first search from a mesh's rim is such a separator (George and Liu, 1978).
#include "sparse/ordering/flop_guess.hpp"

#include <cmath>
#include <cstdint>
#include <vector>

#include "core/host/raw_vector.hpp"

namespace felsic::detail {
namespace {

/// A tree or a power grid has wide level sets and yet hardly any fill. Every mesh has longer rows than those.
constexpr double shortest_mesh_row = 4.5;
/// Where a stencil has diagonal links, a level set is a shell about a corner, and half again as large as a
/// plane.
constexpr double longest_plain_row = 7.5;
constexpr double plain_flops_per_cube = 6;
constexpr double shell_flops_per_cube = 1.8;
/// After a sixteenth of a 3-D mesh, the search's front has a quarter of the width that it will have halfway.
constexpr int glimpse = 16;
constexpr double growth_after_glimpse = 5;

/// A breadth-first search that can be paused. It goes on through other components when one is exhausted.
class Search {
 public:
  Search(const Pattern& a, int root) : a_(&a), queue_(a.rows + 1), is_new_(a.rows, 1) { reach(root); }

  /// Returns the width of its front, once so many nodes lie behind that.
  double advance_to(int count) {
    for (; next_ < count; visit_next()) {
      for (; next_ == end_; ++unseen_) reach(unseen_);
    }
    return end_ - next_;
  }

  /// The farthest node of the present component.
  int last_of_component() {
    while (next_ < end_) visit_next();
    return queue_[end_ - 1];
  }

 private:
  void reach(int node) {
    queue_[end_] = node;
    end_ += is_new_[node] != 0 ? 1 : 0;
    is_new_[node] = 0;
  }
  void visit_next() {
    const int node = queue_[next_++];
    for (int k = a_->offsets[node]; k < a_->offsets[node + 1]; ++k) reach(a_->indices[k]);
  }

  const Pattern* a_;
  RawVector<int> queue_;
  std::vector<std::uint8_t> is_new_;
  int next_ = 0;
  int end_ = 0;
  int unseen_ = 0;
};

}  // namespace

double guess_flops(const Pattern& a, const std::function<bool(double, double)>& goes_on) {
  if (a.entries <= shortest_mesh_row * a.rows) return 0;
  const double per_cube =
      a.entries <= longest_plain_row * a.rows ? plain_flops_per_cube : shell_flops_per_cube;
  const auto flops_for = [&](double width) { return per_cube * std::pow(width, 3); };
  Search first(a, 0);
  for (const auto& [count, growth] : {std::pair{a.rows / glimpse, growth_after_glimpse}, {a.rows / 2, 1.0}}) {
    const double width = first.advance_to(count);
    if (!goes_on(flops_for(width), flops_for(growth * width))) return flops_for(width);
  }
  return flops_for(Search(a, first.last_of_component()).advance_to(a.rows / 2));
}

}  // namespace felsic::detail
