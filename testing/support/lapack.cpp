#include "testing/support/lapack.hpp"

#include <cstddef>
#include <vector>

// Declared here because LAPACKE is not part of every OpenBLAS. Arrays of numbers are `void*`, so that one
// type serves the four precisions.
extern "C" {
using Getrf = void(const int* m, const int* n, void* a, const int* lda, int* pivots, int* info);
using Getrs = void(const char* op, const int* n, const int* rhs, const void* a, const int* lda,
                   const int* pivots, void* b, const int* ldb, int* info, std::size_t op_length);
using Gesv = void(const int* n, const int* rhs, void* a, const int* lda, int* pivots, void* b, const int* ldb,
                  int* info);
using Potrf = void(const char* uplo, const int* n, void* a, const int* lda, int* info, std::size_t);
using Sytrf = void(const char* uplo, const int* n, void* a, const int* lda, int* pivots, void* work,
                   const int* lwork, int* info, std::size_t);
using Geqrf = void(const int* m, const int* n, void* a, const int* lda, void* tau, void* work,
                   const int* lwork, int* info);
using Geqp3 = void(const int* m, const int* n, void* a, const int* lda, int* jpvt, void* tau, void* work,
                   const int* lwork, int* info);
using ComplexGeqp3 = void(const int* m, const int* n, void* a, const int* lda, int* jpvt, void* tau,
                          void* work, const int* lwork, void* real_work, int* info);
using Unmqr = void(const char* side, const char* op, const int* m, const int* n, const int* k, const void* a,
                   const int* lda, const void* tau, void* c, const int* ldc, void* work, const int* lwork,
                   int* info, std::size_t, std::size_t);
using Ungqr = void(const int* m, const int* n, const int* k, void* a, const int* lda, const void* tau,
                   void* work, const int* lwork, int* info);
using Gels = void(const char* op, const int* m, const int* n, const int* rhs, void* a, const int* lda,
                  void* b, const int* ldb, void* work, const int* lwork, int* info, std::size_t);
using Larfg = void(const int* n, void* alpha, void* x, const int* step, void* tau);
using Larft = void(const char* direct, const char* storev, const int* n, const int* k, const void* v,
                   const int* ldv, const void* tau, void* t, const int* ldt, std::size_t, std::size_t);
using Larfb = void(const char* side, const char* op, const char* direct, const char* storev, const int* m,
                   const int* n, const int* k, const void* v, const int* ldv, const void* t, const int* ldt,
                   void* c, const int* ldc, void* work, const int* ldwork, std::size_t, std::size_t,
                   std::size_t, std::size_t);
using Lascl = void(const char* part, const int* below, const int* above, const void* from, const void* to,
                   const int* m, const int* n, void* a, const int* lda, int* info, std::size_t);
using Lag2 = void(const int* m, const int* n, const void* from, const int* ld_from, void* to,
                  const int* ld_to, int* info);
Getrf sgetrf_, dgetrf_, cgetrf_, zgetrf_;
Getrs sgetrs_, dgetrs_, cgetrs_, zgetrs_;
Gesv sgesv_, dgesv_, cgesv_, zgesv_;
Potrf spotrf_, dpotrf_, cpotrf_, zpotrf_;
Sytrf ssytrf_, dsytrf_, csytrf_, zsytrf_, chetrf_, zhetrf_;
Getrs ssytrs_, dsytrs_, csytrs_, zsytrs_, chetrs_, zhetrs_;
Geqrf sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_;
Geqp3 sgeqp3_, dgeqp3_;
ComplexGeqp3 cgeqp3_, zgeqp3_;
Unmqr sormqr_, dormqr_, cunmqr_, zunmqr_;
Ungqr sorgqr_, dorgqr_, cungqr_, zungqr_;
Gels sgels_, dgels_, cgels_, zgels_;
Larfg slarfg_, dlarfg_, clarfg_, zlarfg_;
Larft slarft_, dlarft_, clarft_, zlarft_;
Larfb slarfb_, dlarfb_, clarfb_, zlarfb_;
Lascl slascl_, dlascl_, clascl_, zlascl_;
Lag2 slag2d_, dlag2s_, clag2z_, zlag2c_;
double zlange_(const char* norm, const int* m, const int* n, const void* a, const int* lda, double* work,
               std::size_t);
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

/// `letters` is in the order of the enumeration.
template <class Option>
const char* letter(Option option, const char* letters) {
  return letters + static_cast<int>(option);
}

template <class T>
const char* op_letter(Op op) {
  return letter(op, std::floating_point<T> ? "NTT" : "NTC");
}

/// Calls `routine(work, lwork, info)` to ask for the size of the workspace, and again with it. Returns
/// `info`.
template <class T, class Routine>
int with_workspace(const Routine& routine) {
  T wanted{};
  int size = -1;
  int info = 0;
  routine(&wanted, &size, &info);
  size = static_cast<int>(std::real(wanted)) + 1;
  routine(Matrix<T>::uninitialized(size, 1).data(), &size, &info);
  return info;
}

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

template <Scalar T>
int potrf(Uplo uplo, View<T> a) {
  const Sizes size(a.shape());
  int info = 0;
  pick<T>(spotrf_, dpotrf_, cpotrf_, zpotrf_)(letter(uplo, "LU"), &size.rows, a.data(), &size.ld, &info, 1);
  return info;
}

template <Scalar T>
int sytrf(bool is_hermitian, Uplo uplo, View<T> a, View<int> pivots) {
  const Sizes size(a.shape());
  const auto routine =
      pick<T>(ssytrf_, dsytrf_, is_hermitian ? chetrf_ : csytrf_, is_hermitian ? zhetrf_ : zsytrf_);
  return with_workspace<T>([&](auto... work) {
    routine(letter(uplo, "LU"), &size.rows, a.data(), &size.ld, pivots.data(), work..., 1);
  });
}

template <Scalar T>
void sytrs(bool is_hermitian, Uplo uplo, View<const T> factors, View<const int> pivots, View<T> b) {
  const auto [n, rhs, ldb] = Sizes(b.shape());
  const int lda = factors.ld();
  int info = 0;
  const auto routine =
      pick<T>(ssytrs_, dsytrs_, is_hermitian ? chetrs_ : csytrs_, is_hermitian ? zhetrs_ : zsytrs_);
  routine(letter(uplo, "LU"), &n, &rhs, factors.data(), &lda, pivots.data(), b.data(), &ldb, &info, 1);
}

template <Scalar T>
void geqrf(View<T> a, View<T> tau) {
  const Sizes size(a.shape());
  with_workspace<T>([&](auto... work) {
    pick<T>(sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_)(&size.rows, &size.columns, a.data(), &size.ld, tau.data(),
                                                work...);
  });
}

template <Scalar T>
void geqp3(View<T> a, View<int> jpvt, View<T> tau) {
  const Sizes size(a.shape());
  const Vector<T> real_work(a.columns());
  with_workspace<T>([&](T* work, const int* lwork, int* info) {
    const auto call = [&](auto* routine, auto... last) {
      routine(&size.rows, &size.columns, a.data(), &size.ld, jpvt.data(), tau.data(), work, lwork, last...);
    };
    if constexpr (std::floating_point<T>)
      call(DoubleScalar<T> ? dgeqp3_ : sgeqp3_, info);
    else
      call(DoubleScalar<T> ? zgeqp3_ : cgeqp3_, real_work.data(), info);
  });
}

template <Scalar T>
void unmqr(Side side, Op op, View<const T> a, View<const T> tau, View<T> c) {
  const Sizes size(c.shape());
  const int k = tau.rows();
  const int lda = a.ld();
  with_workspace<T>([&](auto... work) {
    pick<T>(sormqr_, dormqr_, cunmqr_, zunmqr_)(letter(side, "LR"), op_letter<T>(op), &size.rows,
                                                &size.columns, &k, a.data(), &lda, tau.data(), c.data(),
                                                &size.ld, work..., 1, 1);
  });
}

template <Scalar T>
void ungqr(View<T> a, View<const T> tau) {
  const Sizes size(a.shape());
  const int k = tau.rows();
  with_workspace<T>([&](auto... work) {
    pick<T>(sorgqr_, dorgqr_, cungqr_, zungqr_)(&size.rows, &size.columns, &k, a.data(), &size.ld, tau.data(),
                                                work...);
  });
}

template <Scalar T>
int gels(Op op, View<T> a, View<T> b) {
  const Sizes size(a.shape());
  const Sizes rhs(b.shape());
  return with_workspace<T>([&](auto... work) {
    pick<T>(sgels_, dgels_, cgels_, zgels_)(op_letter<T>(op), &size.rows, &size.columns, &rhs.columns,
                                            a.data(), &size.ld, b.data(), &rhs.ld, work..., 1);
  });
}

template <Scalar T>
T larfg(View<T> column) {
  const int n = column.rows();
  const int step = 1;
  T tau{};
  pick<T>(slarfg_, dlarfg_, clarfg_, zlarfg_)(&n, column.data(), column.data() + 1, &step, &tau);
  return tau;
}

template <Scalar T>
void larft(Direct direct, StoreV storev, View<const T> v, View<const T> tau, View<T> t) {
  const Sizes size(t.shape());
  const int n = storev == StoreV::columnwise ? v.rows() : v.columns();
  const int ldv = v.ld();
  pick<T>(slarft_, dlarft_, clarft_, zlarft_)(letter(direct, "FB"), letter(storev, "CR"), &n, &size.rows,
                                              v.data(), &ldv, tau.data(), t.data(), &size.ld, 1, 1);
}

template <Scalar T>
void larfb(Side side, Op op, Direct direct, StoreV storev, View<const T> v, View<const T> t, View<T> c) {
  const auto [m, n, ldc] = Sizes(c.shape());
  const Sizes size(t.shape());
  const Matrix<T> work(side == Side::left ? n : m, size.rows);
  const int ldv = v.ld();
  const int ldwork = work.ld();
  pick<T>(slarfb_, dlarfb_, clarfb_, zlarfb_)(
      letter(side, "LR"), op_letter<T>(op), letter(direct, "FB"), letter(storev, "CR"), &m, &n, &size.rows,
      v.data(), &ldv, t.data(), &size.ld, c.data(), &ldc, work.data(), &ldwork, 1, 1, 1, 1);
}

template <Scalar T>
void lascl(Part part, RealOf<T> from, RealOf<T> to, View<T> a) {
  const auto [m, n, lda] = Sizes(a.shape());
  const int no_band = 0;
  int info = 0;
  pick<T>(slascl_, dlascl_, clascl_, zlascl_)(letter(part, "GLU"), &no_band, &no_band, &from, &to, &m, &n,
                                              a.data(), &lda, &info, 1);
}

double zlange(Norm norm, View<const complex<double>> a) {
  const auto [m, n, lda] = Sizes(a.shape());
  std::vector<double> work(m);
  return zlange_(letter(norm, "M1IF"), &m, &n, a.data(), &lda, work.data(), 1);
}

template <Scalar From, Scalar To>
int convert(View<const From> from, View<To> to) {
  const auto [m, n, ld_from] = Sizes(from.shape());
  const int ld_to = to.ld();
  int info = 0;
  pick<From>(slag2d_, dlag2s_, clag2z_, zlag2c_)(&m, &n, from.data(), &ld_from, to.data(), &ld_to, &info);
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

#define FELSIC_INSTANTIATE(T)                                                           \
  template int getrf(View<T>, View<int>);                                               \
  template void getrs(View<const T>, View<const int>, View<T>);                         \
  template int gesv(View<T>, View<int>, View<T>);                                       \
  template int potrf(Uplo, View<T>);                                                    \
  template int sytrf(bool, Uplo, View<T>, View<int>);                                   \
  template void sytrs(bool, Uplo, View<const T>, View<const int>, View<T>);             \
  template void geqrf(View<T>, View<T>);                                                \
  template void geqp3(View<T>, View<int>, View<T>);                                     \
  template void unmqr(Side, Op, View<const T>, View<const T>, View<T>);                 \
  template void ungqr(View<T>, View<const T>);                                          \
  template int gels(Op, View<T>, View<T>);                                              \
  template T larfg(View<T>);                                                            \
  template void larft(Direct, StoreV, View<const T>, View<const T>, View<T>);           \
  template void larfb(Side, Op, Direct, StoreV, View<const T>, View<const T>, View<T>); \
  template void lascl(Part, RealOf<T>, RealOf<T>, View<T>);
FELSIC_INSTANTIATE(float)
FELSIC_INSTANTIATE(double)
FELSIC_INSTANTIATE(complex<float>)
FELSIC_INSTANTIATE(complex<double>)

template int convert(View<const double>, View<float>);
template int convert(View<const float>, View<double>);
template int convert(View<const complex<double>>, View<complex<float>>);
template int convert(View<const complex<float>>, View<complex<double>>);

template int mixed_gesv(View<double>, View<int>, View<const double>, View<double>, void*);
template int mixed_gesv(View<complex<double>>, View<int>, View<const complex<double>>, View<complex<double>>,
                        void*);

}  // namespace felsic::test::lapack
