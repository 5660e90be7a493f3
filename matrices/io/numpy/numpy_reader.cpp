#include <algorithm>
#include <set>

#include "matrices/io/bytes/seekable_file.hpp"
#include "matrices/io/bytes/zip_archive.hpp"
#include "matrices/io/file_error.hpp"
#include "matrices/io/numpy/npy_array.hpp"
#include "matrices/io/numpy/numpy_files.hpp"

namespace felsic::detail {
namespace {

LoadedMatrix matrix_or_refusal(const std::string& file, NpyArray& array) {
  if (const std::string cause = array.why_no_matrix(); !cause.empty()) throw no_single_matrix(file, cause);
  return array.matrix();
}

std::string without_npy(const std::string& member) {
  return member.ends_with(".npy") ? member.substr(0, member.size() - 4) : member;
}

/// The arrays of an archive, by their keys.
class NpzArchive {
 public:
  explicit NpzArchive(InputFile& input) : file_(input) {
    visit_zip_members(file_.path(), [&](const std::string& member, ByteSource& bytes) {
      if (!is_npy(bytes)) return;
      const NpyArray array(bytes);
      const std::string key = without_npy(member);
      require(!has_text(key) && !has_array(key), "the archive has two arrays named {}", excerpt(key));
      if (array.is_text()) {
        if (array.shape().empty()) texts_.insert(key);
        return;
      }
      keys_.insert(key);
      NamedMatrix& listed = arrays.emplace_back(NamedMatrix{key});
      if (array.why_no_matrix().empty()) {
        listed.rows = array.shape().empty() ? 1 : array.shape()[0];
        listed.columns = array.shape().size() < 2 ? 1 : array.shape()[1];
      }
    });
  }

  [[nodiscard]] bool has_text(const std::string& key) const { return texts_.contains(key); }
  [[nodiscard]] bool has_array(const std::string& key) const { return keys_.contains(key); }
  [[nodiscard]] std::size_t text_count() const { return texts_.size(); }

  /// What `take` makes of the array.
  template <class Take>
  auto read(const std::string& key, const Take& take) const {
    std::optional<std::invoke_result_t<Take, NpyArray&>> result;
    visit_zip_members(file_.path(), [&](const std::string& member, ByteSource& bytes) {
      if (without_npy(member) != key || !is_npy(bytes)) return;
      NpyArray array(bytes);
      result.emplace(std::invoke(take, array));
    });
    if (!result) throw Error(ErrorCode::bad_file, text("the archive lacks the array {}", excerpt(key)));
    return std::move(*result);
  }

  std::vector<NamedMatrix> arrays;

 private:
  SeekableFile file_;
  std::set<std::string> keys_;
  std::set<std::string> texts_;
};

/// An array of sizes, indices or pointers, of whichever type of integer.
class NpzIntegers {
 public:
  NpzIntegers(const NpzArchive& archive, const char* key)
      : key_(key), values_(archive.read(key, &NpyArray::elements<double>)) {}

  [[nodiscard]] Index size() const { return values_.size(); }
  Index operator()(Index k) const {
    require(k < size(), "the array {} is too short", key_);
    require(std::abs(values_[k]) <= max_file_entries && values_[k] == std::floor(values_[k]),
            "the array {} holds {}, and the limit is a whole number of {}", key_, values_[k],
            max_file_entries);
    return static_cast<Index>(values_[k]);
  }

 private:
  const char* key_;
  Matrix<double> values_;
};

/// For csr, csc and bsr. The first two have blocks of one entry.
template <class T>
void append_compressed(Triplets<T>& a, const NpzArchive& archive, View<const T> data, bool by_columns,
                       Index height, Index width) {
  const NpzIntegers pointers(archive, "indptr");
  const NpzIntegers indices(archive, "indices");
  require(height > 0 && width > 0 && std::max(height, width) <= max_dimension && a.rows % height == 0 &&
              a.columns % width == 0,
          "blocks of {} x {} do not tile the matrix", height, width);
  const Index lines = by_columns ? a.columns : a.rows / height;
  require(pointers.size() == lines + 1, "indptr has {} elements, and needs {}", pointers.size(), lines + 1);
  visit_compressed(lines, data.size() / (height * width), pointers, [&](Index line, Index k) {
    const Index index = indices(k);
    if (by_columns) return append_entry(a, index, line, data[k]);
    for (Index i = 0; i < height; ++i) {
      for (Index j = 0; j < width; ++j)
        append_entry(a, line * height + i, index * width + j, data[(k * height + i) * width + j]);
    }
  });
}

template <class T>
void append_coordinates(Triplets<T>& a, const NpzArchive& archive, View<const T> data) {
  const bool is_stacked = archive.has_array("coords");
  const NpzIntegers rows(archive, is_stacked ? "coords" : "row");
  const NpzIntegers columns(archive, is_stacked ? "coords" : "col");
  require(rows.size() == (is_stacked ? 2 : 1) * data.size() && columns.size() == rows.size(),
          "the matrix has {} values, and another count of places", data.size());
  const Index first_column = is_stacked ? data.size() : 0;
  for (Index k = 0; k < data.size(); ++k) append_entry(a, rows(k), columns(first_column + k), data[k]);
}

template <class T>
void append_vector(Triplets<T>& a, const NpzArchive& archive, View<const T> data) {
  const NpzIntegers places(archive, archive.has_array("coords") ? "coords" : "col");
  require(places.size() == data.size(), "the vector has {} values, and another count of places", data.size());
  for (Index k = 0; k < data.size(); ++k) append_entry(a, places(k), 0, data[k]);
}

/// As in SciPy's own conversions, a diagonal's zeros are not entries.
template <class T>
void append_diagonals(Triplets<T>& a, const NpzArchive& archive, View<const T> data, Index length) {
  const NpzIntegers offsets(archive, "offsets");
  for (Index k = 0; k < data.size(); ++k) {
    const Index j = k % length;
    const Index i = j - offsets(k / length);
    if (i >= 0 && i < a.rows && j < a.columns && data[k] != T{}) append_entry(a, i, j, data[k]);
  }
}

template <class T>
LoadedMatrix read_scipy_matrix(const NpzArchive& archive) {
  const std::string format = archive.read("format", &NpyArray::characters);
  const NpzIntegers shape(archive, "shape");
  require(shape.size() == 1 || shape.size() == 2, "the sparse array has {} axes, and a matrix has 2",
          shape.size());
  const bool is_vector = shape.size() == 1;
  const Index columns = is_vector ? 1 : shape(1);
  require_file_sizes(shape(0), columns);
  const std::vector<Index> axes = archive.read("data", [](NpyArray& array) { return array.shape(); });
  const Matrix<T> data = archive.read("data", &NpyArray::elements<T>);
  Triplets<T> a = list_to_fill<T>(shape(0), columns, data.size());
  if ((format == "csr" || format == "csc") && axes.size() == 1) {  // a vector's one row is our one column
    append_compressed<T>(a, archive, data, format == "csc" || is_vector, 1, 1);
  } else if (format == "bsr" && axes.size() == 3) {
    append_compressed<T>(a, archive, data, false, axes[1], axes[2]);
  } else if (format == "coo" && axes.size() == 1) {
    (is_vector ? append_vector<T> : append_coordinates<T>)(a, archive, data);
  } else {
    require(format == "dia" && axes.size() == 2, "SciPy has no sparse format {} whose data has {} axes",
            excerpt(format), axes.size());
    append_diagonals<T>(a, archive, data, axes[1]);
  }
  return LoadedMatrix(std::move(a));
}

}  // namespace

bool is_npy(ByteSource& bytes) { return bytes.has_mark(npy_mark); }

bool is_zip(ByteSource& bytes) { return bytes.has_mark("PK\x03\x04") || bytes.has_mark("PK\x05\x06"); }

FileContents read_npy(InputFile& file, const Wanted& wanted) {
  require_no_name(file.path(), wanted.name);
  NpyArray array(file.bytes(), [&](Index count) { file.count_array_values(count); });
  return {.matrix = matrix_or_refusal(file.path(), array)};
}

FileContents read_npz(InputFile& file, const Wanted& wanted) {
  const NpzArchive archive(file);
  require(!archive.arrays.empty(),
          "the zip archive holds no NumPy array; unpack it or, if it is a workbook, save the sheet as CSV");
  const bool has_comments = archive.has_text("comments");
  const std::string comments = has_comments ? archive.read("comments", &NpyArray::characters) : "";
  if (archive.has_text("format") && archive.has_array("shape") && wanted.name.empty()) {
    // Besides data and shape there are two arrays of indices at most, and a flag.
    const bool holds_more = archive.arrays.size() > (archive.has_array("_is_array") ? 5U : 4U);
    const auto read = archive.read("data", &NpyArray::is_complex) ? read_scipy_matrix<std::complex<double>>
                                                                  : read_scipy_matrix<double>;
    return {.matrix = read(archive), .comments = comments, .holds_more = holds_more};
  }
  require(!archive.has_array("indptr") || !wanted.name.empty(),
          "the archive has the parts of a sparse matrix, but does not say whether they are rows or columns; "
          "save it with scipy.sparse.save_npz");
  const std::string& key = archive.arrays[choose_matrix(file.path(), archive.arrays, wanted.name)].name;
  return {.matrix = archive.read(key, [&](NpyArray& array) { return matrix_or_refusal(file.path(), array); }),
          .comments = comments,
          .holds_more = archive.arrays.size() + archive.text_count() > (has_comments ? 2U : 1U),
          .name = key};
}

}  // namespace felsic::detail
