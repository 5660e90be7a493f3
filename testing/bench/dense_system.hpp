#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "core/require.hpp"
#include "felsic/matrix.hpp"
#include "matrices/generators/generators.hpp"
#include "testing/bench/kernel_matrices.hpp"
#include "testing/bench/normal_equations.hpp"
#include "testing/bench/result.hpp"
#include "testing/bench/settings.hpp"
#include "testing/support/backward_error.hpp"

namespace felsic::bench {

/// A seeded A and B, on the device for the contenders and on the CPU for the judge.
template <Scalar T>
class DenseSystem {
 public:
  /// A suits `method`. B is random, so a tall system is inconsistent.
  DenseSystem(const Settings& settings, Method method, Index rows, Index columns)
      : settings_(&settings),
        method_(method),
        host_a_(Matrix<T>::uninitialized(rows, columns)),
        host_b_(Matrix<T>::uninitialized(rows, settings.rhs)) {
    if (std::ranges::count(kernel_kinds, settings.matrix) > 0) {
      const bool is_definite = settings.matrix != "radial";
      detail::require(method == (is_definite ? Method::cholesky : Method::lu), "--matrix {} needs {}",
                      settings.matrix, is_definite ? "Cholesky" : "LU");
      fill_kernel<T>(host_a_, settings.matrix, settings.seed);
    } else if (method == Method::cholesky) {
      fill_hermitian();
    } else {
      fill_general();
    }
    detail::fill_uniform<T>(host_b_, settings.seed + 1);
    if (home().is_gpu()) {
      gpu_a_ = host_a_.to(settings.device);
      gpu_b_ = host_b_.to(settings.device);
    }
  }

  [[nodiscard]] Method method() const { return method_; }
  /// Where A, B and X lie.
  [[nodiscard]] Device home() const { return settings_->from_host ? Device::cpu() : settings_->device; }
  [[nodiscard]] View<const T> a() const { return home().is_gpu() ? gpu_a_ : host_a_; }
  [[nodiscard]] View<const T> b() const { return home().is_gpu() ? gpu_b_ : host_b_; }
  /// On the device that does the work.
  [[nodiscard]] Matrix<T> room_for_a() const {
    return Matrix<T>::uninitialized(a().rows(), a().columns(), settings_->device);
  }
  [[nodiscard]] Matrix<T> room_for_x() const {
    return Matrix<T>::uninitialized(a().columns(), b().columns(), home());
  }

  /// Componentwise, in the worst of `checked_columns` columns spread over X, which is the first rows of `x`.
  /// For a tall A it is the error in the normal equations.
  [[nodiscard]] std::optional<double> backward_error(View<const T> x) const {
    if (!settings_->check) return std::nullopt;
    const Matrix<T> host_x = x.block(0, 0, a().columns(), x.columns()).to(Device::cpu());
    const Index count = std::min(settings_->checked_columns, x.columns());
    const Index stride = x.columns() / count;
    const auto sample = [&](View<const T> all) {
      return View<const T>(all.data(), all.rows(), count, all.ld() * stride);
    };
    if (tall()) return normal_equations_error<T>(host_a_, sample(host_x), sample(host_b_));
    return test::measure_errors<T>(host_a_, sample(host_x), sample(host_b_)).backward;
  }

  /// With no results yet.
  [[nodiscard]] Comparison comparison() const {
    std::string matrix = settings_->matrix;
    if (matrix == "condition") matrix += fmt::format(" {:g}", settings_->condition);
    if (method_ == Method::cholesky) matrix = "positive definite " + matrix;
    if (tall()) matrix = fmt::format("{} x {} {}", a().rows(), a().columns(), matrix);
    return {.problem = fmt::format("type {}, {}, {} rhs{}", settings_->type, matrix, settings_->rhs,
                                   settings_->from_host ? ", from the host" : ""),
            .input_bytes = a().size() * sizeof(T)};
  }

 private:
  [[nodiscard]] bool tall() const { return host_a_.rows() > host_a_.columns(); }

  void fill_general() {
    const auto& matrix = settings_->matrix;
    if (matrix == "uniform") detail::fill_uniform<T>(host_a_, settings_->seed);
    if (matrix == "dominant") detail::fill_dominant<T>(host_a_, settings_->seed);
    if (matrix == "condition") detail::fill_with_condition<T>(host_a_, settings_->condition, settings_->seed);
  }

  /// A dominant matrix has a condition near 1, which flatters refinement. So "uniform" has a diagonal that
  /// just clears Wigner's semicircle of radius 2σ√n and its fringe, for a condition that tends to 100.
  void fill_hermitian() {
    detail::require(settings_->matrix != "condition", "--condition does not apply to Cholesky");
    detail::fill_positive_definite<T>(host_a_, settings_->seed);
    if (settings_->matrix == "dominant") return;
    const auto n = static_cast<double>(host_a_.rows());
    const double sigma = std::sqrt((std::floating_point<T> ? 1 : 2) / 3.0);
    const auto diagonal = static_cast<RealOf<T>>(sigma * (2.04 * std::sqrt(n) + 4 * std::pow(n, -1.0 / 6)));
    for (Index i = 0; i < host_a_.rows(); ++i) host_a_(i, i) = diagonal;
  }

  const Settings* settings_;
  Method method_;
  Matrix<T> host_a_;
  Matrix<T> host_b_;
  Matrix<T> gpu_a_;
  Matrix<T> gpu_b_;
};

}  // namespace felsic::bench
