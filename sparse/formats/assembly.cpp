#include "sparse/formats/assembly.hpp"

#include <algorithm>

#include "core/require.hpp"
#include "core/sparse_limit.hpp"

namespace felsic::detail {

template <Scalar T>
Csr<T> with_tiles(Stream& stream, Index columns, Array<int> offsets, Array<int> indices, Array<T> values) {
  const Pattern a{.rows = static_cast<int>(offsets.rows() - 1),
                  .entries = static_cast<int>(values.rows()),
                  .offsets = offsets.data()};
  auto tiles = new_column<int>(stream, a.tiles() + 1);
  sparse_kernels<Structure>(stream).plan_tiles(stream, a, tiles.data());
  stream.synchronize();
  return {Trusted{}, columns, std::move(offsets), std::move(indices), std::move(values), std::move(tiles)};
}

template <Scalar T>
Csr<T> assemble(Stream& stream, const Coo<T>& a, bool conjugated) {
  const auto& sorting = sparse_kernels<Sorting>(stream);
  const auto& structure = sparse_kernels<Structure>(stream);
  const Index count = a.values.rows();
  const auto order = new_column<int>(stream, count);
  const auto ranks = new_column<int>(stream, count + 1);
  const SortedEntries entries{count, a.row_indices.data(), a.column_indices.data(), order.data(),
                              ranks.data()};
  sorting.order(stream, count, entries.rows, a.rows, entries.columns, order.data());
  structure.mark_places(stream, entries);
  sorting.scan(stream, count + 1, entries.ranks);

  const Index places = download(stream, entries.ranks + count);
  auto offsets = new_column<int>(stream, a.rows + 1);
  auto indices = new_column<int>(stream, places);
  auto values = new_column<T>(stream, places);
  structure.find_offsets(stream, entries, a.rows, offsets.data());
  sparse_kernels<Formats<DeviceScalar<T>>>(stream).merge(stream, entries, block_of(a.values).data, conjugated,
                                                         indices.data(), block_of(values).data);
  return with_tiles<T>(stream, a.columns, std::move(offsets), std::move(indices), std::move(values));
}

// Stream compaction: count the nonzeros in each segment of a row, take the prefix sum, and copy them.
template <Scalar T>
Csr<T> nonzeros_of(Stream& stream, In<DeviceScalar<T>> a) {
  require(larger(a.rows, a.columns) <= most_entries,
          "the matrix is {} x {}, and the limit for each is {} in sparse storage", a.rows, a.columns,
          most_entries);
  // Short segments give a GPU enough threads even for few rows, and stay in a CPU's cache from one row to the
  // next. They are longer only where their number would overflow the 32-bit prefix sum.
  constexpr Index usual_width = 256;
  const Index per_row =
      std::clamp<Index>(divide_up(a.columns, usual_width), 1, most_entries / larger<Index>(a.rows, 1));
  const RowSegments segments{.rows = a.rows, .per_row = per_row, .width = divide_up(a.columns, per_row)};

  const auto& formats = sparse_kernels<Formats<DeviceScalar<T>>>(stream);
  const auto starts = new_column<int>(stream, segments.count() + 1);
  auto* total = stream.result_slot<EntryCount>();
  formats.count_nonzeros(stream, a, segments, starts.data(), total);
  const Index entries = download(stream, total).entries;
  require_csr_size(a.rows, a.columns, entries);
  sparse_kernels<Sorting>(stream).scan(stream, starts.rows(), starts.data());

  auto offsets = new_column<int>(stream, a.rows + 1);
  auto indices = new_column<int>(stream, entries);
  auto values = new_column<T>(stream, entries);
  formats.gather_nonzeros(stream, a, segments, starts.data(), offsets.data(), indices.data(),
                          block_of(values).data);
  return with_tiles<T>(stream, a.columns, std::move(offsets), std::move(indices), std::move(values));
}

template <Scalar T>
Coo<T> listed(Stream& stream, const Csr<T>& a) {
  auto rows = new_column<int>(stream, a.entries());
  sparse_kernels<Structure>(stream).list_rows(stream, rows_of(a), rows.data());
  stream.synchronize();
  return {a.rows(), a.columns(), std::move(rows), a.indices(), a.values()};
}

template <Scalar T>
Csr<T> with_whole_diagonal(Stream& stream, const Csr<T>& a) {
  require(a.entries() + a.rows() <= most_entries,
          "with its whole diagonal A would pass the limit of {} entries", most_entries);
  const Coo<T> list = listed(stream, a);
  // Appends the entry (i, i, 0) for every row, which `assemble` adds to any diagonal entry that is there.
  const auto extended = [&]<class E>(const Array<E>& old) {
    auto longer = new_column<E>(stream, a.entries() + a.rows());
    const std::size_t bytes = a.entries() * sizeof(E);
    if (bytes > 0) stream.transfer({old.data(), bytes, longer.data(), bytes, bytes, 1});
    if constexpr (Scalar<E>)
      stream.fill_zero(longer.data() + a.entries(), a.rows() * sizeof(E));
    else
      sparse_kernels<Structure>(stream).count_up(stream, a.rows(), longer.data() + a.entries());
    return longer;
  };
  return assemble(stream, Coo<T>{a.rows(), a.columns(), extended(list.row_indices),
                                 extended(list.column_indices), extended(list.values)});
}

template <Scalar T>
Coo<T> listed_with_mirrors(Stream& stream, const Csr<T>& a, Band band, bool hermitian) {
  const auto ranks = new_column<int>(stream, a.entries() + 1);
  sparse_kernels<Structure>(stream).mark_band(stream, rows_of(a), band, ranks.data());
  sparse_kernels<Sorting>(stream).scan(stream, ranks.rows(), ranks.data());
  const Index count = 2 * Index{download(stream, ranks.data() + a.entries())};
  require(count <= most_entries, "with both triangles A would pass the limit of {} entries", most_entries);
  auto rows = new_column<int>(stream, count);
  auto columns = new_column<int>(stream, count);
  auto values = new_column<T>(stream, count);
  sparse_kernels<Formats<DeviceScalar<T>>>(stream).list_mirrored(
      stream, rows_of(a), ranks.data(), hermitian, rows.data(), columns.data(), block_of(values).data);
  return {a.rows(), a.columns(), std::move(rows), std::move(columns), std::move(values)};
}

Place place_of_entry(Stream& stream, const Pattern& a, Index entry) {
  const int row = first_not(0, a.rows, [&](int i) { return download(stream, a.offsets + i + 1) <= entry; });
  return {.row = row, .column = download(stream, a.indices + entry)};
}

template <DoubleScalar T>
int finite_exponent(Stream& stream, const Csr<T>& a) {
  if (a.entries() == 0) return 0;
  // The host's threads share a block by columns, so the values are surveyed as many columns and a remainder.
  const Index height = stream.backend().is_gpu() ? a.entries() : smaller<Index>(a.entries(), 1 << 16);
  const Index rest = a.entries() % height;
  const auto* first = rows_of(a).values;
  Survey<DeviceScalar<T>> survey(stream);
  ExponentRange all;
  for (const auto& part : {column_major(first, height, a.entries() / height, height),
                           column_major(first + a.entries() - rest, rest, 1, height)}) {
    if (part.empty()) continue;
    for (const ExponentRange& range : survey.exponents(part)) all.merge(range);
  }
  const int highest = all.highest_or_zero();
  if (highest == exponent_of_non_finite<double>) {
    const auto values = download(stream, rows_of(a).values, a.entries());
    const auto bad =
        std::ranges::find(values, highest, [](DeviceScalar<T> value) { return exponent_of(value); });
    refuse_non_finite(*bad, place_of_entry(stream, rows_of(a), bad - values.begin()), "A");
  }
  return highest;
}

template int finite_exponent(Stream&, const Csr<double>&);
template int finite_exponent(Stream&, const Csr<std::complex<double>>&);

#define FELSIC_INSTANTIATE(T)                                                   \
  template Csr<T> with_tiles(Stream&, Index, Array<int>, Array<int>, Array<T>); \
  template Csr<T> assemble(Stream&, const Coo<T>&, bool);                       \
  template decltype(nonzeros_of<T>) nonzeros_of<T>;                             \
  template Coo<T> listed(Stream&, const Csr<T>&);                               \
  template Coo<T> listed_with_mirrors(Stream&, const Csr<T>&, Band, bool);      \
  template Csr<T> with_whole_diagonal(Stream&, const Csr<T>&);
FELSIC_EACH_SCALAR(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
