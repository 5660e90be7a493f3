#include "mixed/refinement/usefulness.hpp"

#include <algorithm>

#include "mixed/refinement/correctors.hpp"
#include "mixed/refinement/singularity.hpp"

namespace felsic::detail {
namespace {

/// Takes a plain step from the present iterates, and returns each ‖dx‖∞ / ‖x‖∞ in the caller's coordinates.
template <class T>
std::vector<double> relative_corrections(Workspace<T>& work, Factorization<T>& factors) {
  const auto& v = work.vectors();
  const Range columns{0, work.test_column()};
  work.update_residuals(columns, ResidualKind::double_double);
  work.subtract_low_parts(columns);
  correct_plainly(work, factors, columns);
  const auto changes = work.callers_norms(v.dx, columns, v.r);
  const auto sizes = work.callers_norms(v.x, columns, v.r);
  std::vector<double> shares(columns.size());
  for (Index j = 0; j < columns.size(); ++j) shares[j] = error_ratio(changes[j].largest, sizes[j].largest);
  return shares;
}

/// Whether steps with the factors remove an error e, in every component. Each multiplies e by I - M⁻¹ A. A
/// part that stays shows once the larger ones have gone, though their rounding hides it in a correction of x.
template <class T>
bool error_dies_out(Workspace<T>& work, Factorization<T>& factors, Index column) {
  const auto& v = work.vectors();
  const Block<T> e = v.dx.column(column);
  const Block<T> step = v.r.column(column);
  ContractionMonitor sizes;
  while (sizes.count() < threshold::most_dying_steps) {
    work.multiply(e, step);
    // What no longer has a residual was not hidden in one.
    if (work.norms(step).front().largest < threshold::terms_near_underflow) break;
    sizes.record(work.norms(e).front().largest);
    if (!sizes.has_contracted() && !sizes.is_excused()) return false;
    factors.solve(work.map().op(), step, step);
    kernels<Auxiliary<T>>(work.stream()).combine(work.stream(), 1, step, 1, e);
  }
  return true;
}

}  // namespace

bool corrections_show_digits(Witness witness, double first, double second, Index order) {
  if (witness == Witness::shifted) return worse(first, second) <= threshold::shifted_correction;
  return first <= threshold::one_digit &&
         second <= larger(threshold::contraction * first, acceptable_error(order));
}

template <class T>
bool answers_are_of_use(Workspace<T>& work, Factorization<T>& factors, Witness witness,
                        const BatchProgress& progress, const StoppingCriterion& criterion) {
  const std::vector<double> scaled_residuals = work.row_scaled_residuals();
  std::vector<Index> unsatisfied;
  const auto has_excused_row = [&](Index j) {
    return progress.columns()[j].best().componentwise > acceptable_error(criterion.order);
  };
  for (Index j = 0; j < work.test_column(); ++j) {
    const ColumnMeasures& best = progress.columns()[j].best();
    if (criterion.meets_tolerance(best) || (best.relative_residual() <= threshold::satisfying_residual &&
                                            scaled_residuals[j] <= threshold::satisfying_scaled_residual))
      continue;
    if (!(best.backward <= acceptable_error(criterion.order))) return false;
    // A shift says nothing of x's part in the null space, so that x must at least leave less of b than 0
    // does.
    if (witness == Witness::shifted && !(best.relative_residual() < 1)) return false;
    unsatisfied.push_back(j);
  }
  if (unsatisfied.empty()) return true;
  if (witness == Witness::none) return false;
  if (std::ranges::any_of(unsatisfied, has_excused_row)) {
    const ExponentRange units = work.x_scales(work.vectors().scratch);
    if (units.highest - units.lowest > threshold::widest_excused_units) return false;
  }

  // Refinement may well converge for a matrix that only rounding keeps from being singular, to an x that
  // means nothing. So the perturbation test comes first.
  if (witness == Witness::inverse) {
    const std::vector<bool> is_swamped =
        run_perturbation_test(work, factors, threshold::rounding_of_entries, threshold::digit_draws);
    if (std::ranges::any_of(unsatisfied, [&](Index j) { return is_swamped[j]; })) return false;
  }
  const std::vector<double> first = relative_corrections(work, factors);
  const std::vector<double> second = relative_corrections(work, factors);
  return std::ranges::all_of(unsatisfied, [&](Index j) {
    // The residual of an excused row may be all that shows of a large error, so it must yield to the factors.
    return corrections_show_digits(witness, first[j], second[j], criterion.order) &&
           (witness != Witness::inverse || !has_excused_row(j) || error_dies_out(work, factors, j));
  });
}

template <class T>
double next_correction(Workspace<T>& work, Factorization<T>& factors) {
  work.return_to_best();
  double largest = 0;
  for (const double share : relative_corrections(work, factors)) largest = worse(largest, share);
  return largest;
}

#define FELSIC_INSTANTIATE(T)                                     \
  template decltype(answers_are_of_use<T>) answers_are_of_use<T>; \
  template decltype(next_correction<T>) next_correction<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
