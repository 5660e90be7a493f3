// MATLAB's .mat files, of versions 4 to 7.3.
#pragma once

#include "matrices/io/bytes/input_file.hpp"
#include "matrices/io/file_choice.hpp"
#include "matrices/io/loaded_matrix.hpp"
#include "matrices/io/matrix_writer.hpp"

namespace felsic::detail {

bool is_matlab(InputFile& file);

/// Throws if this build cannot read or write `file`.
void require_matlab_module(const std::string& file);

FileContents read_matlab(InputFile& file, const Wanted& wanted);

template <Scalar T>
void append_matlab(OutputFile& file, View<const T> a, const MatrixNotes& notes);

template <Scalar T>
void append_matlab(OutputFile& file, const Csr<T>& transpose, const MatrixNotes& notes);

}  // namespace felsic::detail
