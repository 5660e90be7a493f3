#include <algorithm>
#include <filesystem>
#include <vector>

#include "matrices/io/file_error.hpp"
#include "matrices/io/matlab/module/matio_handles.hpp"
#include "matrices/io/text_scanner.hpp"
#include "matrices/io/words.hpp"

namespace felsic::detail {
namespace {

double stored_value(const void* values, matio_types type, Index k) {
  const auto as = [&]<class Stored>(Stored) {
    return static_cast<double>(static_cast<const Stored*>(values)[k]);
  };
  switch (type) {
    case MAT_T_DOUBLE: return as(double{});
    case MAT_T_SINGLE: return as(float{});
    case MAT_T_INT8: return as(std::int8_t{});
    case MAT_T_UINT8: return as(std::uint8_t{});
    case MAT_T_INT16: return as(std::int16_t{});
    case MAT_T_UINT16: return as(std::uint16_t{});
    case MAT_T_INT32: return as(std::int32_t{});
    case MAT_T_UINT32: return as(std::uint32_t{});
    case MAT_T_INT64: return as(std::int64_t{});
    case MAT_T_UINT64: return as(std::uint64_t{});
    default: throw Error(ErrorCode::bad_file, "the matrix's values are of an unknown type");
  }
}

template <class T>
T element_of(const void* data, matio_types type, Index k) {
  if constexpr (is_complex<T>) {
    const auto& split = *static_cast<const mat_complex_split_t*>(data);
    return {stored_value(split.Re, type, k), stored_value(split.Im, type, k)};
  } else {
    return stored_value(data, type, k);
  }
}

/// From a variable whose data has been read.
template <class T>
LoadedMatrix copy_variable(const matvar_t& variable) {
  const auto rows = static_cast<Index>(variable.dims[0]);
  const auto columns = static_cast<Index>(variable.dims[1]);
  if (variable.class_type != MAT_C_SPARSE) {
    Matrix<T> a = array_to_fill<T>(rows, columns);
    if (a.size() == 0) return LoadedMatrix(std::move(a));
    if (variable.data == nullptr || variable.nbytes < a.size() * Mat_SizeOf(variable.data_type))
      refuse_mat_file();
    for (Index k = 0; k < a.size(); ++k) a[k] = element_of<T>(variable.data, variable.data_type, k);
    return LoadedMatrix(std::move(a));
  }
  if (variable.data == nullptr) refuse_mat_file();
  const auto& sparse = *static_cast<const mat_sparse_t*>(variable.data);
  const Index entries = std::min(sparse.nir, sparse.ndata);
  Triplets<T> a = list_to_fill<T>(rows, columns, entries);
  check_matio(sparse.njc == columns + 1);
  visit_compressed(
      columns, entries, [&](Index j) { return sparse.jc[j]; },
      [&](Index j, Index k) {
        append_entry(a, sparse.ir[k], j, element_of<T>(sparse.data, variable.data_type, k));
      });
  return LoadedMatrix(std::move(a));
}

/// The rows of a character array, each as a line in UTF-8.
std::string lines_of(mat_t* file, matvar_t& variable) {
  const std::size_t rows = variable.dims[0];
  const std::size_t columns = variable.dims[1];
  if (rows == 0 || columns == 0 || columns > max_comment_bytes / rows) return {};
  check_matio(Mat_VarReadDataAll(file, &variable) == 0);
  if (variable.data == nullptr) return {};
  std::u16string characters;
  try {
    if (Mat_SizeOf(variable.data_type) == 2) {
      characters.assign(static_cast<const char16_t*>(variable.data), variable.nbytes / 2);
    } else {
      characters =
          std::filesystem::path(std::u8string(static_cast<const char8_t*>(variable.data), variable.nbytes))
              .u16string();
    }
    std::string lines;
    for (std::size_t i = 0; i < rows; ++i) {
      std::u16string row;
      for (std::size_t k = i; k < characters.size(); k += rows) row += characters[k];
      row.erase(row.find_last_not_of(u" \n") + 1);
      lines += std::filesystem::path(row).string() + '\n';
    }
    return lines;
  } catch (const std::filesystem::filesystem_error&) {
    return {};  // text that is not Unicode is no reason to refuse the matrix
  }
}

/// The arrays of a file, with those in its structures and cells, as matio describes them before it reads
/// data.
class Variables {
 public:
  explicit Variables(mat_t* file) : file_(file) {
    while (MatVariable variable{Mat_VarReadNextInfo(file), Mat_VarFree}) {
      // A variable without a name holds the data of the file's objects.
      if (variable->name != nullptr && variable->name[0] != '\0') add(variable.get(), variable->name);
      owned_.push_back(std::move(variable));
    }
    check_matio(true);
  }

  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const {
    const auto found = std::ranges::find(matrices, name, &NamedMatrix::name);
    return found == matrices.end() ? std::nullopt : std::optional<std::size_t>(found - matrices.begin());
  }

  LoadedMatrix load(std::size_t place) {
    matvar_t& variable = *arrays_[place];
    const auto& [name, rows, columns] = matrices[place];
    require_file_sizes(rows, columns);
    const bool is_dense = variable.class_type != MAT_C_SPARSE;
    // There is matio's copy, and then Felsic's.
    if (is_dense) require_array_room(rows, columns, (variable.isComplex != 0 ? 4 : 2) * sizeof(double));
    check_matio((is_dense && rows * columns == 0) || Mat_VarReadDataAll(file_, &variable) == 0);
    // Of a sparse matrix in version 4, matio learns the sizes and the field only from the data.
    return (variable.isComplex != 0 ? copy_variable<std::complex<double>> : copy_variable<double>)(variable);
  }

  /// The variable `comments`, and the texts of the collection's structure, which credit the matrix.
  std::string comments() {
    std::string comments;
    for (const auto& [name, variable] : texts_) {
      std::string_view field = name;
      if (name == "comments") comments += lines_of(file_, *variable);
      if (!take(field, "Problem.") || comments.size() > max_comment_bytes) continue;
      const std::string lines = lines_of(file_, *variable);
      for (std::string_view rest = lines; !rest.empty();)
        comments += text(" {}: {}\n", field, take_line(rest));
    }
    return comments;
  }

  [[nodiscard]] bool holds_more() const {
    const bool has_comments = texts_.size() == 1 && texts_[0].first == "comments";
    return has_containers_ || owned_.size() > (has_comments ? 2U : 1U);
  }

  std::vector<NamedMatrix> matrices;

 private:
  void add(matvar_t* variable, const std::string& name) {
    if (variable == nullptr || variable->rank < 2 || variable->dims == nullptr) return;
    const bool has_two_axes = std::all_of(variable->dims + 2, variable->dims + variable->rank,
                                          [](std::size_t size) { return size == 1; });
    const auto rows = static_cast<Index>(std::min<std::size_t>(variable->dims[0], max_file_entries));
    const auto columns = static_cast<Index>(std::min<std::size_t>(variable->dims[1], max_file_entries));
    const matio_classes kind = variable->class_type;
    has_containers_ |= kind == MAT_C_STRUCT || kind == MAT_C_CELL;
    if (kind == MAT_C_CHAR) {
      texts_.emplace_back(name, variable);
    } else if (kind == MAT_C_CELL) {
      for (int k = 0; variable->data != nullptr && std::cmp_less(k, variable->nbytes / sizeof(void*)); ++k)
        add(Mat_VarGetCell(variable, k), text("{}{{{}}}", name, k + 1));
    } else if (kind == MAT_C_STRUCT) {
      add_fields(variable, name);
    } else if (kind >= MAT_C_SPARSE && kind <= MAT_C_UINT64) {
      matrices.push_back(has_two_axes ? NamedMatrix{name, rows, columns} : NamedMatrix{name});
      arrays_.push_back(variable);
    }
  }

  void add_fields(matvar_t* structure, const std::string& name) {
    const std::size_t fields = Mat_VarGetNumberOfFields(structure);
    char* const* field_names = Mat_VarGetStructFieldnames(structure);
    if (fields == 0 || field_names == nullptr || structure->data == nullptr) return;
    const std::size_t elements = structure->nbytes / sizeof(void*) / fields;
    for (std::size_t k = 0; k < elements; ++k) {
      const std::string element = elements == 1 ? name : text("{}({})", name, k + 1);
      for (std::size_t field = 0; field < fields; ++field) {
        if (field_names[field] != nullptr)
          add(Mat_VarGetStructFieldByIndex(structure, field, k),
              text("{}.{:.63}", element, field_names[field]));
      }
    }
  }

  mat_t* file_;
  std::vector<MatVariable> owned_;
  /// In the order of `matrices`.
  std::vector<matvar_t*> arrays_;
  std::vector<std::pair<std::string, matvar_t*>> texts_;
  bool has_containers_ = false;
};

}  // namespace

FileContents read_by_matio(const std::string& path, const std::string& file, const std::string& name) {
  const MatFile opened(Mat_Open(path.c_str(), MAT_ACC_RDONLY), Mat_Close);
  check_matio(opened != nullptr);
  Variables variables(opened.get());
  // The collection's structure has the matrix in its field A, and any right-hand sides in b.
  const bool is_problem = name.empty() && variables.find("Problem.A") &&
                          std::ranges::all_of(variables.matrices, [](const NamedMatrix& matrix) {
                            return matrix.name.starts_with("Problem.");
                          });
  const std::size_t chosen = choose_matrix(file, variables.matrices, is_problem ? "Problem.A" : name);
  if (variables.matrices[chosen].rows < 0)
    throw no_single_matrix(file, text("{} has more than 2 axes", excerpt(variables.matrices[chosen].name)));
  FileContents contents{.matrix = variables.load(chosen),
                        .comments = variables.comments(),
                        .holds_more = variables.holds_more(),
                        .name = variables.matrices[chosen].name};
  const auto b = variables.find("Problem.b");
  if (variables.matrices[chosen].name == "Problem.A" && b && variables.matrices[*b].rows > 0)
    contents.right_hand_side = variables.load(*b);
  return contents;
}

}  // namespace felsic::detail
