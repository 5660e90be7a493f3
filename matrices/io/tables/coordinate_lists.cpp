#include "matrices/io/tables/coordinate_lists.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/room.hpp"
#include "matrices/triplets.hpp"

namespace felsic::detail {
namespace {

using Place = std::pair<std::int32_t, std::int32_t>;

/// Whether the indices are all those from `base` to the largest.
template <class Of>
bool has_every_index(const std::vector<Place>& places, Index base, Index largest, Of index_of) {
  if (largest - base >= std::ssize(places)) return false;
  std::vector<bool> seen(largest + 1);
  for (const Place& place : places) {
    if (const Index index = std::invoke(index_of, place); index >= base) seen[index] = true;
  }
  return std::ranges::count(seen, true) == largest + 1 - base;
}

/// As Matrix Market has it: the rows, the columns and the count of the entries below.
bool has_size_line(const std::vector<Place>& places, double count) {
  return places.size() > 1 && count == static_cast<double>(places.size() - 1) &&
         std::min(places[0].first, places[0].second) > 1 && std::ranges::all_of(places, [&](Place place) {
           return place.first <= places[0].first && place.second <= places[0].second;
         });
}

}  // namespace

// Small matrices of small integers are common, so a short list must show more of a list's traits than a long
// one.
bool may_be_coordinate_list(Index rows, Index columns, const std::function<double(Index, Index)>& at) {
  constexpr Index short_list = 8;
  if (columns < 2 || columns > 4 || rows < 2) return false;
  const auto is_index = [](double value) {
    return value >= 0 && value <= max_dimension && value == std::floor(value);
  };
  std::vector<Place> places;
  bool has_fractions = false;
  bool has_zeros = false;
  for (Index i = 0; i < rows; ++i) {
    if (!is_index(at(i, 0)) || !is_index(at(i, 1))) return false;
    if (i == short_list) reserve_entries(places, rows);
    places.emplace_back(at(i, 0), at(i, 1));
    if (columns == 2) continue;
    has_fractions |= at(i, 2) != std::floor(at(i, 2)) || at(i, columns - 1) != std::floor(at(i, columns - 1));
    has_zeros |= at(i, 2) == 0 && at(i, columns - 1) == 0;
  }
  if (columns == 3 && has_size_line(places, at(0, 2))) {
    const bool counts_from_one =
        std::ranges::none_of(places, [](Place place) { return place.first == 0 || place.second == 0; });
    if (rows > columns || (counts_from_one && !has_zeros)) return true;
  }

  const auto by_columns = [](Place place) { return Place(place.second, place.first); };
  const auto [top, bottom] = std::ranges::minmax(places, {}, &Place::first);
  const auto [left, right] = std::ranges::minmax(places, {}, &Place::second);
  if (top.first == bottom.first || (has_zeros && rows <= short_list)) return false;
  const bool is_sorted = std::ranges::is_sorted(places) || std::ranges::is_sorted(places, {}, by_columns);
  const Index base = std::min(top.first, left.second) == 0 ? 0 : 1;
  const bool is_square = bottom.first == right.second;
  const bool covers = has_every_index(places, base, bottom.first, &Place::first) &&
                      has_every_index(places, base, right.second, &Place::second);
  const bool has_diagonal =
      is_square && bottom.first - base >= 2 && has_every_index(places, base, bottom.first, [](Place place) {
        return place.first == place.second ? place.first : -1;
      });
  std::ranges::sort(places);
  const bool is_distinct = std::ranges::adjacent_find(places) == places.end();
  const bool shares_rows = std::ranges::adjacent_find(places, {}, &Place::first) != places.end();

  if (columns == 2)
    return is_distinct && shares_rows && rows > 4 && left.second != right.second &&
           (is_sorted || (covers && is_square));
  if (rows <= columns)
    return is_sorted && is_distinct && covers && (is_square || left.second == right.second);
  // Assembly lists a place once for each element, but leaves no gap in the diagonal.
  return has_diagonal || (is_distinct && (covers || has_fractions || (is_sorted && shares_rows)));
}

}  // namespace felsic::detail
