// The root alone opens files, so they may be pipes, and need no shared file system. It keeps none of A.
#pragma once

#include <functional>
#include <span>

#include "distributed/spread.hpp"
#include "matrices/matrix_reader.hpp"
#include "matrices/output_file.hpp"

namespace felsic::detail {

/// Reads a file on the root, and hands each rank its entries in the file's order, a share at a time. Mirror
/// images are included, and an array's zeros are not. `reader` is null on the other ranks. Collective.
template <DoubleScalar T>
void deal_entries(const Team& team, MatrixReader* reader, const Spread& to,
                  const std::function<void(std::span<const Triplet<T>>)>& take,
                  const EntryVisitor<T>& on_root = {});

/// Writes and commits an array, a column at a time. `file` is null except on the root. Collective.
template <DoubleScalar T>
void write_spread(const Team& team, OutputFile* file, const Spread& spread, View<const T> mine);

}  // namespace felsic::detail
