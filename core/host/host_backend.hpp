#pragma once

#include "core/backend.hpp"

namespace felsic::detail {

Backend& host_backend();

}  // namespace felsic::detail
