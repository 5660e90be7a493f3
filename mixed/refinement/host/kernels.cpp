// `backward::row_measures` allows for underflow, overflow and vanishing rows, and so does not vectorize.
// Beside sparse factors with little fill it would take as long as the solve. So the CPU first tries each run
// of rows by the plain formulas, which vectorize, and keeps that result if every row proves to be ordinary.
#include "mixed/refinement/kernels.hpp"

#include "core/host/host_loops.hpp"

namespace felsic::detail {
namespace {

constexpr int run = 32;
constexpr int lanes = 4;
using Run = std::array<double, run>;

/// Folds a run to one number, in an order that vectorizes.
template <class Combine>
FELSIC_INLINE double folded(Run& values, const Combine& combine) {
  for (int half = run / 2; half >= lanes; half /= 2) {
    for (int k = 0; k < half; ++k) values[k] = combine(values[k], values[k + half]);
  }
  return combine(combine(values[0], values[1]), combine(values[2], values[3]));
}

/// Adds the measures of the rows from `first` on in column j, and returns true, unless one of the rows is not
/// ordinary. The denominator of an ordinary row is its terms.
template <class T>
FELSIC_INLINE bool add_ordinary_rows(const ResidualBlocks<T>& blocks, const BackwardErrorContext& context,
                                     Index first, Index j, ColumnMeasures& total) {
  constexpr int reach = std::numeric_limits<double>::max_exponent - 2;
  const double x_size = context.x_norms[j].scaled;
  const int shift = -context.b_scaling.column_exponents[j] - context.b_exponents[j];
  const int* row_exponents = context.b_scaling.row_exponents + first;
  // At most the terms at which a row vanishes, with room for the margin of faint ones.
  const double vanishing = context.row_sums.empty()
                               ? 0
                               : 2 * threshold::vanishing_terms_multiple *
                                     static_cast<double>(context.order) * unit_roundoff * x_size;
  const double* row_sums = context.row_sums.empty() ? &blocks.d(first, j) : &context.row_sums(first, 0);
  Run b;
  Run r;
  for (int k = 0; k < run; ++k) b[k] = modulus((&blocks.b(first, j))[k]);
  for (int k = 0; k < run; ++k) r[k] = modulus((&blocks.r(first, j))[k]);
  Run terms;
  std::copy_n(&blocks.d(first, j), run, terms.begin());

  Run errors, residual_squares, b_squares, terms_squares;  // NOLINT(readability-isolate-declaration)
  Index ordinary = 0;
#pragma GCC unroll 1
  for (int k = 0; k < run; ++k) {
    const int exponent = shift - context.b_scaling.sign * row_exponents[k];
    const int reachable = larger(-reach, smaller(exponent, reach));
    const double to_callers = power_of_two(reachable);
    const double residual = r[k] * to_callers;
    const double square = residual * residual;
    const double callers_terms = terms[k] * to_callers;
    errors[k] = r[k] / terms[k];
    residual_squares[k] = square;
    b_squares[k] = squared_modulus(b[k] * to_callers);
    terms_squares[k] = callers_terms * callers_terms;
    // NaN fails these comparisons. They are counted, since `&&` would branch.
    ordinary += Index{reachable == exponent} & Index{terms[k] >= threshold::terms_near_underflow} &
                Index{callers_terms <= threshold::terms_dwarfing_b} & Index{r[k] <= terms[k]} &
                Index{terms[k] > vanishing * row_sums[k]} & (Index{square > 0} | Index{r[k] == 0});
  }
  if (ordinary < run) return false;
  const auto sum = [](double a, double b) { return a + b; };
  const auto most = [](double a, double b) { return a < b ? b : a; };
  const double error = folded(errors, most);
  total.merge({.backward = error,
               .residual_squares = folded(residual_squares, sum),
               .b_squares = folded(b_squares, sum),
               .terms_squares = folded(terms_squares, sum),
               .componentwise = error,
               .largest_x = x_size,
               .largest_b = folded(b, most),
               .largest_terms = folded(terms, most)});
  return true;
}

template <class T>
FELSIC_VECTORIZED ColumnMeasures measure_column(ResidualBlocks<T> blocks, BackwardErrorContext context,
                                                Block<double> denominators, Index j) {
  const bool may_be_ordinary = !context.underflows && std::isfinite(context.x_norms[j].scaled);
  ColumnMeasures total;
  for (const Range rows : Blocks(blocks.r.rows, run)) {
    if (may_be_ordinary && rows.size() == run && add_ordinary_rows(blocks, context, rows.begin, j, total)) {
      if (denominators.data != blocks.d.data)
        std::copy_n(&blocks.d(rows.begin, j), run, &denominators(rows.begin, j));
    } else {
      for (Index i = rows.begin; i < rows.end; ++i)
        backward::add_row(total, blocks, context, denominators, i, j);
    }
  }
  return total;
}

template <class T>
struct HostBackwardErrors final : BackwardErrorsOver<T, HostLoops> {
  void compute(Stream& stream, const ResidualBlocks<T>& blocks, const BackwardErrorContext& context,
               Block<double> denominators, ColumnMeasures* measures) const override {
    // A row takes about as long as so many elements of a matrix product.
    constexpr Index row_cost = 8;
    run_on_host(stream, [=] {
      parallel_for(blocks.r.columns, row_cost * blocks.r.rows, [&](Index begin, Index end) {
        for (Index j = begin; j < end; ++j) measures[j] = measure_column(blocks, context, denominators, j);
      });
    });
  }
};

}  // namespace

const RefinementKernels& refinement_table(const Stream& stream) {
  return table_for<RefinementKernels>(stream, "felsic_refinement_kernels", [](RefinementKernels& table) {
    install_in_double<HostBackwardErrors>(table);
  });
}

}  // namespace felsic::detail
