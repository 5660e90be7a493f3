// Decides when a sparse matrix's arrays are freed. M is MAGMA's structure in some precision.
//
// MAGMA frees whatever an output holds. Felsic's outputs need not be initialized, and one that is not may
// hold the very bits of a matrix that is in use. So an output is freed only if the program initialized that
// variable, as `{Magma_CSR}` does, and it still holds exactly the arrays that Felsic last wrote to it.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <functional>
#include <utility>

#define FELSIC_MAGMA_NO_OLD_FORMS
#include "interfaces/magma/routine.hpp"
#include "magmasparse.h"

namespace felsic::magma {

/// `felsic_mark` is one of these tags, plus the matrix's home: the low bits of the address of the initialized
/// variable that it was written to, or 0.
inline constexpr std::uint64_t plain_tag = 0x46656cULL << 40;
/// Tells Felsic's SELLP from one that a caller laid out in MAGMA's way.
inline constexpr std::uint64_t sliced_tag = 0x465370ULL << 40;
inline constexpr std::uint64_t home_bits = (1ULL << 40) - 1;

struct Arrays {
  std::array<void*, 7> all{};
  magma_location_t location{};

  bool operator==(const Arrays&) const = default;
  [[nodiscard]] bool empty() const { return all == decltype(all){}; }
  [[nodiscard]] bool overlaps(const Arrays& other) const;
  void free() const;
};

/// Notes that a home now owns `made`, which may be empty. Returns whether `held` is what it owned so far,
/// which the caller must then free.
bool replace_at_home(std::uint64_t home, const Arrays& held, const Arrays& made);
/// Notes that `mfree` got a matrix from this home. Returns false if it is a copy of the last one that was
/// freed by reusing the home, so that nothing is freed twice.
bool give_up_at_home(std::uint64_t home, const Arrays& held);

template <class M>
Arrays arrays_of(const M& a) {
  return {{a.val, a.diag, a.row, a.rowidx, a.col, a.list, a.blockinfo}, a.memory_location};
}

template <class M>
std::uint64_t tag_of(const M& a) {
  return a.felsic_mark & ~home_bits;
}

template <class M>
std::uint64_t home_of(const M& a) {
  return tag_of(a) == plain_tag || tag_of(a) == sliced_tag ? a.felsic_mark & home_bits : 0;
}

/// The home that this variable is, or 0 unless the program initialized it. Zeros alone prove nothing, since
/// fresh memory holds them too.
template <class M>
std::uint64_t as_home(const M& variable) {
  const std::uint64_t here = reinterpret_cast<std::uintptr_t>(&variable) & home_bits;
  // The bits of a variable that is not initialized need not be a value of the enumeration.
  int format = 0;
  std::memcpy(&format, &variable.storage_type, sizeof(format));
  const bool is_new =
      format >= Magma_CSR && format <= Magma_CSR5 && variable.felsic_mark == 0 && arrays_of(variable).empty();
  return is_new || home_of(variable) == here ? here : 0;
}

template <class M>
void release(M& a) {
  if (a.ownership == MagmaTrue && give_up_at_home(home_of(a), arrays_of(a))) arrays_of(a).free();
  const std::uint64_t home = as_home(a);
  const M old = std::exchange(a, M{});
  a.storage_type = old.storage_type;
  a.memory_location = old.memory_location;
  a.felsic_mark = plain_tag | home;
}

/// Writes `made` to an output. What that held survives if `made` borrows it, or if it is the routine's
/// `input`, of which the program may have kept a copy.
template <class M>
Index deliver(Call& call, M& output, M made, const Arrays& input = {}) {
  const std::uint64_t home = as_home(output);
  Arrays held;
  if (home != 0 && output.ownership == MagmaTrue) {
    held = arrays_of(output);
    const Index values = std::max<Index>(output.nnz, 0);
    const bool borrows_part = made.ownership != MagmaTrue && output.val != nullptr &&
                              !std::less()(made.val, output.val) &&
                              std::less()(made.val, output.val + values);
    if (borrows_part || held.overlaps(input) || held.overlaps(arrays_of(made))) held = {};
  }
  if (!held.empty() && held.location == Magma_DEV) call.queue().synchronize();
  made.felsic_mark = (tag_of(made) == sliced_tag ? sliced_tag : plain_tag) | home;
  output = made;
  if (replace_at_home(home, held, made.ownership == MagmaTrue ? arrays_of(made) : Arrays{})) held.free();
  return 0;
}

}  // namespace felsic::magma
