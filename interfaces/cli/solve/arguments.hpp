#pragma once

#include <optional>
#include <string>

#include "felsic/types.hpp"

// CLI11's header takes many seconds to compile, so only the class is declared.
namespace CLI {
class App;
}

namespace felsic::cli {

/// The arguments of `felsic solve`, as they were typed.
struct SolveArguments {
  std::string a;
  std::optional<std::string> b;
  std::optional<std::string> guess;
  std::optional<std::string> null_space;
  std::optional<std::string> near_null_space;
  std::optional<std::string> coordinates;
  std::optional<std::string> out;
  std::optional<std::string> triangle;
  std::optional<double> rcond;
  bool make_consistent = false;
  bool json = false;
  std::string op = "none";
  std::string device = "auto";
  std::string precision = "auto";
  std::string storage = "auto";
  std::string method = "auto";
  std::string preconditioner = "auto";
  std::string accuracy = "backward";
  /// A name, or else a file.
  std::string ordering = "auto";
  std::optional<double> tolerance;
  std::optional<Index> max_iterations;
  std::optional<Index> restart;
  std::optional<Index> shadow_dimension;
  std::optional<Index> block_size;
  bool last_iterate = false;

  /// Empty if `ordering` is a name.
  [[nodiscard]] std::optional<std::string> ordering_file() const;
};

void declare(CLI::App& parser, SolveArguments& arguments);
/// Declares only the flags that say how to solve, which `felsic validate` shares.
void declare_solver_options(CLI::App& parser, SolveArguments& arguments);
/// Declares what `felsic factor` shares, which leaves out B, refinement and the Krylov methods.
void declare_factoring(CLI::App& parser, SolveArguments& arguments);

}  // namespace felsic::cli
