// The elementwise batched kernels, written once over `HostLoops` or `CudaLoops`.
#pragma once

#include "core/atomic.hpp"
#include "dense/batched/kernels.hpp"

namespace felsic::detail {

/// Lays the matrices of a stack side by side, for the loops over one matrix.
class SideBySide {
 public:
  struct Place {
    Index matrix;
    Index column;
  };

  template <class T>
  explicit SideBySide(const Stack<T>& stack)
      : layout_{stack.rows(), stack.columns() * stack.count},
        columns_(stack.columns()),
        inverse_(1.0 / static_cast<double>(columns_)) {}

  [[nodiscard]] Layout layout() const { return layout_; }
  /// The matrix and the column that the wide column j stands for. It multiplies by a reciprocal, which is
  /// exact for j < 2^50, since integer division on a GPU branches and so keeps loads from overlapping.
  FELSIC_INLINE Place operator()(Index j) const {
    const auto matrix = static_cast<Index>((static_cast<double>(j) + 0.5) * inverse_);
    return {matrix, j - matrix * columns_};
  }

 private:
  Layout layout_;
  Index columns_;
  double inverse_;
};

/// An element's loaded value, and the address of its result. `to` is null if nothing is to be stored.
template <class Loaded, class T>
struct Delivery {
  Loaded value;
  T* to;
};

template <class Loops, class Visit>
void for_each_place(Stream& stream, Layout layout, Visit visit) {
  Loops::map(
      stream, layout, [] FELSIC_SHARED(Index, Index) { return 0; },
      [=] FELSIC_SHARED(Index i, Index j, int) { visit(i, j); });
}

template <class T>
FELSIC_INLINE void swap_in_column(Block<T> column, const int* numbers, Index count, Index first_number,
                                  bool backwards, Index first_row = 0) {
  for (Index step = 0; step < count; ++step) {
    const Index k = backwards ? count - 1 - step : step;
    const Index other = numbers[k] - first_number;
    if (other < 0 || other >= column.rows) {
      for (Index i = 0; i < column.rows; ++i) column(i, 0) = not_a_number<T>();
      return;
    }
    const T moved = column(other, 0);
    column(other, 0) = column(first_row + k, 0);
    column(first_row + k, 0) = moved;
  }
}

template <class T, class Loops>
struct BatchElementwiseOver final : BatchElementwise<T> {
  void copy(Stream& stream, InStack<T> from, Band band, Stack<T> to) const override {
    const SideBySide place(to);
    const auto load = [=] FELSIC_SHARED(Index i, Index wide) {
      const auto [k, j] = place(wide);
      const bool inside = band.contains(i, j);
      return Delivery<T, T>{inside ? from[k](i, j) : T(0), inside ? &to[k](i, j) : nullptr};
    };
    const auto store = [] FELSIC_SHARED(Index, Index, Delivery<T, T> delivery) {
      if (delivery.to != nullptr) *delivery.to = delivery.value;
    };
    Loops::map(stream, place.layout(), load, store);
  }

  void combine(Stream& stream, T alpha, InStack<T> a, T beta, Stack<T> b) const override {
    using Both = Delivery<std::array<T, 2>, T>;
    const SideBySide place(b);
    if (a.is_mixed() || b.is_mixed()) {
      return for_each_place<Loops>(stream, place.layout(), [=] FELSIC_SHARED(Index i, Index wide) {
        const auto [k, j] = place(wide);
        const Block<T> to = b.fitted(k);
        if (i >= to.rows || j >= to.columns) return;
        to(i, j) =
            (alpha == T(0) ? T(0) : alpha * a.fitted(k)(i, j)) + (beta == T(0) ? T(0) : beta * to(i, j));
      });
    }
    const auto load = [=] FELSIC_SHARED(Index i, Index wide) {
      const auto [k, j] = place(wide);
      const T* from = &a[k](i, j);
      T* to = &b[k](i, j);
      return Both{{alpha == T(0) ? T(0) : *from, beta == T(0) ? T(0) : *to}, to};
    };
    const auto store = [=] FELSIC_SHARED(Index, Index, const Both& both) {
      *both.to = alpha * both.value[0] + beta * both.value[1];
    };
    Loops::map(stream, place.layout(), load, store);
  }

  void set_identity(Stream& stream, Stack<T> a) const override {
    const SideBySide place(a);
    for_each_place<Loops>(stream, place.layout(), [=] FELSIC_SHARED(Index i, Index wide) {
      const auto [k, j] = place(wide);
      a[k](i, j) = i == j ? T(1) : T(0);
    });
  }

  void spoil(Stream& stream, const int* info, Stack<T> a) const override {
    for_each_place<Loops>(stream, {a.columns(), a.count}, [=] FELSIC_SHARED(Index j, Index k) {
      const Block<T> one = a.fitted(k);
      for (Index i = 0; info[k] != 0 && j < one.columns && i < one.rows; ++i) one(i, j) = not_a_number<T>();
    });
  }

  void swap_rows(Stream& stream, Stack<T> a, Stack<const int> numbers, Index first_number, Index first_row,
                 bool backwards) const override {
    for_each_place<Loops>(stream, {a.columns(), a.count}, [=] FELSIC_SHARED(Index j, Index k) {
      const Block<T> one = a.fitted(k);
      if (j < one.columns)
        swap_in_column(one.column(j), numbers.start(k), numbers.fitted(k).rows, first_number, backwards,
                       first_row);
    });
  }

  void find_zero(Stream& stream, InStack<T> a, int* info) const override {
    for_each_place<Loops>(stream, {1, a.count}, [=] FELSIC_SHARED(Index, Index k) {
      int first = 0;
      const Block<const T> one = a.fitted(k);
      for (Index i = smaller(one.rows, one.columns); i > 0; --i)
        first = one(i - 1, i - 1) == T(0) ? static_cast<int>(i) : first;
      info[k] = first;
    });
  }
};

template <class T, class Loops>
struct BatchRoundingOver final : BatchRounding<T> {
  using Other = typename BatchRounding<T>::Other;

  void convert(Stream& stream, InStack<Other> from, Stack<T> to, int* info) const override {
    const SideBySide place(to);
    const auto load = [=] FELSIC_SHARED(Index i, Index wide) {
      const auto [k, j] = place(wide);
      return Delivery<Other, T>{from[k](i, j), &to[k](i, j)};
    };
    const auto store = [=] FELSIC_SHARED(Index, Index wide, Delivery<Other, T> delivery) {
      constexpr float largest = std::numeric_limits<float>::max();
      const Other value = delivery.value;
      const bool too_large =
          std::fabs(real_part(value)) > largest || std::fabs(imaginary_part(value)) > largest;
      if (too_large && sizeof(T) < sizeof(Other)) flag_atomically(info[place(wide).matrix]);
      *delivery.to = static_cast<T>(value);
    };
    Loops::map(stream, place.layout(), load, store);
  }
};

}  // namespace felsic::detail
