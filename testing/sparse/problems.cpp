#include "testing/sparse/problems.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "testing/support/algebra.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

using Wide = std::complex<long double>;

template <Scalar T>
T in_precision(Wide z) {
  return number<T>(static_cast<double>(z.real()), static_cast<double>(z.imag()));
}

template <Scalar T>
Wide widened(T z) {
  return {std::real(z), std::imag(z)};
}

template <Scalar T>
std::vector<Wide> image_of_column(const Entries& a, View<const T> x, Index j) {
  std::vector<Wide> image(a.rows);
  for (const auto& [row, column, value] : a.list) {
    image[row] += widened(number<T>(value.real(), value.imag())) * widened(x(column, j));
  }
  return image;
}

::testing::AssertionResult described(bool passed, const Outcome& outcome) {
  const Report& report = outcome.report;
  return ::testing::AssertionResult(passed)
         << name(report.status) << " by " << (report.ending ? name(*report.ending) : "no ending") << " after "
         << report.iterations << " iterations, residual " << outcome.residual << ", reported "
         << report.relative_residual.value_or(-1) << ", reason \"" << report.reason << "\", fallback \""
         << report.fallback << '"';
}

/// But for the rounding of a residual in double precision.
bool reports_the_true_residual(const Outcome& outcome) {
  const double reported = outcome.report.relative_residual.value_or(-1);
  return std::abs(reported - outcome.residual) <= 1e-3 * outcome.residual + 1e-14;
}

}  // namespace

Entries on_grid(const Grid& grid) {
  const int order = grid.points[0] * grid.points[1] * grid.points[2];
  const std::array strides{1, grid.points[0], grid.points[0] * grid.points[1]};
  // Of the edge from a point to the next one along an axis.
  const auto weight = [](int point, int axis) { return 1 + ((point + 3) % 7 + axis) / 7.0; };
  const std::complex<double> turn = std::polar(1.0, 0.1);
  Entries a{.rows = order, .columns = order, .list = {}};
  a.list.reserve(7 * static_cast<std::size_t>(order));
  for (int i = 0; i < order; ++i) {
    const auto place = [&](int axis) { return i / strides[axis] % grid.points[axis]; };
    double centre = grid.shift;
    for (int axis = 2; axis >= 0; --axis) {
      if (grid.points[axis] == 1) continue;
      const double before = (place(axis) > 0 ? weight(i - strides[axis], axis) : 1) + grid.drift;
      centre += before + weight(i, axis);
      if (place(axis) > 0) a.list.push_back({i, i - strides[axis], -before * std::conj(turn)});
    }
    a.list.push_back({i, i, centre});
    for (int axis = 0; axis < 3; ++axis) {
      if (place(axis) + 1 < grid.points[axis])
        a.list.push_back({i, i + strides[axis], -weight(i, axis) * turn});
    }
  }
  return a;
}

Entries permuted(Entries a) {
  std::vector<int> place(a.rows);
  std::iota(place.begin(), place.end(), 0);
  std::minstd_rand random(1);
  for (int i = 1; i < a.rows; ++i) std::swap(place[i], place[random() % (i + 1)]);
  for (Entry& entry : a.list) entry = {place[entry.row], place[entry.column], entry.value};
  return a;
}

Entries times(double factor, Entries a) {
  for (Entry& entry : a.list) entry.value *= factor;
  return a;
}

Entries diagonal(const std::vector<double>& values) {
  const int order = static_cast<int>(values.size());
  Entries a{.rows = order, .columns = order, .list = {}};
  for (int i = 0; i < order; ++i) a.list.push_back({i, i, values[i]});
  return a;
}

Entries block_diagonal(int order, int block) {
  Entries a{.rows = order, .columns = order, .list = {}};
  for (int i = 0; i < order; ++i) {
    const int first = i - i % block;
    for (int j = first; j < std::min(first + block, order); ++j) {
      a.list.push_back({i, j, i == j ? block + 0.1 * i : std::polar(1 / (1.0 + (i + j) % 3), 0.3 * (i - j))});
    }
  }
  return a;
}

Entries shooting(int intervals) {
  Entries a{.rows = 2 * intervals, .columns = 2 * intervals, .list = {}};
  for (int i = 0; i < a.rows; ++i) {
    const int before = (i + a.rows - 2) % a.rows;
    a.list.insert(a.list.end(), {{i, i, 1}, {i, before, -0.9}, {i, before ^ 1, -0.8}});
  }
  return a;
}

Entries with_row_lengths(const std::vector<int>& lengths, int columns) {
  Entries a{.rows = static_cast<int>(lengths.size()), .columns = columns, .list = {}};
  std::minstd_rand random(1);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  for (int i = 0; i < a.rows; ++i) {
    for (int k = 0; k < lengths[i]; ++k) {
      const int gap = columns / lengths[i];
      a.list.push_back({i, k * gap + below(gap), {1.0 + below(4), below(7) - 3.0}});
    }
  }
  return a;
}

Grid grid_for(Method method) { return {.drift = method == Method::cg || method == Method::minres ? 0 : 0.7}; }

template <Scalar T>
Csr<T> as_csr(const Entries& a, Device device) {
  std::vector<int> offsets(a.rows + 1);
  for (const Entry& entry : a.list) ++offsets[entry.row + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<int> next = offsets;
  std::vector<int> indices(a.list.size());
  std::vector<T> values(a.list.size());
  for (const auto& [row, column, value] : a.list) {
    indices[next[row]] = column;
    values[next[row]++] = number<T>(value.real(), value.imag());
  }
  return {a.rows, a.columns, column_of(offsets, device), column_of(indices, device),
          column_of(values, device)};
}

template <Scalar T>
Matrix<T> as_dense(const Entries& a) {
  Matrix<T> dense(a.rows, a.columns);
  for (const auto& [row, column, value] : a.list) dense(row, column) += number<T>(value.real(), value.imag());
  return dense;
}

template <Scalar T>
Matrix<T> small_integers(Index rows, Index columns) {
  Matrix<T> x(rows, columns);
  std::minstd_rand random(2);
  for (Index i = 0; i < x.size(); ++i) {
    const auto bits = random();
    x[i] = number<T>(1.0 + bits % 5, bits % 7 - 3.0);
  }
  return x;
}

template <Scalar T>
Matrix<T> reference_product(T alpha, const Entries& a, View<const T> x, T beta, View<const T> y) {
  Matrix<T> result(y.rows(), y.columns());
  for (Index j = 0; j < y.columns(); ++j) {
    const std::vector<Wide> image = image_of_column(a, x, j);
    for (Index i = 0; i < y.rows(); ++i) {
      result(i, j) = in_precision<T>(widened(alpha) * image[i] + widened(beta) * widened(y(i, j)));
    }
  }
  return result;
}

template <DoubleScalar T>
double true_residual(const Entries& a, View<const T> x, View<const T> b) {
  double worst = 0;
  for (Index j = 0; j < b.columns(); ++j) {
    const std::vector<Wide> image = image_of_column(a, x, j);
    long double of_residual = 0;
    long double of_b = 0;
    for (Index i = 0; i < b.rows(); ++i) {
      if (!std::isfinite(modulus(x(i, j)))) return std::nan("");
      of_residual += std::norm(widened(b(i, j)) - image[i]);
      of_b += std::norm(widened(b(i, j)));
    }
    if (of_residual != 0) worst = std::max(worst, static_cast<double>(std::sqrt(of_residual / of_b)));
  }
  return worst;
}

template <DoubleScalar T>
Outcome solve_random(const Entries& a, const KrylovOptions<T>& options, double size_of_b) {
  const auto b = uniform<T>(a.rows, 1);
  for (Index i = 0; i < a.rows; ++i) b[i] *= size_of_b;
  const auto x = poison<T>(a.rows, 1);
  KrylovSolver<T> solver(as_csr<T>(a, options.device.value_or(Device::cpu())), options);
  return {.report = solver.solve(b, x), .residual = true_residual<T>(a, x, b)};
}

::testing::AssertionResult converged(const Outcome& outcome, double tolerance) {
  const Report& report = outcome.report;
  return described(report.solved() && report.ending == Ending::converged && report.reason.empty() &&
                       outcome.residual <= tolerance && reports_the_true_residual(outcome),
                   outcome);
}

::testing::AssertionResult ended_by(Ending ending, const Outcome& outcome) {
  const Report& report = outcome.report;
  return described(!report.solved() && report.ending == ending && !report.reason.empty() &&
                       reports_the_true_residual(outcome),
                   outcome);
}

#define FELSIC_INSTANTIATE(T)                      \
  template Csr<T> as_csr(const Entries&, Device);  \
  template Matrix<T> as_dense(const Entries&);     \
  template Matrix<T> small_integers(Index, Index); \
  template Matrix<T> reference_product(T, const Entries&, View<const T>, T, View<const T>);
FELSIC_INSTANTIATE(float)
FELSIC_INSTANTIATE(double)
FELSIC_INSTANTIATE(std::complex<float>)
FELSIC_INSTANTIATE(std::complex<double>)
#undef FELSIC_INSTANTIATE

#define FELSIC_INSTANTIATE(T)                                                  \
  template double true_residual(const Entries&, View<const T>, View<const T>); \
  template Outcome solve_random(const Entries&, const KrylovOptions<T>&, double);
FELSIC_INSTANTIATE(double)
FELSIC_INSTANTIATE(std::complex<double>)

}  // namespace felsic::test
