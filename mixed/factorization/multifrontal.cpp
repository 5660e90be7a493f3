// Felsic's own sparse Cholesky, LDLᵀ and LU, by sparse/multifrontal/.
#include "sparse/multifrontal/multifrontal.hpp"

#include "felsic/error.hpp"
#include "mixed/factorization/demoted_vectors.hpp"
#include "mixed/factorization/interleaved_vectors.hpp"
#include "mixed/factorization/sparse.hpp"
#include "sparse/multifrontal/host/sweeps.hpp"

namespace felsic::detail {
namespace {

template <class High, class Low>
class MultifrontalFactorization final : public Factorization<High> {
 public:
  MultifrontalFactorization(Stream& stream, const AssemblyTree& tree, Plan plan, Arithmetic products,
                            const ScaledRows<High>& a)
      : stream_(&stream),
        a_(&a),
        vectors_(stream),
        interleaved_(stream),
        fronts_(stream, tree, std::move(plan), products),
        ordering_(tree.ordering),
        entries_(is_symmetric() ? tree.entries : 2 * tree.entries - std::ssize(tree.row_order)) {}

  void set_pivoting(PivotStrategy pivoting) override { is_shifted_ = pivoting == PivotStrategy::shifted; }

  std::optional<Breakdown> factor() override {
    const FrontOutcome outcome = fronts_.factor(*a_, is_shifted_ ? semidefinite_shift : 0);
    perturbed_pivots_ = outcome.perturbed_pivots;
    if (outcome.not_positive == 0) return std::nullopt;
    // Only the first failure counts, since the later pivots are computed from it.
    const std::vector<High> diagonal = fronts_.diagonal();
    const Index failed = smaller<Index>(outcome.not_positive - 1, std::ranges::find_if(diagonal, [](High d) {
                                                                    return !(real_part(d) > 0);
                                                                  }) - diagonal.begin());
    const double least_pivot = least_pivot_of<High>(diagonal);
    Breakdown breakdown =
        pivot_not_positive(download(*stream_, fronts_.row_order() + failed), least_pivot, precision_of<Low>);
    if (breakdown.cause == Breakdown::Cause::unknown && is_definite_but_for_rounding(least_pivot, failed))
      breakdown.cause = Breakdown::Cause::rounding;
    return breakdown;
  }

  void solve(Op op, In<High> r, Block<High> dx) override {
    const bool transposed = op == Op::transpose;
    if (is_on_host()) return substitute_on_host({true, false}, transposed, r, dx);
    const Block<Low> vectors = vectors_.demote(r, transposed ? fronts_.column_order() : fronts_.row_order());
    if (is_symmetric())
      vectors_.solve_hermitian(is_hermitian(fronts_.kind()) ? op : Op::none,
                               [&] { fronts_.solve(false, vectors); });
    else
      fronts_.solve(transposed, vectors);
    vectors_.promote(dx, transposed ? fronts_.row_order() : fronts_.column_order());
  }

  void use_cholesky_factor(CholeskyFactorUse use, In<High> x, Block<High> y) override {
    if (fronts_.kind() != FrontKind::cholesky) return Factorization<High>::use_cholesky_factor(use, x, y);
    if (use.inverse && is_on_host()) return substitute_on_host({!use.adjoint}, false, x, y);
    const Block<Low> vectors = vectors_.demote(x, fronts_.row_order());
    if (use.inverse)
      fronts_.solve_factor(use.adjoint, vectors);
    else
      fronts_.multiply_factor(use.adjoint, vectors);
    vectors_.promote(y, fronts_.row_order());
  }

  [[nodiscard]] FactorInfo info() const override {
    return {.arithmetic = fronts_.arithmetic(),
            .entries = entries_,
            .ordering = ordering_,
            .perturbed_pivots = perturbed_pivots_,
            .is_complex_symmetric = fronts_.kind() == FrontKind::ldlt};
  }

  [[nodiscard]] std::optional<PivotSummary<High>> pivots() const override {
    return summarize(fronts_.pivots());
  }

 private:
  [[nodiscard]] bool is_on_host() const { return !stream_->backend().is_gpu(); }
  [[nodiscard]] bool is_symmetric() const { return stores_one_triangle(fronts_.kind()); }

  /// On a large mesh a near-null vector is so long that rounding can turn a pivot of any size, as for a
  /// plate. So if the leading block of `order` pivots is large enough for that, a slightly shifted A is
  /// factored to decide.
  bool is_definite_but_for_rounding(double least_pivot, Index order) {
    constexpr double shift = semidefinite_shift / unit_roundoff * precision_of<Low>.unit_roundoff;
    // The vector is 1 at the failed pivot, and may be some times larger throughout the block.
    constexpr double mean_square = 16;
    return !precision_of<Low>.is_last() && least_pivot <= shift * mean_square * static_cast<double>(order) &&
           fronts_.factor(*a_, shift).not_positive == 0;
  }

  /// Makes a sweep for each of `upwards`. The transpose of a Hermitian matrix is its conjugate.
  void substitute_on_host(std::initializer_list<bool> upwards, bool transposed, In<High> r, Block<High> dx) {
    if (r.empty()) return;
    const bool conjugated = transposed && is_hermitian(fronts_.kind());
    const int* from = transposed ? fronts_.pivot_index_of_column() : fronts_.pivot_index_of_row();
    const int* to = transposed ? fronts_.pivot_index_of_row() : fronts_.pivot_index_of_column();
    for (const Range batch : Blocks(r.columns, interleaved_.most_columns)) {
      const Block<Low> x = interleaved_.demote(r.columns_in(batch), from, conjugated, fronts_.rows_on_host(),
                                               host::sweep_lanes<Low>(batch.size()));
      for (const bool up : upwards) fronts_.substitute_on_host(up, transposed && !is_symmetric(), x);
      interleaved_.promote(dx.columns_in(batch), to, conjugated);
    }
  }

  Stream* stream_;
  const ScaledRows<High>* a_;
  DemotedVectors<High, Low> vectors_;
  InterleavedVectors<High, Low> interleaved_;
  Multifrontal<Low> fronts_;
  std::string_view ordering_;
  Index entries_;
  Index perturbed_pivots_ = 0;
  bool is_shifted_ = false;
};

}  // namespace

FrontKind front_kind(Method method, bool is_hermitian) {
  // There is no default, so that the compiler points here when a method is added.
  switch (method) {
    case Method::lu: return FrontKind::lu;
    case Method::cholesky: return FrontKind::cholesky;
    case Method::ldlt: return is_hermitian ? FrontKind::ldlh : FrontKind::ldlt;
    case Method::automatic:
    case Method::qr:
    case Method::cg:
    case Method::minres:
    case Method::bicgstab:
    case Method::gmres:
    case Method::idr: break;
  }
  throw Error(ErrorCode::invalid_argument, text("the method {} has no multifrontal form", name(method)));
}

template <class T>
double multifrontal_bytes(const AssemblyTree& tree, const Plan& plan, const WorkingPrecision& precision,
                          const Tuning& tuning) {
  return with_scalar<T>(precision.stored, [&]<class Low>(std::type_identity<Low>) {
    return Multifrontal<Low>::bytes_for(tree, plan, tuning);
  });
}

template <class T>
std::unique_ptr<Factorization<T>> make_multifrontal(Stream& stream, const AssemblyTree& tree, Plan plan,
                                                    const WorkingPrecision& precision,
                                                    const ScaledRows<T>& a) {
  return make_in<MultifrontalFactorization, T>(precision, stream, tree, std::move(plan), precision.products,
                                               a);
}

#define FELSIC_INSTANTIATE(T)                                     \
  template decltype(multifrontal_bytes<T>) multifrontal_bytes<T>; \
  template decltype(make_multifrontal<T>) make_multifrontal<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
