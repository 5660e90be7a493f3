#pragma once

#include "core/progress.hpp"
#include "core/stopwatch.hpp"
#include "mixed/refinement/deflated_factors.hpp"

namespace felsic::detail {

/// The attempt that a system has reached, its factors, and what the report says of the way there. Later
/// solves begin from this attempt, so a fallback is paid for once.
template <class T>
class CurrentFactors {
 public:
  /// `deflation` is null unless a null space was given.
  CurrentFactors(System<T>& system, DeflatedFactors<T>* deflation)
      : system_(&system), deflation_(deflation) {}

  /// For new values of the matrix.
  void begin(const Attempt& first) {
    *this = CurrentFactors(*system_, deflation_);
    attempt_ = first;
  }

  /// `outcome` is that of the present attempt.
  void move_to(const Attempt& next, const Outcome& outcome) {
    using Kind = Outcome::Kind;
    if (next.precision != attempt_.precision) {
      if (outcome.kind != Kind::defect) fallback_ = outcome.reason;
      lower_precision_broke_down_ = outcome.kind == Kind::breakdown ||
                                    outcome.kind == Kind::breakdown_by_rounding ||
                                    outcome.kind == Kind::defect;
    }
    attempt_ = next;
    is_current_ = false;
  }

  /// For an attempt that no failure has led to. `why` says what the higher precision is for, if it has one.
  void choose(const Attempt& next, std::string why) {
    if (next.precision != attempt_.precision) {
      fallback_ = next.precision.is_last() ? std::move(why) : "";
      lower_precision_broke_down_ = false;
    }
    attempt_ = next;
    is_current_ = false;
  }

  /// For a copy from before `choose`, whose factors are gone.
  void return_to(CurrentFactors&& earlier) noexcept {
    *this = std::move(earlier);
    is_current_ = false;
  }

  /// If this throws for lack of memory or an interruption, the attempt stays, and can be factored again.
  void factor() {
    const Stopwatch watch;
    factorization_ = nullptr;
    info_.reset();
    breakdown_ = system_->prepare(attempt_);
    if (!breakdown_) {
      Monitor::begin(Activity::factorization);
      factorization_ = &system_->make_factorization(attempt_);
      factorization_->set_pivoting(attempt_.pivoting);
      if (deflation_ != nullptr) factorization_ = &deflation_->around(*factorization_, attempt_.precision);
      breakdown_ = factorization_->factor();
      info_ = factorization_->info();
      if (!breakdown_) breakdown_ = too_ill_conditioned(attempt_.precision, info_->condition);
    }
    seconds_ += watch.seconds();
    is_current_ = true;
  }

  [[nodiscard]] const Attempt& attempt() const { return attempt_; }
  /// `factor` has run for the attempt. The members below need that.
  [[nodiscard]] bool is_current() const { return is_current_; }
  [[nodiscard]] const std::optional<Breakdown>& breakdown() const { return breakdown_; }
  /// Unless there was a breakdown.
  [[nodiscard]] Factorization<T>& factorization() const { return *factorization_; }
  [[nodiscard]] DeflatedFactors<T>* deflation() const { return deflation_; }
  [[nodiscard]] FactorInfo info() const { return info_.value_or(FactorInfo{}); }
  /// Spent on all the attempts for these values.
  [[nodiscard]] double seconds() const { return seconds_; }

  void describe(Report& report) const {
    const FactorInfo factors = info();
    report.method = attempt_.method;
    report.engine = engine_name(attempt_.engine);
    report.factor_precision = attempt_.precision.stored;
    report.arithmetic = factors.arithmetic;
    report.ordering = factors.ordering;
    report.factor_entries = factors.entries;
    report.rank = breakdown_ ? std::nullopt : factors.rank;
    report.fallback = fallback_;
    report.single_broke_down = lower_precision_broke_down_;
    report.seconds.factor = seconds_;
    if (attempt_.pivoting == PivotStrategy::shifted)
      report.remedy = "the matrix is only semidefinite, so Cholesky's diagonal was raised by a few roundings";
    system_->describe(attempt_, info_, report);
  }

 private:
  System<T>* system_;
  DeflatedFactors<T>* deflation_;
  Attempt attempt_;
  bool is_current_ = false;
  Factorization<T>* factorization_ = nullptr;
  std::optional<FactorInfo> info_;
  std::optional<Breakdown> breakdown_;
  std::string fallback_;
  bool lower_precision_broke_down_ = false;
  double seconds_ = 0;
};

}  // namespace felsic::detail
