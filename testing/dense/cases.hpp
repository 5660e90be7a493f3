// What the tests of the routines loop over, and how they name the case that failed.
#pragma once

#include <array>
#include <sstream>
#include <string>

#include "testing/dense/shapes.hpp"
#include "testing/support/algebra.hpp"
#include "testing/support/lapack.hpp"
#include "testing/support/matrices.hpp"
#include "testing/support/padded.hpp"
#include "testing/support/ratios.hpp"

namespace felsic::test {

inline constexpr std::array ops{Op::none, Op::transpose, Op::adjoint};
inline constexpr std::array uplos{Uplo::lower, Uplo::upper};
inline constexpr std::array every_part{Part::whole, Part::lower, Part::upper};
inline constexpr std::array diags{Diag::non_unit, Diag::unit};
inline constexpr std::array sides{Side::left, Side::right};
inline constexpr std::array directs{Direct::forward, Direct::backward};
inline constexpr std::array storevs{StoreV::columnwise, StoreV::rowwise};
inline constexpr std::array norms{Norm::max, Norm::one, Norm::infinity, Norm::frobenius};

/// For routines that take `Op::transpose` only with real numbers. It is then the adjoint.
template <class T>
inline constexpr auto unitary_ops = [] {
  if constexpr (std::floating_point<T>) {
    return ops;
  } else {
    return std::array{Op::none, Op::adjoint};
  }
}();

struct Size {
  Index rows;
  Index columns;
};

/// Each small size as rows and as columns, for routines that have too many options for every pair.
inline constexpr std::array<Size, 14> small_shapes{{{0, 0},
                                                    {0, 3},
                                                    {3, 0},
                                                    {1, 1},
                                                    {1, 5},
                                                    {5, 1},
                                                    {2, 2},
                                                    {2, 3},
                                                    {3, 2},
                                                    {5, 10},
                                                    {10, 10},
                                                    {10, 50},
                                                    {50, 5},
                                                    {50, 50}}};

/// Options print as LAPACK's letters.
inline std::ostream& operator<<(std::ostream& out, Op op) { return out << "op " << "NTC"[int(op)]; }
inline std::ostream& operator<<(std::ostream& out, Uplo uplo) { return out << "uplo " << "LU"[int(uplo)]; }
inline std::ostream& operator<<(std::ostream& out, Part part) { return out << "part " << "GLU"[int(part)]; }
inline std::ostream& operator<<(std::ostream& out, Diag diag) { return out << "diag " << "NU"[int(diag)]; }
inline std::ostream& operator<<(std::ostream& out, Side side) { return out << "side " << "LR"[int(side)]; }
inline std::ostream& operator<<(std::ostream& out, Direct way) { return out << "direct " << "FB"[int(way)]; }
inline std::ostream& operator<<(std::ostream& out, StoreV way) { return out << "storev " << "CR"[int(way)]; }
inline std::ostream& operator<<(std::ostream& out, Norm norm) { return out << "norm " << "M1IF"[int(norm)]; }

template <class... Values>
std::string listed(Values... values) {
  std::ostringstream out;
  ((out << values << "; "), ...);
  return out.str();
}

template <class T>
Matrix<T> copy_of(View<const T> a) {
  return a.to(Device::cpu());
}

template <class T>
double lapack_norm(Norm norm, View<const T> a) {
  return lapack::zlange(norm, converted<std::complex<double>>(a));
}

}  // namespace felsic::test
