#include "matrices/io/loaded_matrix.hpp"

#include <algorithm>

#include "core/room.hpp"

namespace felsic::detail {
namespace {

template <class T, class Loaded>
T finite_in(Loaded value, Index i, Index j) {
  T result = static_cast<RealOf<T>>(std::real(value));
  if constexpr (is_complex<T>) result.imag(static_cast<RealOf<T>>(std::imag(value)));
  require(has_finite_parts(result), "entry ({}, {}) {}", i + 1, j + 1,
          has_finite_parts(value) ? "overflows single precision" : "is not finite");
  return result;
}

template <class T, class Loaded>
Matrix<T> array_in(Matrix<Loaded> a) {
  const View<const Loaded> from = a;
  Matrix<T> to;
  if constexpr (std::same_as<T, Loaded>) {
    to = std::move(a);
  } else {
    require_array_room(a.rows(), a.columns(), sizeof(T));
    to = Matrix<T>::uninitialized(a.rows(), a.columns());
  }
  for (Index j = 0; j < to.columns() && to.rows() > 0; ++j) {
    for (Index i = 0; i < to.rows(); ++i) to(i, j) = finite_in<T>(from(i, j), i, j);
  }
  return to;
}

template <class T, class Loaded>
Triplets<T> list_in(Triplets<Loaded>&& a) {
  if constexpr (std::same_as<T, Loaded>) {
    for (auto& [i, j, value] : a.entries) value = finite_in<T>(value, i, j);
    return std::move(a);
  } else {
    Triplets<T> to{.rows = a.rows, .columns = a.columns, .symmetry = a.symmetry};
    reserve_entries(to.entries, std::ssize(a.entries));
    for (const auto& [i, j, value] : a.entries) to.entries.push_back({i, j, finite_in<T>(value, i, j)});
    return to;
  }
}

template <class T>
void transpose_row(Matrix<T>& a) {
  auto column = array_to_fill<T>(a.columns(), 1);
  std::copy_n(a.data(), a.size(), column.data());
  a = std::move(column);
}

template <class T>
void transpose_row(Triplets<T>& a) {
  std::swap(a.rows, a.columns);
  for (auto& entry : a.entries) std::swap(entry.row, entry.column);
}

}  // namespace

void LoadedMatrix::turn_into_column() {
  std::swap(header.rows, header.columns);
  std::visit([](auto& a) { transpose_row(a); }, data_);
}

template <Scalar T>
Matrix<T> LoadedMatrix::take_array() {
  if (auto* real = std::get_if<Matrix<double>>(&data_)) return array_in<T>(std::move(*real));
  return array_in<T>(std::get<Matrix<std::complex<double>>>(std::move(data_)));
}

template <Scalar T>
Triplets<T> LoadedMatrix::take_list() {
  if (auto* real = std::get_if<Triplets<double>>(&data_)) return list_in<T>(std::move(*real));
  return list_in<T>(std::get<Triplets<std::complex<double>>>(std::move(data_)));
}

void require_file_sizes(Index rows, Index columns, Index entries) {
  require(std::min(rows, columns) >= 0 && std::max(rows, columns) <= max_dimension,
          "the matrix is {} x {}, and each size must be from 0 to the limit of {}", rows, columns,
          max_dimension);
  require(entries >= 0 && entries <= max_file_entries, "the matrix has {} entries, and the limit is {}",
          entries, max_file_entries);
}

void require_array_room(Index rows, Index columns, std::size_t value_bytes) {
  require_room(static_cast<double>(rows * columns) * value_bytes,
               text("a dense {} x {} matrix", rows, columns));
}

template <DoubleScalar T>
Matrix<T> array_to_fill(Index rows, Index columns) {
  require_file_sizes(rows, columns);
  require_array_room(rows, columns, sizeof(T));
  return Matrix<T>::uninitialized(rows, columns);
}

template <DoubleScalar T>
Triplets<T> list_to_fill(Index rows, Index columns, Index entries) {
  require_file_sizes(rows, columns, entries);
  Triplets<T> a{.rows = rows, .columns = columns};
  reserve_entries(a.entries, entries);
  return a;
}

#define FELSIC_INSTANTIATE_TAKING(T)             \
  template Matrix<T> LoadedMatrix::take_array(); \
  template Triplets<T> LoadedMatrix::take_list();
FELSIC_EACH_SCALAR(FELSIC_INSTANTIATE_TAKING)

template Matrix<double> array_to_fill(Index, Index);
template Matrix<std::complex<double>> array_to_fill(Index, Index);
template Triplets<double> list_to_fill(Index, Index, Index);
template Triplets<std::complex<double>> list_to_fill(Index, Index, Index);

}  // namespace felsic::detail
