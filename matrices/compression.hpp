#pragma once

#include "felsic/sparse.hpp"
#include "matrices/triplets.hpp"

namespace felsic::detail {

/// Throws `ErrorCode::invalid_argument` if a `Csr` cannot be so large.
void require_csr_size(Index rows, Index columns, Index entries);

/// The whole matrix, with mirror images filled in and repeats added up. Entries that are 0 stay.
/// Throws `ErrorCode::invalid_argument` if the entries at one place add up to more than T holds.
template <Scalar T>
Csr<T> compressed(Triplets<T> a);

}  // namespace felsic::detail
