// L D Lᴴ on the CPU, by LAPACK's bounded Bunch-Kaufman pivoting. The panel is the whole matrix.
#include <vector>

#include "core/host/host_stream.hpp"
#include "dense/host/install.hpp"
#include "dense/host/openblas.hpp"

// NOLINTBEGIN(readability-identifier-naming): LAPACK's names
extern "C" {
using Sytrf = void(const char* uplo, const blasint* n, void* a, const blasint* ld, void* below, int* pivots,
                   void* work, const blasint* work_size, blasint* info, std::size_t uplo_length);
Sytrf ssytrf_rk_, dsytrf_rk_, csytrf_rk_, zsytrf_rk_, chetrf_rk_, zhetrf_rk_;
}
// NOLINTEND(readability-identifier-naming)

namespace felsic::detail::host {
namespace {

template <class T>
struct LapackIndefinite final : IndefinitePanel<T> {
  /// LAPACK's own block size.
  [[nodiscard]] Index workspace_columns(Stream& /*stream*/, Index /*order*/) const override { return 64; }

  Index factor(Stream& stream, Block<T> a, Block<T> work, IndefiniteRecords<T> records) const override {
    const blasint order = narrow(a.rows);
    const blasint ld = narrow(a.ld());
    const blasint work_size = narrow(work.rows * work.columns);
    run_on_host(stream, [=] {
      const auto sytrf = records.is_hermitian ? openblas<T>(ssytrf_rk_, dsytrf_rk_, chetrf_rk_, zhetrf_rk_)
                                              : openblas<T>(ssytrf_rk_, dsytrf_rk_, csytrf_rk_, zsytrf_rk_);
      const Pivots pivots = records.pivots;
      blasint info = 0;
      sytrf("L", &order, a.data, &ld, records.below, pivots.numbers, work.data, &work_size, &info, 1);
      const int shift = static_cast<int>(pivots.first_number) - 1;
      // LAPACK marks a pair by the signs of its swaps.
      for (blasint k = 0; k < order; ++k) pivots.numbers[k] = std::abs(pivots.numbers[k]) + shift;
      if (info > 0 && *pivots.first_zero == 0) *pivots.first_zero = info + shift;
    });
    stream.synchronize();
    return a.rows;
  }
};

}  // namespace

void install_indefinite(DenseKernels& table) { install_in_each_precision<LapackIndefinite>(table); }

}  // namespace felsic::detail::host
