#include <array>
#include <csignal>
#include <iostream>
#include <new>
#include <sstream>

#include "felsic/device.hpp"
#include "felsic/error.hpp"
#include "interfaces/cli/commands.hpp"
#include "interfaces/cli/printing.hpp"

namespace felsic::cli {
namespace {

constexpr const char* footer = R"(Examples:
  felsic generate uniform 1000 -o A.mtx
  felsic solve A.mtx -o X.mtx
  felsic validate A.mtx --html report.html
  felsic solve --help

Exit codes: 0 done, 1 not solved, 2 bad usage or input, 3 the machine failed (memory, GPU, disk).)";

ExitCode exit_code(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument:
    case ErrorCode::bad_file: return ExitCode::bad_input;
    case ErrorCode::not_solved: return ExitCode::not_solved;
    case ErrorCode::out_of_memory:
    case ErrorCode::device:
    case ErrorCode::io: break;
  }
  return ExitCode::machine_failed;
}

ExitCode run(int argc, char** argv) {
  CLI::App app("Solves linear systems by factoring in single precision and refining in double.", "felsic");
  app.set_version_flag("--version", "felsic " + version());
  app.require_subcommand(0, 1);
  const std::array commands{add_solve(app), add_convert(app), add_info(app), add_generate(app),
                            add_validate(app)};
  app.footer(footer);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::ostringstream help;
    if (app.exit(error, help) != 0) return ExitCode::bad_input;
    print(help.str());
    return ExitCode::success;
  }
  for (const Command& command : commands) {
    if (command.parser->parsed()) return command.run();
  }
  std::cerr << app.help();
  return ExitCode::bad_input;
}

}  // namespace
}  // namespace felsic::cli

int main(int argc, char** argv) {
  using felsic::cli::ExitCode;
  std::signal(SIGXFSZ, SIG_IGN);  // a write past `ulimit -f` then fails as one to a full disk does
  ExitCode code = ExitCode::machine_failed;
  try {
    code = felsic::cli::run(argc, argv);
  } catch (const felsic::Error& error) {
    std::cerr << error.what() << '\n';
    code = felsic::cli::exit_code(error.code());
  } catch (const std::bad_alloc&) {
    std::cerr << "out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
  return static_cast<int>(code);
}
