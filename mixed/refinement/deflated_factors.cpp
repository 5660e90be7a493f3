#include "mixed/refinement/deflated_factors.hpp"

#include <algorithm>

#include "mixed/null_space/constants.hpp"
#include "mixed/refinement/correctors.hpp"

namespace felsic::detail {

template <class T>
DeflatedFactors<T>::DeflatedFactors(Stream& stream, System<T>& system, NullSpace<T>& null_space)
    : stream_(&stream),
      system_(&system),
      null_space_(&null_space),
      left_(stream),
      memory_(stream),
      coefficients_(stream),
      column_exponents_(stream) {}

template <class T>
Factorization<T>& DeflatedFactors<T>::around(Factorization<T>& factors, const WorkingPrecision& precision) {
  factors_ = &factors;
  roundoff_ = precision.unit_roundoff;
  return *this;
}

template <class T>
std::optional<Breakdown> DeflatedFactors<T>::factor() {
  prepared_for_.reset();
  return factors_->factor();
}

template <class T>
FactorInfo DeflatedFactors<T>::info() const {
  FactorInfo known = factors_->info();
  known.condition.reset();
  return known;
}

template <class T>
template <class Solve>
void DeflatedFactors<T>::projected(Op op, In<T> r, Block<T> dx, const Solve& solve_in_place) {
  if (r.data != dx.data) kernels<Elementwise<T>>(*stream_).copy(*stream_, r, dx, false);
  remove_inconsistency(op, dx);
  solve_in_place();
  remove_null_space(op, dx);
}

template <class T>
void DeflatedFactors<T>::solve(Op op, In<T> r, Block<T> dx) {
  projected(op, r, dx, [&] { factors_->solve(op, dx, dx); });
}

template <class T>
void DeflatedFactors<T>::solve_to(Op op, In<T> r, Block<T> dx, double reduction) {
  projected(op, r, dx, [&] { factors_->solve_to(op, dx, dx, reduction); });
}

// A tiny pivot can make the null part far larger than the rest. The second pass removes the first's rounding.
template <class T>
void DeflatedFactors<T>::remove_null_space(Op op, Block<T> x) {
  prepare(op);
  for (int pass = 0; pass < 2; ++pass) project<T>(*stream_, along_, dual_, x, coefficients_);
}

template <class T>
void DeflatedFactors<T>::remove_inconsistency(Op op, Block<T> r) {
  prepare(op);
  left_.remove_from(r);
}

template <class T>
bool DeflatedFactors<T>::leaves_only_inconsistency(Workspace<T>& work) {
  const Range columns{0, work.test_column()};
  const Block<T> r = work.vectors().r.columns_in(columns);
  work.return_to_best();
  work.update_residuals(columns, ResidualKind::double_double);
  for (int step = 0; step < nullity::settling_steps; ++step) {
    correct_plainly<T>(work, *this, columns);
    work.update_residuals(columns, ResidualKind::double_double);
  }
  const std::vector<Norms> whole = work.norms(r);
  remove_inconsistency(work.map().op(), r);
  const std::vector<Norms> rest = work.norms(r);
  const double rounding = larger(acceptable_error(system_->order()), threshold::singular_within);
  for (Index j = 0; j < columns.size(); ++j) {
    const double allowed =
        larger(rounding * work.largest_terms(j), nullity::unexplained_share * whole[j].largest);
    if (!(rest[j].largest <= allowed)) return false;
  }
  return true;
}

template <class T>
bool DeflatedFactors<T>::defect_explains(Workspace<T>& work, const BatchProgress& progress) {
  const Op op = work.map().op();
  const Range columns{0, work.test_column()};
  const auto& v = work.vectors();
  const Block<T> room = v.dx.columns_in(columns);
  const In<T> b = v.b.columns_in(columns);
  const std::vector<double> row_scaled = work.row_scaled_residuals();
  work.return_to_best();
  work.update_residuals(columns, ResidualKind::double_double);
  kernels<Elementwise<T>>(*stream_).copy(*stream_, b, room, false);
  remove_inconsistency(op, room);
  kernels<Auxiliary<T>>(*stream_).combine(*stream_, T(1), b, T(-1), room);
  const std::vector<Norms> unreachable = work.norms(room);
  const std::vector<Norms> of_b = work.norms(b);
  const std::vector<Norms> of_x = work.callers_norms(v.x, columns, v.dx);
  Buffer<double> sums(*stream_);
  kernels<Refining<T>>(*stream_).weigh(*stream_, v.r.columns_in(columns), 1, sum_rows(op, sums).data, -1,
                                       room);
  const std::vector<Norms> by_rows = work.norms(room);

  const double allowed = nullity::defect_allowance * null_space_->defect();
  for (Index j = 0; j < columns.size(); ++j) {
    const bool is_small = worse(progress.columns()[j].best().relative_residual(), row_scaled[j]) <=
                              nullity::worst_explained_residual &&
                          std::ldexp(by_rows[j].largest, -work.column_scale(j)) <= allowed * of_x[j].largest;
    // Only an approximate space leaves the range of A in doubt, and so can excuse a part of b.
    const bool blames_b = null_space_->is_exact() &&
                          !(unreachable[j].largest <= threshold::satisfying_residual * of_b[j].largest);
    if (!is_small || blames_b) return false;
  }
  return true;
}

template <class T>
Block<double> DeflatedFactors<T>::sum_rows(Op op, Buffer<double>& room) {
  Stream& stream = *stream_;
  const Scales scales = system_->scales();
  Buffer<T> memory(stream);
  const Block<T> both = memory.aligned(system_->rows().size(), 2);
  const Block<double> reals = room.aligned(both.rows, 2);
  const Block<T> ones = both.column(0);
  const Block<T> zeros = both.column(1);
  kernels<Elementwise<T>>(stream).fill(stream, ones, T(1));
  kernels<Elementwise<T>>(stream).fill(stream, zeros, T(0));
  stream.fill_zero(column_exponents_.array(1), sizeof(int));
  const int* of_unknowns = op == Op::none ? scales.column_exponents : scales.row_exponents;
  kernels<Refining<T>>(stream).scale(stream, ones, {of_unknowns, -1, column_exponents_.data()}, false, ones);
  kernels<Refining<T>>(stream).moduli(stream, ones, reals.column(0));
  system_->compute_residuals(op, {ones, reals.column(0), zeros, zeros, reals.column(1)},
                             ResidualKind::double_double);
  return reals.column(1);
}

template <class T>
VectorScaling DeflatedFactors<T>::normalizing(In<T> basis, const int* row_exponents) {
  std::vector<int> exponents(basis.columns);
  std::ranges::transform(Survey<T>(*stream_).exponents(basis, row_exponents), exponents.begin(),
                         [](const ExponentRange& range) { return -range.highest_or_zero(); });
  return {row_exponents, 1, column_exponents_.upload(exponents)};
}

template <class T>
void DeflatedFactors<T>::prepare(Op op) {
  if (prepared_for_ == op) return;
  prepared_for_.reset();
  Stream& stream = *stream_;
  const auto& refining = kernels<Refining<T>>(stream);
  const Scales scales = system_->scales();
  const int* of_equations = op == Op::none ? scales.row_exponents : scales.column_exponents;
  const int* of_unknowns = op == Op::none ? scales.column_exponents : scales.row_exponents;
  const In<T> q = null_space_->of(op).basis();
  const Block<T> both = memory_.aligned(q.rows, 2 * q.columns);
  along_ = both.columns_in({0, q.columns});
  dual_ = both.columns_in({q.columns, both.columns});
  left_.clear();
  if (!q.empty()) {
    // An approximate left space would make a consistent r inconsistent.
    if (const Subspace<T>* left = null_space_->left_of(op); left != nullptr && null_space_->is_exact()) {
      stream.fill_zero(column_exponents_.array(q.columns), q.columns * sizeof(int));
      refining.unscale(stream, left->basis(), {of_equations, 1, column_exponents_.data()}, false, along_);
      left_.span(along_, nullity::least_novelty);
    }
    if (left_.basis().columns < q.columns) estimate_left(op, along_);
    const VectorScaling scaling = normalizing(q, of_unknowns);
    refining.scale(stream, q, scaling, false, dual_);
    refining.unscale(stream, q, scaling, false, along_);
  }
  prepared_for_ = op;
}

// The left null space of op(A) is the conjugate of the null space of its transpose B. As in the null-vector
// test, refining B K = 0 from a random K leaves only K's part in that space, however large the pivots that
// stand for zeros.
template <class T>
void DeflatedFactors<T>::estimate_left(Op op, Block<T> room) {
  Stream& stream = *stream_;
  const auto& elementwise = kernels<Elementwise<T>>(stream);
  const Op other = op == Op::none ? Op::transpose : Op::none;
  Buffer<double> memory(stream);
  const Block<double> reals = memory.aligned(room.rows, 2 * room.columns);
  // Writes -B K.
  const auto residual = [&] {
    const In<T> k = left_.basis();
    const Block<T> r = room.columns_in({0, k.columns});
    const Block<double> moduli = reals.columns_in({0, k.columns});
    kernels<Refining<T>>(stream).moduli(stream, k, moduli);
    elementwise.fill(stream, r, T(0));
    system_->compute_residuals(other, {k, moduli, r, r, reals.columns_in({k.columns, 2 * k.columns})},
                               ResidualKind::double_double);
    return r;
  };

  elementwise.fill_random(stream, room, 0);
  left_.span(room, nullity::least_novelty);
  for (int step = 0; step < nullity::left_steps && !left_.basis().empty(); ++step) {
    const Block<T> next = residual();
    // If only rounding keeps B from being singular, exact factors would remove a null part too. A right-hand
    // side of that rounding's size keeps it.
    kernels<Auxiliary<T>>(stream).combine(stream, T(roundoff_), left_.basis(), T(1), next);
    factors_->solve(other, next, next);
    kernels<Auxiliary<T>>(stream).combine(stream, T(1), left_.basis(), T(1), next);
    left_.span(next, nullity::least_novelty);
  }
  if (left_.basis().empty()) return;
  // The scaled matrix has entries of about 1, and a null vector has at least half of the factors' digits,
  // unless A itself has fewer.
  const double defect = nullity::defect_allowance * null_space_->defect();
  const auto is_null = [&](const Norms& image) {
    return image.squares <= larger(roundoff_, defect * defect);
  };
  if (!std::ranges::all_of(Survey<T>(stream).norms(residual()), is_null)) return left_.clear();
  if constexpr (is_complex<T>) {
    const Block<T> conjugated = room.columns_in({0, left_.basis().columns});
    elementwise.copy(stream, left_.basis(), conjugated, true);
    left_.span(conjugated, nullity::least_novelty);
  }
}

template class DeflatedFactors<double>;
template class DeflatedFactors<Complex<double>>;

}  // namespace felsic::detail
