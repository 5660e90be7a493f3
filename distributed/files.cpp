#include "distributed/files.hpp"

#include <algorithm>

#include "matrices/file_entries.hpp"
#include "matrices/file_error.hpp"
#include "matrices/matrix_writer.hpp"

namespace felsic::detail {
namespace {

constexpr Index entries_per_round = 1 << 17;

/// Finds a place that a file with a symmetry gives both itself and by its mirror image.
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

}  // namespace

template <DoubleScalar T>
void deal_entries(const Team& team, MatrixReader* reader, const Spread& to,
                  const std::function<void(std::span<const Triplet<T>>)>& take,
                  const EntryVisitor<T>& on_root) {
  const FileHeader header = team.from_root(reader != nullptr ? reader->header() : FileHeader{});
  const bool is_list = header.format == FileFormat::coordinate;
  const bool has_images = header.symmetry != Symmetry::general;
  Post<T> stored(team, to);
  Post<T> images(team, to);
  Places places;
  /// Returns whether the root has more.
  const auto exchange = [&](bool more) {
    for (Post<T>* post : {&stored, &images}) {
      const std::vector<Triplet<T>> entries = post->deliver();
      if (is_list && has_images) places.note<T>(entries, post == &images);
      take(entries);
    }
    return team.from_root(more);
  };

  if (reader != nullptr) {
    const auto add = [&](Post<T>& post, const Triplet<T>& entry) {
      post.add(entry.row, entry.column, entry.value);
      if (on_root) on_root(entry);
    };
    Index count = 0;
    reader->visit<T>([&](const Triplet<T>& entry) {
      if (!is_list && entry.value == T{}) return;
      add(stored, entry);
      if (has_images && entry.row != entry.column)
        add(images, {entry.column, entry.row, mirrored(header.symmetry, entry.value)});
      if (++count % entries_per_round == 0) exchange(true);
    });
  }
  while (exchange(false)) {
  }
  places.refuse_doubles(team.first(reader != nullptr ? reader->path() : ""), header.symmetry);
}

template <DoubleScalar T>
void write_spread(const Team& team, OutputFile* file, const Spread& spread, View<const T> mine) {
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
  if (file != nullptr) return write_columns<T>(*file, rows, spread.columns.size(), gather);
  for (Index j = 0; j < columns; ++j) gather(j);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define FELSIC_INSTANTIATE(T)                                                         \
  template void deal_entries(const Team&, MatrixReader*, const Spread&,               \
                             const std::function<void(std::span<const Triplet<T>>)>&, \
                             const EntryVisitor<T>&);                                 \
  template void write_spread(const Team&, OutputFile*, const Spread&, View<const T>);
// NOLINTEND(bugprone-macro-parentheses)
FELSIC_INSTANTIATE(double)
FELSIC_INSTANTIATE(std::complex<double>)

}  // namespace felsic::detail
