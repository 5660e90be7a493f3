// Folders and archives as the SuiteSparse Matrix Collection lays them out: beside NAME.mtx lie its
// companions, such as the right-hand side NAME_b.mtx.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/export.hpp"
#include "matrices/io/matrix_reader.hpp"

namespace felsic::detail {

/// The NAME of NAME.mtx.gz and the like; empty for another kind of file.
FELSIC_EXPORT std::string matrix_name(const std::filesystem::path& file);

struct FoundFiles {
  /// A folder that cannot be listed is here too, so that reading it reports why.
  std::vector<std::filesystem::path> matrices;
  std::vector<std::filesystem::path> companions;
  /// The matrices that are CSV files found in a folder, where such a file often holds something else.
  std::set<std::filesystem::path> may_be_other_tables;
};

/// The given files, and those in and below the given folders that are named like matrices. Each comes once.
/// Throws `ErrorCode::bad_file` if a given path does not exist.
FELSIC_EXPORT FoundFiles find_matrix_files(const std::vector<std::filesystem::path>& paths);

/// The one that A's file carries, or NAME_b from the same archive or folder. In an archive that comes through
/// a pipe it finds none, since it would have to read that again.
FELSIC_EXPORT std::optional<MatrixReader> open_right_hand_side(MatrixReader& a);

}  // namespace felsic::detail
