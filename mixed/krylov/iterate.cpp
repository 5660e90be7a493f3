#include "mixed/krylov/iterate.hpp"

#include "dense/survey.hpp"
#include "mixed/krylov/constants.hpp"
#include "mixed/krylov/rules.hpp"

namespace felsic::detail {
namespace {

/// √squares / whole. It is 0 if both are, and infinite rather than NaN.
double relative_norm(double squares, double whole) {
  const double ratio = squares == 0 ? 0 : std::sqrt(squares) / whole;
  return std::isnan(ratio) ? std::numeric_limits<double>::infinity() : ratio;
}

}  // namespace

template <DoubleScalar T>
KrylovIterate<T>::KrylovIterate(const KrylovProblem<T>& problem)
    : problem_(&problem),
      memory_(stream()),
      ratios_(stream()),
      sizes_(stream()),
      terms_(stream()),
      carrying_memory_(stream()),
      unreachable_(stream()) {
  if (!problem.matrix) own_matrix_.emplace(problem, *problem.own_matrix);
}

template <DoubleScalar T>
void KrylovIterate<T>::take_matrix() {
  unreachable_.forget();
  const auto& matrix = problem_->matrix;
  if (!matrix || !problem_->has_default_rule()) return;
  sizes_.measure(*matrix);
  steering_ = krylov::choose_steering(problem_->method, problem_->preconditioner, sizes_.spread());
}

template <DoubleScalar T>
void KrylovIterate<T>::start(const High* b, int b_exponent, High* answer) {
  const Block<High> vectors = memory_.aligned(problem_->order, 2);
  b_ = b;
  best_x_ = answer;
  x_ = vectors.column(0).data;
  r_ = vectors.column(1).data;
  plain_b_.scale = krylov::power_towards_one(b_exponent);
  plain_b_.norm = std::sqrt(sums_of(b, plain_b_.scale, nullptr).squares);
  // The residual's kernel can scale each term, but a caller's operator forms A x unscaled.
  residual_scale_up_ = problem_->matrix ? krylov::residual_scale_up(b_exponent) : 1;
  if (problem_->has_default_rule()) {
    // A caller's operator is called only within a solve.
    if (own_matrix_ && !sizes_.known()) sizes_.estimate(*own_matrix_, vectors);
    scaled_b_.scale = krylov::power_towards_one(exponent_of(weighed(b, nullptr, {1, 1}).largest));
    scaled_b_.norm = std::sqrt(weighed(b, nullptr, {1, scaled_b_.scale}).squares);
  }
  copy(answer, x_);
  best_ = present_ = form_residual(false);
  if (std::isfinite(best_.norms.plain.norm)) return;
  constexpr double infinity = std::numeric_limits<double>::infinity();
  best_ = {.norms = {.plain = {infinity}, .scaled = {infinity}}, .backward_error = infinity};
}

template <DoubleScalar T>
void KrylovIterate<T>::recompute_residual() {
  present_ = form_residual(is_carrying());
  if (is_better(present_, best_)) keep_present();
}

template <DoubleScalar T>
KrylovIterate<T>::Quality KrylovIterate<T>::form_residual(bool carried) {
  const Index n = problem_->order;
  const auto& matrix = problem_->matrix;
  const High* b = carried ? carried_r_ : b_;
  double* terms = problem_->has_default_rule() && !carried ? terms_.array(n) : nullptr;
  if (matrix) {
    sparse_kernels<SparseJudge<High>>(stream()).residual(
        stream(), rows_of(*matrix), x_, b, carried ? 1 : residual_scale_up_, r_, ratios_.array(n), terms);
  } else if (own_matrix_) {
    own_matrix_->apply(x_, r_);
    VectorOps<High>(stream(), n).combine(r_, {{1, b}, {-1, r_}});
    if (terms != nullptr)
      sparse_kernels<RowWeighing<High>>(stream()).guess_terms(stream(), n, sizes_.data(),
                                                              krylov::operator_terms, x_, terms);
  }
  if (carried && omits_unreachable_) unreachable_.remove_from(column_at(r_, n));
  const double plain_scale = plain_b_.scale / residual_scale_up_;
  const ResidualSums sums = sums_of(r_, plain_scale, ratios_.data());
  Quality quality{.norms = {.plain = {std::sqrt(sums.squares) / plain_b_.norm}, .carried = carried},
                  .backward_error = sums.backward};
  auto& [plain, scaled, is_sum, defect] = quality.norms;
  if (knows_left_space()) defect = problem_->null_defect;
  if (matrix && !is_sum) plain.norm = allowing_for_underflow(plain.norm, *matrix);
  if (!problem_->has_default_rule()) return quality;

  constexpr double roundoff = precision_of<double>.unit_roundoff;
  const WeighedSums by_rows = weighed(r_, terms, {plain_scale, scaled_b_.scale / residual_scale_up_});
  plain.floor = roundoff * relative_norm(by_rows.plain_terms, plain_b_.norm);
  scaled = {.norm = relative_norm(by_rows.squares, scaled_b_.norm),
            .floor = roundoff * relative_norm(by_rows.terms, scaled_b_.norm)};
  return quality;
}

template <DoubleScalar T>
bool KrylovIterate<T>::is_better(const Quality& quality, const Quality& other) const {
  if (problem_->has_default_rule()) {
    const bool passes = krylov::shortfall(quality.norms) <= 1;
    if (passes != (krylov::shortfall(other.norms) <= 1)) return passes;
  }
  return std::isfinite(quality.norms.plain.norm) && steered(quality) < steered(other);
}

template <DoubleScalar T>
void KrylovIterate<T>::keep_present() {
  best_ = present_;
  if (!is_carrying()) return copy(x_, best_x_);
  VectorOps<High>(stream(), problem_->order).combine(tail_, {{1, tail_}, {1, x_}});
  copy(r_, carried_r_);
  clear(x_);
}

template <DoubleScalar T>
void KrylovIterate<T>::return_to_best() {
  if (residual() == best_residual()) return;
  if (is_carrying())
    clear(x_);
  else
    copy(best_x_, x_);
  recompute_residual();
}

template <DoubleScalar T>
void KrylovIterate<T>::prefer_present() {
  if (std::isfinite(present_.norms.plain.norm)) keep_present();
}

template <DoubleScalar T>
void KrylovIterate<T>::write_present(High* to) const {
  if (!is_carrying()) return copy(x_, to);
  const double scale = 1 / residual_scale_up_;
  VectorOps<High>(stream(), problem_->order).combine(to, {{1, best_x_}, {scale, tail_}, {scale, x_}});
}

template <DoubleScalar T>
std::optional<krylov::ResidualNorms> KrylovIterate<T>::inconsistency() {
  if (!knows_left_space() || !problem_->has_default_rule()) return std::nullopt;
  const Index n = problem_->order;
  VectorOps<High>(stream(), n).combine(r_, {{residual_scale_up_, b_}});
  unreachable_.aim_at(*problem_->left_null_space, sizes_.data());
  unreachable_.isolate(column_at(r_, n));
  krylov::ResidualNorms part = best_.norms;
  part.plain.norm =
      relative_norm(sums_of(r_, plain_b_.scale / residual_scale_up_, nullptr).squares, plain_b_.norm);
  part.scaled.norm =
      relative_norm(weighed(r_, nullptr, {1, scaled_b_.scale / residual_scale_up_}).squares, scaled_b_.norm);
  return krylov::is_consistent(part) ? std::nullopt : std::optional(part);
}

template <DoubleScalar T>
void KrylovIterate<T>::begin_carrying() {
  omits_unreachable_ = knows_left_space() && !inconsistency();
  const Block<High> vectors = carrying_memory_.aligned(problem_->order, 2);
  tail_ = vectors.column(0).data;
  carried_r_ = vectors.column(1).data;
  copy(best_x_, x_);
  head_ = form_residual(false);
  copy(r_, carried_r_);
  clear(tail_);
  clear(x_);
  best_.norms.carried = true;
  if (omits_unreachable_) {
    best_ = form_residual(true);
    copy(r_, carried_r_);
  }
  present_ = best_;
}

template <DoubleScalar T>
RoundedSum KrylovIterate<T>::end_carrying() {
  const bool sum_passed = krylov::shortfall(best_.norms) <= 1;
  VectorOps<High>(stream(), problem_->order).combine(x_, {{1, best_x_}, {1 / residual_scale_up_, tail_}});
  // x is in the units of b over the rows' sizes.
  const double change = relative_norm(sums_of(tail_, scaled_b_.scale / residual_scale_up_, nullptr).squares,
                                      std::sqrt(sums_of(x_, scaled_b_.scale, nullptr).squares));
  best_ = head_;
  present_ = form_residual(false);
  const double shortfall = krylov::shortfall(present_.norms);
  if (shortfall > 1 && krylov::seems_singular(head_.norms, change)) return RoundedSum::singular;
  const bool accepted = shortfall <= 1 || (sum_passed && krylov::is_within_rounding(present_.norms));
  if (accepted || shortfall < krylov::shortfall(head_.norms)) keep_present();
  return accepted ? RoundedSum::accepted : RoundedSum::short_of_the_rule;
}

template <DoubleScalar T>
double KrylovIterate<T>::normalizing_scale() const {
  return krylov::power_towards_one(exponent_of(residual()) - exponent_of(steered_b().scale));
}

template <DoubleScalar T>
WeighedSums KrylovIterate<T>::weighed(const High* vector, const double* terms,
                                      std::array<double, 2> scales) const {
  auto* sums = stream().template result_slot<WeighedSums>(false);
  sparse_kernels<RowWeighing<High>>(stream()).weigh(stream(), problem_->order, vector, terms, sizes_.data(),
                                                    scales, sums);
  return download(stream(), sums);
}

template <DoubleScalar T>
void KrylovIterate<T>::copy(const High* from, High* to) const {
  const Index n = problem_->order;
  kernels<Elementwise<High>>(stream()).copy(stream(), column_at(from, n), column_at(to, n), false);
}

template <DoubleScalar T>
ResidualSums KrylovIterate<T>::sums_of(const High* vector, double scale, const double* ratios) const {
  auto* sums = stream().template result_slot<ResidualSums>(false);
  sparse_kernels<SparseJudge<High>>(stream()).sum(stream(), problem_->order, vector, scale, ratios, sums);
  return download(stream(), sums);
}

// Each product aᵢⱼ xⱼ that underflows may hide up to the least subnormal number. A residual below the sum of
// those is believed only if no product can have underflowed, and is otherwise raised to that sum.
template <DoubleScalar T>
double KrylovIterate<T>::allowing_for_underflow(double residual, const Csr<T>& a) const {
  constexpr double least = std::numeric_limits<double>::denorm_min();
  const double hidden = least * (plain_b_.scale / residual_scale_up_) * static_cast<double>(a.entries());
  if (!(residual <= hidden) || a.entries() == 0) return residual;
  // The parts of a complex number are surveyed apart, since one may be far smaller than the other.
  const auto lowest_exponent = [&](const High* values, Index count) {
    const auto reals = column_at(reinterpret_cast<const double*>(values), parts<T> * count);
    return Survey<double>(stream()).exponents(reals).front().lowest;
  };
  const int lowest_product = lowest_exponent(rows_of(a).values, a.entries()) +
                             lowest_exponent(x_, problem_->order) + exponent_of(residual_scale_up_);
  return lowest_product < negligible_exponent ? larger(hidden, least) : residual;
}

template class KrylovIterate<double>;
template class KrylovIterate<std::complex<double>>;

}  // namespace felsic::detail
