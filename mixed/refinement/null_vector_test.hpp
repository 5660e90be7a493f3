// A singular matrix passes every test of a residual. So one more column refines A z = 0, from a random z of
// size 1: the part of z in the null space cannot shrink, and the rest shrinks as any error does.
//
// With exact residuals that would still clear a matrix which only rounding keeps from being singular. So the
// right-hand side is not 0 but a little noise, and z tends to A⁻¹ times that noise. Its size is chosen so
// that z stays above `cleared_size` from a condition number of about 1 / `singular_within`.
#pragma once

#include "mixed/refinement/stopping.hpp"

namespace felsic::detail {

/// The verdict on one draw of z, from its sizes alone.
class NullVectorTest {
 public:
  /// The noise, as a share of |A| |z|.
  static constexpr double noise = threshold::singular_within * threshold::cleared_size;
  /// A z that has grown beyond this is losing its part in the null space to rounding, and may then cancel to
  /// nothing.
  static constexpr double runaway_size = threshold::cleared_size / unit_roundoff;

  explicit NullVectorTest(Phase phase = Phase::running) : phase_(phase) {}

  /// Takes ‖z‖∞, first of the draw and then after each step.
  void record(double size) {
    fell_steeply_ |= sizes_.count() == 1 && size <= threshold::decisive_fall * sizes_.last();
    is_decisive_ |= size <= threshold::decisive_fall * threshold::cleared_size;
    sizes_.record(size);
    if (size <= threshold::cleared_size)
      phase_ = Phase::finished;
    else if (size > runaway_size || (!sizes_.has_contracted() && !sizes_.is_excused()))
      phase_ = Phase::stalled;
  }
  /// For when no more steps may be spent on z.
  void give_up() {
    if (phase_ == Phase::running) phase_ = Phase::stalled;
  }

  /// `finished` clears the matrix.
  [[nodiscard]] Phase phase() const { return phase_; }
  [[nodiscard]] double size() const { return sizes_.last(); }
  /// z fell so fast in its first step that luck is unlikely.
  [[nodiscard]] bool fell_steeply() const { return fell_steeply_; }
  /// z fell so far that the draw cannot have been lucky.
  [[nodiscard]] bool is_decisive() const { return is_decisive_; }

 private:
  Phase phase_;
  ContractionMonitor sizes_;
  bool fell_steeply_ = false;
  bool is_decisive_ = false;
};

}  // namespace felsic::detail
