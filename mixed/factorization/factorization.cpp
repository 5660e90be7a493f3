#include "mixed/factorization/factorization.hpp"

#include "sparse/suitesparse/adapter.hpp"

namespace felsic::detail {

std::string_view engine_name(Engine engine) {
  switch (engine) {
    case Engine::suitesparse_lu: return suitesparse::lu_name();
    case Engine::suitesparse_qr: return "spqr";
    case Engine::scalapack: return "scalapack";
    case Engine::mumps: return "mumps";
    case Engine::felsic:
    case Engine::delayed_pivots: break;
  }
  return "felsic";
}

// Logarithms are summed because the product of even a few hundred pivots can leave the range of double.
template <class T>
PivotSummary<T> summarize(const PivotList<T>& pivots) {
  PivotSummary<T> all{.phase = T(pivots.odd_permutation ? -1 : 1)};
  for (const T pivot : pivots.values) {
    const double size = modulus(pivot);
    all.merge({.log_modulus = std::log(size),
               .phase = size == 0 ? T(0) : pivot / size,
               .positive = real_part(pivot) > 0 ? 1 : 0,
               .negative = real_part(pivot) < 0 ? 1 : 0,
               .zero = size == 0 ? 1 : 0,
               .faint_positive = real_part(pivot) > 0 && size <= faint_pivot ? 1 : 0,
               .faint_negative = real_part(pivot) < 0 && size <= faint_pivot ? 1 : 0});
  }
  return all;
}

template PivotSummary<double> summarize(const PivotList<double>&);
template PivotSummary<Complex<double>> summarize(const PivotList<Complex<double>>&);

}  // namespace felsic::detail
