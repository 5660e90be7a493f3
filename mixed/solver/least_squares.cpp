// A row or a column that is as small as the rounding errors of the others may be data, with a small weight or
// in tiny units, or it may be what cancellation has left of zeros. The matrix cannot tell. But a weight
// scales b's element along with its row, and a column of noise explains little of b.
#include "mixed/solver/least_squares.hpp"

#include <algorithm>

#include "dense/equilibration.hpp"
#include "mixed/refinement/least_squares_verdict.hpp"

namespace felsic::detail {
namespace {

/// A row has a weight if its element of b, without that weight, is at most this many powers of two above the
/// others. In a row of rounding errors it would be about 50 above them.
constexpr int most_b_excess = 10;
/// A faint column's unknown is enormous if a column of the usual size would then outweigh every term of M x
/// by this many powers of two. That is half of the least faintness.
constexpr int enormous_excess = 20;
/// A faint column is data if its term of M x is at least this share of the residual.
constexpr double explaining_share = 0.5;
/// The noise of a centred constant is constant too, and serves as an intercept. So a constant column is data
/// only in a close fit, in which its term is this multiple of the residual.
constexpr double close_fit_multiple = 256;
/// With k more rows than columns, noise explains a share of about 1 / √k. Below this k it reaches
/// `explaining_share` by chance more than once in a hundred times, so the fit is no evidence.
constexpr Index least_spare_rows = 32;

template <class T>
bool has_weights_of(Stream& stream, In<T> b, const DoubtfulRows& rows) {
  Survey<T> survey(stream);
  Buffer<int> memory(stream);
  const std::vector<ExponentRange> trusted = survey.exponents(b, memory.upload(rows.if_trusted));
  const std::vector<ExponentRange> otherwise = survey.exponents(b, memory.upload(rows.otherwise));
  return std::ranges::equal(trusted, otherwise, [](const ExponentRange& one, const ExponentRange& other) {
    return one.highest <= other.highest + most_b_excess;
  });
}

/// Whether some faint column has an enormous unknown, and yet explains no column of B.
template <class T>
bool fits_noise(Stream& stream, const FaintColumns& faint, In<T> b, In<T> x, double relative_residual) {
  if (faint.columns.empty() || b.rows < x.rows + least_spare_rows) return false;
  Survey<T> survey(stream);
  Buffer<int> memory(stream);
  const std::vector<ExponentRange> terms = survey.exponents(x, memory.upload(faint.sizes));
  const std::vector<ExponentRange> of_b = survey.exponents(b);
  std::vector<bool> is_enormous(faint.columns.size(), false);
  std::vector<bool> explains(faint.columns.size(), false);
  for (Index k = 0; k < b.columns; ++k) {
    if (terms[k].all_zero()) continue;
    // Both sides of the comparison are scaled by 2^shift, so that no square overflows.
    const int shift = std::clamp(-of_b[k].highest_or_zero(), -exponent_reach, exponent_reach);
    const double residual =
        relative_residual *
        std::sqrt(survey.norms(b.column(k), {.scale = power_of_two(shift)}).front().squares);
    const std::vector<T> unknowns = download(stream, &x(0, k), x.rows);
    for (std::size_t f = 0; f < faint.columns.size(); ++f) {
      const FaintColumn& column = faint.columns[f];
      const double unknown = modulus(unknowns[column.index]);
      const double term = times_power_of_two(unknown, faint.sizes[column.index] + shift) * column.length;
      if (term >= (column.is_constant ? close_fit_multiple : explaining_share) * residual) explains[f] = true;
      if (unknown > 0 && exponent_of(unknown) + faint.usual_size >= terms[k].highest + enormous_excess)
        is_enormous[f] = true;
    }
  }
  return !std::ranges::equal(is_enormous, explains,
                             [](bool large, bool genuine) { return !large || genuine; });
}

bool has_stalled(const Report& report, Index order) {
  return report.status == Status::not_converged && report.backward_error > acceptable_error(order);
}

/// Whether the report could be wrong by an error that no correction shows.
bool is_unproven(const FactorInfo& factors, Equation equation, const Report& report) {
  // Lost entries can leave the unknown of a tiny column wrong. The least norm has no such unknown.
  if (equation == Equation::least_squares) return factors.may_lose_small_entries;
  // For the least norm, M's weights are the units of x. The pivoted factors drop what is small in a heavy
  // row, and corrections then cannot see an error in the unknown of a light one.
  return report.forward_error_bound && factors.weight_ratio > 1 / threshold::singular_within;
}

}  // namespace

template <class T>
Report solve_least_squares(Stream& stream, const System<T>& system, RefiningSolver<T>& solver, In<T> b,
                           Block<T> x, Op op, std::optional<double> tolerance,
                           std::optional<Index> most_steps) {
  Report report = solver.solve(b, x, op, tolerance);
  const CurrentFactors<T>& factors = solver.factors();
  const auto solve_with = [&](QrAdvice advice) {
    if (factors.info().advice == advice) return;
    const Report earlier = report;
    const WorkingPrecision precision = factors.attempt().precision;
    factors.factorization().advise(advice);
    solver.factor(precision);
    report = solver.solve(b, x, op, tolerance);
    report.fallback = earlier.fallback;
    report.single_broke_down = earlier.single_broke_down;
    report.seconds.factor += earlier.seconds.factor;
    report.seconds.refine += earlier.seconds.refine;
  };
  if (factors.breakdown()) return report;

  const FactorInfo found = factors.info();
  QrAdvice advice = found.advice;
  // For the least norm, b has no element for a row of M.
  advice.trusts_light_rows = !found.doubtful_rows.if_trusted.empty() &&
                             system.map_for(op).equation == Equation::least_squares &&
                             has_weights_of<T>(stream, b, found.doubtful_rows);
  solve_with(advice);
  const auto doubt = [&] {
    return report.solved() ? std::fmin(solver.next_correction(), 1.0)
                           : std::numeric_limits<double>::infinity();
  };
  const auto is_settled = [&] { return has_settled(doubt(), factors.info().condition.value_or(0)); };
  if (factors.attempt().precision.is_last() && report.iterations < most_steps.value_or(unlimited) &&
      (report.solved() ? !is_settled() : has_stalled(report, system.order()))) {
    QrAdvice best = advice;
    double least_doubt = doubt();
    for (const QrRemedy remedy : {QrRemedy::none, QrRemedy::keeps_remainders, QrRemedy::in_systems_scales}) {
      if (remedy == advice.remedy || is_settled()) continue;
      solve_with({advice.trusts_light_rows, remedy});
      if (doubt() >= least_doubt && !is_settled()) continue;
      best.remedy = remedy;
      least_doubt = doubt();
    }
    solve_with(best);
  }
  if (report.solved() && (!is_settled() || is_unproven(factors.info(), system.map_for(op).equation, report) ||
                          fits_noise<T>(stream, found.faint, b, x, report.relative_residual.value_or(0)))) {
    report.ill_conditioned = true;
    report.forward_error_bound.reset();
  }
  return report;
}

#define FELSIC_INSTANTIATE(T) template decltype(solve_least_squares<T>) solve_least_squares<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
