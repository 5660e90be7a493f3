// The steps of unblocked Householder QR, as LAPACK's geqr2 and unm2r (Golub and Van Loan, 2013, section 5.2).
//
// `Lanes` share the rows of a column: the 32 of a GPU's warp, or one on the CPU. It gives their `count`, the
// caller's `own` number, the `sum` and the `most` of a value among them, and a barrier, `sync`.
#pragma once

#include "dense/batched/kernels.hpp"
#include "dense/reflector.hpp"

namespace felsic::detail {

/// Turns a column into β above the rest of v, and returns τ.
template <class Lanes, class T>
FELSIC_INLINE T make_reflector(const Block<T>& x) {
  // The column is scaled to about 1 by a power of two, so that its squares neither overflow nor vanish.
  int exponent = std::numeric_limits<int>::min();
  for (Index i = Lanes::own(); i < x.rows; i += Lanes::count)
    exponent = larger(exponent, exponent_of(x(i, 0)));
  exponent = Lanes::most(exponent);
  const Real<T> scale = std::ldexp(Real<T>(1), -exponent);
  Real<T> squares = 0;
  for (Index i = 1 + Lanes::own(); i < x.rows; i += Lanes::count) squares += squared_modulus(x(i, 0) * scale);
  const Reflector<T> h(x(0, 0) * scale, Lanes::sum(squares));
  Lanes::sync();
  for (Index i = 1 + Lanes::own(); i < x.rows; i += Lanes::count) x(i, 0) = x(i, 0) * scale * h.scale;
  if (Lanes::own() == 0) x(0, 0) = T(std::ldexp(h.beta, exponent));
  return h.tau;
}

/// c -= τ v vᴴ c for one column. The first element of v stands for 1.
template <class Lanes, class T>
FELSIC_INLINE void reflect(const Operand<T>& v, T tau, const Block<T>& c) {
  const auto element = [&](Index i) { return i == 0 ? T(1) : v(i, 0); };
  T product = 0;
  for (Index i = Lanes::own(); i < c.rows; i += Lanes::count) product += conjugate(element(i)) * c(i, 0);
  const T factor = tau * Lanes::sum(product);
  for (Index i = Lanes::own(); i < c.rows; i += Lanes::count)
    c(i, 0) = minus_product(c(i, 0), element(i), factor);
  Lanes::sync();
}

/// Step j of the factorization, for a later column. The next column, which is then complete, becomes a
/// reflector. So the steps begin at -1.
template <class Lanes, class T>
FELSIC_INLINE void eliminate_column(const Block<T>& a, T* tau, Index j, Index column) {
  if (j >= 0)
    reflect<Lanes>(Operand<T>(a({j, a.rows}, {j, j + 1}), false), conjugate(tau[j]),
                   a({j, a.rows}, {column, column + 1}));
  if (column != j + 1 || column >= a.rows) return;
  const T made = make_reflector<Lanes>(a({column, a.rows}, {column, column + 1}));
  if (Lanes::own() == 0) tau[column] = made;
}

/// Multiplies one column of matrix k by its op(Q), or from the right one row, which is given as a column.
template <class Lanes, class T>
FELSIC_INLINE void apply_reflectors(const StackQ<T>& q, Index k, const Block<T>& c) {
  const Block<const T> v = q.reflectors.fitted(k);
  const Block<const T> tau = q.tau.fitted(k);
  const bool first_to_last = q.adjoined == (q.side == Side::left);
  for (Index step = 0; step < tau.rows; ++step) {
    const Index j = first_to_last ? step : tau.rows - 1 - step;
    reflect<Lanes>(Operand<T>(v({j, v.rows}, {j, j + 1}), q.side == Side::right),
                   conjugate_if(q.adjoined, tau(j, 0)), c.rows_in({j, c.rows}));
  }
}

}  // namespace felsic::detail
