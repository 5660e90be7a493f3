#include "mixed/krylov/preconditioner_search.hpp"

#include <algorithm>

#include "core/remedy.hpp"
#include "felsic/methods.hpp"
#include "mixed/krylov/constants.hpp"

namespace felsic::detail {

void PreconditionerSearch::start() {
  present_ = kept_;
  tried_.clear();
}

bool PreconditionerSearch::record(Method method, Index iteration, Index iteration_limit, double estimate,
                                  double goal) {
  period_.lowest = std::min(period_.lowest, estimate);
  const std::optional<Index> period =
      krylov::review_period(method, iteration_limit, present() == Preconditioner::amg);
  if (!period || iteration - period_.first_iteration < *period) return false;
  last_gain_ = std::max(1.0, period_.first_residual / period_.lowest);
  begin_period(iteration, period_.lowest);
  // A preconditioner that was returned to is the best there is.
  if (std::ranges::find(tried_, present(), &krylov::TriedPreconditioner::kind) != tried_.end()) return false;
  if (present() == Preconditioner::amg && last_gain_ < krylov::least_multigrid_gain) return true;
  return krylov::is_stalled({.period = *period,
                             .gain = last_gain_,
                             .gain_needed = period_.lowest / goal,
                             .iterations_left = iteration_limit - iteration,
                             .is_first = tried_.empty()});
}

bool PreconditionerSearch::move_on(Method method, Index iteration, std::optional<Ending> failure,
                                   bool with_multigrid) {
  std::erase_if(tried_, [&](const krylov::TriedPreconditioner& one) { return one.kind == present(); });
  tried_.push_back({present(), failure ? 0 : last_gain_});
  const std::optional<Preconditioner> next = krylov::next_preconditioner(method, tried_, with_multigrid);
  if (!next) return false;
  if (*next == present()) return true;
  present_.remedy = joined_remedies(
      remedy(),
      text("with the preconditioner {} the method {} by iteration {}, so it went on with {}", name(present()),
           failure == Ending::breakdown ? "broke down" : "stalled", iteration, name(*next)));
  present_.kind = *next;
  return true;
}

}  // namespace felsic::detail
