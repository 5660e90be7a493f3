// The multifrontal method (Duff and Reid, "The multifrontal solution of indefinite sparse symmetric linear
// equations", 1983). For each front of the assembly tree, children first:
//
//     F = its entries of A + the children's contribution blocks     (extend-add)
//     P F11 = L11 U11,   L21 = F21 U11⁻¹,   U12 = L11⁻¹ P F12
//     F22 -= L21 U12                                                (its own contribution block)
//
// Cholesky has P = I and U = Lᴴ. A symmetric indefinite front swaps its columns too, and has U = D Lᴴ or D
// Lᵀ. LU uses the pattern of A + Aᵀ. No pivot is delayed to the parent, so all storage is laid out
// beforehand; `perturb_pivot` deals with the tiny pivots that this can leave.
#include "sparse/multifrontal/multifrontal.hpp"

#include "core/progress.hpp"
#include "dense/block_diagonal.hpp"
#include "dense/cholesky.hpp"
#include "dense/lu.hpp"
#include "dense/triangle.hpp"
#include "sparse/multifrontal/host/branches.hpp"
#include "sparse/multifrontal/host/sweeps.hpp"

namespace felsic::detail {
namespace {

/// The relative indices of extend-add; see `DeviceTree::places`.
RawVector<int> places_in_parents(const AssemblyTree& tree) {
  RawVector<int> places(tree.rows.size());
  Chunks(static_cast<int>(tree.nodes.size()), std::ssize(tree.rows)).each_item([&](int front) {
    const AssemblyTree::Node& node = tree.nodes[front];
    if (node.parent == no_parent) return;
    const AssemblyTree::Node& parent = tree.nodes[node.parent];
    const int* parents_rows = tree.rows.data() + parent.first_row;
    int found = 0;
    for (Index r = node.first_row; r < node.first_row + node.contribution_rows; ++r) {
      const int pivot_index = tree.rows[r];
      if (pivot_index < parent.first + parent.pivots) {
        places[r] = pivot_index - parent.first;
        continue;
      }
      // Both lists rise, and a child's rows are often consecutive in the parent, which spares the search.
      if (parents_rows[found] != pivot_index)
        found =
            first_not(found, parent.contribution_rows, [&](int k) { return parents_rows[k] < pivot_index; });
      places[r] = parent.pivots + found++;
    }
  });
  return places;
}

std::vector<int> fronts_of_pivots(const AssemblyTree& tree) {
  std::vector<int> fronts;
  fronts.reserve(tree.row_order.size());
  for (int f = 0; f < std::ssize(tree.nodes); ++f) fronts.insert(fronts.end(), tree.nodes[f].pivots, f);
  return fronts;
}

/// The front with its padding counted as contribution rows, so that products get aligned dimensions. This is
/// safe because the padding of F21 and F12 is zero, and that of F22 is never assembled into the parent.
Front with_padding(Front front) {
  front.contribution_rows = static_cast<int>(padded(front.contribution_rows));
  return front;
}

/// The most columns of L that one product of a symmetric front takes, since deep products of FP16 pieces lose
/// accuracy. It also bounds the workspace for L D.
Index product_depth(FrontKind kind, const Tuning& tuning) {
  return has_block_diagonal(kind) ? smaller(tuning.mixed_cholesky_block, 4 * tuning.ldlt_block)
                                  : tuning.mixed_cholesky_block;
}

/// Whole panels, so that the first of each block has its usual place.
Index wide_block(const Tuning& tuning) { return round_up(tuning.ldlt_block, pivoting_panel); }

Index elements_of_l_d(const Plan& plan, const Tuning& tuning) {
  const Index columns = larger(product_depth(plan.kind, tuning), wide_block(tuning));
  return has_block_diagonal(plan.kind)
             ? padded(plan.largest_block_order) * smaller(plan.largest_block_order, columns)
             : 0;
}

/// The CPU takes seconds to touch the pages of large factors for the first time, so it does that in pieces.
template <class T>
void clear_factors(Stream& stream, T* factors, Index elements) {
  constexpr Index piece_bytes = 1 << 27;
  for (const Range piece :
       Blocks(elements, stream.backend().is_gpu() ? elements : piece_bytes / Index{sizeof(T)})) {
    stream.fill_zero(factors + piece.begin, piece.size() * sizeof(T));
    Monitor::checkpoint();
  }
}

}  // namespace

template <class T>
Multifrontal<T>::Lists::Lists(Stream& stream, const Schedule& schedule)
    : fronts(stream), tiles(stream), tile_size(schedule.tile_size) {
  fronts.upload(schedule.fronts);
  tiles.upload(schedule.tiles);
}

template <class T>
FrontList Multifrontal<T>::Lists::of(const Schedule::Part& part) const {
  return {.fronts = fronts.data() + part.fronts.begin,
          .tiles = tiles.data() + part.tiles.begin,
          .front_count = static_cast<int>(part.fronts.size()),
          .tile_count = static_cast<int>(part.tiles.size()),
          .tile_size = tile_size,
          .elements = part.elements,
          .most_pivots = part.most_pivots};
}

template <class T>
double Multifrontal<T>::bytes_for(const AssemblyTree& tree, const Plan& plan, const Tuning& tuning) {
  const Index order = std::ssize(tree.row_order);
  // The workspace of the dense kernels: both operands of a split product, in three FP16 pieces each, half as
  // much again for the side stream, and a panel.
  const Index for_dense = tuning.split_depth == unlimited
                              ? 0
                              : (3 * parts<T> + 3) * plan.largest_block_order *
                                    smaller(plan.largest_block_order, most_split_depth);
  const Index elements =
      plan.factor_elements + plan.contribution_elements + for_dense + elements_of_l_d(plan, tuning);
  const Index for_d = has_block_diagonal(plan.kind) ? 2 * order * Index{sizeof(PivotColumn<T>)} : 0;
  const Index integers = 2 * std::ssize(tree.rows) + 8 * order + 20 * std::ssize(tree.nodes);
  return static_cast<double>(elements) * sizeof(T) + static_cast<double>(integers) * sizeof(int) +
         static_cast<double>(for_d) +
         TreeSweeps<T>::bytes_for(order, std::ssize(tree.rows), std::ssize(tree.nodes));
}

template <class T>
Multifrontal<T>::Multifrontal(Stream& stream, const AssemblyTree& tree, Plan plan, Arithmetic products)
    : stream_(&stream),
      plan_(std::move(plan)),
      factoring_(stream, plan_.factoring),
      descriptions_(stream),
      rows_(stream),
      places_(stream),
      row_order_(stream),
      column_order_(stream),
      pivot_index_of_row_(stream),
      pivot_index_of_column_(stream),
      front_of_pivot_(stream),
      order_(std::ssize(tree.row_order)),
      factors_(stream),
      contributions_(stream),
      row_swaps_(stream),
      pivoted_order_(stream),
      d_(stream),
      outcome_(stream),
      product_(make_product<T>(stream, products, Shapes::many)),
      staging_(stream) {
  const bool is_gpu = stream.backend().is_gpu();
  fronts_ = {{.fronts = descriptions_.upload(plan_.fronts),
              .rows = rows_.upload(tree.rows),
              .places = places_.upload(places_in_parents(tree)),
              .kind = plan_.kind,
              .panel_width = plan_.panel_width},
             factors_.array(plan_.factor_elements + (is_gpu ? 0 : host::overread_elements)),
             contributions_.array(plan_.contribution_elements)};
  if (has_block_diagonal(kind())) {
    fronts_.d = d_.array(2 * order_);
    fronts_.d_inverse = fronts_.d + order_;
    // D is downloaded with its padding, which no kernel writes.
    stream.fill_zero(fronts_.d, order_ * sizeof(PivotColumn<T>));
    staging_.array(elements_of_l_d(plan_, stream.backend().tuning));
  }
  row_order_.upload(tree.row_order);
  column_order_.upload(tree.column_order);
  pivot_index_of_row_.upload(inverse_of(tree.row_order));
  pivot_index_of_column_.upload(inverse_of(tree.column_order));
  front_of_pivot_.upload(fronts_of_pivots(tree));
  // A GPU's products may read the padding and the upper triangle of a contribution block, which assembly does
  // not initialize.
  if (is_gpu) {
    stream.fill_zero(fronts_.contributions, plan_.contribution_elements * sizeof(T));
  } else {
    stream.fill_zero(fronts_.factors + plan_.factor_elements, host::overread_elements * sizeof(T));
    subtrees_ = std::make_unique<host::Subtrees>(tree, stream.backend().tuning.subtree_entries);
  }
  product_->reserve({plan_.largest_block_order, plan_.largest_block_order}, plan_.largest_block_order);
}

template <class T>
FrontOutcome Multifrontal<T>::factor(const ScaledRows<Double<T>>& a, double shift) {
  Stream& stream = *stream_;
  const auto& assembly = direct_kernels<FrontAssembly<T>>(stream);
  // One more element follows the row swaps, for the dense LU's `info`. It is ignored, since zero pivots are
  // perturbed.
  FrontRecords records{.row_swaps = nullptr, .outcome = outcome_.array(1)};
  if (has_pivoting(kind())) {
    records.row_swaps = row_swaps_.array(order_ + 1);
    stream.fill_zero(records.row_swaps + order_, sizeof(int));
  }
  stream.fill_zero(records.outcome, sizeof(FrontOutcome));
  Monitor::expect(plan_.multiplications);
  clear_factors(stream, fronts_.factors, plan_.factor_elements);
  assembly.scatter(stream, a,
                   {pivot_index_of_row_.data(), pivot_index_of_column_.data(), front_of_pivot_.data()},
                   fronts_);
  if (shift != 0)
    assembly.shift_diagonal(stream, fronts_, front_of_pivot_.data(), order_, static_cast<Real<T>>(shift));

  for (const Schedule::Stage& stage : plan_.factoring.stages) {
    // Only the caller's thread reports progress, and other threads may take every branch with a checkpoint.
    Monitor::checkpoint();
    if (stage.branches.size() > 0) {
      const std::span branches(plan_.factoring.branches);
      host::factor_branches(fronts_, branches.subspan(stage.branches.begin, stage.branches.size()), records);
    } else if (const Index failed = factor_level(stage, records); failed != 0) {
      return {.not_positive = failed};
    }
    Monitor::count(stage.batched_multiplications);
  }
  if (has_pivoting(kind()))
    assembly.order_rows(stream, fronts_, front_of_pivot_.data(), order_, records.row_swaps,
                        pivoted_order_.array(order_));
  return download(stream, records.outcome);
}

template <class T>
Index Multifrontal<T>::factor_level(const Schedule::Stage& stage, FrontRecords records) {
  Stream& stream = *stream_;
  const auto& assembly = direct_kernels<FrontAssembly<T>>(stream);
  const Index heavy_from = stream.backend().tuning.front_product;
  for (const Schedule::Resident& resident : stage.resident)
    assembly.factor_resident(stream, fronts_, factoring_.of({resident.fronts, {}}), resident.order, records);
  assembly.assemble(stream, fronts_, factoring_.of(stage.assembled()));
  direct_kernels<NarrowFactoring<T>>(stream).factor(stream, fronts_, factoring_.of(stage.narrow), records,
                                                    heavy_from);
  if (has_block_diagonal(kind())) factor_wide_indefinite(stage.wide, records);
  for (Index k = stage.wide.fronts.begin; k < stage.narrow.fronts.end; ++k) {
    const Front& front = plan_.fronts[plan_.factoring.fronts[k]];
    const bool wide = k < stage.wide.fronts.end;
    if (const Index minor = wide ? factor_wide(with_padding(front), records) : 0; minor != 0)
      return front.first + minor;
    if (wide || is_heavy(front, heavy_from)) schur_update(with_padding(front));
    // The CPU's dense kernels count their own work.
    if (wide && stream.backend().has_own_kernels()) Monitor::count(multiplications_in(front, kind()));
  }
  return 0;
}

template <class T>
Index Multifrontal<T>::factor_wide(const Front& front, FrontRecords records) {
  Index minor = 0;
  switch (kind()) {
    case FrontKind::lu: factor_wide_lu(front, records); break;
    case FrontKind::cholesky: minor = factor_wide_cholesky(front); break;
    case FrontKind::ldlh:
    case FrontKind::ldlt: break;
  }
  return minor;
}

template <class T>
void Multifrontal<T>::factor_wide_lu(const Front& front, FrontRecords records) {
  Stream& stream = *stream_;
  const Pivots pivoting{records.row_swaps + front.first, front.first + 1, records.row_swaps + order_};
  factor_lu(*product_, fronts_.f11(front), pivoting, staging_);
  direct_kernels<FrontAssembly<T>>(stream).perturb_pivots(stream, fronts_, front, records.outcome);
  if (front.contribution_rows == 0) return;
  const Block<T> f12 = fronts_.f12_transposed(front).transposed();
  kernels<Pivoting<T>>(stream).swap_rows(stream, f12, pivoting.swaps(front.pivots), false);
  solve_triangle(*product_, fronts_.l11_transposed(front).transposed(), f12);
  solve_triangle(*product_, fronts_.u11(front).transposed(), fronts_.f21(front).transposed());
}

template <class T>
Index Multifrontal<T>::factor_wide_cholesky(const Front& front) {
  const Index block = stream_->backend().tuning.mixed_cholesky_block;
  if (const Index minor = factor_cholesky(*product_, fronts_.f11(front), block)) return minor;
  solve_triangle(*product_, fronts_.u11(front).transposed(), fronts_.f21(front).transposed());
  return 0;
}

// The pivoting of a panel waits on one processor, so the fronts go through their panels together. Only the
// products between blocks of panels are made one front at a time.
template <class T>
void Multifrontal<T>::factor_wide_indefinite(const Schedule::Part& wide, FrontRecords records) {
  Stream& stream = *stream_;
  const Index strip = stream.backend().tuning.ldlt_block;
  for (const Range block : Blocks(wide.most_pivots, wide_block(stream.backend().tuning))) {
    Monitor::checkpoint();
    direct_kernels<NarrowFactoring<T>>(stream).factor_columns(stream, fronts_, factoring_.of(wide), block,
                                                              records);
    for (Index k = wide.fronts.begin; k < wide.fronts.end; ++k) {
      const Front front = with_padding(plan_.fronts[plan_.factoring.fronts[k]]);
      const Range later{block.end, front.pivots};
      if (later.size() <= 0) continue;
      const Block<T> f11 = fronts_.f11(front).rows_in(later);
      const Block<T> f21 = fronts_.f21(front);
      const In<T> u_transposed = written_out(fronts_.u_transposed(front, f11, block));
      product_->subtract_in_strips(f11.columns_in(later), f11.columns_in(block), u_transposed.transposed(),
                                   strip);
      if (f21.rows > 0)
        product_->subtract(f21.columns_in(later), f21.columns_in(block), u_transposed.transposed());
    }
  }
}

template <class T>
In<T> Multifrontal<T>::written_out(TimesD<T> u_transposed) {
  const In<T> l = u_transposed.block;
  const Block<T> room = column_major(staging_.data(), l.rows, l.columns, padded(l.rows));
  direct_kernels<FrontAssembly<T>>(*stream_).multiply_by_d(*stream_, u_transposed, room);
  return room;
}

template <class T>
void Multifrontal<T>::schur_update(const Front& front) {
  if (front.contribution_rows == 0) return;
  if (stores_one_triangle(kind())) return schur_update_symmetric(front);
  product_->subtract(fronts_.contribution(front), fronts_.f21(front), fronts_.u12(front));
}

// In the lower triangle, one stored panel at a time, and with L21's columns in nearly equal parts.
template <class T>
void Multifrontal<T>::schur_update_symmetric(const Front& front) {
  const Tuning& tuning = stream_->backend().tuning;
  const bool with_d = has_block_diagonal(kind());
  const Index depth = smaller<Index>(front.pivots, product_depth(kind(), tuning));
  for (const Range part : Blocks(front.pivots, divide_up(front.pivots, divide_up(front.pivots, depth)))) {
    const Block<T> l21 = fronts_.f21(front).columns_in(part);
    const In<T> u_transposed =
        with_d ? written_out(fronts_.u_transposed(front, fronts_.f21(front), part)) : In<T>();
    for (const Range panel : Blocks(front.contribution_rows, plan_.panel_width)) {
      const Range rows{panel.begin, front.contribution_rows};
      const Block<T> f22 = fronts_.contribution(front, panel.begin)(rows, panel);
      if (with_d)
        product_->subtract_in_strips(f22, l21.rows_in(rows), u_transposed.rows_in(panel).transposed(),
                                     tuning.ldlt_block);
      else
        product_->subtract_lower(f22, l21.rows_in(rows));
    }
  }
}

template <class T>
std::vector<Double<T>> Multifrontal<T>::diagonal() const {
  Stream& stream = *stream_;
  Buffer<Double<T>> gathered(stream);
  direct_kernels<FrontAssembly<T>>(stream).gather_diagonal(stream, fronts_, front_of_pivot_.data(), order_,
                                                           gathered.array(order_));
  return download(stream, gathered.data(), order_);
}

template <class T>
PivotList<Double<T>> Multifrontal<T>::pivots() const {
  Stream& stream = *stream_;
  if (has_block_diagonal(kind())) {
    std::vector<T> on_diagonal;
    std::vector<T> below;
    for (const PivotColumn<T>& column : download(stream, fronts_.d, order_)) {
      on_diagonal.push_back(column.diagonal);
      below.push_back(column.to_partner > 0 ? column.other : T(0));
    }
    return BlockDiagonal<T>{column_at(on_diagonal.data(), order_), below.data(), is_hermitian(kind())}
        .pivots();
  }
  PivotList<Double<T>> list{.values = diagonal()};
  if (!has_unit_diagonal(kind())) {
    for (Double<T>& value : list.values) value = squared_modulus(value);
  }
  const auto is_odd = [&](const Buffer<int>& order) {
    return is_odd_permutation(download(stream, order.data(), order_));
  };
  const bool odd_ordering = is_odd(row_order_) != is_odd(column_order_);
  const bool odd_pivoting = has_pivoting(kind()) && is_odd(pivoted_order_);
  list.odd_permutation = odd_ordering != odd_pivoting;
  return list;
}

template <class T>
void Multifrontal<T>::solve(bool transposed, Block<T> b) {
  sweeps().solve(half_solve(true, transposed), half_solve(false, transposed), b);
}

template <class T>
void Multifrontal<T>::solve_factor(bool adjoint, Block<T> b) {
  sweeps().apply(half_solve(!adjoint, false), false, b);
}

template <class T>
void Multifrontal<T>::multiply_factor(bool adjoint, Block<T> b) {
  sweeps().apply(half_solve(!adjoint, false), true, b);
}

template <class T>
void Multifrontal<T>::substitute_on_host(bool upwards, bool transposed, Block<T> x) const {
  Sweep<T> sweep = half_solve(upwards, transposed);
  sweep.x = x;
  host::sweep_subtrees(sweep, *subtrees_);
  if (upwards && has_block_diagonal(kind()))
    direct_kernels<FrontAssembly<T>>(*stream_).divide_by_d(*stream_, fronts_, x.rows_in({0, order_}));
}

template <class T>
Sweep<T> Multifrontal<T>::half_solve(bool upwards, bool transposed) const {
  // The row swaps belong to L, which LU uses upwards in a solve with A, and downwards in one with Aᵀ.
  const bool swaps_rows = has_pivoting(kind()) && (stores_one_triangle(kind()) || upwards != transposed);
  return {fronts_, upwards, transposed, {}, swaps_rows ? pivoted_order_.data() : nullptr};
}

template <class T>
TreeSweeps<T>& Multifrontal<T>::sweeps() {
  return sweeps_ ? *sweeps_ : sweeps_.emplace(*stream_, plan_.fronts, fronts_);
}

#define FELSIC_INSTANTIATE(T) template class Multifrontal<T>;
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
