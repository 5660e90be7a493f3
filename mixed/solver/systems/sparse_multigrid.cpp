#include "mixed/solver/systems/sparse_multigrid.hpp"

#include "mixed/factorization/multigrid_cg.hpp"
#include "sparse/ordering/flop_guess.hpp"
#include "sparse/precond/amg/multigrid.hpp"

namespace felsic::detail {
namespace {

/// The digits that CG must gain for each right-hand side, and for the null-vector test.
constexpr double digits_of_answer = 17;
constexpr double digits_of_test = 7;
/// The ordering and the symbolic factorization cost about as much as so many iterations.
constexpr double iterations_in_analysis = 30;
/// The pace that would tie with the factors must be at least this. Diffusion takes 1.5 to 3 iterations for a
/// digit.
constexpr double least_pace_if_dominant = 4.5;
/// Elasticity takes about 10, and a plate or a shell any number. With so much allowed, the set-up and a
/// review that fails cost at most a fifth of the factors' time.
constexpr double least_pace_otherwise = 14;

template <class T>
class MultigridSystem final : public SparseSystem<T> {
  using Base = SparseSystem<T>;
  using Base::device, Base::matrix_, Base::scaled_, Base::stream;
  using typename Base::Matrix;

 public:
  MultigridSystem(Stream& stream, const MultigridPlan& plan, bool is_null_space_known)
      : Base(stream), plan_(plan), is_null_space_known_(is_null_space_known) {}

  void load(const Matrix& a, Hold hold, std::optional<SymbolicFactorization> /*first*/) override {
    // The copy is made outside the stream, in which the caller may still be writing A.
    stream().synchronize();
    matrix_ = std::make_unique<Matrix>(
        hold == Hold::borrow && a.memory_location() == device() ? a : a.to(device()));
    exponents_ = symmetric_exponents(stream(), rows_of(*matrix_));
    this->scale(exponents_);
  }

  [[nodiscard]] Index order() const override { return scaled_.rows; }
  [[nodiscard]] ProblemMap map_for(Op op) const override { return square_map(op, order()); }
  [[nodiscard]] Scales scales() const override {
    return {scaled_.row_exponents, scaled_.column_exponents, this->underflows_};
  }
  [[nodiscard]] RefinementBudget budget() const override {
    return {
        .batch_columns = threshold::least_sparse_batch_columns, .gmres_iterations = 0, .is_inexact = true};
  }
  void compute_residuals(Op op, const ResidualBlocks<T>& blocks, ResidualKind /*kind*/) override {
    this->subtract_product(op, blocks);
  }

  [[nodiscard]] Attempt first_attempt(const WorkingPrecision& precision) const override {
    return {.method = Method::cg, .precision = precision};
  }
  [[nodiscard]] Candidates candidates() const override {
    // A hierarchy in double precision mends a breakdown, but not a slow pace.
    return {.is_trial = plan_.is_trial && !(cg_ && cg_->has_broken_down())};
  }
  std::optional<Breakdown> prepare(const Attempt& /*attempt*/) override { return std::nullopt; }
  Factorization<T>& make_factorization(const Attempt& attempt) override {
    return cg_.emplace(stream(), *matrix_, std::span(exponents_).first(order()), attempt.precision,
                       plan_.iterations_per_digit, is_null_space_known_);
  }

  void describe(const Attempt& /*attempt*/, const std::optional<FactorInfo>& /*factors*/,
                Report& report) const override {
    report.storage = Storage::sparse;
    report.preconditioner = Preconditioner::amg;
    if (!cg_) return;
    cg_->describe(report);
    report.remedy =
        text("multigrid took the place of factors, with {} iterations of CG in all", cg_->iterations());
    if (!report.solved() && !cg_->failure().empty()) report.reason = cg_->failure();
  }

 private:
  MultigridPlan plan_;
  bool is_null_space_known_;
  /// Of the rows, and then of the columns.
  std::vector<int> exponents_;
  std::optional<MultigridCg<T>> cg_;
};

}  // namespace

// The tests come in the order of their cost, since most matrices fail one.
template <DoubleScalar T>
std::optional<MultigridPlan> plan_trial(Stream& host, const Csr<T>& a, Index right_hand_sides) {
  if (is_plainly_asymmetric(rows_of(a))) return std::nullopt;
  const double iteration_flops =
      static_cast<double>(host.backend().tuning.multigrid_flops_per_entry) * static_cast<double>(a.entries());
  const double digits = digits_of_answer * static_cast<double>(right_hand_sides) + digits_of_test;
  const auto flops_for = [&](double pace) {
    return (pace * digits - iterations_in_analysis) * iteration_flops;
  };
  const double flops = guess_flops(rows_of(a), flops_for(least_pace_if_dominant));
  if (flops < flops_for(least_pace_if_dominant)) return std::nullopt;
  if (flops < flops_for(least_pace_otherwise) && !multigrid_outlook(host, rows_of(a)).is_dominant)
    return std::nullopt;
  const double pace = (flops / iteration_flops + iterations_in_analysis) / digits;
  return MultigridPlan{std::fmin(pace, in_place_of_factors.iterations_per_digit), true, flops};
}

template <class T>
std::unique_ptr<SparseSystem<T>> make_multigrid_system(Stream& stream, const MultigridPlan& plan,
                                                       bool is_null_space_known) {
  return std::make_unique<MultigridSystem<T>>(stream, plan, is_null_space_known);
}

#define FELSIC_INSTANTIATE(T) template decltype(make_multigrid_system<T>) make_multigrid_system<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)
template decltype(plan_trial<double>) plan_trial<double>;
template decltype(plan_trial<std::complex<double>>) plan_trial<std::complex<double>>;

}  // namespace felsic::detail
