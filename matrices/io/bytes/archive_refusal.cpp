// Takes the place of archive_source.cpp and zip_archive.cpp in a build without libarchive.
#include "matrices/io/bytes/byte_source.hpp"
#include "matrices/io/bytes/zip_archive.hpp"
#include "matrices/io/file_error.hpp"

namespace felsic::detail {

// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is shared
std::unique_ptr<ByteSource> matrix_in_archive(std::unique_ptr<ByteSource> /*tar*/, const std::string& file,
                                              const std::string& /*suffix*/) {
  throw file_error(file,
                   "this is a tar archive, and Felsic was built without libarchive; unpack it with `tar -xf` "
                   "and give the file NAME/NAME.mtx");
}

void visit_zip_members(const std::string& /*path*/,
                       const std::function<void(const std::string&, ByteSource&)>& /*visit*/) {
  throw Error(ErrorCode::bad_file,
              "this is a zip archive, as .npz is, and Felsic was built without libarchive");
}

void append_zip(OutputFile& file, const std::vector<ZipMember>& /*members*/) {
  throw file_error(file.path(), "Felsic was built without libarchive, and cannot write .npz");
}

}  // namespace felsic::detail
