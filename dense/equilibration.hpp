#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/buffer.hpp"
#include "dense/kernels.hpp"

namespace felsic::detail {

/// Surveys the columns of blocks. Each call waits for the stream.
template <class T>
class Survey {
 public:
  explicit Survey(Stream& stream) : stream_(&stream), ranges_(stream), norms_(stream) {}

  std::vector<ExponentRange> exponents(In<T> a, const int* row_exponents = nullptr);
  std::vector<Norms> norms(In<T> a);
  /// The exponents of A's columns, or of its rows. Throws if A holds NaN or infinity, and says where.
  std::vector<ExponentRange> finite_exponents(In<T> a, bool of_rows, std::string_view name);

 private:
  Stream* stream_;
  Buffer<ExponentRange> ranges_;
  Buffer<Norms> norms_;
};

/// Powers of two that bring the largest element of each row, and then of each column, to about 1.
template <class T>
class Equilibration {
 public:
  explicit Equilibration(Stream& stream) : survey_(stream), rows_(stream), columns_(stream) {}

  void equilibrate(In<T> a);

  [[nodiscard]] ScaledMatrix<T> matrix() const { return matrix_; }
  /// Some element underflows when it is scaled.
  [[nodiscard]] bool lossy() const { return lossy_; }
  /// Such as "row 3 is zero"; empty if no row or column is.
  [[nodiscard]] const std::string& zero_line() const { return zero_line_; }

 private:
  Survey<T> survey_;
  Buffer<int> rows_;
  Buffer<int> columns_;
  ScaledMatrix<T> matrix_{};
  bool lossy_ = false;
  std::string zero_line_;
};

}  // namespace felsic::detail
