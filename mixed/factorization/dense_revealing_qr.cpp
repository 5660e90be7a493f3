// Least squares for a dense M of any rank, with rows of any weights. With Z an orthonormal basis of the kept
// row space, the solution of least norm is Z t for the t that minimizes ‖M Z t - b‖₂ (Hanson and Lawson,
// 1969). M Z has full rank, and is formed and factored anew. So refinement converges even where the singular
// values have no gap at the cut, and an error in Z cannot spoil the fit.
#include "dense/rank/weighted_qr.hpp"
#include "mixed/factorization/dense.hpp"
#include "mixed/factorization/dense_row_space.hpp"
#include "mixed/factorization/guarded_qr.hpp"

namespace felsic::detail {
namespace {

template <class T>
class DenseRevealingQr final : public Factorization<T> {
 public:
  DenseRevealingQr(Stream& stream, const ScaledMatrix<T>& m, const Outline& outline,
                   const RankRequest& request)
      : stream_(&stream),
        m_(&m),
        outline_(&outline),
        request_(request),
        qr_(stream),
        basis_memory_(stream),
        coordinates_(stream),
        rescale_(stream),
        unscale_(stream) {}

  std::optional<Breakdown> factor() override {
    Stream& stream = *stream_;
    RowSpace<T> space = find_row_space<T>(stream, m_->block, *outline_, request_, basis_memory_);
    Balance& balance = space.balance;
    // A balance may scale the unknowns far apart. Errors that are small beside a row in its scales are then
    // large in the system's, and refinement stalls.
    const bool in_systems_scales =
        request_.advice.remedy == QrRemedy::in_systems_scales && space.basis.empty();
    if (in_systems_scales) balance.columns = outline_->exponents(Lines::columns);
    info_ = {.condition = 0,
             .rank = space.kept.rank,
             .weight_ratio = std::exp2(balance.weight_span()),
             .doubtful_rows = std::move(space.doubtful_rows)};
    basis_ = space.basis;
    std::vector<int> shifts = outline_->exponents(Lines::columns);
    std::ranges::transform(balance.columns, shifts, shifts.begin(), std::minus());
    rescale_.set({.row_exponents = shifts});
    std::ranges::transform(shifts, shifts.begin(), std::negate());
    unscale_.set({.row_exponents = shifts});
    if (space.kept.rank == 0) return std::nullopt;

    if (!factor_kept_part(balance, space.choice.drops_remainders && !request_.advice.has_stalled()))
      return beyond_range();
    // In the system's scales a light row's small entries may be data, so its weight excuses nothing.
    if (in_systems_scales) std::ranges::fill(balance.weights, 0);
    const double found =
        weighted_condition<T>(stream, balance.weights, space.kept.rank,
                              [&](Block<T> top, Block<T> bottom) { qr_.solve(top, bottom); });
    info_.condition =
        std::fmin(in_systems_scales ? space.kept.condition : found, space.choice.condition_bound);
    info_.is_near_cut =
        !in_systems_scales && !request_.rcond && is_near_cut(*info_.condition, space.kept.cut);
    info_.may_lose_small_entries = in_systems_scales && is_near_cut(found, space.kept.cut);
    return std::isfinite(*info_.condition) ? std::nullopt : std::optional(beyond_range());
  }

  void solve(Op /*op*/, In<T> r, Block<T> dx) override {
    kernels<Elementwise<T>>(*stream_).copy(*stream_, r, dx, false);
    const Block<T> top = dx.rows_in({0, m_->block.rows});
    const Block<T> bottom = dx.rows_in({top.rows, dx.rows});
    rescale_(bottom, bottom);
    in_basis(bottom, [&](Block<T> t) { qr_.solve(top, t); });
    rescale_(bottom, bottom);
  }

  void project_on_rank(In<T> g, Block<T> kept) override {
    rescale_(g, kept);
    in_basis(kept, [](Block<T>) {});
    unscale_(kept, kept);
  }

  [[nodiscard]] FactorInfo info() const override { return info_; }

 private:
  bool factor_kept_part(const Balance& balance, bool drops_remainders) {
    Stream& stream = *stream_;
    const In<T> entries = m_->block;
    Buffer<T> product_memory(stream);
    Buffer<T> memory(stream);
    Block<T> kept = memory.aligned(entries.rows, entries.columns);
    Gather<T>(stream, {.row_exponents = outline_->exponents(Lines::rows),
                       .column_exponents = balance.columns})(entries, kept);
    if (!basis_.empty()) {
      const Block<T> product = product_memory.aligned(entries.rows, basis_.columns);
      kernels<Blas<T>>(stream).gemm(stream, T(1), kept, basis_, T(0), product);
      kept = product;
      memory.release();
    }
    return qr_.factor(kept, drops_remainders ? rank_tolerance(entries.rows) : 0);
  }

  /// v = Z f(Zᴴ v), where `change` applies f in place.
  template <class Change>
  void in_basis(Block<T> v, const Change& change) {
    Stream& stream = *stream_;
    if (info_.rank == 0) return kernels<Elementwise<T>>(stream).fill(stream, v, T(0));
    if (basis_.empty()) return change(v);
    const Block<T> t = coordinates_.aligned(basis_.columns, v.columns);
    kernels<Blas<T>>(stream).gemm(stream, T(1), adjoint(basis_), v, T(0), t);
    change(t);
    kernels<Blas<T>>(stream).gemm(stream, T(1), basis_, t, T(0), v);
  }

  Stream* stream_;
  const ScaledMatrix<T>* m_;
  const Outline* outline_;
  RankRequest request_;
  WeightedQr<T> qr_;
  Buffer<T> basis_memory_;
  Buffer<T> coordinates_;
  Block<T> basis_;
  /// Scales by the ratio of the balance's column scales to the system's, and by its inverse.
  Gather<T> rescale_;
  Gather<T> unscale_;
  FactorInfo info_;
};

}  // namespace

template <class T>
std::unique_ptr<Factorization<T>> make_dense_revealing_qr(Stream& stream, const ScaledMatrix<T>& a,
                                                          const Outline& outline,
                                                          const RankRequest& request) {
  return std::make_unique<DenseRevealingQr<T>>(stream, a, outline, request);
}

#define FELSIC_INSTANTIATE(T) template decltype(make_dense_revealing_qr<T>) make_dense_revealing_qr<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
