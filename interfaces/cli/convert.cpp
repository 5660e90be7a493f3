#include <algorithm>
#include <complex>
#include <memory>
#include <optional>

#include "core/require.hpp"
#include "interfaces/cli/common/commands.hpp"
#include "interfaces/cli/common/output.hpp"
#include "interfaces/cli/common/overwriting.hpp"
#include "interfaces/cli/common/printing.hpp"
#include "interfaces/cli/common/progress.hpp"
#include "matrices/io/matrix_reader.hpp"
#include "matrices/io/text_scanner.hpp"
#include "matrices/io/words.hpp"

namespace felsic::cli {
namespace {

struct ConvertArguments {
  std::string in;
  std::string out;
  std::string format;
  std::string precision = "double";
};

/// Whether MATLAB takes the name, and it is not the one that the comments get.
bool is_variable_name(std::string_view name) {
  constexpr std::size_t longest = 63;
  return !name.empty() && name.size() <= longest && detail::is_letter(name[0]) && name != "comments" &&
         std::ranges::all_of(name,
                             [](char c) { return detail::is_letter(c) || detail::is_digit(c) || c == '_'; });
}

/// Comments may lie among the data, so this comes after reading it.
detail::MatrixNotes notes_of(const detail::MatrixReader& reader, const MatrixOutput& output,
                             const ConvertArguments& arguments) {
  const std::string& comments = reader.comments();
  detail::require(comments.size() <= detail::max_comment_bytes,
                  "{}: the comments pass the limit of {}, and would be lost", reader.path(),
                  detail::format_bytes(detail::max_comment_bytes));
  if (output.format == detail::OutputFormat::npy && comments.find_first_not_of(" \n") != std::string::npos) {
    require_apart({"OUT", arguments.out}, {"a file with comments, which .npy cannot hold", arguments.in});
    print(printable(output.path()) + ": warning: .npy has no place for the comments, which .npz would keep\n",
          stderr);
  }
  return {.comments = comments,
          .name = is_variable_name(reader.name()) ? reader.name() : "A",
          .has_one_axis = reader.has_one_axis()};
}

template <class T>
void convert_as(detail::MatrixReader& reader, MatrixOutput& output, const ConvertArguments& arguments) {
  const bool to_array = arguments.format.empty() ? reader.header().format == detail::FileFormat::array
                                                 : arguments.format == "array";
  std::optional<Progress> progress(std::in_place, "Reading");
  const auto begin_writing = [&] {
    progress.reset();
    const detail::MatrixNotes notes = notes_of(reader, output, arguments);
    progress.emplace("Writing");
    return notes;
  };
  if (to_array) {
    const auto a = reader.dense<T>();
    detail::write_array<T>(output, a, reader.header().symmetry, begin_writing());
  } else {
    auto a = reader.triplets<T>();
    detail::write_coordinate(output, std::move(a), begin_writing());
  }
}

ExitCode convert(const ConvertArguments& arguments) {
  const NamedFile named_output{"OUT", arguments.out};
  require_apart_or_replaced(named_output, {"IN", arguments.in});
  MatrixOutput output(arguments.out);
  detail::require(arguments.format != "coordinate" || !is_only_dense(output.format),
                  "{}: this format is dense, and --format coordinate needs .mtx, .npz or .mat",
                  output.path());
  detail::MatrixReader reader(input_path(arguments.in));
  // A matrix may be rewritten in place, unless its file holds more.
  if (reader.holds_more())
    require_apart(
        named_output,
        {reader.is_archive() ? "the archive" : "a file that holds more than the matrix", arguments.in});
  if (arguments.precision == "single") {
    (reader.is_complex() ? convert_as<std::complex<float>> : convert_as<float>)(reader, output, arguments);
  } else {
    (reader.is_complex() ? convert_as<std::complex<double>> : convert_as<double>)(reader, output, arguments);
  }
  return ExitCode::success;
}

}  // namespace

Command add_convert(CLI::App& app) {
  auto arguments = std::make_shared<ConvertArguments>();
  CLI::App* parser =
      app.add_subcommand("convert", "Rewrite a matrix file, with its comments, in the format that OUT names");
  parser->add_option("IN", arguments->in, input_help)->type_name("FILE")->required();
  parser->add_option("OUT", arguments->out, output_help)->type_name("FILE")->required();
  parser->add_option("--format", arguments->format, "By default, that of IN")
      ->check(CLI::IsMember({"coordinate", "array"}));
  parser
      ->add_option("--precision", arguments->precision,
                   "single rounds each value, and refuses one that overflows")
      ->check(CLI::IsMember({"single", "double"}))
      ->capture_default_str();
  return {parser, [arguments] { return convert(*arguments); }};
}

}  // namespace felsic::cli
