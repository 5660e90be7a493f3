// Every comparison is written so that NaN fails it.
#include "testing/properties/judge.hpp"

#include <algorithm>
#include <cmath>

#include "core/backend.hpp"
#include "felsic/krylov.hpp"
#include "sparse/suitesparse/adapter.hpp"
#include "testing/properties/augmented_reference.hpp"
#include "testing/properties/exact_rank.hpp"
#include "testing/properties/least_squares_judge.hpp"
#include "testing/properties/oracle.hpp"
#include "testing/support/matrices.hpp"
#include "testing/support/ratios.hpp"

namespace felsic::test {
namespace {

using detail::text;

/// For the roundings in the report's own figures.
constexpr double slack = 1.001;
/// From here a 2-norm may be reported as infinite.
constexpr double root_of_overflow = 1e150;

/// A sum in double-double cannot tell less from zero.
constexpr double finest_residual = u * u;

/// Of the worst column.
struct Residuals {
  /// max |r|ᵢ / (|A||x| + |b|)ᵢ.
  double componentwise = 0;
  /// Likewise, without the rows that may come near underflow once they are scaled.
  double in_range = 0;
  /// Likewise, with ‖row‖₁ ‖x‖∞ added below in the rows that may be excused.
  double excused = 0;
  /// ‖r‖₂ / ‖b‖₂.
  double relative = 0;
  /// ‖|A||x| + |b|‖₂ / ‖b‖₂, by which the rounding of a sum is magnified in `relative`.
  double cancellation = 0;
  /// All the terms of some row lie below the range of double.
  bool underflows = false;
};

Residuals measure(const WideMatrix& a, View<const Z> x, View<const Z> b) {
  constexpr WideReal negligible = 0x1p-968;
  Residuals worst;
  const WideVector row_sums = moduli_product(a, WideVector(x.rows(), 1));
  for (Index j = 0; j < b.columns(); ++j) {
    const WideVector x_j = widened_column(x, j);
    const WideVector b_j = widened_column(b, j);
    const WideVector r = residual(a, x_j, b_j);
    const WideVector d = terms(a, x_j, b_j);
    const WideReal x_size = largest(x_j);
    for (Index i = 0; i < b.rows(); ++i) {
      const WideReal t = row_sums[i].real() * x_size;
      const bool excused = size_of(b_j[i]) < negligible && d[i].real() <= slack * 1000 * x.rows() * u * t;
      worst.underflows |= d[i].real() > 0 && static_cast<double>(d[i].real()) == 0;
      if (d[i].real() > 0x1p-800 * t)
        worst.in_range = std::max(worst.in_range, ratio(size_of(r[i]), d[i].real()));
      worst.componentwise = std::max(worst.componentwise, ratio(size_of(r[i]), d[i].real()));
      worst.excused = std::max(worst.excused, ratio(size_of(r[i]), d[i].real() + (excused ? t : 0)));
    }
    worst.relative = std::max(worst.relative, ratio(length(r), length(b_j)));
    worst.cancellation = std::max(worst.cancellation, ratio(length(d), length(b_j)));
  }
  return worst;
}

/// Keeps the first promise that is broken.
class Promises {
 public:
  void expect(bool kept, const std::string& otherwise) {
    if (!kept && broken_.empty()) broken_ = otherwise;
  }
  void expect_at_most(std::string_view what, double value, std::string_view limit_name, double limit) {
    expect(value <= limit, text("{} is {:.3e}, and {} is {:.3e}", what, value, limit_name, limit));
  }
  /// `reported` lies between `least` and `most`, but for `noise`.
  void expect_reported(std::string_view what, std::optional<double> reported, double least, double most,
                       double noise) {
    const double value = reported.value_or(NAN);
    expect(least <= slack * value + noise && (value <= slack * most + noise || most > root_of_overflow),
           text("{} is from {:.3e} to {:.3e}, and is reported as {:.3e}", what, least, most, value));
  }

  [[nodiscard]] Finding finding(bool success, Verdict otherwise) const {
    if (broken_.empty()) return {otherwise};
    return {success ? Verdict::false_success : Verdict::other_fault, broken_};
  }

 private:
  std::string broken_;
};

/// ‖Aᴴ (b - Ax)‖ / (‖A‖ (‖A‖‖x‖ + ‖b‖)) for a tall A, and ‖b - Ax‖ / (‖A‖‖x‖ + ‖b‖) otherwise, in 2-norms of
/// the elements. `least` is the spacing of the numbers near zero.
double normwise_error(const WideMatrix& a, const WideVector& x, const WideVector& b, WideReal least) {
  WideVector row_lengths;
  for (const WideVector& row : a) row_lengths.emplace_back(length(row));
  const WideReal size = length(row_lengths);
  if (size == 0) return 0;
  const WideVector r = residual(a, x, b);
  const WideReal error =
      b.size() > x.size() ? length(residual(adjoint(a), r, WideVector(x.size()))) / size : length(r);
  const WideReal underflow = (b.size() + x.size()) * least * (1 + size + length(x));
  return ratio(std::max(error - underflow, WideReal{0}), size * length(x) + length(b));
}

/// Divides each element by the largest in its row of A. A zero row counts as the lightest of the others.
WideVector by_rows(const WideMatrix& a, WideVector v) {
  WideReal lightest = INFINITY;
  for (const WideVector& row : a) lightest = largest(row) > 0 ? std::min(lightest, largest(row)) : lightest;
  for (std::size_t i = 0; i < v.size() && std::isfinite(lightest); ++i)
    v[i] /= std::max(largest(a[i]), lightest);
  return v;
}

/// A semidefinite A with its diagonal raised far below the rounding of double precision. That hardly changes
/// the solution of a consistent system, and gives an inconsistent one a far larger x than any solver in
/// double finds.
WideMatrix regularized(WideMatrix a) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i][i] *= 1 + WideReal{0x1p-58};
  return a;
}

/// The longest column's length over the shortest's.
WideReal grading_of_columns(const WideMatrix& a) {
  std::vector<WideReal> lengths;
  for (const WideVector& column : adjoint(a)) lengths.push_back(length(column));
  return lengths.empty() ? 1 : std::ranges::max(lengths) / std::ranges::min(lengths);
}

class DirectJudge {
 public:
  DirectJudge(const Problem& problem, const Options& options, const Report& report, View<const Z> x)
      : problem_(problem),
        options_(options),
        report_(report),
        x_(x),
        a_(widened(problem.a, problem.op)),
        by_qr_(options.method == Method::qr || problem.a.rows() != problem.a.columns()),
        order_(by_qr_ ? x.rows() + problem.b.rows() : x.rows()),
        has_reference_(order_ <= largest_reference && problem.a.size() > 0),
        acceptable_(std::max(4.0, std::sqrt(order_)) * u) {
    const bool by_products = report.storage == Storage::dense && options.accuracy == Accuracy::backward &&
                             !options.tolerance &&
                             x.columns() > report.device.backend().tuning.exact_residual_columns;
    noise_ = by_products ? acceptable_ : 4 * order_ * order_ * u * u;
  }

  Finding run() {
    const bool trusted = report_.solved() && !report_.ill_conditioned;
    promises_.expect(report_.solved() == report_.reason.empty(), "the reason belies the status");
    promises_.expect(trusted || !report_.forward_error_bound,
                     "there is a bound on an answer that is not trusted");
    const bool has_best =
        report_.status == Status::singular && options_.best_if_singular && report_.backward_error;
    if (report_.solved() || report_.status == Status::not_converged || has_best)
      check_figures();
    else
      promises_.expect(x_.size() == 0 || std::isnan(x_[0].real()), "X is not NaN after a breakdown");
    const Index full_rank = std::min(problem_.a.rows(), problem_.a.columns());
    promises_.expect(!by_qr_ || !report_.solved() || report_.rank, "QR gives no rank");
    if (trusted && report_.rank.value_or(full_rank) < full_rank && all_finite(x_)) {
      const std::string fault = fault_in_cut(problem_, report_, x_);
      promises_.expect(fault.empty(), fault);
    } else if (trusted && x_.size() > 0 && all_finite(x_)) {
      promises_.expect(!problem_.singular, "the matrix is singular to rounding, and is not flagged");
      if (has_reference_) check_against_reference();
    }
    Finding finding = promises_.finding(report_.solved(), trusted            ? Verdict::solved
                                                          : report_.solved() ? Verdict::flagged
                                                                             : Verdict::reported_failure);
    if (finding.is_fault() || trusted) return finding;
    if (must_solve() || (!report_.solved() && is_solvable()))
      return {Verdict::other_fault, "a sound problem was not solved"};
    if (is_solvable() && !(report_.relative_residual <= 1e-10))
      return {Verdict::needless_failure, "X has lost six digits to its part in the null space"};
    if (!by_qr_ && is_well_posed() && (!report_.solved() || !(forward_error(false) <= 1e-3)))
      return {Verdict::needless_failure,
              "small changes of the entries leave X six digits, and these were not found"};
    return finding;
  }

 private:
  void check_figures() {
    promises_.expect(all_finite(x_), "X is not finite");
    if (!all_finite(x_)) return;
    const Residuals found = measure(a_, x_, problem_.b);
    // A figure may be too high where underflow leaves it in doubt. That is no fault in a report of failure.
    const bool tight = report_.solved() && !problem_.extreme;
    // QR's is a sum of two vectors, and is raised by the rounding of that sum.
    // The backward error bounds the largest element of one of them.
    const double raised =
        by_qr_ ? 2 * u * std::sqrt(order_) * report_.backward_error.value_or(0) * found.cancellation : 0;
    promises_.expect_reported("the relative residual", report_.relative_residual, found.relative,
                              tight ? found.relative + raised : INFINITY, noise_ * found.cancellation);
    if (!by_qr_) {
      promises_.expect_reported("the backward error", report_.backward_error, found.excused,
                                tight ? found.componentwise : INFINITY, noise_);
    }
    if (!report_.solved()) return;
    if (!by_qr_ && !options_.tolerance && !problem_.extreme &&
        (problem_.decaying || report_.factor_precision == FactorPrecision::single_precision)) {
      promises_.expect_at_most("the backward error with no row excused", found.in_range, "the limit",
                               problem_.decaying ? 1e-13 : slack * acceptable_ + noise_);
    }
    if (!by_qr_ && report_.ill_conditioned && !options_.tolerance) {
      promises_.expect_at_most("the error of a flagged X that does not satisfy its equations",
                               forward_error(true), "the limit", 0.5);
    } else if (options_.tolerance) {
      promises_.expect_at_most("the relative residual", found.relative, "the tolerance",
                               slack * *options_.tolerance + finest_residual);
    } else {
      promises_.expect_at_most("the reported backward error", report_.backward_error.value_or(NAN),
                               "the limit", acceptable_);
    }
  }

  /// Of the worst column of a square system. With `leniently`, a column that satisfies its equations counts
  /// as right, and so does what the reference leaves in doubt. Otherwise that counts as wrong.
  [[nodiscard]] double forward_error(bool leniently) const {
    std::optional<Reference> reference;
    double worst = 0;
    for (Index j = 0; j < x_.columns(); ++j) {
      const WideVector x = widened_column(x_, j);
      const WideVector b = widened_column(problem_.b, j);
      if (leniently && ratio(length(residual(a_, x, b)), length(b)) <= slack * 1e-8) continue;
      const bool is_singular =
          !reference && (problem_.consistent || (has_reference_ && !has_full_rank(problem_.a)));
      if (is_singular && leniently &&
          ratio(largest(by_rows(a_, residual(a_, x, b))), largest(by_rows(a_, b))) <= 1e-8)
        continue;
      if (is_singular && report_.method != Method::cholesky) return INFINITY;
      if (has_reference_ && !reference) reference.emplace(is_singular ? regularized(a_) : a_, true);
      if (!reference || reference->singular()) return leniently ? worst : INFINITY;
      const auto [exact, doubt] = reference->solve(b);
      const WideReal error = largest(combined(x, -1, exact)) + (leniently ? -4 : 4) * largest(doubt);
      if (leniently && !(error > 0)) continue;
      const double share = ratio(error, largest(exact));
      if (!(share <= worst)) worst = share;
    }
    return worst;
  }

  /// Skeel's condition number ‖|A⁻¹| (|A||x| + |b|)‖ / ‖x‖ is modest in every column, whatever A's own is.
  [[nodiscard]] bool is_well_posed() const {
    if (!has_reference_ || problem_.extreme || problem_.singular || options_.max_iterations ||
        options_.tolerance || options_.method != Method::automatic || !has_full_rank(problem_.a))
      return false;
    const Reference reference(a_, true);
    if (reference.singular()) return false;
    const WideMatrix inverse = reference.inverse();
    for (Index j = 0; j < x_.columns(); ++j) {
      const WideVector b = widened_column(problem_.b, j);
      const auto [x, doubt] = reference.solve(b);
      if (!(largest(moduli_product(inverse, terms(a_, x, b))) <= 1e10 * largest(x) &&
            largest(doubt) <= 1e-9 * largest(x)))
        return false;
    }
    return true;
  }

  /// A singular system that has a solution.
  [[nodiscard]] bool is_solvable() const {
    return problem_.consistent && !options_.max_iterations && !options_.tolerance &&
           (report_.storage == Storage::dense || detail::suitesparse::has_qr());
  }

  void check_against_reference() {
    promises_.expect(has_full_rank(problem_.a), "the matrix is exactly rank-deficient, and is not flagged");
    // A reference whose own rounding leaves a pivot of zero has no verdict.
    if (!by_qr_) {
      if (!report_.forward_error_bound) return;
      const Reference reference(a_, true);
      if (!reference.singular()) check_forward_error(reference);
      return;
    }
    AugmentedReference reference(a_, least_norm());
    if (reference.singular()) return;
    for (Index j = 0; j < x_.columns(); ++j) {
      promises_.expect_at_most(
          "the least backward error that explains X",
          reference.least_backward_error(widened_column(x_, j), widened_column(problem_.b, j)),
          "that reported", slack * report_.backward_error.value_or(NAN) + noise_ + u / 256);
    }
    if (report_.forward_error_bound) check_forward_error(reference);
  }

  template <class AnyReference>
  void check_forward_error(const AnyReference& reference) {
    for (Index j = 0; j < x_.columns(); ++j) {
      const auto [exact, doubt] = reference.solve(widened_column(problem_.b, j));
      const WideReal error = largest(combined(widened_column(x_, j), -1, exact));
      promises_.expect_at_most("the forward error",
                               ratio(std::max(error - 4 * largest(doubt), WideReal{0}), largest(exact)),
                               "its bound", report_.forward_error_bound.value());
    }
  }

  /// A square A that is solved by QR counts as tall, and its transposes as wide.
  [[nodiscard]] bool least_norm() const {
    return (problem_.op != Op::none) != (problem_.a.rows() < problem_.a.columns());
  }

  [[nodiscard]] bool must_solve() const {
    constexpr double sound_condition = 1e10;
    if (problem_.extreme || options_.max_iterations || options_.tolerance) return false;
    // If b is orthogonal to A's columns then x is 0, and no error is small beside it.
    if (by_qr_ && options_.accuracy == Accuracy::forward && report_.relative_residual > 1 - 1e-12)
      return false;
    // Columns so far apart magnify the rounding of a residual past any bound, which the flag then says.
    if (options_.accuracy == Accuracy::forward && report_.solved() && grading_of_columns(a_) > 1 / (256 * u))
      return false;
    // Scales from the largest entries cannot undo the grading of a matrix with zeros.
    const bool has_zeros =
        std::ranges::any_of(a_, [](const WideVector& row) { return std::ranges::count(row, Wide(0)) > 0; });
    const bool undone =
        !by_qr_ && (!has_zeros || report_.storage == Storage::sparse || report_.method == Method::cholesky);
    if (problem_.dominant && (!problem_.graded || undone)) return true;
    if (problem_.graded || !has_reference_ || options_.method == Method::cholesky) return false;
    if (by_qr_) {
      AugmentedReference reference(a_, least_norm());
      return !reference.singular() && reference.condition() <= sound_condition;
    }
    const Reference reference(a_, false);
    return !reference.singular() &&
           largest_row_sum(a_) * largest_row_sum(reference.inverse()) <= sound_condition;
  }

  const Problem& problem_;
  const Options& options_;
  const Report& report_;
  View<const Z> x_;
  WideMatrix a_;
  bool by_qr_;
  Index order_;
  bool has_reference_;
  double acceptable_;
  /// What the rounding of the solver's own residuals may hide, beside |A||x| + |b|.
  double noise_ = 0;
  Promises promises_;
};

/// What docs/accuracy.md promises of a Krylov method with no tolerance. The scaled residual is resolved only
/// `in_range`.
void check_default_rule(Promises& promises, const Problem& problem, View<const Z> x, bool in_range) {
  const WideMatrix a = widened(problem.a, Op::none);
  for (Index j = 0; j < x.columns(); ++j) {
    const WideVector b = widened_column(problem.b, j);
    const WideVector r = residual(a, widened_column(x, j), b);
    const WideVector d = terms(a, widened_column(x, j), b);
    promises.expect_at_most("the relative residual", ratio(length(r), length(b)), "what rounding allows",
                            slack * (1e-10 + 2 * u * ratio(length(d), length(b))));
    if (!in_range) continue;
    const WideReal whole = length(by_rows(a, b));
    promises.expect_at_most("the scaled residual", ratio(length(by_rows(a, r)), whole),
                            "what rounding allows",
                            slack * std::min(1e-3, 1e-9 + 2 * u * ratio(length(by_rows(a, d)), whole)));
  }
}

}  // namespace

Finding judge_direct(const Problem& problem, const Options& options, const Report& report, View<const Z> x) {
  return DirectJudge(problem, options, report, x).run();
}

Finding judge_krylov(const Problem& problem, double tolerance, bool suits, const Report& report,
                     View<const Z> x) {
  Promises promises;
  promises.expect(report.solved() == report.reason.empty(), "the reason belies the status");
  promises.expect(report.solved() == (report.ending == Ending::converged), "the ending belies the status");
  promises.expect(all_finite(x), "X is not finite");
  if (all_finite(x)) {
    const Residuals found = measure(widened(problem.a, Op::none), x, problem.b);
    const double noise = 4 * x.rows() * x.rows() * u * u;
    const bool tight = report.solved() && !problem.extreme && !found.underflows;
    promises.expect_reported("the relative residual", report.relative_residual, found.relative,
                             tight ? found.relative : INFINITY, noise * found.cancellation);
    promises.expect_reported("the backward error", report.backward_error, found.componentwise,
                             tight ? found.componentwise : INFINITY, noise);
    if (report.solved() && tolerance == default_tolerance) {
      check_default_rule(promises, problem, x, !problem.extreme && !found.underflows);
    } else if (report.solved()) {
      promises.expect_at_most("the relative residual", found.relative, "the tolerance",
                              slack * tolerance + finest_residual);
    }
  }
  const bool must_solve = suits && problem.dominant && !problem.graded && !problem.extreme;
  promises.expect(report.solved() || !must_solve, "a sound problem was not solved");
  return promises.finding(report.solved(), report.solved() ? Verdict::solved : Verdict::reported_failure);
}

Finding judge_driver(const Problem& problem, bool single, Index info, View<const Z> x) {
  Promises promises;
  const bool success = info == 0 && all_finite(x);
  const WideMatrix a = widened(problem.a, problem.op);
  const WideReal least =
      single ? std::numeric_limits<float>::denorm_min() : std::numeric_limits<double>::denorm_min();
  const double unit = (single ? unit_roundoff<float> : u) * std::max<Index>({1, x.rows(), problem.b.rows()});
  // Where the factors grow, or leave the range, LAPACK's routines promise nothing.
  for (Index j = 0; j < x.columns() && success && !problem.unstable; ++j) {
    promises.expect_at_most(
        "the test ratio", normwise_error(a, widened_column(x, j), widened_column(problem.b, j), least) / unit,
        "its threshold", ratio_threshold);
  }
  promises.expect(success || !problem.dominant || problem.graded || problem.extreme,
                  "a sound problem was not solved");
  return promises.finding(success, success ? Verdict::solved : Verdict::reported_failure);
}

}  // namespace felsic::test
