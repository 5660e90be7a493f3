// c++ -std=c++20 solve.cpp $(pkg-config --cflags --libs felsic eigen3)
#include <cstdio>
#include <felsic/eigen.hpp>

template <class Solver>
void require_success(const Solver& solver) {
  if (solver.info() != Eigen::Success) throw std::runtime_error(solver.lastErrorMessage());
}

int main() try {
  // The lower triangle of a sparse positive definite matrix.
  Eigen::SparseMatrix<double> a = Eigen::Matrix3d{{2, 0, 0}, {-1, 2, 0}, {0, -1, 2}}.sparseView();
  const Eigen::Vector3d b{1, 0, 1};

  // In the place of Eigen::SimplicialLLT.
  felsic::eigen::LLT<Eigen::SparseMatrix<double>> cholesky;
  cholesky.analyzePattern(a);
  for (int step = 0; step < 2; ++step) {
    cholesky.factorize(a);
    const Eigen::Vector3d x = cholesky.solve(b);
    require_success(cholesky);
    std::printf("x = %g %g %g\n", x[0], x[1], x[2]);
    a *= 2;
  }

  // A line through four points, by least squares.
  const Eigen::MatrixXd design{{1, 0}, {1, 1}, {1, 2}, {1, 3}};
  const felsic::eigen::QR<Eigen::MatrixXd> qr(design);
  const Eigen::VectorXd line = qr.solve(Eigen::Vector4d{1.5, 2.5, 4.5, 7.5});
  require_success(qr);
  std::printf("y = %g + %g t\n", line[0], line[1]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
