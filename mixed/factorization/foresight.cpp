#include "mixed/factorization/foresight.hpp"

#include <array>
#include <bit>
#include <vector>

namespace felsic::detail {
namespace {

// The limits were found on kernel, radial-basis and graded random matrices of orders 1000 to 32768, as
// the points from which refinement takes longer than double precision would.

/// The last pivots must be this many times the rounding errors.
constexpr double least_margin = 16;
/// Rounding errors over Cholesky's least pivot: in all of A, and in the Schur complement of a lead, whose
/// least pivot is yet to fall and whose diagonal is uneven.
constexpr double most_error_in_whole = 1e-2;
constexpr double most_error_after_lead = 5e-4;
/// Rounding L itself perturbs L⁻¹ A L⁻ᴴ only by u times the condition number of L, the root of A's.
constexpr double most_error_by_storing = 3e-2;
/// Below this pivot the rounding of the solves stalls refinement after a lead, at any order.
constexpr double least_pivot_after_lead = 4e-7;
/// GMRES mends about one small pivot in each iteration. So factors are given up if this many are within
/// `least_margin` of the rounding errors.
constexpr Index most_small_pivots = 16;

double rounding_errors(Index order) {
  return single_working.unit_roundoff * std::sqrt(static_cast<double>(order));
}

double median(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  const auto middle = sorted.begin() + std::ssize(sorted) / 2;
  std::ranges::nth_element(sorted, middle);
  return *middle;
}

}  // namespace

// The later half of the pivots is cut into four windows. The median fall between them ignores a single step,
// as where one block of a saddle-point matrix ends. Kernels make pivots fall as a power of their number, and
// a graded spectrum makes them fall geometrically. That is assumed only for a short way ahead, over which the
// two differ little.
PivotTrend trend_of_lu_pivots(std::span<const double> pivots, Index order) {
  constexpr Index windows = 4;
  const Index count = std::ssize(pivots);
  const Index width = count / (2 * windows);
  if (width == 0 || !std::ranges::all_of(pivots, [](double pivot) { return std::isfinite(pivot); }))
    return {};
  const auto level = [&](Index from_end) {
    return larger(median(pivots.subspan(count - (from_end + 1) * width, width)), unit_roundoff);
  };
  const double fall = median(std::array{level(2) / level(3), level(1) / level(2), level(0) / level(1)});
  const double ahead = static_cast<double>(order) / static_cast<double>(count);
  const bool is_geometric = 4 * count >= order;
  const double windows_ahead = is_geometric ? 2 * windows * (ahead - 1) : 1.5 * windows * std::log(ahead);
  const double last = level(0) * std::pow(smaller(fall, 1.0), windows_ahead);
  const double growth = larger(median(pivots.first(width)), 1.0);
  // A geometric fall over most of the columns magnifies the noise in the windows, and a later look is at
  // hand.
  const double margin = is_geometric && 2 * count < order ? least_margin / 32 : least_margin;
  constexpr double noticeable_fall = 0.9;
  return {.is_falling = fall < noticeable_fall,
          .is_hopeless = last < margin * growth * rounding_errors(order),
          .last_pivot = last};
}

bool single_suits_pivot(double least_pivot, Index order) {
  return rounding_errors(order) <= most_error_in_whole * least_pivot;
}

bool survives_rounding(double least_pivot, Index order) {
  return least_pivot >= least_pivot_after_lead &&
         rounding_errors(order) <= most_error_by_storing * std::sqrt(least_pivot);
}

bool has_many_small_pivots(std::span<const double> pivots) {
  const double small = least_margin * rounding_errors(std::ssize(pivots));
  return std::ranges::count_if(pivots, [=](double pivot) { return pivot < small; }) >= most_small_pivots;
}

// An update by L + E in place of L changes L⁻¹ A L⁻ᴴ by 2 ‖E‖ / √λ for the least eigenvalue λ, whereas errors
// in the entries of A count with 1 / λ. ‖E‖ is about FP16's mean rounding times the norm of a column. The
// least pivot may overstate λ, and the cap then keeps the change below what single precision makes anyway, or
// near `most_error_in_whole`.
bool half_suits_columns(double squares, double least_pivot) {
  constexpr double half_rounding = 2e-4;
  constexpr double most_squares = 4;
  return squares <= most_squares &&
         2 * half_rounding * std::sqrt(squares) <= most_error_in_whole * std::sqrt(least_pivot);
}

// A kernel's leading columns take most of the Schur complement with them if their points are spread over the
// whole domain. If the points are sorted they do not, and a longer lead is of no use.
AfterLead after_lead(const Lead& lead, Index order) {
  if (!survives_rounding(lead.least_pivot, order)) return AfterLead::give_up;
  if (rounding_errors(order) * lead.mean_left <= most_error_after_lead * lead.least_pivot)
    return AfterLead::single_suffices;
  const bool gains = lead.mean_left <= lead.mean_left_at_half / 2;
  return gains && 2 * lead.columns <= longest_lead(order) ? AfterLead::double_the_lead : AfterLead::give_up;
}

// So many columns cost a hundredth of the factorization at most.
Index sampled_columns(Index order) {
  constexpr Index most = 1024;
  return smaller(most, static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(longest_lead(order)))));
}

}  // namespace felsic::detail
