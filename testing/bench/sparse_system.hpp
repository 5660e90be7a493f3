#pragma once

#include <optional>
#include <string>

#include "felsic/sparse.hpp"
#include "testing/bench/result.hpp"
#include "testing/bench/settings.hpp"

namespace felsic::bench {

/// A seeded matrix and a uniform b, on the device, with copies on the CPU to judge answers by.
template <DoubleScalar T>
class SparseSystemOf {
 public:
  SparseSystemOf(const Settings& settings, const std::string& kind, Index side);

  [[nodiscard]] const Csr<T>& a() const { return a_; }
  [[nodiscard]] const Csr<T>& a_on_cpu() const { return host_a_; }
  [[nodiscard]] View<const T> b() const { return b_; }
  [[nodiscard]] Vector<T> room_for_x() const { return Vector<T>(b_.rows(), b_.memory_location()); }
  /// On the device.
  [[nodiscard]] Matrix<T> inverse_diagonal() const;
  /// With no results yet.
  [[nodiscard]] Comparison comparison() const;

  // These are computed in long double, and are empty under --no-check.

  /// ‖b - Ax‖₂ / ‖b‖₂.
  [[nodiscard]] std::optional<double> relative_residual(View<const T> x) const;
  /// max |b - Ax|ᵢ / (|A||x| + |b|)ᵢ.
  [[nodiscard]] std::optional<double> backward_error(View<const T> x) const;
  /// max |y - Ab|ᵢ / (|A||b|)ᵢ.
  [[nodiscard]] std::optional<double> product_error(View<const T> y) const;

 private:
  std::string kind_;
  bool check_;
  Csr<T> host_a_;
  Matrix<T> host_b_;
  Csr<T> a_;
  Matrix<T> b_;
};

using SparseSystem = SparseSystemOf<double>;

}  // namespace felsic::bench
