// The interface of a preconditioner: an approximation M⁻¹ to A⁻¹ that is cheap to apply.
#pragma once

#include "felsic/report.hpp"
#include "sparse/formats/assembly.hpp"

namespace felsic::detail {

/// A new one holds no device memory, and can already be asked for its `bytes`. One that is built from a
/// matrix needs `set_up` before `apply`. All calls must use the same stream.
template <class T>
class ApproximateInverse {
 public:
  using Sparse = Csr<PublicScalar<T>>;

  ApproximateInverse() = default;
  ApproximateInverse(const ApproximateInverse&) = delete;
  ApproximateInverse& operator=(const ApproximateInverse&) = delete;
  virtual ~ApproximateInverse() = default;

  /// Analyses A's pattern and computes M from its values. It may keep a share of A's index arrays.
  virtual void set_up(Stream& stream, const Sparse& a) = 0;
  /// Computes M anew from a matrix with the pattern that `set_up` analysed. Except in multigrid the result is
  /// that of `set_up`, bit for bit. The earlier matrix's arrays are no longer used.
  virtual void update(Stream& stream, const Sparse& values) = 0;
  /// Queues to = M⁻¹ from. The two vectors must not overlap.
  virtual void apply(Stream& stream, const T* from, T* to) = 0;

  /// About the device memory that it keeps, beside A's own, for a matrix of this size.
  [[nodiscard]] virtual double bytes(double rows, double entries) const = 0;
  /// Whether M is Hermitian positive definite for every Hermitian A, as CG and MINRES need.
  [[nodiscard]] virtual bool is_definite() const = 0;
  /// The set-up has come upon a null vector of A.
  [[nodiscard]] virtual bool has_null_vector() const { return false; }
  /// Sets `report.remedy` to what had to be changed for M to exist, which is empty if nothing had.
  virtual void describe(Report& report) const = 0;
};

}  // namespace felsic::detail
