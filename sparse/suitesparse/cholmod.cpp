// The Cholesky factors of a Gram matrix Mᴴ M, by CHOLMOD (Chen, Davis, Hager and Rajamanickam, 2008).
#include <algorithm>

#include "core/host/fork_guard.hpp"
#include "sparse/suitesparse/adapter.hpp"
#include "sparse/suitesparse/cholmod_operand.hpp"
#include "sparse/suitesparse/column_order.hpp"

namespace felsic::detail::suitesparse {
namespace {

template <class T>
class GramFactors final : public Factors<T> {
 public:
  // Of an unsymmetric B, CHOLMOD factors B Bᴴ.
  explicit GramFactors(const SparseRows<T>& transpose) {
    CholmodOperand<T> m(transpose);
    const auto release = [&](cholmod_sparse* old) { cholmod_l_free_sparse(&old, &common_); };
    constexpr int conjugated_values = 2;
    const std::unique_ptr<cholmod_sparse, decltype(release)> adjoint(
        cholmod_l_transpose(m.get(), conjugated_values, &common_), release);
    if (adjoint == nullptr) fail("CHOLMOD");
    // L Lᴴ, unlike L D Lᴴ, stops at a pivot that is not positive.
    common_.final_ll = 1;
    common_.nmethods = 1;
    common_.method[0].ordering = CHOLMOD_GIVEN;
    const std::vector<int> order = order_columns(transpose);
    std::vector<std::int64_t> given(order.begin(), order.end());
    // CHOLMOD takes a null array for no order, even if there are no columns.
    given.reserve(1);
    factor_.reset(cholmod_l_analyze_p(adjoint.get(), given.data(), nullptr, 0, &common_));
    if (factor_ == nullptr) fail("CHOLMOD");
    guarded_from_fork([&] { return cholmod_l_factorize(adjoint.get(), factor_.get(), &common_); });
    if (common_.status < CHOLMOD_OK) fail("CHOLMOD");
    this->singular = factor_->minor < factor_->n;
    this->entries = static_cast<Index>(common_.lnz);
  }

  void solve(bool /*transposed*/, T* x) override {
    const auto order = static_cast<Index>(factor_->n);
    cholmod_dense from = cholmod_column(x, order);
    cholmod_dense* to =
        guarded_from_fork([&] { return cholmod_l_solve(CHOLMOD_A, factor_.get(), &from, &common_); });
    if (to == nullptr) fail("CHOLMOD");
    std::copy_n(static_cast<const T*>(to->x), order, x);
    cholmod_l_free_dense(&to, &common_);
  }

 private:
  struct Release {
    Common* common;
    void operator()(cholmod_factor* old) const { cholmod_l_free_factor(&old, common); }
  };

  Common common_;
  std::unique_ptr<cholmod_factor, Release> factor_{nullptr, Release{&common_}};
};

}  // namespace

template <class T>
std::unique_ptr<Factors<T>> factor_gram(const SparseRows<T>& transpose) {
  return std::make_unique<GramFactors<T>>(transpose);
}

#define FELSIC_INSTANTIATE(T) template decltype(factor_gram<T>) factor_gram<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail::suitesparse
