// What algebraic multigrid needs from a device. aggregation.hpp, prolongation.hpp and relaxation.hpp
// implement it once, and host/ and cuda/ install those over their own loops, beside their own products.
//
// A node is a run of `width` unknowns that are aggregated together. On the coarse levels it is an aggregate
// of the level above, with an unknown for each vector of the near null space.
#pragma once

#include "core/export.hpp"
#include "sparse/kernels.hpp"
#include "sparse/precond/amg/constants.hpp"

namespace felsic::detail::amg {

inline constexpr int no_aggregate = -1;

/// A sum over nodes or rows.
struct Tally {
  double sum = 0;

  FELSIC_INLINE void merge(const Tally& other) { sum += other.sum; }
};

/// The largest of some sizes, such as the moduli in a vector.
struct Peak {
  double size = 0;

  FELSIC_INLINE void merge(const Peak& other) { size = larger(size, other.size); }
};

/// The sampled rows that have each property of `MultigridOutlook`, less those that lack it.
struct RowVotes {
  Index balanced = 0;
  Index dominant = 0;
  /// How many have entries, but a zero on the diagonal.
  Index constraints = 0;

  FELSIC_INLINE void merge(const RowVotes& other) {
    balanced += other.balanced;
    dominant += other.dominant;
    constraints += other.constraints;
  }
};

/// The graph of the nodes, with the strength of each link. A node's link to itself has the strength 0.
struct Links : SparseRows<double> {
  /// Of each node's links; 0 if the node is left to the smoother.
  const double* strongest = nullptr;
  double strong_share = 0;

  /// Node i depends on its link k.
  [[nodiscard]] FELSIC_INLINE bool is_strong(Index i, int k) const {
    return values[k] > 0 && values[k] >= strong_share * strongest[i];
  }
  /// So does the node at the link's other end.
  [[nodiscard]] FELSIC_INLINE bool is_mutual(Index i, int k) const {
    const double other = strongest[indices[k]];
    return strongest[i] > 0 && other > 0 && values[k] >= strong_share * larger(strongest[i], other);
  }
};

/// The aggregate of each node, or `no_aggregate`; and the nodes of each aggregate, in rising order.
struct Aggregates {
  int count = 0;
  const int* of_node = nullptr;
  const int* offsets = nullptr;
  const int* members = nullptr;
};

struct Aggregation : Kernels<Aggregation> {
  /// Counts the nodes, among `samples` of them of this width, whose rows all reach the same other
  /// nodes; less those whose rows do not.
  virtual void vote_on_width(Stream& stream, Pattern a, int width, Index samples, Tally* votes) const = 0;
  virtual void find_longest_row(Stream& stream, Pattern a, Peak* entries) const = 0;
  /// Writes the number of nodes that each node's rows reach, and then a 0.
  virtual void count_node_links(Stream& stream, Pattern a, int width, int* counts) const = 0;
  /// Writes the number of each node's mutual links, and then a 0.
  virtual void count_mutual(Stream& stream, Links links, int* counts) const = 0;
  /// Lists them, gives each node that has any its priority as a key, and sets `nearby` to 1.
  virtual void list_mutual(Stream& stream, Links links, const int* offsets, int* indices, unsigned* keys,
                           unsigned* nearby) const = 0;
  /// One round of the search for roots that are three links apart. Counts the nodes that are still undecided.
  virtual void choose_roots(Stream& stream, Pattern mutual, unsigned* keys, unsigned* nearby,
                            Tally* undecided) const = 0;
  /// Writes each root's own number as its leader, and the root for each of its neighbours.
  virtual void follow_roots(Stream& stream, Pattern mutual, const unsigned* keys, int* leaders) const = 0;
  /// A node without a leader takes that of its strongest neighbour that has one, along a strong link. If
  /// there is none and this `is_last`, it leads itself.
  virtual void follow_neighbours(Stream& stream, Links links, bool is_last, const int* from,
                                 int* to) const = 0;
  /// Writes 1 for each node that leads itself and 0 for the others, and then a 0.
  virtual void mark_leaders(Stream& stream, Index nodes, const int* leaders, int* marks) const = 0;
  /// `ranks` is the prefix sum of those marks. A node's sorting key is its aggregate, or else their count.
  virtual void number_aggregates(Stream& stream, Index nodes, const int* leaders, const int* ranks,
                                 int* of_node, int* keys) const = 0;
  virtual void find_members(Stream& stream, Index nodes, int aggregates, const int* keys, const int* members,
                            int* offsets) const = 0;
  /// Counts the nodes that have strong links, but none into their own aggregate, unless they are alone in it.
  virtual void count_stranded(Stream& stream, Links links, Aggregates aggregates, Tally* stranded) const = 0;
  /// Writes for each node the aggregates that it interpolates from: at most `most` rising numbers, padded
  /// with `no_aggregate` to `most_reach`. `lengths` gets `vectors` times their count for each of its rows,
  /// and then a 0.
  virtual void choose_reach(Stream& stream, Links links, const int* aggregate_of, int most, int width,
                            int vectors, int* reach, int* lengths) const = 0;
};

/// A level's matrix, with the vectors that its coarse space must hold. Those are stored by rows.
template <class T>
struct Grid {
  SparseRows<T> a;
  int width = 1;
  Block<const T> candidates;
  /// The norm of each node's rows of `candidates`.
  const double* weights = nullptr;

  [[nodiscard]] FELSIC_INLINE int nodes() const { return a.rows / width; }
  [[nodiscard]] FELSIC_INLINE int vectors() const { return static_cast<int>(candidates.columns); }
  /// The division is slow enough to be worth a branch.
  [[nodiscard]] FELSIC_INLINE int node_of(Index unknown) const {
    return width == 1 ? static_cast<int>(unknown) : static_cast<int>(unknown) / width;
  }
};

/// The factors of candidates = tentative · coarse, with orthonormal columns in each aggregate and upper
/// triangles. A dropped vector has zeros in both. Both are stored by rows.
template <class T>
struct Tentative {
  Block<T> basis;
  Block<T> coarse;
};

/// P = (I - damping D⁻¹ A) T, where `inverse_diagonal` is D⁻¹.
template <class T>
struct Smoothing {
  const T* inverse_diagonal;
  double damping;
  /// Otherwise each row's damping falls with its asymmetry.
  bool is_hermitian;
};

template <class T>
struct Coarsening : Kernels<Coarsening<T>> {
  /// Writes 1 / √|aᵢᵢ|, or for a zero diagonal that of the row's largest modulus.
  virtual void find_scales(Stream& stream, SparseRows<T> a, double* scales) const = 0;
  virtual void divide_scales(Stream& stream, Index size, const double* divisors, double* scales) const = 0;
  virtual void vote_on_rows(Stream& stream, SparseRows<T> a, RowVotes* votes) const = 0;
  /// values = diag(scales) A diag(scales).
  virtual void scale(Stream& stream, SparseRows<T> a, const double* scales, T* values) const = 0;
  /// Sums |A v|ᵢ / (|A| |v|)ᵢ over the rows, for v = 1 / scales, less the same for v = 1. With several
  /// unknowns to a node, v is zero but for the unknown that row i belongs to.
  virtual void compare_constants(Stream& stream, SparseRows<T> a, int width, const double* scales,
                                 Tally* excess) const = 0;
  /// candidates = diag(scales)⁻¹ given. An empty `given` stands for a constant in each unknown of the nodes,
  /// and null `scales` for ones.
  virtual void make_candidates(Stream& stream, In<T> given, const double* scales,
                               Block<T> candidates) const = 0;
  virtual void weigh_nodes(Stream& stream, Grid<T> grid, double* weights) const = 0;
  /// Writes the indices and the strengths of the links, and `Links::strongest`. With a width of 1 the links
  /// have A's own pattern, and `indices` is null.
  virtual void measure_links(Stream& stream, Grid<T> grid, const int* offsets, int* indices,
                             double* strengths, double* strongest) const = 0;
  /// Writes the reciprocals of the rows' weighted 1-norms, with the phase of the diagonal unless A
  /// `is_hermitian`. So no eigenvalue of D⁻¹ A exceeds 1 in modulus. A null row gets 0.
  virtual void invert_norms(Stream& stream, Grid<T> grid, bool is_hermitian, T* inverses) const = 0;
  virtual void orthonormalize(Stream& stream, Grid<T> grid, Aggregates aggregates,
                              Tentative<T> tentative) const = 0;
  /// Writes P's indices and values, in the pattern of `Aggregation::choose_reach`.
  virtual void smooth(Stream& stream, Grid<T> grid, const int* aggregate_of, const int* reach,
                      Tentative<T> tentative, Smoothing<T> smoothing, const int* offsets, int* indices,
                      T* values) const = 0;
};

/// C = A B, where B's entries come in runs of `width` that begin at a column which is a multiple of it.
template <class T>
struct MatrixProducts : Kernels<MatrixProducts<T>> {
  /// Writes the length of each row of C, then a 0, and their sum to `*total`.
  virtual void count(Stream& stream, Pattern a, Pattern b, int width, int* lengths, Tally* total) const = 0;
  /// `c` has the offsets, and `indices` is its own array. A C that `is_interim` serves only as the B of
  /// another product, so a device whose products allow that may leave its rows unsorted.
  virtual void multiply(Stream& stream, SparseRows<T> a, SparseRows<T> b, int width, bool is_interim,
                        Pattern c, int* indices, T* values) const = 0;
};

/// A step of the smoother: step = momentum · step + weight D⁻¹ (b - A x), and x += step. `step` is not read
/// if the momentum is 0.
template <class T>
struct RelaxationStep {
  const T* b;
  const T* inverse_diagonal;
  Real<T> momentum;
  Real<T> weight;
  T* step;
};

/// The vector operations of a cycle in precision T.
template <class T>
struct Relaxation : Kernels<Relaxation<T>> {
  using High = Double<T>;

  /// to = diag(scales) from, times the power of two that brings `*peak`, which it finds first, to about 1.
  virtual void enter(Stream& stream, Index size, const High* from, const double* scales, Peak* peak,
                     T* to) const = 0;
  /// to = diag(scales) from, over that power of two.
  virtual void leave(Stream& stream, Index size, const T* from, const double* scales, const Peak* peak,
                     High* to) const = 0;
  /// `image` is A x, or null for x = 0.
  virtual void relax(Stream& stream, Index size, RelaxationStep<T> step, const T* image, T* x) const = 0;
  /// A GPU's coarse levels are bound by launches, and these two take one each. The first is a step with its
  /// product, from `x` to `next`. The second is y = `sign` A x + `base`, where `base` may be null or y.
  virtual void relax_rows(Stream& stream, SparseRows<T> a, RelaxationStep<T> step, const T* x,
                          T* next) const = 0;
  virtual void multiply_rows(Stream& stream, Real<T> sign, SparseRows<T> a, const T* x, const T* base,
                             T* y) const = 0;
  /// y = M x, for a dense M that is stored by rows.
  virtual void multiply_dense(Stream& stream, In<High> m, const T* x, T* y) const = 0;
};

using MultigridKernels = Joined<std::tuple<const Aggregation*>, InDouble<Coarsening>,
                                InDouble<MatrixProducts>, InEachPrecision<Relaxation>>;

FELSIC_EXPORT const MultigridKernels& multigrid_table(const Stream& stream);

template <class K>
const K& multigrid_kernels(const Stream& stream) {
  return *std::get<const K*>(multigrid_table(stream));
}

}  // namespace felsic::detail::amg
