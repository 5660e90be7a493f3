#pragma once

#include <string>

#include "matrices/io/matrix_writer.hpp"

namespace felsic::cli {

inline constexpr const char* input_help =
    "Matrix Market, Harwell-Boeing, CSV, .npy, .npz or .mat, which may be gzipped, or NAME.tar.gz. FILE:NAME "
    "chooses among a file's matrices";
inline constexpr const char* output_help =
    "Matrix Market, or by its name .csv, .tsv, .npy, .npz or .mat. Gzipped if it ends in .gz; - is standard "
    "output";

inline std::string input_path(const std::string& argument) {
  return argument == "-" || argument.starts_with("-:") ? "/dev/stdin" + argument.substr(1) : argument;
}

/// Installs a handler for the signals with which a user, a shell or a batch system ends a command. A signal
/// that is ignored, as under nohup, stays ignored.
void on_interrupt(void (*handler)(int));

/// The one output file of a command, where "-" is standard output. An interrupt leaves nothing of it behind.
class Output : public detail::OutputFile {
 public:
  explicit Output(const std::string& argument);
};

/// Refuses at once a name whose format cannot be written.
class MatrixOutput : public Output {
 public:
  explicit MatrixOutput(const std::string& argument)
      : Output(argument), format(detail::output_format(argument)) {}

  const detail::OutputFormat format;
};

}  // namespace felsic::cli
