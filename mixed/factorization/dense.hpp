// The factorizations of a dense matrix on one device.
#pragma once

#include "core/export.hpp"
#include "dense/products/product.hpp"
#include "dense/survey.hpp"
#include "mixed/factorization/factorization.hpp"
#include "mixed/factorization/foresight.hpp"

namespace felsic::detail {

class Outline;
struct RankRequest;

/// By the attempt's method and precision. QR is of a tall A. LDLᵀ reads `is_hermitian` as `make_dense_ldlt`
/// does, and without it takes A to be Hermitian.
template <class T>
FELSIC_EXPORT std::unique_ptr<Factorization<T>> make_dense_factorization(
    Stream& stream, const Attempt& attempt, const ScaledMatrix<T>& a, Foresight foresight = Foresight::none,
    const bool* is_hermitian = nullptr);

template <class T>
std::unique_ptr<Factorization<T>> make_dense_lu(Stream& stream, const WorkingPrecision& precision,
                                                const ScaledMatrix<T>& a, Foresight foresight);
template <class T>
std::unique_ptr<Factorization<T>> make_dense_cholesky(Stream& stream, const WorkingPrecision& precision,
                                                      const ScaledMatrix<T>& a, Foresight foresight);
/// A is Hermitian, or else complex symmetric. Like A, that flag is read at each `factor`. It may be null.
template <class T>
std::unique_ptr<Factorization<T>> make_dense_ldlt(Stream& stream, const WorkingPrecision& precision,
                                                  const ScaledMatrix<T>& a, const bool* is_hermitian);
/// In the last precision it finds the rank, and solves for the least norm in the scales of A's stored
/// entries. `rcond` is that of `Options`.
template <class T>
std::unique_ptr<Factorization<T>> make_dense_qr(Stream& stream, const WorkingPrecision& precision,
                                                const ScaledMatrix<T>& a,
                                                std::optional<double> rcond = std::nullopt);
/// What `make_dense_qr` turns to if plain QR does not suffice.
template <class T>
std::unique_ptr<Factorization<T>> make_dense_revealing_qr(Stream& stream, const ScaledMatrix<T>& a,
                                                          const Outline& outline, const RankRequest& request);

/// Whether factors in double precision would fit. If not, single precision is worth trying to the end.
template <class High>
bool has_room_for_double(Stream& stream, Index order, bool holds_single) {
  // The workspace of products and refinement comes on top of the factors.
  constexpr double with_workspace = 1.25;
  const double factors = static_cast<double>(order) * static_cast<double>(order) * sizeof(High);
  const double needed = (with_workspace - (holds_single ? 0.5 : 0)) * factors;
  return needed <= stream.backend().make_room_for(needed);
}

/// The diagonal of dense factors, on the host and in double precision.
template <class Low>
std::vector<Double<Low>> promoted_diagonal(Stream& stream, Block<Low> factors) {
  const std::vector<Low> diagonal = Survey<Low>(stream).diagonal(factors);
  return std::vector<Double<Low>>(diagonal.begin(), diagonal.end());
}

}  // namespace felsic::detail
