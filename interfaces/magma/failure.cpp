#include "interfaces/magma/failure.hpp"

#include <cstdio>
#include <new>
#include <string_view>

#include "felsic/error.hpp"
#include "felsic_magma/runtime.h"

namespace felsic::magma {
namespace {

magma_int_t code_of(const Error& error) {
  // A device's failure names the device, and the host's need not.
  const std::string_view message = error.what();
  const bool of_host =
      !message.starts_with("out of memory on the ") || message.starts_with("out of memory on the CPU");
  const bool of_capture = message.find("CUDA graph capture") != std::string_view::npos;
  switch (error.code()) {
    case ErrorCode::invalid_argument: return of_capture ? MAGMA_ERR_NOT_SUPPORTED : MAGMA_ERR_ILLEGAL_VALUE;
    case ErrorCode::out_of_memory: return of_host ? MAGMA_ERR_HOST_ALLOC : MAGMA_ERR_DEVICE_ALLOC;
    case ErrorCode::bad_file:
    case ErrorCode::io: return MAGMA_ERR_FILESYSTEM;
    case ErrorCode::interrupted:
    case ErrorCode::not_solved: return MAGMA_NOTCONVERGED;
    case ErrorCode::device: break;
  }
  return MAGMA_ERR_UNEXPECTED;
}

magma_int_t say(const char* routine, magma_int_t code, const char* reason) {
  std::fprintf(stderr, "%s: %s (info = %d)\n", routine, reason, code);
  return code;
}

}  // namespace

void refuse_argument(int position) {
  throw Failure(-position, "argument " + std::to_string(position) + " is illegal");
}

magma_int_t report_failure(const char* routine) noexcept {
  try {
    throw;
  } catch (const Failure& failure) {
    return say(routine, failure.code(), failure.what());
  } catch (const Error& error) {
    return say(routine, code_of(error), error.what());
  } catch (const std::bad_alloc&) {
    return say(routine, MAGMA_ERR_HOST_ALLOC, magma_strerror(MAGMA_ERR_HOST_ALLOC));
  } catch (const std::exception& error) {
    return say(routine, MAGMA_ERR_UNKNOWN, error.what());
  } catch (...) {
    return say(routine, MAGMA_ERR_UNKNOWN, magma_strerror(MAGMA_ERR_UNKNOWN));
  }
}

}  // namespace felsic::magma

void magma_xerbla(const char* name, magma_int_t minus_info) {
  if (minus_info > 0 && minus_info < -MAGMA_ERR) {
    std::fprintf(stderr, "%s: argument %d is illegal (info = %d)\n", name, minus_info, -minus_info);
  } else {
    felsic::magma::say(name, -minus_info, magma_strerror(-minus_info));
  }
}

const char* magma_strerror(magma_int_t error) {
  switch (error) {
    case MAGMA_SUCCESS: return "success";
    case MAGMA_ERR_NOT_INITIALIZED: return "not initialized";
    case MAGMA_ERR_REINITIALIZED: return "initialized twice";
    case MAGMA_ERR_NOT_SUPPORTED: return "not supported";
    case MAGMA_ERR_ILLEGAL_VALUE: return "a value is illegal";
    case MAGMA_ERR_NOT_FOUND: return "not found";
    case MAGMA_ERR_ALLOCATION: return "an allocation failed";
    case MAGMA_ERR_INTERNAL_LIMIT: return "a limit of the library was passed";
    case MAGMA_ERR_UNALLOCATED: return "the memory was never allocated";
    case MAGMA_ERR_FILESYSTEM: return "a file cannot be read or written";
    case MAGMA_ERR_UNEXPECTED: return "the device failed";
    case MAGMA_ERR_SEQUENCE_FLUSHED: return "the sequence was flushed";
    case MAGMA_ERR_HOST_ALLOC: return "out of memory on the host";
    case MAGMA_ERR_DEVICE_ALLOC: return "out of memory on the device";
    case MAGMA_ERR_CUDASTREAM: return "a CUDA stream failed";
    case MAGMA_ERR_INVALID_PTR: return "the pointer is invalid";
    case MAGMA_ERR_NOT_IMPLEMENTED: return "not implemented";
    case MAGMA_ERR_NAN: return "the data holds NaN or infinity";
    case MAGMA_SLOW_CONVERGENCE: return "the iteration converges too slowly";
    case MAGMA_DIVERGENCE: return "the iteration diverges";
    case MAGMA_NONSPD: return "the matrix is not positive definite";
    case MAGMA_ERR_BADPRECOND: return "the preconditioner cannot be used";
    case MAGMA_NOTCONVERGED: return "the iteration did not converge";
    default: break;
  }
  if (error > 0) return "a numerical outcome, such as a zero pivot: see the routine";
  if (error > MAGMA_ERR) return "an argument is illegal";
  if (error <= MAGMA_ERR_CUSPARSE && error >= MAGMA_ERR_CUSPARSE_ZERO_PIVOT) return "cuSPARSE failed";
  return "unknown error";
}
