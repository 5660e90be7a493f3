#pragma once

namespace felsic::detail {

/// OpenBLAS maps a buffer for each thread that first calls it, and retries for ever if `ulimit -v` or `-d`
/// forbids that. Under such a limit this maps them now, once, or throws `ErrorCode::out_of_memory`.
void claim_blas_buffers();

}  // namespace felsic::detail
