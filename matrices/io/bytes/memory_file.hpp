#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <string>

#include "matrices/io/file_error.hpp"

namespace felsic::detail {

/// An empty file in memory, with a name by which this process can open it and seek in it.
class MemoryFile {
 public:
  MemoryFile() {
    if (descriptor_ < 0) throw system_call_error("memfd", "make a file in memory");
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  [[nodiscard]] std::string path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

 private:
  int descriptor_ = memfd_create("felsic", MFD_CLOEXEC);
};

}  // namespace felsic::detail
