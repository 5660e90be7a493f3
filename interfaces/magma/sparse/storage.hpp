// Between MAGMA's sparse formats and Felsic's matrices. M is MAGMA's structure in some precision.
#pragma once

#include "interfaces/magma/sparse/layouts.hpp"

namespace felsic::magma {

/// Whether `row`, `col` and `val` are compressed rows, whose entries may be in any order.
inline bool is_compressed(magma_storage_t format) {
  constexpr std::array all{Magma_CSR,  Magma_CUCSR, Magma_CSRCOO, Magma_CSRL,
                           Magma_CSRU, Magma_CSRD,  Magma_CSRLIST};
  return std::ranges::find(all, format) != all.end();
}

template <class M>
SlicedEll<ScalarOf<M>> sliced_ell_of(Call& call, const M& a) {
  if (tag_of(a) != sliced_tag) unsupported("Magma_SELLP but that which mconvert makes");
  return {detail::Trusted{},
          a.num_rows,
          a.num_cols,
          array_of(call, a, a.row, a.numblocks + 1),
          array_of(call, a, a.col, a.nnz),
          array_of(call, a, a.val, a.nnz)};
}

/// Checks the structure, and borrows the arrays where it can.
template <class M>
Csr<ScalarOf<M>> csr_of(Call& call, const M& a) {
  using T = ScalarOf<M>;
  // The conversions work in a queue of their own.
  call.queue().synchronize();
  const auto array = [&](auto* data, Index size = -1) {
    return array_of(call, a, data, size < 0 ? a.nnz : size);
  };
  if (is_padded(a.storage_type)) return unpadded(call, a);
  if (is_compressed(a.storage_type)) {
    Csr<T> rows(a.num_rows, a.num_cols, array(a.row, a.num_rows + Index{1}), array(a.col), array(a.val));
    if (a.storage_type == Magma_CSRLIST) check_links(call, a);
    return rows;
  }
  switch (a.storage_type) {
    case Magma_SPMVFUNCTION: unsupported("way to read the entries of a Magma_SPMVFUNCTION");
    case Magma_CSC:
      return to_csr(
          Csc<T>(a.num_rows, a.num_cols, array(a.col, a.num_cols + Index{1}), array(a.row), array(a.val)));
    case Magma_COO:
      return to_csr(Coo<T>{a.num_rows, a.num_cols, array(a.rowidx != nullptr ? a.rowidx : a.row),
                           array(a.col), array(a.val)});
    case Magma_SELLP: return to_csr(sliced_ell_of(call, a));
    default: unsupported("sparse format " + std::to_string(a.storage_type));
  }
}

inline int longest_row(View<const int> offsets_on_host) {
  Index longest = 0;
  for (Index i = 1; i < offsets_on_host.rows(); ++i)
    longest = std::max(longest, Index{offsets_on_host[i]} - offsets_on_host[i - 1]);
  return static_cast<int>(longest);
}

/// A must be at `location` already, unless the format is Magma_CSR. `alignment` is for Magma_ELLRT.
template <class M>
M stored(Call& call, const Csr<ScalarOf<M>>& a, magma_storage_t format, magma_location_t location,
         int alignment = 1) {
  Output<M> out(call, described<M>(format, location, {a.rows(), a.columns()}, a.entries()));
  out->max_nnz_row = longest_row(call.copy_on<int>(Device::cpu(), a.offsets()));
  const auto fill = [&](const auto& from, int*& offsets, int*& indices) {
    out.fill(offsets, from.offsets());
    out.fill(indices, from.indices());
    out.fill(out->val, from.values());
  };
  switch (format) {
    case Magma_CSRCOO: out.fill(out->rowidx, to_coo(a).row_indices); [[fallthrough]];
    case Magma_CSR:
    case Magma_CSRL:
    case Magma_CSRU:
    case Magma_CUCSR: fill(a, out->row, out->col); break;
    case Magma_CSRD: fill(diagonal_first(queue_at(call, location), a), out->row, out->col); break;
    case Magma_CSRLIST: fill_linked(call, a, out); break;
    case Magma_ELLD: fill_padded(call, diagonal_first(queue_at(call, location), a), out); break;
    case Magma_ELLRT: out->alignment = alignment; [[fallthrough]];
    case Magma_ELL:
    case Magma_ELLPACKT: fill_padded(call, a, out); break;
    case Magma_CSC: fill(transpose(a), out->col, out->row); break;
    case Magma_COO: {
      // Programs look for the rows under either name.
      const auto entries = to_coo(a);
      for (int** rows : {&out->row, &out->rowidx}) out.fill(*rows, entries.row_indices);
      out.fill(out->col, entries.column_indices);
      out.fill(out->val, entries.values);
      break;
    }
    case Magma_SELLP: {
      const auto sliced = to_sliced_ell(a);
      fill(sliced, out->row, out->col);
      out->nnz = described<M>(format, location, {}, sliced.values().rows()).nnz;
      out->numblocks = static_cast<int>(sliced.offsets().rows() - 1);
      out->blocksize = sliced.slice;
      out->alignment = 1;
      out->felsic_mark = sliced_tag;
      break;
    }
    default: unsupported("sparse format " + std::to_string(format));
  }
  return out.take();
}

/// The same arrays, on the other side or on this.
template <class M>
M transferred(Call& call, const M& a, magma_location_t location) {
  Index rows = a.num_rows + Index{1};
  Index columns = a.nnz;
  Index values = a.nnz;
  switch (a.storage_type) {
    case Magma_CSR:
    case Magma_CUCSR:
    case Magma_CSRL:
    case Magma_CSRU:
    case Magma_CSRD:
    case Magma_CSRCOO: break;
    case Magma_CSRLIST: columns = values = std::max(a.nnz, a.true_nnz); break;
    case Magma_ELL:
    case Magma_ELLPACKT:
    case Magma_ELLD:
    case Magma_ELLRT:
      rows = a.storage_type == Magma_ELLRT ? a.num_rows : -1;
      columns = values = a.num_rows * slots_per_row(a);
      break;
    case Magma_CSC: rows = std::exchange(columns, a.num_cols + Index{1}); break;
    case Magma_COO: rows = a.row != nullptr ? a.nnz : -1; break;
    case Magma_SELLP: rows = sliced_ell_of(call, a).offsets().rows(); break;
    case Magma_DENSE:
      rows = columns = -1;
      values = Index{a.num_rows} * a.num_cols;
      break;
    default: unsupported("sparse format " + std::to_string(a.storage_type));
  }
  Output<M> out(call, a);
  out->memory_location = location;
  if (rows >= 0) out.fill(out->row, array_of(call, a, a.row, rows));
  if (columns >= 0) out.fill(out->col, array_of(call, a, a.col, columns));
  if (a.storage_type == Magma_CSRCOO || (a.storage_type == Magma_COO && a.rowidx != nullptr))
    out.fill(out->rowidx, array_of(call, a, a.rowidx, a.nnz));
  if (a.storage_type == Magma_CSRLIST) {
    out.fill(out->rowidx, array_of(call, a, a.rowidx, values));
    out.fill(out->list, array_of(call, a, a.list, values));
  }
  out.fill(out->val, array_of(call, a, a.val, values));
  return out.take();
}

}  // namespace felsic::magma
