#include "distributed/files.hpp"

#include <algorithm>
#include <span>

#include "core/room.hpp"
#include "matrices/io/file_error.hpp"
#include "matrices/io/matrix_writer.hpp"
#include "matrices/io/triangle_folder.hpp"
#include "matrices/triplets_to_csr.hpp"

namespace felsic::detail {
namespace {

constexpr Index entries_per_round = 1 << 17;

/// Detects an entry that a file with a symmetry stores on both sides of the diagonal.
class Places {
 public:
  template <class T>
  void note(std::span<const Triplet<T>> entries, bool mirrored) {
    for (const Triplet<T>& entry : entries)
      (mirrored ? mirrored_ : stored_).emplace_back(entry.row, entry.column);
  }

  void refuse_doubles(const std::string& path, Symmetry symmetry) {
    std::ranges::sort(mirrored_);
    for (const auto& place : stored_) {
      if (std::ranges::binary_search(mirrored_, place))
        throw file_error(path, stored_twice(place.first, place.second, symmetry));
    }
  }

 private:
  std::vector<std::pair<int, int>> stored_;
  std::vector<std::pair<int, int>> mirrored_;
};

/// The root reads the file and sends each entry to its owner, in rounds. `take` gets this rank's entries of
/// each round, in the file's order. Mirror images are included, and an array file's zeros are not. Returns
/// the file's name.
template <class T, class Take>
std::string deal_entries(const Team& team, MatrixReader* reader, const Spread& to, const Take& take) {
  const FileHeader header = team.from_root(reader != nullptr ? reader->header() : FileHeader{});
  const bool is_list = header.format == FileFormat::coordinate;
  const bool has_images = header.symmetry != Symmetry::general;
  Post<T> stored(team, to);
  Post<T> images(team, to);
  Places places;
  /// One round of sending. Returns whether the root has more entries.
  const auto exchange = [&](bool more) {
    for (Post<T>* post : {&stored, &images}) {
      const std::vector<Triplet<T>> entries = post->deliver();
      if (is_list && has_images) places.note<T>(entries, post == &images);
      take(entries);
    }
    return team.from_root(more);
  };

  if (reader != nullptr) {
    Index count = 0;
    reader->visit<T>([&](const Triplet<T>& entry) {
      if (!is_list && entry.value == T{}) return;
      stored.add(entry.row, entry.column, entry.value);
      if (has_images && entry.row != entry.column)
        images.add(entry.column, entry.row, mirrored(header.symmetry, entry.value));
      if (++count % entries_per_round == 0) exchange(true);
    });
  }
  while (exchange(false)) {
  }
  std::string path = team.first(reader != nullptr ? reader->path() : "");
  places.refuse_doubles(path, header.symmetry);
  return path;
}

}  // namespace

template <DoubleScalar T>
Matrix<T> read_spread(const Team& team, MatrixReader* reader, const Spread& spread) {
  const Axis& rows = spread.rows;
  const Axis& columns = spread.columns;
  team.require_room(static_cast<double>(rows.count() * columns.count()) * sizeof(T),
                    text("this machine's share of a dense {} x {} matrix", rows.size(), columns.size()));
  Matrix<T> mine(rows.count(), columns.count());
  std::optional<Triplet<T>> overflow;
  const std::string path = deal_entries<T>(team, reader, spread, [&](std::span<const Triplet<T>> entries) {
    for (const auto& [i, j, value] : entries) {
      const T sum = mine(rows.local(i), columns.local(j)) += value;
      if (!has_finite_parts(sum) && !overflow) overflow = {i, j, sum};
    }
  });
  if (overflow) throw file_error(path, sum_overflows(overflow->row, overflow->column));
  return mine;
}

template <DoubleScalar T>
Csr<T> read_rows(const Team& team, MatrixReader* reader, const Axis& rows) {
  Triplets<T> mine{.rows = rows.count(), .columns = rows.size()};
  const auto take = [&](std::span<const Triplet<T>> entries) {
    const Index count = std::ssize(mine.entries) + std::ssize(entries);
    require(count <= most_entries, "a rank has more than {} entries of A; use more ranks", most_entries);
    if (std::cmp_greater(count, mine.entries.capacity())) reserve_entries(mine.entries, 2 * count);
    for (const auto& [i, j, value] : entries)
      mine.entries.push_back({static_cast<int>(rows.local(i)), j, value});
  };
  const std::string path = deal_entries<T>(team, reader, Spread::by_rows(rows, rows.size()), take);
  return naming_file(path, [&] { return compressed(std::move(mine), rows.global(0)); });
}

template <DoubleScalar T>
void write_spread(const Team& team, OutputFile* file, const Spread& spread, View<const T> mine,
                  const MatrixNotes& notes) {
  const Index rows = spread.rows.size();
  const Index columns = rows > 0 ? spread.columns.size() : 0;
  const Spread on_root = Spread::by_rows(Axis::in_runs(team, team.is_root() ? rows : 0), 1);
  Vector<T> whole(on_root.rows.count());
  Post<T> post(team, on_root);
  const auto gather = [&](Index j) {
    for (Index i = 0; i < mine.rows() && spread.columns.is_mine(j); ++i)
      post.add(spread.rows.global(i), 0, mine(i, spread.columns.local(j)));
    post.deliver_into(column_at(whole.data(), whole.rows()));
    return whole.data();
  };
  if (file != nullptr) return write_columns<T>(*file, rows, spread.columns.size(), gather, notes);
  for (Index j = 0; j < columns; ++j) gather(j);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define FELSIC_INSTANTIATE(T)                                                \
  template Matrix<T> read_spread(const Team&, MatrixReader*, const Spread&); \
  template Csr<T> read_rows(const Team&, MatrixReader*, const Axis&);        \
  template void write_spread(const Team&, OutputFile*, const Spread&, View<const T>, const MatrixNotes&);
// NOLINTEND(bugprone-macro-parentheses)
FELSIC_INSTANTIATE(double)
FELSIC_INSTANTIATE(std::complex<double>)

}  // namespace felsic::detail
