#include "distributed/distributed_system.hpp"

#include <algorithm>

#include "core/require.hpp"
#include "dense/equilibration.hpp"

namespace felsic::detail {

template <class T>
WorkingPrecision DistributedSystem<T>::analyse() {
  // The survey comes first, since it refuses NaN and infinity.
  const std::vector<ExponentRange> rows = row_ranges();
  chosen_ = choose_method();
  if (!info(method()).needs_hermitian) scale_for_general_method(method(), rows);

  const bool has_factors = !chosen_.defect && order() > 0;
  const bool is_open = options_.precision == Precision::automatic;
  if (is_open && !has_factors) return double_working;
  const MatrixFacts facts{.traits = traits(), .cost = is_open ? predict_cost() : std::nullopt};
  const WorkingPrecision precision = resolve(facts, options_, Placement{Queue(), {}}).precision;
  if (has_factors) prepare_engine(this->first_attempt(precision));
  return precision;
}

template <class T>
SquareMethod DistributedSystem<T>::choose_method() {
  const Method wanted = options_.method;
  require(wanted != Method::cholesky || has_cholesky(),
          "MUMPS has no Cholesky for complex matrices; use the method lu");
  require(wanted != Method::ldlt || has_ldlt(),
          "ScaLAPACK has no LDLT, so the method ldlt needs a sparse matrix over MPI; use the method lu");
  if (wanted == Method::lu) return {wanted};
  const std::string place = asymmetry();
  if (wanted == Method::ldlt) {
    require(place.empty(), "LDLT needs a symmetric matrix{}, and A is not: compare {} with its mirror image",
            is_complex<T> ? " over MPI, where MUMPS has no Hermitian form" : "", place);
    return {wanted};
  }
  const auto find_asymmetry = [&] { return place.empty() ? std::nullopt : std::optional(place); };
  SquareMethod chosen =
      resolve_square_method(has_cholesky() ? wanted : Method::lu,
                            {is_complex<T>, find_asymmetry, [&] { return scale_for_cholesky(); }});
  if (chosen.method == Method::cholesky) return chosen;
  return {has_ldlt() && place.empty() ? Method::ldlt : Method::lu};
}

template <class T>
std::optional<Breakdown> DistributedSystem<T>::prepare(const Attempt& attempt) {
  if (attempt.method != method()) scale_for_general_method(attempt.method, row_ranges());
  return chosen_.defect;
}

template <class T>
std::optional<Breakdown> DistributedSystem<T>::scale_for_cholesky() {
  const std::vector<T> elements = diagonal();
  row_exponents_.resize(elements.size());
  std::ranges::transform(elements, row_exponents_.begin(), symmetric_exponent<T>);
  column_exponents_ = row_exponents_;
  const std::vector<ExponentRange> columns = column_ranges(row_exponents_);
  adopt_scales(columns);

  // A definite matrix has |aᵢⱼ|² ≤ aᵢᵢ aⱼⱼ, and the scaled diagonal is below 4. Larger elements could
  // overflow inside the engines.
  const Index heavy = first_row([&](Index j) { return columns[j].highest + column_exponents_[j] >= 3; });
  const Index negative = first_row([&](Index i) { return real_part(elements[i]) <= 0; });
  if (negative < order()) return diagonal_not_positive(negative);
  if (heavy == order()) return std::nullopt;
  return Breakdown{Status::not_positive_definite,
                   text("an element of column {} is too large beside the diagonal", heavy + 1),
                   Breakdown::Cause::matrix};
}

template <class T>
void DistributedSystem<T>::scale_for_general_method(Method method, const std::vector<ExponentRange>& rows) {
  chosen_ = {method};
  const std::vector<ExponentRange> columns =
      method == Method::ldlt ? find_symmetric_scales() : find_unsymmetric_scales(rows);
  adopt_scales(columns);

  const Index zero_row = first_row([&](Index i) { return rows[i].all_zero(); });
  const Index zero_column = first_row([&](Index j) { return columns[j].all_zero(); });
  if (zero_column < order()) chosen_.defect = singular_by(text("column {} is zero", zero_column + 1));
  if (zero_row < order()) chosen_.defect = singular_by(text("row {} is zero", zero_row + 1));
}

template <class T>
std::vector<ExponentRange> DistributedSystem<T>::find_unsymmetric_scales(
    const std::vector<ExponentRange>& rows) {
  row_exponents_ = exponents_towards_one(rows, -exponent_reach, exponent_reach);
  int highest = row_exponents_.empty() ? 0 : std::ranges::max(row_exponents_);
  team().reduce(&highest, 1, [](int& most, int other) { most = larger(most, other); });
  std::vector<ExponentRange> columns = column_ranges(row_exponents_);
  column_exponents_ = exponents_towards_one(columns, 0, room_for_columns(highest));
  return columns;
}

template <class T>
std::vector<ExponentRange> DistributedSystem<T>::find_symmetric_scales() {
  row_exponents_.assign(owners_.count(), 0);
  std::vector<ExponentRange> columns = column_ranges(row_exponents_);
  for (int pass = 0; pass < most_balancing_passes; ++pass) {
    if (!team().any(take_balancing_pass(columns, row_exponents_))) break;
    columns = column_ranges(row_exponents_);
  }
  column_exponents_ = row_exponents_;
  return columns;
}

template <class T>
void DistributedSystem<T>::adopt_scales(const std::vector<ExponentRange>& columns) {
  underflows_ =
      first_row([&](Index j) { return may_underflow(columns[j].lowest + column_exponents_[j]); }) < order();
  scale(row_exponents_, column_exponents_);
}

template <class T>
Index DistributedSystem<T>::first_row(const std::function<bool(Index)>& is_bad) const {
  const Index count = owners_.count();
  Index i = 0;
  while (i < count && !is_bad(i)) ++i;
  Index first = i < count ? owners_.global(i) : order();
  team().reduce(&first, 1, [](Index& least, Index other) { least = smaller(least, other); });
  return first;
}

template class DistributedSystem<double>;
template class DistributedSystem<Complex<double>>;

}  // namespace felsic::detail
