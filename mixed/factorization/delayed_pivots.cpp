// Sparse L D Lᴴ or L D Lᵀ with delayed pivots, by sparse/indefinite/.
#include "core/progress.hpp"
#include "mixed/factorization/demoted_vectors.hpp"
#include "mixed/factorization/sparse.hpp"
#include "sparse/indefinite/delayed_ldlt.hpp"

namespace felsic::detail {
namespace {

template <class High, class Low>
class WithDelayedPivots final : public Factorization<High> {
 public:
  WithDelayedPivots(Stream& stream, const AssemblyTree* tree, const ScaledRows<High>& a, bool is_hermitian)
      : own_tree_(tree != nullptr ? AssemblyTree{}
                                  : build_tree(a, identity_order(a.rows), Ordering::automatic)),
        tree_(tree != nullptr ? tree : &own_tree_),
        a_(&a),
        is_hermitian_(is_hermitian),
        factors_(stream, *tree_),
        vectors_(stream) {}

  void set_pivoting(PivotStrategy pivoting) override { is_strict_ = pivoting == PivotStrategy::strict; }

  std::optional<Breakdown> factor() override {
    // The usual threshold is that of Duff and Reid's codes. The strict one is near the largest that every
    // root can meet.
    constexpr float usual_threshold = 0.01F;
    constexpr float strict_threshold = 0.2F;
    Monitor::expect(tree_->flops / 2);
    factors_.factor(*a_, is_hermitian_, is_strict_ ? strict_threshold : usual_threshold);
    const BlockDiagonal<Low> d = factors_.d();
    zero_pivots_ = 0;
    for (Index k = 0; k < d.diagonal.rows; k += d.below[k] != Low(0) ? 2 : 1)
      zero_pivots_ += d.below[k] == Low(0) && d.diagonal(k, 0) == Low(0) ? 1 : 0;
    return std::nullopt;
  }

  void solve(Op op, In<High> r, Block<High> dx) override {
    const Block<Low> vectors = vectors_.demote(r);
    vectors_.solve_hermitian(is_hermitian_ ? op : Op::none,
                             [&] { factors_.solve(vectors, stand_in_pivot<Low>); });
    vectors_.promote(dx);
  }

  [[nodiscard]] FactorInfo info() const override {
    return {.arithmetic = plain_arithmetic<Low>,
            .entries = factors_.entries(),
            .ordering = tree_->ordering,
            .perturbed_pivots = zero_pivots_,
            .is_complex_symmetric = !is_hermitian_};
  }
  [[nodiscard]] std::optional<PivotSummary<High>> pivots() const override {
    return summarize(factors_.d().pivots());
  }

 private:
  AssemblyTree own_tree_;
  const AssemblyTree* tree_;
  const ScaledRows<High>* a_;
  bool is_hermitian_;
  DelayedLdlt<Low> factors_;
  DemotedVectors<High, Low> vectors_;
  Index zero_pivots_ = 0;
  bool is_strict_ = false;
};

}  // namespace

template <class T>
std::unique_ptr<Factorization<T>> make_delayed_ldlt(Stream& stream, const AssemblyTree* tree,
                                                    const WorkingPrecision& precision, const ScaledRows<T>& a,
                                                    bool is_hermitian) {
  return make_in<WithDelayedPivots, T>(precision, stream, tree, a, is_hermitian);
}

#define FELSIC_INSTANTIATE(T) template decltype(make_delayed_ldlt<T>) make_delayed_ldlt<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
