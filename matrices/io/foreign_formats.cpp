#include "matrices/io/foreign_formats.hpp"

#include <array>
#include <string_view>

#include "matrices/io/file_error.hpp"

namespace felsic::detail {
namespace {

struct Signature {
  std::string_view start;
  std::string_view meaning;
};

constexpr auto signatures = std::to_array<Signature>({
    {"\x89HDF", "HDF5, but not MATLAB's; save the matrix as .npy, .npz or .mat"},
    {"Octave-1-", "in Octave's own binary format; use save -v7"},
    {"\xd0\xcf\x11\xe0", "an Excel workbook; save the sheet as CSV"},
    {"PAR1", "Parquet; save it as CSV or .npy"},
    {"\x80\x04\x95", "a pickle, which could run code; save it with numpy.save or scipy.sparse.save_npz"},
    {"\x80\x05\x95", "a pickle, which could run code; save it with numpy.save or scipy.sparse.save_npz"},
    {"BZh", "packed by bzip2; unpack it first"},
    {"\3757zXZ", "packed by xz; unpack it first"},
    {"\x28\xb5\x2f\xfd", "packed by zstd; unpack it first"},
    {"version https://git-lfs", "a Git LFS pointer, whose content `git lfs pull` fetches"},
});

}  // namespace

void refuse_if_foreign(InputFile& file) {
  const std::string_view start = file.bytes().peek(256);
  for (const auto& [mark, meaning] : signatures) {
    if (start.starts_with(mark)) throw line_error(file.path(), 1, fmt::format("the file is {}", meaning));
  }
  if (start.find('\0') != std::string_view::npos)
    throw line_error(file.path(), 1, "the file is binary, or is UTF-16 without a byte order mark");
}

}  // namespace felsic::detail
