// Sparse LU by UMFPACK, the unsymmetric-pattern multifrontal method (Davis, 2004): P R Aᵀ Q = L U, with R a
// row scaling. UMFPACK is given Aᵀ (see `Columns`), so a solve with A is its transposed solve.
#include <umfpack.h>

#include <algorithm>
#include <exception>
#include <numeric>

#include "core/host/fork_guard.hpp"
#include "sparse/suitesparse/adapter.hpp"
#include "sparse/suitesparse/column_order.hpp"
#include "sparse/suitesparse/columns.hpp"
#include "sparse/symbolic/elimination.hpp"

namespace felsic::detail::suitesparse {
namespace {

/// Orders A + Aᵀ, and gives UMFPACK what it sizes its workspace by: the largest column count of the Cholesky
/// factor, its entries, and its flops.
void order_symmetrically(const Pattern& a, std::int64_t* order, double* statistics) {
  const Elimination plan = plan_elimination(graph_of(a, identity_order(a.rows)));
  std::ranges::copy(plan.order, order);
  statistics[0] = a.rows > 0 ? std::ranges::max(plan.counts) : 1;
  statistics[1] = std::accumulate(plan.counts.begin(), plan.counts.end(), 0.0);
  statistics[2] = plan.flops;
}

/// UMFPACK's ordering callback, for what remains of A without its singletons. Orders A + Aᵀ if `symmetric`,
/// and otherwise Aᵀ A. Returns 1 on success. An exception must not unwind through UMFPACK, so it is left in
/// the `std::exception_ptr` at `thrown`.
int order_for_umfpack(std::int64_t rows, std::int64_t columns, std::int64_t symmetric, std::int64_t* offsets,
                      std::int64_t* indices, std::int64_t* order, void* thrown, double* statistics) {
  try {
    if (offsets[columns] > std::numeric_limits<int>::max()) fail("UMFPACK");
    const std::vector<int> starts(offsets, offsets + columns + 1);
    std::vector<int> sorted(indices, indices + starts.back());
    for (std::int64_t j = 0; j < columns; ++j)
      std::sort(sorted.begin() + starts[j], sorted.begin() + starts[j + 1]);
    const Pattern transpose{static_cast<int>(columns), static_cast<int>(rows), starts.back(), starts.data(),
                            sorted.data()};
    if (symmetric != 0 && rows == columns)
      order_symmetrically(transpose, order, statistics);
    else
      std::ranges::copy(order_columns(transpose), order);
    return 1;
  } catch (...) {
    *static_cast<std::exception_ptr*>(thrown) = std::current_exception();
    return 0;
  }
}

template <class T>
class Umfpack final : public Factors<T> {
 public:
  explicit Umfpack(const SparseRows<T>& rows) : b_(rows.rows) {
    umfpack_dl_defaults(control_.data());
    control_[UMFPACK_ORDERING] = UMFPACK_ORDERING_USER;
    // This is the last factorization to be tried, so strict pivot thresholds put stability before fill. The
    // caller does the scaling and the iterative refinement.
    control_[UMFPACK_PIVOT_TOLERANCE] = 0.5;
    control_[UMFPACK_SYM_PIVOT_TOLERANCE] = 0.1;
    control_[UMFPACK_SCALE] = UMFPACK_SCALE_NONE;
    control_[UMFPACK_IRSTEP] = 0;

    Columns<T> a(rows);
    const Handle symbolic = analyse(a);
    std::array<double, UMFPACK_INFO> info{};
    void* numeric = nullptr;
    const auto status = guarded_from_fork([&] {
      return is_complex<T>
                 ? umfpack_zl_numeric(a.offsets.data(), a.indices.data(), as_doubles(a.values.data()),
                                      nullptr, symbolic.get(), &numeric, control_.data(), info.data())
                 : umfpack_dl_numeric(a.offsets.data(), a.indices.data(), as_doubles(a.values.data()),
                                      symbolic.get(), &numeric, control_.data(), info.data());
    });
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

  [[nodiscard]] std::optional<PivotList<T>> pivots() const override {
    if (this->singular) return std::nullopt;
    const std::size_t n = b_.size();
    std::vector<T> diagonal(n);
    std::vector<std::int64_t> rows(n);
    std::vector<std::int64_t> columns(n);
    std::vector<double> scales(n);
    std::int64_t multiplied = 0;
    // Null arguments leave out L and U.
    const auto status =
        is_complex<T>
            ? umfpack_zl_get_numeric(nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr,
                                     rows.data(), columns.data(), as_doubles(diagonal.data()), nullptr,
                                     &multiplied, scales.data(), numeric_.get())
            : umfpack_dl_get_numeric(nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, rows.data(),
                                     columns.data(), as_doubles(diagonal.data()), &multiplied, scales.data(),
                                     numeric_.get());
    if (status < UMFPACK_OK) fail("UMFPACK");
    // Undo R, by which UMFPACK has either multiplied or divided the rows.
    for (std::size_t k = 0; k < n; ++k)
      diagonal[k] = multiplied != 0 ? diagonal[k] / scales[rows[k]] : diagonal[k] * scales[rows[k]];
    return PivotList<T>{.values = std::move(diagonal), .odd_permutation = are_odd_together(rows, columns)};
  }

 private:
  using Handle = std::unique_ptr<void, void (*)(void*)>;

  Handle analyse(Columns<T>& a) {
    const auto n = std::ssize(b_);
    void* symbolic = nullptr;
    std::exception_ptr thrown;
    const auto status =
        is_complex<T>
            ? umfpack_zl_fsymbolic(n, n, a.offsets.data(), a.indices.data(), as_doubles(a.values.data()),
                                   nullptr, order_for_umfpack, &thrown, &symbolic, control_.data(), nullptr)
            : umfpack_dl_fsymbolic(n, n, a.offsets.data(), a.indices.data(), as_doubles(a.values.data()),
                                   order_for_umfpack, &thrown, &symbolic, control_.data(), nullptr);
    if (thrown != nullptr) std::rethrow_exception(thrown);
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
