// Defined only where `has_cusolver` is true.
#pragma once

#include <memory>

#include "testing/bench/library_calls.hpp"

namespace felsic::bench {

/// cuSPARSE and cuBLAS, with A preprocessed. Where they have two ways to do a thing, both are timed and the
/// faster is kept.
std::unique_ptr<LibraryCalls> cusparse_calls(const Csr<double>& a);

}  // namespace felsic::bench
