#include "interfaces/c/status.hpp"

#include <array>
#include <cstdio>
#include <new>

#include "interfaces/c/arguments.hpp"

namespace felsic::c {
namespace {

/// The buffer has a fixed size, so that keeping a message cannot fail when memory has run out.
thread_local std::array<char, 1024> last_error{};

int status_of_code(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument: return FELSIC_INVALID_ARGUMENT;
    case ErrorCode::out_of_memory: return FELSIC_OUT_OF_MEMORY;
    case ErrorCode::device: return FELSIC_DEVICE_ERROR;
    case ErrorCode::not_solved: return FELSIC_NO_FACTORS;
    case ErrorCode::interrupted: return FELSIC_INTERRUPTED;
    default: return FELSIC_INTERNAL_ERROR;
  }
}

}  // namespace

int fail(int status, const char* cause) noexcept {
  std::snprintf(last_error.data(), last_error.size(), "%s", cause);
  return status;
}

int status_of_exception() noexcept {
  try {
    throw;
  } catch (const OptionError& error) {
    return fail(FELSIC_NOT_SUPPORTED, error.what());
  } catch (const Error& error) {
    return fail(status_of_code(error.code()), error.what());
  } catch (const NotSupported& error) {
    return fail(FELSIC_NOT_SUPPORTED, error.what());
  } catch (const std::bad_alloc&) {
    return fail(FELSIC_OUT_OF_MEMORY, "out of memory on the CPU");
  } catch (const std::exception& error) {
    return fail(FELSIC_INTERNAL_ERROR, error.what());
  }
}

int conclude(Report& report) {
  const int status = status_of(report);
  if (status == FELSIC_ILL_CONDITIONED)
    report.reason = "the matrix may be singular, so the answer cannot be trusted";
  return status == FELSIC_OK ? status : fail(status, report.reason.c_str());
}

int give_report(const std::optional<Report>& last, felsic_report* to) {
  if (!last) return fail(FELSIC_INVALID_ARGUMENT, "there is no report: the last call ran no solve");
  write_report(*last, to);
  return FELSIC_OK;
}

}  // namespace felsic::c

const char* felsic_last_error() { return felsic::c::last_error.data(); }
