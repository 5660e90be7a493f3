// Batches, bands and sparse triangles, conversions, rigid-body modes and files.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <array>
#include <memory>

#include "felsic/batched_solve.hpp"
#include "felsic/io.hpp"
#include "felsic/krylov.hpp"
#include "felsic/unrefined.hpp"
#include "interfaces/python/native/arrays.hpp"
#include "matrices/io/matrix_reader.hpp"
#include "matrices/io/matrix_writer.hpp"

namespace felsic::python {
namespace {

using Path = std::filesystem::path;

/// The matrices lie side by side in A, and likewise in B and X. Returns whether all are solved and none is
/// flagged. The reports go to the three arrays on the CPU, unless that is so and they are not `wanted`.
bool solve_batched(const Writable& a, const Writable& b, const Writable& x, const Writable& codes,
                   const Writable& errors, const Writable& flags, bool wanted) {
  using batched::MemberReport;
  const View<std::uint8_t> statuses = view_of<std::uint8_t>(codes);
  const Index count = statuses.rows();
  const Queue queue(device_of(a));
  const auto reports = Matrix<MemberReport>::uninitialized(count, 1, queue.device());
  const batched::Summary summary = in_any_precision(a.dtype(), [&]<class T> {
    const auto batch_of = [count](const Writable& array) {
      const View<T> all = view_of<T>(array);
      const Index columns = all.columns() / count;
      return Batch<T>(all.block(0, 0, all.rows(), columns), all.ld() * columns, count);
    };
    return batched::solve<T>(queue, batch_of(a), batch_of(b), batch_of(x), reports);
  });
  const bool sound = summary.solved() && summary.ill_conditioned == 0;
  if (sound && !wanted) return true;
  const Matrix<MemberReport> found = reports.to(Device::cpu());
  const View<double> backward_errors = view_of<double>(errors);
  const View<bool> ill_conditioned = view_of<bool>(flags);
  for (Index k = 0; k < count; ++k) {
    statuses[k] = static_cast<std::uint8_t>(found[k].status);
    backward_errors[k] = found[k].backward_error;
    ill_conditioned[k] = found[k].ill_conditioned;
  }
  return sound;
}

/// Returns how many elements overflow.
Index convert_into(const Readable& from, const Writable& to) {
  return in_any_precision(from.dtype(), [&]<class From> {
    using Real = std::conditional_t<DoubleScalar<From>, float, double>;
    using To = std::conditional_t<std::floating_point<From>, Real, std::complex<Real>>;
    return convert<From, To>(Queue(device_of(from)), view_of<const From>(from), view_of<To>(to)).overflows;
  });
}

/// Returns the number of the `Pass`.
int solve_band(const Readable& band, bool by_rows, int upper, const Writable& x) {
  return static_cast<int>(in_double(x.dtype(), [&]<class T> {
    return unrefined::solve_band<T>(view_of<const T>(band), by_rows, upper, view_of<T>(x));
  }));
}

/// Likewise.
int solve_sparse_triangle(const SparseArrays& a, bool lower, bool unit, const Writable& x) {
  return static_cast<int>(in_double(x.dtype(), [&]<class T> {
    return unrefined::solve_triangle<T>(a.as<T>(), lower ? Uplo::lower : Uplo::upper,
                                        unit ? Diag::unit : Diag::non_unit, view_of<T>(x));
  }));
}

/// A NumPy array of the view, which keeps `owner` alive.
template <class T>
nb::object shared(View<const T> view, std::size_t dimensions, nb::handle owner) {
  const std::array shape{static_cast<std::size_t>(view.rows()), static_cast<std::size_t>(view.columns())};
  const std::array<std::int64_t, 2> strides{1, view.ld()};
  return nb::cast(nb::ndarray<nb::numpy, T>(const_cast<T*>(view.data()), dimensions, shape.data(), owner,
                                            strides.data()));
}

/// Reads without the GIL, into an object that the capsule owns.
template <class Stored>
std::pair<const Stored&, nb::capsule> owned(detail::MatrixReader& reader,
                                            Stored (detail::MatrixReader::*read)()) {
  std::unique_ptr<Stored> stored;
  {
    const WithoutGil release;
    stored = std::make_unique<Stored>((reader.*read)());
  }
  const nb::capsule owner(stored.get(), [](void* pointer) noexcept { delete static_cast<Stored*>(pointer); });
  return {*stored.release(), owner};
}

nb::object rigid_modes(const Readable& coordinates) {
  auto modes = std::make_unique<Matrix<double>>(rigid_body_modes(view_of<const double>(coordinates)));
  const nb::capsule owner(modes.get(),
                          [](void* pointer) noexcept { delete static_cast<Matrix<double>*>(pointer); });
  return shared<double>(*modes.release(), 2, owner);
}

template <class T>
nb::object read_as(detail::MatrixReader& reader, bool sparse) {
  if (!sparse) {
    const auto [a, owner] = owned(reader, &detail::MatrixReader::dense<T>);
    return shared<T>(a, reader.has_one_axis() ? 1 : 2, owner);
  }
  const auto [a, owner] = owned(reader, &detail::MatrixReader::sparse<T>);
  return nb::make_tuple(nb::make_tuple(shared<T>(a.values(), 1, owner), shared<int>(a.indices(), 1, owner),
                                       shared<int>(a.offsets(), 1, owner)),
                        nb::make_tuple(a.rows(), a.columns()));
}

/// Returns a dense matrix, or a tuple of the arrays of compressed rows and the matrix's shape.
nb::object read_file(const Path& path, std::optional<bool> sparse, const std::string& name) {
  std::optional<WithoutGil> release(std::in_place);
  detail::MatrixReader reader(path, {.name = name});
  release.reset();
  const bool as_sparse = sparse.value_or(reader.header().format == detail::FileFormat::coordinate);
  return (reader.is_complex() ? read_as<std::complex<double>> : read_as<double>)(reader, as_sparse);
}

void write_dense(const Path& path, const Readable& a) {
  in_double(a.dtype(), [&]<class T> {
    detail::OutputFile file(path);
    detail::write_array<T>(file, view_of<const T>(a), detail::Symmetry::general,
                           {.has_one_axis = a.ndim() == 1});
  });
}

void write_sparse(const Path& path, const SparseArrays& a) {
  in_double(a.values.dtype(), [&]<class T> { write<T>(path, a.as<T>()); });
}

}  // namespace

void bind_routines(nb::module_& module) {
  module.def("solve_batched", solve_batched, Unlocked());
  module.def("convert", convert_into, Unlocked());
  module.def("solve_band", solve_band, Unlocked());
  module.def("solve_sparse_triangle", solve_sparse_triangle, Unlocked());
  module.def("rigid_body_modes", rigid_modes);
  module.def("read", read_file, nb::arg(), nb::arg().none(), nb::arg());
  module.def("write", write_sparse, Unlocked());
  module.def("write", write_dense, Unlocked());
}

}  // namespace felsic::python
