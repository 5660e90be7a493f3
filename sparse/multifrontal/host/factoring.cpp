// The CPU's factorization of a batch of narrow fronts. Each thread takes whole fronts, and uses the small
// kernels here in place of the BLAS, which would start threads of its own.
#include "core/atomic.hpp"
#include "core/host/raw_vector.hpp"
#include "core/progress.hpp"
#include "dense/host/small.hpp"
#include "sparse/multifrontal/assembly.hpp"
#include "sparse/multifrontal/host/branches.hpp"
#include "sparse/multifrontal/host/host_teams.hpp"
#include "sparse/multifrontal/host/install.hpp"
#include "sparse/multifrontal/host/strip.hpp"

namespace felsic::detail::host {
namespace {

/// C -= A B in the patch at (i, j), whose sums stay in registers. The first `skipped` rows keep their values.
template <int Columns, class T>
void subtract_patch(Block<T> c, In<T> a, Operand<T> b, Index i, Index j, Index skipped) {
  std::array<StripSum<T>, Columns> sums;
  for (Index k = 0; k < a.columns; ++k) {
    const Strip<T> strip = Strip<T>::load(a.data + i + k * a.column_step);
    unrolled<Columns>([&](int q) { sums[q].add(strip, b.block(k, j + q)); });
  }
  unrolled<Columns>([&](int q) {
    T* to = c.data + i + (j + q) * c.column_step;
    (Strip<T>::load(to) - sums[q].total(b.conjugated).without_first(skipped)).store(to);
  });
}

/// C -= A B in the columns from j on, `Columns` at a time and then fewer. The last patch of a column is moved
/// up to end at the last row, and skips the rows that it shares with the one before, so no remainder loop is
/// needed.
template <int Columns, class T>
void subtract_patches(Block<T> c, In<T> a, Operand<T> b, bool lower, Index j) {
  for (; j + Columns <= c.columns; j += Columns) {
    for (Index i = lower ? j : 0; i < c.rows; i += Strip<T>::size) {
      const Index top = smaller(i, c.rows - Strip<T>::size);
      subtract_patch<Columns>(c, a, b, top, j, i - top);
    }
  }
  if constexpr (Columns > 1) subtract_patches<Columns * 2 / 3>(c, a, b, lower, j);
}

/// The same for a C with fewer rows than a strip, whose neighbours in memory may be another thread's.
template <int Rows, class T>
void subtract_short(Block<T> c, In<T> a, Operand<T> b, bool lower, Index i) {
  if (i + Rows <= c.rows) {
    for (Index j = 0; j < (lower ? smaller(i + Rows, c.columns) : c.columns); ++j) {
      std::array<T, Rows> rest;
      unrolled<Rows>([&](int r) { rest[r] = c.data[i + r + j * c.column_step]; });
      for (Index k = 0; k < a.columns; ++k) {
        const T factor = b(k, j);
        unrolled<Rows>(
            [&](int r) { rest[r] = minus_product(rest[r], a.data[i + r + k * a.column_step], factor); });
      }
      unrolled<Rows>([&](int r) { c.data[i + r + j * c.column_step] = rest[r]; });
    }
    i += Rows;
  }
  if constexpr (Rows > 1) subtract_short<Rows / 2>(c, a, b, lower, i);
}

/// C -= A B, for a C and an A that are stored by columns. With `lower`, it may leave out the upper triangle.
template <class T>
FELSIC_VECTORIZED void subtract_product(Block<T> c, In<T> a, Operand<T> b, bool lower = false) {
  // A patch's sums take 12 of AVX2's 16 registers.
  if (c.rows >= Strip<T>::size)
    subtract_patches<6 / parts<T>>(c, a, b, lower, 0);
  else
    subtract_short<Strip<T>::size / 2>(c, a, b, lower, 0);
}

/// The columns that the blocked algorithms below take without a product.
constexpr Index unblocked_columns = 4;

/// The triangular solve X = X U⁻¹, left-looking in blocks of columns.
template <class T>
FELSIC_VECTORIZED void divide_by_upper(Block<T> x, Triangle<T> u) {
  if (x.rows == 0) return;
  for (Index first = 0; first < x.columns; first += unblocked_columns) {
    const Range current{first, smaller(first + unblocked_columns, x.columns)};
    const Range done{0, current.begin};
    if (done.size() > 0)
      subtract_product<T>(x.columns_in(current), x.columns_in(done), {u.block(done, current), u.conjugated});
    for (Index j = current.begin; j < current.end; ++j) {
      T* column = &x(0, j);
      for (Index k = current.begin; k < j; ++k)
        subtract_multiple(x.rows, &x(0, k), conjugate_if(u.conjugated, u.block(k, j)), column);
      if (u.unit_diagonal) continue;
      const T inverse = reciprocal(conjugate_if(u.conjugated, u.block(j, j)));
      for (Index i = 0; i < x.rows; ++i) column[i] = column[i] * inverse;
    }
  }
}

/// Left-looking Cholesky in blocks of columns. Returns LAPACK's `info`.
template <class T>
int factor_cholesky_in_blocks(Block<T> a) {
  if (a.rows <= 2 * unblocked_columns) return factor_small_cholesky(a);
  for (Index first = 0; first < a.rows; first += unblocked_columns) {
    const Range done{0, first};
    const Range current{first, smaller(first + unblocked_columns, a.rows)};
    const Range rest{first, a.rows};
    if (first > 0) subtract_product<T>(a(rest, current), a(rest, done), adjoint(a(current, done)));
    if (const int minor = factor_small_cholesky(a(current, current))) return static_cast<int>(first) + minor;
    divide_by_upper(a({current.end, a.rows}, current), lower(a)(current).adjoint());
  }
  return 0;
}

/// P F11 = L11 U11 with static pivoting, and U12 = L11⁻¹ P F12.
template <class T>
void factor_lu_pivot_rows(const Fronts<T>& fronts, const Front& front, FrontRecords records) {
  const Block<T> f11 = fronts.f11(front);
  int first_zero = 0;
  int* row_swaps = records.row_swaps + front.first;
  factor_small_lu(f11, {row_swaps, front.first + 1, &first_zero});
  const Block<T> f12_transposed = fronts.f12_transposed(front);
  for (int k = 0; k < front.pivots; ++k) {
    if (perturb_pivot(front, f11(k, k))) count_atomically(records.outcome->perturbed_pivots);
    const int other = row_swaps[k] - 1 - front.first;
    for (Index i = 0; other != k && i < f12_transposed.rows; ++i)
      std::swap(f12_transposed(i, k), f12_transposed(i, other));
  }
  divide_by_upper(f12_transposed, fronts.l11_transposed(front));
}

template <class T>
FELSIC_VECTORIZED void factor_front(const Fronts<T>& fronts, const Front& front, FrontRecords records,
                                    bool with_schur_update) {
  switch (fronts.kind) {
    case FrontKind::lu: factor_lu_pivot_rows(fronts, front, records); break;
    case FrontKind::cholesky:
      if (const int minor = factor_cholesky_in_blocks(fronts.f11(front)))
        return raise_atomically(records.outcome->not_positive, front.first + minor);
      break;
  }
  divide_by_upper(fronts.f21(front), fronts.u11(front));
  if (with_schur_update)
    subtract_product<T>(fronts.contribution(front), fronts.f21(front), fronts.u12(front),
                        stores_one_triangle(fronts.kind));
}

template <class T>
FELSIC_VECTORIZED void assemble_front(Fronts<T> fronts, Front front) {
  std::fill_n(fronts.contributions + front.contribution,
              padded(front.contribution_rows) * front.contribution_rows, T(0));
  for (int child = front.first_child; child != no_front; child = fronts.fronts[child].next_sibling)
    assembly::extend_add(HostTeams::Team{}, fronts, Front(fronts.fronts[child]), front,
                         {0, front.pivots + front.contribution_rows});
}

template <class T>
void factor_branch(const Fronts<T>& fronts, const Schedule::Branch& branch, FrontRecords records,
                   T* workspace) {
  Fronts<T> own = fronts;
  own.contributions = workspace;
  Front front;
  for (int f = branch.first; f <= branch.root; ++f) {
    front = fronts.fronts[f];
    if (f == branch.root) front.contribution = branch.root_contribution;
    assemble_front(own, front);
    factor_front(own, front, records, true);
  }
  std::copy_n(workspace + front.contribution, padded(front.contribution_rows) * front.contribution_rows,
              fronts.contributions + fronts.fronts[branch.root].contribution);
}

template <class T>
struct HostNarrowFactoring final : NarrowFactoring<T> {
  using Team = HostTeams::Team;

  void factor(Stream& stream, Fronts<T> fronts, FrontList list, FrontRecords records,
              Index heavy_from) const override {
    HostTeams::for_each_team(stream, list.front_count, 4 * list.elements, [=](Team, Index task) {
      const Front& front = fronts.fronts[list.fronts[task]];
      factor_front(fronts, front, records, !is_heavy(front, heavy_from));
    });
  }
};

}  // namespace

void install_narrow_factoring(DirectKernels& table) { install_in_each_precision<HostNarrowFactoring>(table); }

template <class T>
void factor_branches(const Fronts<T>& fronts, std::span<const Schedule::Branch> branches,
                     FrontRecords records) {
  // About the elements that a small front touches.
  constexpr Index front_cost = 1000;
  constexpr Index branches_per_checkpoint = 64;
  Index workspace_elements = 0;
  Index cost = 0;
  for (const Schedule::Branch& branch : branches) {
    workspace_elements = larger(workspace_elements, branch.workspace_elements);
    cost += branch.workspace_elements + front_cost * (branch.root + 1 - branch.first);
  }
  const Index count = std::ssize(branches);
  std::atomic<Index> next = 0;
  parallel_for(count, divide_up(cost, count), [&](Index /*begin*/, Index /*end*/) {
    RawVector<T> workspace(workspace_elements);
    for (Index k = 0; (k = next.fetch_add(1)) < count;) {
      factor_branch(fronts, branches[k], records, workspace.data());
      if (k % branches_per_checkpoint == 0) Monitor::checkpoint();
    }
  });
}

#define FELSIC_INSTANTIATE(T) template decltype(factor_branches<T>) factor_branches<T>;
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail::host
