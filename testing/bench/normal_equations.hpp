#pragma once

#include "felsic/matrix.hpp"

namespace felsic::bench {

/// max |Aᴴ(b - Ax)|ⱼ / (|A|ᴴ(|A||x| + |b|))ⱼ in the worst column, in long double, or NaN if X is not finite.
/// It is 0 for a least-squares solution. The views are on the CPU.
template <Scalar T>
double normal_equations_error(View<const T> a, View<const T> x, View<const T> b);

}  // namespace felsic::bench
