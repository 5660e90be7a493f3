// Maximum-product matching, as in MC64 (Olschowka and Neumaier, "A new pivoting strategy for Gaussian
// elimination", 1996; Duff and Koster, "On algorithms for permuting large entries to the diagonal of a sparse
// matrix", 2001). It is the assignment problem of assignment.hpp. Its duals give the scaling, since
// 2^u[i] |a(i, j)| 2^v[j] = 2^-slack(i, j) is at most 1, and is near 1 on the matching.
#include "sparse/ordering/matching/matching.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <memory>
#include <optional>
#include <utility>

#include "core/host/parallel.hpp"
#include "core/text.hpp"
#include "dense/equilibration.hpp"
#include "sparse/ordering/graph.hpp"
#include "sparse/ordering/matching/assignment.hpp"

namespace felsic::detail {
namespace assignment {
namespace {

/// The larger part of a complex number stands for its modulus.
template <class T>
double size_of(T value) {
  return larger(std::fabs(real_part(value)), std::fabs(imaginary_part(value)));
}

/// The cost -log₂ size, as a multiple of 2⁻¹⁶ that never rises with the size. A zero costs infinity. The
/// mantissa's logarithm is interpolated in a table, which takes a fraction of the time of `std::log2`.
class CostTable {
 public:
  CostTable() {
    for (int k = 0; k <= steps; ++k)
      logs_[k] = std::lround(std::log2(1 + static_cast<double>(k) / steps) * unit);
  }

  float operator()(double size) const {
    if (size < std::numeric_limits<double>::min())
      return size == 0 ? std::numeric_limits<float>::infinity() : (*this)(size * 0x1p64) + 64;
    constexpr int mantissa_bits = 52;
    constexpr int bias = 1023;
    constexpr int rest_bits = mantissa_bits - step_bits;
    const auto bits = std::bit_cast<std::int64_t>(size);
    const std::int64_t step = (bits >> rest_bits) & (steps - 1);
    const std::int64_t rest = bits & ((std::int64_t{1} << rest_bits) - 1);
    const std::int64_t fraction = logs_[step] + (((logs_[step + 1] - logs_[step]) * rest) >> rest_bits);
    return static_cast<float>((bias - (bits >> mantissa_bits)) * unit - fraction) * (1.0F / unit);
  }

 private:
  static constexpr int step_bits = 8;
  static constexpr int steps = 1 << step_bits;
  static constexpr int unit = 1 << 16;
  std::array<std::int64_t, steps + 1> logs_{};
};

const CostTable& cost_table() {
  static const CostTable table;
  return table;
}

/// Rounds halves away from zero, as `std::lround` does, but without a call.
int rounded(double dual) { return static_cast<int>(dual + std::copysign(0.5, dual)); }

/// Rounds the duals to exponents, clamped so that any row's plus any column's is within `exponent_reach`.
std::vector<int> exponents_from(const Duals& duals) {
  const std::size_t n = duals.u.size();
  std::vector<int> exponents(2 * n);
  int lowest = 0;
  int highest = 0;
  for (std::size_t i = 0; i < n; ++i) {
    exponents[i] = std::clamp(rounded(duals.u[i]), -exponent_reach, exponent_reach);
    lowest = smaller(lowest, exponents[i]);
    highest = larger(highest, exponents[i]);
  }
  for (std::size_t j = 0; j < n; ++j)
    exponents[n + j] = std::clamp(rounded(duals.v[j]), -exponent_reach - lowest, exponent_reach - highest);
  return exponents;
}

/// The scaling if each row's largest entry is on the diagonal, and otherwise nothing. That is the commonest
/// case, and it needs no costs and no scales for the columns.
template <class T>
std::optional<std::vector<int>> exponents_if_diagonal_is_largest(const SparseRows<T>& a) {
  const CostTable& cost_of = cost_table();
  std::vector<int> exponents(2 * static_cast<std::size_t>(a.rows));
  std::atomic<bool> is_largest = true;
  parallel_for(a.rows, divide_up(a.entries, larger(a.rows, 1)), [&](Index begin, Index end) {
    for (Index i = begin; i < end && is_largest.load(std::memory_order_relaxed); ++i) {
      double largest = 0;
      int diagonal = -1;
      for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
        largest = larger(largest, size_of(a.values[k]));
        diagonal = a.indices[k] == i ? k : diagonal;
      }
      if (diagonal >= 0 && largest > 0 && size_of(a.values[diagonal]) == largest)
        exponents[i] = std::clamp(rounded(cost_of(largest)), -exponent_reach, exponent_reach);
      else
        is_largest = false;
    }
  });
  return is_largest ? std::optional(std::move(exponents)) : std::nullopt;
}

/// Fills in the costs, and returns the duals that equilibrate A: they leave no slack in the largest entry of
/// each row, and then of each column. The dual of a row or column that is zero is infinite.
template <class T>
Duals equilibrate(const SparseRows<T>& a, float* costs) {
  const CostTable& cost_of = cost_table();
  Duals duals{.u = std::vector<double>(a.rows), .v = std::vector<double>(a.rows, infinity)};
  for_each_row(a, [&](int i) {
    float least = std::numeric_limits<float>::infinity();
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k)
      least = smaller(least, costs[k] = cost_of(size_of(a.values[k])));
    duals.u[i] = least;
    for (int k = a.offsets[i]; k < a.offsets[i + 1] && least != infinity; ++k) {
      // A minimum does not depend on the order in which the threads arrive.
      const std::atomic_ref v(duals.v[a.indices[k]]);
      const double offer = costs[k] - static_cast<double>(least);
      for (double seen = v.load(std::memory_order_relaxed);
           offer < seen && !v.compare_exchange_weak(seen, offer, std::memory_order_relaxed);) {
      }
    }
  });
  return duals;
}

/// Gives the rows and columns that are zero finite duals. Returns a description of one, or an empty string.
std::string settle_zero_lines(Assignment& state) {
  auto& [u, v] = state.duals;
  std::string zero_line;
  for (const auto& [duals, kind] : {std::pair(&u, "row"), std::pair(&v, "column")}) {
    const auto zero = std::ranges::find(*duals, infinity);
    if (zero != duals->end() && zero_line.empty())
      zero_line = text("{} {} is zero", kind, zero - duals->begin() + 1);
  }
  for (int i = 0; i < state.a.rows && !zero_line.empty(); ++i) {
    // An unknown that has neither an equation nor a part in any, such as an isolated node, pivots on itself.
    if (u[i] == infinity && v[i] == infinity) state.pair(i, i);
    if (u[i] == infinity) u[i] = 0;
    if (v[i] == infinity) v[i] = 0;
  }
  return zero_line;
}

/// The largest slack on the diagonal, or the first that exceeds `limit`.
double largest_slack_on_diagonal(const Assignment& state, double limit) {
  double worst = 0;
  for (int i = 0; i < state.a.rows && worst <= limit; ++i) {
    if (state.column_of[i] != i) worst = larger(worst, state.slack_at(i, i));
  }
  return worst;
}

bool has_slack_on_matching(const Assignment& state) {
  std::atomic<bool> found = false;
  for_each_row(state.a, [&](int i) {
    if (!found.load(std::memory_order_relaxed) && state.slack_at(i, state.column_of[i]) > 0) found = true;
  });
  return found;
}

/// Pairs the unmatched rows with the unmatched columns, on the diagonal where it can.
void pair_the_rest(Assignment& state) {
  for (int i = 0; i < state.a.rows; ++i) {
    if (state.column_of[i] == unmatched && state.row_of[i] == unmatched) state.pair(i, i);
  }
  for (int i = 0, j = 0; i < state.a.rows; ++i) {
    if (state.column_of[i] != unmatched) continue;
    while (state.row_of[j] != unmatched) ++j;
    state.pair(i, j);
  }
}

double drift_between(const Duals& a, const Duals& b) {
  double drift = 0;
  for (std::size_t i = 0; i < a.u.size(); ++i)
    drift = larger(drift, larger(std::fabs(a.u[i] - b.u[i]), std::fabs(a.v[i] - b.v[i])));
  return drift;
}

/// Along a chain of entries the duals can grow without bound, and their scaling would push x out of range. If
/// any must move more than so many bits from equilibration, that is used instead.
constexpr double most_drift = 200;
constexpr double harmless_drift = 10;

/// Whether so many rows are unmatched that a second start costs little beside their searches.
bool is_poor_start(const Assignment& state) {
  constexpr Index rows_per_search = 64;
  return std::ranges::count(state.column_of, unmatched) * rows_per_search > state.a.rows;
}

/// Completes the greedy matching, and chooses the scaling.
void search(Assignment& state, Matching& result) {
  std::optional<Assignment> restart;
  if (state.tolerance > 0 && result.defect.empty() && is_poor_start(state))
    restart = start_as_saddle_point(state, result.entries_searched);
  if (restart && drift_between(state.duals, restart->duals) > most_drift) restart.reset();
  const Duals plain = restart ? std::exchange(state, std::move(*restart)).duals : state.duals;
  Augmentation augmentation = augment(state);
  result.entries_searched += augmentation.entries_searched;
  if (result.defect.empty()) result.defect = std::move(augmentation.defect);
  if (!result.defect.empty()) {
    pair_the_rest(state);
    // The duals of an incomplete matching do not bound every entry.
    result.exponents = exponents_from(plain);
    return;
  }
  // For symmetric moduli, the two entries of a pair have equal shares of the product but not equal slacks.
  split_cycles(state, 2 * state.tolerance);
  double drift = drift_between(plain, state.duals);
  if (drift > harmless_drift && augmentation.needed_phases && !restart) {
    retract_duals(state, plain);
    drift = drift_between(plain, state.duals);
  }
  result.exponents = exponents_from(drift <= most_drift ? state.duals : plain);
  result.drifted = drift > harmless_drift && drift <= most_drift;
  if (result.drifted) result.plain_exponents = exponents_from(plain);
}

Matching solve(const Pattern& a, const float* costs, Duals duals, Preference preference, Index most_exactly) {
  Assignment state{.a = a,
                   .costs = costs,
                   .duals = std::move(duals),
                   .column_of = std::vector<int>(a.rows, unmatched),
                   .row_of = std::vector<int>(a.rows, unmatched)};
  Matching result;
  result.defect = settle_zero_lines(state);
  if (preference == Preference::diagonal) {
    // The diagonal is kept if, after equilibration, each of its entries is at least 2⁻⁵.
    constexpr double bits_below_largest = 5;
    if (const double worst = largest_slack_on_diagonal(state, bits_below_largest);
        worst <= bits_below_largest) {
      result.columns = identity_order(a.rows);
      result.exponents = exponents_from(state.duals);
      result.provisional = worst > 0;
      return result;
    }
    // Rounding the scales to powers of two changes an entry by as much as this tolerance does.
    if (a.entries > most_exactly) state.tolerance = 1;
  }
  match_greedily(state);
  if (std::ranges::find(state.column_of, unmatched) == state.column_of.end())
    result.exponents = exponents_from(state.duals);
  else
    search(state, result);
  result.provisional = state.tolerance > 0 && result.defect.empty() && has_slack_on_matching(state);
  result.columns = std::move(state.column_of);
  return result;
}

}  // namespace
}  // namespace assignment

template <class T>
Matching match(const SparseRows<T>& a, Preference preference, Index most_exactly) {
  if (auto exponents = assignment::exponents_if_diagonal_is_largest(a))
    return {.columns = identity_order(a.rows), .exponents = std::move(*exponents), .defect = {}};
  const auto costs = std::make_unique_for_overwrite<float[]>(a.entries);
  return assignment::solve(a, costs.get(), assignment::equilibrate(a, costs.get()), preference, most_exactly);
}

template Matching match(const SparseRows<double>&, Preference, Index);
template Matching match(const SparseRows<Complex<double>>&, Preference, Index);

}  // namespace felsic::detail
