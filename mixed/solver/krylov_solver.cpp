// `KrylovSolver` translates its options, and leaves the rest to `Solver`.
#include "core/require.hpp"
#include "felsic/krylov.hpp"

namespace felsic {
namespace {

template <class T>
Options as_solver_options(const KrylovOptions<T>& given) {
  detail::require(given.method == Method::automatic || info(given.method).family == Family::krylov,
                  "the method {} is not a Krylov method", name(given.method));
  Options options{.device = given.device,
                  .queue = given.queue,
                  .precision = given.precision,
                  .method = given.method,
                  .tolerance = given.tolerance,
                  .max_iterations = given.max_iterations,
                  .krylov = {.preconditioner = given.preconditioner,
                             .restart = given.restart,
                             .shadow_dimension = given.shadow_dimension,
                             .block_size = given.block_size,
                             .use_guess = given.use_guess,
                             .callback = given.callback,
                             .near_null_space = given.near_null_space,
                             .last_iterate = given.last_iterate},
                  .null_space = given.null_space};
  const Operator<T>& own = given.own_preconditioner;
  if (own.in_double || own.in_single) options.krylov.own_preconditioner = own;
  return options;
}

}  // namespace

template <DoubleScalar T>
KrylovSolver<T>::KrylovSolver(const Csr<T>& a, const KrylovOptions<T>& options)
    : solver_(as_solver_options(options), Solver<T>::Parameters::always_set) {
  detail::require(a.rows() == a.columns(), "A is {} x {}, and must be square", a.rows(), a.columns());
  refactor(a);
}

template <DoubleScalar T>
KrylovSolver<T>::KrylovSolver(Index order, Operator<T> a, const KrylovOptions<T>& options)
    : solver_(as_solver_options(options), Solver<T>::Parameters::always_set) {
  solver_.load(order, std::move(a));
}

template <DoubleScalar T>
Report KrylovSolver<T>::solve(View<const T> b, View<T> x, Op op) {
  return solver_.solve(b, x, op);
}

template class KrylovSolver<double>;
template class KrylovSolver<std::complex<double>>;

}  // namespace felsic
