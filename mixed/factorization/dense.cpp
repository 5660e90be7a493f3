#include "mixed/factorization/dense.hpp"

#include "felsic/error.hpp"

namespace felsic::detail {

template <class T>
std::unique_ptr<Factorization<T>> make_dense_factorization(Stream& stream, const Attempt& attempt,
                                                           const ScaledMatrix<T>& a, Foresight foresight,
                                                           const bool* is_hermitian) {
  // There is no default, so that the compiler points here when a method is added.
  switch (attempt.method) {
    case Method::lu: return make_dense_lu(stream, attempt.precision, a, foresight);
    case Method::cholesky: return make_dense_cholesky(stream, attempt.precision, a, foresight);
    case Method::ldlt: return make_dense_ldlt(stream, attempt.precision, a, is_hermitian);
    case Method::qr: return make_dense_qr(stream, attempt.precision, a);
    case Method::automatic:
    case Method::cg:
    case Method::minres:
    case Method::bicgstab:
    case Method::gmres:
    case Method::idr: break;
  }
  throw Error(ErrorCode::invalid_argument,
              text("the method {} is no dense factorization", name(attempt.method)));
}

#define FELSIC_INSTANTIATE(T) template decltype(make_dense_factorization<T>) make_dense_factorization<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
