#include "matrices/io/matrix_writer.hpp"

#include <algorithm>
#include <filesystem>

#include "core/room.hpp"
#include "felsic/io.hpp"
#include "matrices/io/file_error.hpp"
#include "matrices/io/harwell_boeing/harwell_boeing.hpp"
#include "matrices/io/matlab/matlab_files.hpp"
#include "matrices/io/matrix_market/file_writer.hpp"
#include "matrices/io/numpy/numpy_files.hpp"
#include "matrices/io/tables/table_files.hpp"
#include "matrices/io/words.hpp"
#include "matrices/triplets_to_csr.hpp"

namespace felsic {
namespace detail {
namespace {

bool is_unwritten_format(std::string_view extension) {
  return std::ranges::count(harwell_boeing_extensions(), extension) > 0 ||
         is_among(extension, {".xls",  ".xlsx", ".ods",    ".h5",  ".hdf5", ".nc",    ".parquet", ".feather",
                              ".json", ".pkl",  ".pickle", ".pt",  ".rds",  ".rdata", ".jld2",    ".petsc",
                              ".zip",  ".tar",  ".tgz",    ".bz2", ".xz",   ".zst",   ".7z"});
}

template <class T>
void append_array(OutputFile& file, OutputFormat format, View<const T> a, const MatrixNotes& notes) {
  for (Index j = 0; j < a.columns() && a.rows() > 0; ++j) {
    for (Index i = 0; i < a.rows(); ++i) require_writable(file, i, j, a(i, j));
  }
  switch (format) {
    case OutputFormat::npy: return append_npy(file, a, notes);
    case OutputFormat::npz: return append_npz(file, a, notes);
    case OutputFormat::matlab: return append_matlab(file, a, notes);
    default: return append_table(file, a, format == OutputFormat::tsv ? '\t' : ',', notes);
  }
}

template <class T>
void append_rows_as_npz(OutputFile& file, const Csr<T>& a) {
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index k = a.offsets()[i]; k < a.offsets()[i + 1]; ++k)
      require_writable(file, i, a.indices()[k], a.values()[k]);
  }
  append_npz(file, a, {});
}

template <class T>
Triplets<T> triplets_of(const Csr<T>& a) {
  Triplets<T> list{.rows = a.rows(), .columns = a.columns()};
  reserve_entries(list.entries, a.entries());
  for (std::int32_t i = 0; i < a.rows(); ++i) {
    for (Index k = a.offsets()[i]; k < a.offsets()[i + 1]; ++k)
      list.entries.push_back({i, a.indices()[k], a.values()[k]});
  }
  return list;
}

/// The compressed rows of the transpose are the matrix's compressed columns.
template <class T>
Csr<T> compressed_by_columns(Triplets<T> a) {
  std::swap(a.rows, a.columns);
  for (auto& [i, j, value] : a.entries) {
    if (a.symmetry == Symmetry::general) {
      std::swap(i, j);
    } else if (i != j) {
      value = mirrored(a.symmetry, value);
    }
  }
  return compressed(std::move(a));
}

}  // namespace

OutputFormat output_format(const std::string& path) {
  std::filesystem::path name = lower_case(path);
  if (name.extension() == ".gz") name = name.stem();
  const std::string extension = name.extension();
  if (is_unwritten_format(extension)) {
    throw file_error(
        path, text("Felsic does not write {} files; use .mtx, .csv, .tsv, .npy, .npz or .mat", extension));
  }
  if (extension.starts_with(".mat:") || extension.starts_with(".npz:"))
    throw file_error(path, "a file is written whole, so :NAME is only for reading");
  if (extension == ".csv") return OutputFormat::csv;
  if (extension == ".tsv") return OutputFormat::tsv;
  if (extension == ".npy") return OutputFormat::npy;
  if (extension == ".npz") return OutputFormat::npz;
  if (extension != ".mat") return OutputFormat::matrix_market;
  require_matlab_module(path);
  return OutputFormat::matlab;
}

template <Scalar T>
void write_array(OutputFile& file, View<const T> a, Symmetry symmetry, const MatrixNotes& notes) {
  if (a.memory_location().is_gpu()) return write_array<T>(file, a.to(Device::cpu()), symmetry, notes);
  if (const OutputFormat format = output_format(file.path()); format != OutputFormat::matrix_market) {
    append_array(file, format, a, notes);
  } else {
    append_market_array<T>(
        file, a.rows(), a.columns(), [&](Index j) { return &a(0, j); }, symmetry, notes.comments);
  }
  file.commit();
}

template <Scalar T>
void write_columns(OutputFile& file, Index rows, Index columns, const std::function<const T*(Index)>& column,
                   const MatrixNotes& notes) {
  if (const OutputFormat format = output_format(file.path()); format != OutputFormat::matrix_market) {
    require_array_room(rows, columns, sizeof(T));
    auto a = Matrix<T>::uninitialized(rows, columns);
    for (Index j = 0; j < columns && rows > 0; ++j) std::copy_n(column(j), rows, &a(0, j));
    append_array<T>(file, format, a, notes);
  } else {
    append_market_array<T>(file, rows, columns, column, Symmetry::general, notes.comments);
  }
  file.commit();
}

template <Scalar T>
void write_coordinate(OutputFile& file, Triplets<T> a, const MatrixNotes& notes) {
  const OutputFormat format = output_format(file.path());
  // Matrix Market's writer tests each entry as it prints it.
  if (format != OutputFormat::matrix_market) {
    for (const auto& [i, j, value] : a.entries) require_writable(file, i, j, value);
  }
  if (is_only_dense(format)) {
    naming_file(file.path(), [&] { require_array_room(a.rows, a.columns, sizeof(T)); });
    append_array<T>(file, format, to_dense(a), notes);
  } else if (format == OutputFormat::npz) {
    append_npz(file, compressed(std::move(a)), notes);
  } else if (format == OutputFormat::matlab) {
    append_matlab(file, compressed_by_columns(std::move(a)), notes);
  } else {
    append_market_list(file, a, notes.comments);
  }
  file.commit();
}

}  // namespace detail

template <Scalar T>
void write(const std::filesystem::path& path, View<const T> a) {
  detail::OutputFile file(path);
  detail::write_array(file, a);
}

template <Scalar T>
void write(const std::filesystem::path& path, const Csr<T>& a) {
  detail::OutputFile file(path);
  const Csr<T> rows = a.memory_location().is_gpu() ? a.to(Device::cpu()) : a;
  const detail::OutputFormat format = detail::output_format(path);
  if (format == detail::OutputFormat::matrix_market) {
    detail::append_market_list(file, rows);
  } else if (format == detail::OutputFormat::npz) {
    detail::append_rows_as_npz(file, rows);
  } else {
    return detail::write_coordinate(file, detail::triplets_of(rows));
  }
  file.commit();
}

#define FELSIC_INSTANTIATE_WRITER(T)                                                                    \
  template void detail::write_array(OutputFile&, View<const T>, Symmetry, const MatrixNotes&);          \
  template void detail::write_columns(OutputFile&, Index, Index, const std::function<const T*(Index)>&, \
                                      const MatrixNotes&);                                              \
  template void detail::write_coordinate(OutputFile&, Triplets<T>, const MatrixNotes&);                 \
  template void write(const std::filesystem::path&, const Csr<T>&);                                     \
  template void write(const std::filesystem::path&, View<const T>);
FELSIC_EACH_SCALAR(FELSIC_INSTANTIATE_WRITER)

}  // namespace felsic
