#pragma once

#include "dense/double_double.hpp"
#include "dense/operands.hpp"

namespace felsic::detail::host {

/// The sums of `ExactResidual` before b is added and they are rounded, for an A that is part of a matrix.
template <class T>
void sum_rows_exactly(ScaledMatrix<T> a, In<T> x, In<double> x_moduli, Block<RowSums<T, 1>> sums);

}  // namespace felsic::detail::host
