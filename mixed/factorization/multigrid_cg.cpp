#include "mixed/factorization/multigrid_cg.hpp"

#include <algorithm>

#include "core/progress.hpp"
#include "dense/kernels.hpp"
#include "sparse/krylov/methods.hpp"
#include "sparse/precond/amg/kernels.hpp"
#include "sparse/precond/factory.hpp"

namespace felsic::detail {
namespace {

/// The pace is first judged when CG should have gained so many digits. Elasticity often begins with a
/// plateau.
constexpr double digits_before_review = 2;
/// A first step takes more than half of the digits. Far beyond that, the recursive residual parts from the
/// true one.
constexpr double first_reduction = 1e-10;

}  // namespace

bool Pace::record(double left) {
  if (!std::isfinite(left)) return false;
  lowest_.push_back(std::min(lowest_.back(), left));
  const Index done = std::ssize(lowest_) - 1;
  if (static_cast<double>(done) < digits_before_review * iterations_per_digit_) return true;
  const double digits = std::log10(lowest_[done / 2] / lowest_.back());
  return digits * iterations_per_digit_ >= static_cast<double>(divide_up(done, 2));
}

template <class T>
MultigridCg<T>::MultigridCg(Stream& stream, const Csr<PublicScalar<T>>& a, std::span<const int> exponents,
                            const WorkingPrecision& precision, double iterations_per_digit,
                            bool is_null_space_known)
    : stream_(&stream),
      a_(&a),
      units_(stream),
      jacobi_(make_preconditioner<T>(Preconditioner::jacobi, {})),
      space_(stream, a.rows()),
      residual_(stream),
      arithmetic_(precision.is_last() ? Arithmetic::fp64 : Arithmetic::fp32),
      iterations_per_digit_(iterations_per_digit),
      is_null_space_known_(is_null_space_known) {
  std::vector<double> units(exponents.size());
  std::ranges::transform(exponents, units.begin(), [](int exponent) { return power_of_two(exponent); });
  multigrid_ =
      make_multigrid<T>({.precision = precision, .is_hermitian = true, .units = units_.upload(units)});
}

template <class T>
std::optional<Breakdown> MultigridCg<T>::factor() {
  Stream& stream = *stream_;
  multigrid_->set_up(stream, *a_);
  if (multigrid_->has_null_vector() && !is_null_space_known_)
    return Breakdown{Status::not_converged, "its coarsest level is singular, and no null_space was given"};
  auto values = new_column<PublicScalar<T>>(stream, a_->entries());
  amg::multigrid_kernels<amg::Coarsening<T>>(stream).scale(stream, rows_of(*a_), units_.data(),
                                                           block_of(values).data);
  const auto scaled = with_values<PublicScalar<T>>(*a_, std::move(values));
  jacobi_->set_up(stream, scaled);
  scaled_.emplace(stream, scaled, 1).release_original();
  return std::nullopt;
}

template <class T>
void MultigridCg<T>::solve(Op op, In<T> r, Block<T> dx) {
  failure_.clear();
  for (Index j = 0; j < r.columns; ++j) solve_to(op, r.column(j), dx.column(j), first_reduction);
}

// The transpose of a Hermitian matrix is its conjugate.
template <class T>
void MultigridCg<T>::solve_to(Op op, In<T> r, Block<T> dx, double reduction) {
  Stream& stream = *stream_;
  const auto& elementwise = kernels<Elementwise<T>>(stream);
  const bool conjugates = is_complex<T> && op != Op::none;
  const Block<T> residual = residual_.block(r.rows, 1);
  elementwise.copy(stream, r, residual, conjugates);
  stream.fill_zero(dx.data, dx.rows * sizeof(T));
  const double norm = std::sqrt(space_.sum(residual.data, residual.data).squares);
  if (norm == 0 || !failure_.empty() || !scaled_) return;

  Pace pace(iterations_per_digit_);
  const auto report = [&](double estimate) {
    ++iterations_;
    Monitor::checkpoint();
    if (estimate <= reduction * norm) return Next::stop;
    if (!pace.record(estimate / norm))
      failure_ = text("CG was converging slowly at iteration {}", iterations_);
    return failure_.empty() ? Next::go_on : Next::stop;
  };
  const auto multiply = [this, &matrix = *scaled_](const T* from, T* to, const T* against) {
    matrix.multiply(from, to, against, space_.slot());
    return space_.last_sums();
  };
  const Fault fault =
      run_cg<T>({.space = &space_,
                 .r = residual.data,
                 .dx = dx.data,
                 .norm = norm,
                 .target = reduction * norm,
                 .multiply = multiply,
                 .preconditioner = [&](const T* from, T* to) { multigrid_->apply(stream, from, to); },
                 .report = report,
                 .is_flexible = true});
  has_broken_down_ = fault == Fault::breakdown;
  if (fault != Fault::none)
    failure_ = fault == Fault::indefinite ? "CG found the matrix not positive definite" : "CG broke down";
  // A penalty row's terms are too small to count in CG's norm. A step of Jacobi solves such a row to its own
  // precision.
  T* step = space_.zeros(1).front();
  jacobi_->apply(stream, residual.data, step);
  space_.combine(dx.data, {{1, dx.data}, {1, step}});
  if (conjugates) elementwise.copy(stream, dx, dx, true);
}

template class MultigridCg<double>;
template class MultigridCg<Complex<double>>;

}  // namespace felsic::detail
