#include "mixed/factorization/cholesky_lead.hpp"

#include "core/progress.hpp"
#include "dense/cholesky.hpp"
#include "mixed/factorization/dense.hpp"

namespace felsic::detail {

template <class High>
CholeskyLead<High>::CholeskyLead(Stream& stream, const ScaledMatrix<High>& a)
    : stream_(&stream),
      a_(&a),
      product_(make_product<High>(stream, Arithmetic::fp64)),
      survey_(stream),
      memory_(stream),
      slab_(stream) {}

template <class High>
std::optional<Breakdown> CholeskyLead<High>::factor() {
  const Index n = a_->block.rows;
  const Index sampled = sampled_columns(n);
  if (auto breakdown = extend(slab_.aligned(sampled, sampled), 0)) return breakdown;
  if (single_suits_pivot(least_pivot_, n) || !has_room_for_double<High>(*stream_, n, false))
    return std::nullopt;
  // A lead gains less than single precision does otherwise, so it repays the steps only from a higher order.
  constexpr Index order_multiple = 4;
  if (n / order_multiple < stream_->backend().tuning.mixed_from_order || !survives_rounding(least_pivot_, n))
    return foreseen_breakdown(least_pivot_);

  // The trace of a Schur complement is that of A, less the squares of L's columns so far.
  double trace = 0;
  const std::vector<int> exponents = download(*stream_, a_->row_exponents, n);
  const std::vector<High> diagonal = survey_.diagonal(a_->block);
  for (Index i = 0; i < n; ++i) trace += std::ldexp(real_part(diagonal[i]), 2 * exponents[i]);
  std::vector<double> mean_left{trace / static_cast<double>(n)};
  const Block<High> room = memory_.aligned(n, longest_lead(n));
  for (Range more{0, sampled};; more = {more.end, 2 * more.end}) {
    const Block<High> l = room.columns_in({0, more.end});
    if (auto breakdown = extend(l, more.begin)) return breakdown;
    for (const Norms& column : survey_.norms(l({more.begin, n}, more), {.band = lower_band})) {
      trace -= column.squares;
      mean_left.push_back(trace / static_cast<double>(n - std::ssize(mean_left)));
    }
    switch (after_lead({more.end, least_pivot_, mean_left.back(), mean_left[more.end / 2]}, n)) {
      case AfterLead::single_suffices: l_ = l; return std::nullopt;
      case AfterLead::give_up: return foreseen_breakdown(least_pivot_);
      case AfterLead::double_the_lead: break;
    }
  }
}

template <class High>
std::optional<Breakdown> CholeskyLead<High>::extend(Block<High> l, Index first) {
  const Range columns{first, l.columns};
  const Block<High> panel = l({first, l.rows}, columns);
  form_schur_columns(l.columns_in({0, first}), columns, panel);
  const Index minor = factor_cholesky(*product_, panel, stream_->backend().tuning.cholesky_block);
  least_pivot_ = smaller(least_pivot_, least_pivot_of<High>(survey_.diagonal(panel)));
  if (minor == 0) return std::nullopt;
  Breakdown breakdown = minor_not_positive(first + minor, double_working);
  breakdown.cause = cause_by_pivots(least_pivot_, double_working);
  return breakdown;
}

template <class High>
void CholeskyLead<High>::form_schur_columns(In<High> done, Range columns, Block<High> to) {
  const Range rows{columns.begin, done.rows};
  kernels<Conversion<High>>(*stream_).demote_matrix(*stream_, (*a_)(rows, columns), to);
  product_->subtract(to, done.rows_in(rows), adjoint(done.rows_in(columns)));
}

template <class High>
void CholeskyLead<High>::round_to(Block<Low> factors) {
  // Wide enough for products at full speed, and narrow enough that little is spent above the diagonal.
  const Index slab_columns = smaller<Index>(512, l_.columns);
  const auto round = [&](In<High> from, Block<Low> to) {
    kernels<Rounding<Low>>(*stream_).narrow(*stream_, from, lower_band, to, nullptr);
  };
  round(l_, factors.columns_in({0, l_.columns}));
  for (Index first = l_.columns; first < l_.rows; first += slab_columns) {
    Monitor::checkpoint();
    const Range columns{first, smaller(first + slab_columns, l_.rows)};
    const Block<High> slab = slab_.aligned(l_.rows - first, columns.size());
    form_schur_columns(l_, columns, slab);
    round(slab, factors({first, l_.rows}, columns));
  }
}

template class CholeskyLead<double>;
template class CholeskyLead<Complex<double>>;

}  // namespace felsic::detail
