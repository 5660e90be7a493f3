#include <array>
#include <filesystem>
#include <mutex>

#include "matrices/io/file_error.hpp"
#include "matrices/io/matlab/module/matio_handles.hpp"

namespace felsic::detail {
namespace {

/// HDF5 allows one thread at a time, and matio's log is global.
std::mutex matio_mutex;
std::array<char, 128> first_matio_error{};

void log_matio(int level, char* message) {
  const bool is_error = level == MATIO_LOG_LEVEL_ERROR || level == (MATIO_LOG_LEVEL_CRITICAL);
  if (is_error && message != nullptr && first_matio_error[0] == '\0')
    std::string_view(message).copy(first_matio_error.data(), first_matio_error.size() - 1);
}

std::unique_lock<std::mutex> begin_matio() {
  std::unique_lock lock(matio_mutex);
  first_matio_error = {};
  Mat_LogInitFunc("felsic", log_matio);
  return lock;
}

/// Text that is not UTF-8 is taken as Latin-1.
std::u16string in_utf16(std::string_view text) {
  try {
    return std::filesystem::path(std::u8string(text.begin(), text.end())).u16string();
  } catch (const std::filesystem::filesystem_error&) {
    std::u16string wide;
    for (const unsigned char c : text) wide += c;
    return wide;
  }
}

void write_variable(mat_t* file, const char* name, matio_classes kind, matio_types type, std::size_t rows,
                    std::size_t columns, void* data, bool is_complex) {
  std::array dimensions{rows, columns};
  const MatVariable variable(Mat_VarCreate(name, kind, type, 2, dimensions.data(), data,
                                           MAT_F_DONT_COPY_DATA | (is_complex ? MAT_F_COMPLEX : 0)),
                             Mat_VarFree);
  check_matio(variable && Mat_VarWrite(file, variable.get(), MAT_COMPRESSION_NONE) == 0);
}

class Matio final : public MatlabModule {
 public:
  FileContents read(const std::string& path, const std::string& file, const std::string& name) override {
    const auto lock = begin_matio();
    return read_by_matio(path, file, name);
  }

  // matio takes pointers to what it only reads without const.
  void write(const std::string& path, const MatlabVariable& a, std::string_view comments) override {
    const auto lock = begin_matio();
    const MatFile file(Mat_CreateVer(path.c_str(), "MATLAB 5.0 MAT-file, written by Felsic", MAT_FT_MAT5),
                       Mat_Close);
    check_matio(file != nullptr);
    const bool is_complex = a.imaginary != nullptr;
    mat_complex_split_t split{.Re = const_cast<void*>(a.real), .Im = const_cast<void*>(a.imaginary)};
    void* const values = is_complex ? &split : split.Re;
    if (a.offsets != nullptr) {
      const mat_uint32_t entries = a.offsets[a.columns];
      // MATLAB wants room for one entry, even in a matrix that has none.
      mat_uint32_t no_index = 0;
      mat_sparse_t sparse{
          .nzmax = std::max(entries, 1U),
          .ir = entries > 0 ? reinterpret_cast<mat_uint32_t*>(const_cast<int*>(a.indices)) : &no_index,
          .nir = entries,
          .jc = reinterpret_cast<mat_uint32_t*>(const_cast<int*>(a.offsets)),
          .njc = static_cast<mat_uint32_t>(a.columns + 1),
          .ndata = entries,
          .data = values};
      write_variable(file.get(), a.name, MAT_C_SPARSE, MAT_T_DOUBLE, a.rows, a.columns, &sparse, is_complex);
    } else {
      write_variable(file.get(), a.name, a.is_single ? MAT_C_SINGLE : MAT_C_DOUBLE,
                     a.is_single ? MAT_T_SINGLE : MAT_T_DOUBLE, a.rows, a.columns, values, is_complex);
    }
    std::u16string wide = in_utf16(comments);
    if (!wide.empty())
      write_variable(file.get(), "comments", MAT_C_CHAR, MAT_T_UTF16, 1, wide.size(), wide.data(), false);
  }
};

}  // namespace

void refuse_mat_file() {
  const std::string_view error = first_matio_error.data();
  throw Error(ErrorCode::bad_file, "the .mat file is damaged, or matio cannot handle it" +
                                       (error.empty() ? "" : ": " + excerpt(error)));
}

void check_matio(bool succeeded) {
  if (!succeeded || first_matio_error[0] != '\0') refuse_mat_file();
}

}  // namespace felsic::detail

extern "C" [[gnu::visibility("default")]] felsic::detail::MatlabModule* felsic_matlab_module() {
  static felsic::detail::Matio module;
  return &module;
}
