// The formats that only MAGMA has, in its own layouts, made and read where the matrix lives.
//
//   Magma_ELL       `max_nnz_row` slots for each row, stored by columns, and padded with the index 0
//   Magma_ELLPACKT  the same by rows, padded with the index -1
//   Magma_ELLD      Magma_ELLPACKT with each diagonal entry first in its row
//   Magma_ELLRT     by rows, padded with the index 0 to a multiple of `alignment`; `row` has the lengths
//   Magma_CSRD      compressed rows with each diagonal entry first
//   Magma_CSRLIST   Magma_CSRCOO with the links of `Layouts::link` in `list`, and room for `true_nnz` entries
#pragma once

#include "interfaces/magma/sparse/kernels.hpp"
#include "interfaces/magma/sparse/structure.hpp"
#include "sparse/formats/assembly.hpp"

namespace felsic::magma {

template <class T>
const auto& layouts(const Queue& queue) {
  return *std::get<const detail::Layouts<detail::DeviceScalar<T>>*>(detail::layout_table(queue.stream()));
}

inline bool is_padded(magma_storage_t format) {
  return format == Magma_ELL || format == Magma_ELLPACKT || format == Magma_ELLD || format == Magma_ELLRT;
}

template <class M>
Index slots_per_row(const M& a) {
  detail::require(a.max_nnz_row >= 0, "max_nnz_row is {}, and must not be negative", a.max_nnz_row);
  if (a.storage_type != Magma_ELLRT) return a.max_nnz_row;
  detail::require(a.alignment > 0, "the alignment of a Magma_ELLRT is {}, and must be positive", a.alignment);
  return detail::round_up(a.max_nnz_row, a.alignment);
}

template <class M, class T = ScalarOf<M>>
detail::PaddedRows<detail::DeviceScalar<T>> slots_of(Call& call, const M& a) {
  const bool by_columns = a.storage_type == Magma_ELL;
  const Size size = Size{a.num_rows, slots_per_row(a)}.before(by_columns ? Op::none : Op::transpose);
  const Index ld = std::max<Index>(size.rows, 1);
  const Device device = device_at(call, a.memory_location);
  const auto indices = detail::block_of(View<int>(a.col, size.rows, size.columns, ld, device));
  const auto values = detail::block_of(View<T>(native(a.val), size.rows, size.columns, ld, device));
  if (by_columns) return {indices, values};
  return {indices.transposed(), values.transposed()};
}

/// Checks the indices before any kernel uses them.
template <class M>
auto checked_slots(Call& call, const M& a) {
  call.refuse_capture();
  const Queue queue = queue_at(call, a.memory_location);
  const auto slots = slots_of(call, a);
  auto* flawed = queue.stream().result_slot<Index>();
  layouts<ScalarOf<M>>(queue).check_slots(queue.stream(), slots, a.num_cols, flawed);
  const Index row = detail::download(queue.stream(), flawed);
  detail::require(row == 0, "row {} has a column index that is not from 0 to {}", row, a.num_cols - 1);
  return slots;
}

/// The entries are the nonzeros of the dense block of values, so a stored zero is lost, as it is in MAGMA.
template <class M, class T = ScalarOf<M>>
Csr<T> unpadded(Call& call, const M& a) {
  const Queue queue = queue_at(call, a.memory_location);
  const auto slots = checked_slots(call, a);
  const Csr<T> used = detail::nonzeros_of<T>(queue.stream(), slots.values);
  auto indices = detail::new_column<int>(queue.stream(), used.entries());
  layouts<T>(queue).look_up_slots(queue.stream(), slots, detail::rows_of(used), indices.data());
  queue.synchronize();
  return {a.num_rows, a.num_cols, used.offsets(), std::move(indices), used.values()};
}

template <class M, class T = ScalarOf<M>>
void fill_padded(Call& call, const Csr<T>& a, Output<M>& out) {
  const Queue queue = queue_at(call, out->memory_location);
  out.allocate(out->col, a.rows() * slots_per_row(*out));
  out.allocate(out->val, a.rows() * slots_per_row(*out));
  if (out->storage_type == Magma_ELLRT) out.allocate(out->row, a.rows());
  const int padding = out->storage_type == Magma_ELL || out->storage_type == Magma_ELLRT ? 0 : -1;
  layouts<T>(queue).pad(queue.stream(), detail::rows_of(a), padding, slots_of(call, *out), out->row);
  queue.synchronize();
}

/// The result's rows are not sorted, so it is only fit to be copied.
template <class T>
Csr<T> diagonal_first(const Queue& queue, const Csr<T>& a) {
  auto indices = detail::new_column<int>(queue.stream(), a.entries());
  auto values = detail::new_column<T>(queue.stream(), a.entries());
  layouts<T>(queue).lead_with_diagonal(queue.stream(), detail::rows_of(a), indices.data(),
                                       detail::block_of(values).data);
  queue.synchronize();
  return {detail::Trusted{}, a.columns(), a.offsets(), std::move(indices), std::move(values), a.tiles()};
}

/// The entries in a band, by stream compaction of their marks. With `unit`, those on the diagonal become 1.
template <class T>
Csr<T> within(const Queue& queue, const Csr<T>& a, detail::Band band, bool unit) {
  detail::Stream& stream = queue.stream();
  const auto marks = detail::new_column<float>(stream, a.entries());
  layouts<T>(queue).mark(stream, detail::rows_of(a), band, marks.data());
  const Csr<float> chosen = detail::nonzeros_of<float>(stream, detail::block_of(marks).transposed());
  auto offsets = detail::new_column<int>(stream, a.rows() + 1);
  auto indices = detail::new_column<int>(stream, chosen.entries());
  auto values = detail::new_column<T>(stream, chosen.entries());
  layouts<T>(queue).select(stream, detail::rows_of(a), chosen.indices().data(),
                           static_cast<int>(chosen.entries()), unit, offsets.data(), indices.data(),
                           detail::block_of(values).data);
  queue.synchronize();
  return {a.rows(), a.columns(), std::move(offsets), std::move(indices), std::move(values)};
}

template <class M, class T = ScalarOf<M>>
void fill_linked(Call& call, const Csr<T>& a, Output<M>& out) {
  // MAGMA leaves room for two more entries in each row, and links the unused places to -1.
  const Index spare = 2 * a.rows();
  out->true_nnz = described<M>(Magma_CSRLIST, out->memory_location, {}, a.entries() + spare).nnz;
  out.fill(out->row, a.offsets());
  out.fill(out->rowidx, to_coo(a).row_indices, spare);
  out.fill(out->col, a.indices(), spare);
  out.fill(out->val, a.values(), spare);
  const Vector<int> unused(out->true_nnz);
  std::fill_n(unused.data(), unused.rows(), -1);
  out.fill(out->list, unused);
  const Queue queue = queue_at(call, out->memory_location);
  layouts<T>(queue).link(queue.stream(), detail::rows_of(a), out->list);
  queue.synchronize();
}

/// A Magma_CSRLIST is read as compressed rows, which is right only if it was not relinked. The offsets must
/// have been checked.
template <class M>
void check_links(Call& call, const M& a) {
  const Queue queue = queue_at(call, a.memory_location);
  const auto next = array_of(call, a, a.list, a.nnz);
  auto* flawed = queue.stream().result_slot<Index>();
  layouts<ScalarOf<M>>(queue).check_links(queue.stream(), {.rows = a.num_rows, .offsets = a.row}, next.data(),
                                          flawed);
  if (detail::download(queue.stream(), flawed) != 0) unsupported("Magma_CSRLIST whose links were changed");
}

}  // namespace felsic::magma
