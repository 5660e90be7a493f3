#include "testing/bench/kernel_matrices.hpp"

#include <cmath>
#include <vector>

#include "core/host/parallel.hpp"
#include "core/number.hpp"
#include "matrices/generators/random_sequence.hpp"

namespace felsic::bench {

template <Scalar T>
void fill_kernel(View<T> a, std::string_view kind, std::uint64_t seed) {
  constexpr double length = 0.3;
  const bool is_radial = kind == "radial";
  const double noise = kind == "kernel" ? 1e-2 : 1e-6;
  const Index dimensions = is_radial ? 3 : 4;
  // Interpolation adds a linear polynomial, whose coefficients are the last unknowns.
  const Index points = a.rows() - (is_radial ? dimensions + 1 : 0);
  const detail::RandomSequence random(seed);
  std::vector<double> coordinates(a.rows() * dimensions);
  for (Index k = 0; k < std::ssize(coordinates); ++k) coordinates[k] = (1 + random.uniform<double>(k)) / 2;

  const auto element = [&](Index i, Index j) -> double {
    const auto [first, last] = std::minmax(i, j);
    if (first >= points) return 0;
    if (last >= points) return last == points ? 1 : coordinates[first * dimensions + last - points - 1];
    double square = 0;
    for (Index d = 0; d < dimensions; ++d)
      square += detail::squared_modulus(coordinates[i * dimensions + d] - coordinates[j * dimensions + d]);
    if (is_radial) return square * std::sqrt(square);
    return std::exp(-square / (2 * length * length)) + (i == j ? noise : 0);
  };
  detail::parallel_for(a.columns(), a.rows(), [&](Index begin, Index end) {
    for (Index j = begin; j < end; ++j) {
      for (Index i = 0; i < a.rows(); ++i) a(i, j) = static_cast<detail::Real<T>>(element(i, j));
    }
  });
}

#define FELSIC_INSTANTIATE(T) template void fill_kernel(View<T>, std::string_view, std::uint64_t);
FELSIC_EACH_SCALAR(FELSIC_INSTANTIATE)

}  // namespace felsic::bench
