#include "testing/petsc/fixture.hpp"

namespace felsic::petsc {
namespace {

using PetscMultigrid = Petsc;

TEST_F(PetscMultigrid, TakesFewIterations) {
  for (const char* type : {MATSEQAIJ, MATSEQBAIJ, MATSEQSBAIJ}) {
    SCOPED_TRACE(type);
    begin({.side = 60, .type = type}, multigrid + std::string("-ksp_type cg"));
    EXPECT_LT(solve_error(), 1e-9);
    EXPECT_LT(iterations(), 25);
    EXPECT_TRUE(shows("operator_complexity: 1."));
    EXPECT_TRUE(shows("factor_precision: double"));
  }
}

TEST_F(PetscMultigrid, ServesAnUnsymmetricMatrixAndItsTranspose) {
  begin({.side = 60, .wind = 0.2}, multigrid);
  for (const bool transposed : {false, true}) {
    EXPECT_LT(solve_error(transposed), 1e-9);
    EXPECT_LT(iterations(), 35);
  }
}

TEST_F(PetscMultigrid, WorksInMixedPrecisionOnRequest) {
  begin({.side = 60}, multigrid + std::string("-ksp_type fcg -pc_felsic_precision mixed"));
  EXPECT_LT(solve_error(), 1e-9);
  EXPECT_TRUE(shows("factor_precision: single"));
}

TEST_F(PetscMultigrid, ServesASingularMatrix) {
  begin({.side = 60, .is_free = true}, multigrid + std::string("-ksp_type cg"));
  attach_constant(MatSetNullSpace);
  EXPECT_LT(solve_error(), 1e-9);
  EXPECT_LT(iterations(), 30);
}

// With random signs D, the vector that D A D makes small is D's diagonal, and far from the constant.
TEST_F(PetscMultigrid, HonoursTheNearNullSpace) {
  begin({.side = 60}, multigrid + std::string("-ksp_type cg"));
  Vec signs = nullptr;
  EXPECT_OK(VecDuplicate(exact, &signs));
  EXPECT_OK(VecCopy(exact, signs));
  EXPECT_OK(VecShift(signs, -0.5));
  EXPECT_OK(VecCopy(signs, x));
  EXPECT_OK(VecAbs(x));
  EXPECT_OK(VecPointwiseDivide(signs, signs, x));
  EXPECT_OK(MatDiagonalScale(a, signs, signs));
  EXPECT_LT(solve_error(), 1e-8);
  const PetscInt without = iterations();

  MatNullSpace space = nullptr;
  EXPECT_OK(VecNormalize(signs, nullptr));
  EXPECT_OK(MatNullSpaceCreate(PETSC_COMM_SELF, PETSC_FALSE, 1, &signs, &space));
  EXPECT_OK(MatSetNearNullSpace(a, space));
  EXPECT_OK(MatScale(a, 2));
  EXPECT_LT(solve_error(), 1e-9);
  EXPECT_LT(2 * iterations(), without);
  EXPECT_OK(MatNullSpaceDestroy(&space));
  EXPECT_OK(VecDestroy(&signs));
}

TEST_F(PetscMultigrid, RecoversFromFailures) {
  begin({.side = 60}, multigrid);
  set_entry(0, 0, NAN);
  expect_failure(PC_SETUP_ERROR);
  set_entry(0, 0, 4);
  EXPECT_LT(solve_error(), 1e-9);
  EXPECT_OK(MatZeroEntries(a));
  EXPECT_OK(KSPSolve(ksp, b, x));
  EXPECT_LT(reason(), 0);
}

TEST_F(PetscMultigrid, RefusesAMatrixWithoutEntries) {
  begin({}, multigrid);
  Mat shell = nullptr;
  EXPECT_OK(MatCreateShell(PETSC_COMM_SELF, 144, 144, 144, 144, nullptr, &shell));
  EXPECT_OK(KSPSetOperators(ksp, a, shell));
  EXPECT_EQ(KSPSetUp(ksp), PETSC_ERR_SUP);
  EXPECT_OK(MatDestroy(&shell));
}

}  // namespace
}  // namespace felsic::petsc
