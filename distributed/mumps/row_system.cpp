#include "distributed/mumps/row_system.hpp"

#include <algorithm>

#include "core/require.hpp"
#include "core/symmetry.hpp"
#include "dense/elementwise.hpp"
#include "matrices/triplets_to_csr.hpp"
#include "sparse/multifrontal/kernels.hpp"

namespace felsic::detail {
namespace {

std::span<const int> span_of(const Array<int>& array) {
  return {array.data(), static_cast<std::size_t>(array.rows())};
}

std::vector<int> distinct(std::span<const int> indices) {
  std::vector<int> sorted(indices.begin(), indices.end());
  std::ranges::sort(sorted);
  return {sorted.begin(), std::unique(sorted.begin(), sorted.end())};
}

/// Calls `visit(i, k)` for each entry k, in its row i.
template <class Visit>
void visit_pattern(const Pattern& a, const Visit& visit) {
  for (Index i = 0; i < a.rows; ++i) {
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) visit(i, k);
  }
}

}  // namespace

template <class T>
RowSystem<T>::Rows::Rows(const Team& team, const Axis& owners, Matrix given)
    : matrix(std::move(given)),
      columns(distinct(span_of(matrix.indices()))),
      indices(matrix.entries()),
      halo(team, owners, columns) {
  std::ranges::transform(span_of(matrix.indices()), indices.begin(), [&](int j) {
    return static_cast<int>(std::ranges::lower_bound(columns, j) - columns.begin());
  });
}

template <class T>
void RowSystem<T>::Rows::scale(std::span<const int> of_rows, std::span<const int> of_columns) {
  row_exponents.assign(of_rows.begin(), of_rows.end());
  column_exponents = halo.fetch(of_columns);
}

template <class T>
ScaledRows<T> RowSystem<T>::Rows::scaled() const {
  ScaledRows<T> a{rows_of(matrix), row_exponents.data(), column_exponents.data()};
  a.columns = static_cast<int>(columns.size());
  a.indices = indices.data();
  return a;
}

template <class T>
std::vector<ExponentRange> RowSystem<T>::Rows::ranges(const int* exponents) const {
  const SparseRows<T> a = rows_of(matrix);
  std::vector<ExponentRange> found(a.rows);
  visit_pattern(a, [&](Index i, int k) {
    found[i].merge(range_of(a.values[k], exponents != nullptr ? exponents[indices[k]] : 0));
  });
  return found;
}

template <class T>
void RowSystem<T>::load(const Matrix& mine) {
  require(!mine.memory_location().is_gpu(), "A is on a GPU, and must be on the CPU");
  team().require_same(static_cast<double>(mine.columns()), "number of columns of A");
  owners_ = Axis::in_runs(team(), mine.rows());
  require(owners_.size() == mine.columns(),
          "the ranks have {} rows of A in all, and it must be square with {} columns", owners_.size(),
          mine.columns());
  const bool as_it_was = a_ && std::ranges::equal(span_of(mine.offsets()), span_of(a_->matrix.offsets())) &&
                         std::ranges::equal(span_of(mine.indices()), span_of(a_->matrix.indices()));
  reanalysis_.clear();
  if (team().any(!as_it_was) && mumps_) {
    mumps_.reset();
    reanalysis_ = "the pattern has changed";
  }
  transpose_ = std::make_unique<Rows>(team(), owners_, rows_of_transpose(mine));
  a_ = std::make_unique<Rows>(team(), owners_, mine.to(Device::cpu()));
}

template <class T>
RowSystem<T>::Matrix RowSystem<T>::rows_of_transpose(const Matrix& mine) const {
  const Spread runs = Spread::by_rows(owners_, owners_.size());
  const SparseRows<T> a = rows_of(mine);
  Post<PublicScalar<T>> post(team(), runs);
  visit_pattern(a, [&](Index i, int k) {
    require_finite(a.values[k], owners_.global(i), a.indices[k], "A");
    post.add(a.indices[k], owners_.global(i), mine.values()[k]);
  });
  Triplets<PublicScalar<T>> list{.rows = a.rows, .columns = a.columns, .entries = post.deliver()};
  for (auto& entry : list.entries) entry.row = static_cast<int>(owners_.local(entry.row));
  return compressed(std::move(list));
}

template <class T>
std::vector<T> RowSystem<T>::diagonal() {
  const SparseRows<T> a = rows_of(a_->matrix);
  std::vector<T> elements(a.rows);
  for (Index i = 0; i < a.rows; ++i) elements[i] = a.at(i, owners_.global(i));
  return elements;
}

template <class T>
std::string RowSystem<T>::asymmetry() {
  const SparseRows<T> a = rows_of(a_->matrix);
  const SparseRows<T> transpose = rows_of(transpose_->matrix);
  const std::vector<T> by_row = diagonal();
  const std::vector<T> by_column = a_->halo.fetch(std::span<const T>(by_row));
  std::optional<Place> found;
  visit_pattern(a, [&](Index i, int k) {
    const auto diagonals = [&] { return DiagonalPair<T>{by_row[i], by_column[a_->indices[k]]}; };
    if (!found && !mirrors(a.values[k], conjugate(transpose.at(i, a.indices[k])), diagonals))
      found = {owners_.global(i), a.indices[k]};
  });
  return team().first(found ? found->name() : "");
}

// An instance of MUMPS, and so its analysis, serves one method and one precision.
template <class T>
Mumps<T>& RowSystem<T>::engine_for(const Attempt& attempt) {
  if (!mumps_ || made_for_.method != attempt.method || made_for_.precision != attempt.precision) {
    team().meet();
    mumps_.reset();
    mumps_ = make_mumps<T>(team(), stream(), owners_, attempt, scaled_);
    made_for_ = attempt;
    mumps_->analyse(a_->columns);
  }
  return *mumps_;
}

// The analysis is made in the lowest precision, since a large matrix, for which a second one would be dear,
// stays there.
template <class T>
std::optional<FactorCost> RowSystem<T>::predict_cost() {
  const bool is_analysed = mumps_ && made_for_.method == this->method();
  const Mumps<T>& mumps = is_analysed ? *mumps_ : engine_for(first_attempt(working_precisions.front()));
  return FactorCost{.entries = mumps.entries, .flops = mumps.flops};
}

template <class T>
void RowSystem<T>::describe(const Attempt& attempt, const std::optional<FactorInfo>& /*factors*/,
                            Report& report) const {
  report.storage = Storage::sparse;
  report.reanalysis = reanalysis_;
  if (attempt.pivoting == PivotStrategy::strict)
    report.remedy = "MUMPS's usual pivoting was not enough, so it factored again with larger pivots";
}

template <class T>
void RowSystem<T>::compute_residuals(Op op, const ResidualBlocks<T>& blocks, ResidualKind /*kind*/) {
  const Rows& rows = op != Op::none ? *transpose_ : *a_;
  std::vector<T> x_memory;
  std::vector<double> moduli_memory;
  ResidualBlocks<T> gathered = blocks;
  gathered.x = rows.halo.fetch(blocks.x, x_memory);
  gathered.x_moduli = rows.halo.fetch(blocks.x_moduli, moduli_memory);
  direct_kernels<Entries<T>>(stream()).residual(stream(), rows.scaled(), gathered);
}

template class RowSystem<double>;
template class RowSystem<Complex<double>>;

}  // namespace felsic::detail
