#pragma once

#include <functional>
#include <vector>

#include "felsic/batched.hpp"
#include "testing/dense/cases.hpp"
#include "testing/support/devices.hpp"

namespace felsic::test {

enum class Storage : std::uint8_t {
  /// Strided, in memory of exactly that size, for the sanitizer.
  packed,
  /// Strided, one below the other in one matrix, in a frame of canaries.
  stacked,
  /// Likewise, but listed by pointers, and from the bottom up.
  listed,
};
inline constexpr std::array storages{Storage::packed, Storage::stacked, Storage::listed};
inline std::ostream& operator<<(std::ostream& out, Storage way) {
  return out << "storage " << "PSL"[int(way)];
}

/// Not a multiple of any number of matrices that a GPU's warp takes together.
inline constexpr Index usual_count = 5;

/// A batch on a device, which remembers what it was made from.
template <class T>
class Tiles : public Batch<T> {
 public:
  Tiles(Device device, Storage storage, Index count, const std::function<Matrix<T>(Index)>& make)
      : storage_(storage) {
    for (Index k = 0; k < count; ++k) originals_.push_back(make(k));
    const Index rows = originals_[0].rows();
    const Index columns = originals_[0].columns();
    const bool packed = storage == Storage::packed;
    const Matrix<T> all(packed ? rows : rows * count, packed ? columns * count : columns);
    for (Index k = 0; k < count; ++k) copy(Queue(), originals_[k], place(all, k));
    if (packed) exact_ = all.to(device);
    if (!packed) framed_ = std::make_unique<Padded<T>>(all, device);
    Batch<T>& batch = *this;
    if (storage != Storage::listed) {
      batch = {place(whole(), 0), packed ? rows * columns : rows, count};
      return;
    }
    const Vector<T*> starts(count);
    for (Index k = 0; k < count; ++k) starts[k] = place(whole(), k).data();
    list_ = starts.to(device);
    batch = {list_.data(), rows, columns, whole().ld(), count, device};
  }

  [[nodiscard]] View<const T> before(Index k) const { return originals_[k]; }
  [[nodiscard]] Matrix<T> now(Index k) const { return place(whole(), k).to(Device::cpu()); }

 private:
  [[nodiscard]] View<T> whole() const { return framed_ ? View<T>(*framed_) : View<T>(exact_); }
  [[nodiscard]] View<T> place(View<T> all, Index k) const {
    const Index rows = originals_[0].rows();
    const Index columns = originals_[0].columns();
    if (storage_ == Storage::packed) return all.block(0, k * columns, rows, columns);
    return all.block((storage_ == Storage::listed ? std::ssize(originals_) - 1 - k : k) * rows, 0, rows,
                     columns);
  }

  Storage storage_;
  std::vector<Matrix<T>> originals_;
  Matrix<T> exact_;
  std::unique_ptr<Padded<T>> framed_;
  Matrix<T*> list_;
};

/// Makes the arguments of one call.
struct Setting {
  Queue queue;
  Storage storage = Storage::packed;
  Index count = usual_count;

  template <class T>
  [[nodiscard]] Tiles<T> tiles(const std::function<Matrix<T>(Index)>& make) const {
    return {queue.device(), storage, count, make};
  }
  template <class T>
  [[nodiscard]] Tiles<T> random(Index rows, Index columns, Index seed) const {
    return tiles<T>([&](Index k) { return uniform<T>(rows, columns, seed * count + k); });
  }
  template <class T>
  [[nodiscard]] Tiles<T> poisoned(Index rows, Index columns) const {
    return tiles<T>([&](Index) { return poison<T>(rows, columns); });
  }
  [[nodiscard]] Tiles<int> pivots(Index n) const {
    return tiles<int>([&](Index) { return Matrix<int>(n, 1); });
  }
  /// Filled with what no routine returns.
  [[nodiscard]] Matrix<int> info() const {
    const Vector<int> unset(count);
    fill<int>(unset, -77);
    return unset.to(queue.device());
  }
};

inline std::vector<int> values_of(View<const int> info) {
  const Matrix<int> copy = info.to(Device::cpu());
  return {copy.data(), copy.data() + copy.rows()};
}

template <class T>
bool all_nan(View<const T> a) {
  Index count = 0;
  for (Index i = 0; i < a.size(); ++i) count += std::isnan(std::real(a(i % a.rows(), i / a.rows()))) ? 1 : 0;
  return count == a.size();
}

}  // namespace felsic::test
