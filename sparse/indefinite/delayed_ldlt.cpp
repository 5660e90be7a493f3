// The multifrontal method for symmetric indefinite matrices (Duff and Reid, 1983). A fully summed row that
// makes no stable pivot in its front is delayed: it joins the contribution block, and is tried again in the
// parent. So the factors are backward stable whatever the ordering, and their size is known only at the end.
#include "sparse/indefinite/delayed_ldlt.hpp"

#include <algorithm>
#include <ranges>

#include "core/host/parallel.hpp"
#include "core/progress.hpp"
#include "core/room.hpp"
#include "sparse/indefinite/threshold_pivoting.hpp"

namespace felsic::detail {
namespace {

Index packed_size(Index order) { return order * (order + 1) / 2; }

/// Delays can make the factors far larger than the analysis foresaw, so each growth is checked.
template <class T>
void make_room(std::vector<T>& values, Index size) {
  if (std::cmp_less_equal(size, values.capacity())) return;
  const Index generous = larger(size, std::ssize(values) + std::ssize(values) / 2);
  require_room(static_cast<double>(generous) * sizeof(T), "the factorization of A");
  values.reserve(generous);
}

}  // namespace

template <class T>
DelayedLdlt<T>::DelayedLdlt(Stream& stream, const AssemblyTree& tree)
    : stream_(&stream),
      tree_(&tree),
      pivot_index_of_(inverse_of(tree.row_order)),
      row_of_label_(tree.row_order.size()) {
  make_room(multipliers_, tree.entries);
}

template <class T>
void DelayedLdlt<T>::factor(const ScaledRows<Double<T>>& a, bool is_hermitian, Real<T> threshold) {
  constexpr int fronts_between_checkpoints = 256;
  is_hermitian_ = is_hermitian;
  columns_.clear();
  stack_.clear();
  for (auto* labels : {&factor_labels_, &order_, &stacked_labels_}) labels->clear();
  for (auto* values : {&multipliers_, &diagonal_, &stacked_values_}) values->clear();
  below_.resize(a.rows);
  ThresholdPivoting<T> pivoting(*stream_, threshold, is_hermitian);
  std::vector<T> memory;
  for (int front = 0; front < std::ssize(tree_->nodes); ++front) {
    if (front % fronts_between_checkpoints == 0) Monitor::checkpoint();
    const int summed = list_rows(front);
    const Index order = std::ssize(labels_);
    memory.clear();
    make_room(memory, order * order);
    memory.resize(order * order, T(0));
    const Block<T> f = column_major(memory.data(), order, order, order);
    assemble(front, a, f);
    keep(front, f, summed,
         static_cast<int>(pivoting.eliminate(f, summed, labels_, below_.data() + diagonal_.size())));
  }
  const std::vector<int> place_of_label = inverse_of(order_);
  for (int& label : factor_labels_) label = place_of_label[label];
  for (int& label : order_) label = tree_->row_order[label];
}

// Fronts are in postorder, so the children's blocks are on top of the stack. With their delayed rows first,
// each child's rows keep their order in the parent, and its lower triangle stays one.
template <class T>
int DelayedLdlt<T>::list_rows(int front) {
  const AssemblyTree::Node& node = tree_->nodes[front];
  labels_.clear();
  auto first = stacked_labels_.end();
  for (auto child = stack_.rbegin(); child != stack_.rend() && child->parent == front; ++child) {
    first -= child->order;
    labels_.insert(labels_.end(), first, first + child->delayed);
  }
  for (int k = 0; k < node.pivots; ++k) labels_.push_back(node.first + k);
  const auto summed = static_cast<int>(labels_.size());
  const std::span<const int> rows = tree_->rows_of(front);
  labels_.insert(labels_.end(), rows.begin(), rows.end());
  for (int i = 0; i < std::ssize(labels_); ++i) row_of_label_[labels_[i]] = i;
  return summed;
}

template <class T>
void DelayedLdlt<T>::assemble(int front, const ScaledRows<Double<T>>& a, Block<T> f) {
  const AssemblyTree::Node& node = tree_->nodes[front];
  for (int j = node.first; j < node.first + node.pivots; ++j) {
    const int row = tree_->row_order[j];
    for (int k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
      if (const int i = pivot_index_of_[a.indices[k]]; i >= j)
        f(row_of_label_[i], row_of_label_[j]) = static_cast<T>(conjugate_if(is_hermitian_, a.entry(row, k)));
    }
  }
  for (; !stack_.empty() && stack_.back().parent == front; stack_.pop_back()) {
    const Index order = stack_.back().order;
    const std::span rows = std::span(stacked_labels_).last(order);
    for (int& label : rows) label = row_of_label_[label];
    auto value = stacked_values_.end() - packed_size(order);
    for (Index j = 0; j < order; ++j) {
      T* column = &f(0, rows[j]);
      for (Index i = j; i < order; ++i) column[rows[i]] += *value++;
    }
    stacked_labels_.resize(stacked_labels_.size() - order);
    stacked_values_.resize(stacked_values_.size() - packed_size(order));
  }
}

template <class T>
void DelayedLdlt<T>::keep(int front, In<T> f, int summed, int pivots) {
  const auto order = static_cast<int>(f.rows);
  const auto append = [&](std::vector<T>& to, int first_row, int j) {
    make_room(to, std::ssize(to) + order - first_row);
    to.insert(to.end(), &f(0, j) + first_row, &f(0, j) + order);
  };
  if (pivots > 0) {
    columns_.push_back({pivots, order});
    factor_labels_.insert(factor_labels_.end(), labels_.begin(), labels_.end());
    order_.insert(order_.end(), labels_.begin(), labels_.begin() + pivots);
  }
  for (int j = 0; j < pivots; ++j) {
    diagonal_.push_back(f(j, j));
    append(multipliers_, j + 1, j);
  }
  if (tree_->nodes[front].parent == no_parent) return;
  stack_.push_back({tree_->nodes[front].parent, order - pivots, summed - pivots});
  stacked_labels_.insert(stacked_labels_.end(), labels_.begin() + pivots, labels_.end());
  for (int j = pivots; j < order; ++j) append(stacked_values_, j, j);
}

template <class T>
void DelayedLdlt<T>::solve(Block<T> b, Real<T> stand_in) const {
  parallel_for(b.columns, entries(), [&](Index begin, Index end) {
    std::vector<T> memory(2 * b.rows);
    for (Index j = begin; j < end; ++j) {
      for (Index k = 0; k < b.rows; ++k) memory[k] = b(order_[k], j);
      substitute(memory.data(), memory.data() + b.rows, stand_in);
      for (Index k = 0; k < b.rows; ++k) b(order_[k], j) = memory[k];
    }
  });
}

template <class T>
void DelayedLdlt<T>::substitute(T* x, T* gathered, Real<T> stand_in) const {
  const int* rows = factor_labels_.data();
  const T* l = multipliers_.data();
  for (const auto [pivots, order] : columns_) {
    for (int i = 0; i < order; ++i) gathered[i] = x[rows[i]];
    for (int j = 0; j < pivots; ++j) {
      const T known = gathered[j];
      for (int i = j + 1; i < order; ++i) gathered[i] = minus_product(gathered[i], *l++, known);
    }
    for (int i = 0; i < order; ++i) x[rows[i]] = gathered[i];
    rows += order;
  }
  const BlockDiagonal<T> blocks = d();
  for (Index k = 0; k < blocks.diagonal.rows; ++k)
    blocks.divide(k, column_at(x, blocks.diagonal.rows), 0, stand_in);
  for (const auto [pivots, order] : std::views::reverse(columns_)) {
    rows -= order;
    for (int i = 0; i < order; ++i) gathered[i] = x[rows[i]];
    for (int j = pivots - 1; j >= 0; --j) {
      l -= order - j - 1;
      T sum = gathered[j];
      for (int i = j + 1; i < order; ++i)
        sum = minus_product(sum, conjugate_if(is_hermitian_, l[i - j - 1]), gathered[i]);
      x[rows[j]] = gathered[j] = sum;
    }
  }
}

#define FELSIC_INSTANTIATE(T) template class DelayedLdlt<T>;
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
