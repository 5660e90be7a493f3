#pragma once

#include <string>

#include "felsic/types.hpp"
#include "matrices/byte_source.hpp"

struct gzFile_s;

namespace felsic::detail {

/// The bytes of a file, unpacked if it is gzipped.
///
/// Gzip can pack endless blank lines or repeated entries into a few bytes, so a file that unpacks much
/// further than a real one does is refused.
class FileSource final : public ByteSource {
 public:
  explicit FileSource(std::string path);
  ~FileSource() override;

  /// An array of zeros packs as tightly as any bomb, but its size is known and fits in memory. So each of
  /// its values earns room for a generous line.
  void allow_array_value() { allowance_ += 128; }

 private:
  std::size_t fetch(std::span<char> room) override;
  void check_expansion() const;

  std::string path_;
  gzFile_s* file_;
  Index unpacked_ = 0;
  Index allowance_ = Index{64} << 20;
};

}  // namespace felsic::detail
