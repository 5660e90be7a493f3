#include "matrices/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <tuple>
#include <utility>

#include "matrices/file_error.hpp"

namespace felsic::detail {

namespace fs = std::filesystem;

OutputFile::OutputFile(const fs::path& path) : path_(path), target_(path) {
  if (path_.empty()) throw Error(ErrorCode::bad_file, "the name of the output file is empty");
  if (path_.ends_with(".tar.gz"))
    throw file_error(path_, "Felsic does not write archives; use .mtx or .mtx.gz");
  try {
    follow_links();
    open_descriptor();
    // zlib closes the descriptor it is given, and ours must outlive it for fsync.
    const int copy = fcntl(descriptor_, F_DUPFD_CLOEXEC, 0);
    check(copy >= 0);
    // On digits, the default level is several times slower than level 1 and gains a tenth. T is plain text.
    stream_ = gzdopen(copy, path_.ends_with(".gz") ? "wb1" : "wbT");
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
    if (fs::equivalent(target_.parent_path(), "/proc/self/fd", ignored)) {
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
    create_hidden(0666);
  } else if (!S_ISREG(old.st_mode)) {
    descriptor_ = open(target_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    check(access(target_.c_str(), W_OK) == 0);
    create_hidden(0600);
    // Each is kept as far as the user's rights and the file system allow.
    std::ignore = fchown(descriptor_, static_cast<uid_t>(-1), old.st_gid);
    std::ignore = fchmod(descriptor_, old.st_mode & 0777);
    std::ignore = fchown(descriptor_, old.st_uid, static_cast<gid_t>(-1));
  }
  check(descriptor_ >= 0);
}

// mkstemp would not apply the umask, and the umask cannot be read safely while other threads run.
void OutputFile::create_hidden(unsigned permissions) {
  for (int attempt = 0; descriptor_ < 0; ++attempt) {
    fs::path name = target_.parent_path() / fmt::format(".felsic-{}-{}.part", getpid(), attempt);
    descriptor_ = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
    check(descriptor_ >= 0 || errno == EEXIST);
    if (descriptor_ >= 0) hidden_ = std::move(name);
  }
}

void OutputFile::append(std::string_view text) {
  check(gzfwrite(text.data(), 1, text.size(), stream_) == text.size());
}

void OutputFile::commit() {
  check(gzclose(std::exchange(stream_, nullptr)) == Z_OK);
  if (hidden_.empty()) return;
  check(fsync(descriptor_) == 0);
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
