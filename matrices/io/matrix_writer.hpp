// Each function writes a whole file, in the format that its name says, and commits it. Every value must be
// finite.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "core/export.hpp"
#include "felsic/matrix.hpp"
#include "felsic/sparse.hpp"
#include "matrices/io/output_file.hpp"
#include "matrices/triplets.hpp"

namespace felsic::detail {

enum class OutputFormat : std::uint8_t { matrix_market, csv, tsv, npy, npz, matlab };

/// Matrix Market, unless the extension is another format's. Throws if that is one which Felsic cannot write.
FELSIC_EXPORT OutputFormat output_format(const std::string& path);

constexpr bool is_only_dense(OutputFormat format) {
  return format == OutputFormat::csv || format == OutputFormat::tsv || format == OutputFormat::npy;
}

/// What a file says beside the values, where its format has a place for it.
struct MatrixNotes {
  /// Lines, without comment marks.
  std::string_view comments{};
  const char* name = "A";
  /// NumPy gets one column as an array of shape (n,).
  bool has_one_axis = false;
};

/// `a` is whole, and on any device. Matrix Market stores one triangle of it, unless the symmetry is general.
template <Scalar T>
FELSIC_EXPORT void write_array(OutputFile& file, View<const T> a, Symmetry symmetry = Symmetry::general,
                               const MatrixNotes& notes = {});

/// Asks for each column in turn, on the CPU, which need last only until it asks for the next. For Matrix
/// Market it holds no more than that.
template <Scalar T>
FELSIC_EXPORT void write_columns(OutputFile& file, Index rows, Index columns,
                                 const std::function<const T*(Index)>& column, const MatrixNotes& notes = {});

template <Scalar T>
FELSIC_EXPORT void write_coordinate(OutputFile& file, Triplets<T> a, const MatrixNotes& notes = {});

}  // namespace felsic::detail
