// A system and its KSP, which only options tie to Felsic.
#pragma once

#include <gtest/gtest.h>
#include <petscksp.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>

#define EXPECT_OK(call) EXPECT_EQ(call, 0)

namespace felsic::petsc {

/// The five-point operator on a square grid.
struct Grid {
  PetscInt side = 12;
  MatType type = MATSEQAIJ;
  PetscInt block = 1;
  /// Makes it unsymmetric.
  double wind = 0;
  /// Neumann's conditions, under which the rows sum to zero.
  bool is_free = false;
};

class Petsc : public ::testing::Test {
 protected:
  static constexpr const char* lu = "-ksp_type preonly -pc_type lu -pc_factor_mat_solver_type felsic ";
  static constexpr const char* cholesky =
      "-ksp_type preonly -pc_type cholesky -pc_factor_mat_solver_type felsic ";
  static constexpr const char* multigrid = "-pc_type felsic -ksp_rtol 1e-12 -ksp_max_it 400 ";

  void TearDown() override {
    EXPECT_OK(KSPDestroy(&ksp));
    EXPECT_OK(MatDestroy(&a));
    for (Vec* vector : {&exact, &b, &x}) EXPECT_OK(VecDestroy(vector));
    EXPECT_OK(PetscOptionsClear(nullptr));
  }

  void begin(const Grid& grid, const std::string& options) {
    TearDown();
    assemble(grid);
    EXPECT_OK(MatCreateVecs(a, &x, &b));
    EXPECT_OK(VecDuplicate(x, &exact));
    EXPECT_OK(VecSetRandom(exact, nullptr));
    EXPECT_OK(PetscOptionsInsertString(nullptr, options.c_str()));
    EXPECT_OK(KSPCreate(PETSC_COMM_SELF, &ksp));
    EXPECT_OK(KSPSetOperators(ksp, a, a));
    EXPECT_OK(KSPSetFromOptions(ksp));
    EXPECT_OK(KSPGetPC(ksp, &pc));
  }

  /// Solves for `exact`, and returns the largest error in x.
  double solve_error(bool transposed = false) {
    EXPECT_OK((transposed ? MatMultTranspose : MatMult)(a, exact, b));
    EXPECT_OK((transposed ? KSPSolveTranspose : KSPSolve)(ksp, b, x));
    EXPECT_GT(reason(), 0);
    return error_in(x);
  }

  double error_in(Vec answer) const {
    double error = NAN;
    EXPECT_OK(VecAXPY(answer, -1, exact));
    EXPECT_OK(VecNorm(answer, NORM_INFINITY, &error));
    return error;
  }

  void expect_failure(PCFailedReason expected) {
    EXPECT_OK(VecSet(b, 1));
    EXPECT_OK(KSPSolve(ksp, b, x));
    EXPECT_EQ(reason(), KSP_DIVERGED_PC_FAILED);
    PCFailedReason failure = PC_NOERROR;
    EXPECT_OK(PCGetFailedReasonRank(pc, &failure));
    EXPECT_EQ(failure, expected);
  }

  void set_entry(PetscInt row, PetscInt column, double value) {
    EXPECT_OK(MatSetValue(a, row, column, value, INSERT_VALUES));
    finish_assembly();
    // Without this KSP keeps an earlier failure for one more solve.
    EXPECT_OK(KSPSetOperators(ksp, a, a));
  }

  /// Attaches the constant by `attach`, which is MatSetNullSpace or its like.
  void attach_constant(PetscErrorCode (*attach)(Mat, MatNullSpace)) {
    MatNullSpace space = nullptr;
    EXPECT_OK(MatNullSpaceCreate(PETSC_COMM_SELF, PETSC_TRUE, 0, nullptr, &space));
    EXPECT_OK(attach(a, space));
    EXPECT_OK(MatNullSpaceRemove(space, exact));
    EXPECT_OK(MatNullSpaceDestroy(&space));
  }

  [[nodiscard]] KSPConvergedReason reason() const {
    KSPConvergedReason found = KSP_CONVERGED_ITERATING;
    EXPECT_OK(KSPGetConvergedReason(ksp, &found));
    return found;
  }

  [[nodiscard]] PetscInt iterations() const {
    PetscInt count = 0;
    EXPECT_OK(KSPGetIterationNumber(ksp, &count));
    return count;
  }

  /// Whether what -ksp_view prints contains this text.
  [[nodiscard]] bool shows(const char* pattern) const {
    char* text = nullptr;
    std::size_t length = 0;
    std::FILE* file = open_memstream(&text, &length);
    PetscViewer viewer = nullptr;
    EXPECT_OK(PetscViewerASCIIOpenWithFILE(PETSC_COMM_SELF, file, &viewer));
    EXPECT_OK(KSPView(ksp, viewer));
    EXPECT_OK(PetscViewerDestroy(&viewer));
    EXPECT_OK(std::fclose(file));
    const bool is_found = std::string_view(text, length).find(pattern) != std::string_view::npos;
    std::free(text);
    return is_found;
  }

  Mat a = nullptr;
  Vec exact = nullptr;
  Vec b = nullptr;
  Vec x = nullptr;
  KSP ksp = nullptr;
  PC pc = nullptr;

 private:
  void finish_assembly() {
    EXPECT_OK(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
    EXPECT_OK(MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY));
  }

  void assemble(const Grid& grid) {
    const PetscInt order = grid.side * grid.side;
    EXPECT_OK(MatCreate(PETSC_COMM_SELF, &a));
    EXPECT_OK(MatSetSizes(a, order, order, order, order));
    EXPECT_OK(MatSetBlockSize(a, grid.block));
    EXPECT_OK(MatSetType(a, grid.type));
    EXPECT_OK(MatSetUp(a));
    for (PetscInt row = 0; row < order; ++row) {
      const PetscInt i = row % grid.side;
      double sum = 0;
      const auto link = [&](bool exists, PetscInt column, double weight) {
        // PETSc skips a negative index.
        EXPECT_OK(MatSetValue(a, row, exists ? column : -1, -weight, INSERT_VALUES));
        if (exists || !grid.is_free) sum += weight;
      };
      link(i > 0, row - 1, 1 + grid.wind);
      link(i < grid.side - 1, row + 1, 1);
      link(row >= grid.side, row - grid.side, 1);
      link(row + grid.side < order, row + grid.side, 1);
      EXPECT_OK(MatSetValue(a, row, row, sum, INSERT_VALUES));
    }
    finish_assembly();
  }
};

}  // namespace felsic::petsc
