// To add a case: write its function, and name it in `cases`.
#pragma once

#include <array>

#include "testing/bench/result.hpp"
#include "testing/bench/settings.hpp"

namespace felsic::bench {

Comparison compare_lu(const Settings& settings, Index n);
Comparison compare_cholesky(const Settings& settings, Index n);
Comparison compare_least_squares(const Settings& settings, Index n);
Comparison compare_getrf(const Settings& settings, Index n);
Comparison compare_gesv(const Settings& settings, Index n);
Comparison compare_potrf(const Settings& settings, Index n);
Comparison compare_geqrf(const Settings& settings, Index n);
Comparison compare_copy(const Settings& settings, Index n);
Comparison compare_batched_gesv(const Settings& settings, Index n);
Comparison compare_mixed_gesv(const Settings& settings, Index n);
Comparison compare_batched_solve(const Settings& settings, Index n);
Comparison compare_batched_geadd(const Settings& settings, Index n);
Comparison compare_cg(const Settings& settings, Index side);
Comparison compare_gmres(const Settings& settings, Index side);
Comparison compare_bicgstab(const Settings& settings, Index side);
Comparison compare_direct(const Settings& settings, Index side);
Comparison compare_spmv(const Settings& settings, Index side);

/// The number of matrices in a batched case.
Index batch_count(const Settings& settings, Index n);

/// The size of a sparse case is the side of a cube or a square of points.
enum class Family : std::uint8_t { dense, batched, sparse };

struct Case {
  const char* name;
  const char* summary;
  Comparison (*compare)(const Settings& settings, Index size);
  Family family = Family::dense;
};

inline constexpr std::array cases{
    Case{.name = "lu",
         .summary = "a general system on the device, from the FP64 matrix to the accepted answer",
         .compare = compare_lu},
    Case{.name = "cholesky", .summary = "likewise a positive definite system", .compare = compare_cholesky},
    Case{.name = "least-squares",
         .summary = "likewise an inconsistent system of 2n rows and n columns",
         .compare = compare_least_squares},
    Case{.name = "getrf", .summary = "the plain LU factorization", .compare = compare_getrf},
    Case{.name = "gesv", .summary = "likewise with its solve, and no refinement", .compare = compare_gesv},
    Case{.name = "potrf",
         .summary = "the plain Cholesky factorization, of the lower triangle",
         .compare = compare_potrf},
    Case{.name = "geqrf",
         .summary = "the plain QR factorization of a square matrix",
         .compare = compare_geqrf},
    Case{.name = "copy",
         .summary = "lacpy, geadd and the conversions, beside the device's plain copy",
         .compare = compare_copy},
    Case{.name = "batched-gesv",
         .summary = "many FP64 systems, each of which is checked",
         .compare = compare_batched_gesv,
         .family = Family::batched},
    Case{.name = "batched-mixed",
         .summary = "likewise of orders from n / 16 to n, which cuBLAS gets padded to n",
         .compare = compare_mixed_gesv,
         .family = Family::batched},
    Case{.name = "batched-solve",
         .summary = "many systems that are scaled, refined and judged, beside Felsic's plain gesv",
         .compare = compare_batched_solve,
         .family = Family::batched},
    Case{.name = "batched-geadd",
         .summary = "sums of many tiles of n x 2n, beside the device's plain copy",
         .compare = compare_batched_geadd,
         .family = Family::batched},
    Case{.name = "cg",
         .summary = "poisson or diffusion on n^3 points, from the FP64 CSR matrix to the answer",
         .compare = compare_cg,
         .family = Family::sparse},
    Case{.name = "gmres",
         .summary = "likewise GMRES(30), by default on convection-diffusion",
         .compare = compare_gmres,
         .family = Family::sparse},
    Case{.name = "bicgstab",
         .summary = "likewise BiCGSTAB",
         .compare = compare_bicgstab,
         .family = Family::sparse},
    Case{.name = "direct",
         .summary = "sparse factors and the answer, after the analysis; by default of poisson on n^3 points",
         .compare = compare_direct,
         .family = Family::sparse},
    Case{.name = "spmv",
         .summary = "the FP64 sparse product, of order n^3, by default with poisson",
         .compare = compare_spmv,
         .family = Family::sparse}};

}  // namespace felsic::bench
