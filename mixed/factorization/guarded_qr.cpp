// Pivoting makes QR several times slower, and only a nearly rank-deficient or a heavily weighted matrix needs
// it. So plain QR comes first, and its condition estimate tells whether it suffices.
#include "mixed/factorization/guarded_qr.hpp"

#include <utility>

namespace felsic::detail {
namespace {

template <class T>
class GuardedQr final : public Factorization<T> {
 public:
  GuardedQr(QrKinds<T> kinds, const WorkingPrecision& precision, std::optional<double> rcond)
      : kinds_(std::move(kinds)), precision_(precision), rcond_(rcond) {}

  void advise(QrAdvice advice) override { next_advice_ = advice; }

  std::optional<Breakdown> factor() override {
    advice_ = std::exchange(next_advice_, {});
    if (!is_plain_) replace_by(true, kinds_.make_plain);
    std::optional<Breakdown> breakdown = factors_->factor();
    const std::vector<int> scales = kinds_.outline->exponents(Lines::columns);
    const PlainVerdict verdict = verdict_of(scales, breakdown.has_value());
    faint_ = rcond_ ? FaintColumns{} : faint_columns_of(*kinds_.outline, scales);
    columns_ = verdict.columns;
    has_wild_scales_ = false;
    sound_condition_ = verdict.may_be_deficient() ? std::nullopt : std::optional(verdict.condition);
    if (!precision_.is_last()) {
      if (breakdown || !verdict.may_be_cut(rcond_.value_or(0))) return breakdown;
      return Breakdown{
          .status = Status::not_converged,
          .reason = text("rcond may cut the rank, which {} precision cannot tell", name(precision_.stored))};
    }
    if (!needs_pivoting(verdict)) return std::nullopt;
    replace_by(false, [&] { return kinds_.make_revealing(*kinds_.outline, {rcond_, advice_}); });
    breakdown = factors_->factor();
    has_wild_scales_ =
        are_scales_wild(*kinds_.outline, verdict.column_span, factors_->info().rank < columns_);
    return breakdown;
  }

  void solve(Op op, In<T> r, Block<T> dx) override { factors_->solve(op, r, dx); }
  void project_on_rank(In<T> g, Block<T> kept) override { factors_->project_on_rank(g, kept); }

  [[nodiscard]] FactorInfo info() const override {
    FactorInfo info = factors_ ? factors_->info() : FactorInfo{};
    if (is_plain_) info.rank = columns_;
    // Heavy rows that differ only in tiny entries look dependent in a balance. Any scales that show a lower
    // condition number prove it.
    if ((info.is_near_cut || info.may_lose_small_entries) && sound_condition_) {
      info.condition = std::fmin(info.condition.value_or(0), *sound_condition_);
      info.is_near_cut = info.may_lose_small_entries = false;
    }
    info.needs_own_scales = !is_plain_ && !sound_condition_;
    info.has_wild_scales = has_wild_scales_;
    info.advice = advice_;
    info.faint = faint_;
    return info;
  }
  [[nodiscard]] std::optional<PivotSummary<T>> pivots() const override { return factors_->pivots(); }

 private:
  /// The old factors are released first, so that two sets never need memory at once.
  template <class Make>
  void replace_by(bool is_plain, const Make& make) {
    is_plain_ = false;
    factors_.reset();
    factors_ = make();
    is_plain_ = is_plain;
  }

  [[nodiscard]] PlainVerdict verdict_of(std::span<const int> scales, bool broke_down) const {
    return {.rows = kinds_.outline->count(Lines::rows),
            .columns = std::ssize(scales),
            .condition =
                broke_down ? std::numeric_limits<double>::infinity() : factors_->info().condition.value_or(0),
            .column_span = scales.empty() ? 0 : std::ranges::max(scales) - std::ranges::min(scales)};
  }

  // The last three tests come last because each may take a pass over M.
  [[nodiscard]] bool needs_pivoting(const PlainVerdict& verdict) const {
    return advice_.has_stalled() || verdict.may_be_deficient() || verdict.may_be_cut(rcond_.value_or(0)) ||
           (verdict.may_have_lost_rows() && has_weighted_rows(*kinds_.outline)) ||
           (verdict.may_rest_on_light_rows() && has_light_rows(*kinds_.outline)) ||
           light_rows_own_a_column(*kinds_.outline);
  }

  QrKinds<T> kinds_;
  WorkingPrecision precision_;
  std::optional<double> rcond_;
  QrAdvice advice_;
  QrAdvice next_advice_;
  FaintColumns faint_;
  std::unique_ptr<Factorization<T>> factors_;
  bool is_plain_ = false;
  /// Plain QR's estimate, if that shows a full rank.
  std::optional<double> sound_condition_;
  /// M need not be there to ask once it has been factored.
  Index columns_ = 0;
  bool has_wild_scales_ = false;
};

}  // namespace

template <class T>
std::unique_ptr<Factorization<T>> make_guarded_qr(QrKinds<T> kinds, const WorkingPrecision& precision,
                                                  std::optional<double> rcond) {
  return std::make_unique<GuardedQr<T>>(std::move(kinds), precision, rcond);
}

#define FELSIC_INSTANTIATE(T) template decltype(make_guarded_qr<T>) make_guarded_qr<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
