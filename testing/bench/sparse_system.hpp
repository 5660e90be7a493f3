#pragma once

#include <optional>
#include <string>

#include "felsic/sparse.hpp"
#include "testing/bench/result.hpp"
#include "testing/bench/settings.hpp"

namespace felsic::bench {

/// A seeded matrix of order side³ and a uniform b, on the device, with copies on the CPU to judge answers by.
class SparseSystem {
 public:
  SparseSystem(const Settings& settings, const std::string& kind, Index side);

  [[nodiscard]] const Csr<double>& a() const { return a_; }
  [[nodiscard]] View<const double> b() const { return b_; }
  [[nodiscard]] Vector<double> room_for_x() const { return Vector<double>(b_.rows(), b_.memory_location()); }
  /// On the device.
  [[nodiscard]] Matrix<double> inverse_diagonal() const;
  /// With no results yet.
  [[nodiscard]] Comparison comparison() const;

  // These are computed in long double, and are empty under --no-check.

  /// ‖b - Ax‖₂ / ‖b‖₂.
  [[nodiscard]] std::optional<double> relative_residual(View<const double> x) const;
  /// max |b - Ax|ᵢ / (|A||x| + |b|)ᵢ.
  [[nodiscard]] std::optional<double> backward_error(View<const double> x) const;
  /// max |y - Ab|ᵢ / (|A||b|)ᵢ.
  [[nodiscard]] std::optional<double> product_error(View<const double> y) const;

 private:
  std::string kind_;
  bool check_;
  Csr<double> host_a_;
  Matrix<double> host_b_;
  Csr<double> a_;
  Matrix<double> b_;
};

}  // namespace felsic::bench
