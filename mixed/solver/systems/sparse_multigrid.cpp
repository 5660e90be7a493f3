#include "mixed/solver/systems/sparse_multigrid.hpp"

#include "mixed/factorization/multigrid_cg.hpp"
#include "sparse/ordering/flop_guess.hpp"
#include "sparse/precond/amg/multigrid.hpp"

namespace felsic::detail {
namespace {

/// The digits that CG must gain for each right-hand side, and for the null-vector test.
constexpr double digits_of_answer = 17;
constexpr double digits_of_test = 7;
/// The pace that would tie with the factors must be at least this. Diffusion takes 1.5 to 3 iterations for a
/// digit.
constexpr double least_pace_if_dominant = 4.5;
/// Elasticity takes about 10, and a plate or a shell any number. With so much allowed, the set-up and a
/// review that fails cost at most a fifth of the factors' time.
constexpr double least_pace_otherwise = 14;
/// Factors whose flops take less than this share of an iteration are those of a band or a tree, whose
/// analysis is cheap too.
constexpr double least_factoring_share = 0.05;

/// The flops of a factorization at which it ties with multigrid at a pace, in iterations for a digit.
struct Tie {
  Tie(const Tuning& tuning, Index entries, Index right_hand_sides)
      : iteration_flops(static_cast<double>(tuning.multigrid_flops_per_entry) * static_cast<double>(entries)),
        iterations_in_analysis(static_cast<double>(tuning.multigrid_iterations_in_analysis)),
        digits(digits_of_answer * static_cast<double>(right_hand_sides) + digits_of_test) {}

  [[nodiscard]] double flops_at(double pace) const {
    return larger(pace * digits - iterations_in_analysis, least_factoring_share) * iteration_flops;
  }
  [[nodiscard]] double pace_at(double flops) const {
    return (flops / iteration_flops + iterations_in_analysis) / digits;
  }

  double iteration_flops;
  double iterations_in_analysis;
  double digits;
};

template <DoubleScalar T>
double guess_flops_of(Stream& home, const Csr<T>& a, const std::function<bool(double, double)>& goes_on) {
  if (!home.backend().is_gpu()) return guess_flops(rows_of(a), goes_on);
  home.synchronize();
  const Matrix<int> offsets = a.offsets().to(Device::cpu());
  const Matrix<int> indices = a.indices().to(Device::cpu());
  Pattern pattern = rows_of(a);
  pattern.offsets = offsets.data();
  pattern.indices = indices.data();
  return guess_flops(pattern, goes_on);
}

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
std::optional<MultigridPlan> plan_trial(Stream& home, const Csr<T>& a, Index right_hand_sides,
                                        const std::function<Device(double)>& device_for) {
  if (!home.backend().is_gpu() && is_plainly_asymmetric(rows_of(a))) return std::nullopt;
  const auto tie_on = [&](const Tuning& tuning) { return Tie(tuning, a.entries(), right_hand_sides); };
  const auto tuning_for = [&](double flops) { return device_for(flops).backend().tuning; };
  std::optional<MultigridOutlook> known;
  const auto outlook = [&] { return known ? *known : known.emplace(multigrid_outlook(home, rows_of(a))); };
  const auto suffice = [&](double flops, const Tie& tie) {
    return flops >= tie.flops_at(least_pace_if_dominant) &&
           (flops >= tie.flops_at(least_pace_otherwise) || outlook().is_dominant);
  };
  const double flops = guess_flops_of(home, a, [&](double low, double high) {
    // From `gpu_from_flops` the device may be a GPU, which is not started for a mere upper bound.
    if (!suffice(high, tie_on(tuning_for(0))) &&
        !(high >= gpu_from_flops && suffice(high, tie_on(gpu_tuning))))
      return false;
    // Where the analysis alone outlasts multigrid, a better guess would take longer than the iterations.
    const Tie tie = tie_on(tuning_for(low));
    return !(tie.pace_at(0) >= least_pace_if_dominant && suffice(low, tie));
  });
  const Tie tie = tie_on(tuning_for(flops));
  if (!suffice(flops, tie)) return std::nullopt;
  if (outlook().hub_share > tuning_for(flops).multigrid_hub_share) return std::nullopt;
  return MultigridPlan{std::fmin(tie.pace_at(flops), in_place_of_factors.iterations_per_digit), true, flops};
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
