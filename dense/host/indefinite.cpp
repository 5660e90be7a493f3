// L D Lᴴ on the CPU. With pivoting, LAPACK takes the whole matrix as one panel, and bounds L by rook pivoting
// unless partial pivoting is asked for. LAPACK has no form without pivoting, so that is plain loops.
#include <algorithm>

#include "core/host/host_stream.hpp"
#include "dense/host/install.hpp"
#include "dense/host/openblas.hpp"
#include "dense/host/small.hpp"

// NOLINTBEGIN(readability-identifier-naming): LAPACK's names
extern "C" {
using SytrfRk = void(const char* uplo, const blasint* n, void* a, const blasint* ld, void* below, int* pivots,
                     void* work, const blasint* work_size, blasint* info, std::size_t uplo_length);
SytrfRk ssytrf_rk_, dsytrf_rk_, csytrf_rk_, zsytrf_rk_, chetrf_rk_, zhetrf_rk_;
using Sytrf = void(const char* uplo, const blasint* n, void* a, const blasint* ld, int* pivots, void* work,
                   const blasint* work_size, blasint* info, std::size_t uplo_length);
Sytrf ssytrf_, dsytrf_, csytrf_, zsytrf_, chetrf_, zhetrf_;
using Syconvf = void(const char* uplo, const char* way, const blasint* n, void* a, const blasint* ld,
                     void* below, int* pivots, blasint* info, std::size_t uplo_length,
                     std::size_t way_length);
Syconvf ssyconvf_, dsyconvf_, csyconvf_, zsyconvf_;
}
// NOLINTEND(readability-identifier-naming)

namespace felsic::detail::host {
namespace {

/// LAPACK's own block size.
constexpr Index panel_columns = 64;

/// Left-looking elimination of as many columns as W has.
template <class T>
FELSIC_VECTORIZED void eliminate_in_order(Block<T> a, Block<T> w, IndefiniteRecords<T> records) {
  const Pivots pivots = records.pivots;
  for (Index k = 0; k < w.columns; ++k) {
    const Index height = a.rows - k;
    T* column = &w(k, k);
    std::copy_n(&a(k, k), height, column);
    for (Index j = 0; j < k; ++j)
      subtract_multiple(height, &a(k, j), conjugate_if(records.is_hermitian, w(k, j)), column);
    a(k, k) = records.is_hermitian ? T(real_part(column[0])) : column[0];
    const Divider<T> divided(a(k, k));
    for (Index i = 1; i < height; ++i) a(k + i, k) = divided(column[i]);
    records.below[k] = 0;
    pivots.numbers[k] = static_cast<int>(pivots.first_number + k);
    if (a(k, k) == T(0) && *pivots.first_zero == 0) *pivots.first_zero = pivots.numbers[k];
  }
}

template <class T>
void factor_by_lapack(Stream& stream, Block<T> a, Block<T> work, IndefiniteRecords<T> records) {
  const blasint order = narrow(a.rows);
  const blasint ld = narrow(a.ld());
  const blasint work_size = narrow(work.rows * panel_columns);
  run_on_host(stream, [=] {
    const Pivots pivots = records.pivots;
    blasint info = 0;
    if (records.pivoting == SymmetricPivoting::partial) {
      const auto sytrf = records.is_hermitian ? openblas<T>(ssytrf_, dsytrf_, chetrf_, zhetrf_)
                                              : openblas<T>(ssytrf_, dsytrf_, csytrf_, zsytrf_);
      sytrf("L", &order, a.data, &ld, pivots.numbers, work.data, &work_size, &info, 1);
      blasint unused = 0;
      openblas<T>(ssyconvf_, dsyconvf_, csyconvf_, zsyconvf_)("L", "C", &order, a.data, &ld, records.below,
                                                              pivots.numbers, &unused, 1, 1);
    } else {
      const auto sytrf = records.is_hermitian ? openblas<T>(ssytrf_rk_, dsytrf_rk_, chetrf_rk_, zhetrf_rk_)
                                              : openblas<T>(ssytrf_rk_, dsytrf_rk_, csytrf_rk_, zsytrf_rk_);
      sytrf("L", &order, a.data, &ld, records.below, pivots.numbers, work.data, &work_size, &info, 1);
    }
    const int shift = static_cast<int>(pivots.first_number) - 1;
    // LAPACK marks a pair by the signs of its swaps.
    for (blasint k = 0; k < order; ++k) pivots.numbers[k] = std::abs(pivots.numbers[k]) + shift;
    if (info > 0 && *pivots.first_zero == 0) *pivots.first_zero = info + shift;
  });
}

template <class T>
struct LapackIndefinite final : IndefinitePanel<T> {
  /// OpenBLAS's complex gemv reads one element past a strided vector. LAPACK gives it rows of the workspace,
  /// so that has a spare column.
  [[nodiscard]] Index workspace_columns(Stream& /*stream*/, Index /*order*/) const override {
    return panel_columns + 1;
  }

  Index factor(Stream& stream, Block<T> a, Block<T> work, IndefiniteRecords<T> records) const override {
    const bool is_pivoted = records.pivoting != SymmetricPivoting::none;
    const Index count = is_pivoted ? a.rows : smaller(a.rows, panel_columns);
    if (is_pivoted)
      factor_by_lapack(stream, a, work, records);
    else
      run_on_host(stream, [=] { eliminate_in_order(a, work.columns_in({0, count}), records); });
    stream.synchronize();
    return count;
  }
};

}  // namespace

void install_indefinite(DenseKernels& table) { install_in_each_precision<LapackIndefinite>(table); }

}  // namespace felsic::detail::host
