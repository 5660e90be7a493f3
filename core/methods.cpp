#include "felsic/methods.hpp"

#include <algorithm>
#include <array>

#include "core/require.hpp"

namespace felsic {
namespace {

constexpr std::array<MethodInfo, 10> all_methods{{
    // The last two columns are needs_hermitian and needs_square.
    {Method::automatic, "auto", Family::direct, false, false},
    {Method::lu, "lu", Family::direct, false, true},
    {Method::cholesky, "cholesky", Family::direct, true, true},
    // It takes complex symmetric matrices too.
    {Method::ldlt, "ldlt", Family::direct, false, true},
    {Method::qr, "qr", Family::direct, false, false},
    {Method::cg, "cg", Family::krylov, true, true},
    {Method::minres, "minres", Family::krylov, true, true},
    {Method::bicgstab, "bicgstab", Family::krylov, false, true},
    {Method::gmres, "gmres", Family::krylov, false, true},
    {Method::idr, "idr", Family::krylov, false, true},
}};

constexpr std::array<PreconditionerInfo, 8> all_preconditioners{{
    // The last two columns are needs_matrix and is_definite.
    {Preconditioner::automatic, "auto", false, true},
    {Preconditioner::none, "none", false, true},
    {Preconditioner::jacobi, "jacobi", true, true},
    {Preconditioner::block_jacobi, "block-jacobi", true, false},
    {Preconditioner::ilu0, "ilu0", true, false},
    {Preconditioner::ic0, "ic0", true, true},
    {Preconditioner::own, "own", false, false},
    {Preconditioner::amg, "amg", true, true},
}};

template <class Info, class Choice>
const Info& row_of(std::span<const Info> table, Choice value, std::string_view kind) {
  const auto found = std::ranges::find(table, value, &Info::value);
  detail::require(found != table.end(), "there is no {} with the number {}", kind, static_cast<int>(value));
  return *found;
}

}  // namespace

std::span<const MethodInfo> methods() { return all_methods; }
std::span<const PreconditionerInfo> preconditioners() { return all_preconditioners; }

const MethodInfo& info(Method method) { return row_of(methods(), method, "method"); }
const PreconditionerInfo& info(Preconditioner preconditioner) {
  return row_of(preconditioners(), preconditioner, "preconditioner");
}

std::string_view name(Method method) { return info(method).name; }
std::string_view name(Preconditioner preconditioner) { return info(preconditioner).name; }

}  // namespace felsic
