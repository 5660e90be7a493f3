#include "sparse/precond/factory.hpp"

#include "sparse/precond/block_jacobi.hpp"
#include "sparse/precond/incomplete_cholesky.hpp"
#include "sparse/precond/incomplete_lu.hpp"
#include "sparse/precond/jacobi.hpp"
#include "sparse/precond/own.hpp"

namespace felsic::detail {

template <class T>
std::unique_ptr<ApproximateInverse<T>> make_preconditioner(Preconditioner kind,
                                                           const PreconditionerSettings<T>& settings) {
  switch (kind) {
    case Preconditioner::none: return nullptr;
    case Preconditioner::jacobi: return std::make_unique<PointJacobi<T>>(settings.wants_definite);
    case Preconditioner::block_jacobi: return std::make_unique<BlockJacobi<T>>(settings.block_size);
    case Preconditioner::ilu0: return std::make_unique<IncompleteLu<T>>();
    case Preconditioner::ic0: return std::make_unique<IncompleteCholesky<T>>();
    case Preconditioner::own: return std::make_unique<OwnPreconditioner<T>>(settings.own);
    case Preconditioner::amg:
      if constexpr (std::is_same_v<T, Double<T>>) return make_multigrid(settings.multigrid);
      break;
    case Preconditioner::automatic: break;
  }
  throw Error(ErrorCode::invalid_argument, text("the preconditioner {} cannot be set up", name(kind)));
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define FELSIC_INSTANTIATE(T)                                                         \
  template std::unique_ptr<ApproximateInverse<T>> make_preconditioner(Preconditioner, \
                                                                      const PreconditionerSettings<T>&);
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace felsic::detail
