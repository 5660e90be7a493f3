// The arrays that the package hands over. It has given them the type and the layout that each call needs.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <algorithm>
#include <complex>
#include <optional>
#include <variant>

#include "felsic/error.hpp"
#include "felsic/sparse.hpp"
#include "interfaces/python/native/locks.hpp"

namespace felsic::python {

namespace nb = nanobind;

using Readable = nb::ndarray<nb::ro>;
using Writable = nb::ndarray<>;
using Unlocked = nb::call_guard<WithoutGil>;

inline void require(bool condition, const char* message) {
  if (!condition) throw Error(ErrorCode::invalid_argument, message);
}

/// The package numbers the CPU -1, and the GPUs from 0.
inline Device device_numbered(int number) { return number < 0 ? Device::cpu() : Device::gpu(number); }

template <class Array>
Device device_of(const Array& array) {
  return device_numbered(array.device_type() == nb::device::cpu::value ? -1 : array.device_id());
}

/// A view of a vector, or of a matrix that is stored by columns.
template <class T, class Array>
View<T> view_of(const Array& array) {
  require(array.dtype() == nb::dtype<std::remove_const_t<T>>(), "an array has the wrong type");
  require(array.ndim() == 1 || array.ndim() == 2, "an array is neither a vector nor a matrix");
  const auto rows = static_cast<Index>(array.shape(0));
  const auto columns = static_cast<Index>(array.ndim() == 2 ? array.shape(1) : 1);
  const bool empty = rows == 0 || columns == 0;
  require(empty || rows == 1 || array.stride(0) == 1, "an array is not stored by columns");
  const Index ld = empty || columns == 1 ? std::max<Index>(rows, 1) : array.stride(1);
  return {static_cast<T*>(array.data()), rows, columns, ld, device_of(array)};
}

/// Calls `work.operator()<T>()` for the T of this type.
template <class Work>
auto in_double(nb::dlpack::dtype type, const Work& work) {
  return type == nb::dtype<double>() ? work.template operator()<double>()
                                     : work.template operator()<std::complex<double>>();
}

template <class Work>
auto in_any_precision(nb::dlpack::dtype type, const Work& work) {
  if (type == nb::dtype<float>()) return work.template operator()<float>();
  if (type == nb::dtype<std::complex<float>>()) return work.template operator()<std::complex<float>>();
  return in_double(type, work);
}

/// A matrix in compressed rows. It keeps its arrays alive.
struct SparseArrays {
  Index columns;
  Readable offsets;
  Readable indices;
  Readable values;

  template <class T>
  [[nodiscard]] Csr<T> as() const {
    const View<const int> starts = view_of<const int>(offsets);
    return {starts.rows() - 1, columns, starts, view_of<const int>(indices), view_of<const T>(values)};
  }
};

void bind_reports(nb::module_& module);
void bind_solvers(nb::module_& module);
void bind_routines(nb::module_& module);
void bind_lapack(nb::module_& module);

}  // namespace felsic::python
