#pragma once

#include <cstddef>
#include <map>

namespace felsic::test {

/// Memory that faults when it is touched, except while an `Access` lives.
class ProtectedArena {
 public:
  explicit ProtectedArena(std::size_t capacity);
  ProtectedArena(const ProtectedArena&) = delete;
  ProtectedArena& operator=(const ProtectedArena&) = delete;
  ~ProtectedArena();

  /// Null if there is no room. The block holds NaN in every precision, and -1 as integers.
  void* allocate(std::size_t bytes);
  /// Returns false if the bytes just before or after the block were written to.
  [[nodiscard]] bool release(void* block);

  [[nodiscard]] std::size_t capacity() const { return capacity_; }

  class Access {
   public:
    explicit Access(const ProtectedArena& arena);
    Access(const Access&) = delete;
    Access& operator=(const Access&) = delete;
    ~Access();

   private:
    std::byte* start_;
    std::size_t bytes_;
  };

 private:
  std::size_t capacity_;
  std::byte* start_;
  /// The offset and size of each block, not counting its guards.
  std::map<std::size_t, std::size_t> blocks_;
};

}  // namespace felsic::test
