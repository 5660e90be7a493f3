// Least squares for a large sparse M of any rank, with rows of any weights. QR in a fill-reducing order skips
// each column whose remainder is negligible (Heath, 1982). That can miss a null vector, which inverse
// iteration then finds (Chan, 1987; Foster and Davis, 2013). With J the columns that are kept, and P the
// orthogonal projector whose null space is M's, the solution of least norm is P M_J⁺ b.
#include <cstring>
#include <numeric>

#include "mixed/factorization/guarded_qr.hpp"
#include "mixed/factorization/sparse.hpp"
#include "sparse/rank/dense_rows.hpp"
#include "sparse/rank/null_space.hpp"
#include "sparse/rank/weighted_factors.hpp"

namespace felsic::detail {
namespace {

/// Refinement makes up for sparse QR's order of the rows if their weights span up to so many powers of two.
constexpr int harmless_weight_span = 20;

/// These columns of M, with entry (i, j) times 2^(of_rows[i] + of_columns[j]).
template <class T>
SparseColumns<T> scaled_columns(const SparseRows<T>& transpose, std::span<const int> columns,
                                std::span<const int> of_rows, std::span<const int> of_columns) {
  SparseColumns<T> result{.rows = transpose.columns};
  for (const int j : columns) {
    for (int k = transpose.offsets[j]; k < transpose.offsets[j + 1]; ++k) {
      const int i = transpose.indices[k];
      const T value = times_power_of_two(transpose.values[k], of_rows[i] + of_columns[j]);
      if (value != T(0)) result.add(i, value);
    }
    result.end_column();
  }
  return result;
}

template <class T>
double two_norm(Stream& stream, const SparseColumns<T>& m) {
  const auto apply = [&](Block<T> v) {
    std::vector<T> minus_image(m.rows, T(0));
    for (int j = 0; j < m.columns(); ++j) m.subtract(j, v(j, 0), minus_image.data());
    for (int j = 0; j < m.columns(); ++j) v(j, 0) = m.dot(j, minus_image.data());
  };
  return estimate_by_powers<T>(stream, m.columns(), apply).value;
}

/// The R of M under one balance.
template <class T>
struct Revealed {
  Balance balance;
  SparseTrapezoid<T> r{};
  KeptPart kept{};
  BalanceChoice choice{};
  DoubtfulRows doubtful_rows{};
};

template <class T>
class SparseRevealingQr final : public Factorization<T> {
 public:
  SparseRevealingQr(Stream& stream, const ScaledRows<T>& transpose, const Outline& outline,
                    const RankRequest& request, Index most_missed)
      : stream_(&stream),
        transpose_(&transpose),
        outline_(&outline),
        request_(request),
        most_missed_(most_missed) {}

  // Setting dense rows aside only saves time and memory, so it is given up if anything goes wrong with it.
  std::optional<Breakdown> factor() override {
    rows_ = transpose_->columns;
    dense_rows_ = request_.advice.has_stalled() ? std::vector<int>() : find_dense_rows(*transpose_);
    std::optional<Breakdown> breakdown = reveal_and_factor();
    if (!breakdown || dense_rows_.empty()) return breakdown;
    dense_rows_.clear();
    return reveal_and_factor();
  }

  void solve(Op op, In<T> r, Block<T> dx) override {
    std::vector<T> kept(kept_.size());
    for (Index j = 0; j < r.columns; ++j) {
      std::memmove(&dx(0, j), &r(0, j), r.rows * sizeof(T));
      T* bottom = &dx(0, j) + rows_;
      take_kept(bottom, kept, op == Op::none ? rank_tolerance(rows_) : 0);
      solve_kept(&dx(0, j), kept.data());
      put_kept(kept, bottom);
      if (null_space_) null_space_->project_unknowns(bottom);
      shift(bottom, 1);
    }
  }

  void project_on_rank(In<T> g, Block<T> result) override {
    std::vector<T> kept(kept_.size());
    for (Index j = 0; j < g.columns; ++j) {
      std::memmove(&result(0, j), &g(0, j), g.rows * sizeof(T));
      take_kept(&result(0, j), kept, 0);
      put_kept(kept, &result(0, j));
      shift(&result(0, j), -1);
    }
  }

  [[nodiscard]] FactorInfo info() const override { return info_; }

 private:
  std::optional<Breakdown> reveal_and_factor() {
    const double noise = rounding_noise(rows_);
    const Revealed<T> found = find_rank();
    const Balance& balance = found.balance;
    info_ = {.entries = 0,
             .condition = found.kept.condition,
             .rank = found.kept.rank,
             .weight_ratio = std::exp2(balance.weight_span()),
             .doubtful_rows = found.doubtful_rows};
    if (!std::isfinite(found.kept.condition)) return beyond_range();
    shifts_ = outline_->exponents(Lines::columns);
    std::ranges::transform(balance.columns, shifts_, shifts_.begin(), std::minus());
    null_space_.reset();
    if (found.kept.rank < transpose_->rows)
      null_space_.emplace(found.r, within_reach(balance.columns, SparseNullSpace<T>::reach), noise);
    kept_ = null_space_ ? null_space_->kept_columns() : found.r.order;

    factors_ = factor_kept(balance);
    info_.entries = factors_->entries + (null_space_ ? null_space_->entries() : 0);
    if (factors_->singular) return beyond_range();
    const auto condition_under = [&](std::span<const int> weights) {
      return weighted_condition<T>(*stream_, weights, std::ssize(kept_),
                                   [&](Block<T> top, Block<T> bottom) { solve_kept(top.data, bottom.data); });
    };
    info_.condition = std::fmin(condition_under(balance.weights), found.choice.condition_bound);
    info_.is_near_cut = !request_.rcond && is_near_cut(*info_.condition, found.kept.cut);
    // Plain QR's errors are not in proportion to the rows, so their weights excuse nothing.
    if (request_.advice.has_stalled())
      info_.is_near_cut |= is_near_cut(condition_under(std::vector<int>(rows_, 0)), found.kept.cut);
    return std::isfinite(*info_.condition) ? std::nullopt : std::optional(beyond_range());
  }

  [[nodiscard]] std::unique_ptr<suitesparse::Factors<T>> factor_kept(const Balance& balance) const {
    const SparseColumns<T> m =
        scaled_columns(*transpose_, kept_, outline_->exponents(Lines::rows), balance.columns);
    const auto factor_sparse = [&](const SparseColumns<T>& part) {
      const bool by_lu =
          weight_span_in(part, balance) > harmless_weight_span && !request_.advice.has_stalled();
      return by_lu ? factor_weighted(part, rank_tolerance(rows_)) : suitesparse::factor_qr(part.transposed());
    };
    if (dense_rows_.empty()) return factor_sparse(m);
    return factor_split<T>(m.transposed(),
                           {dense_rows_, rounding_noise(rows_), balance.weights, factor_sparse});
  }

  /// That of the balance, without the dense rows.
  [[nodiscard]] int weight_span_in(const SparseColumns<T>& part, const Balance& balance) const {
    if (dense_rows_.empty() || part.indices.empty()) return balance.weight_span();
    const auto [lightest, heaviest] =
        std::ranges::minmax(part.indices, {}, [&](int i) { return balance.weights[i]; });
    return balance.weights[heaviest] - balance.weights[lightest];
  }

  [[nodiscard]] SparseColumns<T> balanced(const Balance& balance) const {
    std::vector<int> all(transpose_->rows);
    std::iota(all.begin(), all.end(), 0);
    return scaled_columns(*transpose_, all, balance.rows, balance.columns);
  }

  [[nodiscard]] Revealed<T> reveal_by_rounding(LightRows light) const {
    std::vector<Revealed<T>> all;
    std::vector<KeptPart> kept;
    for (Balance& balance : balances_of(*outline_, light)) {
      const SparseColumns<T> e = balanced(balance);
      for (int j = 0; j < e.columns(); ++j)
        balance.columns[j] -= e[j].rows.empty() ? 0 : exponent_of(e.length_of(j));
      const double cut = rank_cut(rows_, two_norm(*stream_, balanced(balance)), request_.rcond);
      all.push_back(reveal(std::move(balance), cut));
      kept.push_back(all.back().kept);
    }
    const BalanceChoice choice = choose_balance(kept, transpose_->rows);
    all[choice.index].choice = choice;
    return std::move(all[choice.index]);
  }

  [[nodiscard]] Revealed<T> find_rank() const {
    Revealed<T> best = reveal_with_light_rows(*outline_, request_.advice,
                                              [&](LightRows light) { return reveal_by_rounding(light); });
    if (request_.rcond && *request_.rcond > 0) {
      Balance balance = callers_balance(*outline_);
      const double tolerance = *request_.rcond * two_norm(*stream_, balanced(balance));
      Revealed<T> found = reveal(std::move(balance), tolerance);
      if (found.kept.rank < best.kept.rank) return found;
    }
    return best;
  }

  [[nodiscard]] Revealed<T> reveal(Balance balance, double tolerance) const {
    const SparseColumns<T> e = balanced(balance);
    Revealed<T> found{std::move(balance)};
    for (std::vector<int> barred;;) {
      found.r = dense_rows_.empty() ? suitesparse::factor_trapezoid(e, barred, tolerance)
                                    : factor_split_trapezoid(e, dense_rows_, barred, tolerance);
      const SingularEstimate inverse = inverse_norm(e, found.r);
      found.kept = {.rank = found.r.rank(),
                    .condition = inverse.value,
                    .weight_span = found.balance.weight_span(),
                    .cut = tolerance,
                    .spread = found.balance.spread};
      const bool has_missed = std::isfinite(inverse.value) && inverse.value * tolerance >= 1;
      if (!has_missed || std::ssize(barred) == most_missed_) return found;
      barred.push_back(found.r.order[inverse.largest_at]);
    }
  }

  /// Of the columns of E that its R keeps.
  [[nodiscard]] SingularEstimate inverse_norm(const SparseColumns<T>& e, const SparseTrapezoid<T>& r) const {
    if (dense_rows_.empty()) {
      return estimate_by_powers<T>(*stream_, r.rank(), [&](Block<T> v) {
        r.r11.solve_adjoint(v.data);
        r.r11.solve(v.data);
      });
    }
    SparseColumns<T> kept{.rows = e.rows};
    for (int k = 0; k < r.rank(); ++k) kept.append(e[r.order[k]]);
    const auto factors =
        factor_split<T>(kept.transposed(), {.dense_rows = dense_rows_, .noise = rounding_noise(rows_)});
    if (factors->singular) return {std::numeric_limits<double>::infinity(), 0};
    return estimate_by_powers<T>(*stream_, r.rank(), [&](Block<T> v) {
      std::vector<T> both(rows_, T(0));
      both.insert(both.end(), v.data, v.data + v.rows);
      factors->solve(false, both.data());
      std::copy(both.begin() + rows_, both.end(), v.data);
    });
  }

  /// Between the system's scales of the columns and the balance's.
  void shift(T* v, int sign) const {
    for (std::size_t j = 0; j < shifts_.size(); ++j) v[j] = times_power_of_two(v[j], sign * shifts_[j]);
  }
  /// g = P g, unless that changes it by at most `noise` times its size. In least squares g is Mᴴ r, which P
  /// leaves as it is. P's rounding would spread the heavy rows' terms to the columns of the light ones. It
  /// comes from the null vectors, whose errors can exceed QR's own, so `noise` is the rank's tolerance.
  void project_image(std::span<T> g, double noise) const {
    if (!null_space_) return;
    std::vector<T> projected(g.begin(), g.end());
    null_space_->project_image(projected.data());
    double size = 0;
    double change = 0;
    for (std::size_t j = 0; j < g.size(); ++j) {
      size = worse(size, taxicab(g[j]));
      change = worse(change, taxicab(projected[j] - g[j]));
    }
    if (!(change <= noise * size)) std::ranges::copy(projected, g.begin());
  }
  /// The elements of P g for the kept columns, in the balance's scales. g is overwritten.
  void take_kept(T* g, std::vector<T>& kept, double noise) const {
    shift(g, 1);
    project_image({g, shifts_.size()}, noise);
    std::ranges::transform(kept_, kept.begin(), [&](int j) { return g[j]; });
  }
  void put_kept(const std::vector<T>& kept, T* v) const {
    std::fill_n(v, shifts_.size(), T(0));
    for (std::size_t k = 0; k < kept_.size(); ++k) v[kept_[k]] = kept[k];
  }
  void solve_kept(T* top, T* bottom) {
    std::vector<T> both(top, top + rows_);
    both.insert(both.end(), bottom, bottom + kept_.size());
    factors_->solve(false, both.data());
    std::copy_n(both.begin(), rows_, top);
    std::copy(both.begin() + rows_, both.end(), bottom);
  }

  Stream* stream_;
  const ScaledRows<T>* transpose_;
  const Outline* outline_;
  RankRequest request_;
  Index most_missed_;
  Index rows_ = 0;
  /// Those that are brought in by updating.
  std::vector<int> dense_rows_;
  /// The balance's exponents of the columns, less the system's.
  std::vector<int> shifts_;
  std::vector<int> kept_;
  std::optional<SparseNullSpace<T>> null_space_;
  /// Of the kept columns.
  std::unique_ptr<suitesparse::Factors<T>> factors_;
  FactorInfo info_;
};

}  // namespace

template <class T>
std::unique_ptr<Factorization<T>> make_sparse_revealing_qr(Stream& stream, const ScaledRows<T>& transpose,
                                                           const Outline& outline, const RankRequest& request,
                                                           Index most_missed) {
  return std::make_unique<SparseRevealingQr<T>>(stream, transpose, outline, request, most_missed);
}

#define FELSIC_INSTANTIATE(T) template decltype(make_sparse_revealing_qr<T>) make_sparse_revealing_qr<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
