#include "matrices/io/matlab/matlab_files.hpp"

#include <vector>

#include "core/modules.hpp"
#include "matrices/io/bytes/memory_file.hpp"
#include "matrices/io/bytes/seekable_file.hpp"
#include "matrices/io/file_error.hpp"
#include "matrices/io/matlab/framing.hpp"
#include "matrices/io/matlab/matlab_module.hpp"
#include "matrices/io/words.hpp"

namespace felsic::detail {
namespace {

MatlabModule& matlab_module() {
  static auto& loaded = load_module<MatlabModule>(
      {.file = "libfelsic_matlab.so", .entry = "felsic_matlab_module", .library = "matio"},
      ErrorCode::bad_file, "MATLAB's files cannot be used");
  return loaded;
}

void require_version_5_size(const OutputFile& file, double bytes) {
  constexpr double most_bytes = 0x1p31 - 1024;
  require(bytes <= most_bytes, "{}: the matrix takes {}, and the limit of .mat is 2 GiB; use .npz or .mtx",
          file.path(), format_bytes(bytes));
}

/// The real parts of `values` are the first column, and any imaginary parts the second.
template <class Part, class T>
Matrix<Part> split_parts(View<const T> values) {
  require_array_room(values.size(), parts<T>, sizeof(Part));
  Matrix<Part> split(values.size() + 1, parts<T>);  // so that no part is a null pointer
  for (Index j = 0, k = 0; k < values.size(); ++j) {
    for (Index i = 0; i < values.rows(); ++i, ++k) {
      split(k, 0) = std::real(values(i, j));
      if constexpr (is_complex<T>) split(k, 1) = values(i, j).imag();
    }
  }
  return split;
}

/// matio writes only to a file that it can name and seek in, and `OutputFile` may be neither.
void append_variable(OutputFile& file, const MatlabVariable& a, std::string_view comments) {
  const MemoryFile memory;
  naming_file(file.path(), [&] {
    matlab_module().write(memory.path(), a, comments);
    check_matlab_framing(memory.path());  // matio does not notice a write that fails
  });
  InputFile written(memory.path());
  std::vector<char> block(ByteSource::block_bytes);
  while (const std::size_t count = written.bytes().read(block)) file.append({block.data(), count});
}

}  // namespace

// Version 4 has no mark, and is known by its name and by being binary.
bool is_matlab(InputFile& file) {
  const std::string name = lower_case(file.path());
  const std::string_view start = file.bytes().peek(matlab_header_bytes);
  return matlab_version(start) != 0 || ((name.ends_with(".mat") || name.ends_with(".mat.gz")) &&
                                        start.substr(0, 4).find('\0') != std::string_view::npos);
}

void require_matlab_module(const std::string& file) {
  naming_file(file, [] { matlab_module(); });
}

FileContents read_matlab(InputFile& file, const Wanted& wanted) {
  MatlabModule& module = matlab_module();
  const SeekableFile seekable(file);
  check_matlab_framing(seekable.path());
  return module.read(seekable.path(), file.path(), wanted.name);
}

template <Scalar T>
void append_matlab(OutputFile& file, View<const T> a, const MatrixNotes& notes) {
  require_version_5_size(file, static_cast<double>(a.size()) * sizeof(T));
  const auto split = split_parts<RealOf<T>>(a);
  append_variable(file,
                  {.name = notes.name,
                   .rows = a.rows(),
                   .columns = a.columns(),
                   .is_single = std::same_as<RealOf<T>, float>,
                   .real = split.data(),
                   .imaginary = is_complex<T> ? &split(0, 1) : nullptr},
                  notes.comments);
}

// MATLAB's sparse matrices are always in double precision.
template <Scalar T>
void append_matlab(OutputFile& file, const Csr<T>& transpose, const MatrixNotes& notes) {
  require_version_5_size(file,
                         static_cast<double>(transpose.entries() * (sizeof(int) + parts<T> * sizeof(double)) +
                                             transpose.rows() * sizeof(int)));
  const auto split = split_parts<double, T>(transpose.values());
  append_variable(file,
                  {.name = notes.name,
                   .rows = transpose.columns(),
                   .columns = transpose.rows(),
                   .is_single = false,
                   .real = split.data(),
                   .imaginary = is_complex<T> ? &split(0, 1) : nullptr,
                   .offsets = transpose.offsets().data(),
                   .indices = transpose.indices().data()},
                  notes.comments);
}

#define FELSIC_INSTANTIATE_MATLAB(T)                                           \
  template void append_matlab(OutputFile&, View<const T>, const MatrixNotes&); \
  template void append_matlab(OutputFile&, const Csr<T>&, const MatrixNotes&);
FELSIC_EACH_SCALAR(FELSIC_INSTANTIATE_MATLAB)

}  // namespace felsic::detail
