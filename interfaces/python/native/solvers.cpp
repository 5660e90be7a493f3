// The direct and the Krylov solvers. Each call works without the GIL.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <chrono>

#include "felsic/krylov.hpp"
#include "interfaces/python/native/arrays.hpp"

namespace felsic::python {
namespace {

using Matrices = std::variant<SparseArrays, Readable>;
using Complex = std::complex<double>;

/// Sets `field` if the package gave the option. It gives an enumeration as its number.
template <class Field>
void take(const nb::dict& options, const char* key, Field& field) {
  if (!options.contains(key)) return;
  if constexpr (std::is_enum_v<Field>)
    field = static_cast<Field>(nb::cast<int>(options[key]));
  else
    field = nb::cast<Field>(options[key]);
}

template <class AnyOptions>
AnyOptions shared_options(const nb::dict& given) {
  AnyOptions options;
  if (given.contains("device")) options.device = device_numbered(nb::cast<int>(given["device"]));
  take(given, "precision", options.precision);
  take(given, "method", options.method);
  take(given, "tolerance", options.tolerance);
  take(given, "max_iterations", options.max_iterations);
  return options;
}

nb::dict as_dict(const Report& report) {
  const auto unless_empty = [](const std::string& text) {
    return text.empty() ? nb::none() : nb::cast(text);
  };
  const auto named = [](const auto& value) { return value ? nb::cast(name(*value)) : nb::none(); };
  nb::dict all;
  all["status"] = name(report.status);
  all["reason"] = unless_empty(report.reason);
  all["method"] = name(report.method);
  all["storage"] = name(report.storage);
  all["device"] = report.device.is_gpu() ? "gpu" : "cpu";
  all["device_reason"] = unless_empty(report.device_reason);
  all["factor_precision"] = name(report.factor_precision);
  all["fallback"] = unless_empty(report.fallback);
  all["iterations"] = report.iterations;
  all["history"] = report.history;
  all["gmres_iterations"] = report.gmres_iterations;
  all["backward_error"] = report.backward_error;
  all["relative_residual"] = report.relative_residual;
  all["forward_error_bound"] = report.forward_error_bound;
  all["ill_conditioned"] = report.ill_conditioned;
  all["ending"] = named(report.ending);
  all["preconditioner"] = named(report.preconditioner);
  all["remedy"] = unless_empty(report.remedy);
  all["engine"] = report.engine;
  all["ordering"] = unless_empty(report.ordering);
  all["factor_entries"] = report.factor_entries;
  all["reanalysis"] = unless_empty(report.reanalysis);
  all["seconds"] = nb::make_tuple(report.seconds.analyse, report.seconds.factor, report.seconds.refine);
  return all;
}

template <class Work>
auto unlocked(const Work& work) {
  const WithoutGil release;
  return work();
}

/// Calls `work` with the sparse matrix or the view. With `by_rows` the array is the transpose.
template <class T, class Work>
void with_matrix(const Matrices& a, bool by_rows, const Work& work) {
  const WithoutGil release;
  if (const auto* sparse = std::get_if<SparseArrays>(&a)) return work(sparse->as<T>());
  const View<const T> view = view_of<const T>(std::get<Readable>(a));
  by_rows ? work(ByRows<T>(view)) : work(view);
}

/// It borrows a dense A, which the package keeps alive.
template <class T>
void bind_direct(nb::module_& module, const char* name) {
  const auto make = [](Solver<T>* place, const Matrices& a, bool by_rows, const nb::dict& given) {
    auto options = shared_options<Options>(given);
    take(given, "accuracy", options.accuracy);
    take(given, "expected_rhs", options.expected_rhs);
    with_matrix<T>(a, by_rows, [&](const auto& matrix) { new (place) Solver<T>(matrix, options); });
  };
  const auto refactor = [](Solver<T>& solver, const Matrices& a, bool by_rows) {
    with_matrix<T>(a, by_rows, [&](const auto& matrix) { solver.refactor(matrix); });
  };
  const auto solve = [](Solver<T>& solver, const Readable& b, const Writable& x, int op) {
    return as_dict(
        unlocked([&] { return solver.solve(view_of<const T>(b), view_of<T>(x), static_cast<Op>(op)); }));
  };
  nb::class_<Solver<T>>(module, name).def("__init__", make).def("refactor", refactor).def("solve", solve);
}

/// What an iteration calls in Python. They are given to each solve, so that the solver holds no reference
/// that the garbage collector cannot see.
struct Callables {
  nb::handle matrix;
  nb::handle preconditioner;
  nb::handle callback;
};

template <class T>
class Iteration {
 public:
  /// `a` is a sparse matrix, or the order of an operator.
  Iteration(std::variant<SparseArrays, Index> a, const nb::dict& given) : a_(std::move(a)) {
    auto options = shared_options<KrylovOptions<T>>(given);
    take(given, "preconditioner", options.preconditioner);
    take(given, "restart", options.restart);
    take(given, "shadow_dimension", options.shadow_dimension);
    take(given, "block_size", options.block_size);
    options.use_guess = true;
    options.callback = [this](Index iteration, double residual) { return go_on(iteration, residual); };
    if (options.preconditioner == Preconditioner::own)
      options.own_preconditioner = calling(callables_.preconditioner);
    const WithoutGil release;
    if (const auto* sparse = std::get_if<SparseArrays>(&a_))
      solver_ = std::make_unique<KrylovSolver<T>>(sparse->as<T>(), options);
    else
      solver_ = std::make_unique<KrylovSolver<T>>(std::get<Index>(a_), calling(callables_.matrix), options);
  }
  Iteration(const Iteration&) = delete;
  Iteration& operator=(const Iteration&) = delete;
  ~Iteration() = default;

  /// X holds the first guess.
  nb::dict solve(const Readable& b, const Writable& x, nb::handle matrix, nb::handle preconditioner,
                 nb::handle callback) {
    callables_ = {matrix, preconditioner, callback};
    return as_dict(unlocked([&] { return solver_->solve(view_of<const T>(b), view_of<T>(x)); }));
  }

 private:
  using Clock = std::chrono::steady_clock;

  /// Of a function from a NumPy vector to another, which it may keep.
  static Operator<T> calling(const nb::handle& function) {
    const auto apply = [&function](const Queue& queue, View<const T> from, View<T> to) {
      const WithGil acquire;
      const nb::object vector =
          nb::module_::import_("numpy").attr("empty")(from.rows(), std::floating_point<T> ? "d" : "D");
      copy(queue, from, view_of<T>(nb::cast<Writable>(vector)));
      const auto image = nb::cast<Readable>(sleeping_at_exit([&] { return function(vector); }));
      copy(queue, view_of<const T>(image), to);
    };
    return {.in_double = apply};
  }

  bool go_on(Index iteration, double residual) {
    // Taking the GIL from a busy thread costs milliseconds.
    constexpr std::chrono::milliseconds between_looks(50);
    if (callables_.callback.is_none() && Clock::now() - last_look_ < between_looks) return true;
    const WithGil acquire;
    last_look_ = Clock::now();
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    return callables_.callback.is_none() ||
           nb::cast<bool>(sleeping_at_exit([&] { return callables_.callback(iteration, residual); }));
  }

  std::variant<SparseArrays, Index> a_;
  Callables callables_;
  Clock::time_point last_look_;
  std::unique_ptr<KrylovSolver<T>> solver_;
};

template <class T>
void bind_krylov(nb::module_& module, const char* name) {
  nb::class_<Iteration<T>>(module, name)
      .def(nb::init<std::variant<SparseArrays, Index>, const nb::dict&>())
      .def("solve", &Iteration<T>::solve, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
           nb::arg().none());
}

}  // namespace

void bind_solvers(nb::module_& module) {
  bind_direct<double>(module, "RealDirect");
  bind_direct<Complex>(module, "ComplexDirect");
  bind_krylov<double>(module, "RealKrylov");
  bind_krylov<Complex>(module, "ComplexKrylov");
}

}  // namespace felsic::python
