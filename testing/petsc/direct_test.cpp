#include <array>

#include "testing/petsc/fixture.hpp"

namespace felsic::petsc {
namespace {

using PetscDirect = Petsc;

TEST_F(PetscDirect, SolvesEveryTypeOfMatrix) {
  for (const char* type :
       {MATSEQAIJ, MATSEQAIJPERM, MATSEQBAIJ, MATSEQSBAIJ, MATMPIAIJ, MATMPIBAIJ, MATMPISBAIJ}) {
    for (const PetscInt block : {1, 3}) {
      SCOPED_TRACE(type + std::to_string(block));
      const bool is_triangle = std::string_view(type).ends_with("sbaij");
      begin({.type = type, .block = block, .wind = is_triangle ? 0.0 : 2.0}, is_triangle ? cholesky : lu);
      EXPECT_LT(solve_error(), 1e-13);
      EXPECT_LT(solve_error(true), 1e-13);
      EXPECT_TRUE(shows(is_triangle ? "method: cholesky" : "method: lu"));
    }
  }
}

TEST_F(PetscDirect, SolvesSeveralColumnsAtOnce) {
  begin({.wind = 2}, lu);
  Mat columns = nullptr;
  Mat sides = nullptr;
  Mat answers = nullptr;
  EXPECT_OK(MatCreateSeqDense(PETSC_COMM_SELF, 144, 3, nullptr, &columns));
  EXPECT_OK(MatSetRandom(columns, nullptr));
  EXPECT_OK(MatMatMult(a, columns, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &sides));
  // Its leading dimension is not that of B.
  std::array<double, 450> padded{};
  EXPECT_OK(MatCreateSeqDense(PETSC_COMM_SELF, 144, 3, padded.data(), &answers));
  EXPECT_OK(MatDenseSetLDA(answers, 150));
  EXPECT_OK(KSPMatSolve(ksp, sides, answers));
  double error = NAN;
  EXPECT_OK(MatAXPY(columns, -1, answers, SAME_NONZERO_PATTERN));
  EXPECT_OK(MatNorm(columns, NORM_INFINITY, &error));
  EXPECT_LT(error, 1e-13);
  for (Mat* matrix : {&columns, &sides, &answers}) EXPECT_OK(MatDestroy(matrix));
}

TEST_F(PetscDirect, GivesTheInertia) {
  constexpr double shift = 1.3;
  PetscInt below = 0;
  for (int i = 1; i <= 12; ++i) {
    for (int j = 1; j <= 12; ++j)
      below += 4 - 2 * std::cos(i * PETSC_PI / 13) - 2 * std::cos(j * PETSC_PI / 13) < shift ? 1 : 0;
  }
  for (const char* type : {MATSEQAIJ, MATSEQSBAIJ}) {
    begin({.type = type}, cholesky);
    EXPECT_OK(MatShift(a, -shift));
    EXPECT_LT(solve_error(), 1e-11);
    Mat factors = nullptr;
    PetscInt negative = -1;
    PetscInt zero = -1;
    PetscInt positive = -1;
    EXPECT_OK(PCFactorGetMatrix(pc, &factors));
    EXPECT_OK(MatGetInertia(factors, &negative, &zero, &positive));
    EXPECT_EQ((std::array{negative, zero, positive}), (std::array{below, 0, 144 - below}));
  }
}

TEST_F(PetscDirect, FollowsNewValuesAndNewPatterns) {
  begin({.wind = 2}, lu);
  EXPECT_LT(solve_error(), 1e-13);
  EXPECT_OK(MatShift(a, 1));
  EXPECT_LT(solve_error(), 1e-13);
  EXPECT_FALSE(shows("reanalysis"));
  EXPECT_OK(MatSetOption(a, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  set_entry(0, 100, 0.5);
  EXPECT_LT(solve_error(), 1e-13);
}

TEST_F(PetscDirect, ReusedFactorsAreThoseOfTheOldMatrix) {
  begin({}, lu);
  EXPECT_LT(solve_error(), 1e-13);
  EXPECT_OK(KSPSetReusePreconditioner(ksp, PETSC_TRUE));
  EXPECT_OK(MatZeroEntries(a));
  EXPECT_OK(KSPSolve(ksp, b, x));
  EXPECT_LT(error_in(x), 1e-13);
}

TEST_F(PetscDirect, ReadsItsOptions) {
  const std::string mixed = lu + std::string("-mat_felsic_precision mixed -mat_felsic_device cpu ");
  begin({}, mixed + "-mat_felsic_method lu -mat_felsic_ordering natural -mat_felsic_accuracy forward");
  EXPECT_LT(solve_error(), 1e-13);
  for (const char* text :
       {"method: lu", "ordering: natural", "factor_precision: single", "forward_error_bound"})
    EXPECT_TRUE(shows(text)) << text;
  begin({}, mixed + "-mat_felsic_refine false");
  const double unrefined = solve_error();
  EXPECT_LT(unrefined, 1e-4);
  EXPECT_GT(unrefined, 1e-10);
  begin({}, mixed + "-mat_felsic_method gmres");
  EXPECT_NE(KSPSetUp(ksp), 0);
  begin({.wind = 2}, mixed + "-mat_felsic_method cholesky");
  EXPECT_EQ(KSPSetUp(ksp), PETSC_ERR_ARG_WRONG);
}

TEST_F(PetscDirect, RecoversFromFailures) {
  begin({.is_free = true}, lu);
  expect_failure(PC_FACTOR_NUMERIC_ZEROPIVOT);
  set_entry(0, 0, 5);
  EXPECT_LT(solve_error(), 1e-12);
  set_entry(0, 0, NAN);
  expect_failure(PC_FACTOR_NUMERIC_ZEROPIVOT);
  set_entry(0, 0, 6);
  EXPECT_LT(solve_error(), 1e-12);

  double norm = 0;
  EXPECT_OK(VecSet(b, INFINITY));
  EXPECT_OK(PCApply(pc, b, x));
  EXPECT_OK(VecNorm(x, NORM_INFINITY, &norm));
  EXPECT_EQ(norm, INFINITY);
  EXPECT_LT(solve_error(), 1e-12);
}

TEST_F(PetscDirect, RaisesAFailureOnRequest) {
  begin({.is_free = true}, lu + std::string("-ksp_error_if_not_converged"));
  EXPECT_EQ(KSPSetUp(ksp), PETSC_ERR_MAT_LU_ZRPVT);
}

TEST_F(PetscDirect, SolvesASingularSystemWithItsNullSpace) {
  for (const char* method : {"preonly", "gmres", "cg", "richardson"}) {
    SCOPED_TRACE(method);
    begin({.is_free = true}, lu + std::string("-ksp_type ") + method);
    attach_constant(MatSetNullSpace);
    EXPECT_LT(solve_error(), 1e-11);
  }
}

TEST_F(PetscDirect, NeedsAConsistentSystemIfTheNullSpaceIsOneSided) {
  begin({.wind = 0.2, .is_free = true}, lu + std::string("-ksp_type gmres"));
  attach_constant(MatSetNullSpace);
  EXPECT_LT(solve_error(), 1e-11);
  EXPECT_OK(VecSet(b, 1));
  EXPECT_OK(KSPSolve(ksp, b, x));
  EXPECT_EQ(reason(), KSP_DIVERGED_NANORINF);
  Mat factors = nullptr;
  MatFactorError error = MAT_FACTOR_NOERROR;
  EXPECT_OK(PCFactorGetMatrix(pc, &factors));
  EXPECT_OK(MatFactorGetError(factors, &error));
  EXPECT_EQ(error, MAT_FACTOR_NUMERIC_ZEROPIVOT);
}

TEST_F(PetscDirect, SolvesAnEmptySystem) {
  begin({.side = 0}, lu);
  EXPECT_EQ(solve_error(), 0);
}

}  // namespace
}  // namespace felsic::petsc
