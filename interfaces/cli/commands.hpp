#pragma once

#include <CLI/CLI.hpp>
#include <functional>

#include "interfaces/cli/exit_code.hpp"
#include "interfaces/cli/output.hpp"

namespace felsic::cli {

/// What to run if `parser` turns out to be the subcommand given.
struct Command {
  CLI::App* parser;
  std::function<ExitCode()> run;
};

Command add_solve(CLI::App& app);
Command add_convert(CLI::App& app);
Command add_info(CLI::App& app);
Command add_generate(CLI::App& app);
Command add_validate(CLI::App& app);

}  // namespace felsic::cli
