#include "matrices/io/matrix_reader.hpp"

#include "core/sparse_limit.hpp"
#include "felsic/io.hpp"
#include "matrices/io/file_error.hpp"
#include "matrices/io/foreign_formats.hpp"
#include "matrices/io/harwell_boeing/harwell_boeing.hpp"
#include "matrices/io/matlab/matlab_files.hpp"
#include "matrices/io/matrix_market/file_entries.hpp"
#include "matrices/io/numpy/numpy_files.hpp"
#include "matrices/io/tables/table_files.hpp"
#include "matrices/io/text_scanner.hpp"
#include "matrices/triplets_to_csr.hpp"

namespace felsic {
namespace detail {
namespace {

/// Empty for Matrix Market, which leaves the scanner at the banner.
std::optional<FileContents> load_by_format(InputFile& file, TextScanner& scanner, const Wanted& wanted) {
  if (is_npy(file.bytes())) return read_npy(file, wanted);
  if (is_zip(file.bytes())) return read_npz(file, wanted);
  if (is_matlab(file)) return read_matlab(file, wanted);
  if (is_harwell_boeing(file.bytes())) return read_harwell_boeing(scanner, wanted);
  if (!file.bytes().has_mark("%%MatrixMarket")) refuse_if_foreign(file);
  if (!scanner.next_line()) scanner.fail_at(1, "the file is empty");
  if (!at_banner(scanner)) return read_table(scanner, wanted);
  require_no_name(file.path(), wanted.name);
  return {};
}

}  // namespace

struct MatrixReader::Stream {
  Stream(const std::string& path, const std::string& member_suffix) : file(path, member_suffix) {}

  InputFile file;
  TextScanner scanner{file};
};

MatrixReader::MatrixReader(const std::filesystem::path& path, Wanted wanted) : path_(path) {
  if (wanted.name.empty()) {
    FileChoice choice = split_choice(path);
    path_ = std::move(choice.file);
    wanted.name = std::move(choice.name);
  }
  naming_file(path_, [&] { open(std::move(wanted)); });
}

MatrixReader::MatrixReader(std::string path, LoadedMatrix matrix)
    : path_(std::move(path)),
      header_(matrix.header),
      contents_(std::make_unique<FileContents>(FileContents{std::move(matrix)})) {}

MatrixReader::MatrixReader(MatrixReader&&) noexcept = default;
MatrixReader& MatrixReader::operator=(MatrixReader&&) noexcept = default;
MatrixReader::~MatrixReader() = default;

void MatrixReader::open(Wanted wanted) {
  stream_ =
      std::make_unique<Stream>(path_, wanted.name.empty() || wanted.name == "A" ? "" : '_' + wanted.name);
  is_archive_ = stream_->file.is_archive();
  if (is_archive_) wanted.name.clear();
  std::optional<FileContents> found = load_by_format(stream_->file, stream_->scanner, wanted);
  if (!found) {
    header_ = read_header(stream_->scanner);
    return;
  }
  stream_.reset();
  LoadedMatrix& matrix = found->matrix;
  if (wanted.role == MatrixRole::right_hand_side && wanted.name.empty() && found->right_hand_side)
    matrix = std::move(*found->right_hand_side);
  if (wanted.takes_as_column(matrix.header.rows, matrix.header.columns)) matrix.turn_into_column();
  header_ = matrix.header;
  contents_ = std::make_unique<FileContents>(std::move(*found));
}

const std::string& MatrixReader::comments() const {
  return contents_ ? contents_->comments : stream_->scanner.comments();
}

std::optional<MatrixReader> MatrixReader::take_right_hand_side() {
  std::optional<LoadedMatrix> b = contents_ ? std::exchange(contents_->right_hand_side, {}) : std::nullopt;
  if (!b) return {};
  return MatrixReader(path_, std::move(*b));
}

template <class T>
void MatrixReader::require_field() const {
  if (parts<T> == 1 && is_complex())
    throw line_error(path_, 1, "the matrix is complex, and cannot be read as real");
}

template <Scalar T>
Matrix<T> MatrixReader::dense() {
  require_field<T>();
  return naming_file(path_, [&] {
    const bool is_list = header_.format == FileFormat::coordinate;
    if (contents_ && !is_list) return contents_->matrix.take_array<T>();
    require_array_room(header_.rows, header_.columns, sizeof(T));
    if (is_list) return to_dense(listed<T>());
    auto a = Matrix<T>::uninitialized(header_.rows, header_.columns);
    read_array_entries<T>(stream_->scanner, header_, a);
    return a;
  });
}

template <class T>
Triplets<T> MatrixReader::listed() {
  return contents_ ? contents_->matrix.take_list<T>() : read_coordinate_entries<T>(stream_->scanner, header_);
}

template <Scalar T>
Triplets<T> MatrixReader::triplets() {
  require_field<T>();
  return naming_file(path_, [&] {
    return header_.format == FileFormat::coordinate ? listed<T>()
                                                    : to_triplets<T>(dense<T>(), header_.symmetry);
  });
}

template <Scalar T>
void MatrixReader::visit(const EntryVisitor<T>& visitor) {
  require_field<T>();
  if (!contents_) return visit_entries<T>(stream_->scanner, header_, visitor);
  if (header_.format == FileFormat::coordinate) {
    for (const Triplet<T>& entry : triplets<T>().entries) visitor(entry);
    return;
  }
  const Matrix<T> a = dense<T>();
  for (std::int32_t j = 0; j < a.columns() && a.rows() > 0; ++j) {
    for (std::int32_t i = 0; i < a.rows(); ++i) visitor({i, j, a(i, j)});
  }
}

template <Scalar T>
Csr<T> MatrixReader::sparse() {
  return naming_file(path_, [&] {
    if (header_.format == FileFormat::coordinate)
      require_csr_size(header_.rows, header_.columns, header_.entries);
    return compressed(triplets<T>());
  });
}

}  // namespace detail

template <Scalar T>
Csr<T> read_sparse(const std::filesystem::path& path) {
  return detail::MatrixReader(path).sparse<T>();
}

template <Scalar T>
Matrix<T> read_dense(const std::filesystem::path& path) {
  return detail::MatrixReader(path).dense<T>();
}

#define FELSIC_INSTANTIATE_READER(T)                                         \
  template Matrix<T> detail::MatrixReader::dense();                          \
  template detail::Triplets<T> detail::MatrixReader::triplets();             \
  template void detail::MatrixReader::visit(const detail::EntryVisitor<T>&); \
  template Csr<T> detail::MatrixReader::sparse();                            \
  template Csr<T> read_sparse(const std::filesystem::path&);                 \
  template Matrix<T> read_dense(const std::filesystem::path&);
FELSIC_EACH_SCALAR(FELSIC_INSTANTIATE_READER)

}  // namespace felsic
