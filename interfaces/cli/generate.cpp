#include <fmt/format.h>

#include <complex>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "core/require.hpp"
#include "interfaces/cli/common/commands.hpp"
#include "interfaces/cli/common/output.hpp"
#include "interfaces/cli/common/progress.hpp"
#include "matrices/generators/generators.hpp"

namespace felsic::cli {
namespace {

constexpr const char* kinds_help = R"(Dense kinds, of order SIZE:
  uniform               entries uniform on (-1, 1)
  dominant              uniform, with SIZE added to the diagonal
  positive-definite     symmetric or Hermitian, and dominant
  conditioned           singular values that fall geometrically from 1 to 1 / --condition

Sparse kinds, on a grid of SIZE points each way:
  poisson-2d            the 5-point Laplacian, of order SIZE^2
  poisson-3d            the 7-point Laplacian, of order SIZE^3
  diffusion             2-D, with random coefficients from 1 to 1024
  convection-diffusion  2-D, upwind, with a circling wind)";

/// The options that each kind takes.
const std::map<std::string, std::set<std::string>> kinds{
    {"uniform", {"--seed", "--complex", "--columns"}},
    {"dominant", {"--seed", "--complex"}},
    {"positive-definite", {"--seed", "--complex"}},
    {"conditioned", {"--seed", "--complex", "--condition"}},
    {"poisson-2d", {}},
    {"poisson-3d", {}},
    {"diffusion", {"--seed"}},
    {"convection-diffusion", {"--peclet"}}};

struct GenerateArguments {
  std::string kind;
  Index size = 0;
  std::string out;
  std::uint32_t seed = 1;
  std::optional<Index> columns;
  bool complex = false;
  double condition = 1e6;
  double peclet = 10;

  [[nodiscard]] bool takes(const std::string& option) const { return kinds.at(kind).contains(option); }
};

/// The command that makes the same file, for its comment line.
std::string recipe(const GenerateArguments& arguments) {
  std::string text = fmt::format(" felsic generate {} {}", arguments.kind, arguments.size);
  if (arguments.columns) text += fmt::format(" --columns {}", *arguments.columns);
  if (arguments.complex) text += " --complex";
  if (arguments.takes("--condition")) text += fmt::format(" --condition {}", arguments.condition);
  if (arguments.takes("--peclet")) text += fmt::format(" --peclet {}", arguments.peclet);
  if (arguments.takes("--seed")) text += fmt::format(" --seed {}", arguments.seed);
  return text;
}

template <class T>
void generate_dense(const GenerateArguments& arguments, Output& output) {
  std::optional<Progress> progress(std::in_place, "Generating");
  auto a = Matrix<T>::uninitialized(arguments.size, arguments.columns.value_or(arguments.size));
  auto symmetry = detail::Symmetry::general;
  if (arguments.kind == "uniform") {
    detail::fill_uniform<T>(a, arguments.seed);
  } else if (arguments.kind == "dominant") {
    detail::fill_dominant<T>(a, arguments.seed);
  } else if (arguments.kind == "conditioned") {
    detail::fill_with_condition<T>(a, arguments.condition, arguments.seed);
  } else {
    detail::fill_positive_definite<T>(a, arguments.seed);
    symmetry = arguments.complex ? detail::Symmetry::hermitian : detail::Symmetry::symmetric;
  }
  progress.emplace("Writing");
  detail::write_array<T>(output, a, symmetry, {.comments = recipe(arguments)});
}

/// The result is empty if the kind of matrix is dense.
std::optional<detail::Triplets<double>> make_sparse(const GenerateArguments& arguments) {
  const Progress progress("Generating");
  if (arguments.kind == "poisson-2d") return detail::poisson_2d(arguments.size);
  if (arguments.kind == "poisson-3d") return detail::poisson_3d(arguments.size);
  if (arguments.kind == "diffusion") return detail::diffusion_2d(arguments.size, arguments.seed);
  if (arguments.kind == "convection-diffusion") {
    return detail::convection_diffusion_2d(arguments.size, arguments.peclet);
  }
  return std::nullopt;
}

ExitCode generate(const GenerateArguments& arguments, const CLI::App& parser) {
  for (const char* option : {"--seed", "--columns", "--complex", "--condition", "--peclet"}) {
    detail::require(parser.count(option) == 0 || arguments.takes(option), "{} does not apply to the kind {}",
                    option, arguments.kind);
  }
  MatrixOutput output(arguments.out);
  if (auto sparse = make_sparse(arguments)) {
    const Progress progress("Writing");
    detail::write_coordinate(output, std::move(*sparse), {.comments = recipe(arguments)});
  } else {
    (arguments.complex ? generate_dense<std::complex<double>> : generate_dense<double>)(arguments, output);
  }
  return ExitCode::success;
}

}  // namespace

Command add_generate(CLI::App& app) {
  auto arguments = std::make_shared<GenerateArguments>();
  const auto dimension = CLI::Range(Index{1}, detail::max_dimension).description("");
  CLI::App* parser = app.add_subcommand("generate", "Write a seeded test matrix");
  parser->add_option("KIND", arguments->kind, "One of the kinds below")
      ->check(CLI::IsMember(kinds).description(""))
      ->required();
  parser->add_option("SIZE", arguments->size, "The order, or the side of the grid")
      ->transform(in_decimal())
      ->check(dimension)
      ->required();
  parser->add_option("-o,--output", arguments->out, output_help)->type_name("FILE")->required();
  parser->add_option("--seed", arguments->seed, "The same seed gives the same matrix on any machine")
      ->transform(in_decimal())
      ->capture_default_str();
  parser->add_option("--columns", arguments->columns, "For uniform; 1 gives a right-hand side")
      ->transform(in_decimal())
      ->check(dimension);
  parser->add_flag("--complex", arguments->complex, "For the dense kinds");
  parser
      ->add_option("--condition", arguments->condition, "For conditioned: the condition number in the 2-norm")
      ->capture_default_str();
  parser
      ->add_option("--peclet", arguments->peclet, "For convection-diffusion: the largest cell Peclet number")
      ->capture_default_str();
  parser->footer(kinds_help);
  return {parser, [arguments, parser] { return generate(*arguments, *parser); }};
}

}  // namespace felsic::cli
