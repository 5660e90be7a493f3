// The data of a file, from a scanner that has just read `header`. Each function reads to the end of the file.
#pragma once

#include "felsic/matrix.hpp"
#include "matrices/file_header.hpp"
#include "matrices/triplets.hpp"

namespace felsic::detail {

/// Touches the elements of `a` only as their values arrive.
template <Scalar T>
void read_array_entries(TextScanner& scanner, const FileHeader& header, View<T> a);

template <Scalar T>
Triplets<T> read_coordinate_entries(TextScanner& scanner, const FileHeader& header);

}  // namespace felsic::detail
