#include "testing/fuzz/properties.hpp"

#include <zlib.h>

#include <algorithm>
#include <complex>
#include <filesystem>
#include <fstream>
#include <optional>
#include <stdexcept>
#include <string>

#include "felsic/io.hpp"
#include "matrices/io/bytes/byte_source.hpp"
#include "matrices/io/bytes/memory_file.hpp"
#include "matrices/io/matlab/framing.hpp"
#include "matrices/io/matrix_reader.hpp"
#include "matrices/io/matrix_writer.hpp"
#include "matrices/summary.hpp"

namespace felsic::test {
namespace {

using detail::MatrixReader;
using detail::MemoryFile;
using Complex = std::complex<double>;

/// A sound file of a few bytes can ask for any amount of memory, so larger matrices are only listed.
constexpr Index longest_side = 64;
const detail::Wanted wanted{.length = 3};

void demand(bool holds, const std::string& property) {
  if (!holds) throw std::logic_error("it is untrue that " + property);
}

struct FileOf : MemoryFile {
  explicit FileOf(std::string_view bytes) {
    demand(!(std::ofstream(path()) << bytes << std::flush).fail(), "a file fits in memory");
  }
};

/// What `read` makes of the file, or nothing if that is refused as it should be.
template <class Read>
auto attempt(const MemoryFile& file, Read read) -> std::optional<std::invoke_result_t<Read, MatrixReader&>> {
  try {
    MatrixReader reader(file.path(), wanted);
    return read(reader);
  } catch (const Error& error) {
    const std::string message = error.what();
    demand(message.starts_with(file.path() + ':'), "a refusal names the file: " + message);
    demand(message.size() < 50000 && std::ranges::none_of(message, [](unsigned char c) { return c < ' '; }),
           "a refusal is one line: " + message);
    demand(error.code() == ErrorCode::bad_file || error.code() == ErrorCode::invalid_argument ||
               error.code() == ErrorCode::out_of_memory,
           "a refusal blames the file or the memory: " + message);
    return {};
  }
}

template <class T>
std::optional<Matrix<T>> dense_of(const MemoryFile& file) {
  return attempt(file, [](MatrixReader& reader) { return reader.dense<T>(); });
}

template <class T>
bool same(const std::optional<Matrix<T>>& a, const std::optional<Matrix<T>>& b) {
  if (!a || !b) return !a && !b;
  return a->rows() == b->rows() && a->columns() == b->columns() &&
         std::equal(a->data(), a->data() + a->size(), b->data());
}

template <class T>
Matrix<T> expanded(const Csr<T>& a) {
  Matrix<T> dense(a.rows(), a.columns());
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index k = a.offsets()[i]; k < a.offsets()[i + 1]; ++k) dense(i, a.indices()[k]) = a.values()[k];
  }
  return dense;
}

std::string gzipped(std::string text) {
  z_stream stream{};
  constexpr int with_gzip_header = 16;
  constexpr int small_window = 9;
  deflateInit2(&stream, 1, Z_DEFLATED, small_window + with_gzip_header, 1, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::string in_utf16(std::string_view ascii, bool big_endian) {
  std::string wide = big_endian ? "\xfe\xff" : "\xff\xfe";
  for (const char c : ascii) wide += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return wide;
}

/// One of the forms that must mean the same as `ascii`. Trying them all would slow the search.
std::string repacked(const std::string& ascii) {
  const std::size_t choice = std::hash<std::string>{}(ascii);
  const std::size_t cut = choice / 8 % (ascii.size() + 1);
  switch (choice % 8) {
    case 0:  // across two blocks; in other formats, blanks may have a meaning
      return std::string(
                 ascii.starts_with("%%MatrixMarket") ? detail::ByteSource::block_bytes - cut % 4096 : 0,
                 ' ') +
             ascii;
    case 1: return gzipped(ascii.substr(0, cut)) + gzipped(ascii.substr(cut));
    case 2: return gzipped(in_utf16(ascii, false));
    case 3: return in_utf16(ascii, false);
    case 4: return in_utf16(ascii, true);
    case 5: return "\xef\xbb\xbf" + ascii;
    default: return gzipped(ascii);
  }
}

template <class T>
void check_writing(const std::optional<Matrix<T>>& a, const detail::Triplets<T>& listed) {
  const MemoryFile array;
  const MemoryFile coordinate;
  detail::OutputFile array_output(array.path());
  detail::OutputFile coordinate_output(coordinate.path());
  detail::write_array<T>(array_output, *a, listed.symmetry);
  detail::write_coordinate(coordinate_output, listed);
  demand(same(dense_of<T>(array), a), "an array reads back the same");
  demand(same(dense_of<T>(coordinate), a), "a coordinate file reads back the same");
}

/// With the comments, since the reader could take one for a row, or for Octave's.
template <class T>
void check_table_writing(const Matrix<T>& a, const std::string& comments) {
  const MemoryFile table;
  const auto link = std::filesystem::temp_directory_path() / ("felsic-" + std::to_string(getpid()) + ".csv");
  std::filesystem::create_symlink(table.path(), link);
  detail::OutputFile output(link);
  std::filesystem::remove(link);
  detail::write_array<T>(output, a, detail::Symmetry::general, {.comments = comments});
  demand(same<T>(read_dense<T>(table.path()), a.to(Device::cpu())), "a table reads back the same");
}

template <class T>
bool check_readings(const MemoryFile& file, std::string_view bytes) {
  const auto dense = dense_of<T>(file);
  const auto sparse = attempt(file, [](MatrixReader& reader) { return expanded(reader.sparse<T>()); });
  demand(same(dense, sparse), "the dense and sparse readings agree");
  if (std::ranges::all_of(bytes, [](unsigned char c) { return c > 0 && c < 0x80; }))
    demand(same(dense, dense_of<T>(FileOf(repacked(std::string(bytes))))), "packing changes nothing");
  if (!dense) return false;
  MatrixReader listed(file.path(), wanted);
  check_writing(dense, listed.triplets<T>());
  if (dense->size() > 0) check_table_writing(*dense, listed.comments());
  if constexpr (sizeof(RealOf<T>) == sizeof(double)) {
    MatrixReader reader(file.path(), wanted);
    const Index zeros = std::count(dense->data(), dense->data() + dense->size(), T{});
    demand(summarize(reader).nonzeros == dense->size() - zeros, "the summary counts the nonzeros");
  }
  return true;
}

}  // namespace

bool check_file_properties(std::string_view bytes) {
  const FileOf file(bytes);
  // What lies within the framing is matio's to parse.
  if (detail::matlab_version(bytes) != 0) {
    try {
      detail::check_matlab_framing(file.path());
    } catch (const Error&) {
      return false;
    }
    return true;
  }
  const auto header = attempt(file, [](MatrixReader& reader) { return reader.header(); });
  if (!header) return false;
  if (std::max(header->rows, header->columns) > longest_side) {
    const bool is_list = header->format == detail::FileFormat::coordinate;
    return attempt(file,
                   [&](MatrixReader& reader) {
                     return is_list ? summarize(reader).nonzeros
                                    : (reader.visit<Complex>([](const auto&) {}), 0);
                   })
        .has_value();
  }
  const bool single = bytes.size() % 4 == 0;
  if (header->field == detail::FileField::complex)
    return (single ? check_readings<std::complex<float>> : check_readings<Complex>)(file, bytes);
  return (single ? check_readings<float> : check_readings<double>)(file, bytes);
}

}  // namespace felsic::test
