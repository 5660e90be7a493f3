#include "mixed/solver/krylov_driver.hpp"

#include "core/require.hpp"
#include "core/stopwatch.hpp"
#include "mixed/solver/option_checks.hpp"
#include "sparse/formats/assembly.hpp"
#include "sparse/precond/amg/multigrid.hpp"

namespace felsic::detail {
namespace {

template <class T>
Operator<T> own_preconditioner(const IterationOptions& options) {
  const auto* own = std::get_if<Operator<T>>(&options.own_preconditioner);
  require(own != nullptr || !has_own_preconditioner(options), "own_preconditioner is {}, and A is {}",
          is_complex<T> ? "real" : "complex", is_complex<T> ? "complex" : "real");
  return own != nullptr ? *own : Operator<T>{};
}

/// `KrylovOptions` holds the defaults.
template <class T>
KrylovOptions<T> with_defaults(const Options& given) {
  KrylovOptions<T> options{.method = given.method,
                           .own_preconditioner = own_preconditioner<T>(given.krylov),
                           .max_iterations = given.max_iterations,
                           .use_guess = given.krylov.use_guess,
                           .callback = given.krylov.callback,
                           .last_iterate = given.krylov.last_iterate};
  if (const auto* null_space = std::get_if<View<const T>>(&given.null_space))
    options.null_space = *null_space;
  options.near_null_space = given.krylov.near_null_space;
  options.tolerance = given.tolerance.value_or(options.tolerance);
  options.restart = given.krylov.restart.value_or(options.restart);
  options.shadow_dimension = given.krylov.shadow_dimension.value_or(options.shadow_dimension);
  options.block_size = given.krylov.block_size.value_or(options.block_size);
  return options;
}

template <class T>
bool borrows_arrays(const Csr<T>& a) {
  return a.offsets().is_borrowed() || a.indices().is_borrowed() || a.values().is_borrowed();
}

}  // namespace

template <DoubleScalar T>
bool has_single_functions(const Operator<T>& a, const IterationOptions& options) {
  const auto lacks_single = [](const Operator<T>& own) { return own.in_double && !own.in_single; };
  return !lacks_single(a) && !lacks_single(own_preconditioner<T>(options));
}

template <DoubleScalar T>
KrylovDriver<T>::KrylovDriver(const Queue& queue, const Options& options)
    : queue_(queue), options_(options), solver_(queue, with_defaults<T>(options), options.best_if_singular) {}

template <DoubleScalar T>
double KrylovDriver<T>::load(const Csr<T>& a, Hold hold, const WorkingPrecision& precision) {
  const Stopwatch watch;
  Stream& stream = queue_.stream();
  // A matrix that owns its arrays never changes, so sharing them is as good as a copy.
  const bool shares = a.memory_location() == queue_.device() && (hold == Hold::borrow || !borrows_arrays(a));
  // The copy is made outside the queue, in which the caller may still be writing A.
  if (!shares) stream.synchronize();
  const Csr<T> held = shares ? a : a.to(queue_.device());
  const int largest_exponent = finite_exponent(stream, held);
  std::optional<bool> known;
  const auto is_hermitian = [&] {
    return known ? *known : known.emplace(!find_asymmetry(stream, rows_of(held)));
  };
  MultigridOutlook outlook;
  const KrylovMethod chosen = resolve_krylov_method(options_, MatrixForm::sparse, is_hermitian, [&] {
    if (held.entries() >= stream.backend().tuning.multigrid_from_entries)
      outlook = multigrid_outlook(stream, rows_of(held));
    if (outlook.hub_share > stream.backend().tuning.preconditioner_hub_share) return false;
    return outlook.is_balanced && (outlook.is_dominant || is_hermitian());
  });
  const double seconds = watch.seconds();
  const bool is_open =
      !has_own_preconditioner(options_.krylov) &&
      options_.krylov.preconditioner.value_or(Preconditioner::automatic) == Preconditioner::automatic;
  // Strong convection gets ILU(0) first, which is nearly exact unless the flow circulates.
  solver_.load(held, largest_exponent,
               {chosen.method, chosen.preconditioner, precision, is_open, outlook.is_balanced});
  return seconds;
}

template <DoubleScalar T>
double KrylovDriver<T>::load(Index order, Operator<T> a, const WorkingPrecision& precision) {
  const KrylovMethod chosen = resolve_krylov_method(options_, MatrixForm::function, nullptr);
  solver_.load(order, std::move(a), {chosen.method, chosen.preconditioner, precision});
  return 0;
}

template bool has_single_functions(const Operator<double>&, const IterationOptions&);
template bool has_single_functions(const Operator<std::complex<double>>&, const IterationOptions&);
template class KrylovDriver<double>;
template class KrylovDriver<std::complex<double>>;

}  // namespace felsic::detail
