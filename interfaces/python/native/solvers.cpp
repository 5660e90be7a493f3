// `Solver` and its options. The solver's own calls work without the GIL.
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "felsic/solve.hpp"
#include "interfaces/names.hpp"
#include "interfaces/python/native/arrays.hpp"
#include "interfaces/python/native/choices.hpp"

namespace felsic::python {
namespace {

/// A sparse matrix, a dense one, or the order of an operator.
using AnyMatrix = std::variant<SparseArrays, Readable, Index>;

FactorChoice factors_named(nb::handle name) {
  static const names::Table<FactorChoice> table{{"double", FactorChoice::double_precision},
                                                {"present", FactorChoice::present}};
  return value_named(table, "factors", name);
}

/// The dictionary that `_options.translated` makes. It has few keys or none, so that searching them all is
/// faster than making a Python string for each key that it might have.
class Settings {
 public:
  explicit Settings(const nb::dict& given) {
    for (const auto& [key, value] : given) items_.push_back({nb::cast<std::string_view>(key), value});
  }

  /// A null handle if there is no such key.
  nb::handle operator[](std::string_view key) const {
    const auto found = std::ranges::find(items_, key, &names::Named<nb::handle>::name);
    return found == items_.end() ? nb::handle() : found->value;
  }
  [[nodiscard]] bool contains(std::string_view key) const { return (*this)[key].is_valid(); }

 private:
  names::Table<nb::handle> items_;
};

/// The Python functions that an iteration calls, any of which may be None. The package gives them to each
/// solve, so that the solver holds no reference that the garbage collector cannot see.
struct Callables {
  nb::handle matrix;
  nb::handle matrix_adjoint;
  nb::handle preconditioner;
  nb::handle preconditioner_adjoint;
  nb::handle callback;
};

/// Calls whichever `_products.Product` is in `slot` at the time. It may keep its vector, so it gets a copy,
/// in an array of its own library and device. Between arrays on the solver's GPU no copy reaches the host.
template <class T>
auto calling(const nb::handle& slot) {
  return [&slot](const Queue& queue, View<const T> from, View<T> to) {
    const WithGil acquire;
    const auto [vector, exported] = nb::cast<std::pair<nb::object, Writable>>(
        sleeping_at_exit([&] { return slot.attr("room")(from.rows(), std::floating_point<T> ? "d" : "D"); }));
    copy(queue, from, view_of<T>(exported));
    const auto image = nb::cast<Readable>(sleeping_at_exit([&] { return slot(vector); }));
    copy(queue, view_of<const T>(image), to);
  };
}

/// The library's side of the Python functions in `callables`.
class Hooks {
 public:
  Callables callables;
  /// The `_progress.Watcher` of the present call, or None if nothing is to watch it.
  nb::handle watcher;

  template <class T>
  [[nodiscard]] Operator<T> matrix() const {
    return {.in_double = calling<T>(callables.matrix),
            .adjoint_in_double = calling<T>(callables.matrix_adjoint)};
  }

  template <class T>
  [[nodiscard]] Operator<T> preconditioner() const {
    return {.in_double = calling<T>(callables.preconditioner),
            .adjoint_in_double = calling<T>(callables.preconditioner_adjoint)};
  }

  /// Runs Python's signal handlers, so that Ctrl-C stops the iteration, and then the caller's callback.
  [[nodiscard]] bool after_iteration(Index iteration, double residual) const {
    if (callables.callback.is_none()) return true;
    const WithGil acquire;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    return nb::cast<bool>(sleeping_at_exit([&] { return callables.callback(iteration, residual); }));
  }

  /// Runs Python's signal handlers, so that Ctrl-C stops the call, and then the watcher.
  [[nodiscard]] bool on_progress(Activity activity, double done) const {
    if (watcher.is_none()) return true;
    const WithGil acquire;
    return sleeping_at_exit([&] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      return nb::cast<bool>(watcher(names::of(activity), done));
    });
  }
};

/// A name, or a vector of 64-bit integers on the CPU.
OrderingChoice ordering_of(nb::handle given) {
  if (nb::isinstance<nb::str>(given)) return value_named(names::orderings(), "ordering", given);
  const View<const Index> rows = view_of<const Index>(nb::cast<Readable>(given));
  return std::vector<Index>(rows.data(), rows.data() + rows.rows());
}

/// The result refers to `hooks`, and to the settings' null spaces.
template <class T>
Options options_of(const Settings& given, Hooks& hooks) {
  const auto take = [&]<class Field>(const char* key, Field& field) {
    if (given.contains(key)) field = nb::cast<Field>(given[key]);
  };
  const auto take_named = [&](const char* key, auto& field, const auto& make_table) {
    if (given.contains(key)) field = value_named(make_table(), key, given[key]);
  };
  Options options;
  take_named("precision", options.precision, names::precisions);
  take_named("method", options.method, names::methods);
  take_named("accuracy", options.accuracy, names::accuracies);
  take("tolerance", options.tolerance);
  take("max_iterations", options.max_iterations);
  take("expected_rhs", options.expected_rhs);
  // An exception carries X, so it cannot be mistaken for a solution.
  options.best_if_singular = true;
  take_named("triangle", options.triangle, names::triangles);
  take("rcond", options.rcond);
  const auto take_columns = [&](const char* key, AnyColumns& field) {
    if (!given.contains(key)) return;
    const auto columns = nb::cast<Readable>(given[key]);
    in_double(columns.dtype(), [&]<class Element> { field = view_of<const Element>(columns); });
  };
  take_columns("null_space", options.null_space);
  take_columns("near_null_space", options.krylov.near_null_space);
  take("one_shot", options.one_shot);
  if (given.contains("ordering")) options.ordering = ordering_of(given["ordering"]);
  options.progress = [&hooks](Activity activity, double done) { return hooks.on_progress(activity, done); };
  IterationOptions& krylov = options.krylov;
  take_named("preconditioner", krylov.preconditioner, names::preconditioners);
  take("restart", krylov.restart);
  take("shadow_dimension", krylov.shadow_dimension);
  take("block_size", krylov.block_size);
  take("use_guess", krylov.use_guess);
  take("last_iterate", krylov.last_iterate);
  if (given.contains("own_preconditioner")) krylov.own_preconditioner = hooks.preconditioner<T>();
  if (given.contains("callback"))
    krylov.callback = [&hooks](Index iteration, double residual) {
      return hooks.after_iteration(iteration, residual);
    };
  return options;
}

/// Whether the library would solve with such a matrix by a Krylov method. It throws if it would refuse.
bool iterates(nb::handle form, Index rows, Index columns, const nb::dict& given) {
  static const names::Table<MatrixForm> forms{
      {"dense", MatrixForm::dense}, {"sparse", MatrixForm::sparse}, {"operator", MatrixForm::function}};
  const MatrixTraits a{.form = value_named(forms, "form", form), .rows = rows, .columns = columns};
  Hooks never_called;
  return choose_route(a, options_of<double>(Settings(given), never_called)).family == Family::krylov;
}

/// With `by_rows` a dense array is A's transpose. With `borrow` the package keeps A alive and unchanged.
template <class T>
class BoundSolver {
 public:
  BoundSolver(const AnyMatrix& a, bool by_rows, bool borrow, const nb::dict& settings, nb::handle watcher) {
    const Settings given(settings);
    hooks_.watcher = watcher;
    Options options = options_of<T>(given, hooks_);
    if (given.contains("device")) options.device = device_numbered(nb::cast<int>(given["device"]));
    const WithoutGil release;
    if (const auto* order = std::get_if<Index>(&a))
      solver_ = std::make_unique<Solver<T>>(*order, hooks_.matrix<T>(), options);
    else
      with_entries(a, by_rows, [&](const auto& matrix) {
        solver_ = std::make_unique<Solver<T>>(matrix, options, hold_for(borrow));
      });
  }
  BoundSolver(const BoundSolver&) = delete;
  BoundSolver& operator=(const BoundSolver&) = delete;
  ~BoundSolver() = default;

  void refactor(const AnyMatrix& a, bool by_rows, bool borrow, nb::handle watcher) {
    const WithoutGil release = begin(watcher);
    if (std::holds_alternative<Index>(a))
      solver_->refactor(hooks_.matrix<T>());
    else
      with_entries(a, by_rows, [&](const auto& matrix) { solver_->refactor(matrix, hold_for(borrow)); });
  }

  /// `functions` has the members of `Callables`, in their order.
  Report solve(const Readable& b, const Writable& x, nb::handle op, std::optional<double> tolerance,
               const nb::tuple& functions, nb::handle watcher) {
    take_functions(functions);
    const Op chosen = op_named(op);
    const WithoutGil release = begin(watcher);
    return solver_->solve(view_of<const T>(b), view_of<T>(x), chosen, tolerance);
  }

  void make_consistent(const Writable& b, nb::handle op, const nb::tuple& functions, nb::handle watcher) {
    take_functions(functions);
    const Op chosen = op_named(op);
    const WithoutGil release = begin(watcher);
    solver_->make_consistent(view_of<T>(b), chosen);
  }

  /// It takes `factors` only to have the form of the next two.
  void apply(const Readable& b, const Writable& x, nb::handle op, nb::handle /*factors*/,
             nb::handle watcher) {
    const Op chosen = op_named(op);
    const WithoutGil release = begin(watcher);
    solver_->apply(view_of<const T>(b), view_of<T>(x), chosen);
  }

  /// `call` is `solve_factor` or `multiply_factor`.
  template <auto call>
  void use_factor(const Readable& b, const Writable& x, nb::handle op, nb::handle factors,
                  nb::handle watcher) {
    const Op chosen = op_named(op);
    const FactorChoice choice = factors_named(factors);
    const WithoutGil release = begin(watcher);
    (*solver_.*call)(view_of<const T>(b), view_of<T>(x), chosen, choice);
  }

  std::pair<T, double> slogdet(nb::handle factors, nb::handle watcher) {
    const FactorChoice choice = factors_named(factors);
    const WithoutGil release = begin(watcher);
    const auto [sign, log_modulus] = solver_->slogdet(choice);
    return {sign, log_modulus};
  }

  double rcond(nb::handle watcher) {
    const WithoutGil release = begin(watcher);
    return solver_->rcond();
  }

  /// The counts, and then 1 if they are certain.
  std::vector<Index> inertia(nb::handle watcher) {
    const WithoutGil release = begin(watcher);
    const Inertia counts = solver_->inertia();
    return {counts.positive, counts.negative, counts.zero, counts.certain ? 1 : 0};
  }

  Report factor_report(nb::handle watcher) {
    const WithoutGil release = begin(watcher);
    return solver_->factor_report();
  }

  [[nodiscard]] bool is_on(int device) const { return solver_->device() == device_numbered(device); }

 private:
  static Hold hold_for(bool borrow) { return borrow ? Hold::borrow : Hold::copy; }

  [[nodiscard]] WithoutGil begin(nb::handle watcher) {
    hooks_.watcher = watcher;
    return {};
  }

  void take_functions(const nb::tuple& functions) {
    require(functions.size() == sizeof(Callables) / sizeof(nb::handle),
            "a solve has the wrong number of functions");
    hooks_.callables = {functions[0], functions[1], functions[2], functions[3], functions[4]};
  }

  /// Calls `work` with a dense or sparse A as the type that `Solver` takes.
  template <class Work>
  static void with_entries(const AnyMatrix& a, bool by_rows, const Work& work) {
    if (const auto* sparse = std::get_if<SparseArrays>(&a)) return work(sparse->as<T>());
    const View<const T> view = view_of<const T>(std::get<Readable>(a));
    by_rows ? work(ByRows<T>(view)) : work(view);
  }

  Hooks hooks_;
  std::unique_ptr<Solver<T>> solver_;
};

template <class T>
void bind_solver(nb::module_& module, const char* name) {
  using Bound = BoundSolver<T>;
  // None is let through for a name too, so that the message lists the names.
  const auto any = nb::arg().none();
  const auto given = nb::arg();
  nb::class_<Bound>(module, name)
      .def(nb::init<const AnyMatrix&, bool, bool, const nb::dict&, nb::handle>(), given, given, given, given,
           any)
      .def("is_on", &Bound::is_on)
      .def("refactor", &Bound::refactor, given, given, given, any)
      .def("solve", &Bound::solve, given, given, any, any, given, any)
      .def("make_consistent", &Bound::make_consistent, given, any, given, any)
      .def("apply", &Bound::apply, given, given, any, any, any)
      .def("solve_factor", &Bound::template use_factor<&Solver<T>::solve_factor>, given, given, any, any, any)
      .def("multiply_factor", &Bound::template use_factor<&Solver<T>::multiply_factor>, given, given, any,
           any, any)
      .def("slogdet", &Bound::slogdet, any, any)
      .def("rcond", &Bound::rcond, any)
      .def("inertia", &Bound::inertia, any)
      .def("factor_report", &Bound::factor_report, any);
}

}  // namespace

void bind_solvers(nb::module_& module) {
  module.def("iterates", iterates);
  module.def("transposes", [](nb::handle op) { return op_named(op) != Op::none; }, nb::arg().none());
  bind_solver<double>(module, "RealSolver");
  bind_solver<std::complex<double>>(module, "ComplexSolver");
}

}  // namespace felsic::python
