#include "matrices/io/matrix_market/file_writer.hpp"

#include <fmt/compile.h>

#include "matrices/io/matrix_market/file_header.hpp"
#include "matrices/io/words.hpp"

namespace felsic::detail {
namespace {

template <class T>
class EntryWriter {
 public:
  EntryWriter(OutputFile& file, FileFormat format, Symmetry symmetry, std::string_view comments,
              std::string_view sizes)
      : file_(&file), format_(format) {
    file.append(fmt::format("%%MatrixMarket matrix {} {} {}\n", keyword(format), keyword(field_of<T>),
                            keyword(symmetry)));
    while (!comments.empty()) file.append(fmt::format("%{}\n", take_line(comments)));
    file.append(fmt::format("{}\n", sizes));
  }

  /// fmt prints the fewest digits that read back to the same bits, whatever the locale.
  void put(Index i, Index j, T value) {
    require_writable(*file_, i, j, value);
    const fmt::appender out(text_);
    if (format_ == FileFormat::coordinate) fmt::format_to(out, FMT_COMPILE("{} {} "), i + 1, j + 1);
    if constexpr (is_complex<T>) {
      fmt::format_to(out, FMT_COMPILE("{} {}\n"), value.real(), value.imag());
    } else {
      fmt::format_to(out, FMT_COMPILE("{}\n"), value);
    }
    if (text_.size() >= block_bytes) flush();
  }

  void flush() {
    file_->append({text_.data(), text_.size()});
    text_.clear();
  }

 private:
  static constexpr std::size_t block_bytes = std::size_t{256} << 10;

  OutputFile* file_;
  FileFormat format_;
  fmt::memory_buffer text_;
};

}  // namespace

template <Scalar T>
void append_market_array(OutputFile& file, Index rows, Index columns,
                         const std::function<const T*(Index)>& column, Symmetry symmetry,
                         std::string_view comments) {
  EntryWriter<T> writer(file, FileFormat::array, symmetry, comments, fmt::format("{} {}", rows, columns));
  for (Index j = 0; j < columns && rows > 0; ++j) {
    const T* values = column(j);
    for (Index i = first_stored_row(symmetry, j); i < rows; ++i) writer.put(i, j, values[i]);
  }
  writer.flush();
}

template <Scalar T>
void append_market_list(OutputFile& file, const Triplets<T>& a, std::string_view comments) {
  EntryWriter<T> writer(file, FileFormat::coordinate, a.symmetry, comments,
                        fmt::format("{} {} {}", a.rows, a.columns, a.entries.size()));
  for (const auto& [i, j, value] : a.entries) writer.put(i, j, value);
  writer.flush();
}

template <Scalar T>
void append_market_list(OutputFile& file, const Csr<T>& a) {
  EntryWriter<T> writer(file, FileFormat::coordinate, Symmetry::general, {},
                        fmt::format("{} {} {}", a.rows(), a.columns(), a.entries()));
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index k = a.offsets()[i]; k < a.offsets()[i + 1]; ++k) writer.put(i, a.indices()[k], a.values()[k]);
  }
  writer.flush();
}

#define FELSIC_INSTANTIATE_MARKET(T)                                                                  \
  template void append_market_array(OutputFile&, Index, Index, const std::function<const T*(Index)>&, \
                                    Symmetry, std::string_view);                                      \
  template void append_market_list(OutputFile&, const Triplets<T>&, std::string_view);                \
  template void append_market_list(OutputFile&, const Csr<T>&);
FELSIC_EACH_SCALAR(FELSIC_INSTANTIATE_MARKET)

}  // namespace felsic::detail
