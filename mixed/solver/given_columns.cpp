#include "mixed/solver/given_columns.hpp"

#include <algorithm>

#include "dense/arguments.hpp"
#include "dense/survey.hpp"
#include "mixed/solver/option_checks.hpp"
#include "sparse/precond/amg/constants.hpp"

namespace felsic::detail {

template <DoubleScalar T>
Matrix<T> take_columns(AnyColumns& option, std::string_view name) {
  Matrix<T> copy;
  if (const auto* same = std::get_if<View<const T>>(&option)) {
    copy = same->to(Device::cpu());
  } else if (const auto* given = std::get_if<View<const double>>(&option)) {
    const Matrix<double> real = given->to(Device::cpu());
    copy = Matrix<T>::uninitialized(real.rows(), real.columns());
    std::copy_n(real.data(), real.size(), copy.data());
  } else {
    require(!has_columns(option), "{} is complex, and A is real", name);
    return copy;
  }
  option = View<const T>(copy);
  return copy;
}

template <DoubleScalar T>
Matrix<T> take_near_null_space(AnyColumns& option) {
  Matrix<T> copy = take_columns<T>(option, "near_null_space");
  if (!has_columns(option)) return copy;
  require(copy.columns() >= 1 && copy.columns() <= amg::most_width,
          "near_null_space has {} columns, and must have from 1 to {}", copy.columns(), amg::most_width);
  const Block<DeviceScalar<T>> columns = block_of(copy);
  const Queue host;
  const auto ranges =
      Survey<DeviceScalar<T>>(host.stream()).finite_exponents(columns, false, "near_null_space");
  // Points on a line have no rotation about it, so one zero column is no mistake.
  require(
      columns.rows == 0 || !std::ranges::all_of(ranges, [](const auto& range) { return range.all_zero(); }),
      "near_null_space is zero");
  for (Index j = 0; j < columns.columns; ++j) {
    for (Index i = 0; i < columns.rows && !ranges[j].all_zero(); ++i)
      columns(i, j) = times_power_of_two(columns(i, j), -ranges[j].highest);
  }
  return copy;
}

template decltype(take_columns<double>) take_columns<double>;
template decltype(take_columns<std::complex<double>>) take_columns<std::complex<double>>;
template decltype(take_near_null_space<double>) take_near_null_space<double>;
template decltype(take_near_null_space<std::complex<double>>) take_near_null_space<std::complex<double>>;

}  // namespace felsic::detail
