#include "matrices/collection.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <string_view>

#include "matrices/io/bytes/byte_source.hpp"
#include "matrices/io/file_error.hpp"
#include "matrices/io/harwell_boeing/harwell_boeing.hpp"
#include "matrices/io/words.hpp"

namespace felsic::detail {
namespace {

namespace fs = std::filesystem;

/// Each format's, plain or gzipped, in lower or upper case.
const std::vector<std::string>& matrix_extensions() {
  static const std::vector<std::string> all = [] {
    std::vector<std::string> formats{".mtx", ".mm", ".tar", ".tgz"};
    std::ranges::copy(harwell_boeing_extensions(), std::back_inserter(formats));
    formats.insert(formats.end(), {".npz", ".npy", ".mat", ".csv"});
    std::vector<std::string> extensions;
    for (const std::string& format : formats) {
      for (std::string extension : {format, format + ".gz"}) {
        extensions.push_back(extension);
        for (char& c : extension) c = is_letter(c) ? static_cast<char>(c - 'a' + 'A') : c;
        extensions.push_back(extension);
      }
    }
    return extensions;
  }();
  return all;
}

/// Right-hand sides, solutions, coordinates, explicit zeros, and a linear program's costs and bounds.
constexpr std::array<std::string_view, 9> companion_suffixes{"_b", "_rhs1", "_x",  "_coord", "_Zeros",
                                                             "_c", "_lo",   "_hi", "_z0"};

/// The file `name` in `folder`, with any matrix extension; empty if there is none. A broken link counts as a
/// file, so that reading it reports the fault.
fs::path file_named(const fs::path& folder, const std::string& name) {
  std::error_code ignored;
  for (const std::string_view extension : matrix_extensions()) {
    const fs::path file = folder / (name + std::string(extension));
    if (fs::exists(fs::symlink_status(file, ignored))) return file;
  }
  return {};
}

// Whether a file belongs to another matrix, as a right-hand side does. In the folder NAME that holds
// NAME.mtx, any NAME_* does. Elsewhere only the usual suffixes count, since grid_2.mtx beside grid.mtx is a
// matrix of its own.
bool is_companion(const fs::path& file) {
  const std::string name = matrix_name(file);
  const fs::path folder = file.parent_path();
  std::error_code ignored;
  const std::string own = fs::canonical(folder.empty() ? "." : folder, ignored).filename();
  if (name.starts_with(own + '_') && !file_named(folder, own).empty()) return true;
  return std::ranges::any_of(companion_suffixes, [&](std::string_view suffix) {
    return name.ends_with(suffix) && !file_named(folder, name.substr(0, name.size() - suffix.size())).empty();
  });
}

class Search {
 public:
  void add(const fs::path& path) {
    std::error_code error;
    const fs::path identity = fs::canonical(path, error);
    if (!seen_.insert(error ? path : identity).second) return;
    if (fs::is_directory(path, error))
      add_folder(path);
    else
      (is_companion(path) ? found.companions : found.matrices).push_back(path);
  }

  FoundFiles found;

 private:
  void add_folder(const fs::path& folder) {
    std::error_code error;
    std::set<fs::path> sorted;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
      sorted.insert(entry->path());
    if (error) found.matrices.push_back(folder);
    for (const fs::path& path : sorted) {
      if (path.filename().native().starts_with('.')) continue;
      if (!matrix_name(path).empty() || fs::is_directory(path, error)) add(path);
      const std::string name = lower_case(path.native());
      if (name.ends_with(".csv") || name.ends_with(".csv.gz")) found.may_be_other_tables.insert(path);
    }
  }

  std::set<fs::path> seen_;
};

}  // namespace

std::string matrix_name(const fs::path& file) {
  const std::string name = file.filename();
  for (const std::string_view extension : matrix_extensions()) {
    if (name.ends_with(extension)) return name.substr(0, name.size() - extension.size());
  }
  return {};
}

FoundFiles find_matrix_files(const std::vector<fs::path>& paths) {
  Search search;
  for (const fs::path& path : paths) {
    std::error_code error;
    if (!fs::exists(fs::symlink_status(split_choice(path).file, error)))
      throw system_call_error(path.native(), "open", error.value());
    search.add(path);
  }
  for (const fs::path& path : paths) search.found.may_be_other_tables.erase(path);
  return search.found;
}

std::optional<MatrixReader> open_right_hand_side(MatrixReader& a) {
  if (auto carried = a.take_right_hand_side()) return carried;
  const fs::path path = a.path();
  if (!fs::is_regular_file(path)) return {};
  const Index rows = a.header().rows;
  if (a.is_archive()) {
    try {
      return MatrixReader(path, {.role = MatrixRole::right_hand_side, .length = rows, .name = "b"});
    } catch (const MissingMember&) {  // NOLINT(bugprone-empty-catch): there may be one beside the archive
    }
  }
  const std::string name = matrix_name(path);
  const fs::path beside = name.empty() ? fs::path() : file_named(path.parent_path(), name + "_b");
  if (beside.empty()) return {};
  return MatrixReader(beside, {.role = MatrixRole::right_hand_side, .length = rows});
}

}  // namespace felsic::detail
