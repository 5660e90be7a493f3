#include "matrices/io/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <tuple>
#include <utility>

#include "matrices/io/file_error.hpp"
#include "matrices/io/words.hpp"

namespace felsic::detail {

namespace fs = std::filesystem;

namespace {

constexpr const char* own_descriptors = "/proc/self/fd";

}  // namespace

OutputFile::OutputFile(const fs::path& path) : path_(path), target_(path) {
  if (path_.empty()) throw Error(ErrorCode::bad_file, "the name of the output file is empty");
  const bool is_gzipped = lower_case(path_).ends_with(".gz");
  try {
    follow_links();
    open_descriptor();
    // zlib closes the descriptor it is given, and ours must outlive it for fsync.
    const int copy = fcntl(descriptor_, F_DUPFD_CLOEXEC, 0);
    check(copy >= 0);
    // Compression level 1: on digits, the default is several times slower and saves only a tenth more. The
    // mode T writes uncompressed.
    stream_ = gzdopen(copy, is_gzipped ? "wb1" : "wbT");
    if (stream_ == nullptr) close(copy);
    check(stream_ != nullptr);
  } catch (...) {
    discard();
    throw;
  }
}

// Renaming onto a link would replace the link, and not the file that it names.
void OutputFile::follow_links() {
  constexpr int max_links = 40;
  std::error_code ignored;  // opening the file will report it
  for (int links = 0; fs::is_symlink(target_, ignored); ++links) {
    if (links == max_links) throw system_call_error(path_, "write", ELOOP);
    // /dev/stdout leads here. Only the descriptor itself knows the shell's offset and append mode.
    if (fs::equivalent(target_.parent_path(), own_descriptors, ignored)) {
      borrowed_descriptor_ = std::stoi(target_.filename());
      return;
    }
    target_ = target_.parent_path() / fs::read_symlink(target_, ignored);
  }
}

void OutputFile::open_descriptor() {
  struct stat old{};
  if (borrowed_descriptor_) {
    descriptor_ = fcntl(*borrowed_descriptor_, F_DUPFD_CLOEXEC, 0);
  } else if (stat(target_.c_str(), &old) != 0) {
    check(errno == ENOENT);
    create_unfinished(0666);
  } else if (!S_ISREG(old.st_mode)) {
    descriptor_ = open(target_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    check(access(target_.c_str(), W_OK) == 0);
    create_unfinished(0600);
    // The old file's group, permissions and owner are kept, as far as the user's rights and the file system
    // allow.
    std::ignore = fchown(descriptor_, static_cast<uid_t>(-1), old.st_gid);
    std::ignore = fchmod(descriptor_, old.st_mode & 0777);
    std::ignore = fchown(descriptor_, old.st_uid, static_cast<gid_t>(-1));
  }
  check(descriptor_ >= 0);
}

// mkstemp would not apply the umask, and the umask cannot be read safely while other threads run.
void OutputFile::create_unfinished(unsigned permissions) {
  if (access(own_descriptors, X_OK) == 0) {  // `commit` can name the file only through there
    descriptor_ = open((target_.parent_path() / ".").c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, permissions);
  }
  nameless_ = descriptor_ >= 0;
  if (nameless_) return;
  take_hidden_name([&](const char* name) {
    return descriptor_ = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
  });
}

void OutputFile::take_hidden_name(const std::function<int(const char*)>& make) {
  for (int attempt = 0; hidden_.empty(); ++attempt) {
    fs::path name = target_.parent_path() / fmt::format(".felsic-{}-{}.part", getpid(), attempt);
    const bool made = make(name.c_str()) >= 0;
    check(made || errno == EEXIST);
    if (made) hidden_ = std::move(name);
  }
}

void OutputFile::append(std::string_view text) {
  check(gzfwrite(text.data(), 1, text.size(), stream_) == text.size());
}

void OutputFile::commit() {
  check(gzclose(std::exchange(stream_, nullptr)) == Z_OK);
  if (!nameless_ && hidden_.empty()) return;
  check(fsync(descriptor_) == 0);
  if (nameless_) {  // a link cannot replace a file, as a rename does
    const std::string handle = fmt::format("{}/{}", own_descriptors, descriptor_);
    take_hidden_name([&](const char* name) {
      return linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW);
    });
  }
  check(rename(hidden_.c_str(), target_.c_str()) == 0);
  hidden_.clear();
}

void OutputFile::discard() noexcept {
  if (stream_ != nullptr) gzclose(stream_);
  if (descriptor_ >= 0) close(descriptor_);
  if (!hidden_.empty()) unlink(hidden_.c_str());
}

void OutputFile::check(bool succeeded) const {
  if (!succeeded) throw system_call_error(path_, "write");
}

}  // namespace felsic::detail
