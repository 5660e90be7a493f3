// The vector kernels of a multigrid cycle, written once over `HostRows` or `CudaRows`.
#pragma once

#include "sparse/precond/amg/kernels.hpp"

namespace felsic::detail::amg {

/// The exponent of a peak, within the range of `power_of_two` for either sign.
FELSIC_INLINE int exponent_at(const Peak& peak) {
  constexpr int reach = std::numeric_limits<double>::max_exponent - 2;
  return larger(-reach, smaller(exponent_of(peak.size), reach));
}

template <class T>
FELSIC_INLINE T correction(const RelaxationStep<T>& step, Index i, T image) {
  return step.inverse_diagonal[i] * (step.b[i] - image) * step.weight;
}

/// The total and the first step of a `reduce_rows` that forms A x.
template <class T>
struct RowProduct {
  T sum = 0;

  FELSIC_INLINE void merge(const RowProduct& other) { sum += other.sum; }
};
template <class T>
struct AddTerm {
  SparseRows<T> a;
  const T* x;

  FELSIC_INLINE void operator()(RowProduct<T>& total, Index /*i*/, int k) const {
    total.sum += a.values[k] * x[a.indices[k]];
  }
};

template <class T, class Loops>
struct RelaxationOver final : Relaxation<T> {
  using High = Double<T>;

  void enter(Stream& stream, Index size, const High* from, const double* scales, Peak* peak,
             T* to) const override {
    Loops::sweep(
        stream, size, [=] FELSIC_SHARED(Index i) { return taxicab(from[i]) * scales[i]; },
        [] FELSIC_SHARED(Peak & total, Index, double one) { total.merge({one}); }, peak);
    Loops::for_each(stream, size, [=] FELSIC_SHARED(Index i) {
      to[i] = static_cast<T>(from[i] * scales[i] * power_of_two(-exponent_at(*peak)));
    });
  }

  void leave(Stream& stream, Index size, const T* from, const double* scales, const Peak* peak,
             High* to) const override {
    Loops::for_each(stream, size, [=] FELSIC_SHARED(Index i) {
      to[i] = static_cast<High>(from[i]) * power_of_two(exponent_at(*peak)) * scales[i];
    });
  }

  // Each case has a loop of its own, which then has no branch and vectorizes.
  void relax(Stream& stream, Index size, RelaxationStep<T> s, const T* image, T* x) const override {
    if (image == nullptr) {
      Loops::for_each(stream, size, [=] FELSIC_SHARED(Index i) {
        x[i] = s.step[i] = s.inverse_diagonal[i] * s.b[i] * s.weight;
      });
    } else if (s.momentum == 0) {
      Loops::for_each(stream, size,
                      [=] FELSIC_SHARED(Index i) { x[i] += s.step[i] = correction(s, i, image[i]); });
    } else {
      Loops::for_each(stream, size, [=] FELSIC_SHARED(Index i) {
        x[i] += s.step[i] = s.step[i] * s.momentum + correction(s, i, image[i]);
      });
    }
  }

  void relax_rows(Stream& stream, SparseRows<T> a, RelaxationStep<T> s, const T* x, T* next) const override {
    Loops::template reduce_rows<RowProduct<T>>(
        stream, a, AddTerm<T>{a, x}, [=] FELSIC_SHARED(Index i, const RowProduct<T>& image) {
          s.step[i] = (s.momentum == 0 ? T(0) : s.step[i] * s.momentum) + correction(s, i, image.sum);
          next[i] = x[i] + s.step[i];
        });
  }

  void multiply_rows(Stream& stream, Real<T> sign, SparseRows<T> a, const T* x, const T* base,
                     T* y) const override {
    Loops::template reduce_rows<RowProduct<T>>(stream, a, AddTerm<T>{a, x},
                                               [=] FELSIC_SHARED(Index i, const RowProduct<T>& image) {
                                                 y[i] = image.sum * sign + (base != nullptr ? base[i] : T(0));
                                               });
  }

  void multiply_dense(Stream& stream, In<High> m, const T* x, T* y) const override {
    Loops::template reduce_columns<RowProduct<High>>(
        stream, m.transposed().layout(),
        [=] FELSIC_SHARED(RowProduct<High> & total, Index j, Index i) {
          total.sum += m(i, j) * static_cast<High>(x[j]);
        },
        [=] FELSIC_SHARED(Index i, const RowProduct<High>& total) { y[i] = static_cast<T>(total.sum); });
  }
};

}  // namespace felsic::detail::amg
