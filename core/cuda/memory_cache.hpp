#pragma once

#include <cstddef>
#include <mutex>
#include <vector>

namespace felsic::detail {

/// Keeps some freed blocks of one GPU for the next request of the same size. A solve allocates some thirty
/// arrays, and at an order of a few thousand the driver would take longer over those than the solve does.
///
/// Its GPU must be the current one, and a block must be idle before it is given to `keep`.
class MemoryCache {
 public:
  explicit MemoryCache(std::size_t most_bytes) : most_bytes_(most_bytes) { blocks_.reserve(most_blocks); }

  /// Returns false if it cannot keep this one. To make room it frees the largest blocks, since each one that
  /// is kept saves a call of the driver.
  bool keep(void* pointer, std::size_t bytes) noexcept;
  /// Null if there is no such block.
  void* take(std::size_t bytes);
  /// Frees every block, and returns whether there was one.
  bool clear();
  [[nodiscard]] std::size_t bytes() const;

 private:
  struct Kept {
    void* pointer;
    std::size_t bytes;
  };

  /// Enough for the arrays of a few solvers, and few enough to search one by one.
  static constexpr std::size_t most_blocks = 256;

  void free(std::vector<Kept>::iterator block);

  std::size_t most_bytes_;
  mutable std::mutex mutex_;
  std::vector<Kept> blocks_;
  std::size_t bytes_ = 0;
};

}  // namespace felsic::detail
