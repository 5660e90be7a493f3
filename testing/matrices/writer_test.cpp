#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <complex>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <limits>
#include <random>
#include <string>

#include "felsic/io.hpp"
#include "matrices/io/matrix_reader.hpp"
#include "matrices/io/matrix_writer.hpp"
#include "testing/matrices/file_checks.hpp"
#include "testing/matrices/scratch_folder.hpp"

namespace felsic::test {
namespace {

namespace fs = std::filesystem;
using detail::OutputFile;
using detail::Symmetry;

/// Finite numbers of random bits, after the edges of the range.
template <class T>
Matrix<T> awkward_values(Index rows, Index columns) {
  using Limits = std::numeric_limits<RealOf<T>>;
  Matrix<T> a(rows, columns);
  Index k = 0;
  for (const auto edge : {Limits::max(), Limits::lowest(), Limits::min(), Limits::denorm_min()})
    a[k++] = edge;
  a[k++] = -T{};
  std::mt19937_64 random(1);
  while (k < a.size()) {
    const std::array bits{random(), random()};
    std::memcpy(static_cast<void*>(&a[k]), bits.data(), sizeof(T));
    if (detail::has_finite_parts(a[k])) ++k;
  }
  return a;
}

template <class T>
bool same_bits(const Matrix<T>& a, const Matrix<T>& b) {
  const auto bytes = [](const Matrix<T>& matrix) {
    return std::string_view(reinterpret_cast<const char*>(matrix.data()), matrix.size() * sizeof(T));
  };
  return a.rows() == b.rows() && bytes(a) == bytes(b);
}

/// Besides Matrix Market, those that this build writes.
std::vector<std::string> written_formats() {
  std::vector<std::string> formats{".csv", ".tsv", ".npy"};
  if (FELSIC_READS_ARCHIVES) formats.emplace_back(".npz");
  if (FELSIC_READS_MATLAB) formats.emplace_back(".mat");
  return formats;
}

template <class T>
class RoundTrip : public ScratchFolder {};
using Scalars = ::testing::Types<float, double, std::complex<float>, std::complex<double>>;
TYPED_TEST_SUITE(RoundTrip, Scalars, );

TYPED_TEST(RoundTrip, KeepsEveryBit) {
  using T = TypeParam;
  const auto a = awkward_values<T>(301, 97);
  detail::Triplets<T> listed{.rows = a.rows(), .columns = a.columns()};
  for (int j = 0; j < a.columns(); ++j) {
    for (int i = 0; i < a.rows(); ++i) listed.entries.push_back({i, j, a(i, j)});
  }
  for (const char* name : {"A.mtx", "A.mtx.gz"}) {
    write<T>(name, a);
    EXPECT_TRUE(same_bits(read_dense<T>(name), a)) << name;
    OutputFile file(name);
    write_coordinate(file, listed);
    EXPECT_TRUE(same_bits(read_dense<T>(name), a)) << name;
  }
  EXPECT_EQ(this->shell("gzip -dc A.mtx.gz | cmp -s - A.mtx"), 0);
}

TYPED_TEST(RoundTrip, KeepsEveryBitInEveryFormat) {
  using T = TypeParam;
  const auto a = awkward_values<T>(61, 37);
  write<T>("A.mtx", a);
  const Csr<T> sparse = read_sparse<T>("A.mtx");
  for (const std::string& format : written_formats()) {
    for (const std::string& name : {"A" + format, "A" + format + ".gz"}) {
      write<T>(name, a);
      EXPECT_TRUE(same_bits(read_dense<T>(name), a)) << name;
      write(name, sparse);
      EXPECT_EQ(rows_of<T>(read_dense<T>(name)), rows_of<T>(a)) << name;
    }
  }
}

class Writer : public ScratchFolder {
 protected:
  Matrix<double> a_ = Matrix<double>::from_rows({{0.1, -2}, {-2, 1e300}});
  std::string text_ = "%%MatrixMarket matrix array real general\n2 2\n0.1\n-2\n-2\n1e+300\n";
};

TEST_F(Writer, WritesAViewByColumnsInTheFewestDigits) {
  write<double>("A", a_);
  EXPECT_EQ(load("A"), text_);
  write<double>("A", a_.block(1, 0, 1, 2));
  EXPECT_EQ(load("A"), "%%MatrixMarket matrix array real general\n1 2\n-2\n1e+300\n");
}

TEST_F(Writer, WhatTheFirstReleaseWroteUnderAnyNameStillReads) {
  for (const char* name : {"x.csv", "x.npy", "x.npz", "x.mat", "x.rua", "x.xlsx", "x:b"})
    EXPECT_TRUE(same_bits(read_dense<double>(save(name, text_)), a_)) << name;
}

TEST_F(Writer, NoFormatTakesASparseMatrixWithANaN) {
  const Csr<double> a(2, 3, Vector<int>{0, 1, 1}, Vector<int>{2},
                      Vector<double>{std::numeric_limits<double>::quiet_NaN()});
  std::vector<std::string> formats = written_formats();
  formats.emplace_back(".mtx");
  for (const std::string& format : formats)
    expect_refusal([&] { write("A" + format, a); }, "A" + format + ": cannot write entry (1, 3)",
                   ErrorCode::invalid_argument);
  EXPECT_EQ(listing(), Names{});
}

TEST_F(Writer, WritesOneTriangleOfASymmetry) {
  OutputFile full("full");
  detail::write_array<double>(full, a_, Symmetry::symmetric, {.comments = " a note"});
  EXPECT_EQ(load("full"), "%%MatrixMarket matrix array real symmetric\n% a note\n2 2\n0.1\n-2\n1e+300\n");
  OutputFile listed("listed");
  const auto skew = Matrix<double>::from_rows({{0, -3}, {3, 0}});
  write_coordinate(listed, detail::to_triplets<double>(skew, Symmetry::skew_symmetric));
  EXPECT_EQ(load("listed"), "%%MatrixMarket matrix coordinate real skew-symmetric\n2 2 1\n2 1 3\n");
}

TEST_F(Writer, EveryFormatGetsBothTrianglesAndRefusesWhatIsNotFinite) {
  using Complex = std::complex<double>;
  const auto hermitian = Matrix<Complex>::from_rows({{1, {2, -3}}, {{2, 3}, 4}});
  a_(1, 0) = std::numeric_limits<double>::infinity();
  for (const std::string& format : written_formats()) {
    OutputFile file("A" + format);
    write_coordinate(file, detail::to_triplets<Complex>(hermitian, Symmetry::hermitian));
    expect_refusal([&] { write<double>(file.path(), a_); }, file.path() + ": cannot write entry (2, 1)",
                   ErrorCode::invalid_argument);
    EXPECT_EQ(rows_of<Complex>(read_dense<Complex>(file.path())), rows_of<Complex>(hermitian)) << format;
  }
}

TEST_F(Writer, ATableHasNoSecondReadingAndNoFormula) {
  OutputFile file("A.csv");
  const auto a = Matrix<double>::from_rows({{1, 1, 2}, {2, 2, 4}, {3, 3, 8}});
  detail::write_array<double>(file, a, Symmetry::general, {.comments = "=1, =2;@x\n"});
  EXPECT_EQ(load("A.csv"), "# =1, '=2;'@x\n# type: matrix\n1.0,1.0,2.0\n2.0,2.0,4.0\n3.0,3.0,8.0\n");
  EXPECT_EQ(rows_of<double>(read_dense<double>("A.csv")), rows_of<double>(a));
  expect_refusal([] { write<double>("B.csv", Matrix<double>(0, 3)); }, "B.csv: a table cannot hold a 0 x 3",
                 ErrorCode::invalid_argument);
}

TEST_F(Writer, AFailureLeavesTheOlderFileAndNothingElse) {
  auto a = awkward_values<double>(200, 200);  // several blocks are written before the last entry
  a(199, 199) = std::numeric_limits<double>::quiet_NaN();
  save("old", "older");
  for (const std::string name : {"old", "new"}) {
    expect_refusal([&] { write<double>(name, a); },
                   name + ": cannot write entry (200, 200), which is not finite",
                   ErrorCode::invalid_argument);
  }
  EXPECT_EQ(load("old"), "older");
  EXPECT_EQ(listing(), Names{"old"});
}

TEST_F(Writer, BeingKilledLeavesTheOlderFile) {
  save("A", "older");
  const pid_t child = fork();
  if (child == 0) {
    OutputFile file("A");
    file.append(std::string(1'000'000, 'x'));
    std::raise(SIGKILL);
  }
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(WTERMSIG(status), SIGKILL);
  EXPECT_EQ(load("A"), "older");
  const int nameless = open(".", O_WRONLY | O_TMPFILE, 0600);  // NFS has no such files
  EXPECT_EQ(listing().size(), nameless >= 0 ? 1U : 2U);
  if (nameless >= 0) close(nameless);
}

TEST_F(Writer, NothingAppearsBeforeTheCommit) {
  OutputFile file("A");
  file.append(std::string(100'000, 'x'));
  EXPECT_FALSE(fs::exists("A"));
  file.commit();
  EXPECT_EQ(fs::file_size("A"), 100'000U);
  EXPECT_EQ(listing(), Names{"A"});
}

TEST_F(Writer, ReplacingKeepsLinksAndPermissions) {
  const auto permissions = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  fs::create_directory("folder");
  fs::permissions(save("folder/A", "older"), permissions);
  fs::create_symlink("A", "folder/link");
  write<double>("folder/link", a_);
  EXPECT_TRUE(fs::is_symlink("folder/link"));
  EXPECT_EQ(load("folder/A"), text_);
  EXPECT_EQ(fs::status("folder/A").permissions(), permissions);
}

TEST_F(Writer, RefusesPathsThatCannotNameAFile) {
  fs::create_symlink("loop", "loop");
  expect_refusal([&] { write<double>("", a_); }, "the name of the output file is empty");
  expect_refusal([&] { write<double>("absent/A", a_); }, "absent/A: cannot write: No such file");
  expect_refusal([&] { write<double>(".", a_); }, ".: cannot write: Is a directory");
  expect_refusal([&] { write<double>("loop", a_); }, "loop: cannot write: Too many levels");
  expect_refusal([&] { write<double>("A.tar.gz", a_); }, "A.tar.gz: Felsic does not write .tar files");
  expect_refusal([&] { write<double>("A.XLSX", a_); }, "A.XLSX: Felsic does not write .xlsx files");
  for (const std::string type : {".rb", ".rua", ".cza", ".iua", ".psa"})
    expect_refusal([&] { write<double>("A" + type, a_); }, "A" + type + ": Felsic does not write");
  EXPECT_EQ(listing(), Names{"loop"});
}

}  // namespace
}  // namespace felsic::test
