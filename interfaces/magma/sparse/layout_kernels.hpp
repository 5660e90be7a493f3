// The kernels of kernels.hpp, written once over `HostRows` or `CudaRows`. A thread takes a row, so that in
// Magma_ELL, which is stored by columns, a warp's loads coalesce (Bell and Garland, "Implementing sparse
// matrix-vector multiplication on throughput-oriented processors", 2009).
#pragma once

#include <cmath>

#include "core/atomic.hpp"
#include "interfaces/magma/sparse/kernels.hpp"

namespace felsic::detail {

/// The link from entry k of row i.
FELSIC_INLINE int successor(const Pattern& a, Index i, int k) { return k + 1 < a.offsets[i + 1] ? k + 1 : 0; }

template <class T, class Loops>
struct LayoutsOver final : Layouts<T> {
  void pad(Stream& stream, SparseRows<T> a, int padding, PaddedRows<T> to, int* lengths) const override {
    Loops::for_each(stream, a.rows, [=] FELSIC_SHARED(Index i) {
      const int length = a.offsets[i + 1] - a.offsets[i];
      if (lengths != nullptr) lengths[i] = length;
      for (Index k = 0; k < to.values.columns; ++k) {
        to.indices(i, k) = k < length ? a.indices[a.offsets[i] + k] : padding;
        to.values(i, k) = k < length ? a.values[a.offsets[i] + k] : T(0);
      }
    });
  }

  void check_slots(Stream& stream, PaddedRows<T> a, Index columns, Index* flawed) const override {
    Loops::for_each(stream, a.values.rows, [=] FELSIC_SHARED(Index i) {
      for (Index k = 0; k < a.values.columns; ++k) {
        const bool inside = a.indices(i, k) >= 0 && a.indices(i, k) < columns;
        if (!inside && !(a.values(i, k) == T(0))) raise_atomically(*flawed, i + 1);
      }
    });
  }

  void look_up_slots(Stream& stream, PaddedRows<T> a, Pattern slots, int* indices) const override {
    Loops::for_each(stream, slots.rows, [=] FELSIC_SHARED(Index i) {
      for (int k = slots.offsets[i]; k < slots.offsets[i + 1]; ++k)
        indices[k] = a.indices(i, slots.indices[k]);
    });
  }

  void multiply(Stream& stream, T alpha, PaddedRows<T> a, In<T> x, T beta, Block<T> y) const override {
    Loops::for_each(stream, y.rows * y.columns, [=] FELSIC_SHARED(Index element) {
      const Index j = y.columns == 1 ? 0 : element / y.rows;
      const Index i = element - j * y.rows;
      T sum = 0;
      for (Index k = 0; k < a.values.columns; ++k) {
        const T value = a.values(i, k);
        if (!(value == T(0))) sum += value * x(a.indices(i, k), j);
      }
      y(i, j) = blend(alpha, sum, beta, y(i, j));
    });
  }

  void lead_with_diagonal(Stream& stream, SparseRows<T> a, int* indices, T* values) const override {
    Loops::for_each(stream, a.rows, [=] FELSIC_SHARED(Index i) {
      const int diagonal = a.find(i, i);
      for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
        const int place = k == diagonal ? a.offsets[i] : k + (k < diagonal ? 1 : 0);
        indices[place] = a.indices[k];
        values[place] = a.values[k];
      }
    });
  }

  void mark(Stream& stream, Pattern a, Band band, float* marks) const override {
    Loops::for_each(stream, a.rows, [=] FELSIC_SHARED(Index i) {
      for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) marks[k] = band.contains(i, a.indices[k]) ? 1 : 0;
    });
  }

  void select(Stream& stream, SparseRows<T> a, const int* chosen, int count, bool unit, int* offsets,
              int* indices, T* values) const override {
    Loops::for_each(stream, Index{a.rows} + 1, [=] FELSIC_SHARED(Index i) {
      offsets[i] = first_not(0, count, [&](int k) { return chosen[k] < a.offsets[i]; });
      if (i == a.rows) return;
      for (int k = offsets[i]; k < count && chosen[k] < a.offsets[i + 1]; ++k) {
        indices[k] = a.indices[chosen[k]];
        values[k] = unit && indices[k] == i ? T(1) : a.values[chosen[k]];
      }
    });
  }

  void link(Stream& stream, Pattern a, int* next) const override {
    Loops::for_each(stream, a.rows, [=] FELSIC_SHARED(Index i) {
      for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) next[k] = successor(a, i, k);
    });
  }

  void check_links(Stream& stream, Pattern a, const int* next, Index* flawed) const override {
    Loops::for_each(stream, a.rows, [=] FELSIC_SHARED(Index i) {
      for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
        if (next[k] != successor(a, i, k)) raise_atomically(*flawed, i + 1);
      }
    });
  }

  void invert_sizes(Stream& stream, SparseRows<T> a, RowSize size, T* factors, Index* flawed) const override {
    Loops::for_each(stream, a.rows, [=] FELSIC_SHARED(Index i) {
      double norm = 0;
      for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
        if (size != RowSize::norm && a.indices[k] != i) continue;
        norm = ::hypot(norm, double{modulus(a.values[k])});
      }
      if (norm == 0)
        raise_atomically(*flawed, i + 1);
      else if (size == RowSize::diagonal)
        factors[i] = reciprocal(a.at(i, i));
      else
        factors[i] = T(static_cast<Real<T>>(1 / (size == RowSize::norm ? norm : ::sqrt(norm))));
    });
  }

  void scale_rows(Stream& stream, const T* factors, Block<T> x) const override {
    Loops::for_each(stream, x.rows, [=] FELSIC_SHARED(Index i) {
      for (Index j = 0; j < x.columns; ++j) x(i, j) = factors[i] * x(i, j);
    });
  }
};

}  // namespace felsic::detail
