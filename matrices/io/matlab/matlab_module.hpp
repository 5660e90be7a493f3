// matio links HDF5, and with it some thirty other libraries. So it is in a module that is loaded on first
// use, which spares every other program their start-up.
#pragma once

#include <string>
#include <string_view>

#include "matrices/io/file_choice.hpp"
#include "matrices/io/loaded_matrix.hpp"

namespace felsic::detail {

/// A matrix as MATLAB holds it: by columns, with the two parts of its values apart.
struct MatlabVariable {
  const char* name;
  Index rows;
  Index columns;
  bool is_single;
  const void* real;
  /// Null if the matrix is real.
  const void* imaginary;
  /// Of compressed columns. Null if the matrix is dense.
  const int* offsets = nullptr;
  const int* indices = nullptr;
};

class MatlabModule {
 public:
  /// `file` is the name that the user gave, and `path` is where its bytes are.
  virtual FileContents read(const std::string& path, const std::string& file, const std::string& name) = 0;
  /// In version 5 of the format. Any comments become the variable `comments`.
  virtual void write(const std::string& path, const MatlabVariable& a, std::string_view comments) = 0;

 protected:
  ~MatlabModule() = default;
};

}  // namespace felsic::detail
