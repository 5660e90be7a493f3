#include "dense/host/long_calls.hpp"

namespace felsic::detail {

CallLimits& call_limits() {
  static CallLimits limits;
  return limits;
}

}  // namespace felsic::detail
