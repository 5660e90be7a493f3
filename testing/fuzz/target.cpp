// libFuzzer's entry point. fuzz.sh builds and runs it.
#include <cstddef>
#include <cstdint>

#include "testing/fuzz/properties.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  felsic::test::check_file_properties({reinterpret_cast<const char*>(data), size});
  return 0;
}
