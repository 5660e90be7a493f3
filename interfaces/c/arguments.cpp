#include "interfaces/c/arguments.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "core/orderings.hpp"
#include "core/require.hpp"

namespace felsic::c {

using detail::require;

namespace {

/// The C++ values of a run of constants, in their order. `FELSIC_DEFAULT` is not among them.
template <class Value, std::size_t Count>
struct Choices {
  int first;
  std::string_view expected;
  std::array<Value, Count> values;

  [[nodiscard]] Value read(int constant, std::string_view name) const {
    require(constant >= first && constant - first < static_cast<int>(Count), "{} is {}, and must be {}", name,
            constant, expected);
    return values.at(constant - first);
  }
  [[nodiscard]] Value read(int constant, std::string_view name, Value by_default) const {
    return constant == FELSIC_DEFAULT ? by_default : read(constant, name);
  }
  [[nodiscard]] int constant_of(Value value) const {
    const auto found = std::find(values.begin(), values.end(), value);
    return found == values.end() ? FELSIC_DEFAULT : first + static_cast<int>(found - values.begin());
  }
};

constexpr Choices<Precision, 2> precisions{
    FELSIC_MIXED, "FELSIC_MIXED or FELSIC_DOUBLE", {Precision::mixed, Precision::double_precision}};
constexpr Choices<Method, 9> methods{FELSIC_LU,
                                     "a method, such as FELSIC_LU or FELSIC_CG",
                                     {Method::lu, Method::cholesky, Method::qr, Method::cg, Method::minres,
                                      Method::bicgstab, Method::gmres, Method::idr, Method::ldlt}};
constexpr Choices<Preconditioner, 6> preconditioners{
    FELSIC_NO_PRECONDITIONER,
    "a preconditioner, such as FELSIC_JACOBI",
    {Preconditioner::none, Preconditioner::jacobi, Preconditioner::block_jacobi, Preconditioner::ilu0,
     Preconditioner::ic0, Preconditioner::amg}};
constexpr Choices<Accuracy, 2> accuracies{
    FELSIC_BACKWARD, "FELSIC_BACKWARD or FELSIC_FORWARD", {Accuracy::backward, Accuracy::forward}};
constexpr Choices<Op, 3> ops{FELSIC_NO_TRANSPOSE,
                             "FELSIC_NO_TRANSPOSE, FELSIC_TRANSPOSE or FELSIC_ADJOINT",
                             {Op::none, Op::transpose, Op::adjoint}};
constexpr Choices<Arithmetic, 4> arithmetics{
    FELSIC_FP16X3,
    "an arithmetic, such as FELSIC_FP32",
    {Arithmetic::fp16x3, Arithmetic::fp32, Arithmetic::fp64, Arithmetic::fp16}};
constexpr Choices<Ordering, 3> orderings{FELSIC_AMD,
                                         "FELSIC_AMD, FELSIC_DISSECTION or FELSIC_NATURAL",
                                         {Ordering::amd, Ordering::dissection, Ordering::natural}};
constexpr Choices<Activity, 3> activities{
    FELSIC_ANALYSIS,
    "an activity, such as FELSIC_ANALYSIS",
    {Activity::analysis, Activity::factorization, Activity::refinement}};
constexpr Choices<FactorChoice, 2> factor_choices{FELSIC_DOUBLE_FACTORS,
                                                  "FELSIC_DOUBLE_FACTORS or FELSIC_PRESENT_FACTORS",
                                                  {FactorChoice::double_precision, FactorChoice::present}};
constexpr Choices<bool, 2> on_gpu{FELSIC_CPU, "FELSIC_CPU or FELSIC_GPU", {false, true}};
constexpr Choices<Uplo, 4> triangles{FELSIC_SYMMETRIC_LOWER,
                                     "a triangle, such as FELSIC_SYMMETRIC_LOWER",
                                     {Uplo::lower, Uplo::upper, Uplo::lower, Uplo::upper}};

// Each struct's size in the first release. They stay as they are when members are added.
constexpr std::size_t first_matrix_size = offsetof(felsic_matrix, borrow) + sizeof(int32_t);
constexpr std::size_t first_options_size = offsetof(felsic_options, block_size) + sizeof(int32_t);
constexpr std::size_t first_report_size = offsetof(felsic_report, factor_entries) + sizeof(std::int64_t);

template <class Struct>
void check_size(const Struct* given, std::size_t first_size, std::string_view name) {
  constexpr std::size_t implausible = 4096;
  require(given != nullptr, "{} is null", name);
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it does not see that `require` throws.
  require(given->size >= first_size && given->size < implausible,
          "{}.size is {}, and must be the size of the struct", name, given->size);
}

/// Members that an older program lacks become 0. Those that only a newer one has must be 0.
template <class Struct>
Struct read_struct(const Struct* given, std::size_t first_size, std::string_view name) {
  check_size(given, first_size, name);
  const std::size_t shared = std::min(given->size, sizeof(Struct));
  const auto* bytes = reinterpret_cast<const char*>(given);
  if (std::any_of(bytes + shared, bytes + given->size, [](char byte) { return byte != 0; }))
    throw NotSupported(detail::text("{} sets a member that Felsic {} does not have", name, version()));
  Struct known{};
  std::memcpy(&known, given, shared);
  return known;
}

AnyColumns columns_of(const felsic_matrix* given, std::string_view name) {
  if (given == nullptr) return {};
  const Arrays columns = read_matrix(given, name);
  require(columns.is_dense() && !columns.stored, "{} must be dense, and not a triangle", name);
  if (columns.scalar == FELSIC_REAL) return columns.view<double>();
  return columns.view<std::complex<double>>();
}

IterationOptions iteration_options(const felsic_options& given) {
  IterationOptions options{.restart = unless_zero(given.restart),
                           .shadow_dimension = unless_zero(given.shadow_dimension),
                           .block_size = unless_zero(given.block_size),
                           .use_guess = given.use_guess != 0,
                           .near_null_space = columns_of(given.near_null_space, "options.near_null_space"),
                           .last_iterate = given.last_iterate != 0};
  if (given.preconditioner != FELSIC_DEFAULT)
    options.preconditioner = preconditioners.read(given.preconditioner, "options.preconditioner");
  return options;
}

OrderingChoice ordering_of(const felsic_options& given, std::optional<Index> rows) {
  const Index length = given.permutation_length;
  const Index base = given.permutation_base;
  require(base == 0 || base == 1, "options.permutation_base is {}, and must be 0 or 1", base);
  require(length >= 0, "options.permutation_length is {}, and must be 0 or more", length);
  if (given.permutation == nullptr) {
    require(length == 0, "options.permutation is null");
    return orderings.read(given.ordering, "options.ordering", Ordering::automatic);
  }
  require(given.ordering == FELSIC_DEFAULT, "options.ordering and options.permutation are both given");
  require(length == rows.value_or(length), "options.permutation_length is {}, and A has {} rows", length,
          rows.value_or(0));
  std::vector<Index> permutation(given.permutation, given.permutation + length);
  if (rows) detail::check_permutation(permutation, *rows, base);
  for (Index& row : permutation) row -= base;
  return permutation;
}

ProgressCallback progress_of(const felsic_options& given) {
  if (given.progress == nullptr) return {};
  return [progress = given.progress, data = given.progress_data](Activity activity, double done) {
    return progress(activities.constant_of(activity), done, data) == 0;
  };
}

}  // namespace

Arrays read_matrix(const felsic_matrix* given, std::string_view name) {
  const felsic_matrix a = read_struct(given, first_matrix_size, name);
  require(a.format >= FELSIC_DENSE && a.format <= FELSIC_CSC,
          "{}.format is {}, and must be FELSIC_DENSE, FELSIC_CSR or FELSIC_CSC", name, a.format);
  require(a.scalar == FELSIC_REAL || a.scalar == FELSIC_COMPLEX,
          "{}.scalar is {}, and must be FELSIC_REAL or FELSIC_COMPLEX", name, a.scalar);
  require(a.rows >= 0 && a.columns >= 0, "{} cannot be {} x {}", name, a.rows, a.columns);
  if (a.format == FELSIC_DENSE) {
    const Index least = std::max<Index>(a.rows, 1);
    require(a.ld >= least, "{}.ld is {}, and must be at least {}", name, a.ld, least);
    require(a.values != nullptr || a.rows == 0 || a.columns == 0, "{}.values is null", name);
  }
  std::optional<Uplo> stored;
  if (a.triangle != FELSIC_DEFAULT) {
    stored = triangles.read(a.triangle, detail::text("{}.triangle", name));
    require(a.rows == a.columns, "{} is {} x {}, and must be square to be given by a triangle", name, a.rows,
            a.columns);
  }
  const bool gpu = on_gpu.read(a.location, detail::text("{}.location", name), false);
  return {a, gpu ? Device::gpu(a.gpu) : Device::cpu(), stored,
          a.scalar == FELSIC_REAL || a.triangle >= FELSIC_HERMITIAN_LOWER};
}

Options read_options(const felsic_options* given, std::optional<Index> rows) {
  if (given == nullptr) return {};
  const felsic_options known = read_struct(given, first_options_size, "options");
  Options options{.precision = precisions.read(known.precision, "options.precision", Precision::automatic),
                  .method = methods.read(known.method, "options.method", Method::automatic),
                  .accuracy = accuracies.read(known.accuracy, "options.accuracy", Accuracy::backward),
                  .tolerance = unless_zero(known.tolerance),
                  .max_iterations = unless_zero(known.max_iterations),
                  .krylov = iteration_options(known),
                  .rcond = unless_zero(known.rcond),
                  .best_if_singular = known.best_if_singular != 0,
                  .ordering = ordering_of(known, rows),
                  .progress = progress_of(known),
                  .one_shot = known.one_shot != 0};
  require(known.reserved == 0, "options.reserved is {}, and must be 0", known.reserved);
  options.null_space = columns_of(known.null_space, "options.null_space");
  if (known.expected_rhs != 0) options.expected_rhs = known.expected_rhs;
  const bool gpu = on_gpu.read(known.device, "options.device", false);
  require(gpu || (known.gpu == 0 && known.cuda_stream == nullptr),
          "options.gpu and options.cuda_stream need options.device to be FELSIC_GPU");
  if (known.device != FELSIC_DEFAULT) options.device = gpu ? Device::gpu(known.gpu) : Device::cpu();
  if (known.cuda_stream != nullptr) options.queue = Queue::adopt(Device::gpu(known.gpu), known.cuda_stream);
  return options;
}

Op read_op(int op) { return ops.read(op, "op", Op::none); }

FactorChoice read_factor_choice(int factors) {
  return factor_choices.read(factors, "factors", FactorChoice::double_precision);
}

int status_of(const Report& report) {
  switch (report.status) {
    case Status::factored:
    case Status::solved: return report.ill_conditioned ? FELSIC_ILL_CONDITIONED : FELSIC_OK;
    case Status::singular: return FELSIC_SINGULAR;
    case Status::not_positive_definite: return FELSIC_NOT_POSITIVE_DEFINITE;
    case Status::not_converged: break;
  }
  return FELSIC_NOT_CONVERGED;
}

void write_report(const Report& report, felsic_report* to) {
  check_size(to, first_report_size, "report");
  constexpr double unmeasured = std::numeric_limits<double>::quiet_NaN();
  const felsic_report known{
      .size = to->size,
      .status = status_of(report),
      .method = methods.constant_of(report.method),
      .preconditioner = preconditioners.constant_of(report.preconditioner.value_or(Preconditioner::none)),
      .precision =
          report.factor_precision == FactorPrecision::single_precision ? FELSIC_MIXED : FELSIC_DOUBLE,
      .device = on_gpu.constant_of(report.device.is_gpu()),
      .ill_conditioned = report.ill_conditioned ? 1 : 0,
      .iterations = report.iterations,
      .backward_error = report.backward_error.value_or(unmeasured),
      .relative_residual = report.relative_residual.value_or(unmeasured),
      .forward_error_bound = report.forward_error_bound.value_or(unmeasured),
      .analyse_seconds = report.seconds.analyse,
      .factor_seconds = report.seconds.factor,
      .refine_seconds = report.seconds.refine,
      .reason = report.reason.c_str(),
      .fallback = report.fallback.c_str(),
      .device_reason = report.device_reason.c_str(),
      .remedy = report.remedy.c_str(),
      .engine = report.engine.c_str(),
      .reanalysis = report.reanalysis.c_str(),
      .factor_entries = report.factor_entries.value_or(0),
      .arithmetic = arithmetics.constant_of(report.arithmetic),
      .reserved = 0,
      .rank = report.rank.value_or(-1),
      .ordering = report.ordering.c_str(),
      .levels = report.levels.value_or(0),
      .operator_complexity = report.operator_complexity.value_or(unmeasured)};
  std::memset(to, 0, known.size);
  std::memcpy(to, &known, std::min(known.size, sizeof known));
}

}  // namespace felsic::c
