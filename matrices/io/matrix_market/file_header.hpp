#pragma once

#include <cstdint>
#include <string_view>

#include "felsic/types.hpp"
#include "matrices/symmetry.hpp"

namespace felsic::detail {

enum class FileFormat : std::uint8_t { array, coordinate };
enum class FileField : std::uint8_t { real, complex, integer, pattern };

template <class T>
inline constexpr FileField field_of = is_complex<T> ? FileField::complex : FileField::real;

constexpr std::string_view keyword(FileFormat format) {
  return format == FileFormat::array ? "array" : "coordinate";
}

constexpr std::string_view keyword(FileField field) {
  switch (field) {
    case FileField::complex: return "complex";
    case FileField::integer: return "integer";
    case FileField::pattern: return "pattern";
    case FileField::real: break;
  }
  return "real";
}

/// The most entries that a coordinate file may declare. They would take 60 GiB.
inline constexpr Index max_file_entries = 4'000'000'000;

/// What the banner and the size line of a Matrix Market file say. Other formats are described in its terms.
struct FileHeader {
  FileFormat format = FileFormat::array;
  FileField field = FileField::real;
  Symmetry symmetry = Symmetry::general;
  /// The sizes and the entries leave the column out.
  bool is_vector = false;
  /// The banner names no symmetry, so `general` is only assumed.
  bool lacks_symmetry = false;
  Index rows = 0;
  Index columns = 0;
  /// How many lines of data follow.
  Index entries = 0;
};

class TextScanner;

/// These two begin at the first word of a file.
bool at_banner(const TextScanner& scanner);
FileHeader read_header(TextScanner& scanner);

}  // namespace felsic::detail
