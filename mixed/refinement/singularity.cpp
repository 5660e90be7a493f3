#include "mixed/refinement/singularity.hpp"

#include <algorithm>

namespace felsic::detail {

SingularityVerdict::SingularityVerdict(const WorkingPrecision& precision, std::optional<double> condition)
    : is_last_precision_(precision.is_last()) {
  if (condition) may_be_singular_ = !(*condition <= 1 / threshold::singular_within);
  // Only QR estimates its condition, and QR is stable.
  is_shown_ = factors_suffice_ = is_last_precision_ && may_be_singular();
}

// A z with ‖A z‖ ≤ ε ‖A‖ ‖z‖ shows that a change of ε makes A singular, however z was found. The scaled A has
// a norm of 1 or more. And z is the draw, less the factors' answer to the consistent system whose right-hand
// side is A times the draw, so its residual is that of their answer.
void SingularityVerdict::examine(const StalledDraw& z, bool by_krylov) {
  has_overflowed_ = !std::isfinite(z.residual + z.terms);
  is_shown_ |= !has_overflowed_ && z.residual <= threshold::singular_within * larger(z.terms, z.size);
  factors_suffice_ |= is_shown_ && !by_krylov && z.residual <= threshold::sufficing_residual;
}

void SingularityVerdict::review_factors(BatchProgress& progress) {
  needs_krylov_ |= progress.test().phase() == Phase::stalled;
  if (needs_krylov_) progress.unsettle();
}

// Factors in a lower precision cannot by themselves shrink z if the matrix is nearly singular, so their
// verdict is never luck.
int SingularityVerdict::draws_needed(const NullVectorTest& first) const {
  if (first.is_decisive() || !(is_last_precision_ || needs_krylov_)) return 1;
  if (!first.fell_steeply()) return threshold::confirming_draws;
  return is_last_precision_ ? threshold::draws_after_steep_fall : 1;
}

bool is_stalled_but_stable(const BatchProgress& progress, Index order) {
  return progress.count(Phase::stalled) > 0 && !progress.is_out_of_steps() &&
         progress.best_error() <= acceptable_error(order);
}

bool has_enormous_answer(const BatchProgress& progress) {
  return std::ranges::any_of(progress.columns(), [](const ColumnState& column) {
    return column.best().largest_x * threshold::singular_within > column.best().largest_b;
  });
}

template <class T>
void draw_test_vector(Workspace<T>& work, int draw) {
  work.fill_random(work.vectors().x.column(work.test_column()), draw);
}

template <class T>
void perturb_test_equation(Workspace<T>& work) {
  const auto& v = work.vectors();
  const Index z = work.test_column();
  kernels<Refining<T>>(work.stream())
      .weigh(work.stream(), v.x.column(z), NullVectorTest::noise, v.d.column(z).data, 1, v.b.column(z));
}

template <class T>
StalledDraw measure_test_vector(const Workspace<T>& work) {
  const Index z = work.test_column();
  return {.size = work.norms(work.vectors().x.column(z)).front().largest,
          .residual = work.norms(work.vectors().r.column(z)).front().largest,
          .terms = work.largest_terms(z)};
}

template <class T>
void KeptPerturbation<T>::keep(const Workspace<T>& work, double change) {
  const Block<double> d = work.vectors().d.column(0);
  kernels<Elementwise<double>>(work.stream()).copy(work.stream(), d, terms_.block(d.rows, 1), false);
  op_ = work.map().op();
  change_ = change;
  column_scale_ = work.column_scale(0);
}

template <class T>
bool KeptPerturbation<T>::clears(const Workspace<T>& work, std::span<const Norms> sizes) {
  if (op_ != work.map().op()) return false;
  Stream& stream = work.stream();
  const Block<double> ratios = ratios_.block(work.vectors().d.rows, 1);
  for (Index j = 0; j < std::ssize(sizes); ++j) {
    kernels<Refining<double>>(stream).weigh(stream, work.vectors().d.column(j), 1, terms_.data(), -1, ratios);
    Norms ratio = survey_.norms(ratios).front();
    work.system().reductions().merge(&ratio, 1);
    const double change = std::ldexp(ratio.largest, column_scale_ - work.column_scale(j)) * change_;
    if (!(change > 0 && change * threshold::kept_perturbation_margin <= sizes[j].largest)) return false;
  }
  return true;
}

// Changing each entry of A and b by a share ε changes the residual by up to ε d, and x by A⁻¹ times that.
template <class T>
std::vector<bool> run_perturbation_test(Workspace<T>& work, Factorization<T>& factors, double share,
                                        int draws, KeptPerturbation<T>* kept) {
  Stream& stream = work.stream();
  const auto& v = work.vectors();
  const Range columns{0, work.test_column()};
  const Block<T> noise = v.scratch.column(0);
  work.return_to_best();
  work.update_residuals(columns, ResidualKind::double_double);
  // `weigh` would take a weight of zero for 1.
  kernels<Elementwise<double>>(stream).replace_zeros(stream, v.d.columns_in(columns), least_double);
  const auto sizes = work.callers_norms(v.x, columns, v.r);

  std::vector<bool> is_swamped(columns.size());
  if (kept != nullptr && kept->clears(work, sizes)) return is_swamped;
  // A solve for a few columns takes little longer than one for a single column.
  constexpr Index few_columns = 8;
  Buffer<T> memory(stream);
  for (const Range together : Blocks(draws, few_columns / columns.size())) {
    if (std::ranges::count(is_swamped, false) == 0) break;
    const Block<T> all = together.size() == 1 ? v.dx.columns_in(columns)
                                              : memory.aligned(v.r.rows, together.size() * columns.size());
    const auto of_draw = [&](Index k) {
      return all.columns_in({k * columns.size(), (k + 1) * columns.size()});
    };
    for (Index k = 0; k < together.size(); ++k) {
      work.fill_random(noise, together.begin + k);
      for (Index j = columns.begin; j < columns.end; ++j)
        kernels<Refining<T>>(stream).weigh(stream, noise, share, v.d.column(j).data, 1, of_draw(k).column(j));
    }
    factors.solve(work.map().op(), all, all);
    for (Index k = 0; k < together.size(); ++k) {
      const auto changes = work.callers_norms(of_draw(k), columns, v.r);
      if (kept != nullptr) kept->keep(work, changes.front().largest);
      for (Index j = columns.begin; j < columns.end; ++j) {
        if (sizes[j].largest != 0 && !(changes[j].largest <= sizes[j].largest)) is_swamped[j] = true;
      }
    }
  }
  return is_swamped;
}

#define FELSIC_INSTANTIATE(T)                                    \
  template class KeptPerturbation<T>;                            \
  template void draw_test_vector(Workspace<T>&, int);            \
  template void perturb_test_equation(Workspace<T>&);            \
  template StalledDraw measure_test_vector(const Workspace<T>&); \
  template decltype(run_perturbation_test<T>) run_perturbation_test<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
