#include "mixed/refinement/correctors.hpp"

namespace felsic::detail {

template <class T>
void PlainCorrector<T>::correct(Workspace<T>& work, Factorization<T>& factors,
                                const BatchProgress& progress) {
  correct_plainly(work, factors, progress.with_test(Phase::running));
}

template <class T>
void InexactCorrector<T>::correct(Workspace<T>& work, Factorization<T>& factors,
                                  const BatchProgress& progress) {
  const auto correct_column = [&](Index j, double needed) {
    const auto& v = work.vectors();
    factors.solve_to(work.map().op(), v.r.column(j), v.dx.column(j), inexact_target(needed));
    work.add_correction({j, j + 1});
  };
  for (Index j = 0; j < work.test_column(); ++j) {
    const ColumnState& column = progress.columns()[j];
    if (column.phase() == Phase::running)
      correct_column(j, threshold::converged_error / column.best().componentwise);
  }
  if (progress.test().phase() == Phase::running)
    correct_column(work.test_column(), threshold::cleared_size / progress.test().size());
}

// With w = A dx, the change that the last correction made to the residual: γ minimizes ‖(r - γ w) / d‖₂, and
// the new correction is γ dx + M⁻¹ (r - γ w).
template <class T>
void AndersonCorrector<T>::correct(Workspace<T>& work, Factorization<T>& factors,
                                   const BatchProgress& progress) {
  Stream& stream = work.stream();
  const auto& v = work.vectors();
  const Range columns = progress.with_test(Phase::running);
  const Block<T> last = last_residuals_.aligned(v.r.rows, v.r.columns).columns_in(columns);
  const Block<T> r = v.r.columns_in(columns);
  if (!std::exchange(has_last_step_, true)) {
    kernels<Elementwise<T>>(stream).copy(stream, r, last, false);
    return correct_plainly(work, factors, columns);
  }
  const auto& refining = kernels<Refining<T>>(stream);
  T* gammas = gammas_.array(v.r.columns);
  // The null-vector test gets γ = 0, since it asks whether the factors alone can shrink z.
  const Range answers{0, smaller(columns.end, work.test_column()) - columns.begin};
  stream.fill_zero(gammas + answers.end, (columns.size() - answers.end) * sizeof(T));
  refining.anderson_residual(stream, v.d.columns_in(columns).columns_in(answers), r.columns_in(answers),
                             last.columns_in(answers), gammas);
  factors.solve(work.map().op(), r, r);
  refining.anderson_correction(stream, gammas, r, v.dx.columns_in(columns));
  work.add_correction(columns);
}

template <class T>
void GmresCorrector<T>::begin(const Situation& situation) {
  situation_ = situation;
  allowed_ = situation.budget.gmres_iterations;
}

template <class T>
void GmresCorrector<T>::correct(Workspace<T>& work, Factorization<T>& factors,
                                const BatchProgress& progress) {
  for (Index j = 0; j < work.test_column(); ++j) {
    const ColumnState& column = progress.columns()[j];
    if (column.phase() != Phase::running) continue;
    const auto error = situation_.forward ? std::nullopt : std::optional(column.best().backward);
    correct_column(
        work, factors, j,
        situation_.singular ? singular_gmres_target(column.best(), situation_.order) : gmres_target(error));
  }
  if (progress.test().phase() == Phase::running)
    correct_column(work, factors, work.test_column(), gmres_target(std::nullopt));
}

template <class T>
void GmresCorrector<T>::correct_column(Workspace<T>& work, Factorization<T>& factors, Index column,
                                       double target) {
  Stream& stream = work.stream();
  const auto& refining = kernels<Refining<T>>(stream);
  const auto& v = work.vectors();
  // Forward accuracy reads dx as the error. Where there is no sound correction, dx says that all of x is in
  // doubt.
  const auto disown_correction = [&] {
    kernels<Elementwise<T>>(stream).copy(stream, v.x.column(column), v.dx.column(column), false);
  };
  // Earlier columns have spent the budget.
  if (is_exhausted()) return disown_correction();
  // With its rows weighted by 1 / d, GMRES minimizes the very ratios that make up the backward error. The
  // null-vector test is judged by ‖z‖ instead, and a singular system by ‖r‖, so they have no weights.
  const double* d = v.d.column(column).data;
  const int power = column == work.test_column() || situation_.singular ? 0 : 1;
  const LinearMap<T> weighted_matrix = [&](In<T> from, Block<T> to) {
    work.multiply(from, to);
    refining.weigh(stream, to, -1, d, -power, to);
  };
  const LinearMap<T> preconditioner = [&](In<T> from, Block<T> to) {
    refining.weigh(stream, from, 1, d, power, v.scratch.column(0));
    factors.solve(work.map().op(), v.scratch.column(0), to);
  };
  GmresBudget budget(target, allowed_, situation_);
  const auto after_iteration = [&](double left) {
    budget.record(left);
    return budget.should_go_on();
  };

  const Block<T> r = v.r.column(column);
  refining.weigh(stream, r, 1, d, -power, r);
  const Index spent =
      gmres_.solve(weighted_matrix, preconditioner, r, v.dx.column(column), allowed_, after_iteration)
          .iterations;
  work.add_correction({column, column + 1});
  iterations_ += spent;
  allowed_ = budget.is_hopeless() ? 0 : allowed_ - spent;
  if (!situation_.forward || column == work.test_column()) return;

  // The sum that forms dx can cancel to nothing while GMRES's own residual says that all is well.
  const Block<T> left = v.scratch.column(0);
  weighted_matrix(v.dx.column(column), left);
  kernels<Auxiliary<T>>(stream).combine(stream, -1, r, 1, left);
  if (!(work.norms(left).front().largest <= threshold::contraction * work.norms(r).front().largest))
    disown_correction();
}

#define FELSIC_INSTANTIATE(T)          \
  template class PlainCorrector<T>;    \
  template class InexactCorrector<T>;  \
  template class AndersonCorrector<T>; \
  template class GmresCorrector<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
