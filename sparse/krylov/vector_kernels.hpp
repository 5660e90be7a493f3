// The vector kernels of Krylov methods, written once over `HostRows` or `CudaRows`.
#pragma once

#include "core/symmetry.hpp"
#include "dense/double_double.hpp"
#include "dense/elementwise.hpp"
#include "sparse/formats/structure.hpp"

namespace felsic::detail {

/// One element of each of the two vectors whose `Sums` a sweep forms.
template <class T>
struct Pair {
  T x;
  T y;
};

/// Element i of a linear combination of vectors.
template <class T, int Count>
struct Combination {
  std::array<Term<T>, Count> terms;

  FELSIC_INLINE T operator()(Index i, Index /*j*/) const {
    T sum = terms[0].factor * terms[0].vector[i];
    for (int k = 1; k < Count; ++k) sum += terms[k].factor * terms[k].vector[i];
    return sum;
  }
};

template <class T>
struct StoreAt {
  T* to;

  FELSIC_INLINE void operator()(Index i, Index /*j*/, T value) const { to[i] = value; }
};

/// The `add` of a sweep that stores y and sums it in the same pass.
template <class T>
struct StoreAndSum {
  T* y;

  FELSIC_INLINE void operator()(Sums<T>& sums, Index i, Pair<T> pair) const {
    y[i] = pair.y;
    sums.add(pair.x, pair.y);
  }
};

template <class T, class Loops>
struct VectorsOver final : Vectors<T> {
  void combine(Stream& stream, Index size, std::span<const Term<T>> t, T* y) const override {
    const auto run = [&](auto combination) { Loops::map(stream, {size, 1}, combination, StoreAt<T>{y}); };
    if (t.size() == 1) run(Combination<T, 1>{{t[0]}});
    if (t.size() == 2) run(Combination<T, 2>{{t[0], t[1]}});
    if (t.size() == 3) run(Combination<T, 3>{{t[0], t[1], t[2]}});
  }

  void step(Stream& stream, Index size, const T* x, Term<T> term, T* y, const T* against,
            Sums<T>* sums) const override {
    // With no `against`, x is read in its place: that costs no memory traffic, and spares the load a branch.
    const T* other = against != nullptr ? against : x;
    const auto load = [=] FELSIC_SHARED(Index i) {
      const T sum = x[i] + term.factor * term.vector[i];
      const T partner = other[i];
      return Pair<T>{against != nullptr ? partner : sum, sum};
    };
    Loops::sweep(stream, size, load, StoreAndSum<T>{y}, sums);
  }

  void sum(Stream& stream, Index size, const T* x, const T* y, Sums<T>* sums) const override {
    const auto load = [=] FELSIC_SHARED(Index i) { return Pair<T>{x[i], y[i]}; };
    const auto add = [] FELSIC_SHARED(Sums<T> & total, Index, Pair<T> pair) { total.add(pair.x, pair.y); };
    Loops::sweep(stream, size, load, add, sums);
  }
};

template <class T, class Loops>
struct PrecisionCastOver final : PrecisionCast<T> {
  using High = Double<T>;

  void demote(Stream& stream, Index size, const High* from, double scale, T* to) const override {
    const auto demoted = [=] FELSIC_SHARED(Index i, Index) { return static_cast<T>(from[i] * scale); };
    Loops::map(stream, {size, 1}, demoted, StoreAt<T>{to});
  }

  void demote_divided(Stream& stream, Index size, const High* from, const double* divisors, double scale,
                      T* to) const override {
    const auto demoted = [=]
        FELSIC_SHARED(Index i, Index) { return static_cast<T>(from[i] / divisors[i] * scale); };
    Loops::map(stream, {size, 1}, demoted, StoreAt<T>{to});
  }

  void demote_diagonals(Stream& stream, SparseRows<High> a, double scale,
                        const Diagonals<T>& to) const override {
    Loops::for_each(stream, a.rows, [=] FELSIC_SHARED(Index i) {
      int k = a.offsets[i];
      for (int d = 0; d < to.values.columns; ++d) {
        const bool present = k < a.offsets[i + 1] && a.indices[k] - i == to.shifts[d];
        to.values(i, d) = present ? static_cast<T>(a.values[k++] * scale) : T(0);
      }
    });
  }

  void absorb(Stream& stream, Index size, T* dx, double scale, High* x) const override {
    const auto sum = [=] FELSIC_SHARED(Index i, Index) { return x[i] + static_cast<High>(dx[i]) * scale; };
    Loops::map(stream, {size, 1}, sum, StoreAt<High>{x});
    stream.fill_zero(dx, size * sizeof(T));
  }
};

template <class T, class Loops>
struct SparseJudgeOver final : SparseJudge<T> {
  void residual(Stream& stream, SparseRows<T> a, const T* x, const T* b, double lift, T* r, double* ratios,
                double* all_terms) const override {
    const auto add = [=] FELSIC_SHARED(RowSums<T, 1> & sums, Index, int k) {
      const T value = a.values[k];
      const T unknown = x[a.indices[k]];
      sums.subtract(0, value, unknown * lift);
      // A product of nonzeros counts in |A||x| even if it underflows, so that its row is not taken as exact.
      const double least = smaller(smaller(taxicab(value), taxicab(unknown)), double{least_double});
      sums.moduli[0] += worse(modulus(value * (unknown * lift)), least);
    };
    const auto finish = [=] FELSIC_SHARED(Index i, const RowSums<T, 1>& sums) {
      // x times 0 is NaN for an x that is not finite, which an empty column of A would otherwise hide.
      r[i] = sums.plus(0, b[i] * lift) + x[i] * 0.0;
      const double terms = sums.moduli[0] + modulus(b[i] * lift);
      if (all_terms != nullptr) all_terms[i] = terms;
      // In a row of tiny terms, what each product may have lost to underflow is added to the error.
      const double hidden =
          terms > 0 && terms < 0x1p-900 ? 2 * (a.offsets[i + 1] - a.offsets[i]) * least_double : 0;
      ratios[i] = std::isfinite(terms) ? smaller(error_ratio(modulus(r[i]) + hidden, terms), 1.0) : 1;
    };
    Loops::template reduce_rows<RowSums<T, 1>>(stream, a, add, finish);
  }

  void count_signs(Stream& stream, SparseRows<T> a, DiagonalSigns* signs) const override {
    const auto load = [=] FELSIC_SHARED(Index i) {
      const double entry = real_part(a.at(i, i));
      return DiagonalSigns{entry > 0 ? 1 : 0, entry < 0 ? 1 : 0};
    };
    const auto add = []
        FELSIC_SHARED(DiagonalSigns & total, Index, const DiagonalSigns& one) { total.merge(one); };
    Loops::sweep(stream, a.rows, load, add, signs);
  }

  void sum(Stream& stream, Index size, const T* r, double scale, const double* ratios,
           ResidualSums* sums) const override {
    const auto load = [=] FELSIC_SHARED(Index i) {
      // A nonzero whose square underflows still counts, so that only r = 0 has the norm 0.
      const double least = smaller(taxicab(r[i]), double{least_double});
      return ResidualSums{worse(squared_modulus(r[i] * scale), least), ratios != nullptr ? ratios[i] : 0};
    };
    const auto add = []
        FELSIC_SHARED(ResidualSums & total, Index, const ResidualSums& one) { total.merge(one); };
    Loops::sweep(stream, size, load, add, sums);
  }

  // The last such entry is wanted, so the last few go first. One found there spares the search for all
  // others.
  void find_asymmetry(Stream& stream, SparseRows<T> a, bool conjugated, Index* found) const override {
    constexpr int few = 256;
    const auto compare = [=] FELSIC_SHARED(Index i, int k) {
      if (has_reached(*found, k + 1)) return;
      const Index j = a.indices[k];
      const auto diagonals = [&] { return DiagonalPair<T>{a.at(i, i), a.at(j, j)}; };
      const T image = j == i ? a.values[k] : a.at(j, i);
      if (!mirrors(a.values[k], conjugate_if(!conjugated, image), diagonals)) raise_atomically(*found, k + 1);
    };
    Loops::for_each(stream, a.entries > few * few ? few : 0, [=] FELSIC_SHARED(Index back) {
      const int k = a.entries - 1 - static_cast<int>(back);
      compare(first_not(0, a.rows, [&](int i) { return a.offsets[i + 1] <= k; }), k);
    });
    for_each_entry<Loops>(stream, a, compare);
  }
};

}  // namespace felsic::detail
