#include "mixed/factorization/rank_rules.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "dense/equilibration.hpp"

namespace felsic::detail {
namespace {

/// Rows whose sizes are at most this many powers of two apart are left as they are. Unweighted data differ
/// that much.
constexpr int unweighted_span = 8;
/// Up to one row in this many may be small by cancellation, as where centred data meet their mean. Scaling
/// such a row up would pass its rounding errors off as rank.
constexpr Index rows_per_outlier = 8;
/// Nothing is an outlier among the heaviest rows, this many for each column, since the rank may rest on them.
constexpr Index trusted_rows_per_column = 2;
/// From weights that span this many powers of two, the rounding errors that a dependent heavy row leaves cost
/// the light rows digits, and are dropped.
constexpr int noisy_weight_span = 20;
/// From this span, what is dropped from a heavy row may be as large as the light rows.
constexpr int drowning_weight_span = 40;
/// A balance is better than another if it lowers the condition number by this factor, which is beyond the
/// error of its estimate.
constexpr double decisive_gain = 0x1p10;

/// The default tolerance is max(`least_tolerance`, `tolerance_per_root` √m) u. The floor is twice the level
/// at which a matrix is flagged, so that what is kept is not. The errors of sums over m rows grow about as
/// √m.
constexpr double least_tolerance = 512;
constexpr double tolerance_per_root = 32;
/// The tolerance is this multiple of the errors that are expected of QR.
constexpr double tolerance_over_noise = 16;
/// Data that come out of sums over m rows, as centred data do, have errors that NumPy and MATLAB allow for by
/// cutting singular values of 2 u m times the largest. A pivot's remainder is about twice its singular value.
constexpr double cut_per_row = 4;
/// Rounding errors in the data vary by about this factor from one problem to the next of its kind.
constexpr double near_cut_margin = 8;
/// Condition estimates can be low by about this factor.
constexpr double estimate_margin = 16;
/// A correction from plain QR leaves about u times the weights' ratio of the light rows' error. Up to this
/// ratio two steps give them full accuracy.
constexpr double recoverable_weight = 0x1p26;
/// With a large residual, plain QR's first x is wrong by u κ². Up to this κ that is a small share of x, which
/// refinement removes. Beyond it the error can inflate x, and then hides behind a small backward error.
constexpr double recoverable_condition = 0x1p20;
/// Only rows that are this many powers of two lighter than the rest can explain much of such a κ.
constexpr int light_row_span = 16;
/// After one correction, an unknown that only rows of weight w determine is wrong by u² / w. That shows from
/// a w of this many powers of two.
constexpr int owning_weight_span = 60;

/// The light rows' terms shrink with the square of their weight, and those of a correction by u² more. Up to
/// this many powers of two they stay clear of underflow.
constexpr int widest_tame_span = 400;

/// A column is faint from this many powers of two below the median one. That is 2¹³ u, since cancellation
/// leaves u times its operands, and those may be far larger than the data that remain.
constexpr int least_faintness = 40;
/// Rounding puts no column further than this from the median one, which is as far below u. Such a column
/// shows that the units are far apart, and then no column's size is evidence.
constexpr int most_faintness = 66;
/// In a constant column the mean modulus is at least this share of the largest.
constexpr double constant_share = 0.999;

/// Any balance that shows a rank proves it.
bool improves_on(const KeptPart& one, const KeptPart& other) {
  if (one.rank != other.rank) return one.rank > other.rank;
  return std::isfinite(one.condition) && !(other.condition <= decisive_gain * one.condition);
}

/// The weights of M's rows, when its stored entries have these exponents for the columns.
std::vector<int> weights_under(const Outline& m, std::span<const int> columns, LightRows light) {
  const std::vector<int> own = m.exponents(Lines::rows);
  std::vector<ExponentRange> sizes = m.ranges(Lines::rows, columns);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (!sizes[i].all_zero()) sizes[i].highest += own[i];
  }
  return weights_of(sizes, std::ssize(columns), light);
}

/// The powers of two between the heaviest row and the lightest, in the caller's units.
int span_of_rows(const Outline& m, LightRows light) {
  const std::vector<int> weights = weights_under(m, std::vector<int>(m.count(Lines::columns), 0), light);
  return weights.empty() ? 0 : -std::ranges::min(weights);
}

/// Takes the weights out of the rows as `columns` scales them, and then equilibrates the columns.
Balance balance_after(const Outline& m, std::span<const int> columns, LightRows light) {
  Balance balance{
      .rows = m.exponents(Lines::rows), .columns = {}, .weights = weights_under(m, columns, light)};
  std::ranges::transform(balance.rows, balance.weights, balance.rows.begin(), std::minus());
  const std::vector<ExponentRange> ranges = m.ranges(Lines::columns, balance.rows);
  balance.columns = exponents_towards_one(ranges, -ExponentRange::none, ExponentRange::none);
  for (const ExponentRange& column : ranges)
    balance.spread += column.all_zero() ? 0 : column.highest - column.lowest;
  return balance;
}

}  // namespace

int Balance::weight_span() const { return weights.empty() ? 0 : -std::ranges::min(weights); }

std::vector<int> Balance::unweighting() const {
  std::vector<int> exponents(weights.size());
  std::ranges::transform(weights, exponents.begin(), std::negate());
  return exponents;
}

std::vector<int> weights_of(std::span<const ExponentRange> rows, Index columns, LightRows light) {
  std::vector<int> weights(rows.size(), 0);
  std::vector<int> sizes;
  for (const ExponentRange& row : rows) {
    if (!row.all_zero()) sizes.push_back(row.highest);
  }
  if (sizes.empty()) return weights;
  const Index count = std::ssize(sizes);
  const Index outliers = light == LightRows::left ? divide_up(count, rows_per_outlier) : 0;
  const Index trusted =
      std::clamp<Index>(larger(trusted_rows_per_column * columns, count - outliers), 1, count);
  const int heaviest = std::ranges::max(sizes);
  std::ranges::nth_element(sizes, sizes.begin() + trusted - 1, std::greater());
  const int lightest = sizes[trusted - 1];
  if (heaviest - lightest <= unweighted_span) return weights;
  std::ranges::transform(rows, weights.begin(),
                         [&](const ExponentRange& row) { return larger(row.highest, lightest) - heaviest; });
  return weights;
}

std::vector<Balance> balances_of(const Outline& m, LightRows light) {
  Balance rows_first = balance_after(m, std::vector<int>(m.count(Lines::columns), 0), light);
  Balance columns_first = balance_after(m, m.exponents(Lines::columns), light);
  std::vector<Balance> balances;
  if (rows_first.is_weighted() && rows_first.weights != columns_first.weights)
    balances.push_back(std::move(rows_first));
  balances.push_back(std::move(columns_first));
  return balances;
}

bool has_weighted_rows(const Outline& m) { return span_of_rows(m, LightRows::left) > 0; }

bool has_light_rows(const Outline& m) { return span_of_rows(m, LightRows::scaled) >= light_row_span; }

bool light_rows_own_a_column(const Outline& m) {
  const std::vector<int> scales = m.exponents(Lines::columns);
  if (scales.empty() || std::ranges::max(scales) - std::ranges::min(scales) < owning_weight_span)
    return false;
  const auto columns_if = [&](LightRows light) {
    return balance_after(m, std::vector<int>(scales.size(), 0), light).columns;
  };
  return !std::ranges::equal(columns_if(LightRows::left), columns_if(LightRows::scaled),
                             [](int left, int scaled) { return left - scaled < owning_weight_span; });
}

bool light_rows_may_matter(const Outline& m, const KeptPart& left) {
  if (left.rank == m.count(Lines::columns) && left.condition <= decisive_gain) return false;
  return span_of_rows(m, LightRows::scaled) > span_of_rows(m, LightRows::left) + unweighted_span;
}

// Scaling up a row that is partly rounding adds rank too, but that rank is ill-conditioned.
LightRowVerdict judge_light_rows(const KeptPart& left, const KeptPart& scaled) {
  if (scaled.rank <= left.rank)
    return improves_on(scaled, left) ? LightRowVerdict::weighted : LightRowVerdict::irrelevant;
  return scaled.condition <= decisive_gain * left.condition ? LightRowVerdict::doubtful
                                                            : LightRowVerdict::irrelevant;
}

FaintColumns faint_columns_of(const Outline& m, std::span<const int> scales) {
  if (scales.empty()) return {};
  std::vector<int> sizes(scales.size());
  std::ranges::transform(scales, sizes.begin(), std::negate());
  std::vector<int> sorted = sizes;
  const auto median = sorted.begin() + std::ssize(sorted) / 2;
  std::ranges::nth_element(sorted, median);
  const auto [least, most] = std::ranges::minmax(sizes);
  if (larger(*median - least, most - *median) > most_faintness) return {};
  FaintColumns faint{.columns = {}, .sizes = {}, .usual_size = *median};
  for (int j = 0; j < std::ssize(sizes); ++j) {
    if (faint.usual_size - sizes[j] < least_faintness) continue;
    const Norms norms = m.column_norms(j, power_of_two(scales[j]));
    const double if_constant = static_cast<double>(m.count(Lines::rows)) * norms.largest;
    faint.columns.push_back({j, std::sqrt(norms.squares), norms.sum >= constant_share * if_constant});
  }
  if (!faint.columns.empty()) faint.sizes = std::move(sizes);
  return faint;
}

Balance callers_balance(const Outline& m) {
  std::vector<int> rows = m.exponents(Lines::rows);
  ExponentRange whole;
  for (const ExponentRange& column : m.ranges(Lines::columns, rows)) whole.merge(column);
  return {.rows = std::move(rows),
          .columns = std::vector<int>(m.count(Lines::columns), -whole.highest_or_zero()),
          .weights = std::vector<int>(m.count(Lines::rows), 0)};
}

// Rows can seem weighted because a column in large units has zeros. Their small entries are then data and not
// rounding, which shows in that the columns' scales alone do as well. Sorting such rows does no harm, but the
// basis of a deficient matrix would mix those entries with the large ones. Conversely a column can seem to be
// in small units because it lies in light rows. Either mistake leaves tiny entries in E, from which the basis
// gets few digits, so a deficient matrix takes the balance with the more even entries.
BalanceChoice choose_balance(std::span<const KeptPart> kept, Index columns) {
  const std::size_t last = kept.size() - 1;
  const KeptPart& rows_first = kept.front();
  const KeptPart& columns_first = kept.back();
  const auto taking = [&](std::size_t k) {
    return BalanceChoice{k, kept[k].weight_span >= noisy_weight_span};
  };
  if (improves_on(columns_first, rows_first)) return taking(last);
  if (improves_on(rows_first, columns_first)) return taking(0);
  if (columns_first.rank < columns && std::abs(rows_first.spread - columns_first.spread) > unweighted_span)
    return taking(rows_first.spread < columns_first.spread ? 0 : last);
  if (columns_first.weight_span >= drowning_weight_span) return taking(0);
  if (columns_first.rank < columns) return taking(last);
  if (rows_first.weight_span < larger(drowning_weight_span, columns_first.weight_span + noisy_weight_span))
    return taking(0);
  return {.condition_bound = times_power_of_two(columns_first.condition, columns_first.weight_span)};
}

double rank_tolerance(Index rows, std::optional<double> rcond) {
  const double usual = larger(least_tolerance, tolerance_per_root * std::sqrt(rows)) * unit_roundoff;
  return std::clamp(rcond.value_or(usual), usual / tolerance_over_noise, usual);
}

double rank_cut(Index rows, double norm, std::optional<double> rcond) {
  const double of_data = cut_per_row * static_cast<double>(rows) * unit_roundoff * norm;
  return larger(rank_tolerance(rows, rcond), smaller(of_data, rcond.value_or(of_data)));
}

bool is_near_cut(double inverse_norm, double cut) { return inverse_norm * cut * near_cut_margin >= 1; }

// The basis of a deficient matrix's row space meets both scales at once.
bool are_scales_wild(const Outline& m, int column_span, bool is_deficient) {
  const int row_span = span_of_rows(m, LightRows::scaled);
  return (is_deficient ? row_span + column_span : larger(row_span, column_span)) > widest_tame_span;
}

double rounding_noise(Index rows) { return rank_tolerance(rows) / tolerance_over_noise; }

bool PlainVerdict::may_be_deficient() const { return !(condition * estimate_margin * rank_cut(rows, 1) < 1); }

// A dense estimate is in the 1-norm, which the 2-norm may exceed by a factor of √n in each of R and its
// inverse.
bool PlainVerdict::may_be_cut(double rcond) const {
  const double most =
      times_power_of_two(condition, column_span) * estimate_margin * static_cast<double>(columns);
  return rcond > 0 && !(most * rcond < 1);
}

// The weights show in the condition number where the heavy rows share their columns with the light ones, and
// in the columns' scales where they do not.
bool PlainVerdict::may_have_lost_rows() const {
  return !(times_power_of_two(condition, column_span) <= recoverable_weight);
}

bool PlainVerdict::may_rest_on_light_rows() const { return !(condition <= recoverable_condition); }

std::vector<int> within_reach(std::span<const int> exponents, int reach) {
  std::map<int, int, std::greater<>> narrowed;
  for (const int exponent : exponents) narrowed[exponent] = 0;
  for (int widest = reach; !narrowed.empty(); widest = widest * 3 / 4) {
    int above = narrowed.begin()->first;
    int level = 0;
    for (auto& [exponent, replacement] : narrowed)
      replacement = level -= smaller(std::exchange(above, exponent) - exponent, widest);
    if (-level <= reach) break;
  }
  std::vector<int> result(exponents.size());
  std::ranges::transform(exponents, result.begin(), [&](int exponent) { return narrowed[exponent]; });
  return result;
}

}  // namespace felsic::detail
