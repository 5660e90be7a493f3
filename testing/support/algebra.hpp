// Plain matrix arithmetic on the CPU, for writing down what a routine should give.
#pragma once

#include <cmath>
#include <complex>

#include "felsic/matrix.hpp"
#include "felsic/types.hpp"

namespace felsic::test {

/// |z|, without the cost of `hypot` where the squares are safe.
template <Scalar T>
inline double modulus(T z) {
  if constexpr (std::floating_point<T>) {
    return std::abs(z);
  } else {
    const double re = z.real();
    const double im = z.imag();
    const double square = re * re + im * im;
    return (square > 1e-290 && square < 1e290) || z == T{} ? std::sqrt(square) : std::hypot(re, im);
  }
}

/// re + i im, or just re if T is real.
template <Scalar T>
T number(double re, [[maybe_unused]] double im) {
  if constexpr (std::floating_point<T>) {
    return static_cast<T>(re);
  } else {
    return T(re, im);
  }
}

template <Scalar T>
Matrix<T> identity(Index n);

/// For elements that must be neither read nor written. These NaNs are signalling, so that they spoil a result
/// if they are read, and change their bits if they are updated.
template <Scalar T>
Matrix<T> poison(Index rows, Index columns);

/// op(A).
template <Scalar T>
Matrix<T> applied(Op op, View<const T> a);

/// alpha A + beta B.
template <Scalar T>
Matrix<T> combined(Value<T> alpha, View<const T> a, Value<T> beta, View<const T> b);

/// `inside` in the part, and `outside` elsewhere.
template <Scalar T>
Matrix<T> merged(Part part, View<const T> inside, View<const T> outside);

/// A triangle of A, with zeros beside it and perhaps ones on its diagonal.
template <Scalar T>
Matrix<T> triangle(Uplo uplo, View<const T> a, Diag diag = Diag::non_unit);

/// A triangle of A, with poison where a routine must not look.
template <Scalar T>
Matrix<T> stored_triangle(Uplo uplo, View<const T> a, Diag diag = Diag::non_unit);

/// The Hermitian matrix with this triangle of A, less its diagonal's imaginary parts.
template <Scalar T>
Matrix<T> hermitian(Uplo uplo, View<const T> a);

/// `stored_triangle`, with imaginary parts on the diagonal, which a routine must ignore.
template <Scalar T>
Matrix<T> stored_hermitian(Uplo uplo, View<const T> a);

}  // namespace felsic::test
