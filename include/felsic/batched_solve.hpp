// Many small systems in one call, each of which is scaled, refined and checked. docs/routines.md says what a
// report promises.
#pragma once

#include <array>
#include <cstdint>

#include "felsic/batched.hpp"

namespace felsic::batched {

enum class MemberStatus : std::uint8_t {
  solved,
  singular,       ///< A may be singular, and no X was found that satisfies the equations.
  not_converged,  ///< No X reached a backward error at rounding level, or X is out of its type's range.
  not_finite,     ///< The member's A or B holds NaN or infinity.
};

/// How good one member's X is, in its worst column.
struct MemberReport {
  /// max |b - Ax|ᵢ / (|A||x| + |b|)ᵢ. NaN if the member was not solved, or if an element of X underflowed
  /// when it was rounded to single precision.
  double backward_error = 0;
  MemberStatus status = MemberStatus::solved;
  /// The matrix may be singular, so that X may be one solution among many.
  bool ill_conditioned = false;
  /// Zeros, so that a copy of reports from a GPU reads no uninitialized memory.
  std::array<std::uint8_t, 6> padding{};
};

/// Counts of a batch's members.
struct [[nodiscard]] Summary {
  Index unsolved = 0;
  /// Solved, but flagged.
  Index ill_conditioned = 0;
  /// Left in doubt by the first pass, and so slower than the others.
  Index retried = 0;
  /// Those of them that needed a `Solver` of their own, which is slower by far.
  Index retried_singly = 0;

  [[nodiscard]] bool solved() const { return unsolved == 0; }
};

/// Solves A X = B for each member, and returns when X and `reports` are written. A and B are only read, and X
/// must overlap neither. `reports` is a column with an element for each member, on the queue's device like
/// the batches. The X of a member that is not solved is NaN, and the other members are not affected.
template <Scalar T>
FELSIC_API Summary solve(const Queue& queue, const Batch<const T>& a, const Batch<const T>& b,
                         const Batch<T>& x, View<MemberReport> reports);

}  // namespace felsic::batched
