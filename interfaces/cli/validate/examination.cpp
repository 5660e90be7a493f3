#include "interfaces/cli/validate/examination.hpp"

#include <algorithm>
#include <new>
#include <vector>

#include "core/require.hpp"
#include "core/stopwatch.hpp"
#include "felsic/krylov.hpp"
#include "interfaces/cli/solve/request.hpp"
#include "matrices/collection.hpp"
#include "matrices/io/words.hpp"
#include "matrices/row_sums.hpp"
#include "validation/round_trip.hpp"
#include "validation/sparsity.hpp"
#include "validation/verdict.hpp"

namespace felsic::cli {
namespace {

namespace validation = detail::validation;
using detail::format_bytes;
using detail::MatrixReader;
using validation::Finding;
using validation::Verdict;

constexpr Index picture_side = 96;
constexpr std::size_t most_comment_bytes = 4000;

/// Keeps the worst finding in the row. Of equally bad findings it keeps the first.
void record(Json& row, const Finding& finding) {
  const auto& names = validation::verdict_names;
  const auto so_far =
      static_cast<Verdict>(std::ranges::find(names, row["verdict"].get<std::string>()) - names.begin());
  if (finding.verdict < so_far || (finding.verdict == so_far && !row["reason"].is_null())) return;
  row["verdict"] = name(finding.verdict);
  row["reason"] = or_null(finding.reason);
}

/// A lower bound on the memory needed: every solve and every reference holds A and at least one copy.
double least_bytes(const detail::FileHeader& a, Storage storage, std::size_t value_size) {
  const auto rows = static_cast<double>(a.rows);
  if (storage == Storage::dense) return 2 * rows * static_cast<double>(a.columns) * value_size;
  const double listed = a.format == detail::FileFormat::coordinate ? static_cast<double>(a.entries) : 0;
  return (2 * listed + rows + static_cast<double>(a.columns)) * (value_size + sizeof(int));
}

/// The lines before the data, cut short.
std::vector<std::string> leading_comments(const MatrixReader& a) {
  std::vector<std::string> lines;
  for (auto rest = std::string_view(a.comments()).substr(0, most_comment_bytes); !rest.empty();)
    lines.push_back('%' + std::string(detail::take_line(rest)));
  return lines;
}

/// The work of the child process. It sends the row to the parent at each stage, so that a crash loses only
/// the stage in which it happens.
class Examination {
 public:
  Examination(Json row, const SolveArguments& solver, const Limits& limits, bool illustrated, Send send)
      : row_(std::move(row)),
        solver_(solver),
        limits_(limits),
        illustrated_(illustrated),
        send_(std::move(send)) {}

  void run(const std::string& path) {
    try {
      examine(path);
    } catch (const Error& error) {
      Verdict verdict = reading_ ? Verdict::unreadable : Verdict::wrong;
      if (error.code() == ErrorCode::out_of_memory || error.code() == ErrorCode::invalid_argument)
        verdict = Verdict::skipped;
      const bool of_b = row_["stage"] == "reading the right-hand side";
      record(row_,
             {verdict, (of_b ? "while reading the right-hand side: " : "") + std::string(error.what())});
    } catch (const std::bad_alloc&) {
      record(row_, {Verdict::skipped, "out of memory"});
    } catch (const std::exception& error) {
      record(row_, {reading_ ? Verdict::unreadable : Verdict::wrong, error.what()});
    }
    begin("finishing");
  }

 private:
  void begin(const std::string& stage) {
    row_["stage"] = stage;
    send_(row_.dump(-1, ' ', false, Json::error_handler_t::replace));
  }

  void examine(const std::string& path) {
    MatrixReader a(path, {.role = detail::MatrixRole::system_matrix});
    const detail::FileHeader& header = a.header();
    row_.update({{"rows", header.rows},
                 {"columns", header.columns},
                 {"stored_entries", header.entries},
                 {"field", keyword(header.field)},
                 {"declared_symmetry", keyword(header.symmetry)}});
    if (illustrated_) row_["comments"] = leading_comments(a);
    begin("reading the right-hand side");
    auto b = detail::open_right_hand_side(a);
    row_["rhs_file"] = b ? Json(b->path()) : Json();
    row_["right_hand_sides"] = b ? b->header().columns : 1;
    if (b && (b->header().rows != header.rows || b->header().columns == 0)) {
      throw Error(ErrorCode::bad_file,
                  fmt::format("{}: B is {} x {}, but A is {} x {}", b->path(), b->header().rows,
                              b->header().columns, header.rows, header.columns));
    }
    if (a.is_complex() || (b && b->is_complex()))
      read<std::complex<double>>(a, b ? &*b : nullptr);
    else
      read<double>(a, b ? &*b : nullptr);
  }

  template <class T>
  void read(MatrixReader& a, MatrixReader* b_file) {
    Matrix<T> b = b_file != nullptr ? b_file->dense<T>() : Matrix<T>();
    begin("reading");
    detail::require(a.header().rows > 0 && a.header().columns > 0, "the matrix has no elements");
    route_ = request_.route_for(a.header());
    const Storage storage = route_.storage;
    const double bytes = least_bytes(a.header(), storage, sizeof(T));
    detail::require(bytes <= limits_.bytes, "it needs at least {}, which is past --max-memory {}",
                    format_bytes(bytes), format_bytes(limits_.bytes));
    if (storage == Storage::sparse)
      check(a.sparse<T>(), std::move(b));
    else
      check(a.dense<T>(), std::move(b));
  }

  template <class T>
  struct Run {
    std::string name;
    Solution<T> answer;
    std::optional<double> tolerance;
  };

  template <class T, class Stored>
  void check(const Stored& a, Matrix<T> b) {
    reading_ = false;
    const validation::Entries<T> entries(a);
    if (illustrated_) row_["sparsity"] = validation::sparsity(entries, picture_side);
    if (b.size() == 0) b = detail::row_sums<T>(a);
    std::vector<Run<T>> runs;
    for (const std::string name : run_names) {
      if (solver_.precision != "auto" && solver_.precision != name) continue;
      runs.push_back(solve<T>(name, a, b));
      judge<T>(entries, b, runs.back(), nullptr);
    }
    begin("converting");
    const auto trip = validation::round_trip(entries, runs.front().answer.report.device);
    row_["conversion"] = {{"overflows", trip.losses.overflows}, {"underflows", trip.losses.underflows}};
    record(row_, trip.finding);
    begin("computing the reference");
    const auto reference = validation::solve_for_reference<T>(entries, b);
    row_["reference"] = reference.library;
    row_["condition"] = reference.condition;
    for (const Run<T>& run : runs) judge<T>(entries, b, run, &reference);
  }

  template <class T, class Stored>
  Run<T> solve(const std::string& run_name, const Stored& a, View<const T> b) {
    begin("solving in " + run_name + " precision");
    request_.options.precision = run_name == "mixed" ? Precision::mixed : Precision::double_precision;
    detail::Stopwatch stopwatch;
    Solution<T> answer = solve_system<T>(a, b, Matrix<T>(), request_, route_);
    if (answer.report.device.is_gpu()) {
      // The first run also starts the GPU and loads its kernels, so a second run is timed.
      stopwatch = {};
      answer = solve_system<T>(a, b, Matrix<T>(), request_, route_);
    }
    const double seconds = stopwatch.seconds();
    const Report& report = answer.report;
    row_[run_name] = {{"status", name(report.status)},
                      {"method", name(report.method)},
                      {"storage", name(report.storage)},
                      {"engine", report.engine},
                      {"device", report.device.is_gpu() ? "gpu" : "cpu"},
                      {"factor_precision", name(report.factor_precision)},
                      {"fallback", or_null(report.fallback)},
                      {"iterations", report.iterations},
                      {"history", report.history},
                      {"ill_conditioned", report.ill_conditioned},
                      {"seconds", seconds}};
    std::optional<double> tolerance = request_.options.tolerance;
    if (report.ending && !tolerance) tolerance = KrylovOptions<T>().tolerance;
    return {run_name, std::move(answer), tolerance};
  }

  /// Each run is first judged without a reference, so that a bad residual counts even if the reference fails.
  template <class T>
  void judge(const validation::Entries<T>& a, View<const T> b, const Run<T>& run,
             const validation::Reference<T>* reference) {
    auto judgement = validation::judge<T>(a, b, run.answer, run.tolerance, reference);
    row_[run.name].update({{"backward_error", or_null(judgement.backward_error)},
                           {"relative_residual", or_null(judgement.relative_residual)},
                           {"difference", or_null(judgement.difference)},
                           {"allowed_difference", or_null(judgement.allowed_difference)}});
    Finding& finding = judgement.finding;
    if (finding.verdict == Verdict::wrong)
      finding.reason = "in " + run.name + " precision: " + finding.reason;
    if (reference != nullptr || finding.verdict == Verdict::wrong) record(row_, finding);
  }

  Json row_;
  SolveArguments solver_;
  SolveRequest request_ = request_for(solver_);
  Route route_{};
  Limits limits_;
  bool illustrated_;
  Send send_;
  bool reading_ = true;
};

Finding interruption(const ChildOutcome& outcome, const Limits& limits, const std::string& stage) {
  using End = ChildOutcome::End;
  switch (outcome.end) {
    case End::timed_out:
      return {Verdict::skipped, fmt::format("past --timeout {} while {}", limits.seconds, stage)};
    case End::over_memory:
      return {Verdict::skipped,
              fmt::format("past --max-memory {} while {}", format_bytes(limits.bytes), stage)};
    case End::killed:
      return {Verdict::skipped, fmt::format("killed while {}, probably for lack of memory", stage)};
    case End::crashed: return {Verdict::wrong, fmt::format("crashed while {}: {}", stage, outcome.cause)};
    case End::finished: break;
  }
  return {};
}

}  // namespace

Json validate_file(const std::string& path, const SolveArguments& solver, const Limits& limits,
                   bool illustrated, const std::string& activity) {
  Json row{{"file", nullptr}, {"verdict", name(Verdict::pass)}, {"stage", "reading"}};
  for (const char* key :
       {"reason", "rows", "columns", "stored_entries", "field", "declared_symmetry", "rhs_file",
        "right_hand_sides", "reference", "condition", "conversion", "mixed", "double"})
    row[key] = nullptr;
  const ChildOutcome outcome =
      run_in_child([&](const Send& send) { Examination(row, solver, limits, illustrated, send).run(path); },
                   limits, activity);
  if (!outcome.message.empty()) row = Json::parse(outcome.message);
  row["file"] = path;
  record(row, interruption(outcome, limits, row["stage"]));
  row.erase("stage");
  return row;
}

}  // namespace felsic::cli
