#include "mixed/solver/resolve.hpp"

#include "dense/arguments.hpp"
#include "mixed/krylov/iterative_solver.hpp"
#include "mixed/solver/gpu_start.hpp"
#include "mixed/solver/option_checks.hpp"
#include "sparse/suitesparse/adapter.hpp"

namespace felsic::detail {
namespace {

double elements_of(const MatrixTraits& a) {
  return static_cast<double>(a.rows) * static_cast<double>(a.columns);
}

Family choose_family(const MatrixTraits& a, const Options& options) {
  if (options.method != Method::automatic) return info(options.method).family;
  const bool is_asked_for = a.form == MatrixForm::function || asks_for_iteration(a, options);
  return is_asked_for ? Family::krylov : Family::direct;
}

void check_shape(const MatrixTraits& a, const Options& options, Family family) {
  require(a.rows >= 0 && a.columns >= 0, "A cannot be {} x {}", a.rows, a.columns);
  require(a.form != MatrixForm::function || family == Family::krylov,
          "the method {} needs a matrix, and an operator needs a Krylov method", name(options.method));
  require(a.rows == a.columns || !options.triangle,
          "A is {} x {}, and must be square to be given by a triangle", a.rows, a.columns);
  if (a.rows == a.columns || (family == Family::direct && !info(options.method).needs_square)) return;
  throw Error(
      ErrorCode::invalid_argument,
      text("A is {} x {}, and must be square for {}{}; the method qr solves by least squares", a.rows,
           a.columns, options.method == Method::automatic ? "" : "the method ", method_in_words(options)));
}

Storage choose_storage(const MatrixTraits& a, Method method, Family family) {
  if (family == Family::krylov) return Storage::sparse;
  if (a.form != MatrixForm::unstored) return a.form == MatrixForm::dense ? Storage::dense : Storage::sparse;
  // The factors of a fuller matrix are all but dense.
  constexpr double fullest_sparse = 0.1;
  // Dense QR has mixed precision, and up to so many elements it is quick.
  constexpr double largest_dense_qr = 1e7;
  if (static_cast<double>(a.entries) >= fullest_sparse * elements_of(a)) return Storage::dense;
  const bool dense_qr =
      method == Method::qr && (elements_of(a) <= largest_dense_qr || !suitesparse::has_qr());
  return dense_qr ? Storage::dense : Storage::sparse;
}

/// Whether single precision saves more than refinement from it costs.
bool mixed_pays(const MatrixFacts& a, const Route& route, const Options& options, const Tuning& tuning) {
  if (route.family == Family::krylov)
    return a.traits.form == MatrixForm::function || a.traits.entries >= mixed_from_entries;
  if (a.cost) {
    const double uses = static_cast<double>(a.cost->entries) * static_cast<double>(options.expected_rhs);
    return a.cost->flops >= larger(mixed_from_flops, mixed_flops_per_use * uses);
  }
  const Index order = smaller(a.traits.rows, a.traits.columns);
  return order >= tuning.mixed_from_order && options.expected_rhs <= order / tuning.mixed_rows_per_rhs;
}

bool is_sparse_qr(const Route& route) {
  return route.storage == Storage::sparse && route.method == Method::qr;
}

WorkingPrecision choose_precision(const MatrixFacts& a, const Route& route, const Options& options,
                                  Device device) {
  require(a.has_single_functions || options.precision != Precision::mixed,
          "mixed precision needs your own operator or preconditioner in single precision too (in_single, in "
          "C++)");
  if (!a.has_single_functions || is_sparse_qr(route)) return double_working;
  switch (options.precision) {
    case Precision::mixed: return single_working;
    case Precision::double_precision: return double_working;
    case Precision::automatic: break;
  }
  return mixed_pays(a, route, options, device.backend().tuning) ? single_working : double_working;
}

/// Whether a matrix on the host is large enough to repay its upload and the start of CUDA.
bool gpu_pays(const MatrixFacts& a, const Route& route) {
  if (route.family == Family::krylov) return a.traits.entries >= gpu_from_entries;
  if (a.cost) return a.cost->flops >= gpu_from_flops;
  return std::cbrt(elements_of(a.traits) * static_cast<double>(smaller(a.traits.rows, a.traits.columns))) >=
         gpu_from_order;
}

/// Counted as if the scalars were real. A square matrix is presumed to need LU.
double dense_flops(const MatrixFacts& a, const Route& route) {
  const auto order = static_cast<double>(smaller(a.traits.rows, a.traits.columns));
  const double by_lu = (elements_of(a.traits) - order * order / 3) * order;
  return by_lu * (route.method == Method::qr ? 2 : 1) * (a.element_size > sizeof(double) ? 4 : 1);
}

double bytes_on(Device gpu, const MatrixFacts& a, const Route& route, const Options& options) {
  if (route.family == Family::krylov) {
    return krylov_bytes(a.traits, a.element_size, route.method,
                        options.krylov.preconditioner.value_or(Preconditioner::automatic),
                        options.krylov.restart.value_or(KrylovOptions<double>{}.restart));
  }
  const WorkingPrecision precision = choose_precision(a, route, options, gpu);
  if (a.cost) return a.cost->bytes(gpu, precision);
  // A, its factors and their workspace, in units of A.
  const double copies = precision.is_last() ? 2.1 : 1.7;
  return copies * elements_of(a.traits) * static_cast<double>(a.element_size);
}

Placement on_cpu(std::string reason) { return {.queue = Queue(), .reason = std::move(reason)}; }

Placement place_host_matrix(const MatrixFacts& a, const Route& route, const Options& options) {
  if (a.traits.form == MatrixForm::function)
    return on_cpu("an operator works on the CPU unless a device is named");
  if (is_sparse_qr(route)) return on_cpu("sparse QR runs on the CPU");
  if (!gpu_pays(a, route)) return on_cpu("the matrix is too small to gain from a GPU");
  if (a.cost && !a.cost->bytes) return on_cpu("factors with so little fill gain nothing from a GPU");
  // A `Solver` keeps its device for all that it is yet to do.
  if (route.storage == Storage::dense && options.one_shot && !is_gpu_start_repaid(dense_flops(a, route)))
    return on_cpu("the matrix is too small to repay starting CUDA");
  try {
    const Device gpu = Device::gpu();
    const double needed = bytes_on(gpu, a, route, options);
    const double available = gpu.backend().make_room_for(needed);
    if (needed <= available) return {.queue = Queue(gpu), .reason = {}};
    return on_cpu(
        text("the solve needs {}, and the GPU has {} free", format_bytes(needed), format_bytes(available)));
  } catch (const Error& error) {
    return on_cpu(error.what());
  }
}

Placement choose_placement(const MatrixFacts& a, const Route& route, const Options& options) {
  if (options.device && options.queue) {
    require(*options.device == options.queue->device(), "the queue is of the {}, and the device is the {}",
            options.queue->device().name(), options.device->name());
  }
  if (options.queue) return {.queue = *options.queue, .reason = {}};
  if (options.device || a.home.is_gpu())
    return {.queue = Queue(options.device.value_or(a.home)), .reason = {}};
  return place_host_matrix(a, route, options);
}

}  // namespace

Route resolve_route(const MatrixTraits& a, const Options& options) {
  check_values(options);
  const Family family = choose_family(a, options);
  check_applicable(options, family, a.form);
  check_shape(a, options, family);
  // The augmented system of least squares has a row for each row and each column of A.
  require(family == Family::krylov || a.rows <= largest_order - a.columns,
          "A is {} x {}, and the limit on their sum is {}", a.rows, a.columns, largest_order);
  const Method method =
      options.method == Method::automatic && a.rows != a.columns ? Method::qr : options.method;
  if (has_null_space(options) && method == Method::qr)
    throw OptionError(
        "null_space",
        " is only for a square A and not for qr, which finds the solution of least norm itself");
  // The error in X would depend on that of the null space, which is not known.
  if (has_null_space(options) && options.accuracy == Accuracy::forward)
    throw OptionError("accuracy", " forward cannot bound the error of a solve with a null space");
  check_ordering(a, options, family, method);
  const Storage storage = has_ordering(options) ? Storage::sparse : choose_storage(a, method, family);
  return {.family = family, .method = method, .storage = storage};
}

Resolved resolve(const MatrixFacts& a, const Options& options, const std::optional<Placement>& settled) {
  const Route route = resolve_route(a.traits, options);
  Placement placement = settled ? *settled : choose_placement(a, route, options);
  const WorkingPrecision precision = choose_precision(a, route, options, placement.queue.device());
  return {.route = route, .placement = std::move(placement), .precision = precision};
}

SquareMethod resolve_square_method(Method wanted, const CholeskyTests& tests) {
  const bool is_required = wanted == Method::cholesky;
  if (wanted != Method::automatic && !is_required) return {wanted};
  if (const auto place = tests.find_asymmetry()) {
    require(!is_required, "Cholesky needs a {} matrix, and A is not: compare {} with its mirror image",
            tests.is_complex ? "Hermitian" : "symmetric", *place);
    return {Method::lu};
  }
  auto defect = tests.find_indefiniteness();
  if (defect && !is_required) return {Method::lu};
  return {Method::cholesky, std::move(defect)};
}

bool is_hermitian_for_ldlt(bool is_complex,
                           const std::function<std::optional<std::string>(bool)>& find_asymmetry) {
  const auto place = find_asymmetry(true);
  if (!place) return true;
  require(is_complex, "LDLT needs a symmetric matrix, and A is not: compare {} with its mirror image",
          *place);
  const auto other = find_asymmetry(false);
  require(!other, "LDLT needs a Hermitian or a symmetric matrix, and A is neither: see {} and {}", *place,
          other.value_or(""));
  return false;
}

KrylovMethod resolve_krylov_method(const Options& options, MatrixForm form,
                                   const std::function<bool()>& is_hermitian,
                                   const std::function<bool()>& suits_multigrid) {
  const bool has_matrix = form != MatrixForm::function;
  Preconditioner preconditioner = has_own_preconditioner(options.krylov)
                                      ? Preconditioner::own
                                      : options.krylov.preconditioner.value_or(Preconditioner::automatic);
  Method method = options.method;
  if (method == Method::automatic)
    method = has_matrix && info(preconditioner).is_definite && is_hermitian() ? Method::cg : Method::gmres;
  if (preconditioner == Preconditioner::automatic) {
    const Preconditioner from_entries =
        info(method).needs_hermitian ? Preconditioner::jacobi : Preconditioner::ilu0;
    preconditioner = has_matrix ? from_entries : Preconditioner::none;
    if (suits_multigrid && suits_multigrid()) preconditioner = Preconditioner::amg;
  }
  return {method, preconditioner};
}

bool may_refine_by_multigrid(const MatrixFacts& a, const Options& options) {
  const Tuning& tuning = named_device(options).value_or(a.home).backend().tuning;
  return may_iterate_instead(a.traits, options) && a.traits.entries >= tuning.multigrid_from_entries;
}

// With fewer entries than rows A is singular, and iteration could not say so.
bool may_iterate_instead(const MatrixTraits& a, const Options& options) {
  return options.method == Method::automatic && options.accuracy == Accuracy::backward &&
         a.rows == a.columns && a.entries >= a.rows;
}

}  // namespace felsic::detail

namespace felsic {

Route choose_route(const MatrixTraits& a, const Options& options) {
  return detail::resolve_route(a, detail::with_owners_chosen(options));
}

}  // namespace felsic
