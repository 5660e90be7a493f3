// P A = L U with partial pivoting, by dense/lu.hpp.
#include "core/progress.hpp"
#include "dense/lu.hpp"
#include "dense/operation_counts.hpp"
#include "mixed/factorization/demoted_vectors.hpp"
#include "mixed/factorization/dense.hpp"
#include "mixed/factorization/row_exchanges.hpp"

namespace felsic::detail {
namespace {

template <class High, class Low>
class DenseLu final : public Factorization<High> {
 public:
  DenseLu(Stream& stream, Arithmetic products, const ScaledMatrix<High>& a, Foresight foresight)
      : stream_(&stream),
        a_(&a),
        foresees_(foresight == Foresight::allowed && !precision_of<Low>.is_last()),
        product_(make_product<Low>(stream, products)),
        memory_(stream),
        staging_(stream),
        exchanges_(stream),
        vectors_(stream) {}

  std::optional<Breakdown> factor() override {
    Stream& stream = *stream_;
    const Index n = a_->block.rows;
    const Tuning& tuning = stream.backend().tuning;
    // Row-major storage makes swaps cheap, but with one panel it only adds two transposes.
    const bool several_panels = n / 2 > smaller(tuning.lu_least_block, tuning.lu_block / 2);
    lu_ = memory_.aligned(n, n, tuning.factors_by_rows && several_panels);
    const Pivots pivots = exchanges_.begin(n);
    kernels<Conversion<Low>>(stream).demote_matrix(stream, *a_, lu_);
    Monitor::expect(lu_multiplications(n, n));
    std::optional<Breakdown> foreseen;
    Index next_look = foresees_ ? n / 16 : unlimited;
    const auto goes_on = [&](Index done) {
      if (done >= next_look) foreseen = look_at_pivots(done, next_look);
      return !foreseen;
    };
    product_->begin_anew();
    factor_lu(*product_, lu_, pivots, staging_, goes_on);
    arithmetic_ = product_->arithmetic();
    if (foreseen) return foreseen;

    exchanges_.finish();
    if (exchanges_.has_zero_pivot())
      kernels<Elementwise<Low>>(stream).replace_zeros(stream, lu_.diagonal(), Low(stand_in_pivot<Low>));
    return std::nullopt;
  }

  void solve(Op op, In<High> r, Block<High> dx) override {
    const bool transposed = op == Op::transpose;
    solve_lu(*product_, lu_, transposed, vectors_.demote(r, transposed ? nullptr : exchanges_.order()));
    vectors_.promote(dx, transposed ? exchanges_.order() : nullptr);
  }

  [[nodiscard]] FactorInfo info() const override {
    return {.arithmetic = arithmetic_,
            .perturbed_pivots = exchanges_.has_zero_pivot() ? 1 : 0,
            .row_swaps = exchanges_.swaps()};
  }

  [[nodiscard]] std::optional<PivotSummary<High>> pivots() const override {
    return summarize<High>(
        {.values = promoted_diagonal(*stream_, lu_),
         .odd_permutation = is_odd_permutation(download(*stream_, exchanges_.order(), lu_.rows))});
  }

 private:
  /// A look waits for the stream. So there is one after a sixteenth of the columns and one after a quarter,
  /// and at the half and the end only while the pivots are falling. The CPU has one panel, and so looks only
  /// at the end.
  std::optional<Breakdown> look_at_pivots(Index done, Index& next_look) {
    const Index n = lu_.rows;
    std::vector<double> moduli;
    for (const High pivot : promoted_diagonal(*stream_, lu_.columns_in({0, done})))
      moduli.push_back(modulus(pivot));
    const PivotTrend trend = trend_of_lu_pivots(moduli, n);
    next_look = done < n / 4 ? n / 4 : !trend.is_falling ? unlimited : done < n / 2 ? n / 2 : n;
    if (!trend.is_hopeless || !has_room_for_double<High>(*stream_, n, true)) return std::nullopt;
    return foreseen_breakdown(trend.last_pivot);
  }

  Stream* stream_;
  const ScaledMatrix<High>* a_;
  bool foresees_;
  std::unique_ptr<Product<Low>> product_;
  Buffer<Low> memory_;
  Buffer<Low> staging_;
  RowExchanges exchanges_;
  DemotedVectors<High, Low> vectors_;
  Block<Low> lu_;
  Arithmetic arithmetic_ = plain_arithmetic<Low>;
};

}  // namespace

template <class T>
std::unique_ptr<Factorization<T>> make_dense_lu(Stream& stream, const WorkingPrecision& precision,
                                                const ScaledMatrix<T>& a, Foresight foresight) {
  return make_in<DenseLu, T>(precision, stream, precision.products, a, foresight);
}

#define FELSIC_INSTANTIATE(T) template decltype(make_dense_lu<T>) make_dense_lu<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
