// Each function writes a whole Matrix Market file and commits it. `comment` is one line, or empty.
#pragma once

#include <string_view>

#include "felsic/matrix.hpp"
#include "matrices/output_file.hpp"
#include "matrices/triplets.hpp"

namespace felsic::detail {

/// `a` is on the CPU. Unless the symmetry is general, only its lower triangle is read.
template <Scalar T>
void write_array(OutputFile& file, View<const T> a, Symmetry symmetry = Symmetry::general,
                 std::string_view comment = {});

template <Scalar T>
void write_coordinate(OutputFile& file, const Triplets<T>& a, std::string_view comment = {});

}  // namespace felsic::detail
