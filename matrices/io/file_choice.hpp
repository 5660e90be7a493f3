// Which of a file's matrices is read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/export.hpp"
#include "felsic/error.hpp"
#include "felsic/types.hpp"

namespace felsic::detail {

/// What a matrix is read for.
enum class MatrixRole : std::uint8_t { any, system_matrix, right_hand_side, points };

/// What the caller knows of a matrix. It chooses among a file's matrices, and among a table's readings.
struct Wanted {
  MatrixRole role = MatrixRole::any;
  /// The rows that it should have or, for points, the count of all their coordinates.
  std::optional<Index> length{};
  std::string name{};

  /// A single row of the right length stands for a column.
  [[nodiscard]] bool takes_as_column(Index rows, Index columns) const {
    return role != MatrixRole::points && rows == 1 && columns == length;
  }
  [[nodiscard]] bool has_length(Index rows, Index columns) const {
    return (role == MatrixRole::points ? rows * columns : rows) == length || takes_as_column(rows, columns);
  }
};

struct FileChoice {
  std::string file;
  std::string name{};
};

/// Splits FILE:NAME, unless a file has that whole name.
FELSIC_EXPORT FileChoice split_choice(const std::string& argument);

/// For a sound file that holds no matrix, or several, or none of the chosen name.
FELSIC_EXPORT Error no_single_matrix(const std::string& file, std::string_view cause);

struct NamedMatrix {
  std::string name;
  /// Negative for data that the user may well mean, but that cannot be read. It is listed so that another
  /// matrix is not taken in its place.
  Index rows = -1;
  Index columns = -1;
};

/// The place of the matrix called `name`. With no name, it is the only matrix that is more than one number.
/// The field `Problem.b` also answers to `b`.
FELSIC_EXPORT std::size_t choose_matrix(const std::string& file, const std::vector<NamedMatrix>& matrices,
                                        const std::string& name);

/// Throws if a name was chosen, for a format whose one matrix has none.
void require_no_name(const std::string& file, const std::string& name);

}  // namespace felsic::detail
