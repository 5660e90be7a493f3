// What a solve did, and how good its answer is. docs/accuracy.md says what each figure promises.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "felsic/device.hpp"
#include "felsic/types.hpp"

namespace felsic {

enum class Status : std::uint8_t {
  solved,
  singular,
  not_positive_definite,
  not_converged,
  factored,  ///< Only from `Solver::factor_report`.
};
enum class Method : std::uint8_t { automatic, lu, cholesky, qr, cg, minres, bicgstab, gmres, idr, ldlt };
enum class Storage : std::uint8_t { dense, sparse };
enum class Preconditioner : std::uint8_t { automatic, none, jacobi, block_jacobi, ilu0, ic0, own, amg };
/// Why a Krylov method ended.
enum class Ending : std::uint8_t {
  converged,
  iteration_limit,
  stagnation,  ///< The true residual no longer falls.
  breakdown,   ///< The method would divide by zero, or met NaN or infinity.
  callback,
};
/// The format in which the factors, or a Krylov method's vectors, are stored.
enum class FactorPrecision : std::uint8_t { single_precision, double_precision };
/// The arithmetic in which a factorization, or a Krylov method, forms its products.
enum class Arithmetic : std::uint8_t {
  /// A large matrix product is three FP16 products on tensor cores, which together are about as accurate as
  /// FP32. All other work is in FP32.
  fp16x3,
  fp32,
  fp64,
  /// As `fp16x3`, but Cholesky has found that one FP16 product is enough for some of its updates.
  fp16,
};

/// What a solve did, and how good its answer is. Errors are those of the X returned, in its worst column.
struct [[nodiscard, FELSIC_LAYOUT_OF("v0_2")]] Report {
  Status status = Status::not_converged;
  /// Why the system was not solved; empty if it was.
  std::string reason;
  Method method = Method::lu;
  Storage storage = Storage::dense;
  Device device = Device::cpu();
  /// Why the CPU was chosen, when the choice was left to the solver; otherwise empty.
  std::string device_reason;
  /// The precision of the factors, or of the Krylov iteration, that gave the answer.
  FactorPrecision factor_precision = FactorPrecision::double_precision;
  /// Why single precision was given up; empty if it was not.
  std::string fallback;
  /// True if the single-precision factorization itself failed, and not the iterative refinement after it.
  bool single_broke_down = false;
  /// The steps of iterative refinement, the first solve included, and the backward error after each.
  Index iterations = 0;
  std::vector<double> history;
  /// The iterations of GMRES inside those steps, where GMRES-IR took over from plain refinement.
  Index gmres_iterations = 0;
  /// max |b - Ax|ᵢ / (|A||x| + |b|)ᵢ; normwise in rows where b is 0 and the row's terms are negligible.
  /// With `Method::qr`, the normwise error in the augmented system that docs/accuracy.md gives.
  std::optional<double> backward_error;
  /// ‖b - Ax‖₂ / ‖b‖₂.
  std::optional<double> relative_residual;
  /// A bound on ‖x - x*‖∞ / ‖x*‖∞. It is set only if `Accuracy::forward` was asked for and reached.
  std::optional<double> forward_error_bound;
  /// The matrix may be singular, so that a small residual proves little.
  bool ill_conditioned = false;

  /// Only a Krylov method sets these two. Its `iterations` and `history` are those of the column that took
  /// longest, and its `history` holds estimates of the relative residual.
  std::optional<Ending> ending;
  std::optional<Preconditioner> preconditioner;
  /// What was changed to make the preconditioner or the factors exist; otherwise empty.
  std::string remedy;

  /// Whose factors gave the answer: "felsic", or for a sparse matrix also "umfpack", "klu" or "spqr". Over
  /// MPI it is "scalapack" or "mumps".
  std::string engine = "felsic";
  /// The fill-reducing ordering of sparse factors, and the number of entries that they hold. For Felsic's own
  /// it is "amd", "dissection", "natural" or "given"; or "btf" if the block triangular form needed none.
  std::string ordering;
  std::optional<Index> factor_entries;
  /// Why the last `refactor` of a sparse matrix could not keep the analysis; empty if it did.
  std::string reanalysis;

  /// `analyse` covers the upload, scaling and ordering. It and `factor` are the times that it took to make
  /// the factors, so every solve with the same factors repeats them.
  struct Seconds {
    double analyse = 0;
    double factor = 0;
    double refine = 0;
  } seconds;

  /// The arithmetic of the products that made the factors, or of a Krylov method's iteration.
  Arithmetic arithmetic = Arithmetic::fp64;
  /// A's numerical rank, which only QR finds. If it is not full, X is the solution of least norm.
  std::optional<Index> rank;
  /// Of multigrid: its levels, and the entries of all their matrices over those of A.
  std::optional<Index> levels;
  std::optional<double> operator_complexity;

  [[nodiscard]] bool solved() const { return status == Status::solved; }
};

/// Throws `ErrorCode::not_solved` unless the report says solved or factored, and the matrix is not flagged.
FELSIC_API void check(const Report& report);

/// Makes the report of a solved system describe X after the caller has rounded it to single precision.
/// `by_element` is the largest relative change of an element of X, and `by_norm` the largest change relative
/// to the largest element of its column. The backward error and the forward error bound grow by those
/// changes, the relative residual is dropped, and A is flagged if the rounded X would leave a residual near
/// ‖b‖.
FELSIC_API void allow_for_rounding(Report& report, double by_element, double by_norm);

/// The names that the command, its JSON and Python use.
FELSIC_API std::string_view name(Status status);
FELSIC_API std::string_view name(Method method);
FELSIC_API std::string_view name(Storage storage);
FELSIC_API std::string_view name(Preconditioner preconditioner);
FELSIC_API std::string_view name(Ending ending);
FELSIC_API std::string_view name(FactorPrecision precision);
FELSIC_API std::string_view name(Arithmetic arithmetic);

/// Calls `visit(key, value)` for each field that the command's JSON and Python's report show. An enumeration
/// is given by its name, and a field that may not apply as a `std::optional`. Strings last only for the call.
template <class Visit>
void for_each_field(const Report& report, const Visit& visit) {
  using Text = std::optional<std::string_view>;
  const auto unless_empty = [](const std::string& text) { return text.empty() ? Text() : Text(text); };
  const auto name_if_set = [](const auto& value) { return value ? Text(name(*value)) : Text(); };
  visit("status", name(report.status));
  visit("reason", unless_empty(report.reason));
  visit("ending", name_if_set(report.ending));
  visit("method", name(report.method));
  visit("preconditioner", name_if_set(report.preconditioner));
  visit("levels", report.levels);
  visit("operator_complexity", report.operator_complexity);
  visit("remedy", unless_empty(report.remedy));
  visit("engine", std::string_view(report.engine));
  visit("ordering", unless_empty(report.ordering));
  visit("factor_entries", report.factor_entries);
  visit("reanalysis", unless_empty(report.reanalysis));
  visit("storage", name(report.storage));
  visit("device", std::string_view(report.device.is_gpu() ? "gpu" : "cpu"));
  visit("device_name", std::string_view(report.device.name()));
  visit("device_reason", unless_empty(report.device_reason));
  visit("factor_precision", name(report.factor_precision));
  visit("arithmetic", name(report.arithmetic));
  visit("fallback", unless_empty(report.fallback));
  visit("iterations", report.iterations);
  visit("gmres_iterations", report.gmres_iterations);
  visit("history", report.history);
  visit("backward_error", report.backward_error);
  visit("relative_residual", report.relative_residual);
  visit("forward_error_bound", report.forward_error_bound);
  visit("ill_conditioned", report.ill_conditioned);
  visit("rank", report.rank);
  visit("seconds", report.seconds);
}

template <class Visit>
void for_each_field(const Report::Seconds& seconds, const Visit& visit) {
  visit("analyse", seconds.analyse);
  visit("factor", seconds.factor);
  visit("refine", seconds.refine);
}

}  // namespace felsic
