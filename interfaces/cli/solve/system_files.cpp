#include "interfaces/cli/solve/system_files.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <vector>

#include "core/orderings.hpp"
#include "core/require.hpp"
#include "felsic/krylov.hpp"
#include "interfaces/cli/common/printing.hpp"

namespace felsic::cli {

using detail::MatrixRole;
using detail::require;
using detail::Wanted;

namespace {

Route route_of(const detail::MatrixReader& a, const SolveRequest& request) {
  try {
    return request.route_for(a.header());
  } catch (const Error& error) {
    throw Error(error.code(), a.path() + ": " + error.what());
  }
}

/// Opening one waits for its reader, who may first have to write the inputs.
bool is_named_pipe(const std::optional<std::string>& name) {
  std::error_code ignored;
  return name && std::filesystem::is_fifo(*name, ignored);
}

/// The file counts from 1, and the result from 0.
std::vector<Index> read_permutation(const std::string& name, Index rows) {
  detail::MatrixReader file(input_path(name), {.length = rows});
  require(file.header().rows == rows && file.header().columns == 1 && !file.is_complex(),
          "{}: the ordering is {} x {}, and must be a column of {} integers", file.path(), file.header().rows,
          file.header().columns, rows);
  const Matrix<double> numbers = file.dense<double>();
  try {
    std::vector<Index> permutation(rows);
    for (Index k = 0; k < rows; ++k) {
      require(
          numbers[k] >= 1 && numbers[k] <= static_cast<double>(rows) && numbers[k] == std::floor(numbers[k]),
          "ordering[{}] is {}, and must be an integer from 1 to {}", k + 1, numbers[k], rows);
      permutation[k] = static_cast<Index>(numbers[k]);
    }
    detail::check_permutation(permutation, rows, 1);
    for (Index& row : permutation) --row;
    return permutation;
  } catch (const Error& error) {
    throw Error(error.code(), file.path() + ": " + error.what());
  }
}

Matrix<double> read_rigid_body_modes(const std::string& name, Index unknowns) {
  detail::MatrixReader file(input_path(name), {.role = MatrixRole::points, .length = unknowns});
  const Index rows = file.header().rows;
  const Index axes = file.header().columns;
  require((axes == 2 || axes == 3) && rows * axes == unknowns && !file.is_complex(),
          "{}: the coordinates are {} x {}, and must be real, with 2 or 3 columns and {} numbers in all; if "
          "some unknowns were removed from A, give the modes without them as --near-null-space",
          file.path(), rows, axes, unknowns);
  return rigid_body_modes(file.dense<double>());
}

}  // namespace

void require_inputs_kept(const SolveArguments& arguments, const StandardStreams& streams) {
  std::vector<NamedFile> outputs;
  if (arguments.out) outputs.push_back({"-o", *arguments.out});
  outputs.push_back(standard_output());
  for (const NamedFile& output : outputs) {
    require_apart(output, {"A", arguments.a}, streams);
    if (arguments.b) require_apart(output, {"B", *arguments.b}, streams);
    if (arguments.null_space) require_apart(output, {"the null space", *arguments.null_space}, streams);
    if (arguments.near_null_space)
      require_apart(output, {"the near null space", *arguments.near_null_space}, streams);
    if (arguments.coordinates) require_apart(output, {"the coordinates", *arguments.coordinates}, streams);
    if (const auto file = arguments.ordering_file()) require_apart(output, {"the ordering", *file}, streams);
    if (arguments.guess) require_apart_or_replaced(output, {"the guess", *arguments.guess}, streams);
  }
}

SystemFiles::SystemFiles(const SolveArguments& arguments, const SolveRequest& request, bool takes_carried_b)
    : x(is_named_pipe(arguments.out) ? std::nullopt : arguments.out),
      a(input_path(arguments.a), {.role = MatrixRole::system_matrix}),
      route(route_of(a, request)) {
  const std::array<std::optional<std::string>, 7> inputs{arguments.a,
                                                         arguments.b,
                                                         arguments.guess,
                                                         arguments.null_space,
                                                         arguments.near_null_space,
                                                         arguments.coordinates,
                                                         arguments.ordering};
  require(std::ranges::count(inputs, "-") <= 1, "standard input is named twice, and can give only one file");
  // Such a file has said what its other triangle is, and --triangle would replace that.
  const bool is_mirrored_otherwise = a.header().symmetry == detail::Symmetry::skew_symmetric ||
                                     (a.header().symmetry == detail::Symmetry::symmetric && a.is_complex());
  require(!arguments.triangle || !is_mirrored_otherwise,
          "{}: --triangle makes A Hermitian, and the file has another symmetry", a.path());
  const bool transposed = request.op != Op::none;
  const Index equations = transposed ? a.header().columns : a.header().rows;
  const Index unknowns = transposed ? a.header().rows : a.header().columns;
  if (arguments.b) {
    b.emplace(input_path(*arguments.b), Wanted{.role = MatrixRole::right_hand_side, .length = equations});
  } else if (takes_carried_b && !transposed) {
    b = a.take_right_hand_side();
  }
  if (b) {
    const auto& header = b->header();
    require(header.rows == equations, "{}: B is {} x {}, but needs the {} rows of {}{}", b->path(),
            header.rows, header.columns, equations, transposed ? "the transpose of " : "", a.path());
    if (unknowns == 1 && equations > 1 && header.columns == equations)
      print(printable(a.path()) + ": warning: A is one column and B is square, so the two may be swapped\n",
            stderr);
  }
  if (arguments.guess) {
    const auto& header = guess.emplace(input_path(*arguments.guess), Wanted{.length = unknowns}).header();
    const Index columns = b ? b->header().columns : 1;
    require(header.rows == unknowns && header.columns == columns,
            "{}: the guess is {} x {}, but X is {} x {}", guess->path(), header.rows, header.columns,
            unknowns, columns);
    if (arguments.out && guess->holds_more())
      require_apart({"-o", *arguments.out}, {"a file that holds more than the guess", *arguments.guess});
  }
  const auto open_columns = [&](std::optional<detail::MatrixReader>& file, const std::string& name,
                                const char* what) {
    const auto& header = file.emplace(input_path(name), Wanted{.length = unknowns}).header();
    require(header.rows == unknowns, "{}: {} is {} x {}, but needs the {} rows of {}", file->path(), what,
            header.rows, header.columns, unknowns, a.path());
  };
  if (arguments.null_space) open_columns(null_space, *arguments.null_space, "the null space");
  if (arguments.near_null_space)
    open_columns(near_null_space, *arguments.near_null_space, "the near null space");
  if (arguments.coordinates) rigid_body_modes = read_rigid_body_modes(*arguments.coordinates, unknowns);
  if (const auto file = arguments.ordering_file()) permutation = read_permutation(*file, a.header().rows);
  if (arguments.out && !x) x.emplace(*arguments.out);
}

void SystemFiles::print_report(std::string_view text) const {
  print(text, x && x->is_standard_output() ? stderr : stdout);
}

ExitCode SystemFiles::announce(const SolveOutcome& outcome, bool as_json) const {
  print_report(as_json ? json_text(json_report(outcome)) : text_report(outcome));
  if (!outcome.report.solved()) return ExitCode::not_solved;
  if (outcome.report.ill_conditioned) {
    print(fmt::format("{}: warning: the matrix may be singular, so X may be far from right despite its small "
                      "backward error\n",
                      a.path()),
          stderr);
  }
  return ExitCode::success;
}

}  // namespace felsic::cli
