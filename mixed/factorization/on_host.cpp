// Serves a system on a GPU with factors on the host: those of SuiteSparse, those that do not fit, and those
// that are made one row at a time.
#include "mixed/factorization/sparse.hpp"
#include "mixed/factorization/sparse_copies.hpp"

namespace felsic::detail {
namespace {

template <class T>
class FactorizationOnHost final : public Factorization<T> {
 public:
  FactorizationOnHost(Stream& stream, const ScaledRows<T>& a, const MakeOnHost<T>& make)
      : stream_(&stream), a_(&a), vectors_(host_.stream()), factorization_(make(host_.stream(), copy_)) {}

  void set_pivoting(PivotStrategy pivoting) override { factorization_->set_pivoting(pivoting); }
  void advise(QrAdvice advice) override { factorization_->advise(advice); }

  std::optional<Breakdown> factor() override {
    const DownloadedRows<T> a(*stream_, *a_);
    copy_ = a.view();
    auto breakdown = factorization_->factor();
    copy_ = {};
    return breakdown;
  }

  void solve(Op op, In<T> r, Block<T> dx) override {
    through_host(r, dx, [&](Block<T> here) { factorization_->solve(op, here, here); });
  }
  void use_cholesky_factor(CholeskyFactorUse use, In<T> x, Block<T> y) override {
    through_host(x, y, [&](Block<T> here) { factorization_->use_cholesky_factor(use, here, here); });
  }
  void project_on_rank(In<T> g, Block<T> kept) override {
    through_host(g, kept, [&](Block<T> here) { factorization_->project_on_rank(here, here); });
  }

  [[nodiscard]] FactorInfo info() const override { return factorization_->info(); }
  [[nodiscard]] std::optional<PivotSummary<T>> pivots() const override { return factorization_->pivots(); }

 private:
  template <class Change>
  void through_host(In<T> from, Block<T> to, const Change& change) {
    if (from.empty()) return;
    const Block<T> here = vectors_.block(from.rows, from.columns);
    transfer(from, here);
    change(here);
    transfer(here, to);
  }

  void transfer(In<T> from, Block<T> to) {
    stream_->transfer({from.data, from.ld() * sizeof(T), to.data, to.ld() * sizeof(T), to.rows * sizeof(T),
                       static_cast<std::size_t>(to.columns)});
  }

  Stream* stream_;
  const ScaledRows<T>* a_;
  Queue host_;
  /// The view of A on the host. Its arrays exist only during `factor`, which alone reads them.
  ScaledRows<T> copy_{};
  Buffer<T> vectors_;
  std::unique_ptr<Factorization<T>> factorization_;
};

}  // namespace

template <class T>
std::unique_ptr<Factorization<T>> make_on_host(Stream& stream, const ScaledRows<T>& a,
                                               const MakeOnHost<T>& make) {
  if (!stream.backend().is_gpu()) return make(stream, a);
  return std::make_unique<FactorizationOnHost<T>>(stream, a, make);
}

#define FELSIC_INSTANTIATE(T) template decltype(make_on_host<T>) make_on_host<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
