// The CPU's own forms of the kernels on A that every solve or refactorization runs.
//
// The residual's double-double sums are bound by arithmetic, and most rows are too short to vectorize. So
// each lane of a vector takes a row of its own, and adds that row's terms in the same order as
// `ResidualRows`.
#include "sparse/multifrontal/entries.hpp"

#include <algorithm>
#include <cstring>

#include "sparse/host/host_rows.hpp"
#include "sparse/multifrontal/host/install.hpp"

namespace felsic::detail::host {
namespace {

constexpr int lanes = 4;
using Lanes = double __attribute__((vector_size(lanes * sizeof(double))));
using LaneBits = std::int64_t __attribute__((vector_size(lanes * sizeof(double))));

template <class Value>
Lanes each_lane(const Value& value) {
  return Lanes{value(0), value(1), value(2), value(3)};
}

Lanes absolute(const Lanes& x) { return Lanes(LaneBits(x) & std::numeric_limits<std::int64_t>::max()); }

/// A real or a complex number in each lane.
struct Numbers {
  Lanes re;
  Lanes im;

  template <class Value>
  static Numbers of(const Value& value) {
    return {each_lane([&](int l) { return real_part(value(l)); }),
            each_lane([&](int l) { return imaginary_part(value(l)); })};
  }
  [[nodiscard]] Lanes squares() const { return re * re + im * im; }
};

Lanes roots(const Lanes& x) {
  return each_lane([&](int l) { return std::sqrt(x[l]); });
}

/// The moduli of complex numbers, which are left to `careful(l)` if a square may have overflowed or
/// underflowed.
template <class Careful>
Lanes moduli_of(const Numbers& z, const Careful& careful) {
  const Lanes squares = z.squares();
  const LaneBits is_safe = (squares > 0x1p-900 && squares < 0x1p900) || (z.re == 0 && z.im == 0);
  return (is_safe[0] & is_safe[1] & is_safe[2] & is_safe[3]) != 0 ? roots(squares) : each_lane(careful);
}

/// One sum in double-double for each lane.
struct LaneSums {
  Lanes head{};
  Lanes tail{};

  void add_product(const Lanes& a, const Lanes& b) {
    const Lanes product = a * b;
    const Lanes error = each_lane([&](int l) { return std::fma(a[l], b[l], -product[l]); });
    add_exactly(head, tail, product, error);
  }
  [[nodiscard]] Lanes plus(Lanes b) const {
    Lanes rest{};
    add_exactly(b, rest, head, tail);
    return b + rest;
  }
};

/// `RowSums` for adjacent rows of one column.
template <class T>
struct AdjacentSums {
  LaneSums re;
  LaneSums im;
  Lanes moduli{};

  void subtract(const Numbers& a, const Numbers& x) {
    re.add_product(a.re, -x.re);
    if constexpr (is_complex<T>) {
      re.add_product(a.im, x.im);
      im.add_product(a.re, -x.im);
      im.add_product(a.im, -x.re);
    }
  }

  void finish(const T* b, T* r, double* d) const {
    const Numbers given = Numbers::of([&](int l) { return b[l]; });
    const Lanes real = re.plus(given.re);
    Lanes terms = moduli;
    if constexpr (is_complex<T>) {
      terms += moduli_of(given, [&](int l) { return modulus(b[l]); });
      const Lanes imaginary = im.plus(given.im);
      for (int l = 0; l < lanes; ++l) r[l] = {real[l], imaginary[l]};
    } else {
      terms += absolute(given.re);
      std::memcpy(r, &real, sizeof(real));
    }
    std::memcpy(d, &terms, sizeof(terms));
  }
};

/// The residuals of `lanes` rows from `first` on, none of them empty. A row that has ended repeats its last
/// entry as a zero.
template <class T, int Columns>
void residual_in_lanes(const ScaledRows<T>& a, const ResidualBlocks<T>& blocks, Index first, Index longest) {
  std::array<AdjacentSums<T>, Columns> sums;
  const int* offsets = a.offsets + first;
  const int* exponents = a.row_exponents + first;
  const Lanes lengths = each_lane([&](int l) { return static_cast<double>(offsets[l + 1] - offsets[l]); });
  Lanes steps{};
  for (Index step = 0; step < longest; ++step, steps += 1) {
    const auto entry = [&](int l) { return smaller(offsets[l] + step, Index{offsets[l + 1]} - 1); };
    const auto column = [&](int l) { return a.indices[entry(l)]; };
    const Lanes powers =
        each_lane([&](int l) { return power_of_two(exponents[l] + a.column_exponents[column(l)]); });
    const Lanes scales = Lanes(LaneBits(powers) & (steps < lengths));
    Numbers values = Numbers::of([&](int l) { return a.values[entry(l)]; });
    values = {values.re * scales, values.im * scales};
    Lanes sizes = absolute(values.re);
    if constexpr (is_complex<T>)
      sizes = moduli_of(values, [&](int l) { return modest_modulus(T(values.re[l], values.im[l])); });
#pragma GCC unroll 4
    for (int j = 0; j < Columns; ++j) {
      const Numbers x =
          Numbers::of([&](int l) { return blocks.x.data[column(l) + j * blocks.x.column_step]; });
      const auto x_modulus = [&](int l) {
        return blocks.x_moduli.data[column(l) + j * blocks.x_moduli.column_step];
      };
      sums[j].subtract(values, x);
      sums[j].moduli += sizes * absolute(is_complex<T> ? each_lane(x_modulus) : x.re);
    }
  }
#pragma GCC unroll 4
  for (int j = 0; j < Columns; ++j)
    sums[j].finish(&blocks.b(first, j), &blocks.r(first, j), &blocks.d(first, j));
}

/// The rows for which lanes are chosen or rejected together, so that the choice is seldom mispredicted.
constexpr Index run_rows = 64;

Index longest_of_lanes(const int* offsets) {
  Index longest = 0;
  for (int l = 0; l < lanes; ++l) longest = larger(longest, Index{offsets[l + 1]} - offsets[l]);
  return longest;
}

/// Whether none of the rows is empty, and they would keep two thirds of the lanes busy.
bool suit_lanes(const int* offsets, Range rows) {
  Index steps = 0;
  int empty_rows = 0;
  for (Index i = rows.begin; i < rows.end; i += lanes) steps += longest_of_lanes(offsets + i);
  for (Index i = rows.begin; i < rows.end; ++i) empty_rows += offsets[i] == offsets[i + 1] ? 1 : 0;
  return empty_rows == 0 && 3 * Index{offsets[rows.end] - offsets[rows.begin]} >= 2 * steps * lanes;
}

template <class T, int Columns>
FELSIC_VECTORIZED void residual_of_rows(ScaledRows<T> a, ResidualBlocks<T> blocks, Range rows) {
  const ResidualRows<T, Columns> one_by_one{a, blocks};
  for (Index i = rows.begin; i < rows.end;) {
    const Index last = smaller(i + run_rows, rows.end);
    if (const Index whole = last - (last - i) % lanes; suit_lanes(a.offsets, {i, whole})) {
      for (; i < whole; i += lanes)
        residual_in_lanes<T, Columns>(a, blocks, i, longest_of_lanes(a.offsets + i));
    }
    for (; i < last; ++i) {
      RowSums<T, Columns> sums;
      for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) one_by_one(sums, i, k);
      one_by_one(i, sums);
    }
  }
}

/// Two columns share the reading of A. The first solve has two, with the test for singularity.
template <class T>
void residual_in_pairs(const ScaledRows<T>& a, const ResidualBlocks<T>& all, Range rows) {
  Index j = 0;
  for (; j + 2 <= all.x.columns; j += 2) residual_of_rows<T, 2>(a, all.columns_in({j, j + 2}), rows);
  if (j < all.x.columns) residual_of_rows<T, 1>(a, all.columns_in({j, j + 1}), rows);
}

template <class T>
FELSIC_VECTORIZED ScaledExtremes extremes_of_rows(ScaledRows<T> a, const int* matched, Range rows) {
  int above = 0;
  int matched_below = 0;
  int below = 0;
  for (Index i = rows.begin; i < rows.end; ++i) {
    const int matched_column = matched != nullptr ? matched[i] : -1;
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      const bool zero = a.values[k] == T(0);
      const int exponent = zero ? -ExponentRange::none : exponent_of(a.values[k]) + a.exponent(i, k);
      above = larger(above, exponent);
      below = larger(below, zero ? 0 : -exponent);
      matched_below = larger(matched_below, -exponent * static_cast<int>(a.indices[k] == matched_column));
    }
  }
  return {above, matched_below, below};
}

template <class T>
struct HostEntries final : EntriesOver<T, HostRows> {
  void spread(Stream& stream, SparseRows<T> a, Pattern pattern, T* values, Index* stranger) const override {
    // The patterns can be compared at once only if the stream has no work pending.
    const bool is_same = !stream.backend().is_gpu() && a.entries == pattern.entries &&
                         std::equal(a.offsets, a.offsets + a.rows, pattern.offsets) &&
                         std::equal(a.indices, a.indices + a.entries, pattern.indices);
    if (is_same)
      std::copy_n(a.values, a.entries, values);
    else
      EntriesOver<T, HostRows>::spread(stream, a, pattern, values, stranger);
  }

  void survey(Stream& stream, ScaledRows<T> a, const int* matched, ScaledExtremes* extremes) const override {
    run_on_host(stream, [=] {
      HostRows::share_rows(a, 1, [&](Range rows) {
        const ScaledExtremes own = extremes_of_rows(a, matched, rows);
        raise_atomically(extremes->above, own.above);
        raise_atomically(extremes->matched_below, own.matched_below);
        raise_atomically(extremes->below, own.below);
      });
    });
  }

  void residual(Stream& stream, ScaledRows<T> a, const ResidualBlocks<T>& blocks) const override {
    run_on_host(stream, [=] {
      // Which rows share a vector must not depend on the threads, since it can change the last bit of d.
      const auto aligned = [&](Index row) { return smaller<Index>(round_up(row, run_rows), a.rows); };
      HostRows::share_rows(a, blocks.x.columns, [&](Range rows) {
        residual_in_pairs(a, blocks, {aligned(rows.begin), aligned(rows.end)});
      });
    });
  }
};

}  // namespace

void install_entries(DirectKernels& table) { install_in_double<HostEntries>(table); }

}  // namespace felsic::detail::host
