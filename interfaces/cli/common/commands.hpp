#pragma once

#include <CLI/CLI.hpp>
#include <cctype>
#include <functional>
#include <string>

#include "felsic/types.hpp"
#include "interfaces/cli/common/exit_code.hpp"
#include "interfaces/cli/common/output.hpp"

namespace felsic::cli {

/// What to run if `parser` turns out to be the subcommand given.
struct Command {
  CLI::App* parser;
  std::function<ExitCode()> run;
};

/// Reads a whole number as decimal. CLI11 would take a number with a leading zero to be octal.
inline CLI::Validator in_decimal() {
  const auto mend = [](std::string& word) {
    while (word.size() > 1 && word[0] == '0' && std::isdigit(static_cast<unsigned char>(word[1])) != 0)
      word.erase(0, 1);
    Index number = 0;
    return CLI::detail::lexical_cast(word, number)
               ? ""
               : word + " is not a whole number in digits, or is too large";
  };
  return {mend, ""};
}

Command add_solve(CLI::App& app);
Command add_factor(CLI::App& app);
Command add_convert(CLI::App& app);
Command add_info(CLI::App& app);
Command add_generate(CLI::App& app);
Command add_validate(CLI::App& app);

}  // namespace felsic::cli
