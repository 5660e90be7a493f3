// A call of the BLAS or LAPACK cannot be interrupted, so the CPU's kernels halve one that would take long,
// and tell the `Monitor` of each piece. They do so whether or not anything watches, so that watching changes
// no bit of a result.
#pragma once

#include <utility>

#include "core/block.hpp"
#include "core/export.hpp"
#include "core/host/thread_pool.hpp"
#include "core/number.hpp"
#include "core/progress.hpp"
#include "dense/operation_counts.hpp"

namespace felsic::detail {

/// Tests may lower these while no kernel runs.
struct CallLimits {
  /// The multiplications of one call, for each thread, in real double precision. A core with AVX2 takes about
  /// a quarter of a second for them.
  double multiplications = 5e9;
  /// No dimension up to this is halved. OpenBLAS works through a product's depth in steps of at most 512, so
  /// halving a greater depth adds no pass over C.
  Index uncut_size = 1024;
};

FELSIC_EXPORT CallLimits& call_limits();

namespace host {

/// The most multiplications of T that one call should make.
template <class T>
double longest_call() {
  constexpr double cost = parts<T> * parts<T> * static_cast<double>(sizeof(Real<T>)) / sizeof(double);
  return call_limits().multiplications * thread_count() / cost;
}

/// Whether a call of so many multiplications should be halved along a dimension of this `size`.
template <class T>
bool should_halve(Index size, double multiplications) {
  return size > call_limits().uncut_size && multiplications > longest_call<T>();
}

/// The first is a multiple of the widest tile of OpenBLAS's kernels, unless `size` is small.
inline std::pair<Range, Range> halves_of(Index size) {
  constexpr Index tile = 64;
  const Index first = size < 2 * tile ? size / 2 : round_up(size / 2, tile);
  return {{0, first}, {first, size}};
}

}  // namespace host
}  // namespace felsic::detail
