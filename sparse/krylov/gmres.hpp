#pragma once

#include <functional>

#include "dense/survey.hpp"

namespace felsic::detail {

/// Writes the image of one column to another.
template <class T>
using LinearMap = std::function<void(Block<const T> from, Block<T> to)>;

/// One cycle of flexible GMRES, preconditioned on the right.
template <class T>
class Gmres {
 public:
  explicit Gmres(Stream& stream)
      : stream_(&stream), survey_(stream), basis_(stream), directions_(stream), coefficients_(stream) {}

  /// Sets x so that ‖b - A x‖₂ ≤ reduction ‖b‖₂, or as near as `most_iterations` get. Returns how many it
  /// took.
  Index solve(const LinearMap<T>& a, const LinearMap<T>& preconditioner, In<T> b, Block<T> x,
              double reduction, Index most_iterations);

 private:
  /// Makes `v` orthogonal to `basis` and of length 1. Returns its coordinates, and last the length it had
  /// left.
  std::vector<T> orthonormalize(In<T> basis, Block<T> v);

  Stream* stream_;
  Survey<T> survey_;
  Buffer<T> basis_;
  Buffer<T> directions_;
  Buffer<T> coefficients_;
};

}  // namespace felsic::detail
