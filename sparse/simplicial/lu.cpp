// Sparse LU in time proportional to its arithmetic (Gilbert and Peierls, 1988), on the diagonal blocks of a
// block triangular form as in KLU (Davis and Palamadai Natarajan, 2010). A comes by rows, so it is columns
// that are exchanged. Row k is a sparse triangular solve with the rows of U before it:
//
//     x = A(k, :);    for each earlier step j that x reaches:  L(k, j) = x(pivot j),  x -= L(k, j) U(j, :)
//     choose pivot k among the rest of x;    U(k, :) = x / x(pivot k)
//
// A depth-first search in the graph of U finds those steps beforehand, in an order that respects their
// dependencies.
#include "sparse/simplicial/lu.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/precision.hpp"
#include "core/room.hpp"

namespace felsic::detail {
namespace {

/// The pivot that the analysis chose is kept while it is at least this share of its row's largest entry. That
/// is the default of MA57 and MUMPS, and ten times as strict as KLU's.
constexpr double pivot_threshold = 0.01;

/// A row of the Schur complement with no entry above this, in a matrix with entries of about 1, is taken for
/// the rounding of zeros. The matrix is then singular to working precision, and pivots of such rows would
/// magnify each other's errors. It is `threshold::singular_within`, times a growth of 16.
constexpr double rounding_in_row = 4096 * unit_roundoff;

/// The analysis does not foresee the fill of exchanges. They may make the entries this many times what it
/// predicts, and the work the square of that. The allowances keep small matrices clear of the limits, and
/// small blocks, which limit their own fill, are exempt.
constexpr double most_excess_fill = 3;
constexpr double allowed_entries = 3e4;
constexpr double allowed_work = 2e6;

}  // namespace

template <class T>
void GrowingRows<T>::make_room(Index entries) {
  if (entries <= std::ssize(indices)) return;
  const Index size = larger(entries, std::ssize(indices) * 3 / 2);
  require_room(static_cast<double>(size) * (sizeof(T) + sizeof(int)), "a triangular factor of A");
  values.resize(size);
  indices.resize(size);
}

template <class T>
int* GrowingRows<T>::append(int k, Index count) {
  starts[k + 1] = starts[k] + count;
  make_room(starts[k + 1]);
  return indices.data() + starts[k];
}

/// Finds the patterns of the rows of L and U.
template <class T>
class SimplicialLu<T>::PatternSearch {
 public:
  explicit PatternSearch(SimplicialLu& lu)
      : lu_(&lu),
        last_step_at_(lu.size(), -1),
        is_eliminated_(lu.size()),
        searched_lengths_(lu.size(), unpruned) {}

  /// Appends the indices of row k to both factors. Those of U leave out the position of the planned pivot.
  void append_row(const Pattern& a, int k, int block_begin) {
    outside_.clear();
    finished_.clear();
    candidates_.clear();
    last_step_at_[lu_->position_at_step_[k]] = k;
    const int row = lu_->order_->row_order[k];
    for (int e = a.offsets[row]; e < a.offsets[row + 1]; ++e) {
      const int position = lu_->position_of_column_[a.indices[e]];
      if (position < block_begin)
        outside_.push_back(position);
      else if (reaches_new_step(position, k))
        search_from(position, k);
    }
    int* to = lu_->lower_.append(k, std::ssize(outside_) + std::ssize(finished_));
    for (const int position : outside_) *to++ = position;
    for (const int position : finished_ | std::views::reverse) *to++ = position;
    to = lu_->upper_.append(k, std::ssize(candidates_));
    for (const int position : candidates_) *to++ = position;
  }

  /// Takes note of row k's pivot, and prunes symmetrically (Eisenstat and Liu, 1992). If L has the entry (k,
  /// j) and U has (j, k), then row k of U covers all that row j has beyond it. Later searches skip that part
  /// of row j.
  void accept_pivot(int k) {
    is_eliminated_[lu_->position_at_step_[k]] = 1;
    GrowingRows<T>& upper = lu_->upper_;
    for (const int position : finished_) {
      const int j = lu_->step_at_position_[position];
      if (searched_lengths_[j] != unpruned) continue;
      const std::span indices(upper.indices.data() + upper.starts[j], upper.row(j).size);
      if (std::ranges::find(indices, lu_->position_at_step_[k]) == indices.end()) continue;
      T* values = upper.values.data() + upper.starts[j];
      int kept = 0;
      for (int e = 0; e < std::ssize(indices); ++e) {
        if (is_eliminated_[indices[e]] == 0) continue;
        std::swap(indices[e], indices[kept]);
        std::swap(values[e], values[kept++]);
      }
      searched_lengths_[j] = kept;
    }
  }

 private:
  static constexpr int unpruned = -1;

  /// A row of U whose search has begun.
  struct Visit {
    int position;
    const int* next;
    const int* end;
  };

  /// Marks a position as part of row k. Returns whether it is new, and is the pivot of an earlier step.
  bool reaches_new_step(int position, int k) {
    if (std::exchange(last_step_at_[position], k) == k) return false;
    if (is_eliminated_[position] != 0) return true;
    candidates_.push_back(position);
    return false;
  }

  [[nodiscard]] Visit visit_to(int position) const {
    const int j = lu_->step_at_position_[position];
    const SparseLine<T> row = lu_->upper_.row(j);
    return {position, row.indices,
            row.indices + (searched_lengths_[j] == unpruned ? row.size : searched_lengths_[j])};
  }

  void search_from(int root, int k) {
    for (Visit visit = visit_to(root);;) {
      if (visit.next != visit.end) {
        const int position = *visit.next++;
        if (reaches_new_step(position, k)) path_.push_back(std::exchange(visit, visit_to(position)));
        continue;
      }
      finished_.push_back(visit.position);
      if (path_.empty()) return;
      visit = path_.back();
      path_.pop_back();
    }
  }

  SimplicialLu* lu_;
  std::vector<int> last_step_at_;
  std::vector<std::uint8_t> is_eliminated_;
  std::vector<int> searched_lengths_;
  std::vector<Visit> path_;
  /// The positions of the present row: left of its block, of earlier pivots in postorder, and the others.
  std::vector<int> outside_;
  std::vector<int> finished_;
  std::vector<int> candidates_;
};

template <class T>
SimplicialLu<T>::SimplicialLu(Stream& /*stream*/, const SimplicialOrder& order)
    : order_(&order),
      position_of_column_(inverse_of(order.column_order)),
      pivot_rows_(order.row_order.size()),
      reciprocals_(order.row_order.size()) {
  lower_.starts.resize(size() + 1);
  upper_.starts.resize(size() + 1);
  lower_.make_room(order.entries - size() + order.couplings);
  upper_.make_room(order.entries - size());
}

template <class T>
std::optional<Index> SimplicialLu<T>::factor(const ScaledRows<Double<T>>& a) {
  if (has_pattern_ && eliminate(a, nullptr)) return replaced_pivots_;
  has_pattern_ = false;
  step_at_position_ = position_at_step_ = identity_order(size());
  if (PatternSearch search(*this); !eliminate(a, &search)) return std::nullopt;
  // The pattern lacks the rest of any row that cancelled.
  has_pattern_ = replaced_pivots_ == 0;
  for (int k = 0; k < size(); ++k) pivot_rows_[position_at_step_[k]] = order_->row_order[k];
  return replaced_pivots_;
}

template <class T>
bool SimplicialLu<T>::eliminate(const ScaledRows<Double<T>>& a, PatternSearch* search) {
  const double most_entries =
      most_excess_fill * static_cast<double>(2 * order_->entries + order_->couplings) + allowed_entries;
  const double most_work = most_excess_fill * most_excess_fill * order_->flops + allowed_work;
  std::vector<T> x(size(), T(0));
  Index work = 0;
  replaced_pivots_ = 0;
  for (int k = 0, block = 0; k < size(); ++k) {
    checkpoint_at(k);
    prefetch_rows(a, order_->row_order.data(), k, position_of_column_.data());
    if (k == order_->block_starts[block + 1]) ++block;
    if (search != nullptr) search->append_row(a, k, order_->block_starts[block]);
    work += reduce_row(a, k, order_->block_starts[block], x.data());
    if (!choose_pivot(k, x.data(), search != nullptr)) return false;
    const bool has_cancelled = clear_if_rounding(k, x.data());
    if (has_cancelled && search == nullptr) return false;
    finish_row(k, x.data());
    if (search == nullptr) continue;
    // A row that has cancelled to zero leaves its column free for later rows, and keeps whichever is left at
    // the end of the block. So there are no more stand-in pivots than the block's rank lacks.
    if (has_cancelled)
      upper_.append(k, 0);
    else
      search->accept_pivot(k);
    const bool is_large = order_->block_starts[block + 1] - order_->block_starts[block] >= least_large_block;
    const auto entries = static_cast<double>(lower_.starts[k + 1] + upper_.starts[k + 1]);
    if (is_large && (entries > most_entries || static_cast<double>(work) > most_work)) return false;
  }
  return true;
}

template <class T>
Index SimplicialLu<T>::reduce_row(const ScaledRows<Double<T>>& a, int k, int block_begin, T* x) {
  const int row = order_->row_order[k];
  Index next = lower_.starts[k];
  for (int e = a.offsets[row]; e < a.offsets[row + 1]; ++e) {
    const int position = position_of_column_[a.indices[e]];
    (position < block_begin ? lower_.values[next++] : x[position]) = static_cast<T>(a.entry(row, e));
  }
  Index work = 0;
  for (; next < lower_.starts[k + 1]; ++next) {
    const int position = lower_.indices[next];
    const SparseLine<T> earlier = upper_.row(step_at_position_[position]);
    earlier.subtract_from(x, lower_.values[next] = std::exchange(x[position], T(0)));
    work += earlier.size;
  }
  return work;
}

template <class T>
bool SimplicialLu<T>::choose_pivot(int k, const T* x, bool may_exchange) {
  const std::span others(upper_.indices.data() + upper_.starts[k], upper_.row(k).size);
  Real<T> largest = 0;
  for (const int position : others) largest = larger(largest, taxicab(x[position]));
  const int planned = position_at_step_[k];
  if (!(taxicab(x[planned]) < static_cast<Real<T>>(pivot_threshold) * largest)) return true;
  if (!may_exchange) return false;
  int& place = *std::ranges::find(others, largest, [&](int position) { return taxicab(x[position]); });
  const int chosen = std::exchange(place, planned);
  // The row that was to pivot there gets this row's column.
  std::swap(position_at_step_[k], position_at_step_[step_at_position_[chosen]]);
  std::swap(step_at_position_[planned], step_at_position_[chosen]);
  return true;
}

// Only a row that is not the last of its block can spoil others, so the last keeps any pivot but zero.
template <class T>
bool SimplicialLu<T>::clear_if_rounding(int k, T* x) const {
  constexpr Real<T> noise = precision_of<T>.is_last() ? rounding_in_row : 0;
  T& pivot = x[position_at_step_[k]];
  if (!(taxicab(pivot) <= noise)) return false;
  const SparseLine<T> row = upper_.row(k);
  const std::span others(row.indices, row.size);
  const auto is_noise = [&](int position) { return taxicab(x[position]) <= noise; };
  if (pivot != T(0) && (others.empty() || !std::ranges::all_of(others, is_noise))) return false;
  pivot = 0;
  return true;
}

template <class T>
void SimplicialLu<T>::finish_row(int k, T* x) {
  T pivot = std::exchange(x[position_at_step_[k]], T(0));
  if (pivot == T(0)) {
    pivot = stand_in_pivot<T>;
    ++replaced_pivots_;
  }
  const T inverse = reciprocals_[k] = reciprocal(pivot);
  for (Index e = upper_.starts[k]; e < upper_.starts[k + 1]; ++e)
    upper_.values[e] = std::exchange(x[upper_.indices[e]], T(0)) * inverse;
}

// A block's unknowns are final before the next block's rows of L read them, so one pass serves both for L and
// for the entries outside the blocks.
template <class T>
void SimplicialLu<T>::solve(bool transposed, Block<T> vectors) const {
  const std::vector<int>& starts = order_->block_starts;
  const int* at = position_at_step_.data();
  const auto with_matrix = [&](auto* x) {
    for (Index block = 0; block + 1 < std::ssize(starts); ++block) {
      for (int k = starts[block]; k < starts[block + 1]; ++k)
        x[at[k]] = times(lower_.row(k).minus_dot(x[at[k]], x), reciprocals_[k]);
      for (int k = starts[block + 1] - 1; k >= starts[block]; --k)
        x[at[k]] = upper_.row(k).minus_dot(x[at[k]], x);
    }
  };
  const auto with_transpose = [&](auto* x) {
    for (Index block = std::ssize(starts) - 2; block >= 0; --block) {
      for (int k = starts[block]; k < starts[block + 1]; ++k) upper_.row(k).subtract_from(x, x[at[k]]);
      for (int k = starts[block + 1] - 1; k >= starts[block]; --k)
        lower_.row(k).subtract_from(x, x[at[k]] = times(x[at[k]], reciprocals_[k]));
    }
  };
  transposed ? with_lanes(vectors, with_transpose) : with_lanes(vectors, with_matrix);
}

template <class T>
PivotList<Double<T>> SimplicialLu<T>::pivots() const {
  PivotList<Double<T>> list{
      .values = {},
      .odd_permutation = is_odd_permutation(pivot_rows_) != is_odd_permutation(order_->column_order)};
  list.values.reserve(size());
  for (const T inverse : reciprocals_) list.values.push_back(reciprocal(static_cast<Double<T>>(inverse)));
  return list;
}

#define FELSIC_INSTANTIATE(T) template class SimplicialLu<T>;
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
