// Each function appends all the text of a Matrix Market file. `comments` are lines without their marks.
#pragma once

#include <functional>
#include <string_view>

#include "core/export.hpp"
#include "core/require.hpp"
#include "felsic/sparse.hpp"
#include "matrices/io/output_file.hpp"
#include "matrices/triplets.hpp"

namespace felsic::detail {

/// No format gets a value that the readers would refuse.
template <class T>
void require_writable(const OutputFile& file, Index i, Index j, T value) {
  require(has_finite_parts(value), "{}: cannot write entry ({}, {}), which is not finite", file.path(), i + 1,
          j + 1);
}

template <Scalar T>
void append_market_array(OutputFile& file, Index rows, Index columns,
                         const std::function<const T*(Index)>& column, Symmetry symmetry,
                         std::string_view comments);

template <Scalar T>
void append_market_list(OutputFile& file, const Triplets<T>& a, std::string_view comments);

template <Scalar T>
FELSIC_EXPORT void append_market_list(OutputFile& file, const Csr<T>& a);

}  // namespace felsic::detail
