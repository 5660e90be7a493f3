// Sparse QR by SuiteSparseQR (Davis, 2011), and the solve with the augmented system [I M; Mᴴ 0] (r, x) = (f,
// g) that refines a least-squares solution (Björck, 1967).
#include <SuiteSparseQR_C.h>
// SuiteSparse 5 leaves this defined.
#undef Complex

#include <algorithm>
#include <functional>

#include "core/host/fork_guard.hpp"
#include "sparse/suitesparse/adapter.hpp"
#include "sparse/suitesparse/cholmod_operand.hpp"
#include "sparse/suitesparse/column_order.hpp"

namespace felsic::detail::suitesparse {
namespace {

template <class T>
class Spqr final : public Factors<T> {
 public:
  explicit Spqr(const SparseRows<T>& transpose) : rows_(transpose.columns), columns_(transpose.rows) {
    // SuiteSparseQR refuses an empty M, with which there is nothing to do.
    if (columns_ == 0) return;
    order_ = order_columns_for_qr(transpose, 0);
    CholmodOperand<T> m(transpose, order_);
    // The rank tolerance is 0, so only columns that vanish entirely count as dependent. A condition estimate
    // detects those that are nearly so. The natural order, unlike the fixed one, lets singletons go first.
    qr_ = guarded_from_fork(
        [&] { return SuiteSparseQR_C_factorize(SPQR_ORDERING_NATURAL, 0, m.get(), &common_); });
    if (qr_ == nullptr) fail("SuiteSparseQR");
    this->entries = common_.SPQR_istat[0];
    this->singular = common_.SPQR_istat[4] < columns_;
  }
  Spqr(const Spqr&) = delete;
  Spqr& operator=(const Spqr&) = delete;
  ~Spqr() override { SuiteSparseQR_C_free(&qr_, &common_); }

  // With M = Q R, and `both` = (f, g): h = R⁻ᴴ g and (d, e) = Qᴴ f, and then r = Q (h, e) and x = R⁻¹ (d -
  // h). SuiteSparseQR applies its own column permutation within the solves with R.
  void solve(bool /*transposed*/, T* both) override {
    if (columns_ == 0) return;
    T* bottom = both + rows_;
    std::vector<T> g(columns_);
    for (Index k = 0; k < columns_; ++k) g[k] = bottom[order_[k]];
    const std::vector<T> h = apply(SuiteSparseQR_C_solve, SPQR_RTX_EQUALS_ETB, std::move(g));
    std::vector<T> d = apply(SuiteSparseQR_C_qmult, SPQR_QTX, {both, both + rows_});
    std::vector<T> replaced = d;
    std::copy_n(h.begin(), columns_, replaced.begin());
    std::ranges::transform(d, replaced, d.begin(), std::minus());
    std::ranges::copy(apply(SuiteSparseQR_C_qmult, SPQR_QX, replaced), both);
    const std::vector<T> x = apply(SuiteSparseQR_C_solve, SPQR_RETX_EQUALS_B, std::move(d));
    for (Index k = 0; k < columns_; ++k) bottom[order_[k]] = x[k];
  }

 private:
  std::vector<T> apply(decltype(SuiteSparseQR_C_solve)* routine, int job, std::vector<T> column) {
    cholmod_dense from = cholmod_column(column.data(), std::ssize(column));
    const auto release = [&](cholmod_dense* old) { cholmod_l_free_dense(&old, &common_); };
    const std::unique_ptr<cholmod_dense, decltype(release)> to(
        guarded_from_fork([&] { return routine(job, qr_, &from, &common_); }), release);
    if (to == nullptr) fail("SuiteSparseQR");
    return {static_cast<T*>(to->x), static_cast<T*>(to->x) + to->nrow};
  }

  Index rows_;
  Index columns_;
  /// The columns of M, as SuiteSparseQR is given them.
  std::vector<int> order_;
  Common common_;
  SuiteSparseQR_C_factorization* qr_ = nullptr;
};

}  // namespace

bool has_qr() { return true; }

template <class T>
std::unique_ptr<Factors<T>> factor_qr(const SparseRows<T>& transpose) {
  return std::make_unique<Spqr<T>>(transpose);
}

template std::unique_ptr<Factors<double>> factor_qr(const SparseRows<double>&);
template std::unique_ptr<Factors<Complex<double>>> factor_qr(const SparseRows<Complex<double>>&);

}  // namespace felsic::detail::suitesparse
