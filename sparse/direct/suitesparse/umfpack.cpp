#include <umfpack.h>

#include <algorithm>

#include "sparse/direct/suitesparse/adapter.hpp"
#include "sparse/direct/suitesparse/columns.hpp"

namespace felsic::detail::suitesparse {
namespace {

template <class T>
class Umfpack final : public Factors<T> {
 public:
  explicit Umfpack(const SparseRows<T>& rows) : b_(rows.rows) {
    umfpack_dl_defaults(control_.data());
    control_[UMFPACK_ORDERING] = UMFPACK_ORDERING_CHOLMOD;
    // The last resort must be stable. The ladder scales and refines.
    control_[UMFPACK_PIVOT_TOLERANCE] = 0.5;
    control_[UMFPACK_SYM_PIVOT_TOLERANCE] = 0.1;
    control_[UMFPACK_SCALE] = UMFPACK_SCALE_NONE;
    control_[UMFPACK_IRSTEP] = 0;

    Columns<T> a(rows);
    const Handle symbolic = analyse(a);
    std::array<double, UMFPACK_INFO> info{};
    void* numeric = nullptr;
    const auto status =
        is_complex<T> ? umfpack_zl_numeric(a.offsets.data(), a.indices.data(), as_doubles(a.values.data()),
                                           nullptr, symbolic.get(), &numeric, control_.data(), info.data())
                      : umfpack_dl_numeric(a.offsets.data(), a.indices.data(), as_doubles(a.values.data()),
                                           symbolic.get(), &numeric, control_.data(), info.data());
    numeric_ = {numeric,
                [](void* old) { (is_complex<T> ? umfpack_zl_free_numeric : umfpack_dl_free_numeric)(&old); }};
    if (status < UMFPACK_OK) fail("UMFPACK");
    this->singular = status == UMFPACK_WARNING_singular_matrix;
    this->entries = static_cast<Index>(info[UMFPACK_LNZ] + info[UMFPACK_UNZ]) - rows.rows;
  }

  void solve(bool transposed, T* x) override {
    std::copy_n(x, b_.size(), b_.begin());
    const int system = transposed ? UMFPACK_A : UMFPACK_Aat;
    const auto status =
        is_complex<T>
            ? umfpack_zl_solve(system, nullptr, nullptr, nullptr, nullptr, as_doubles(x), nullptr,
                               as_doubles(b_.data()), nullptr, numeric_.get(), control_.data(), nullptr)
            : umfpack_dl_solve(system, nullptr, nullptr, nullptr, as_doubles(x), as_doubles(b_.data()),
                               numeric_.get(), control_.data(), nullptr);
    if (status < UMFPACK_OK) fail("UMFPACK");
  }

 private:
  using Handle = std::unique_ptr<void, void (*)(void*)>;

  Handle analyse(Columns<T>& a) {
    const auto n = std::ssize(b_);
    void* symbolic = nullptr;
    const MetisTurn turn;
    const auto status =
        is_complex<T>
            ? umfpack_zl_symbolic(n, n, a.offsets.data(), a.indices.data(), as_doubles(a.values.data()),
                                  nullptr, &symbolic, control_.data(), nullptr)
            : umfpack_dl_symbolic(n, n, a.offsets.data(), a.indices.data(), as_doubles(a.values.data()),
                                  &symbolic, control_.data(), nullptr);
    if (status < UMFPACK_OK) fail("UMFPACK");
    return {symbolic,
            [](void* old) { (is_complex<T> ? umfpack_zl_free_symbolic : umfpack_dl_free_symbolic)(&old); }};
  }

  std::vector<T> b_;
  std::array<double, UMFPACK_CONTROL> control_{};
  Handle numeric_{nullptr, nullptr};
};

}  // namespace

std::string_view lu_name() { return "umfpack"; }

template <class T>
std::unique_ptr<Factors<T>> factor_lu(const SparseRows<T>& a) {
  return std::make_unique<Umfpack<T>>(a);
}

template std::unique_ptr<Factors<double>> factor_lu(const SparseRows<double>&);
template std::unique_ptr<Factors<Complex<double>>> factor_lu(const SparseRows<Complex<double>>&);

}  // namespace felsic::detail::suitesparse
