#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>

#include "felsic/matrix.hpp"
#include "matrices/generators.hpp"
#include "testing/bench/result.hpp"
#include "testing/bench/settings.hpp"
#include "testing/support/backward_error.hpp"

namespace felsic::bench {

/// A seeded A and B, on the device for the contenders and on the CPU for the judge.
template <Scalar T>
class DenseSystem {
 public:
  DenseSystem(const Settings& settings, Index n)
      : settings_(&settings),
        host_a_(Matrix<T>::uninitialized(n, n)),
        host_b_(Matrix<T>::uninitialized(n, settings.rhs)) {
    if (settings.matrix == "uniform") detail::fill_uniform<T>(host_a_, settings.seed);
    if (settings.matrix == "dominant") detail::fill_dominant<T>(host_a_, settings.seed);
    if (settings.matrix == "condition")
      detail::fill_with_condition<T>(host_a_, settings.condition, settings.seed);
    detail::fill_uniform<T>(host_b_, settings.seed + 1);
    if (settings.device.is_gpu()) {
      gpu_a_ = host_a_.to(settings.device);
      gpu_b_ = host_b_.to(settings.device);
    }
  }

  [[nodiscard]] View<const T> a() const { return settings_->device.is_gpu() ? gpu_a_ : host_a_; }
  [[nodiscard]] View<const T> b() const { return settings_->device.is_gpu() ? gpu_b_ : host_b_; }
  [[nodiscard]] Matrix<T> room_for_a() const { return room_for(a()); }
  [[nodiscard]] Matrix<T> room_for_x() const { return room_for(b()); }

  /// Componentwise, in the worst of `checked_columns` columns spread over X.
  [[nodiscard]] std::optional<double> backward_error(View<const T> x) const {
    if (!settings_->check) return std::nullopt;
    const Matrix<T> host_x = x.to(Device::cpu());
    const Index count = std::min(settings_->checked_columns, x.columns());
    const Index stride = x.columns() / count;
    const auto sample = [&](View<const T> all) {
      return View<const T>(all.data(), all.rows(), count, all.ld() * stride);
    };
    return test::measure_errors<T>(host_a_, sample(host_x), sample(host_b_)).backward;
  }

  /// With no results yet.
  [[nodiscard]] Comparison comparison() const {
    std::string matrix = settings_->matrix;
    if (matrix == "condition") matrix += fmt::format(" {:g}", settings_->condition);
    return {.problem = fmt::format("type {}, {}, {} rhs", settings_->type, matrix, settings_->rhs),
            .input_bytes = a().size() * sizeof(T)};
  }

 private:
  static Matrix<T> room_for(View<const T> like) {
    return Matrix<T>::uninitialized(like.rows(), like.columns(), like.memory_location());
  }

  const Settings* settings_;
  Matrix<T> host_a_;
  Matrix<T> host_b_;
  Matrix<T> gpu_a_;
  Matrix<T> gpu_b_;
};

}  // namespace felsic::bench
