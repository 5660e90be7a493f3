// Matrices for the direct solver, and the judge of its answers.
#pragma once

#include "testing/mixed/checks.hpp"
#include "testing/sparse/problems.hpp"

namespace felsic::test {

inline constexpr std::array all_ops{Op::none, Op::transpose, Op::adjoint};
/// Only a named ordering gives fronts to a small matrix on the CPU.
inline constexpr std::array with_and_without_fronts{Ordering::amd, Ordering::automatic};

inline Options ordered_by(Ordering ordering, Options options) {
  options.ordering = ordering;
  return options;
}
inline Options in_fronts(Options options) { return ordered_by(Ordering::amd, std::move(options)); }

/// The same pattern, with entries uniform on (-1, 1). It needs a matching and pivots.
Entries with_random_values(Entries a, unsigned seed = 1);
/// [A Bᵀ; B 0], with a constraint on each third unknown and the next.
Entries saddle_point(Entries a);
/// Cliques of `leaf` unknowns, each coupled to all of one more clique. Positive definite unless `skewed`.
Entries cliques(int count, int leaf, int separator, bool skewed);
/// Full within the band, with a dominant diagonal.
Entries banded(int order, int lower, int upper);
/// Lower triangular, with a dominant diagonal and up to three scattered entries left of it in each row.
Entries triangle(int order);
/// These blocks on the diagonal. Each row has a small entry in an earlier block, far from its neighbours'.
Entries block_triangle(const std::vector<Entries>& blocks);
/// P A Q, for a random P and another Q.
Entries shuffled(Entries a);

/// Solves for random right-hand sides, and expects `truly_solved`.
template <DoubleScalar T>
Report expect_answers(Solver<T>& solver, const Entries& a, Op op = Op::none, Index columns = 1);

/// Felsic's own factors, in this precision and by this method, gave a first answer as good as such factors
/// should. Refinement would hide a fault in them.
::testing::AssertionResult has_sound_factors(const Report& report, Method method, Precision precision);

}  // namespace felsic::test
