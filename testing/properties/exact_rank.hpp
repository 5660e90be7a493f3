#pragma once

#include <complex>

#include "felsic/matrix.hpp"

namespace felsic::test {

/// Without any rounding. A yes is certain, and a no is wrong for about one finite matrix in 10¹⁶.
bool has_full_rank(View<const std::complex<double>> a);

}  // namespace felsic::test
