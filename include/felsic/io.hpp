// Matrix files. docs/files.md lists the forms that are read, and the limits.
#pragma once

#include <filesystem>

#include "felsic/matrix.hpp"
#include "felsic/sparse.hpp"
#include "felsic/types.hpp"

namespace felsic {

/// Reads Matrix Market, Harwell-Boeing, a table such as CSV, .npy, .npz or .mat into a matrix on the CPU. The
/// file may be gzipped, or an archive of the SuiteSparse collection. A complex file needs a complex T, and
/// every value must be finite in T. A malformed file throws `ErrorCode::bad_file`, with the message
/// `FILE:LINE: cause`. The path `FILE:NAME` chooses among a file's matrices. A file that needs that, or that
/// holds no matrix, throws `ErrorCode::invalid_argument`, which names those that it has.
template <Scalar T>
[[nodiscard]] FELSIC_API Matrix<T> read_dense(const std::filesystem::path& path);

/// Likewise into compressed rows. A symmetric file is mirrored, and repeated entries add up. The zeros of a
/// sparse file stay as entries, and those of a dense one do not.
template <Scalar T>
[[nodiscard]] FELSIC_API Csr<T> read_sparse(const std::filesystem::path& path);

/// Writes a file that reads back to the same bits: Matrix Market, unless the name ends in `.csv`, `.tsv`,
/// `.npy`, `.npz` or `.mat`. A further `.gz` gzips it. Every value must be finite. The file appears whole or
/// not at all: on an error, an older file is left as it was.
template <Scalar T>
FELSIC_API void write(const std::filesystem::path& path, View<const T> a);

/// Likewise as a sparse matrix, but for `.csv`, `.tsv` and `.npy`, which are dense.
template <Scalar T>
FELSIC_API void write(const std::filesystem::path& path, const Csr<T>& a);

}  // namespace felsic
