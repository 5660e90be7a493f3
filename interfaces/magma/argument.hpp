// A routine's argument in Felsic's types, with what is needed to blame it.
#pragma once

#include <bit>
#include <complex>
#include <string_view>

#include "felsic/types.hpp"
#include "magma_types.h"

namespace felsic::magma {

template <class Theirs>
struct NativeOf : std::type_identity<Theirs> {};
template <>
struct NativeOf<magmaFloatComplex> : std::type_identity<std::complex<float>> {};
template <>
struct NativeOf<magmaDoubleComplex> : std::type_identity<std::complex<double>> {};
template <class Theirs>
struct NativeOf<const Theirs> : std::type_identity<const typename NativeOf<Theirs>::type> {};
template <class Theirs>
struct NativeOf<Theirs*> : std::type_identity<typename NativeOf<Theirs>::type*> {};
/// The type that has the same bits.
template <class Theirs>
using Native = NativeOf<Theirs>::type;

template <class Theirs>
Native<Theirs> native(const Theirs& value) {
  if constexpr (std::is_pointer_v<Theirs>)
    return reinterpret_cast<Native<Theirs>>(value);
  else
    return std::bit_cast<Native<Theirs>>(value);
}

struct Label {
  /// From 1.
  int position;
  std::string_view name;

  /// Fails with the code -`position` unless `legal`.
  void require(bool legal) const {
    if (!legal) refuse();
  }
  [[noreturn]] void refuse() const;
  /// MAGMA's convention: dA is on the device, and A on the host.
  [[nodiscard]] constexpr bool names_device_memory() const { return name.starts_with('d'); }
};

template <class V>
struct Argument : Label {
  V value;

  operator V() const { return value; }
  V operator->() const
    requires std::is_pointer_v<V>
  {
    return &**this;
  }
  template <class Pointer = V>
  std::remove_pointer_t<Pointer>& operator*() const {
    require(value != nullptr);
    return *value;
  }
};

using Int = Argument<magma_int_t>;

template <class T>
Argument<const T*> read_only(Argument<T*> array) {
  return {array, array.value};
}

// Each refuses a value that is not one of its results.
Op op_of(Argument<magma_trans_t> trans);
/// For routines that have no plain transpose of a complex matrix.
template <class T>
Op unitary_op_of(Argument<magma_trans_t> trans) {
  trans.require(std::floating_point<T> || trans.value != MagmaTrans);
  return op_of(trans);
}
Uplo uplo_of(Argument<magma_uplo_t> uplo);
Part region_of(Argument<magma_uplo_t> uplo);
Diag diag_of(Argument<magma_diag_t> diag);
Side side_of(Argument<magma_side_t> side);
Direct direct_of(Argument<magma_direct_t> direct);
StoreV storev_of(Argument<magma_storev_t> storev);
Norm norm_of(Argument<magma_norm_t> norm);

}  // namespace felsic::magma
