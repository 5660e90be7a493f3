// Refinement mends an answer to A x = b, but not a determinant or a solve with half of the factors. Those are
// only as good as the factors, which for the sake of solves may be in single precision, shifted, or changed
// by static pivoting. So the calls here first get factors that are good enough.
#include "mixed/solver/factor_access.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "core/require.hpp"
#include "dense/condition.hpp"
#include "mixed/solver/determinant_correction.hpp"

namespace felsic::detail {
namespace {

template <class T>
constexpr PivotSummary<T> zero_determinant{.log_modulus = -std::numeric_limits<double>::infinity(),
                                           .phase = T(0)};

}  // namespace

template <class T>
FactorAccess<T>::FactorAccess(Stream& stream, System<T>& system, RefiningSolver<T>& solver)
    : stream_(&stream),
      system_(&system),
      solver_(&solver),
      survey_(stream),
      vectors_(stream),
      no_exponents_(stream) {}

// The answer for b = 0 is found at once, so such a solve runs the test for singularity and nothing else.
template <class T>
Report FactorAccess<T>::report() {
  const ProblemMap map = system_->map_for(Op::none);
  const auto solve_for_zero = [&] {
    const Block<T> both = vectors_.aligned(larger(map.b_rows.size(), map.x_rows.size()), 2);
    kernels<Elementwise<T>>(*stream_).fill(*stream_, both, T(0));
    return solver_->probe(both({0, map.b_rows.size()}, {0, 1}), both({0, map.x_rows.size()}, {1, 2}),
                          Op::none);
  };
  Report report = solve_for_zero();
  // A limit on the steps may have kept single precision from giving way.
  if (report.ill_conditioned && !factors().attempt().precision.is_last()) {
    raise_precision("factor_report");
    report = solve_for_zero();
  }
  if (!factors().breakdown()) {
    const bool is_singular = report.ill_conditioned && !map.is_augmented();
    report.status = is_singular ? Status::singular : Status::factored;
    report.reason = is_singular ? "the matrix is singular to working precision" : "";
  }
  report.iterations = report.gmres_iterations = 0;
  report.history.clear();
  report.backward_error = report.relative_residual = report.forward_error_bound = std::nullopt;
  return report;
}

template <class T>
void FactorAccess<T>::apply(In<T> b, Block<T> x, Op op) {
  const std::vector<ExponentRange> exponents = survey_.finite_exponents(b, false, "B");
  ensure_sound_factors();
  require_factors();
  if (system_->order() == 0) return;
  for (const Range batch : Blocks(b.columns, system_->budget().batch_columns)) {
    solver_->workspace().pass_through(
        {b.columns_in(batch), std::span(exponents).subspan(batch.begin, batch.size()), op},
        factors().factorization(), x.columns_in(batch));
    Monitor::advance(static_cast<double>(batch.size()) / static_cast<double>(b.columns));
  }
}

// The factors are those of R A C, where R and C are diagonal matrices of powers of two.
template <class T>
PivotSummary<T> FactorAccess<T>::determinant(FactorChoice choice) {
  require_square("slogdet");
  const Index n = system_->order();
  if (n == 0) return {};
  if (is_known_singular()) return zero_determinant<T>;
  if (choice == FactorChoice::double_precision) solver_->ledger().record_need_of_double();
  ensure_sound_factors();
  const bool are_plain = !factors().breakdown() && factors().info().perturbed_pivots == 0 &&
                         factors().attempt().method != Method::qr &&
                         factors().attempt().pivoting != PivotStrategy::shifted;
  if ((choice == FactorChoice::double_precision || !are_plain) && !make_faithful("slogdet"))
    return zero_determinant<T>;
  std::optional<PivotSummary<T>> pivots = factors().factorization().pivots();
  if (!pivots) throw Error(ErrorCode::not_solved, "slogdet cannot read these factors' pivots");
  // Cholesky's errors are small beside each element's own diagonal, and so lose nothing that A's elements
  // determine.
  const Attempt& attempt = factors().attempt();
  if (pivots->phase != T(0) && attempt.precision.is_last() &&
      (attempt.method == Method::lu || attempt.method == Method::ldlt)) {
    load_random(Op::none);
    pivots->merge(determinant_correction(solver_->workspace(), factors().factorization()));
  }
  if (pivots->phase == T(0)) return zero_determinant<T>;
  const Scales scales = system_->scales();
  for (const int* on_device : {scales.row_exponents, scales.column_exponents}) {
    const std::vector<int> exponents = download(*stream_, on_device, n);
    pivots->log_modulus -=
        std::numbers::ln2 * static_cast<double>(std::reduce(exponents.begin(), exponents.end(), Index{0}));
  }
  pivots->phase = pivots->phase / modulus(pivots->phase);
  return *pivots;
}

// Refined solves are right with any factors, and in any units of the rows and the columns. For a singular
// matrix they seek a small x, so there the factors' own answers serve.
template <class T>
double FactorAccess<T>::rcond() {
  require_square("rcond");
  const Index n = system_->order();
  if (n == 0) return 1;
  if (is_known_singular()) return 0;
  bool is_flagged = report().ill_conditioned;
  if (!is_flagged) require_factors();
  if (is_flagged && !make_faithful("rcond")) return 0;

  load_random(Op::transpose);
  const double norm = std::ranges::max(solver_->workspace().callers_row_sums());
  // With vectors of about A's size, A⁻¹ times them is about the condition number, and does not overflow.
  constexpr double widest_scale = 0x1p900;
  const double scale = std::clamp(norm, 1 / widest_scale, widest_scale);
  const auto estimate = [&](bool refines) {
    bool has_overflowed = false;
    const double found = estimate_norm<T>(*stream_, n, [&](bool transposed, Block<T> v) {
      const Op op = transposed ? Op::transpose : Op::none;
      const Block<T> b = vectors_.aligned(n, 1);
      kernels<Refining<T>>(*stream_).weigh(*stream_, v, scale, nullptr, 0, b);
      if (refines) {
        const Report outcome = solver_->probe(b, v, op);
        is_flagged |= outcome.ill_conditioned || !outcome.solved();
      } else {
        apply(b, v, op);
      }
      if (std::isfinite(survey_.norms(v).front().sum)) return;
      has_overflowed = true;
      kernels<Elementwise<T>>(*stream_).fill(*stream_, v, T(0));
    });
    return has_overflowed ? 0 : smaller(1.0, scale / norm / found);
  };
  if (is_flagged) return estimate(false);
  const double refined = estimate(true);
  if (!is_flagged) return refined;
  return make_faithful("rcond") ? estimate(false) : 0;
}

// By Sylvester's law the pivots have the signs of the factors' product M. If plain steps with M shrink every
// error, the eigenvalues of M⁻¹ A lie within 1 of 1. Then no matrix between M and A is singular, so no
// eigenvalue changes its sign on the way. The null-vector test shows just that, growth and rounding included.
template <class T>
Inertia FactorAccess<T>::inertia() {
  require_square("inertia");
  if (system_->order() == 0) return {.certain = true};
  Refinement<T>& refinement = solver_->refinement();
  refinement.factor();
  bool certain = factors().attempt().method == Method::cholesky && is_inertia_certain();
  if (!certain && factors().attempt().method != Method::ldlt) {
    const Method method = factors().attempt().method;
    if (!system_->candidates().general_method) {
      require_factors();
      require(method != Method::cholesky,
              "inertia needs the method ldlt, since A is only semidefinite to working precision");
      throw Error(ErrorCode::invalid_argument,
                  text("inertia needs the method ldlt, and the factors are by {}", name(method)));
    }
    refinement.change_to({.method = Method::ldlt, .precision = factors().attempt().precision}, {});
  }
  refinement.keeping_method([&] {
    refinement.factor();
    while (!certain && !(certain = is_inertia_certain())) {
      const Attempt attempt = factors().attempt();
      if (is_known_singular() && attempt.precision.is_last() && !has_static_pivots()) break;
      const auto next = refinement.attempt_after({Outcome::Kind::answer_imprecise});
      if (!next) break;
      refinement.change_to(*next, "inertia needs factors in double precision");
    }
  });
  require_factors();
  system_->note_inertia();
  const std::optional<PivotSummary<T>> pivots = factors().factorization().pivots();
  if (!pivots) throw Error(ErrorCode::not_solved, "inertia cannot read these factors' pivots");
  const Index positive = pivots->positive - (certain ? 0 : pivots->faint_positive);
  const Index negative = pivots->negative - (certain ? 0 : pivots->faint_negative);
  return {positive, negative, system_->order() - positive - negative, certain};
}

template <class T>
bool FactorAccess<T>::is_inertia_certain() {
  require(!factors().info().is_complex_symmetric,
          "inertia needs a Hermitian matrix, and A is complex symmetric");
  const bool is_flagged = report().ill_conditioned;
  const Attempt& attempt = factors().attempt();
  return (attempt.method == Method::ldlt || attempt.method == Method::cholesky) && !factors().breakdown() &&
         !is_flagged && solver_->refinement().is_cleared() && !is_known_singular() &&
         factors().info().perturbed_pivots == 0 && attempt.pivoting != PivotStrategy::shifted;
}

template <class T>
bool FactorAccess<T>::has_static_pivots() const {
  const Attempt& attempt = factors().attempt();
  const Candidates left = system_->candidates();
  return attempt.method == Method::ldlt ? left.delayed_pivots && attempt.engine != Engine::delayed_pivots
                                        : left.strict_engine.has_value();
}

// The factors are those of D A D, so G is D⁻¹ times theirs.
template <class T>
void FactorAccess<T>::use_cholesky_factor(bool inverse, In<T> b, Block<T> x, Op op, FactorChoice choice) {
  const std::string_view call = inverse ? "solve_factor" : "multiply_factor";
  require_square(call);
  survey_.finite_exponents(b, false, "B");
  if (system_->order() == 0) return;
  make_cholesky(call, choice);
  if (choice == FactorChoice::double_precision) solver_->ledger().record_need_of_double();
  if (inverse) require_regular(call, choice);

  Stream& stream = *stream_;
  const auto& refining = kernels<Refining<T>>(stream);
  const CholeskyFactorUse use{.inverse = inverse, .adjoint = op != Op::none};
  // Gᵀ is the conjugate of Gᴴ.
  const bool conjugated = is_complex<T> && op == Op::transpose;
  stream.fill_zero(no_exponents_.array(b.columns), b.columns * sizeof(int));
  const int* exponents = system_->scales().row_exponents;
  const int sign = inverse ? 1 : -1;
  const bool scales_first = use.inverse != use.adjoint;
  const VectorScaling before{exponents, scales_first ? sign : 0, no_exponents_.data()};
  const VectorScaling after{exponents, scales_first ? 0 : -sign, no_exponents_.data()};
  for (const Range batch : Blocks(b.columns, system_->budget().batch_columns)) {
    const Block<T> scaled = vectors_.aligned(b.rows, batch.size());
    refining.scale(stream, b.columns_in(batch), before, conjugated, scaled);
    factors().factorization().use_cholesky_factor(use, scaled, scaled);
    refining.unscale(stream, scaled, after, conjugated, x.columns_in(batch));
    Monitor::advance(static_cast<double>(batch.size()) / static_cast<double>(b.columns));
  }
}

template <class T>
void FactorAccess<T>::require_factors() const {
  if (const std::optional<Breakdown>& breakdown = factors().breakdown())
    throw Error(ErrorCode::not_solved, "A has no factors: " + breakdown->reason);
}

template <class T>
void FactorAccess<T>::ensure_sound_factors() {
  Refinement<T>& refinement = solver_->refinement();
  refinement.factor();
  if (!are_pivots_checked_ && system_->has_stale_pivots() && !factors().breakdown() && !are_faithful()) {
    Attempt attempt = factors().attempt();
    attempt.pivoting = PivotStrategy::maximum_matching;
    refinement.change_to(attempt, {});
    refinement.factor();
  }
  // Nothing better can be had for a singular matrix, and the test for that may itself go on to other factors.
  while (!are_pivots_checked_ && are_spoilt() && !report().ill_conditioned && are_spoilt()) {
    const auto next = refinement.attempt_after({Outcome::Kind::answer_stalled});
    if (!next) break;
    refinement.change_to(*next, "static pivots have spoilt the factors in single precision");
    refinement.factor();
  }
  are_pivots_checked_ = true;
}

template <class T>
void FactorAccess<T>::require_square(std::string_view call) const {
  require(!system_->map_for(Op::none).is_augmented(),
          "{} needs a square matrix, and LU or Cholesky in place of qr", call);
}

template <class T>
void FactorAccess<T>::raise_precision(std::string_view call) {
  Attempt attempt = factors().attempt();
  if (attempt.precision.is_last()) return;
  attempt.precision = double_working;
  solver_->refinement().change_to(attempt, text("{} needs factors in double precision", call));
}

template <class T>
bool FactorAccess<T>::make_faithful(std::string_view call) {
  Refinement<T>& refinement = solver_->refinement();
  raise_precision(call);
  refinement.factor();
  const Candidates left = system_->candidates();
  const auto go_to = [&](Attempt attempt) { refinement.change_to(attempt, {}); };
  // Full pivoting replaces only a pivot that is exactly zero. If growth has cancelled it, the test goes on to
  // QR.
  if (!has_static_pivots() && !factors().breakdown() && factors().info().perturbed_pivots > 0 &&
      report().ill_conditioned)
    return false;
  while (!factors().breakdown() && !are_faithful()) {
    const auto next =
        next_attempt(factors().attempt(), {Outcome::Kind::answer_stalled}, system_->candidates());
    if (!next) break;
    go_to(*next);
  }
  // Sparse QR does not show the sign of its Q.
  if (left.strict_engine && factors().attempt().method == Method::qr)
    go_to({.method = Method::lu, .pivoting = PivotStrategy::strict, .engine = *left.strict_engine});
  if (factors().breakdown() && factors().breakdown()->status == Status::singular) return false;
  require_factors();
  const FactorInfo info = factors().info();
  return (has_static_pivots() || info.perturbed_pivots == 0) &&
         info.rank.value_or(system_->order()) == system_->order();
}

template <class T>
bool FactorAccess<T>::are_faithful() {
  const Attempt& attempt = factors().attempt();
  if (attempt.pivoting == PivotStrategy::shifted) return false;
  const bool may_grow = attempt.method == Method::lu ||
                        (attempt.method == Method::ldlt && system_->candidates().delayed_pivots);
  if (!may_grow || attempt.pivoting == PivotStrategy::strict) return true;
  // An exact zero after partial pivoting is the determinant's own.
  if (factors().info().perturbed_pivots > 0) return !has_static_pivots();
  const double expected =
      acceptable_error(system_->order()) * (attempt.precision.unit_roundoff / unit_roundoff);
  return has_error_within(threshold::faithful_multiple * expected);
}

template <class T>
bool FactorAccess<T>::are_spoilt() {
  const Attempt& attempt = factors().attempt();
  if (factors().breakdown() || is_known_singular() || !has_static_pivots() ||
      attempt.engine != Engine::felsic)
    return false;
  if (attempt.method == Method::cholesky) return false;
  return !has_error_within(threshold::spoilt_multiple * std::sqrt(attempt.precision.unit_roundoff));
}

template <class T>
bool FactorAccess<T>::has_error_within(double limit) {
  Workspace<T>& work = solver_->workspace();
  const Range column{0, 1};
  load_random(Op::none);
  correct_plainly(work, factors().factorization(), column);
  work.update_residuals(column, ResidualKind::double_double);
  const double residual = work.norms(work.vectors().r.column(0)).front().largest;
  const double terms = work.largest_terms(0);
  return std::isfinite(terms) && residual <= limit * terms;
}

template <class T>
void FactorAccess<T>::make_cholesky(std::string_view call, FactorChoice choice) {
  Refinement<T>& refinement = solver_->refinement();
  refinement.factor();
  const Attempt earlier = factors().attempt();
  const Candidates left = system_->candidates();
  const bool was_cholesky = earlier.method == Method::cholesky;
  if (!was_cholesky) {
    require(left.general_method.has_value(), "{} needs Cholesky, and the method is {}", call,
            name(earlier.method));
    if (!system_->may_be_definite()) {
      throw Error(ErrorCode::not_solved,
                  text("{} needs a positive definite matrix, and A is not {} with a positive diagonal", call,
                       is_complex<T> ? "Hermitian" : "symmetric"));
    }
    refinement.change_to({.method = Method::cholesky}, text("{} needs factors in double precision", call));
  } else if (choice == FactorChoice::double_precision) {
    raise_precision(call);
  }
  if (factors().breakdown() && factors().breakdown()->cause == Breakdown::Cause::rounding &&
      (left.shift || is_known_singular()))
    refinement.change_to({.method = Method::cholesky, .pivoting = PivotStrategy::shifted}, {});
  if (const std::optional<Breakdown>& breakdown = factors().breakdown())
    throw Error(ErrorCode::not_solved, text("{} needs a Cholesky factor: {}", call, breakdown->reason));
}

// Rounding may leave a semidefinite matrix with a positive last pivot, whose reciprocal is then mere noise.
template <class T>
void FactorAccess<T>::require_regular(std::string_view call, FactorChoice choice) {
  const Refinement<T>& refinement = solver_->refinement();
  const auto is_semidefinite = [&] {
    return is_known_singular() || factors().attempt().pivoting == PivotStrategy::shifted;
  };
  if (is_semidefinite() ||
      (refinement.needs_test() ? report().ill_conditioned : refinement.may_be_singular())) {
    throw Error(
        ErrorCode::not_solved,
        text("{} needs a positive definite matrix, and A is only semidefinite to working precision", call));
  }
  // The test may have gone on to other factors.
  make_cholesky(call, choice);
}

template <class T>
void FactorAccess<T>::load_random(Op op) {
  Workspace<T>& work = solver_->workspace();
  const Block<T> b = vectors_.aligned(system_->order(), 1);
  work.fill_random(b, 0);
  work.load({b, survey_.exponents(b), op});
}

template class FactorAccess<double>;
template class FactorAccess<Complex<double>>;

}  // namespace felsic::detail
