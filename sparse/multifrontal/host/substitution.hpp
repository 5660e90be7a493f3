// Blocked substitution with the factors of one front, for either layout V of front_vectors.hpp. Every loop
// follows the factor's storage order, so that it is read once and in long runs.
#pragma once

#include "core/host/host_loops.hpp"
#include "core/host/thread_pool.hpp"
#include "sparse/multifrontal/host/front_vectors.hpp"

namespace felsic::detail::host {

/// Whether threads gain from sharing so many entries of the factors. A strip of right-hand sides takes about
/// as long as reading the entries does.
template <class T>
bool is_worth_sharing(Index entries, Index lanes) {
  constexpr Index least_bytes = 1 << 19;
  return entries * Index{sizeof(T)} * divide_up(lanes, Strip<T>::size) >= least_bytes;
}

template <class T, class V>
class FrontSteps {
 public:
  /// Y -= A X.
  static void subtract(const Block<T>& y, const Operand<T>& a, const Block<T>& x) {
    if (is_worth_sharing<T>(y.rows * x.rows, y.columns))
      subtract_shared(y, a, x);
    else
      subtract_alone(y, a, x);
  }

  /// X = T⁻¹ X.
  static void substitute(const Triangle<T>& t, const Block<T>& x) {
    if (x.rows <= small_order)
      substitute_small(t, x);
    else
      substitute_large(t, x);
  }

 private:
  /// The orders of the diagonal blocks: for the registers, for the first-level cache, and for one thread.
  static constexpr int tiny_order = 4;
  static constexpr Index small_order = 32;
  static constexpr Index unshared_order = 256;

  FELSIC_VECTORIZED static void subtract_by_columns(const Block<T>& y, const Operand<T>& a,
                                                    const Block<T>& x) {
    V::subtract_by_columns(y, a, x);
  }
  FELSIC_VECTORIZED static void subtract_by_rows(const Block<T>& y, const Operand<T>& a, const Block<T>& x) {
    V::subtract_by_rows(y, a, x);
  }
  static void subtract_alone(const Block<T>& y, const Operand<T>& a, const Block<T>& x) {
    a.block.by_rows() ? subtract_by_rows(y, a, x) : subtract_by_columns(y, a, x);
  }

  /// Threads take fixed ranges of Y's rows. Those are whole strips, and span a few pages of A's lines.
  __attribute__((noinline)) static void subtract_shared(const Block<T>& y, const Operand<T>& a,
                                                        const Block<T>& x) {
    const Blocks ranges(y.rows, a.block.by_rows() ? 48 : 960);
    run_tasks(ranges.count(), [&](Index k) {
      subtract_alone(y.rows_in(ranges[k]), {a.block.rows_in(ranges[k]), a.conjugated}, x);
    });
  }

  /// X = T⁻¹ X in blocks of `Size`, where `solve(part)` takes a diagonal block. It is left-looking if T is
  /// stored by rows, and right-looking if by columns.
  template <Index Size, auto Subtract, class Solve>
  static void in_blocks(const Triangle<T>& t, const Block<T>& x, const Solve& solve) {
    const Index count = divide_up(x.rows, Size);
    Range previous;
    for (Index step = 0; step < count; ++step) {
      const Index first = Size * (t.is_lower ? step : count - 1 - step);
      const Range own{first, smaller(first + Size, x.rows)};
      const Range done = t.is_lower ? Range{0, own.begin} : Range{own.end, x.rows};
      const Range left = t.is_lower ? Range{own.begin, x.rows} : Range{0, own.end};
      const Range target = t.block.by_rows() ? own : left;
      const Range source = t.block.by_rows() ? done : previous;
      if (step > 0) Subtract(x.rows_in(target), {t.block(target, source), t.conjugated}, x.rows_in(source));
      solve(previous = own);
    }
  }

  __attribute__((noinline)) static void substitute_large(const Triangle<T>& t, const Block<T>& x) {
    in_blocks<unshared_order, subtract>(t, x, [&](Range outer) {
      const Triangle<T> part = t(outer);
      const Block<T> own = x.rows_in(outer);
      in_blocks<small_order, subtract_alone>(
          part, own, [&](Range inner) { substitute_small(part(inner), own.rows_in(inner)); });
    });
  }

  FELSIC_VECTORIZED static void substitute_small(const Triangle<T>& t, const Block<T>& x) {
    in_blocks<tiny_order, subtract_alone>(t, x, [&](Range part) { substitute_tiny(t, x, part); });
  }

  /// An upper triangle is a lower one that is read backwards. The reciprocals do not wait for X, which keeps
  /// division out of the chain of dependence.
  static void substitute_tiny(const Triangle<T>& t, const Block<T>& x, Range part) {
    const Index first = t.is_lower ? part.begin : part.end - 1;
    const Index sign = t.is_lower ? 1 : -1;
    const T* corner = &t.block(first, first);
    const Index down = sign * t.block.row_step;
    const Index across = sign * t.block.column_step;
    const Index next = sign * x.row_step;
    const auto element = [&](int i, int k) {
      return conjugate_if(t.conjugated, corner[i * down + k * across]);
    };
    std::array<T, tiny_order> inverses{};
    unrolled<tiny_order>([&](int i) {
      if (i < part.size()) inverses[i] = t.unit_diagonal ? T(1) : reciprocal(element(i, i));
    });
    for (Index j = 0; j < V::lanes(x.columns); j += V::step) {
      T* column = &x(first, j);
      std::array<typename V::Value, tiny_order> known{};
      unrolled<tiny_order>([&](int i) {
        if (i >= part.size()) return;
        typename V::Value value = V::load(column + i * next);
        unrolled<tiny_order>([&](int k) {
          if (k < i) value = value - known[k] * element(i, k);
        });
        V::store(known[i] = value * inverses[i], column + i * next);
      });
    }
  }
};

}  // namespace felsic::detail::host
