#include "testing/support/lapack.hpp"

#include <cstddef>

// Declared here because LAPACKE is not part of every OpenBLAS. Arrays of numbers are `void*`, so that one
// type serves the four precisions.
extern "C" {
using Getrf = void(const int* m, const int* n, void* a, const int* lda, int* pivots, int* info);
using Getrs = void(const char* op, const int* n, const int* rhs, const void* a, const int* lda,
                   const int* pivots, void* b, const int* ldb, int* info, std::size_t op_length);
using Gesv = void(const int* n, const int* rhs, void* a, const int* lda, int* pivots, void* b, const int* ldb,
                  int* info);
Getrf sgetrf_, dgetrf_, cgetrf_, zgetrf_;
Getrs sgetrs_, dgetrs_, cgetrs_, zgetrs_;
Gesv sgesv_, dgesv_, cgesv_, zgesv_;
void dsgesv_(const int* n, const int* rhs, void* a, const int* lda, int* pivots, const void* b,
             const int* ldb, void* x, const int* ldx, void* work, void* single_work, int* iter, int* info);
void zcgesv_(const int* n, const int* rhs, void* a, const int* lda, int* pivots, const void* b,
             const int* ldb, void* x, const int* ldx, void* work, void* single_work, void* real_work,
             int* iter, int* info);
}

namespace felsic::test::lapack {
namespace {

using std::complex;

template <class T, class Routine>
Routine* pick(Routine* s, Routine* d, Routine* c, Routine* z) {
  if (std::same_as<T, float>) return s;
  if (std::same_as<T, double>) return d;
  return std::same_as<T, complex<float>> ? c : z;
}

struct Sizes {
  explicit Sizes(const detail::Shape& shape) : rows(shape.rows), columns(shape.columns), ld(shape.ld) {}
  int rows;
  int columns;
  int ld;
};

}  // namespace

template <Scalar T>
int getrf(View<T> a, View<int> pivots) {
  const auto [m, n, lda] = Sizes(a.shape());
  int info = 0;
  pick<T>(sgetrf_, dgetrf_, cgetrf_, zgetrf_)(&m, &n, a.data(), &lda, pivots.data(), &info);
  return info;
}

template <Scalar T>
void getrs(View<const T> factors, View<const int> pivots, View<T> b) {
  const auto [n, rhs, ldb] = Sizes(b.shape());
  const int lda = factors.ld();
  int info = 0;
  pick<T>(sgetrs_, dgetrs_, cgetrs_, zgetrs_)("N", &n, &rhs, factors.data(), &lda, pivots.data(), b.data(),
                                              &ldb, &info, 1);
}

template <Scalar T>
int gesv(View<T> a, View<int> pivots, View<T> b) {
  const auto [n, rhs, ldb] = Sizes(b.shape());
  const int lda = a.ld();
  int info = 0;
  pick<T>(sgesv_, dgesv_, cgesv_, zgesv_)(&n, &rhs, a.data(), &lda, pivots.data(), b.data(), &ldb, &info);
  return info;
}

template <DoubleScalar T>
int mixed_gesv(View<T> a, View<int> pivots, View<const T> b, View<T> x, void* work) {
  const auto [n, rhs, ldb] = Sizes(b.shape());
  const int lda = a.ld();
  const int ldx = x.ld();
  void* single_work = static_cast<T*>(work) + b.size();
  int iter = 0;
  int info = 0;
  if constexpr (std::same_as<T, double>) {
    dsgesv_(&n, &rhs, a.data(), &lda, pivots.data(), b.data(), &ldb, x.data(), &ldx, work, single_work, &iter,
            &info);
  } else {
    void* real_work = static_cast<complex<float>*>(single_work) + a.size() + b.size();
    zcgesv_(&n, &rhs, a.data(), &lda, pivots.data(), b.data(), &ldb, x.data(), &ldx, work, single_work,
            real_work, &iter, &info);
  }
  return iter;
}

#define FELSIC_INSTANTIATE(T)                                   \
  template int getrf(View<T>, View<int>);                       \
  template void getrs(View<const T>, View<const int>, View<T>); \
  template int gesv(View<T>, View<int>, View<T>);
FELSIC_INSTANTIATE(float)
FELSIC_INSTANTIATE(double)
FELSIC_INSTANTIATE(complex<float>)
FELSIC_INSTANTIATE(complex<double>)

template int mixed_gesv(View<double>, View<int>, View<const double>, View<double>, void*);
template int mixed_gesv(View<complex<double>>, View<int>, View<const complex<double>>, View<complex<double>>,
                        void*);

}  // namespace felsic::test::lapack
