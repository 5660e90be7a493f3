#include <array>

#include "matrices/io/bytes/zip_archive.hpp"
#include "matrices/io/numpy/npy_array.hpp"
#include "matrices/io/numpy/numpy_files.hpp"

namespace felsic::detail {
namespace {

template <class T>
std::string numpy_type() {
  if constexpr (std::integral<T>)
    return text("i{}", sizeof(T));
  else
    return text("{}{}", parts<T> == 1 ? 'f' : 'c', sizeof(T));
}

template <class T>
std::string_view bytes_of(const T* values, Index count) {
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

template <class T>
ZipMember vector_member(const char* key, const T* values, Index count) {
  return {text("{}.npy", key), npy_header(numpy_type<T>(), {count}), {bytes_of(values, count)}};
}

ZipMember text_member(const char* key, std::string_view characters) {
  return {text("{}.npy", key), npy_header(text("S{}", characters.size()), {}), {characters}};
}

template <class T>
ZipMember dense_member(View<const T> a, const MatrixNotes& notes) {
  const auto shape =
      notes.has_one_axis && a.columns() == 1 ? std::vector{a.rows()} : std::vector{a.rows(), a.columns()};
  ZipMember member{text("{}.npy", notes.name), npy_header(numpy_type<T>(), shape), {}};
  for (Index j = 0; j < a.columns() && a.rows() > 0; ++j) member.data.push_back(bytes_of(&a(0, j), a.rows()));
  return member;
}

void append_with_comments(OutputFile& file, std::vector<ZipMember> members, const MatrixNotes& notes) {
  if (!notes.comments.empty()) members.push_back(text_member("comments", notes.comments));
  append_zip(file, members);
}

}  // namespace

template <Scalar T>
void append_npy(OutputFile& file, View<const T> a, const MatrixNotes& notes) {
  const ZipMember array = dense_member(a, notes);
  file.append(array.head);
  for (const std::string_view column : array.data) file.append(column);
}

template <Scalar T>
void append_npz(OutputFile& file, View<const T> a, const MatrixNotes& notes) {
  append_with_comments(file, {dense_member(a, notes)}, notes);
}

template <Scalar T>
void append_npz(OutputFile& file, const Csr<T>& a, const MatrixNotes& notes) {
  const std::array<Index, 2> shape{a.rows(), a.columns()};
  append_with_comments(file,
                       {text_member("format", "csr"),
                        vector_member("shape", shape.data(), 2),
                        vector_member("indptr", a.offsets().data(), a.offsets().size()),
                        vector_member("indices", a.indices().data(), a.entries()),
                        vector_member("data", a.values().data(), a.entries()),
                        {"_is_array.npy", npy_header("b1", {}), {"\x01"}}},
                       notes);
}

#define FELSIC_INSTANTIATE_NUMPY(T)                                         \
  template void append_npy(OutputFile&, View<const T>, const MatrixNotes&); \
  template void append_npz(OutputFile&, View<const T>, const MatrixNotes&); \
  template void append_npz(OutputFile&, const Csr<T>&, const MatrixNotes&);
FELSIC_EACH_SCALAR(FELSIC_INSTANTIATE_NUMPY)

}  // namespace felsic::detail
