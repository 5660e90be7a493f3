// Stands for another BLAS that a process has loaded first. Felsic must never call it.
#include <cstdlib>

// NOLINTBEGIN(readability-identifier-naming): the names are the BLAS's
extern "C" {
#pragma GCC visibility push(default)
void cblas_dgemm() { std::abort(); }
void cblas_sgemv() { std::abort(); }
void cblas_strsm() { std::abort(); }
void SGETRF() { std::abort(); }
[[gnu::alias("SGETRF")]] void sgetrf_();
#pragma GCC visibility pop
}
// NOLINTEND(readability-identifier-naming)
