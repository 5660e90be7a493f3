#include "matrices/io/file_choice.hpp"

#include <algorithm>
#include <filesystem>

#include "matrices/io/file_error.hpp"

namespace felsic::detail {
namespace {

std::string listing_of(const std::vector<NamedMatrix>& matrices) {
  constexpr std::size_t most = 100;
  constexpr std::size_t longest_name = 120;
  std::string list;
  for (std::size_t k = 0; k < std::min(most, matrices.size()); ++k) {
    const auto& [name, rows, columns] = matrices[k];
    list += fmt::format("{}{} ({})", k == 0 ? "" : ", ", excerpt(name, longest_name),
                        rows < 0 ? "not a matrix" : fmt::format("{} x {}", rows, columns));
  }
  return matrices.size() > most ? fmt::format("{} and {} more", list, matrices.size() - most) : list;
}

}  // namespace

FileChoice split_choice(const std::string& argument) {
  const auto exists = [](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::exists(std::filesystem::symlink_status(path, ignored));
  };
  const std::size_t colon = argument.rfind(':');
  if (colon == std::string::npos || exists(argument) || !exists(argument.substr(0, colon))) return {argument};
  return {argument.substr(0, colon), argument.substr(colon + 1)};
}

Error no_single_matrix(const std::string& file, std::string_view cause) {
  return file_error(file, cause, ErrorCode::invalid_argument);
}

std::size_t choose_matrix(const std::string& file, const std::vector<NamedMatrix>& matrices,
                          const std::string& name) {
  if (matrices.empty()) throw no_single_matrix(file, "the file holds no vector or matrix of numbers");
  const auto exact = std::ranges::find(matrices, name, &NamedMatrix::name);
  if (!name.empty() && exact != matrices.end()) return exact - matrices.begin();
  const auto suits = [&](const NamedMatrix& matrix) {
    if (!name.empty()) return matrix.name.ends_with('.' + name);
    return matrices.size() == 1 || matrix.rows != 1 || matrix.columns != 1;
  };
  if (std::ranges::count_if(matrices, suits) == 1)
    return std::ranges::find_if(matrices, suits) - matrices.begin();
  if (!name.empty()) {
    throw no_single_matrix(
        file, fmt::format("no matrix is named {}; the file holds {}", excerpt(name), listing_of(matrices)));
  }
  throw no_single_matrix(file, fmt::format("the file holds several matrices: {}; choose one by adding :NAME "
                                           "to the file's name",
                                           listing_of(matrices)));
}

void require_no_name(const std::string& file, const std::string& name) {
  if (name.empty()) return;
  throw no_single_matrix(
      file, fmt::format("no matrix is named {}; the file holds one, which has no name", excerpt(name)));
}

}  // namespace felsic::detail
