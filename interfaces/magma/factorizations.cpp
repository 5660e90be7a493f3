// LU, Cholesky, LDLᵀ, QR and LQ.
#include <array>

#include "interfaces/magma/band_reduction.hpp"
#include "interfaces/magma/routine.hpp"
#include "interfaces/magma/vectors.hpp"
#include "magma_v2.h"

namespace felsic::magma {
namespace {

constexpr int block_size = 128;

/// A negative size asks how much workspace is needed. It gets a little, since callers may take 0 for a
/// failure.
bool answers_query(Argument<magma_int_t*> host_bytes, Argument<magma_int_t*> device_bytes) {
  if (*host_bytes >= 0 && *device_bytes >= 0) return false;
  *host_bytes = *device_bytes = sizeof(magmaDoubleComplex);
  return true;
}

/// LAPACK's query, whose answer callers also use for LAPACK itself.
template <class T>
bool answers_query(Argument<T*> work, Int lwork, Index least) {
  lwork.require(lwork == -1 || lwork >= least);
  // Exact in single precision, and within an int.
  constexpr Index largest = Index{1} << 24;
  if (lwork == -1)
    *work = static_cast<RealOf<T>>(std::max<Index>(
        {1, least + (least > largest ? least / 1024 : 0), std::min(least * block_size, largest)}));
  return lwork == -1;
}

Vector<int> counts_of(const Inertia& inertia) {
  return {static_cast<int>(inertia.positive), static_cast<int>(inertia.negative),
          static_cast<int>(inertia.zero)};
}

Index give_inertia(Call& call, const Inertia& inertia, Argument<int*> dneig) {
  const Vector<int> counts = counts_of(inertia);
  call.upload<int>(counts, call.column(dneig, counts.rows()));
  return 0;
}

/// The determinant of the D of `sytrf`, on the host, as a number from 1 to 10 in modulus and a power of ten.
template <class T>
std::array<T, 2> decimal_determinant(Uplo uplo, View<const T> factors, View<const int> pivots) {
  // Its range holds the product of any two doubles.
  long double fraction = 1;
  long double power = 0;
  for (Index k = 0; k < factors.rows(); ++k) {
    long double block = factors(k, k);
    if (pivots[k] < 0) {
      const long double beside = uplo == Uplo::lower ? factors(k + 1, k) : factors(k, k + 1);
      block = block * factors(k + 1, k + 1) - beside * beside;
      ++k;
    }
    fraction *= block;
    if (fraction == 0) return {0, 0};
    const long double digits = std::floor(std::log10(std::abs(fraction)));
    fraction /= std::pow(10.0L, digits);
    power += digits;
  }
  const bool rounds_to_ten = std::abs(static_cast<T>(fraction)) >= 10;
  return {static_cast<T>(rounds_to_ten ? fraction / 10 : fraction),
          static_cast<T>(power + (rounds_to_ten ? 1 : 0))};
}

template <class T>
Index factor_pivoted_qr(Call& call, Size size, Argument<T*> a, Int lda, Argument<int*> jpvt,
                        Argument<T*> tau) {
  const auto matrix = call.matrix(a, lda, size);
  const auto numbers = call.column(jpvt, size.columns);
  geqp3(call.queue(), matrix, numbers, call.column(tau, size.least()));
  return 0;
}

template <class T>
Index geqrf_with_blocks(Call& call, View<T> a, Argument<T*> tau, Argument<T*> dT, int width, bool inverts) {
  const Queue& queue = call.queue();
  const Index k = std::min(a.rows(), a.columns());
  const View<T> scalars = call.column(tau, k);
  const View<T> blocks = call.matrix(dT, {dT, width}, {width, 2 * k});
  geqrf(queue, a, scalars);
  laset(queue, Part::whole, 0, 0, blocks);
  for (Index first = 0; first < k; first += width) {
    const Index size = std::min<Index>(width, k - first);
    larft<T>(queue, Direct::forward, StoreV::columnwise, a.block(first, first, a.rows() - first, size),
             scalars.block(first, 0, size, 1), blocks.block(0, first, size, size));
    const View<T> r = a.block(first, first, size, size);
    const View<T> kept = blocks.block(0, k + first, size, size);
    if (inverts) {
      laset(queue, Part::upper, 0, 1, kept);
      trsm<T>(queue, Side::left, Uplo::upper, Op::none, Diag::non_unit, 1, r, kept);
    } else {
      lacpy<T>(queue, Part::upper, r, kept);
    }
  }
  return 0;
}

template <class T>
Index apply_q(Call& call, Argument<magma_side_t> side, Argument<magma_trans_t> trans, Size size, Int k,
              Argument<const T*> a, Int lda, Argument<const T*> tau, Argument<T*> c, Int ldc) {
  const Side from = side_of(side);
  const Op op = unitary_op_of<T>(trans);
  const Index order = square_beside(from, size.rows, size.columns).rows;
  k.require(k <= order);
  const auto reflectors = call.matrix(a, lda, {order, k});
  const auto scalars = call.column(tau, k);
  unmqr(call.queue(), from, op, reflectors, scalars, call.matrix(c, ldc, size));
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-duplicate-include)
#define FELSIC_EACH "interfaces/magma/each/lu.hpp"
#include "felsic_magma/each_precision.h"
#define FELSIC_EACH "interfaces/magma/each/cholesky.hpp"
#include "felsic_magma/each_precision.h"
#define FELSIC_EACH "interfaces/magma/each/ldlt.hpp"
#include "felsic_magma/each_precision.h"
#define FELSIC_EACH "interfaces/magma/each/qr.hpp"
#include "felsic_magma/each_precision.h"
#define FELSIC_EACH "interfaces/magma/each/lq.hpp"
#include "felsic_magma/each_precision.h"
// NOLINTEND(readability-duplicate-include)

}  // namespace felsic::magma
