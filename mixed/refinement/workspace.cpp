#include "mixed/refinement/workspace.hpp"

#include <algorithm>
#include <cstring>

#include "mixed/refinement/kernels.hpp"

namespace felsic::detail {
namespace {

/// Cuts the first columns off a block, and returns them.
template <class T>
Block<T> take_columns(Block<T>& from, Index columns) {
  return std::exchange(from, from.columns_in({columns, from.columns})).columns_in({0, columns});
}

/// The block with the columns that were taken after it, so that one launch serves them all.
template <class T>
Block<T> with_next(Block<T> block, Index more_columns) {
  block.columns += more_columns;
  return block;
}

bool has_negligible_element(const ExponentRange& column) {
  return column.zeros != 0 || column.lowest < negligible_exponent;
}

}  // namespace

int centring_exponent(const ExponentRange& column) {
  if (column.all_zero()) return 0;
  return smaller(-(column.lowest + column.highest) / 2, threshold::highest_b_exponent - column.highest);
}

template <class T>
Workspace<T>::Workspace(Stream& stream, System<T>& system, bool doubled_precision)
    : stream_(&stream),
      system_(&system),
      doubled_precision_(doubled_precision),
      survey_(stream),
      memory_(stream),
      real_memory_(stream),
      exponents_(stream),
      row_sums_memory_(stream),
      measures_(stream) {}

template <class T>
void Workspace<T>::load(const RightHandSides<T>& sides) {
  map_ = system_->map_for(sides.op);
  allocate(sides.b.columns + 1);
  scale_in(sides);
  // An augmented system's errors are normwise, so zeros in b need no special care there.
  has_negligible_b_ = !map_.is_augmented() && std::ranges::any_of(sides.exponents, has_negligible_element);
  if (has_negligible_b_) sum_rows();

  const auto& elementwise = kernels<Elementwise<T>>(*stream_);
  elementwise.fill(*stream_, with_next(v_.x, v_.best.columns + v_.x_low.columns), T(0));
  elementwise.copy(*stream_, v_.b, v_.r, false);
}

template <class T>
void Workspace<T>::allocate(Index columns) {
  const Index rows = system_->rows().size();
  const Index low_columns = doubled_precision_ ? columns : 0;
  const Index scratch_columns = larger<Index>(low_columns, 1);
  Block<T> rest = memory_.aligned(rows, 5 * columns + low_columns + 1 + scratch_columns);
  for (Block<T>* block : {&v_.r, &v_.dx, &v_.x, &v_.best}) *block = take_columns(rest, columns);
  v_.x_low = take_columns(rest, low_columns);
  v_.b = take_columns(rest, columns);
  zero_ = take_columns(rest, 1);
  v_.scratch = rest;

  Block<double> real_rest = real_memory_.aligned(rows, 2 * columns + scratch_columns);
  for (Block<double>* block : {&x_moduli_, &v_.d}) *block = take_columns(real_rest, columns);
  unused_d_ = real_rest;
  x_norms_ =
      reinterpret_cast<Largest*>(measures_.array(columns * Index{sizeof(Largest) + sizeof(ColumnMeasures)}));
}

template <class T>
void Workspace<T>::scale_in(const RightHandSides<T>& sides) {
  Stream& stream = *stream_;
  auto scaled = survey_.exponents(sides.b, b_scaling(0).from_row(map_.b_rows.begin).row_exponents);
  system_->reductions().merge(scaled.data(), sides.b.columns);
  widest_b_span_ = 0;
  for (const ExponentRange& column : scaled)
    widest_b_span_ = larger(widest_b_span_, column.highest - column.lowest);

  host_exponents_.assign(2 * v_.b.columns, 0);
  std::ranges::transform(scaled, host_exponents_.begin(), centring_exponent);
  std::ranges::transform(sides.exponents, host_exponents_.begin() + v_.b.columns,
                         &ExponentRange::highest_or_zero);
  exponents_.upload(host_exponents_);
  kernels<Elementwise<T>>(stream).fill(stream, with_next(v_.b, zero_.columns), T(0));
  kernels<Refining<T>>(stream).scale(stream, sides.b, b_scaling(0).from_row(map_.b_rows.begin),
                                     map_.conjugated, v_.b(map_.b_rows, {0, test_column()}));
}

// The sums are the d of a residual whose x is all ones, in the scaled coordinates and in the caller's. One
// pass over A serves both. It overwrites x, r and dx.
template <class T>
void Workspace<T>::sum_rows() {
  if (row_sums_op_ == map_.op()) return;
  Stream& stream = *stream_;
  const auto& refining = kernels<Refining<T>>(stream);
  const Range two{0, 2};
  const Block<T> ones = v_.x.columns_in(two);
  const Block<T> zeros = v_.dx.columns_in(two);
  kernels<Elementwise<T>>(stream).fill(stream, ones, T(1));
  kernels<Elementwise<T>>(stream).fill(stream, zeros, T(0));
  refining.scale(stream, ones.column(0), x_scaling(test_column()), false, ones.column(1));
  refining.moduli(stream, ones, x_moduli_.columns_in(two));
  row_sums_ = row_sums_memory_.aligned(ones.rows, 2);
  system_->compute_residuals(map_.op(),
                             {ones, x_moduli_.columns_in(two), zeros, v_.r.columns_in(two), row_sums_},
                             ResidualKind::double_double);
  row_sums_op_ = map_.op();
}

template <class T>
void Workspace<T>::store(Block<T> x) const {
  unscale(v_.best, 0, x);
}

template <class T>
void Workspace<T>::pass_through(const RightHandSides<T>& sides, Factorization<T>& factors, Block<T> x) {
  map_ = system_->map_for(sides.op);
  allocate(sides.b.columns + 1);
  scale_in(sides);
  const Block<T> b = v_.b.columns_in({0, test_column()});
  factors.solve(map_.op(), b, b);
  unscale(b, 0, x);
}

template <class T>
std::vector<double> Workspace<T>::callers_row_sums() {
  sum_rows();
  std::vector<double> sums = download(*stream_, row_sums_.column(1).data, row_sums_.rows);
  const std::vector<int> exponents = download(*stream_, b_scaling(0).row_exponents, row_sums_.rows);
  for (Index i = 0; i < row_sums_.rows; ++i) sums[i] = std::ldexp(sums[i], -exponents[i]);
  return sums;
}

template <class T>
void Workspace<T>::unscale(In<T> from, Index first_column, Block<T> to) const {
  const Range rows = map_.x_rows;
  kernels<Refining<T>>(*stream_).unscale(*stream_, from(rows, {first_column, first_column + to.columns}),
                                         x_scaling(first_column).from_row(rows.begin), map_.conjugated, to);
}

template <class T>
void Workspace<T>::add_correction(Range columns) {
  kernels<Refining<T>>(*stream_).add_storable(*stream_, v_.dx.columns_in(columns), x_scaling(columns.begin),
                                              map_.x_rows, v_.x.columns_in(columns),
                                              doubled_precision_ ? v_.x_low.columns_in(columns) : v_.x_low);
}

template <class T>
void Workspace<T>::flush_noise(Range columns) {
  refinement_kernels<BackwardErrors<T>>(*stream_).flush(*stream_, v_.x.columns_in(columns),
                                                        x_norms_ + columns.begin, threshold::noise_in_zeros);
}

template <class T>
void Workspace<T>::keep(Range columns) {
  kernels<Elementwise<T>>(*stream_).copy(*stream_, v_.x.columns_in(columns), v_.best.columns_in(columns),
                                         false);
}

template <class T>
void Workspace<T>::return_to_best() {
  kernels<Elementwise<T>>(*stream_).copy(*stream_, v_.best, v_.x, false);
  kernels<Elementwise<T>>(*stream_).fill(*stream_, v_.x_low, T(0));
}

template <class T>
void Workspace<T>::update_sizes(Range columns) {
  Stream& stream = *stream_;
  kernels<Refining<T>>(stream).moduli_and_largest(stream, v_.x.columns_in(columns), x_scaling(columns.begin),
                                                  x_moduli_.columns_in(columns), x_norms_ + columns.begin);
  system_->reductions().merge(x_norms_ + columns.begin, columns.size());
}

template <class T>
void Workspace<T>::update_residuals(Range columns, ResidualKind kind) {
  update_sizes(columns);
  const Index first_exact = kind == ResidualKind::gemm ? smaller(columns.end, test_column()) : columns.begin;
  if (columns.begin < first_exact)
    system_->compute_residuals(map_.op(), residual_blocks({columns.begin, first_exact}), ResidualKind::gemm);
  if (first_exact < columns.end)
    system_->compute_residuals(map_.op(), residual_blocks({first_exact, columns.end}),
                               ResidualKind::double_double);
}

template <class T>
void Workspace<T>::update_backward_errors(Range columns) {
  if (columns.size() == 0) return;
  const BackwardErrorContext context{.order = system_->order(),
                                     .x_norms = x_norms_ + columns.begin,
                                     .row_sums = has_negligible_b_ ? row_sums_ : Block<double>{},
                                     .b_scaling = b_scaling(columns.begin),
                                     .b_exponents = exponents_.data() + v_.b.columns + columns.begin,
                                     .underflows = system_->scales().underflows};
  const auto& errors = refinement_kernels<BackwardErrors<T>>(*stream_);
  const ResidualBlocks<T> blocks = residual_blocks(columns);
  if (!map_.is_augmented()) return errors.compute(*stream_, blocks, context, blocks.d, errors_on_device());
  const bool least_norm = map_.equation == Equation::least_norm;
  const AugmentedShape shape{.top_rows = (least_norm ? map_.x_rows : map_.b_rows).size(),
                             .least_norm = least_norm,
                             .factors = system_->factor_quality()};
  errors.compute_augmented(*stream_, blocks, context, shape, system_->kept_residuals(blocks.r),
                           errors_on_device());
}

template <class T>
void Workspace<T>::subtract_low_parts(Range columns) {
  if (!doubled_precision_ || columns.size() == 0) return;
  const Block<T> r = v_.r.columns_in(columns);
  system_->compute_residuals(
      map_.op(),
      {v_.x_low.columns_in(columns), x_moduli_.columns_in(columns), r, r, unused_d_.columns_in(columns)},
      ResidualKind::double_double);
}

// The product's d is not wanted, so zeros serve for the moduli of v.
template <class T>
void Workspace<T>::multiply(In<T> v, Block<T> minus_image) {
  const Block<const double> zero_moduli = column_at(reinterpret_cast<const double*>(zero_.data), zero_.rows);
  system_->compute_residuals(map_.op(), {v, zero_moduli, zero_, minus_image, unused_d_.column(0)},
                             ResidualKind::double_double);
}

template <class T>
void Workspace<T>::fill_random(Block<T> column, Index draw) {
  kernels<Elementwise<T>>(*stream_).fill_random(*stream_, column,
                                                system_->rows().begin + draw * system_->order());
}

template <class T>
StepMeasures Workspace<T>::measures(Range columns, bool with_test) const {
  const Index test_bytes = with_test ? sizeof(Largest) : 0;
  const Index error_bytes = columns.size() * Index{sizeof(ColumnMeasures)};
  const auto bytes = download(*stream_, reinterpret_cast<std::byte*>(errors_on_device()) - test_bytes,
                              test_bytes + error_bytes);
  StepMeasures step;
  if (with_test) {
    Largest z;
    std::memcpy(&z, bytes.data(), test_bytes);
    step.test_size = z.scaled;
  }
  if (columns.size() > 0) {
    step.errors.resize(columns.size());
    std::memcpy(step.errors.data(), bytes.data() + test_bytes, error_bytes);
    system_->reductions().merge(step.errors.data(), columns.size());
  }
  return step;
}

template <class T>
std::vector<Largest> Workspace<T>::x_norms(Range columns) const {
  return download(*stream_, x_norms_ + columns.begin, columns.size());
}

template <class T>
std::vector<Norms> Workspace<T>::norms(In<T> vectors) const {
  auto all = survey_.norms(vectors);
  system_->reductions().merge(all.data(), vectors.columns);
  return all;
}

template <class T>
std::vector<Norms> Workspace<T>::callers_norms(In<T> scaled, Range columns, Block<T> room) const {
  const Block<T> unscaled = room(map_.x_rows, columns);
  unscale(scaled, columns.begin, unscaled);
  return norms(unscaled);
}

template <class T>
double Workspace<T>::largest_terms(Index column) const {
  Norms terms = Survey<double>(*stream_).norms(v_.d.column(column)).front();
  system_->reductions().merge(&terms, 1);
  return terms.largest;
}

template <class T>
std::vector<double> Workspace<T>::row_scaled_residuals() {
  const Range columns{0, test_column()};
  const auto scaled_norms = [&](In<T> from) {
    const Block<T> to = v_.dx.columns_in(columns);
    kernels<Refining<T>>(*stream_).weigh(*stream_, from.columns_in(columns), 1, row_sums_.column(1).data, -1,
                                         to);
    return norms(to);
  };
  sum_rows();
  return_to_best();
  update_residuals(columns, ResidualKind::double_double);
  const std::vector<Norms> r = scaled_norms(v_.r);
  const std::vector<Norms> b = scaled_norms(v_.b);
  std::vector<double> ratios(columns.size());
  for (Index j = 0; j < columns.size(); ++j) ratios[j] = error_ratio(r[j].largest, b[j].largest);
  return ratios;
}

template <class T>
ExponentRange Workspace<T>::x_scales(Block<T> room) const {
  const Block<T> ones = room(map_.x_rows, {0, 1});
  kernels<Elementwise<T>>(*stream_).fill(*stream_, ones, T(1));
  ExponentRange range =
      survey_.exponents(ones, x_scaling(0).from_row(map_.x_rows.begin).row_exponents).front();
  system_->reductions().merge(&range, 1);
  return range;
}

template <class T>
ResidualBlocks<T> Workspace<T>::residual_blocks(Range columns) const {
  return ResidualBlocks<T>{v_.x, x_moduli_, v_.b, v_.r, v_.d}.columns_in(columns);
}

template <class T>
VectorScaling Workspace<T>::b_scaling(Index first_column) const {
  const Scales scales = system_->scales();
  return {.row_exponents = map_.op() == Op::none ? scales.row_exponents : scales.column_exponents,
          .sign = 1,
          .column_exponents = exponents_.data() + first_column};
}

template <class T>
VectorScaling Workspace<T>::x_scaling(Index first_column) const {
  const Scales scales = system_->scales();
  return {.row_exponents = map_.op() == Op::none ? scales.column_exponents : scales.row_exponents,
          .sign = -1,
          .column_exponents = exponents_.data() + first_column};
}

template <class T>
ColumnMeasures* Workspace<T>::errors_on_device() const {
  return reinterpret_cast<ColumnMeasures*>(x_norms_ + v_.b.columns);
}

template class Workspace<double>;
template class Workspace<Complex<double>>;

}  // namespace felsic::detail
