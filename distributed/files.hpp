// Matrix files for distributed solves. Only the root opens them, so they may be pipes, and need no shared
// file system. The root streams the entries to their owners, and never holds the whole matrix.
#pragma once

#include "core/export.hpp"
#include "distributed/comm/spread.hpp"
#include "matrices/io/matrix_reader.hpp"
#include "matrices/io/matrix_writer.hpp"

namespace felsic::detail {

// These read a file on the root, and return this rank's part. `reader` is null on the other ranks.
// Collective.
template <DoubleScalar T>
FELSIC_EXPORT Matrix<T> read_spread(const Team& team, MatrixReader* reader, const Spread& spread);
template <DoubleScalar T>
FELSIC_EXPORT Csr<T> read_rows(const Team& team, MatrixReader* reader, const Axis& rows);

/// Writes and commits an array, a column at a time. `file` is null except on the root. Collective.
template <DoubleScalar T>
FELSIC_EXPORT void write_spread(const Team& team, OutputFile* file, const Spread& spread, View<const T> mine,
                                const MatrixNotes& notes = {});

}  // namespace felsic::detail
