#include "testing/bench/eigen_peer.hpp"

#include <cblas.h>

#include <Eigen/IterativeLinearSolvers>

#include "core/text.hpp"
#include "testing/bench/krylov_peer.hpp"

namespace felsic::bench {
namespace {

using ByRows = Eigen::SparseMatrix<double, Eigen::RowMajor>;

template <class Preconditioner>
Index solve_by_cg(const SparseSystem& system, View<double> x, double tolerance) {
  const Csr<double>& a = system.a();
  const Eigen::Map<const ByRows> matrix(a.rows(), a.columns(), a.entries(), a.offsets().data(),
                                        a.indices().data(), a.values().data());
  Eigen::ConjugateGradient<ByRows, Eigen::Lower | Eigen::Upper, Preconditioner> cg(matrix);
  cg.setTolerance(tolerance).setMaxIterations(most_iterations);
  Eigen::Map<Eigen::VectorXd>(x.data(), x.rows()) =
      cg.solve(Eigen::Map<const Eigen::VectorXd>(system.b().data(), x.rows()));
  return cg.iterations() + 1;  // Eigen does not count the last
}

}  // namespace

Result time_eigen_cg(const Settings& settings, const SparseSystem& system) {
  Eigen::setNbThreads(openblas_get_num_threads());
  const bool jacobi = settings.preconditioner == Preconditioner::jacobi;
  const auto solve = jacobi ? solve_by_cg<Eigen::DiagonalPreconditioner<double>>
                            : solve_by_cg<Eigen::IdentityPreconditioner>;
  const Vector<double> x = system.room_for_x();
  Index iterations = 0;
  const Timing time =
      measure(settings.runs, [] {}, [&] { iterations = solve(system, x, settings.tolerance); });
  // The meter cannot see Eigen's memory, which is r, p, z, Ap and the diagonal.
  const std::size_t vectors = jacobi ? 5 : 4;
  return {.name = detail::text("Eigen {}.{}.{}, {} threads", EIGEN_WORLD_VERSION, EIGEN_MAJOR_VERSION,
                               EIGEN_MINOR_VERSION, Eigen::nbThreads()),
          .baseline = true,
          .time = time,
          .relative_residual = system.relative_residual(x),
          .iterations = iterations,
          .precision = "double",
          .peak_bytes = vectors * x.rows() * sizeof(double)};
}

}  // namespace felsic::bench
