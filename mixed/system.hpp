// All that the ladder knows of a matrix. Vectors are those of the equilibrated system, stored by columns.
#pragma once

#include <optional>
#include <string>

#include "dense/operands.hpp"
#include "felsic/report.hpp"

namespace felsic::detail {

/// Why a factorization gave no factors.
struct Breakdown {
  Status status;
  std::string reason;
  /// Higher precision would not help.
  bool conclusive = false;
};

/// The equilibrated matrix has element (i, j) of A times 2^(row_exponents[i] + column_exponents[j]).
struct Scales {
  const int* row_exponents;
  const int* column_exponents;
  /// Some element underflows when it is scaled.
  bool lossy;
};

template <class T>
class System {
 public:
  System() = default;
  System(const System&) = delete;
  System& operator=(const System&) = delete;
  virtual ~System() = default;

  [[nodiscard]] virtual Index order() const = 0;
  [[nodiscard]] virtual Scales scales() const = 0;
  /// Returns when it is done. The factors of the other precision are released first.
  virtual std::optional<Breakdown> factor(FactorPrecision precision) = 0;
  /// Unless it must be `exact`, the residual may have the rounding errors of double precision.
  virtual void residual(bool transposed, const ResidualBlocks<T>& blocks, bool exact) = 0;
  /// dx ≈ A⁻¹ r or A⁻ᵀ r, from the factors.
  virtual void correct(bool transposed, In<T> r, Block<T> dx) = 0;
};

}  // namespace felsic::detail
