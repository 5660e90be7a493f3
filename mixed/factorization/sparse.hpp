// The factorizations of a sparse matrix in one process.
#pragma once

#include <functional>

#include "core/backend.hpp"
#include "core/export.hpp"
#include "mixed/factorization/factorization.hpp"
#include "sparse/multifrontal/schedule.hpp"

namespace felsic::detail {

class Outline;
struct RankRequest;

/// The fronts that a multifrontal factorization by this method has. Only LDLᵀ asks whether A is Hermitian.
FELSIC_EXPORT FrontKind front_kind(Method method, bool is_hermitian = true);

/// About the bytes that `make_multifrontal` allocates.
template <class T>
double multifrontal_bytes(const AssemblyTree& tree, const Plan& plan, const WorkingPrecision& precision,
                          const Tuning& tuning);
template <class T>
FELSIC_EXPORT std::unique_ptr<Factorization<T>> make_multifrontal(Stream& stream, const AssemblyTree& tree,
                                                                  Plan plan,
                                                                  const WorkingPrecision& precision,
                                                                  const ScaledRows<T>& a);

/// LDLᵀ with delayed pivots, which needs its matrix and its stream on the host. A is Hermitian, or else
/// complex symmetric. A tree must outlive the factors, and without one they make their own.
template <class T>
std::unique_ptr<Factorization<T>> make_delayed_ldlt(Stream& stream, const AssemblyTree* tree,
                                                    const WorkingPrecision& precision, const ScaledRows<T>& a,
                                                    bool is_hermitian);

// SuiteSparse works in double precision, and needs its matrix and its stream on the host.

/// UMFPACK's LU, or KLU's in a build without the GPL modules.
template <class T>
FELSIC_EXPORT std::unique_ptr<Factorization<T>> make_suitesparse_lu(Stream& stream, const ScaledRows<T>& a);
/// SuiteSparseQR of a tall M, which is given by its transpose. It finds the rank, and solves for the least
/// norm in the scales of the stored entries. `rcond` is that of `Options`.
template <class T>
std::unique_ptr<Factorization<T>> make_suitesparse_qr(Stream& stream, const ScaledRows<T>& transpose,
                                                      std::optional<double> rcond = std::nullopt);
/// What `make_suitesparse_qr` turns to if plain QR does not suffice: the next, or for a small M without a
/// clear rank the dense kind.
template <class T>
std::unique_ptr<Factorization<T>> make_revealing_qr_by_size(Stream& stream, const ScaledRows<T>& transpose,
                                                            const Outline& outline,
                                                            const RankRequest& request);
/// Each null vector that the pivots miss costs another factorization. If there are more than `most_missed`,
/// the condition number shows it.
template <class T>
std::unique_ptr<Factorization<T>> make_sparse_revealing_qr(Stream& stream, const ScaledRows<T>& transpose,
                                                           const Outline& outline, const RankRequest& request,
                                                           Index most_missed);

template <class T>
using MakeOnHost = std::function<std::unique_ptr<Factorization<T>>(Stream& host, const ScaledRows<T>& a)>;

/// Factors that live on the host, for a system on the device of `stream`. If that is a GPU, the matrix is
/// downloaded to be factored, and every solve moves its vectors both ways.
template <class T>
FELSIC_EXPORT std::unique_ptr<Factorization<T>> make_on_host(Stream& stream, const ScaledRows<T>& a,
                                                             const MakeOnHost<T>& make);

}  // namespace felsic::detail
