// The patterns that the sparse direct solver treats apart: bands, triangles and block triangles.
#pragma once

#include "testing/properties/problem.hpp"

namespace felsic::test {

/// Zeroes the elements of a square A outside a random such pattern, and may then permute it: its rows apart
/// from its columns only if it is `general`. It withdraws what `problem` can no longer claim of A.
void impose_structure(Dice& dice, View<Z> a, bool general, Problem& problem);

}  // namespace felsic::test
