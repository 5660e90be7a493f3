#pragma once

#include <cmath>

#include "sparse/krylov/vector_ops.hpp"
#include "sparse/precond/amg/constants.hpp"

namespace felsic::detail::amg {

/// The null vectors of a singular A that the coarsest level has shown. A cycle would magnify them as it does
/// any smooth vector, and the least inconsistency in b would then derail CG. So a residual's part along them
/// goes round the cycle.
template <class Low>
class NullModes {
 public:
  NullModes(Stream& stream, Index size, Index count) : space_(stream, size), modes_(space_.zeros(count)) {}

  /// Takes one of the `count` vectors, and makes it orthonormal to those before it.
  void add(Low* vector) {
    remove_from(vector);
    const double norm = std::sqrt(space_.sum(vector, vector).squares);
    if (norm > 0) space_.combine(modes_[added_++], {{1 / norm, vector}});
  }

  [[nodiscard]] bool empty() const { return added_ == 0; }

  /// Calls `cycle()`, which reads b and writes x.
  template <class Run>
  void around(Low* b, Low* x, const Run& cycle) {
    const auto parts = remove_from(b);
    cycle();
    for (std::size_t j = 0; j < added_; ++j)
      space_.combine(x, {{1, x}, {parts[j] - space_.sum(modes_[j], x).dot, modes_[j]}});
  }

 private:
  std::array<Double<Low>, most_width> remove_from(Low* vector) {
    std::array<Double<Low>, most_width> parts{};
    for (std::size_t j = 0; j < added_; ++j) {
      parts[j] = space_.sum(modes_[j], vector).dot;
      space_.combine(vector, {{1, vector}, {-parts[j], modes_[j]}});
    }
    return parts;
  }

  VectorOps<Low> space_;
  std::vector<Low*> modes_;
  std::size_t added_ = 0;
};

}  // namespace felsic::detail::amg
