// NumPy's .npy, and the zip archives of such arrays that numpy.savez and scipy.sparse.save_npz write.
#pragma once

#include "matrices/io/bytes/input_file.hpp"
#include "matrices/io/file_choice.hpp"
#include "matrices/io/loaded_matrix.hpp"
#include "matrices/io/matrix_writer.hpp"

namespace felsic::detail {

bool is_npy(ByteSource& bytes);
bool is_zip(ByteSource& bytes);

FileContents read_npy(InputFile& file, const Wanted& wanted);
FileContents read_npz(InputFile& file, const Wanted& wanted);

template <Scalar T>
void append_npy(OutputFile& file, View<const T> a, const MatrixNotes& notes);

template <Scalar T>
void append_npz(OutputFile& file, View<const T> a, const MatrixNotes& notes);

template <Scalar T>
void append_npz(OutputFile& file, const Csr<T>& a, const MatrixNotes& notes);

}  // namespace felsic::detail
