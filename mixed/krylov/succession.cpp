#include "mixed/krylov/succession.hpp"

#include <algorithm>
#include <cmath>

#include "felsic/methods.hpp"
#include "mixed/krylov/constants.hpp"

namespace felsic::detail::krylov {

std::optional<Index> review_period(Method method, Index iteration_limit, bool with_multigrid) {
  // CG's residual may stay above its start for most of a sound solve, so it says nothing of progress.
  if (method == Method::cg) return std::nullopt;
  if (with_multigrid) return shortest_period;
  return larger(shortest_period,
                iteration_limit / (method == Method::minres ? minres_periods : periods_in_limit));
}

bool is_stalled(const Review& review) {
  if (review.is_first && review.iterations_left < periods_for_trials * review.period) return false;
  const double periods_left =
      static_cast<double>(review.iterations_left) / static_cast<double>(review.period);
  // A tolerance of 0 asks only for what the precision can give.
  const double needed = smaller(review.gain_needed, 1 / precision_of<double>.unit_roundoff);
  return !(std::log(review.gain) * periods_left * hoped_acceleration >= std::log(needed));
}

bool may_blame_preconditioner(double residual, double backward_error) {
  return residual > blameless_error && backward_error > blameless_error;
}

std::optional<Preconditioner> next_preconditioner(Method method, std::span<const TriedPreconditioner> tried,
                                                  bool with_multigrid) {
  for (const Preconditioner kind :
       {Preconditioner::ilu0, Preconditioner::amg, Preconditioner::jacobi, Preconditioner::none}) {
    const bool suits = kind == Preconditioner::amg ? with_multigrid
                                                   : info(kind).is_definite || !info(method).needs_hermitian;
    if (suits && std::ranges::find(tried, kind, &TriedPreconditioner::kind) == tried.end()) return kind;
  }
  const auto best = std::ranges::max_element(tried, {}, &TriedPreconditioner::gain);
  return best->gain > 0 ? std::optional(best->kind) : std::nullopt;
}

}  // namespace felsic::detail::krylov
