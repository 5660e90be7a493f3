#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/buffer.hpp"
#include "core/export.hpp"
#include "dense/kernels.hpp"

namespace felsic::detail {

struct FELSIC_EXPORT Place {
  Index row;
  Index column;

  /// Such as "row 3, column 5", counted from 1.
  [[nodiscard]] std::string name() const;
};

struct SymmetrySurvey {
  /// The place of an element that keeps A from being Hermitian up to rounding, if there is one; see
  /// `mirrors`.
  std::optional<Place> asymmetry{};
  /// A is Hermitian, and no element is extreme in the sense of `Mirroring`.
  bool is_modest = false;
  /// A is Hermitian to the last bit.
  bool is_exact = false;
};

/// Throws the error for an element of the matrix `name` that is NaN or infinite.
template <class T>
[[noreturn]] FELSIC_EXPORT void refuse_non_finite(T value, Place place, std::string_view name);

/// Inspects a matrix on its device, and returns the results on the host. Each call waits for the stream.
template <class T>
class FELSIC_EXPORT Survey {
 public:
  explicit Survey(Stream& stream) : stream_(&stream), ranges_(stream), norms_(stream), diagonal_(stream) {}

  /// The range of binary exponents in each column, with row i scaled by 2^row_exponents[i] if those are
  /// given.
  std::vector<ExponentRange> exponents(In<T> a, const int* row_exponents = nullptr);
  std::vector<Norms> norms(In<T> a, Measure measure = {});
  /// The exponents of A's columns, or of its rows. Throws if A holds NaN or infinity, and says where.
  std::vector<ExponentRange> finite_exponents(In<T> a, bool of_rows, std::string_view name);

  std::vector<T> diagonal(In<T> a);
  /// The number, from 1, of the first zero on the diagonal; or 0.
  Index first_zero_on_diagonal(In<T> a);
  /// Compares A with Aᴴ, or if not `conjugated` with Aᵀ.
  SymmetrySurvey symmetry(In<T> a, bool conjugated = true);

 private:
  Stream* stream_;
  Buffer<ExponentRange> ranges_;
  Buffer<Norms> norms_;
  Buffer<T> diagonal_;
};

}  // namespace felsic::detail
