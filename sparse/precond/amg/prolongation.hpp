// The numerical half of smoothed aggregation (Vaněk, Mandel and Brezina, 1996), written once over `HostRows`
// or `CudaRows`: the strength of the links, the tentative prolongator T, and P = (I - ω D⁻¹ A) T.
#pragma once

#include "sparse/formats/structure.hpp"
#include "sparse/precond/amg/aggregation.hpp"

namespace felsic::detail::amg {

/// |A v|ᵢ / (|A| |v|)ᵢ, over the columns of row i's own kind of unknown.
template <class T, class Element>
FELSIC_INLINE double imbalance(const SparseRows<T>& a, int width, Index i, const Element& v) {
  T sum = 0;
  double terms = 0;
  for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
    if (width > 1 && (a.indices[k] - static_cast<int>(i)) % width != 0) continue;
    const T term = a.values[k] * v(a.indices[k]);
    sum += term;
    terms += taxicab(term);
  }
  return terms > 0 ? taxicab(sum) / terms : 0;
}

/// The share of a row's entries off the diagonal that their mirror images do not match.
template <class T>
FELSIC_INLINE double asymmetry_of(const SparseRows<T>& a, Index i) {
  double differences = 0;
  double sums = 0;
  for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
    if (a.indices[k] == i) continue;
    const T mirrored = conjugate(a.at(a.indices[k], i));
    differences += taxicab(a.values[k] - mirrored);
    sums += taxicab(a.values[k]) + taxicab(mirrored);
  }
  return sums > 0 ? differences / sums : 0;
}

template <class T>
FELSIC_INLINE RowVotes votes_of_row(const SparseRows<T>& a, Index i) {
  const double diagonal = real_part(a.at(i, i));
  T sum = 0;
  double excess_of_column = 0;
  double terms = 0;
  for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
    excess_of_column += real_part(a.at(a.indices[k], i) - a.values[k]);
    sum += diagonal < 0 ? -a.values[k] : a.values[k];
    terms += taxicab(a.values[k]);
  }
  const bool is_balanced = taxicab(sum) <= most_row_sum * terms && real_part(sum) >= least_row_sum * terms;
  const bool is_dominant = terms <= most_terms_over_diagonal * std::fabs(diagonal) &&
                           std::fabs(excess_of_column) <= most_column_excess * terms &&
                           asymmetry_of(a, i) <= most_asymmetry;
  return {is_balanced ? 1 : -1, is_dominant ? 1 : -1, diagonal == 0 && terms > 0 ? 1 : 0};
}

/// The links of node i if it has one unknown and one candidate b. Only an entry that pulls the two unknowns
/// towards the shape of b makes a link, which in an M-matrix is a negative one. A complex entry may have any
/// phase.
template <class T>
FELSIC_INLINE double scalar_strength(const Grid<T>& grid, Index i, int k, T diagonal) {
  const int j = grid.a.indices[k];
  if constexpr (is_complex<T>) {
    return modulus(grid.a.values[k]) * grid.weights[i] * grid.weights[j];
  } else {
    const double pull = grid.a.values[k] * grid.candidates(i, 0) * grid.candidates(j, 0);
    return larger(0.0, diagonal < 0 ? pull : -pull);
  }
}

/// The QR factorization of the candidates' rows in one aggregate, by Gram-Schmidt with a second pass.
template <class T>
class AggregateBasis {
 public:
  FELSIC_INLINE AggregateBasis(const Grid<T>& grid, const Aggregates& aggregates, Index aggregate,
                               const Tentative<T>& tentative)
      : grid_(&grid),
        members_(aggregates.members + aggregates.offsets[aggregate]),
        count_(aggregates.offsets[aggregate + 1] - aggregates.offsets[aggregate]),
        q_(tentative.basis),
        r_(tentative.coarse.rows_in({aggregate * grid.vectors(), (aggregate + 1) * grid.vectors()})) {}

  FELSIC_INLINE void add_column(int j) const {
    each_row([&](Index i) { q_(i, j) = grid_->candidates(i, j); });
    for (int p = 0; p < grid_->vectors(); ++p) r_(p, j) = 0;
    const double whole = std::sqrt(real_part(dot(j, j)));
    for (int turn = 0; turn < 2 * j; ++turn) {
      const int p = turn % j;
      const T overlap = dot(p, j);
      r_(p, j) += overlap;
      each_row([&](Index i) { q_(i, j) -= q_(i, p) * overlap; });
    }
    const double rest = j == 0 ? whole : std::sqrt(real_part(dot(j, j)));
    const double inverse = rest > independent_share * whole ? 1 / rest : 0;
    r_(j, j) = inverse > 0 ? rest : 0;
    each_row([&](Index i) { q_(i, j) = q_(i, j) * inverse; });
  }

 private:
  template <class Visit>
  FELSIC_INLINE void each_row(const Visit& visit) const {
    for (int member = 0; member < count_; ++member) {
      for (int p = 0; p < grid_->width; ++p) visit(Index{members_[member]} * grid_->width + p);
    }
  }
  [[nodiscard]] FELSIC_INLINE T dot(int p, int j) const {
    T sum = 0;
    each_row([&](Index i) { sum += conjugate(q_(i, p)) * q_(i, j); });
    return sum;
  }

  const Grid<T>* grid_;
  const int* members_;
  int count_;
  Block<T> q_;
  Block<T> r_;
};

/// Row i of P. A neighbour whose aggregate is out of the row's reach counts as a member of the row's own,
/// with that aggregate's basis extended to it. So P holds the candidates as well as it would with all its
/// entries. For one constant candidate this is the usual lumping of weak entries into the diagonal.
template <class T>
struct ProlongatorRow {
  Grid<T> grid;
  const int* aggregate_of;
  const int* reach;
  Tentative<T> tentative;
  Smoothing<T> smoothing;
  const int* offsets;
  int* indices;
  T* values;

  FELSIC_INLINE void operator()(Index i) const {
    const int vectors = grid.vectors();
    const int slots = (offsets[i + 1] - offsets[i]) / vectors;
    if (slots == 0) return;
    const int* own_reach = reach + Index{grid.node_of(i)} * most_reach;
    const auto slot_of = [&](int aggregate) {
      int slot = 0;
      while (slot < slots && own_reach[slot] != aggregate) ++slot;
      return slot;
    };
    // One more slot takes the candidates of the neighbours that are out of reach.
    std::array<T, Index{most_reach + 1} * most_width> sums;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (int k = 0; k < (slots + 1) * vectors; ++k) sums[k] = 0;
    for (int k = grid.a.offsets[i]; k < grid.a.offsets[i + 1]; ++k) {
      const int j = grid.a.indices[k];
      const int aggregate = aggregate_of[grid.node_of(j)];
      if (aggregate == no_aggregate) continue;
      const int slot = slot_of(aggregate);
      const T* row = slot < slots ? &tentative.basis(j, 0) : &grid.candidates(j, 0);
      for (int v = 0; v < vectors; ++v) sums[slot * vectors + v] += grid.a.values[k] * row[v];
    }
    const int own = aggregate_of[grid.node_of(i)];
    const int own_slot = slot_of(own);
    in_basis_of(own, &sums[Index{slots} * vectors]);
    const double damping = smoothing.damping * (smoothing.is_hermitian ? 1 : 1 - asymmetry_of(grid.a, i));
    const T factor = smoothing.inverse_diagonal[i] * -damping;
    for (int slot = 0; slot < slots; ++slot) {
      for (int v = 0; v < vectors; ++v) {
        const T sum = sums[slot * vectors + v];
        const int k = offsets[i] + slot * vectors + v;
        indices[k] = own_reach[slot] * vectors + v;
        values[k] = slot == own_slot ? tentative.basis(i, v) + factor * (sum + sums[slots * vectors + v])
                                     : factor * sum;
      }
    }
  }

  /// row = row R⁻¹.
  FELSIC_INLINE void in_basis_of(int aggregate, T* row) const {
    const Index first = Index{aggregate} * grid.vectors();
    for (int v = 0; v < grid.vectors(); ++v) {
      for (int p = 0; p < v; ++p) row[v] -= row[p] * tentative.coarse(first + p, v);
      const double pivot = real_part(tentative.coarse(first + v, v));
      row[v] = pivot > 0 ? row[v] / pivot : T(0);
    }
  }
};

/// Writes the links of one node, and returns the strength of its diagonal block.
template <class T>
FELSIC_INLINE double measure_node(const Grid<T>& grid, Index i, int first, int* indices, double* strengths) {
  const SparseRows<T>& a = grid.a;
  if (grid.width == 1 && grid.vectors() == 1) {
    const T diagonal = a.at(i, i);
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k)
      strengths[k] = a.indices[k] == i ? 0 : scalar_strength(grid, i, k, diagonal);
    return modulus(diagonal) * grid.weights[i] * grid.weights[i];
  }
  double own = 0;
  NodeWalk walk(a, grid.width, i);
  for (int k = first;; ++k) {
    double squares = 0;
    const int j = walk.advance([&](int, int entry) { squares += squared_modulus(a.values[entry]); });
    if (j < 0) return own;
    const double strength = std::sqrt(squares) * grid.weights[i] * grid.weights[j];
    if (indices != nullptr) indices[k] = j;
    strengths[k] = j == i ? 0 : strength;
    own = j == i ? strength : own;
  }
}

template <class T, class Loops>
struct CoarseningOver final : Coarsening<T> {
  void find_scales(Stream& stream, SparseRows<T> a, double* scales) const override {
    Loops::for_each_heavy(stream, a.rows, a.entries, [=] FELSIC_SHARED(Index i) {
      double size = modulus(a.at(i, i));
      const bool has_diagonal = size > 0;
      for (int k = a.offsets[i]; k < a.offsets[i + 1] && !has_diagonal; ++k)
        size = larger(size, modulus(a.values[k]));
      scales[i] = size > 0 ? 1 / std::sqrt(size) : 1;
    });
  }

  void divide_scales(Stream& stream, Index size, const double* divisors, double* scales) const override {
    Loops::for_each(stream, size, [=] FELSIC_SHARED(Index i) { scales[i] /= divisors[i]; });
  }

  void vote_on_rows(Stream& stream, SparseRows<T> a, RowVotes* votes) const override {
    const Index samples = smaller<Index>(a.rows, sampled_rows);
    Loops::sweep(
        stream, samples,
        [=] FELSIC_SHARED(Index k) { return votes_of_row(a, sampled_row(k, samples, a.rows)); },
        [] FELSIC_SHARED(RowVotes & total, Index, const RowVotes& one) { total.merge(one); }, votes);
  }

  void scale(Stream& stream, SparseRows<T> a, const double* scales, T* values) const override {
    for_each_entry<Loops>(stream, a, [=] FELSIC_SHARED(Index i, int k) {
      values[k] = a.values[k] * scales[i] * scales[a.indices[k]];
    });
  }

  void compare_constants(Stream& stream, SparseRows<T> a, int width, const double* scales,
                         Tally* excess) const override {
    const Index samples = smaller<Index>(a.rows, sampled_rows);
    const auto difference = [=] FELSIC_SHARED(Index k) {
      const Index i = sampled_row(k, samples, a.rows);
      return imbalance(a, width, i, [&](int j) { return 1 / scales[j]; }) -
             imbalance(a, width, i, [](int) { return 1.0; });
    };
    Loops::sweep(stream, samples, difference, AddToTally{}, excess);
  }

  void make_candidates(Stream& stream, In<T> given, const double* scales,
                       Block<T> candidates) const override {
    Loops::for_each(stream, candidates.rows, [=] FELSIC_SHARED(Index i) {
      for (Index v = 0; v < candidates.columns; ++v) {
        const T value = given.empty() ? T(i % candidates.columns == v ? 1 : 0) : given(i, v);
        candidates(i, v) = scales != nullptr ? value / scales[i] : value;
      }
    });
  }

  void weigh_nodes(Stream& stream, Grid<T> grid, double* weights) const override {
    Loops::for_each(stream, grid.nodes(), [=] FELSIC_SHARED(Index node) {
      double squares = 0;
      for (Index i = node * grid.width; i < (node + 1) * grid.width; ++i) {
        for (int v = 0; v < grid.vectors(); ++v) squares += squared_modulus(grid.candidates(i, v));
      }
      weights[node] = std::sqrt(squares);
    });
  }

  void measure_links(Stream& stream, Grid<T> grid, const int* offsets, int* indices, double* strengths,
                     double* strongest) const override {
    Loops::for_each_heavy(stream, grid.nodes(), grid.a.entries, [=] FELSIC_SHARED(Index i) {
      const double own = measure_node(grid, i, offsets[i], indices, strengths);
      double sum = 0;
      double most = 0;
      for (int k = offsets[i]; k < offsets[i + 1]; ++k) {
        sum += strengths[k];
        most = larger(most, strengths[k]);
      }
      const bool is_null = own <= null_size * grid.weights[i] * grid.weights[i];
      strongest[i] = sum > dominated_share * own && !is_null ? most : 0;
    });
  }

  // Any positive weights keep the bound. Those of the candidates make it tight, but only while they are
  // close.
  void invert_norms(Stream& stream, Grid<T> grid, bool is_hermitian, T* inverses) const override {
    const SparseRows<T> a = grid.a;
    Loops::for_each_heavy(stream, a.rows, a.entries, [=] FELSIC_SHARED(Index i) {
      const double weight = grid.weights[grid.node_of(i)];
      double plain = 0;
      double weighted = 0;
      T diagonal = 0;
      for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
        const double size = modulus(a.values[k]);
        const double other = grid.weights[grid.node_of(a.indices[k])];
        plain += size;
        weighted += size * (other > 0 && weight > 0 ? other / weight : 1);
        if (a.indices[k] == i) diagonal = a.values[k];
      }
      const T phase = is_hermitian || diagonal == T(0) ? T(1) : conjugate(diagonal) / modulus(diagonal);
      inverses[i] = plain > null_size ? phase / weighted : T(0);
    });
  }

  void orthonormalize(Stream& stream, Grid<T> grid, Aggregates aggregates,
                      Tentative<T> tentative) const override {
    const Index cost = Index{grid.a.rows} * grid.vectors() * grid.vectors() * 4;
    Loops::for_each_heavy(stream, aggregates.count, cost, [=] FELSIC_SHARED(Index aggregate) {
      const AggregateBasis<T> basis(grid, aggregates, aggregate, tentative);
      for (int j = 0; j < grid.vectors(); ++j) basis.add_column(j);
    });
  }

  void smooth(Stream& stream, Grid<T> grid, const int* aggregate_of, const int* reach, Tentative<T> tentative,
              Smoothing<T> smoothing, const int* offsets, int* indices, T* values) const override {
    Loops::for_each_heavy(
        stream, grid.a.rows, Index{grid.a.entries} * grid.vectors(),
        ProlongatorRow<T>{grid, aggregate_of, reach, tentative, smoothing, offsets, indices, values});
  }
};

}  // namespace felsic::detail::amg
