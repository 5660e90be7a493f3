#include "interfaces/cli/solve/arguments.hpp"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <vector>

#include "interfaces/cli/common/commands.hpp"
#include "interfaces/cli/common/output.hpp"
#include "interfaces/names.hpp"

namespace felsic::cli {
namespace {

using Words = std::vector<std::string>;

template <class Choice>
Words words_of(const names::Table<Choice>& table) {
  Words words;
  for (const auto& entry : table) words.emplace_back(entry.name);
  return words;
}

void add_choice(CLI::App& parser, const char* flag, std::string& choice, const Words& choices,
                const char* help) {
  parser.add_option(flag, choice, help)->check(CLI::IsMember(choices))->capture_default_str();
}

void add_count(CLI::App& parser, const char* flag, std::optional<Index>& count, const char* help) {
  parser.add_option(flag, count, help)->transform(in_decimal());
}

bool is_ordering_name(const std::string& word) {
  return std::ranges::count(words_of(names::orderings()), word) > 0;
}

void declare_files(CLI::App& parser, SolveArguments& arguments) {
  parser.add_option("A", arguments.a, input_help)->type_name("FILE")->required();
  parser
      .add_option("-o,--output", arguments.out,
                  std::string("Write X, but not over A, B or the null space. ") + output_help)
      ->type_name("FILE");
  parser.add_flag("--json", arguments.json, "Print the report as one JSON object");
  add_choice(parser, "--op", arguments.op, words_of(names::ops()),
             "Solve op(A) X = B, with A, its transpose or its conjugate transpose");
}

void declare_placement(CLI::App& parser, SolveArguments& arguments) {
  add_choice(parser, "--device", arguments.device, {"auto", "cpu", "gpu"},
             "auto takes a GPU if the matrix is large enough, and fits");
  add_choice(parser, "--precision", arguments.precision, words_of(names::precisions()),
             "mixed factors or iterates in single precision first; auto does so where that pays");
  add_choice(parser, "--storage", arguments.storage, {"auto", "dense", "sparse"},
             "How A is held in memory: auto is sparse for a coordinate file that is mostly zeros");
}

void declare_matrix_options(CLI::App& parser, SolveArguments& arguments) {
  parser
      .add_option("--triangle", arguments.triangle,
                  "A is symmetric or Hermitian, and only this triangle is used")
      ->check(CLI::IsMember(words_of(names::triangles())));
  parser
      .add_option("--null-space", arguments.null_space,
                  "Columns that span the null space of a singular A, in a form that B may have. X is then "
                  "the solution of least norm")
      ->type_name("FILE");
  parser.add_option(
      "--rcond", arguments.rcond,
      "For qr: directions in which A is smaller than this share of its size count as outside its rank");
  const std::string orderings = fmt::format("{}", fmt::join(words_of(names::orderings()), ", "));
  parser
      .add_option("--ordering", arguments.ordering,
                  "For sparse lu, cholesky and ldlt: " + orderings +
                      ", or a file that lists the rows, from 1, in the order of their elimination")
      ->type_name("NAME|FILE")
      ->capture_default_str()
      ->check([orderings](const std::string& word) {
        const bool is_known = is_ordering_name(word) || word == "-" || CLI::ExistingPath(word).empty();
        return is_known ? "" : fmt::format("{} is neither a file nor one of {}", word, orderings);
      });
}

}  // namespace

std::optional<std::string> SolveArguments::ordering_file() const {
  return is_ordering_name(ordering) ? std::nullopt : std::optional(ordering);
}

void declare_solver_options(CLI::App& parser, SolveArguments& arguments) {
  declare_placement(parser, arguments);
  add_choice(parser, "--method", arguments.method, words_of(names::methods()),
             "auto takes qr for a rectangle, cholesky for a Hermitian positive definite matrix, and else lu. "
             "With --precond, or if sparse factors will not fit, it takes cg, minres or gmres");
  add_choice(parser, "--precond", arguments.preconditioner, words_of(names::preconditioners()),
             "For a Krylov method: auto takes amg for a large matrix that suits it, and else jacobi for cg "
             "and minres and ilu0 for the others");
  add_choice(parser, "--accuracy", arguments.accuracy, words_of(names::accuracies()),
             "forward refines until X is the exact solution, nearly rounded, and gives a bound");
  parser.add_option("--tol", arguments.tolerance,
                    "Stop at this |b - Ax| / |b|. By default full accuracy, or for a Krylov method 1e-10, "
                    "and 1e-9 with the rows scaled alike");
  add_count(parser, "--max-iter", arguments.max_iterations,
            "The most steps of iterative refinement, the first solve included, or of a Krylov method");
  add_count(parser, "--restart", arguments.restart,
            "The iterations of gmres between restarts; 30 by default");
  add_count(parser, "--shadow-dimension", arguments.shadow_dimension, "The s of idr; 4 by default");
  add_count(parser, "--block-size", arguments.block_size,
            "The order of block-jacobi's blocks, from 1 to 32; 8 by default");
}

void declare(CLI::App& parser, SolveArguments& arguments) {
  declare_files(parser, arguments);
  parser
      .add_option("B", arguments.b,
                  "In any format of A. Without it, the B that A's file carries, or else b = op(A)*1")
      ->type_name("FILE");
  declare_solver_options(parser, arguments);
  parser.add_option("--guess", arguments.guess, "A first X for a Krylov method, in a form that B may have")
      ->type_name("FILE");
  parser.add_flag(
      "--last-iterate", arguments.last_iterate,
      "If --max-iter stops a Krylov method, write its last iterate as X. The exit code is still 1");
  parser
      .add_option("--near-null-space", arguments.near_null_space,
                  "For amg: up to 12 columns that A makes small, in a form that B may have")
      ->type_name("FILE");
  parser
      .add_option(
          "--coordinates", arguments.coordinates,
          "For amg in elasticity: a row of 2 or 3 numbers for each node, which give the rigid-body modes")
      ->type_name("FILE")
      ->excludes("--near-null-space");
  declare_matrix_options(parser, arguments);
  parser
      .add_flag("--make-consistent", arguments.make_consistent,
                "First remove from B the part that no X can reach, so that X is the least-squares solution")
      ->needs("--null-space");
}

void declare_factoring(CLI::App& parser, SolveArguments& arguments) {
  declare_files(parser, arguments);
  declare_placement(parser, arguments);
  Words direct;
  for (const MethodInfo& method : methods()) {
    if (method.family == Family::direct) direct.emplace_back(method.name);
  }
  add_choice(parser, "--method", arguments.method, direct,
             "auto takes qr for a rectangle, cholesky for a Hermitian positive definite matrix, and else lu");
  declare_matrix_options(parser, arguments);
}

}  // namespace felsic::cli
