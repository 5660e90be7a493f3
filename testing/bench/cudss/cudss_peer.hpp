// Defined only where FELSIC_HAS_CUDSS is true.
#pragma once

#include <memory>
#include <string>

#include "felsic/sparse.hpp"

namespace felsic::bench {

/// cuDSS in FP64, with its threading layer and its default settings. Each step waits for the GPU.
class CudssPeer {
 public:
  /// Does what a caller would do once for many matrices, and puts A on the GPU in the form that suits cuDSS
  /// best: one triangle of a matrix that is symmetric or `positive_definite`. A is on the CPU, and b and x
  /// are on the GPU.
  template <DoubleScalar T>
  CudssPeer(const Csr<T>& a, bool positive_definite, View<const T> b, View<T> x);
  CudssPeer(const CudssPeer&) = delete;
  CudssPeer& operator=(const CudssPeer&) = delete;
  ~CudssPeer();

  /// Releases the analysis and the factors.
  void forget();
  void analyse();
  void factor();
  void solve();

  // These describe the last factorization.

  /// False if a pivot failed.
  [[nodiscard]] bool has_factors() const;
  /// The GPU's peak by cuDSS's own estimate.
  [[nodiscard]] std::size_t peak_bytes() const;
  [[nodiscard]] Index factor_entries() const;

  /// With its version, such as "cuDSS 1.0.0".
  [[nodiscard]] static std::string name();
  /// What cuDSS was told of A, such as "symmetric".
  [[nodiscard]] const char* form() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace felsic::bench
