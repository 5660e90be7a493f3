#include "interfaces/cli/common/program.hpp"

#include <csignal>
#include <iostream>
#include <new>
#include <sstream>

#include "felsic/device.hpp"
#include "felsic/error.hpp"
#include "interfaces/cli/common/printing.hpp"

namespace felsic::cli {
namespace {

ExitCode exit_code(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument:
    case ErrorCode::bad_file: return ExitCode::bad_input;
    case ErrorCode::interrupted:
    case ErrorCode::not_solved: return ExitCode::not_solved;
    case ErrorCode::out_of_memory:
    case ErrorCode::device:
    case ErrorCode::io: break;
  }
  return ExitCode::machine_failed;
}

}  // namespace

ExitCode run_command(CLI::App& app, std::span<const Command> commands, int argc, char** argv) {
  app.set_version_flag("--version", "felsic " + version());
  app.require_subcommand(0, 1);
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

int exit_code_of(const std::function<ExitCode()>& program) {
  std::signal(SIGXFSZ, SIG_IGN);  // a write past `ulimit -f` then fails as one to a full disk does
  ExitCode code = ExitCode::machine_failed;
  try {
    code = program();
  } catch (const Error& error) {
    std::cerr << error.what() << '\n';
    code = exit_code(error.code());
  } catch (const std::bad_alloc&) {
    std::cerr << "out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
  return static_cast<int>(code);
}

}  // namespace felsic::cli
