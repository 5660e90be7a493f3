#pragma once

#include <algorithm>

#include "core/require.hpp"
#include "felsic/sparse.hpp"

namespace felsic::detail {

/// Throws `ErrorCode::invalid_argument` if a `Csr` cannot be so large.
inline void require_csr_size(Index rows, Index columns, Index entries) {
  require(std::max({rows, columns, entries}) <= most_entries,
          "the matrix is {} x {} with {} entries, and the limit for each is {} in sparse storage", rows,
          columns, entries, most_entries);
}

}  // namespace felsic::detail
