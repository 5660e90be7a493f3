#include <array>

#include "interfaces/cli/common/program.hpp"

namespace felsic::cli {
namespace {

constexpr const char* footer = R"(Examples:
  felsic generate uniform 1000 -o A.mtx
  felsic solve A.mtx -o X.mtx
  felsic factor A.mtx
  felsic validate A.mtx --html report.html
  felsic solve --help

Exit codes: 0 done, 1 not solved, 2 bad usage or input, 3 the machine failed (memory, GPU, disk).)";

ExitCode run(int argc, char** argv) {
  CLI::App app("Solves linear systems by factoring in single precision and refining in double.", "felsic");
  const std::array commands{add_solve(app), add_factor(app),   add_convert(app),
                            add_info(app),  add_generate(app), add_validate(app)};
  app.footer(footer);
  return run_command(app, commands, argc, argv);
}

}  // namespace
}  // namespace felsic::cli

int main(int argc, char** argv) {
  return felsic::cli::exit_code_of([&] { return felsic::cli::run(argc, argv); });
}
