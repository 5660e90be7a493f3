// Usage: felsic-bench-adapters -dll_append PLUGIN [-runs N] [-scale S]
// Times the adapters for Eigen and PETSc beside a Solver that is called directly. Each case is one set-up and
// one solve. The two take turns, and the least CPU time of each counts, which other programs disturb least.
#include <petscksp.h>

#include <cstdio>
#include <ctime>
#include <felsic/eigen.hpp>
#include <functional>
#include <vector>

namespace {

using felsic::Hold;
using felsic::Index;
using Rows = Eigen::SparseMatrix<double, Eigen::RowMajor>;
using Columns = Eigen::SparseMatrix<double>;
using Run = std::function<void(const Eigen::VectorXd& b, Eigen::VectorXd& x)>;

constexpr int cycles = 10;

felsic::View<double> view_of(const Eigen::VectorXd& v) {
  return {const_cast<double*>(v.data()), v.size(), 1, v.size()};
}

/// Diffusion on a grid, which `wind` makes unsymmetric.
Rows grid_matrix(Index side, int dimensions, double wind) {
  const auto order = static_cast<Index>(std::pow(side, dimensions));
  std::vector<Eigen::Triplet<double>> entries;
  for (Index row = 0; row < order; ++row) {
    entries.emplace_back(row, row, dimensions * (2 + wind));
    for (Index stride = 1; stride < order; stride *= side) {
      if (row / stride % side > 0) entries.emplace_back(row, row - stride, -1 - wind);
      if (row / stride % side < side - 1) entries.emplace_back(row, row + stride, -1);
    }
  }
  Rows a(order, order);
  a.setFromTriplets(entries.begin(), entries.end());
  return a;
}

void require_ok(PetscErrorCode code) {
  if (code != 0) throw std::runtime_error("PETSc has failed");
}

Run through_petsc(Rows& a, const char* type, int solves) {
  const auto order = static_cast<PetscInt>(a.rows());
  Mat assembled = nullptr;
  require_ok(MatCreateSeqAIJWithArrays(PETSC_COMM_SELF, order, order, a.outerIndexPtr(), a.innerIndexPtr(),
                                       a.valuePtr(), &assembled));
  const std::shared_ptr<_p_Mat> matrix(assembled, [](Mat m) { MatDestroy(&m); });
  return [=](const Eigen::VectorXd& b, Eigen::VectorXd& x) {
    Vec from = nullptr;
    Vec to = nullptr;
    PC pc = nullptr;
    require_ok(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, order, b.data(), &from));
    require_ok(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, order, x.data(), &to));
    require_ok(PCCreate(PETSC_COMM_SELF, &pc));
    require_ok(PCSetOperators(pc, matrix.get(), matrix.get()));
    require_ok(PCSetType(pc, type));
    require_ok(PCFactorSetMatSolverType(pc, "felsic"));
    for (int i = 0; i < solves; ++i) require_ok(PCApply(pc, from, to));
    require_ok(PCDestroy(&pc));
    for (Vec* vector : {&from, &to}) require_ok(VecDestroy(vector));
  };
}

template <class MatrixType>
Run through_eigen(const MatrixType& a, Hold hold) {
  return [&a, hold](const Eigen::VectorXd& b, Eigen::VectorXd& x) {
    x = felsic::eigen::Decomposition<MatrixType>().compute(a, hold).solve(b);
  };
}

template <class Stored>
Run directly(const Stored& a, Hold hold, bool asks_for_report) {
  return [=](const Eigen::VectorXd& b, Eigen::VectorXd& x) {
    felsic::Solver<double> solver(a, {}, hold);
    if (asks_for_report) felsic::check(solver.factor_report());
    felsic::check(solver.solve(view_of(b), view_of(x)));
  };
}

/// The first contender is the one that the others must agree with, and are compared with.
void compare(const char* title, Index order, int runs,
             const std::vector<std::pair<const char*, Run>>& contenders) {
  const Eigen::VectorXd b = Eigen::VectorXd::Random(order);
  std::vector<Eigen::VectorXd> answers(contenders.size(), b);
  std::vector<double> least(contenders.size(), HUGE_VAL);
  for (int run = 0; run < runs; ++run) {
    for (std::size_t k = 0; k < contenders.size(); ++k) {
      const std::clock_t start = std::clock();
      contenders[k].second(b, answers[k]);
      least[k] = std::min(least[k], static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
      if (!answers[k].isApprox(answers[0], 1e-8)) throw std::runtime_error("the answers differ");
    }
  }
  std::printf("%s, n = %ld\n", title, static_cast<long>(order));
  for (std::size_t k = 0; k < contenders.size(); ++k)
    std::printf("  %-34s %7.3f s %+6.1f%%\n", contenders[k].first, least[k], 100 * (least[k] / least[0] - 1));
}

void compare_dense(Index order, int runs) {
  const Eigen::MatrixXd a = Eigen::MatrixXd::Random(order, order);
  const felsic::View<const double> view(a.data(), order, order, order);
  compare("Dense LU", order, runs,
          {{"Solver, borrowing", directly(view, Hold::borrow, false)},
           {"Solver, copying", directly(view, Hold::copy, false)},
           {"Eigen, borrowing", through_eigen(a, Hold::borrow)},
           {"Eigen", through_eigen(a, Hold::copy)}});
}

felsic::Csr<double> csr_of(const Rows& a) { return felsic::eigen::detail::rows_of<double>(a); }

void compare_sparse(const char* title, Rows a, int runs) {
  const Columns by_columns = a;
  compare(title, a.rows(), runs,
          {{"Solver", directly(csr_of(a), Hold::copy, false)},
           {"Solver, with factor_report", directly(csr_of(a), Hold::copy, true)},
           {"Eigen, row-major", through_eigen(a, Hold::copy)},
           {"Eigen, column-major", through_eigen(by_columns, Hold::copy)},
           {"PETSc", through_petsc(a, PCLU, 1)}});
}

void compare_multigrid(Rows a, int runs) {
  const auto direct = [rows = csr_of(a)](const Eigen::VectorXd& b, Eigen::VectorXd& x) {
    felsic::Solver<double> solver(rows, {.precision = felsic::Precision::double_precision,
                                         .krylov = {.preconditioner = felsic::Preconditioner::amg}});
    for (int i = 0; i < cycles; ++i) solver.apply(view_of(b), view_of(x));
  };
  compare("Multigrid and ten cycles, 3-D", a.rows(), runs,
          {{"Solver", direct}, {"PETSc", through_petsc(a, "felsic", cycles)}});
}

}  // namespace

int main(int argc, char** argv) try {
  PetscInt runs = 5;
  PetscReal scale = 1;
  require_ok(PetscInitialize(&argc, &argv, nullptr, nullptr));
  require_ok(PetscOptionsGetInt(nullptr, nullptr, "-runs", &runs, nullptr));
  require_ok(PetscOptionsGetReal(nullptr, nullptr, "-scale", &scale, nullptr));
  const auto scaled = [&](double size) { return static_cast<Index>(size * scale); };
  compare_dense(scaled(5000), runs);
  compare_sparse("Sparse Cholesky, 3-D", grid_matrix(scaled(55), 3, 0), runs);
  compare_sparse("Sparse LU, 3-D", grid_matrix(scaled(50), 3, 0.5), runs);
  compare_sparse("Sparse Cholesky, 2-D", grid_matrix(scaled(600), 2, 0), runs);
  compare_multigrid(grid_matrix(scaled(100), 3, 0), runs);
  return PetscFinalize();
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
  return 1;
}
