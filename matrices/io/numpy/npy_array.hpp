// One array in NumPy's .npy format: a header that is a Python dictionary, and then the elements' bytes.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "matrices/io/bytes/byte_source.hpp"
#include "matrices/io/loaded_matrix.hpp"

namespace felsic::detail {

inline constexpr std::string_view npy_mark = "\x93NUMPY";

class NpyArray {
 public:
  /// Reads the header. `on_values` is told of each run of elements that has been read.
  explicit NpyArray(ByteSource& bytes, std::function<void(Index)> on_values = {});

  [[nodiscard]] const std::vector<Index>& shape() const { return shape_; }
  [[nodiscard]] bool is_complex() const { return kind_ == 'c'; }
  [[nodiscard]] bool is_text() const { return kind_ == 'S' || kind_ == 'U'; }
  /// Empty for a number, a vector or a matrix of numbers.
  [[nodiscard]] std::string why_no_matrix() const;

  // One of these reads the data, to the end of the file.

  LoadedMatrix matrix();
  /// In the order in which C counts them.
  template <DoubleScalar T>
  Matrix<T> elements();
  /// Of wide characters, only the ASCII ones are kept.
  std::string characters();

 private:
  [[nodiscard]] bool is_numeric() const;
  [[nodiscard]] double part_at(const char* bytes) const;
  template <class T>
  void read_run(std::span<T> values);
  template <class T>
  Matrix<T> read_matrix();
  void expect_end();

  ByteSource* bytes_;
  std::function<void(Index)> on_values_;
  std::string type_;
  char kind_ = 0;
  Index item_size_ = 0;
  bool is_swapped_ = false;
  bool by_columns_ = false;
  std::vector<Index> shape_;
  Index size_ = 1;
};

/// The header of an array of a `type` such as f8, whose bytes are in this machine's order, by columns.
std::string npy_header(std::string_view type, const std::vector<Index>& shape);

}  // namespace felsic::detail
