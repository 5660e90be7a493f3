// Workspace in device memory, copies between it and the host, and conversions from the public views to
// `Block`.
#pragma once

#include <span>
#include <vector>

#include "core/backend.hpp"
#include "core/block.hpp"
#include "core/capture.hpp"
#include "felsic/matrix.hpp"

namespace felsic::detail {

/// A padded leading dimension. Every column (or row) starts on a 128-byte boundary, and the stride is not a
/// multiple of 1024 bytes, which would map successive columns to the same few cache sets.
template <class T>
Index aligned_ld(Index length) {
  constexpr Index line = 128 / sizeof(T);
  const Index lines = divide_up(length, line);
  return (lines % 8 == 0 ? lines + 1 : lines) * line;
}

/// Gives a GPU's workspace back through its stream, which is quicker than through the driver.
struct ReleaseWorkspace {
  Release plainly;
  std::weak_ptr<Stream> stream;

  void operator()(void* pointer) const {
    if (const auto alive = stream.lock()) return alive->release_workspace(pointer, plainly.bytes);
    plainly(pointer);
  }
};

/// Workspace that grows when more is asked of it, and then loses its contents. What it takes during a graph
/// capture is the graph's, so an object that keeps a `Buffer` between calls must refuse capture.
template <class T>
class Buffer {
 public:
  explicit Buffer(Stream& stream) : stream_(&stream) {}

  /// Stored by columns, with no gaps.
  Block<T> block(Index rows, Index columns) { return padded(rows, columns, larger<Index>(rows, 1)); }
  /// With the padded leading dimension of `aligned_ld`.
  Block<T> aligned(Index rows, Index columns, bool by_rows = false) {
    return by_rows ? aligned(columns, rows).transposed() : padded(rows, columns, aligned_ld<T>(rows));
  }
  T* array(Index size) { return block(size, 1).data; }
  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }

  T* upload(std::span<const T> values) {
    T* to = array(std::ssize(values));
    if (!values.empty()) stream_->send(values.data(), to, values.size_bytes());
    return to;
  }
  void release() {
    memory_.reset();
    capacity_ = 0;
  }

 private:
  Block<T> padded(Index rows, Index columns, Index ld) {
    if (columns > 0 && ld > capacity_ / columns) {
      release();
      Allocation made = allocate_workspace(*stream_, ld, columns, sizeof(T));
      ReleaseWorkspace& how = memory_.get_deleter();
      how = {made.get_deleter(), {}};
      if (how.plainly.backend != nullptr && how.plainly.backend->has_own_kernels())
        how.stream = stream_->weak();
      memory_.reset(made.release());
      capacity_ = ld * columns;
    }
    return column_major(data(), rows, columns, ld);
  }

  Stream* stream_;
  std::unique_ptr<void, ReleaseWorkspace> memory_;
  Index capacity_ = 0;
};

/// Copies `size` elements from the device to the host. Waits for the stream.
template <class T>
std::vector<std::remove_const_t<T>> download(Stream& stream, T* from, Index size) {
  std::vector<std::remove_const_t<T>> values(size);
  const std::size_t bytes = values.size() * sizeof(T);
  if (bytes > 0) stream.fetch(from, values.data(), bytes);
  return values;
}

template <class T>
std::remove_const_t<T> download(Stream& stream, T* from) {
  return download(stream, from, 1).front();
}

template <class T>
DeviceScalar<T> to_device_scalar(T value) {
  return std::bit_cast<DeviceScalar<T>>(value);
}

template <class T>
Block<const DeviceScalar<T>> block_of(const View<const T>& view) {
  return column_major(reinterpret_cast<const DeviceScalar<T>*>(view.data()), view.rows(), view.columns(),
                      view.ld());
}

template <class T>
  requires(!std::is_const_v<T>)
Block<DeviceScalar<T>> block_of(const View<T>& view) {
  return column_major(reinterpret_cast<DeviceScalar<T>*>(view.data()), view.rows(), view.columns(),
                      view.ld());
}

}  // namespace felsic::detail
