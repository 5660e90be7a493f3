#include "testing/support/algebra.hpp"

#include <limits>

namespace felsic::test {
namespace {

template <class T, class Element>
Matrix<T> tabulated(Index rows, Index columns, const Element& element) {
  auto result = Matrix<T>::uninitialized(rows, columns);
  for (Index j = 0; j < columns; ++j) {
    for (Index i = 0; i < rows; ++i) result(i, j) = element(i, j);
  }
  return result;
}

bool holds(Part part, Index i, Index j) {
  return part == Part::whole || (part == Part::lower ? i >= j : i <= j);
}

template <class T>
T conjugate(T z) {
  return number<T>(std::real(z), -std::imag(z));
}

template <class T>
T signalling_nan() {
  constexpr auto nan = std::numeric_limits<RealOf<T>>::signaling_NaN();
  if constexpr (std::floating_point<T>) {
    return nan;
  } else {
    return {nan, nan};
  }
}

template <class T>
Matrix<T> filled_triangle(Uplo uplo, View<const T> a, Diag diag, T unit, T elsewhere) {
  return tabulated<T>(a.rows(), a.columns(), [&](Index i, Index j) {
    if (i == j && diag == Diag::unit) return unit;
    return holds(part_of(uplo), i, j) ? a(i, j) : elsewhere;
  });
}

}  // namespace

template <Scalar T>
Matrix<T> identity(Index n) {
  return tabulated<T>(n, n, [](Index i, Index j) { return T(i == j); });
}

template <Scalar T>
Matrix<T> poison(Index rows, Index columns) {
  return tabulated<T>(rows, columns, [](Index, Index) { return signalling_nan<T>(); });
}

template <Scalar T>
Matrix<T> applied(Op op, View<const T> a) {
  if (op == Op::none) return a.to(Device::cpu());
  return tabulated<T>(a.columns(), a.rows(),
                      [&](Index i, Index j) { return op == Op::adjoint ? conjugate(a(j, i)) : a(j, i); });
}

template <Scalar T>
Matrix<T> combined(Value<T> alpha, View<const T> a, Value<T> beta, View<const T> b) {
  return tabulated<T>(a.rows(), a.columns(),
                      [&](Index i, Index j) { return alpha * a(i, j) + beta * b(i, j); });
}

template <Scalar T>
Matrix<T> merged(Part part, View<const T> inside, View<const T> outside) {
  return tabulated<T>(inside.rows(), inside.columns(),
                      [&](Index i, Index j) { return holds(part, i, j) ? inside(i, j) : outside(i, j); });
}

template <Scalar T>
Matrix<T> triangle(Uplo uplo, View<const T> a, Diag diag) {
  return filled_triangle<T>(uplo, a, diag, 1, 0);
}

template <Scalar T>
Matrix<T> stored_triangle(Uplo uplo, View<const T> a, Diag diag) {
  return filled_triangle<T>(uplo, a, diag, signalling_nan<T>(), signalling_nan<T>());
}

template <Scalar T>
Matrix<T> hermitian(Uplo uplo, View<const T> a) {
  return tabulated<T>(a.rows(), a.columns(), [&](Index i, Index j) {
    if (i == j) return T(std::real(a(i, j)));
    return holds(part_of(uplo), i, j) ? a(i, j) : conjugate(a(j, i));
  });
}

template <Scalar T>
Matrix<T> stored_hermitian(Uplo uplo, View<const T> a) {
  Matrix<T> result = stored_triangle(uplo, a);
  for (Index k = 0; k < a.rows(); ++k) result(k, k) = number<T>(std::real(a(k, k)), 7);
  return result;
}

#define FELSIC_INSTANTIATE(T)                                      \
  template Matrix<T> identity(Index);                              \
  template Matrix<T> poison(Index, Index);                         \
  template Matrix<T> applied(Op, View<const T>);                   \
  template Matrix<T> combined(T, View<const T>, T, View<const T>); \
  template Matrix<T> merged(Part, View<const T>, View<const T>);   \
  template Matrix<T> triangle(Uplo, View<const T>, Diag);          \
  template Matrix<T> stored_triangle(Uplo, View<const T>, Diag);   \
  template Matrix<T> hermitian(Uplo, View<const T>);               \
  template Matrix<T> stored_hermitian(Uplo, View<const T>);
FELSIC_INSTANTIATE(float)
FELSIC_INSTANTIATE(double)
FELSIC_INSTANTIATE(std::complex<float>)
FELSIC_INSTANTIATE(std::complex<double>)

}  // namespace felsic::test
