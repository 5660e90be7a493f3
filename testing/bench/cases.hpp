// To add a case: write its function in a file of its own, and name it in `cases`.
#pragma once

#include <array>

#include "testing/bench/result.hpp"
#include "testing/bench/settings.hpp"

namespace felsic::bench {

Comparison compare_lu(const Settings& settings, Index n);
Comparison compare_getrf(const Settings& settings, Index n);

struct Case {
  const char* name;
  const char* summary;
  Comparison (*compare)(const Settings& settings, Index size);
};

inline constexpr std::array cases{
    Case{.name = "lu",
         .summary = "a general system on the device, from the FP64 matrix to the accepted answer",
         .compare = compare_lu},
    Case{.name = "getrf", .summary = "the plain LU factorization", .compare = compare_getrf}};

}  // namespace felsic::bench
