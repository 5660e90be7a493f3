// Reads the entries of a command's open files, and writes X.
#pragma once

#include <complex>
#include <utility>

#include "interfaces/cli/common/progress.hpp"
#include "interfaces/cli/solve/system_files.hpp"

namespace felsic::cli {

/// `Stored` is the type that holds A: `Matrix<T>` or `Csr<T>`. A file that was not given leaves its matrix
/// empty.
template <class T, class Stored>
struct SystemData {
  /// `request` is given the ordering and views of the null spaces, so it must not outlive this.
  SystemData(SystemFiles& files, Stored (detail::MatrixReader::*read)(), SolveRequest& request)
      : b(columns_of(files.b)),
        guess(columns_of(files.guess)),
        null_space(columns_of(files.null_space)),
        near_null_space(columns_of(files.near_null_space)),
        a((files.a.*read)()) {
    if (files.null_space) request.options.null_space = View<const T>(null_space);
    if (files.near_null_space) request.options.krylov.near_null_space = View<const T>(near_null_space);
    if (files.rigid_body_modes)
      request.options.krylov.near_null_space = View<const double>(*files.rigid_body_modes);
    if (files.permutation) request.options.ordering = std::move(*files.permutation);
  }

  // The smaller files come first, so that a mistake in them is found sooner.
  Matrix<T> b;
  Matrix<T> guess;
  Matrix<T> null_space;
  Matrix<T> near_null_space;
  Stored a;

 private:
  static Matrix<T> columns_of(std::optional<detail::MatrixReader>& file) {
    return file ? file->dense<T>() : Matrix<T>();
  }
};

/// Reads the files in the field and the storage that they need, and returns `work(data, request)`.
template <class Work>
auto with_data(SystemFiles& files, const SolveRequest& request, const Work& work) {
  const auto read_as = [&]<class T, class Stored>(T /*scalar*/, Stored (detail::MatrixReader::*read)()) {
    SolveRequest completed = request;
    std::optional<Progress> progress(std::in_place, "Reading");
    SystemData<T, Stored> data(files, read, completed);
    progress.reset();
    return work(data, completed);
  };
  const auto read_in = [&]<class T>(T scalar) {
    return files.route.storage == Storage::sparse ? read_as(scalar, &detail::MatrixReader::sparse<T>)
                                                  : read_as(scalar, &detail::MatrixReader::dense<T>);
  };
  return files.is_complex() ? read_in(std::complex<double>()) : read_in(0.0);
}

/// Returns the path that X went to, which is empty if none was given.
template <class T>
std::string write_x(SystemFiles& files, View<const T> x) {
  if (!files.x) return {};
  const Progress progress("Writing");
  detail::write_array<T>(*files.x, x, detail::Symmetry::general, files.notes_of_x());
  return files.x->path();
}

}  // namespace felsic::cli
