#pragma once

#include <gtest/gtest.h>

#include "felsic/solve.hpp"

namespace felsic::test {

/// The most steps that sound single-precision factors need on the tests' well-conditioned matrices.
inline constexpr Index fast_path_steps = 6;

inline Options mixed_on(Device device, Method method = Method::automatic) {
  return {.device = device, .precision = Precision::mixed, .method = method};
}

/// The report says solved, and an independent judge agrees: the backward error is at most max(4, √n) u, and
/// the errors in the report are those of X. The views may be on any device.
template <DoubleScalar T>
::testing::AssertionResult truly_solved(const Report& report, View<const T> a, View<const T> x,
                                        View<const T> b, Op op = Op::none);

/// Single-precision factors and plain refinement gave the answer, in few steps. A fallback or GMRES would
/// give as good an answer from broken factors.
::testing::AssertionResult took_fast_path(const Report& report);

/// Solves on `options.device`, with every matrix there in a frame of canaries. Expects A and B unchanged.
template <DoubleScalar T>
Solution<T> solve_padded(View<const T> a, View<const T> b, const Options& options, Op op = Op::none);

/// Expects `truly_solved` of `solve_padded`.
template <DoubleScalar T>
Report expect_solved(View<const T> a, View<const T> b, const Options& options, Op op = Op::none);

}  // namespace felsic::test
