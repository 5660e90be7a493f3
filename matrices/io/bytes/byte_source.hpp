// A file reaches its reader through up to three layers: gzip, tar and UTF-16. Each is recognized by its
// first bytes and nothing is read twice, so names do not matter and pipes work.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "felsic/error.hpp"

namespace felsic::detail {

class ByteSource {
 public:
  ByteSource() = default;
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  virtual ~ByteSource() = default;

  /// Returns how many bytes it stored: 0 only at the end. `room` must hold at least one UTF-8 character.
  std::size_t read(std::span<char> room) {
    if (peeked_.empty()) return fetch(room);
    const std::size_t count = peeked_.copy(room.data(), room.size());
    peeked_.erase(0, count);
    return count;
  }

  /// Fills all of `room`, or returns false if the bytes end before that.
  bool fill(std::span<char> room) {
    for (std::size_t count = 1; !room.empty() && count > 0; room = room.subspan(count)) count = read(room);
    return room.empty();
  }

  /// The next `count` bytes, or all that are left. They are not consumed.
  std::string_view peek(std::size_t count) {
    while (peeked_.size() < count) {
      std::string more(block_bytes, '\0');
      more.resize(fetch(more));
      if (more.empty()) break;
      peeked_ += more;
    }
    return std::string_view(peeked_).substr(0, count);
  }

  /// Whether the next bytes have `mark` at `offset`.
  bool has_mark(std::string_view mark, std::size_t offset = 0) {
    const std::string_view start = peek(offset + mark.size());
    return start.size() > offset && start.substr(offset) == mark;
  }

  void skip_mark(std::string_view mark) {
    if (has_mark(mark)) peeked_.erase(0, mark.size());
  }

  static constexpr std::size_t block_bytes = std::size_t{64} << 10;

 private:
  virtual std::size_t fetch(std::span<char> room) = 0;

  std::string peeked_;
};

/// The archive is sound, but lacks the member that was asked for.
struct MissingMember : Error {
  explicit MissingMember(const Error& error) : Error(error) {}
};

/// The member NAME/NAME.mtx or .rb of a tar archive, with `suffix` after the second NAME. `file` is for
/// messages.
std::unique_ptr<ByteSource> matrix_in_archive(std::unique_ptr<ByteSource> tar, const std::string& file,
                                              const std::string& suffix);

/// UTF-8, from UTF-16 that begins with a byte order mark.
std::unique_ptr<ByteSource> decode_utf16(std::unique_ptr<ByteSource> utf16, const std::string& file);

}  // namespace felsic::detail
