#pragma once

#include <source_location>

#include "core/text.hpp"
#include "felsic/error.hpp"

namespace felsic::bench {

/// The runtime, cuBLAS and cuSPARSE all give 0 for success.
template <class Status>
void check_status(Status status, std::source_location where = std::source_location::current()) {
  if (status == Status{}) return;
  throw Error(ErrorCode::device, detail::text("the peer's call in {} failed with status {}",
                                              where.function_name(), static_cast<int>(status)));
}

}  // namespace felsic::bench
