#pragma once

#include <CLI/CLI.hpp>
#include <cstdint>
#include <functional>
#include <string>

namespace felsic::cli {

enum class ExitCode : std::uint8_t { success = 0, not_solved = 1, bad_input = 2, machine_failed = 3 };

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

inline std::string input_path(const std::string& argument) {
  return argument == "-" ? "/dev/stdin" : argument;
}

}  // namespace felsic::cli
