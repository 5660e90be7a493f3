#include "core/remedy.hpp"
#include "core/require.hpp"
#include "mixed/factorization/square_qr.hpp"
#include "mixed/solver/systems/sparse_system.hpp"
#include "sparse/suitesparse/adapter.hpp"

namespace felsic::detail {
namespace {

/// New values keep the old matching and scales while no scaled entry is more than so many powers of two above
/// 1, and no matched one as far below it.
constexpr Index most_scale_drift = 8;
/// Up to this drift the values may be those of an iteration's next step, and only the scales are renewed. A
/// step of an interior-point method changes a barrier term by up to about 10⁶.
constexpr Index most_gradual_drift = 24;
/// The factors of a quasi-definite matrix grow too much for single precision, if its scaled diagonal has a
/// lower exponent than this.
constexpr int least_diagonal_for_single = -10;
/// Delayed pivots cost little more than static ones up to so many flops for each entry of the factors.
constexpr double light_flops_per_entry = 100;

template <class T>
class SparseSquareSystem final : public SparseSystem<T> {
  using Base = SparseSystem<T>;
  using Base::device, Base::matrix_, Base::scaled_, Base::slot_, Base::stream, Base::transpose_;
  using typename Base::Matrix;

 public:
  SparseSquareSystem(Stream& stream, const Options& options)
      : Base(stream),
        wanted_(options.method),
        ordering_(options.ordering),
        may_leave_gpu_(!named_device(options)),
        may_choose_precision_(options.precision == Precision::automatic),
        matched_(stream) {}

  void load(const Matrix& a, Hold hold, std::optional<SymbolicFactorization> first) override {
    transpose_.reset();
    reanalysis_.clear();
    is_refactored_ = !first;
    // A failure leaves no analysis, so the next load begins afresh.
    const bool was_intact = std::exchange(is_intact_, false);
    if (was_intact && copy_values(a)) {
      update_analysis();
    } else {
      slot_.clear();
      has_delayed_ = false;
      // The copy is made outside the stream, in which the caller may still be writing A.
      stream().synchronize();
      borrows_values_ = hold == Hold::borrow && a.memory_location() == device();
      matrix_ = std::make_unique<Matrix>(borrows_values_ ? with_own_pattern(a) : a.to(device()));
      if (!first && !was_intact) reanalysis_ = "the last analysis failed";
      adopt(first ? std::move(*first) : analyse(stream(), *matrix_, request(wanted_)));
    }
    is_intact_ = true;
  }

  [[nodiscard]] std::optional<FactorCost> cost() const override { return analysis_.cost(); }

  [[nodiscard]] Index order() const override { return scaled_.rows; }
  [[nodiscard]] ProblemMap map_for(Op op) const override { return square_map(op, order()); }
  [[nodiscard]] Scales scales() const override {
    return {scaled_.row_exponents, scaled_.column_exponents, this->underflows_,
            analysis_.matching.drifted && !is_scaled_for_qr_};
  }
  void compute_residuals(Op op, const ResidualBlocks<T>& blocks, ResidualKind /*kind*/) override {
    this->subtract_product(op, blocks);
  }

  [[nodiscard]] Attempt first_attempt(const WorkingPrecision& precision) const override {
    const bool needs_double = may_choose_precision_ && analysis_.quasi_definite &&
                              analysis_.quasi_definite->least_diagonal < least_diagonal_for_single;
    return {.method = analysis_.method,
            .precision = needs_double ? double_working : precision,
            .engine = begins_with_delays() ? Engine::delayed_pivots : Engine::felsic};
  }
  [[nodiscard]] Candidates candidates() const override {
    const bool has_lu = wanted_ != Method::ldlt;
    return {.general_method = general_method(wanted_),
            .maximum_matching = may_gain_by_matching(),
            .strict_engine = has_lu ? std::optional(Engine::suitesparse_lu) : std::nullopt,
            .shift = wanted_ == Method::automatic,
            .qr_engine = suitesparse::has_qr() ? last_resort(wanted_, Engine::suitesparse_qr) : std::nullopt,
            .delayed_pivots = true,
            .ldlt = analysis_.tree() != nullptr};
  }

  std::optional<Breakdown> prepare(const Attempt& attempt) override {
    if (attempt.pivoting == PivotStrategy::maximum_matching && analysis_.quasi_definite) {
      reanalyse(with_matching(request(attempt.method)));
      if (is_refactored_) reanalysis_ = "refinement stalled without a matching";
    } else if (attempt.pivoting == PivotStrategy::maximum_matching && has_inexact_matching_) {
      are_values_erratic_ = has_stale_pivots() && refactors_with_strategy_ == 1;
      reanalyse(with_matching(request(attempt.method, Preference::largest)));
      if (is_refactored_) reanalysis_ = "refinement stalled with the earlier matching";
    } else if (attempt.method == Method::qr) {
      prepare_for_qr();
    } else if (attempt.method != analysis_.method) {
      const bool leaves_cholesky = analysis_.method == Method::cholesky;
      reanalyse(request(attempt.method));
      if (leaves_cholesky) refactors_to_skip_ = std::exchange(next_skip_, 2 * next_skip_ + 1);
    } else if (!is_intact_) {
      // An earlier call ran out of memory between the analysis and its scales.
      apply_scales();
    }
    is_intact_ = true;
    return analysis_.defect;
  }

  Factorization<T>& make_factorization(const Attempt& attempt) override {
    return slot_.reuse_or_make(attempt, [&] {
      if (attempt.engine == Engine::suitesparse_lu)
        return make_on_host<T>(stream(), scaled_, make_suitesparse_lu<T>);
      if (attempt.engine == Engine::delayed_pivots)
        return make_on_host<T>(stream(), scaled_, [&](Stream& host, const ScaledRows<T>& a) {
          has_delayed_ = true;
          return make_delayed_ldlt(host, analysis_.tree(), attempt.precision, a, analysis_.is_hermitian);
        });
      if (attempt.engine == Engine::suitesparse_qr)
        return as_square(stream(), this->order(),
                         make_on_host<T>(stream(), for_qr_, [](Stream& host, const ScaledRows<T>& m) {
                           return make_suitesparse_qr(host, m);
                         }));
      return make_own_factors(attempt);
    });
  }

  [[nodiscard]] bool has_stale_pivots() const override { return !analysis_.stale_pivots.empty(); }
  [[nodiscard]] bool may_be_definite() override { return suits_cholesky(stream(), *matrix_, wanted_); }

  [[nodiscard]] std::optional<CostModel> cost_model(const Attempt& attempt) const override {
    const FactorCost cost = analysis_.cost();
    // A single triangle is read on the way up the tree and again on the way down.
    const Index passes = attempt.method == Method::cholesky || attempt.method == Method::ldlt ? 2 : 1;
    const Tuning& tuning = stream().backend().tuning;
    return CostModel{.order = order(),
                     .factor_flops = cost.flops,
                     .pass_entries = static_cast<double>(passes * cost.entries),
                     .matrix_entries = static_cast<double>(scaled_.entries),
                     .is_complex = is_complex<T>,
                     .flops_per_byte = static_cast<double>(tuning.flops_per_byte),
                     .solve_flop_cost = static_cast<double>(tuning.flops_per_sparse_flop)};
  }
  [[nodiscard]] double more_bytes_for(const Attempt& attempt) const override {
    const std::optional<WorkingPrecision> held = slot_.precision();
    if (held == attempt.precision || !analysis_.strategy) return 0;
    const FactorPlan plan(*analysis_.strategy, attempt.method, device());
    return plan.bytes<T>(attempt.precision) - (held && !have_left_gpu_ ? plan.bytes<T>(*held) : 0);
  }

  void describe(const Attempt& attempt, const std::optional<FactorInfo>& factors,
                Report& report) const override {
    report.storage = Storage::sparse;
    report.reanalysis = reanalysis_;
    // A structural defect does not rule out a solution. If there is none, it is the plainest reason.
    if (report.status == Status::singular && !analysis_.matching.defect.empty())
      report.reason = "the matrix is structurally singular: " + analysis_.matching.defect;
    if (!factors) return;
    if (attempt.method == Method::qr) {
      report.remedy = qr_remedy;
      return;
    }
    if (attempt.engine == Engine::delayed_pivots) {
      if (device().is_gpu())
        report.remedy = "pivoting within the fronts was not enough, so pivots were delayed, on the CPU";
      if (attempt.pivoting == PivotStrategy::strict)
        report.remedy = joined_remedies(report.remedy, "the pivots were chosen by a stricter threshold");
      return;
    }
    if (attempt.pivoting == PivotStrategy::strict) {
      report.remedy =
          text("{} was not enough, so {} factored it on the CPU",
               has_fronts(*analysis_.strategy) ? "pivoting within the fronts" : "the first LU's pivoting",
               report.engine);
      return;
    }
    report.remedy = joined_remedies(report.remedy, why_on_host_);
    if (const Index count = factors->perturbed_pivots; count > 0)
      report.remedy =
          joined_remedies(report.remedy, text("raised {} tiny pivot{}", count, count == 1 ? "" : "s"));
  }

 private:
  /// By the next `load` the caller's arrays may hold another pattern, which is then compared with this one.
  [[nodiscard]] Matrix with_own_pattern(const Matrix& a) const {
    return {Trusted{},  a.columns(),           a.offsets().to(device()), a.indices().to(device()),
            a.values(), a.tiles().to(device())};
  }

  /// Puts A's values in the analysed pattern. Returns false, with the reason noted, if that lacks one of its
  /// entries.
  bool copy_values(const Matrix& given) {
    const Matrix a = given.memory_location() == device() ? given : given.to(device());
    if (borrows_values_) {
      *matrix_ =
          with_values<PublicScalar<T>>(*matrix_, new_column<PublicScalar<T>>(stream(), scaled_.entries));
      scaled_.values = rows_of(*matrix_).values;
      borrows_values_ = false;
    }
    // The values are the system's own, so they can be written.
    T* values = const_cast<T*>(scaled_.values);
    stream().fill_zero(values, scaled_.entries * sizeof(T));
    auto* found = stream().template result_slot<Index>();
    direct_kernels<Entries<T>>(stream()).spread(stream(), rows_of(a), scaled_, values, found);
    const Index new_entry = download(stream(), found);
    if (new_entry != 0)
      reanalysis_ =
          text("the entry in {} is new", place_of_entry(stream(), rows_of(a), new_entry - 1).name());
    return new_entry == 0;
  }

  /// For new values. The matching and the scales are kept while they still roughly suit.
  void update_analysis() {
    const ScaledExtremes extremes = this->update_extremes(matched_.data());
    const Index drift = larger(extremes.above, extremes.matched_below);
    const bool suits = !analysis_.defect && analysis_.matching.defect.empty() && !is_scaled_for_qr_ &&
                       drift <= most_scale_drift;
    if (info(analysis_.method).needs_hermitian) {
      next_skip_ = 0;
      if (!suits || find_asymmetry(stream(), rows_of(*matrix_))) reanalyse(request(wanted_));
      return;
    }
    if (analysis_.method == Method::ldlt && !has_same_symmetry()) return reanalyse(request(wanted_));
    has_inexact_matching_ = suits;
    are_values_erratic_ = are_values_erratic_ && !suits;
    ++refactors_with_strategy_;
    if (should_return_to_cholesky())
      reanalyse(request(wanted_));
    else if (!suits)
      rescale(drift);
  }

  [[nodiscard]] bool has_same_symmetry() const {
    const bool is_hermitian = !find_asymmetry(stream(), rows_of(*matrix_));
    if (is_hermitian || analysis_.is_hermitian) return is_hermitian == analysis_.is_hermitian;
    return !find_asymmetry(stream(), rows_of(*matrix_), false);
  }

  /// Delayed pivots suit any values in the same tree. So where they are cheap, they spare an iteration the
  /// matchings and orderings that static pivots would need again and again.
  [[nodiscard]] bool begins_with_delays() const {
    if (analysis_.method != Method::ldlt || device().is_gpu()) return false;
    const FactorCost cost = analysis_.cost();
    if (has_delayed_) return cost.flops < gpu_from_flops;
    return wanted_ == Method::ldlt && !analysis_.quasi_definite &&
           cost.flops <= light_flops_per_entry * static_cast<double>(cost.entries);
  }

  /// A quasi-definite matrix first tries double precision, which needs no new ordering. If it has little
  /// fill, a factorization with full pivoting follows at once.
  [[nodiscard]] bool may_gain_by_matching() const {
    if (!analysis_.quasi_definite) return has_inexact_matching_;
    return analysis_.tree() != nullptr && slot_.precision() == double_working;
  }

  /// In an interior-point method the best pivots change every few steps, while the old ones cost only a few
  /// more steps of refinement. So they stay until refinement stalls with them.
  void rescale(Index drift) {
    AnalysisRequest renewal = request(analysis_.method);
    renewal.keeps_pivots = (drift <= most_gradual_drift && !are_values_erratic_) || begins_with_delays();
    reanalyse(renewal);
  }

  /// A run of indefinite matrices should not pay for a failed Cholesky each time. So the number of them that
  /// skip it about doubles with each failure in a row.
  bool should_return_to_cholesky() {
    // Cholesky cannot factor the diagonal blocks alone, and would need an analysis with more fill.
    if (is_by_blocks(*analysis_.strategy) || !analysis_.is_hermitian) return false;
    if (refactors_to_skip_ == 0) return may_be_definite();
    --refactors_to_skip_;
    return false;
  }

  /// QR does not pivot on the matching, whose scales may have drifted far enough to spoil its accuracy.
  void prepare_for_qr() {
    is_intact_ = false;
    is_scaled_for_qr_ = true;
    const Matching& matching = analysis_.matching;
    this->scale(matching.drifted ? matching.plain_exponents : matching.exponents);
    if (!transpose_) transpose_ = std::make_unique<Matrix>(transpose_in(stream(), *matrix_));
    for_qr_ = this->scaled_transpose();
  }

  [[nodiscard]] AnalysisRequest request(Method method, Preference preference = Preference::diagonal) const {
    return {method, &ordering_, device().is_gpu(), preference};
  }

  static AnalysisRequest with_matching(AnalysisRequest request) {
    request.needs_matching = true;
    return request;
  }

  void reanalyse(const AnalysisRequest& renewal) {
    SymbolicFactorization renewed = analyse(stream(), *matrix_, renewal, analysis_);
    if (renewed.strategy != analysis_.strategy && is_refactored_ && reanalysis_.empty())
      reanalysis_ =
          renewed.method == Method::lu && analysis_.method == Method::ldlt
              ? "LU has taken over from LDLT, and needs another order"
          : renewed.matching.columns == analysis_.matching.columns && renewed.method == Method::lu &&
                  analysis_.method != Method::lu
              ? "the new values are not Hermitian, and LU can use the pattern's block triangular form"
              : "the new values need other pivots";
    adopt(std::move(renewed));
  }

  void adopt(SymbolicFactorization analysis) {
    is_intact_ = false;
    if (analysis.strategy != analysis_.strategy || analysis.is_hermitian != analysis_.is_hermitian) {
      slot_.clear();
      refactors_with_strategy_ = 0;
    }
    analysis_ = std::move(analysis);
    has_inexact_matching_ = analysis_.matching.provisional || has_stale_pivots();
    apply_scales();
  }

  void apply_scales() {
    is_scaled_for_qr_ = false;
    matched_.upload(analysis_.quasi_definite ? analysis_.quasi_definite->largest
                                             : analysis_.matching.columns);
    this->scale(analysis_.matching.exponents);
  }

  /// Throws before it allocates, if the factors fit nowhere.
  std::unique_ptr<Factorization<T>> make_own_factors(const Attempt& attempt) {
    why_on_host_.clear();
    std::optional<FactorPlan> made = std::exchange(analysis_.plan, std::nullopt);
    FactorPlan plan = made ? std::move(*made) : analysis_.plan_for(device());
    const std::string shortage = plan.shortage<T>(attempt.precision);
    have_left_gpu_ = !shortage.empty();
    if (shortage.empty()) {
      why_on_host_ = plan.why_partly_on_host();
      return plan.make(stream(), attempt.precision, scaled_);
    }
    if (!device().is_gpu() || !may_leave_gpu_)
      throw Error(ErrorCode::out_of_memory, "out of memory: " + shortage);

    plan = analysis_.plan_for(Device::cpu());
    if (const std::string on_host = plan.shortage<T>(attempt.precision); !on_host.empty())
      throw Error(ErrorCode::out_of_memory, text("out of memory: {}; {}", shortage, on_host));
    why_on_host_ = shortage + ", so they are on the CPU";
    return make_on_host<T>(stream(), scaled_, [&](Stream& host, const ScaledRows<T>& a) {
      return plan.make(host, attempt.precision, a);
    });
  }

  Method wanted_;
  OrderingChoice ordering_;
  bool may_leave_gpu_;
  bool may_choose_precision_;
  SymbolicFactorization analysis_;
  /// The column of each row's pivot, on the device.
  Buffer<int> matched_;
  /// The matrix, its analysis and its scales agree.
  bool is_intact_ = false;
  bool borrows_values_ = false;
  bool is_refactored_ = false;
  /// The matching is the diagonal, taken because it is good enough, or is that of earlier values.
  bool has_inexact_matching_ = false;
  /// The pivots of one matrix have failed on the very next, so keeping them would only waste a factorization.
  bool are_values_erratic_ = false;
  /// LDLᵀ has had to delay pivots, for some values in this pattern.
  bool has_delayed_ = false;
  Index refactors_with_strategy_ = 0;
  bool is_scaled_for_qr_ = false;
  /// The view that QR reads: the scaled Aᵀ, whose rows are the columns that SuiteSparse wants.
  ScaledRows<T> for_qr_;
  /// How many more matrices skip Cholesky, and how many will after its next failure.
  Index refactors_to_skip_ = 0;
  Index next_skip_ = 0;
  std::string reanalysis_;
  std::string why_on_host_;
  /// The factors did not fit on the GPU.
  bool have_left_gpu_ = false;
};

}  // namespace

template <class T>
std::unique_ptr<SparseSystem<T>> make_sparse_square_system(Stream& stream, const Options& options) {
  return std::make_unique<SparseSquareSystem<T>>(stream, options);
}

#define FELSIC_INSTANTIATE(T) template decltype(make_sparse_square_system<T>) make_sparse_square_system<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
