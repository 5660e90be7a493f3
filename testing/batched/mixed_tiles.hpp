#pragma once

#include <deque>

#include "testing/batched/tiles.hpp"

namespace felsic::test {

/// A batch of mixed sizes on a device. Each matrix lies in a frame of canaries, with an ld of its own.
template <class T>
class MixedTiles : public Batch<T> {
 public:
  MixedTiles(Device device, Index count, const std::function<Matrix<T>(Index)>& make) {
    const Vector<T*> starts(count);
    std::vector<int> rows;
    std::vector<int> columns;
    std::vector<int> ld;
    for (Index k = 0; k < count; ++k) {
      const Padded<T>& one = framed_.emplace_back(originals_.emplace_back(make(k)), device);
      // An empty matrix may have no memory at all.
      starts[k] = one.size() > 0 ? one.data() : nullptr;
      rows.push_back(static_cast<int>(one.rows()));
      columns.push_back(static_cast<int>(one.columns()));
      ld.push_back(static_cast<int>(one.ld()));
    }
    list_ = starts.to(device);
    Batch<T>& batch = *this;
    batch = {list_.data(), {rows, device}, {columns, device}, {ld, device}, count, device};
  }

  [[nodiscard]] View<const T> before(Index k) const { return originals_[k]; }
  [[nodiscard]] Matrix<T> now(Index k) const { return framed_[k].on_cpu(); }
  /// As columns of one length, which is how pivots and τ are passed. The canaries catch a write beyond a
  /// matrix's own.
  [[nodiscard]] Batch<T> as_columns(Index rows) const {
    return {list_.data(), rows, 1, std::max<Index>(rows, 1), this->count(), this->memory_location()};
  }

 private:
  std::vector<Matrix<T>> originals_;
  std::deque<Padded<T>> framed_;
  Matrix<T*> list_;
};

}  // namespace felsic::test
