// The LU factors of one member's scaled A, with a thread for each row. The rows never move, so a thread ends
// up with the row of L and U at its `position`. Both forms below have one interface:
//
//   factor(a)                  Returns the thread's `FactoredRow`.
//   pivot()                    The row's element on the diagonal of U.
//   sweep<Forwards>(step)      Calls step(k, element) for each column k of the thread's row, in that
//                              direction. The element is valid only in the triangle that such a substitution
//                              reads.
#pragma once

#include "dense/batched/cuda/lu_row.cuh"
#include "mixed/batched/member.hpp"

namespace felsic::detail::gpu::checked_batch {

template <class T>
struct FactoredRow {
  Real<T> scale = 1;
  int position = -1;
  bool has_zero_pivot = false;
};

/// Scales and factors A. With `Panels`, A may be wider than one, and each is stored in the row's own matrix.
template <bool Panels, class T, class Row, class Stored>
__device__ __forceinline__ FactoredRow<T> factor_scaled(Row& row, Block<const Stored> a) {
  constexpr int width = Row::width;
  const int last = Panels ? static_cast<int>(a.columns - 1) / width * width : 0;
  const int ld = static_cast<int>(a.column_step);
  // Backwards, so that the first panel is left in registers, or in the cache.
  int exponent = std::numeric_limits<int>::min();
  for (int first = last; first >= 0; first -= width) {
    row.load(a.data, ld, first);
#pragma unroll
    for (const T value : row.values()) exponent = larger(exponent, exponent_of(value));
  }
  FactoredRow<T> result{.scale = checked::row_scale<Real<T>>(exponent)};
  for (int first = 0; first <= last; first += width) {
    // Reloading the first panel too keeps the registers free between panels, where the compiler would spill.
    if constexpr (Panels) row.load(a.data, ld, first);
#pragma unroll
    for (T& value : row.values()) value = value * result.scale;
    if constexpr (Panels) {
      if (first > 0) row.apply_earlier_panels(first);
      row.factor_panel(first, true);
      row.store(Row::Threads::rank(), first);
    } else {
      row.factor(true);
    }
  }
  result.position = row.position();
  result.has_zero_pivot = row.first_zero >= 0;
  return result;
}

/// For a matrix of one panel, which stays in registers from its first load to its last solve.
template <class T, int Lanes, int Width = Team<Lanes>::template width<T>>
class FactorsInRegisters {
 public:
  using Threads = Team<Lanes>;
  static constexpr bool has_workspace = false;

  __device__ FactorsInRegisters(T* /*workspace*/, int order, bool present)
      : order_(order), row_({nullptr, order, order}, present) {}

  template <class Stored>
  __device__ __forceinline__ FactoredRow<T> factor(const Block<const Stored>& a) {
    return factor_scaled<false, T>(row_, a);
  }

  [[nodiscard]] __device__ __forceinline__ T pivot() const { return row_.pivot(); }

  template <bool Forwards, class Step>
  __device__ __forceinline__ void sweep(const Step& step) {
#pragma unroll
    for (int j = 0; j < Row::width; ++j) {
      const int k = Forwards ? j : Row::width - 1 - j;
      if (k < order_) step(k, row_.values()[k]);
    }
  }

 private:
  using Row = batch_lu::RowInWarp<T, Lanes, Width>;

  int order_;
  Row row_;
};

/// For a matrix of any number of panels. Each thread reads only its own row of the workspace.
template <class T>
class FactorsInMemory {
 public:
  using Threads = Team<warp_size>;
  static constexpr bool has_workspace = true;

  __device__ FactorsInMemory(T* workspace, int order, bool /*present*/)
      : workspace_(workspace), order_(order) {}

  template <class Stored>
  __device__ __forceinline__ FactoredRow<T> factor(const Block<const Stored>& a) {
    batch_lu::RowInBlock<T> row({workspace_, order_, order_, 1, order_}, Threads::rank() < order_);
    const FactoredRow<T> factored = factor_scaled<true, T>(row, a);
    position_ = factored.position;
    return factored;
  }

  [[nodiscard]] __device__ T pivot() const {
    return position_ < 0 ? T(0) : workspace_[Threads::rank() + position_ * order_];
  }

  /// Loads a run of elements ahead of the steps, each of which waits at a barrier.
  template <bool Forwards, class Step>
  __device__ __forceinline__ void sweep(const Step& step) {
    constexpr int run = smaller<int>(8, 64 / sizeof(T));
    const auto column = [&](int count) { return Forwards ? count : order_ - 1 - count; };
    // The steps that eliminate from this row.
    const int needed = position_ < 0 ? 0 : column(position_);
    const T* own = workspace_ + Threads::rank();
    const auto fetch = [&](int first) {
      std::array<T, run> elements;
#pragma unroll
      for (int j = 0; j < run; ++j) elements[j] = first + j < needed ? own[column(first + j) * order_] : T(0);
      return elements;
    };
    std::array<T, run> next = fetch(0);
#pragma unroll 1
    for (int first = 0; first < order_; first += run) {
      const std::array<T, run> now = next;
      next = fetch(first + run);
#pragma unroll
      for (int j = 0; j < run; ++j) {
        if (first + j >= order_) break;
        step(column(first + j), now[j]);
      }
    }
  }

 private:
  T* workspace_;
  int order_;
  int position_ = -1;
};

}  // namespace felsic::detail::gpu::checked_batch
