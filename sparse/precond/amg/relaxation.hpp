// The vector kernels of a multigrid cycle, written once over `HostRows` or `CudaRows`.
#pragma once

#include "sparse/precond/amg/kernels.hpp"

namespace felsic::detail::amg {

/// The exponent of a peak, within the range of `power_of_two` for either sign.
FELSIC_INLINE int exponent_at(const Peak& peak) {
  constexpr int reach = std::numeric_limits<double>::max_exponent - 2;
  return larger(-reach, smaller(exponent_of(peak.size), reach));
}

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
  void relax(Stream& stream, Index size, const T* b, const T* image, const T* inverse_diagonal,
             Real<T> momentum, Real<T> weight, T* step, T* x) const override {
    if (image == nullptr) {
      Loops::for_each(stream, size,
                      [=] FELSIC_SHARED(Index i) { x[i] = step[i] = inverse_diagonal[i] * b[i] * weight; });
    } else if (momentum == 0) {
      Loops::for_each(stream, size, [=] FELSIC_SHARED(Index i) {
        x[i] += step[i] = inverse_diagonal[i] * (b[i] - image[i]) * weight;
      });
    } else {
      Loops::for_each(stream, size, [=] FELSIC_SHARED(Index i) {
        x[i] += step[i] = step[i] * momentum + inverse_diagonal[i] * (b[i] - image[i]) * weight;
      });
    }
  }

  void multiply_dense(Stream& stream, In<High> m, const T* x, T* y) const override {
    Loops::for_each(stream, m.rows, [=] FELSIC_SHARED(Index i) {
      High sum = 0;
      for (Index j = 0; j < m.columns; ++j) sum += m(i, j) * static_cast<High>(x[j]);
      y[i] = static_cast<T>(sum);
    });
  }
};

}  // namespace felsic::detail::amg
