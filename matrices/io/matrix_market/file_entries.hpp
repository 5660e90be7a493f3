// The data of a file, from a scanner that has just read `header`. Each function reads to the end of the file.
#pragma once

#include "felsic/matrix.hpp"
#include "matrices/io/matrix_market/file_header.hpp"
#include "matrices/triplets.hpp"

namespace felsic::detail {

/// Touches the elements of `a` only as their values arrive.
template <Scalar T>
void read_array_entries(TextScanner& scanner, const FileHeader& header, View<T> a);

template <Scalar T>
Triplets<T> read_coordinate_entries(TextScanner& scanner, const FileHeader& header);

/// Hands over each entry as it is stored: an array's zeros too, and on either side of the diagonal.
template <Scalar T>
void visit_entries(TextScanner& scanner, const FileHeader& header, const EntryVisitor<T>& visit);

}  // namespace felsic::detail
