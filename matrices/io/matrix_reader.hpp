#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "core/export.hpp"
#include "felsic/matrix.hpp"
#include "felsic/sparse.hpp"
#include "matrices/io/file_choice.hpp"
#include "matrices/io/loaded_matrix.hpp"
#include "matrices/io/matrix_market/file_header.hpp"
#include "matrices/triplets.hpp"

namespace felsic::detail {

/// An open matrix file, whose format is known by its content. Its header is known at once, so that a caller
/// can choose a type and check sizes. One of `dense`, `sparse`, `triplets` and `visit` may then be called,
/// once. Only Matrix Market's data is left unread until then.
class FELSIC_EXPORT MatrixReader {
 public:
  /// `path` may be FILE:NAME. The name b gives a tar archive's NAME/NAME_b.mtx, or throws `MissingMember`.
  explicit MatrixReader(const std::filesystem::path& path, Wanted wanted = {});
  MatrixReader(MatrixReader&&) noexcept;
  MatrixReader& operator=(MatrixReader&&) noexcept;
  ~MatrixReader();

  [[nodiscard]] const FileHeader& header() const { return header_; }
  [[nodiscard]] bool is_complex() const { return header_.field == FileField::complex; }
  /// Without the :NAME.
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] bool is_archive() const { return is_archive_; }
  [[nodiscard]] const char* name() const { return contents_ ? contents_->name.c_str() : ""; }
  [[nodiscard]] bool has_one_axis() const { return contents_ && contents_->matrix.has_one_axis; }
  /// Whether more than the matrix and its comments would be lost with the file.
  [[nodiscard]] bool holds_more() const { return is_archive_ || (contents_ && contents_->holds_more); }
  /// Those that have been read so far, as lines without their comment marks.
  [[nodiscard]] const std::string& comments() const;

  /// The one that a Harwell-Boeing file or a `Problem` structure carries.
  std::optional<MatrixReader> take_right_hand_side();

  template <Scalar T>
  Matrix<T> dense();

  template <Scalar T>
  Csr<T> sparse();

  /// A coordinate file's entries as they are, zeros and repeats included; an array's without its zeros.
  template <Scalar T>
  Triplets<T> triplets();

  /// Streams the entries to `visitor`. It stores none of a Matrix Market file, and so cannot detect one with
  /// a symmetry that has an entry on both sides of the diagonal.
  template <Scalar T>
  void visit(const EntryVisitor<T>& visitor);

 private:
  struct Stream;

  MatrixReader(std::string path, LoadedMatrix matrix);
  void open(Wanted wanted);
  template <class T>
  void require_field() const;
  template <class T>
  Triplets<T> listed();

  std::string path_;
  bool is_archive_ = false;
  FileHeader header_;
  /// A Matrix Market file has the first of these, and any other file the second.
  std::unique_ptr<Stream> stream_;
  std::unique_ptr<FileContents> contents_;
};

}  // namespace felsic::detail
