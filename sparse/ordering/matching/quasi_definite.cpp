#include "sparse/ordering/matching/quasi_definite.hpp"

#include <algorithm>
#include <atomic>
#include <numbers>

#include "core/host/chunks.hpp"
#include "core/host/raw_vector.hpp"
#include "dense/equilibration.hpp"

namespace felsic::detail {

template <class T>
std::optional<QuasiDefiniteScaling> scale_as_quasi_definite(const SparseRows<T>& a) {
  const Chunks chunks(a.rows, Index{a.rows} + a.entries);
  std::atomic<bool> is_refuted = false;
  // The roots of the diagonal's moduli, with its signs.
  RawVector<double> roots(a.rows);
  chunks.each_item([&](int i) {
    if (is_refuted.load(std::memory_order_relaxed)) return;
    const double entry = real_part(a.at(i, i));
    if (!std::isnormal(entry)) is_refuted = true;
    roots[i] = std::copysign(std::sqrt(std::fabs(entry)), entry);
  });
  if (is_refuted) return std::nullopt;
  const bool is_h_positive = 2 * std::ranges::count_if(roots, [](double root) { return root > 0; }) >= a.rows;

  QuasiDefiniteScaling scaling{.exponents = std::vector<int>(2 * static_cast<std::size_t>(a.rows)),
                               .largest = std::vector<int>(a.rows)};
  std::vector<int> least(chunks.count());
  chunks.each([&](int chunk, int begin, int end) {
    int own_least = 0;
    for (int i = begin; i < end && !is_refuted.load(std::memory_order_relaxed); ++i) {
      const bool is_in_h = (roots[i] > 0) == is_h_positive;
      double size = std::fabs(roots[i]);
      scaling.largest[i] = i;
      for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
        const int j = a.indices[k];
        if ((roots[i] > 0) == (roots[j] > 0)) {
          if (j != i && modulus(a.values[k]) > roots[i] * roots[j]) is_refuted = true;
        } else if (!is_in_h && taxicab(a.values[k]) > size * std::fabs(roots[j])) {
          size = taxicab(a.values[k]) / std::fabs(roots[j]);
          scaling.largest[i] = j;
        }
      }
      // The root of 2 rounds the scale to the nearest power of two.
      const int exponent = -exponent_of(size * std::numbers::sqrt2);
      if (std::abs(exponent) > exponent_reach / 2) is_refuted = true;
      scaling.exponents[i] = scaling.exponents[a.rows + i] = exponent;
      own_least = smaller(own_least, 2 * (exponent_of(roots[i]) + exponent));
    }
    least[chunk] = own_least;
  });
  if (is_refuted) return std::nullopt;
  scaling.least_diagonal = std::ranges::min(least);
  return scaling;
}

template decltype(scale_as_quasi_definite<double>) scale_as_quasi_definite<double>;
template decltype(scale_as_quasi_definite<Complex<double>>) scale_as_quasi_definite<Complex<double>>;

}  // namespace felsic::detail
