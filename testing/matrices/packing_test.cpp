// Gzip, tar and UTF-16, made by the system's own gzip and tar as a user's files would be.
#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "felsic/io.hpp"
#include "testing/matrices/file_checks.hpp"
#include "testing/matrices/scratch_folder.hpp"

namespace felsic::test {
namespace {

const std::string array_banner = "%%MatrixMarket matrix array real general\n";
const std::string sample_text = array_banner + "2 1\n1.5\n-2\n";
const Rows<double> sample{{1.5}, {-2}};

class PackedFiles : public ScratchFolder {
 protected:
  static Rows<double> read(const std::string& name) { return rows_of<double>(read_dense<double>(name)); }

  static std::string gzipped(const std::string& bytes) {
    EXPECT_EQ(shell("gzip -f " + save("packed", bytes)), 0);
    return load("packed.gz");
  }

  /// As the SuiteSparse collection lays it out, with the right-hand side first.
  static void make_archives() {
    std::filesystem::create_directory("beam");
    save("beam/beam_b.mtx", array_banner + "1 1\n7\n");
    save("beam/beam.mtx", sample_text);
    ASSERT_EQ(shell("tar -czf beam.tar.gz beam/beam_b.mtx beam/beam.mtx"), 0);
    ASSERT_EQ(shell("tar -cf beam.tar beam && tar -czf other.tar.gz beam/beam_b.mtx"), 0);
  }
};

TEST_F(PackedFiles, GzipIsKnownByContentAndNotByName) {
  EXPECT_EQ(read(save("A.mtx.gz", gzipped(sample_text))), sample);
  EXPECT_EQ(read(save("A.mtx", gzipped(sample_text))), sample);
  EXPECT_EQ(read(save("plain.gz", sample_text)), sample);
  EXPECT_EQ(read(save("joined.gz", gzipped(sample_text.substr(0, 46)) + gzipped(sample_text.substr(46)))),
            sample);
}

TEST_F(PackedFiles, BrokenGzipIsRefused) {
  std::string bytes = gzipped(sample_text);
  expect_refusal([&] { read(save("A", bytes.substr(0, bytes.size() - 4))); },
                 "A: the gzip data is cut short");
  bytes[bytes.size() - 8] ^= 1;  // the checksum
  expect_refusal([&] { read(save("A", bytes)); }, "A: the gzip data is damaged");
  expect_refusal([&] { read(save("A", gzipped(array_banner + "1 1\nx\n"))); }, "A:3: \"x\" is not a number");
}

TEST_F(PackedFiles, OnlyTheValuesOfAnArrayMayUnpackWithoutLimit) {
  std::string zeros;
  for (int k = 0; k < 10'000; ++k) zeros += "0." + std::string(97, '0') + '\n';
  const std::string megabyte = gzipped(zeros);
  std::string values;
  for (int k = 0; k < 400; ++k) values += megabyte;
  EXPECT_EQ(read_dense<double>(save("A", gzipped(array_banner + "2000 2000\n") + values)).size(), 4'000'000);

  const std::string blanks = gzipped(std::string(1'000'000, ' ') + '\n');
  std::string endless = gzipped(array_banner);
  for (int k = 0; k < 200; ++k) endless += blanks;
  expect_refusal([&] { read(save("A", endless)); },
                 "A: the gzip data unpacks to more than 200 times its size");
}

TEST_F(PackedFiles, Utf16InBothByteOrders) {
  std::string little = "\xff\xfe";
  std::string big = "\xfe\xff";
  for (const char c : sample_text) {
    little += {c, '\0'};
    big += {'\0', c};
  }
  EXPECT_EQ(read(save("A", little)), sample);
  EXPECT_EQ(read(save("A", big)), sample);
  expect_refusal([&] { read(save("A", little + ' ')); }, "A: the UTF-16 text ends in the middle");
  expect_refusal([&] { read(save("A", big + "\xdc\x01\xdc\x01")); }, "A: the UTF-16 text is damaged");
}

#if FELSIC_READS_ARCHIVES

TEST_F(PackedFiles, AnArchiveGivesTheMatrixNamedAfterItsFolder) {
  make_archives();
  EXPECT_EQ(read("beam.tar.gz"), sample);
  EXPECT_EQ(read("beam.tar"), sample);
  expect_refusal([] { read("other.tar.gz"); },
                 "other.tar.gz: the archive holds no matrix named NAME/NAME.mtx");
}

TEST_F(PackedFiles, BrokenArchivesAreRefused) {
  make_archives();
  std::string bytes = load("beam.tar.gz");
  bytes[bytes.size() - 8] ^= 1;
  expect_refusal([&] { read(save("A", bytes)); }, "A: the gzip data is damaged");
  bytes = load("beam.tar");
  bytes.resize(bytes.find("1.5"));
  expect_refusal([&] { read(save("A", bytes)); }, "A: the tar archive is damaged or cut short");
}

#else

TEST_F(PackedFiles, WithoutLibarchiveAnArchiveIsExplained) {
  make_archives();
  expect_refusal([] { read("beam.tar.gz"); }, "beam.tar.gz: this is a tar archive, and Felsic was built");
}

#endif

}  // namespace
}  // namespace felsic::test
