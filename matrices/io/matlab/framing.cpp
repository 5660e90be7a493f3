#include "matrices/io/matlab/framing.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <fstream>
#include <vector>

#include "core/require.hpp"
#include "core/room.hpp"

namespace felsic::detail {
namespace {

void require_sound_mat(bool is_sound) { require(is_sound, "the .mat file is damaged or cut short"); }

/// The bytes of a file, or of the zlib stream that begins at its position.
class MatBytes {
 public:
  MatBytes(std::istream& file, bool is_big_endian) : file_(&file), is_big_endian_(is_big_endian) {
    if (inflateInit(&stream_) != Z_OK) throw std::bad_alloc();
  }
  MatBytes(const MatBytes&) = delete;
  MatBytes& operator=(const MatBytes&) = delete;
  ~MatBytes() { inflateEnd(&stream_); }

  void begin_inflating() {
    inflateReset(&stream_);
    stream_.avail_in = 0;
    inflates_ = true;
  }

  /// Tests the checksum, which comes after the variable's padding.
  void end_inflating() {
    constexpr Index most_padding = 8;
    require_sound_mat(inflate_into(unpacked_.data(), most_padding) == Z_STREAM_END);
    inflates_ = false;
  }

  Index word() {
    std::array<char, 4> bytes{};
    read(bytes.data(), 4);
    if (!is_big_endian_) std::ranges::reverse(bytes);
    Index value = 0;
    for (const char byte : bytes) value = 256 * value + static_cast<unsigned char>(byte);
    return value;
  }

  double real_number() {
    const std::uint64_t first = word();
    const std::uint64_t second = word();
    return std::bit_cast<double>(is_big_endian_ ? first << 32 | second : second << 32 | first);
  }

  void skip(Index count) {
    require_sound_mat(count >= 0);
    if (!inflates_ && count > std::ssize(unpacked_)) {
      file_->seekg(count - 1, std::ios::cur);
      position += count - 1;
      count = 1;
    }
    for (; count > 0; count -= std::ssize(unpacked_))
      read(unpacked_.data(), std::min(count, std::ssize(unpacked_)));
  }

  /// Counts the bytes that have been handed over.
  Index position = 0;

 private:
  void read(char* bytes, Index count) {
    position += count;
    if (inflates_) inflate_into(bytes, count);
    require_sound_mat(inflates_ ? stream_.avail_out == 0 : file_->read(bytes, count).good());
  }

  int inflate_into(char* bytes, Index count) {
    stream_.next_out = reinterpret_cast<Bytef*>(bytes);
    stream_.avail_out = count;
    int status = Z_OK;
    while (status == Z_OK && stream_.avail_out > 0) {
      if (stream_.avail_in == 0) {
        stream_.next_in = reinterpret_cast<Bytef*>(packed_.data());
        stream_.avail_in = file_->read(packed_.data(), std::ssize(packed_)).gcount();
      }
      status = inflate(&stream_, Z_NO_FLUSH);
    }
    require_sound_mat(status == Z_OK || status == Z_STREAM_END);
    return status;
  }

  std::istream* file_;
  bool is_big_endian_;
  bool inflates_ = false;
  z_stream stream_{};
  std::vector<char> packed_ = std::vector<char>(1 << 14);
  std::vector<char> unpacked_ = std::vector<char>(1 << 16);
};

/// A file of version 5 is a tree of elements. Each has a tag, which gives its type and its length.
class ElementTree {
 public:
  explicit ElementTree(MatBytes& bytes) : bytes_(&bytes) {}

  void check_variables(std::istream& file, Index file_bytes) {
    for (Index start = matlab_header_bytes; start < file_bytes;) {
      file.clear();
      file.seekg(start);
      const Tag tag = read_tag();
      start += 8 + tag.bytes;
      require_sound_mat(start <= file_bytes);
      if (tag.type == compressed_type) bytes_->begin_inflating();
      const Tag array = tag.type == compressed_type ? read_tag() : tag;
      require_sound_mat(array.type == array_type);
      require_room(static_cast<double>(array.bytes), "a variable of the file");
      check_array(array.bytes, 0);
      if (tag.type == compressed_type) bytes_->end_inflating();
    }
  }

 private:
  static constexpr Index array_type = 14;
  static constexpr Index compressed_type = 15;
  enum ArrayClass : std::uint8_t { cell = 1, structure = 2, characters = 4, sparse = 5, last_numeric = 15 };

  struct Tag {
    Index type;
    Index bytes;
    /// With the padding.
    Index room;
  };

  Tag read_tag() {
    const Index first = bytes_->word();
    // An element of up to four bytes has its length in the upper half of the first word.
    if (first >> 16 != 0) {
      require_sound_mat(first >> 16 <= 4);
      return {.type = first & 0xffff, .bytes = first >> 16, .room = 4};
    }
    const Index bytes = bytes_->word();
    return {.type = first, .bytes = bytes, .room = (bytes + 7) / 8 * 8};
  }

  /// Passes an element of numbers or characters, and returns how many it has.
  Index pass_numbers() {
    constexpr std::array<Index, 19> sizes{0, 1, 1, 2, 2, 4, 4, 4, 0, 8, 0, 0, 8, 8, 0, 0, 1, 2, 4};
    const Tag tag = read_tag();
    require_sound_mat(tag.type < std::ssize(sizes) && sizes[tag.type] > 0);
    bytes_->skip(tag.room);
    return tag.bytes / sizes[tag.type];
  }

  /// Returns the product of the dimensions.
  double pass_dimensions() {
    constexpr Index most_axes = 64;
    const Tag tag = read_tag();
    require_sound_mat(tag.bytes % 4 == 0 && tag.bytes >= 8 && tag.bytes <= 4 * most_axes);
    double elements = 1;
    for (Index axis = 0; axis < tag.bytes / 4; ++axis) elements *= static_cast<double>(bytes_->word());
    bytes_->skip(tag.room - tag.bytes);
    return elements;
  }

  Index pass_field_names() {
    require_sound_mat(read_tag().room == 4);
    const Index name_length = bytes_->word();
    return pass_numbers() / std::max<Index>(name_length, 1);
  }

  void check_array(Index length, int depth) {
    constexpr int most_depth = 32;
    constexpr Index most_arrays = 1'000'000;
    constexpr Index complex_flag = 0x800;
    require(depth <= most_depth, "cells and structures nest deeper than the limit of {}", most_depth);
    require(++arrays_ <= most_arrays, "the file has more than the limit of {} variables, cells and fields",
            most_arrays);
    if (length == 0) return;
    const Index end = bytes_->position + length;
    require_sound_mat(read_tag().bytes == 8);
    const Index flags = bytes_->word();
    const Index kind = flags & 0xff;
    bytes_->word();
    // Objects and functions are not read, and so are not looked into.
    if (kind == cell || kind == structure || (kind >= characters && kind <= last_numeric)) {
      const double elements = pass_dimensions();
      pass_numbers();  // the name
      if (kind == cell || kind == structure) {
        const double children = elements * static_cast<double>(kind == cell ? 1 : pass_field_names());
        for (Index child = 0; static_cast<double>(child) < children; ++child) {
          const Tag tag = read_tag();
          require_sound_mat(tag.type == array_type);
          check_array(tag.bytes, depth + 1);
        }
      } else if (kind == sparse) {
        const Index indices = pass_numbers();
        pass_numbers();
        const Index values = pass_numbers();
        require_sound_mat((flags & complex_flag) == 0 || (pass_numbers() == values && values <= indices));
      } else if (kind == characters) {
        // UTF-8 takes more bytes than it has characters, and MATLAB writes none for a single blank.
        require_sound_mat(bytes_->position == end ? elements <= 1
                                                  : static_cast<double>(pass_numbers() + 1) >= elements);
      } else {
        for (int part = 0; part < ((flags & complex_flag) != 0 ? 2 : 1) && elements > 0; ++part)
          require_sound_mat(static_cast<double>(pass_numbers()) == elements);
      }
    }
    bytes_->skip(end - bytes_->position);
  }

  MatBytes* bytes_;
  Index arrays_ = 0;
};

/// A sparse matrix of version 4 lists its rows, then its columns, then its values, and ends each with its
/// size. matio takes the columns to be in order, which SciPy's need not be.
void pass_sorted_places(MatBytes& bytes, Index count) {
  bytes.skip(8 * count);
  double before = 0;
  for (Index k = 0; k < count; ++k) {
    const double column = bytes.real_number();
    require(column >= before,
            "a sparse matrix of version 4 is not in the order of its columns; save it in version 5");
    before = column;
  }
}

/// Version 4 is a run of matrices, each with five words before its name and its values.
void check_version_4(MatBytes& bytes, Index file_bytes) {
  constexpr std::array<double, 6> value_bytes{8, 4, 4, 2, 2, 1};
  while (bytes.position < file_bytes) {
    const Index type = bytes.word();
    const Index precision = type / 10 % 100;
    const bool is_sparse = type % 10 == 2;
    const Index rows = bytes.word();
    const auto elements = static_cast<double>(rows) * static_cast<double>(bytes.word());
    const Index is_complex = bytes.word();
    require_sound_mat(precision < (is_sparse ? 1 : std::ssize(value_bytes)) && is_complex <= 1);
    bytes.skip(bytes.word());
    const double end =
        static_cast<double>(bytes.position) + elements * value_bytes[precision] * (is_complex != 0 ? 2 : 1);
    require_sound_mat(end <= static_cast<double>(file_bytes));
    if (is_sparse) pass_sorted_places(bytes, rows);
    bytes.skip(static_cast<Index>(end) - bytes.position);
  }
}

}  // namespace

int matlab_version(std::string_view start) {
  if (start.size() < matlab_header_bytes) return 0;
  const std::string_view mark = start.substr(matlab_header_bytes - 4, 4);
  for (const char version : {'\1', '\2'}) {
    if (mark == std::string{'\0', version, 'I', 'M'} || mark == std::string{version, '\0', 'M', 'I'})
      return version;
  }
  return 0;
}

void check_matlab_framing(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  const Index file_bytes = file.seekg(0, std::ios::end).tellg();
  std::string start(matlab_header_bytes, '\0');
  file.seekg(0).read(start.data(), std::ssize(start));
  file.clear();
  file.seekg(0);
  const int version = matlab_version(start);
  if (version == 2) return;  // HDF5 checks its own files
  // The first word of version 4 is below 100 in little-endian order, and from 1000 in big-endian.
  MatBytes bytes(file, version == 0 ? start[3] != '\0' : start.back() == 'I');
  if (version == 0) return check_version_4(bytes, file_bytes);
  ElementTree(bytes).check_variables(file, file_bytes);
}

}  // namespace felsic::detail
