// Whether a table's first row or column, though it holds numbers, only labels the others.
#pragma once

#include <optional>

#include "matrices/io/file_choice.hpp"
#include "matrices/io/tables/table_reading.hpp"

namespace felsic::detail {

/// The part of a reading that is the matrix.
struct TableBody {
  Index top = 0;
  Index left = 0;
  Index rows = 0;
  Index columns = 0;
  /// Names both readings, if the file does not settle what its first row or column, or its brackets, mean.
  std::optional<Error> doubt{};
};

TableBody find_table_body(const TableText& text, const TableReading& reading, const Wanted& wanted);

}  // namespace felsic::detail
