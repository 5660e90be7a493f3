#include "matrices/io/numpy/npy_array.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include "matrices/io/file_error.hpp"
#include "matrices/io/text_scanner.hpp"
#include "matrices/io/words.hpp"

namespace felsic::detail {
namespace {

constexpr char own_byte_order = std::endian::native == std::endian::little ? '<' : '>';

void require_sound_header(bool is_sound) { require(is_sound, "the .npy header is damaged or cut short"); }

std::string read_dictionary(ByteSource& bytes) {
  constexpr Index most_bytes = 1 << 20;
  std::array<char, npy_mark.size() + 2> start{};
  require_sound_header(bytes.fill(start));
  const int version = static_cast<unsigned char>(start[npy_mark.size()]);
  require(version >= 1 && version <= 3, "the .npy format has version {}, and Felsic knows 1 to 3", version);
  std::array<char, 4> digits{};
  require_sound_header(bytes.fill(std::span(digits).first(version == 1 ? 2 : 4)));
  Index length = 0;
  for (int k = 3; k >= 0; --k) length = 256 * length + static_cast<unsigned char>(digits[k]);
  require(length <= most_bytes, "the .npy header has {} bytes, and the limit is {}", length, most_bytes);
  std::string dictionary(length, ' ');
  require_sound_header(bytes.fill(dictionary));
  std::erase(dictionary, ' ');
  std::ranges::replace(dictionary, '"', '\'');
  return dictionary;
}

/// The rest of the dictionary, from the key's value on.
std::string_view after_key(std::string_view dictionary, std::string_view key) {
  const std::string quoted = fmt::format("'{}':", key);
  const std::size_t place = dictionary.rfind(quoted);
  require_sound_header(place != std::string_view::npos);
  return dictionary.substr(place + quoted.size());
}

Index take_size(std::string_view& text) {
  const std::string_view digits = take_digits(text);
  Index size = 0;
  require_sound_header(std::from_chars(digits.begin(), digits.end(), size).ec == std::errc{});
  return size;
}

template <class Stored>
double stored_at(const char* bytes) {
  Stored value{};
  std::memcpy(&value, bytes, sizeof value);
  return static_cast<double>(value);
}

double half_at(const char* bytes) {
  const auto bits = static_cast<int>(stored_at<std::uint16_t>(bytes));
  const int exponent = bits >> 10 & 31;
  const double magnitude = std::ldexp((bits & 1023) + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  return exponent == 31 ? NAN : (bits >> 15 == 0 ? magnitude : -magnitude);
}

}  // namespace

NpyArray::NpyArray(ByteSource& bytes, std::function<void(Index)> on_values)
    : bytes_(&bytes), on_values_(std::move(on_values)) {
  const std::string dictionary = read_dictionary(bytes);
  std::string_view type = after_key(dictionary, "descr");
  if (take(type, "'")) {  // a structured type is a list
    type = type.substr(0, type.find('\''));
    type_ = type;
    const std::string_view order = take_any_of(type, "<>|=");
    is_swapped_ = (order == "<" || order == ">") && order[0] != own_byte_order;
    require_sound_header(!type.empty());
    kind_ = type[0];
    type.remove_prefix(1);
    if (!type.empty()) item_size_ = take_size(type);
  }
  const std::string_view order = after_key(dictionary, "fortran_order");
  by_columns_ = order.starts_with("True");
  require_sound_header(by_columns_ || order.starts_with("False"));
  std::string_view sizes = after_key(dictionary, "shape");
  require_sound_header(take(sizes, "("));
  while (!take(sizes, ")")) {
    shape_.push_back(take_size(sizes));
    require(!__builtin_mul_overflow(size_, shape_.back(), &size_), "the array's shape is far too large");
    take(sizes, "L");  // as Python 2 wrote it
    require_sound_header(take(sizes, ",") || sizes.starts_with(')'));
  }
}

bool NpyArray::is_numeric() const {
  const std::string type = fmt::format("{}{}", kind_, item_size_);
  return is_among(type,
                  {"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"}) ||
         (sizeof(long double) == 16 && is_among(type, {"f16", "c32"}));
}

std::string NpyArray::why_no_matrix() const {
  if (kind_ == 'O') {
    return "the array holds pickled Python objects, which could run code; save numbers with numpy.save, and "
           "a "
           "sparse matrix with scipy.sparse.save_npz";
  }
  if (!is_numeric())
    return text("the array's type is {}, and not a number", type_.empty() ? "a structure" : excerpt(type_));
  return shape_.size() > 2 ? text("the array has {} axes, and a matrix has 2", shape_.size()) : "";
}

double NpyArray::part_at(const char* bytes) const {
  const Index size = is_complex() ? item_size_ / 2 : item_size_;
  std::array<char, 16> swapped{};
  if (is_swapped_) {
    std::reverse_copy(bytes, bytes + size, swapped.begin());
    bytes = swapped.data();
  }
  const bool is_signed = kind_ == 'i';
  const bool is_floating = kind_ == 'f' || is_complex();
  switch (size) {
    case 1: return (is_signed ? stored_at<std::int8_t> : stored_at<std::uint8_t>)(bytes);
    case 2:
      return is_floating ? half_at(bytes)
                         : (is_signed ? stored_at<std::int16_t> : stored_at<std::uint16_t>)(bytes);
    case 4:
      return is_floating ? stored_at<float>(bytes)
                         : (is_signed ? stored_at<std::int32_t> : stored_at<std::uint32_t>)(bytes);
    case 8:
      return is_floating ? stored_at<double>(bytes)
                         : (is_signed ? stored_at<std::int64_t> : stored_at<std::uint64_t>)(bytes);
    default: return stored_at<long double>(bytes);
  }
}

template <class T>
void NpyArray::read_run(std::span<T> values) {
  constexpr Index block_items = 1 << 15;
  const bool is_own_type = !is_swapped_ && item_size_ == sizeof(T) && kind_ == (parts<T> == 1 ? 'f' : 'c');
  std::vector<char> block(is_own_type ? 0 : std::min(block_items, std::ssize(values)) * item_size_);
  for (Index done = 0; done < std::ssize(values); done += block_items) {
    const Index count = std::min(block_items, std::ssize(values) - done);
    char* const bytes = is_own_type ? reinterpret_cast<char*>(&values[done]) : block.data();
    require(bytes_->fill({bytes, bytes + count * item_size_}),
            "the data ends before the array's {} elements do", size_);
    if (on_values_) on_values_(count);
    for (Index k = 0; k < count && !is_own_type; ++k) {
      values[done + k] = part_at(bytes + k * item_size_);
      if constexpr (parts<T> == 2) {
        if (is_complex()) values[done + k].imag(part_at(bytes + k * item_size_ + item_size_ / 2));
      }
    }
  }
}

// Reading to the end also tests the checksum of gzip or zip.
void NpyArray::expect_end() {
  require(bytes_->peek(1).empty(), "{}",
          bytes_->has_mark(npy_mark)
              ? "the file holds several arrays that have no names; save them with numpy.savez"
              : "the data goes on after the array's last element");
}

template <class T>
Matrix<T> NpyArray::read_matrix() {
  Matrix<T> a = array_to_fill<T>(shape_.empty() ? 1 : shape_[0], shape_.size() < 2 ? 1 : shape_[1]);
  if (by_columns_ || std::min(a.rows(), a.columns()) <= 1) {
    read_run(std::span(a.data(), a.size()));
  } else {
    // Rows are transposed a band at a time, so that each column gets whole cache lines.
    const Index band_rows = std::clamp<Index>((1 << 18) / a.columns(), 1, a.rows());
    Matrix<T> band = array_to_fill<T>(a.columns(), band_rows);
    for (Index top = 0; top < a.rows(); top += band_rows) {
      const Index rows = std::min(band_rows, a.rows() - top);
      read_run(std::span(band.data(), rows * a.columns()));
      for (Index j = 0; j < a.columns(); ++j) {
        for (Index i = 0; i < rows; ++i) a(top + i, j) = band(j, i);
      }
    }
  }
  expect_end();
  return a;
}

LoadedMatrix NpyArray::matrix() {
  LoadedMatrix a =
      is_complex() ? LoadedMatrix(read_matrix<std::complex<double>>()) : LoadedMatrix(read_matrix<double>());
  a.has_one_axis = shape_.size() == 1;
  return a;
}

template <DoubleScalar T>
Matrix<T> NpyArray::elements() {
  require(is_numeric() && (parts<T> == 2 || !is_complex()), "a part of the sparse matrix has the type {}",
          excerpt(type_));
  require_file_sizes(0, 0, size_);
  require_array_room(size_, 1, sizeof(T));
  auto stored = Matrix<T>::uninitialized(size_, 1);
  read_run(std::span(stored.data(), size_));
  expect_end();
  if (!by_columns_ || shape_.size() < 2) return stored;
  require(shape_.size() <= 3, "a part of the sparse matrix has {} axes", shape_.size());
  require_array_room(size_, 1, sizeof(T));
  auto ordered = Matrix<T>::uninitialized(size_, 1);
  const Index depth = shape_.size() == 3 ? shape_[2] : 1;
  for (Index k = 0; k < size_; ++k) {
    const Index rest = k / shape_[0];
    ordered[(k % shape_[0] * shape_[1] + rest % shape_[1]) * depth + rest / shape_[1]] = stored[k];
  }
  return ordered;
}

template Matrix<double> NpyArray::elements();
template Matrix<std::complex<double>> NpyArray::elements();

std::string NpyArray::characters() {
  require(is_text() && size_ == 1 && std::cmp_less_equal(item_size_, max_comment_bytes),
          "a text in the archive is not one string of at most {} characters", max_comment_bytes);
  std::string characters(item_size_ * (kind_ == 'U' ? 4 : 1), '\0');
  require(bytes_->fill(characters), "the data ends before the array's text does");
  expect_end();
  std::erase(characters, '\0');
  return characters;
}

std::string npy_header(std::string_view type, const std::vector<Index>& shape) {
  constexpr std::size_t alignment = 64;
  constexpr std::size_t before_dictionary = npy_mark.size() + 4;
  std::string dictionary =
      fmt::format("{{'descr': '{}{}', 'fortran_order': {}, 'shape': ({}{}), }}", own_byte_order, type,
                  shape.size() > 1 ? "True" : "False", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  dictionary.append(alignment - 1 - (before_dictionary + dictionary.size()) % alignment, ' ') += '\n';
  return std::string(npy_mark) + std::string{1, 0, static_cast<char>(dictionary.size()), 0} + dictionary;
}

}  // namespace felsic::detail
