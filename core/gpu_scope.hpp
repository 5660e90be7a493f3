// The calling thread's current GPU belongs to the caller, so Felsic sets it for each call to CUDA and puts it
// back.
#pragma once

#include <new>

namespace felsic::detail {

/// Makes a GPU the thread's current one until the end of the scope.
///
/// It restores the caller's context and not the caller's GPU. A thread that has no context counts as being on
/// GPU 0, and to make that GPU current again would create a context there, with hundreds of MB of its memory.
template <class Driver>
class GpuScope {
 public:
  /// Starts the GPU on its first use, which may throw.
  explicit GpuScope(int index) : GpuScope(started(index), std::nothrow) {}
  /// For a GPU that has been used before.
  GpuScope(int index, std::nothrow_t /*unused*/) noexcept : previous_(Driver::current_context()) {
    // A context of the caller's own on that GPU is kept, since the caller's arrays may live in it.
    has_changed_ = previous_ == nullptr || Driver::current_gpu() != index;
    if (has_changed_) Driver::make_current(Driver::primary_context(index));
  }
  GpuScope(const GpuScope&) = delete;
  GpuScope& operator=(const GpuScope&) = delete;
  ~GpuScope() {
    if (has_changed_) Driver::make_current(previous_);
  }

 private:
  static int started(int index) {
    Driver::start(index);
    return index;
  }

  typename Driver::Context previous_;
  bool has_changed_ = false;
};

}  // namespace felsic::detail
