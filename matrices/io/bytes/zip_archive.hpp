// Zip archives, by libarchive. A build without it refuses them.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "matrices/io/bytes/byte_source.hpp"
#include "matrices/io/output_file.hpp"

namespace felsic::detail {

/// Hands over each member's name and bytes. The checksum of a member is tested when it is read to its end.
void visit_zip_members(const std::string& path,
                       const std::function<void(const std::string&, ByteSource&)>& visit);

struct ZipMember {
  std::string name;
  std::string head;
  /// The pieces that follow the head.
  std::vector<std::string_view> data;
};

/// Appends an archive without compression, which would save little on the bits of floating-point numbers.
void append_zip(OutputFile& file, const std::vector<ZipMember>& members);

}  // namespace felsic::detail
