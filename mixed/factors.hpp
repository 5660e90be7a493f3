#pragma once

#include <memory>

#include "core/backend.hpp"
#include "mixed/system.hpp"

namespace felsic::detail {

/// The factors of a dense matrix of T, in a precision of their own, with their workspace.
template <class T>
class Factors {
 public:
  Factors() = default;
  Factors(const Factors&) = delete;
  Factors& operator=(const Factors&) = delete;
  virtual ~Factors() = default;

  /// Returns when it is done.
  virtual std::optional<Breakdown> factor(ScaledMatrix<T> a) = 0;
  virtual void solve(bool transposed, In<T> b, Block<T> x) = 0;
};

template <class T>
std::unique_ptr<Factors<T>> make_lu_factors(Stream& stream, FactorPrecision precision);

}  // namespace felsic::detail
