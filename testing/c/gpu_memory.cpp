// The GPU's memory for callers in C and Fortran, which then need no CUDA headers.
#include <list>

#include "felsic/matrix.hpp"

using namespace felsic;

/// The copy lasts as long as the program.
extern "C" void* test_copy_to_gpu(const void* from, std::size_t bytes) {
  static auto* const copies = new std::list<Matrix<char>>;
  const auto size = static_cast<Index>(bytes);
  const View<const char> source(static_cast<const char*>(from), size, 1, size + 1);
  return copies->emplace_back(source.to(Device::gpu())).data();
}

extern "C" void test_copy_from_gpu(void* to, const void* from, std::size_t bytes) {
  const auto size = static_cast<Index>(bytes);
  copy<char>(Queue::after_all(Device::gpu()),
             {static_cast<const char*>(from), size, 1, size + 1, Device::gpu()},
             {static_cast<char*>(to), size, 1, size + 1});
}

extern "C" void* test_cuda_stream() {
  static auto* const queue = new Queue(Device::gpu());
  return queue->cuda_stream();
}
