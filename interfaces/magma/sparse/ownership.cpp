#include "interfaces/magma/sparse/ownership.hpp"

#include <mutex>
#include <unordered_map>

namespace felsic::magma {
namespace {

struct Home {
  Arrays owned;
  /// What its last reuse freed.
  Arrays freed;

  [[nodiscard]] bool empty() const { return owned.empty() && freed.empty(); }
};

struct Homes {
  std::mutex mutex;
  std::unordered_map<std::uint64_t, Home> at;
};

Homes& homes() {
  // Never destroyed, since a caller's static object may free a matrix after it would be.
  static auto* const all = new Homes;
  return *all;
}

}  // namespace

bool Arrays::overlaps(const Arrays& other) const {
  return std::ranges::any_of(all, [&](void* array) {
    return array != nullptr && std::ranges::find(other.all, array) != other.all.end();
  });
}

void Arrays::free() const {
  for (void* array : all) location == Magma_CPU ? magma_free_cpu(array) : magma_free(array);
}

bool replace_at_home(std::uint64_t home, const Arrays& held, const Arrays& made) {
  if (home == 0) return false;
  const std::scoped_lock lock(homes().mutex);
  Home& record = homes().at[home];
  const bool frees = !held.empty() && held == record.owned;
  record = {made, frees ? held : Arrays{}};
  if (record.empty()) homes().at.erase(home);
  return frees;
}

bool give_up_at_home(std::uint64_t home, const Arrays& held) {
  if (home == 0) return true;
  const std::scoped_lock lock(homes().mutex);
  const auto found = homes().at.find(home);
  if (found == homes().at.end()) return true;
  Home& record = found->second;
  const bool is_stale = held == record.freed;
  if (is_stale)
    record.freed = {};
  else if (held.overlaps(record.owned))
    record.owned = {};
  if (record.empty()) homes().at.erase(found);
  return !is_stale;
}

}  // namespace felsic::magma
