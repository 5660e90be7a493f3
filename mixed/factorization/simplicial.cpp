// Felsic's sparse Cholesky, quasi-definite LDLᵀ and LU without fronts, by sparse/simplicial/.
#include "core/host/parallel.hpp"
#include "mixed/factorization/interleaved_vectors.hpp"
#include "mixed/factorization/planned.hpp"
#include "sparse/simplicial/band_lu.hpp"
#include "sparse/simplicial/cholesky.hpp"
#include "sparse/simplicial/lu.hpp"

namespace felsic::detail {
namespace {

template <class High, class Low, class Factors>
class RowwiseFactorization final : public Factorization<High> {
 public:
  template <class Order>
  RowwiseFactorization(Stream& stream, const Order& order, Method method, const ScaledRows<High>& a)
      : a_(&a), factors_(stream, order), vectors_(stream), method_(method) {}

  void set_pivoting(PivotStrategy pivoting) override { is_shifted_ = pivoting == PivotStrategy::shifted; }

  std::optional<Breakdown> factor() override {
    Monitor::expect(a_->rows);
    if constexpr (is_cholesky) {
      const auto failure =
          factors_.factor(*a_, is_shifted_ ? semidefinite_shift : 0, method_ == Method::ldlt);
      if (failure && method_ == Method::ldlt)
        return Breakdown{Status::not_converged,
                         "the matrix is not quasi-definite" + in_precision(precision_of<Low>)};
      if (failure) return pivot_not_positive(failure->row, failure->least_pivot, precision_of<Low>);
    } else {
      const std::optional<Index> replaced = factors_.factor(*a_);
      if (!replaced) return Breakdown{.status = Status::not_converged, .reason = "exchanges fill too much"};
      perturbed_pivots_ = *replaced;
    }
    return std::nullopt;
  }

  void solve(Op op, In<High> r, Block<High> dx) override {
    const bool transposed = op == Op::transpose;
    in_groups(transposed, r, dx, [&](Block<Low> x) { factors_.solve(transposed, x); });
  }

  void use_cholesky_factor(CholeskyFactorUse use, In<High> x, Block<High> y) override {
    if constexpr (is_cholesky) {
      in_groups(false, x, y, [&](Block<Low> vectors) {
        use.inverse ? factors_.solve_factor(use.adjoint, vectors)
                    : factors_.multiply_factor(use.adjoint, vectors);
      });
    } else {
      Factorization<High>::use_cholesky_factor(use, x, y);
    }
  }

  [[nodiscard]] FactorInfo info() const override {
    return {.arithmetic = plain_arithmetic<Low>,
            .entries = factors_.entries(),
            .ordering = factors_.ordering(),
            .perturbed_pivots = perturbed_pivots_};
  }

  [[nodiscard]] std::optional<PivotSummary<High>> pivots() const override {
    return summarize(factors_.pivots());
  }

 private:
  static constexpr bool is_cholesky = std::same_as<Factors, SimplicialCholesky<Low>>;

  /// Calls `change(x)` on a few columns of r at a time, as the factors want them, and puts the results in dx.
  template <class Change>
  void in_groups(bool transposed, In<High> r, Block<High> dx, const Change& change) {
    if (r.empty()) return;
    const Blocks groups(r.columns, most_lanes);
    const Index lanes = lanes_for(groups[0].size());
    Low* memory = vectors_.array(r.rows * lanes * groups.count());
    parallel_for(groups.count(), 2 * factors_.entries(), [&](Index begin, Index end) {
      for (Index k = begin; k < end; ++k) {
        in_group(transposed, r.columns_in(groups[k]), dx.columns_in(groups[k]),
                 memory + begin * r.rows * lanes, change);
      }
    });
  }

  template <class Change>
  void in_group(bool transposed, In<High> r, Block<High> dx, Low* memory, const Change& change) const {
    const int* from = transposed ? factors_.column_order() : factors_.row_order();
    const int* to = transposed ? factors_.row_order() : factors_.column_order();
    const Index lanes = lanes_for(r.columns);
    const Block<Low> x = column_major(memory, lanes, r.rows, lanes).transposed();
    with_lanes(x, [&]<std::size_t Width>(Lanes<Low, Width>* rows) {
      // A spare lane repeats the last column, which keeps the loops free of branches.
      std::array<const High*, Width> sources{};
      std::array<High*, Width> targets{};
      std::array<double, Width> scales{};
      for (std::size_t lane = 0; lane < Width; ++lane) {
        const Index j = smaller<Index>(lane, r.columns - 1);
        sources[lane] = &r(0, j);
        targets[lane] = &dx(0, j);
        scales[lane] = demoting_scale<Low>(r.column(j));
      }
      for (Index i = 0; i < r.rows; ++i) {
        for (std::size_t lane = 0; lane < Width; ++lane)
          rows[i][lane] = static_cast<Low>(sources[lane][from != nullptr ? from[i] : i] * scales[lane]);
      }
      change(x);
      for (double& scale : scales) scale = 1 / scale;
      for (Index i = 0; i < r.rows; ++i) {
        for (std::size_t lane = 0; lane < Width; ++lane)
          targets[lane][to != nullptr ? to[i] : i] = static_cast<High>(rows[i][lane]) * scales[lane];
      }
    });
  }

  const ScaledRows<High>* a_;
  Factors factors_;
  Buffer<Low> vectors_;
  Method method_;
  Index perturbed_pivots_ = 0;
  bool is_shifted_ = false;
};

template <template <class> class Lu, class T, class Order>
std::unique_ptr<Factorization<T>> make_rowwise(Stream& stream, const Order& order, Method method,
                                               const WorkingPrecision& precision, const ScaledRows<T>& a) {
  return with_scalar<T>(
      precision.stored, [&]<class Low>(std::type_identity<Low>) -> std::unique_ptr<Factorization<T>> {
        if (method != Method::lu)
          return std::make_unique<RowwiseFactorization<T, Low, SimplicialCholesky<Low>>>(stream, order,
                                                                                         method, a);
        return std::make_unique<RowwiseFactorization<T, Low, Lu<Low>>>(stream, order, method, a);
      });
}

/// LU row by row, until that gives up for the fill of its exchanges. Fronts then take over for good, since
/// their pivoting stays within the fill that the analysis predicts.
template <class T>
class RowwiseOrFrontalLu final : public Factorization<T> {
 public:
  RowwiseOrFrontalLu(Stream& stream, const SimplicialOrder& order, const WorkingPrecision& precision,
                     const ScaledRows<T>& a)
      : stream_(&stream),
        order_(&order),
        precision_(precision),
        a_(&a),
        factors_(make_rowwise<SimplicialLu>(stream, order, Method::lu, precision, a)) {}

  std::optional<Breakdown> factor() override {
    if (is_rowwise_) {
      if (!factors_->factor()) return std::nullopt;
      is_rowwise_ = false;
      factors_.reset();
    }
    if (factors_ == nullptr) make_fronts();
    return factors_->factor();
  }

  void solve(Op op, In<T> r, Block<T> dx) override { factors_->solve(op, r, dx); }
  [[nodiscard]] FactorInfo info() const override { return factors_->info(); }
  [[nodiscard]] std::optional<PivotSummary<T>> pivots() const override { return factors_->pivots(); }

 private:
  void make_fronts() {
    std::vector<int> matched(a_->rows);
    for (int k = 0; k < a_->rows; ++k) matched[order_->row_order[k]] = order_->column_order[k];
    strategy_ = choose_strategy(*a_, matched, Ordering::automatic, {.prefers_fronts = true});
    FactorPlan plan(strategy_, Method::lu, Device::cpu());
    if (const std::string shortage = plan.shortage<T>(precision_); !shortage.empty())
      throw Error(ErrorCode::out_of_memory, "out of memory: " + shortage);
    factors_ = plan.make(*stream_, precision_, *a_);
  }

  Stream* stream_;
  const SimplicialOrder* order_;
  WorkingPrecision precision_;
  const ScaledRows<T>* a_;
  bool is_rowwise_ = true;
  Strategy strategy_;
  std::unique_ptr<Factorization<T>> factors_;
};

}  // namespace

template <class T>
std::unique_ptr<Factorization<T>> make_banded(Stream& stream, NarrowBand band, Method method,
                                              const WorkingPrecision& precision, const ScaledRows<T>& a) {
  return make_rowwise<BandLu>(stream, band, method, precision, a);
}

template <class T>
std::unique_ptr<Factorization<T>> make_simplicial(Stream& stream, const SimplicialOrder& order, Method method,
                                                  const WorkingPrecision& precision, const ScaledRows<T>& a) {
  if (method == Method::lu) return std::make_unique<RowwiseOrFrontalLu<T>>(stream, order, precision, a);
  return make_rowwise<SimplicialLu>(stream, order, method, precision, a);
}

#define FELSIC_INSTANTIATE(T)                       \
  template decltype(make_banded<T>) make_banded<T>; \
  template decltype(make_simplicial<T>) make_simplicial<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
