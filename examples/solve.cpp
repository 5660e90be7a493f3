// c++ -std=c++20 solve.cpp $(pkg-config --cflags --libs felsic)
#include <cstdio>
#include <felsic/felsic.hpp>

int main() try {
  const auto a = felsic::Matrix<double>::from_rows({{2, -1, 0}, {-1, 2, -1}, {0, -1, 2}});
  const felsic::Vector<double> b{1, 0, 1};
  const auto [x, report] = felsic::solve(a, b);
  felsic::check(report);
  std::printf("x = %g %g %g\n", x[0], x[1], x[2]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
