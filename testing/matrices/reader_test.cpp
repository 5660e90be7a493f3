#include <fmt/format.h>
#include <gtest/gtest.h>

#include <complex>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "felsic/io.hpp"
#include "matrices/io/matrix_reader.hpp"
#include "matrices/summary.hpp"
#include "testing/matrices/file_checks.hpp"
#include "testing/matrices/scratch_folder.hpp"

namespace felsic::test {
namespace {

using Complex = std::complex<double>;
using detail::MatrixReader;
using detail::Symmetry;
using namespace std::string_literals;

const std::string banner = "%%MatrixMarket matrix ";
const std::string coordinate = banner + "coordinate real general\n";
const std::string array = banner + "array real general\n";

class Reader : public ScratchFolder {
 protected:
  template <class T = double>
  static Rows<T> read(const std::string& text) {
    return rows_of<T>(read_dense<T>(save("A", text)));
  }

  /// Each case is a file, and how its message begins.
  template <class T = double>
  static void expect_refusals(std::initializer_list<std::pair<std::string, const char*>> cases) {
    for (const auto& refused : cases) expect_refusal([&] { read<T>(refused.first); }, refused.second);
  }

  static detail::MatrixSummary summary_of(const std::string& text) {
    MatrixReader reader(save("A", text));
    return summarize(reader);
  }
};

TEST_F(Reader, RealFieldsInEveryFormatAndSymmetry) {
  const Rows<double> general{{1, 0, 3}, {-2, 4, 0}};
  const Rows<double> symmetric{{1, 2, 3}, {2, 4, 0}, {3, 0, 6}};
  const Rows<double> skew{{0, -2, -3}, {2, 0, -5}, {3, 5, 0}};
  for (const char* field : {"real", "integer", "double", "float", "unsigned-integer"}) {
    SCOPED_TRACE(field);
    const std::string listed = banner + "coordinate " + field;
    const std::string full = banner + "array " + field;
    EXPECT_EQ(read(listed + " general\n2 3 4\n1 3 3\n2 1 -2\n1 1 1\n2 2 4\n"), general);
    EXPECT_EQ(read(full + " general\n2 3\n1\n-2\n0\n4\n3\n0\n"), general);
    for (const char* symmetry : {" symmetric", " hermitian"}) {
      EXPECT_EQ(read(listed + symmetry + "\n3 3 5\n1 1 1\n2 1 2\n3 1 3\n2 2 4\n3 3 6\n"), symmetric);
      EXPECT_EQ(read(full + symmetry + "\n3 3\n1\n2\n3\n4\n0\n6\n"), symmetric);
    }
    EXPECT_EQ(read(listed + " skew-symmetric\n3 3 3\n2 1 2\n3 1 3\n3 2 5\n"), skew);
    EXPECT_EQ(read(full + " skew-symmetric\n3 3\n2\n3\n5\n"), skew);
  }
}

TEST_F(Reader, ComplexInEveryFormatAndSymmetry) {
  struct Case {
    const char* symmetry;
    const char* listed;
    const char* full;
    Rows<Complex> matrix;
  };
  for (const auto& [symmetry, listed, full, matrix] : {
           Case{"general", "2\n2 1 2 3\n1 2 4 5", "0 0\n2 3\n4 5\n0 0", {{0, {4, 5}}, {{2, 3}, 0}}},
           Case{"symmetric", "2\n1 1 1 7\n2 1 2 3", "1 7\n2 3\n0 0", {{{1, 7}, {2, 3}}, {{2, 3}, 0}}},
           Case{"hermitian", "2\n1 1 1 0\n1 2 2 -3", "1 0\n2 3\n0 0", {{1, {2, -3}}, {{2, 3}, 0}}},
           Case{"skew-symmetric", "1\n1 2 -2 -3", "2 3", {{0, {-2, -3}}, {{2, 3}, 0}}},
       }) {
    EXPECT_EQ(read<Complex>(banner + "coordinate complex " + symmetry + "\n2 2 " + listed), matrix);
    EXPECT_EQ(read<Complex>(banner + "array complex " + symmetry + "\n2 2\n" + full), matrix);
  }
  EXPECT_EQ(read<Complex>(array + "1 1\n2.5\n"), (Rows<Complex>{{2.5}}));
}

TEST_F(Reader, PatternsVectorsAndEmptyMatrices) {
  EXPECT_EQ(read(banner + "coordinate pattern general\n2 2 1\n2 1\n"), (Rows<double>{{0, 0}, {1, 0}}));
  EXPECT_EQ(read(banner + "coordinate pattern symmetric\n2 2 1\n2 1\n"), (Rows<double>{{0, 1}, {1, 0}}));
  EXPECT_EQ(read("%%MatrixMarket vector array real general\n2\n5\n6\n"), (Rows<double>{{5}, {6}}));
  EXPECT_EQ(read("%%MatrixMarket vector coordinate real general\n2 1\n2 6\n"), (Rows<double>{{0}, {6}}));
  EXPECT_EQ(read(coordinate + "1 2 0\n"), (Rows<double>{{0, 0}}));
  EXPECT_EQ(read(array + "0 0\n"), Rows<double>{});
}

TEST_F(Reader, RepeatedEntriesAddUpAndTrianglesMayBeMixed) {
  EXPECT_EQ(read(coordinate + "1 2 3\n1 1 1.5\n1 2 0\n1 1 2\n"), (Rows<double>{{3.5, 0}}));
  EXPECT_EQ(read(banner + "coordinate real symmetric\n3 3 3\n2 1 4\n2 3 5\n2 1 1\n"),
            (Rows<double>{{0, 5, 0}, {5, 0, 5}, {0, 5, 0}}));
}

TEST_F(Reader, MirrorsAnArrayOfSeveralTiles) {
  constexpr int n = 150;
  std::string text = banner + "array real skew-symmetric\n150 150\n";
  Rows<double> expected(n, std::vector<double>(n));
  for (int j = 0; j < n; ++j) {
    for (int i = j + 1; i < n; ++i) {
      text += std::to_string(i + n * j) + '\n';
      expected[i][j] = i + n * j;
      expected[j][i] = -expected[i][j];
    }
  }
  EXPECT_TRUE(read(text) == expected);
}

TEST_F(Reader, LayoutsThatPeopleSave) {
  const std::string data = "2 1 2\n1 1 1.5\n2 1 -2\n";
  const std::vector<std::string> layouts{
      banner + "coordinate real general\r\n2 1 2\r\n1 1 1.5\r\n2 1 -2\r\n",
      banner + "coordinate real general\r2 1 2\r1 1 1.5\r2 1 -2\r",
      "\xef\xbb\xbf" + coordinate + data,
      "%%MATRIXMARKET Matrix COORDINATE Real General\n" + data,
      "%matrixmarket matrix coordinate real general\n" + data,
      "\n%% MatrixMarket matrix coordinate real general\n" + data,
      coordinate + "%\n\n# a note\n\t2  1\t2 \n\n 1 1 1.5 % first\n% between\n2 1 -2\n\n% after\n",
      coordinate + "2 1 2\n1 1 1.5\n2 1 -2",
      coordinate + "2.0e+00 1.0e+00 2.0e+00\n1.0e+00 +1 1.5\n2.0e+00 1.0e+00 -2\n",
      coordinate + "%" + std::string(600'000, 'x') + "\n" + data,
  };
  for (const std::string& text : layouts) {
    EXPECT_EQ(read(text), (Rows<double>{{1.5}, {-2}})) << text.substr(0, 200);
  }
}

TEST_F(Reader, SpellingsOfNumbers) {
  EXPECT_EQ(read(array + "1 9\n+1.5\n.5\n5.\n1.25D+02\n-2d-1\n1.5-100\n1E3\n4e-320\n1e-999\n"),
            (Rows<double>{{1.5, 0.5, 5, 125, -0.2, 1.5e-100, 1000, 4e-320, 0}}));
  // Just above a tie of two floats, but rounding to double first would make it one.
  EXPECT_EQ(read<float>(array + "1 1\n1.0000000596046447753906251\n"), Rows<float>{{1 + 0x1p-23F}});
}

TEST_F(Reader, CountsLinesWhereverABlockOfTheFileEnds) {
  constexpr int count = 100'000;
  std::string values;
  for (int k = 0; k < count; ++k) values += "1\r\n";
  for (const char* shift : {"", " ", "  "}) {
    expect_refusals(
        {{fmt::format("{}{}100001 1\n{}x\r\n", array, shift, values), "A:100003: \"x\" is not a number"}});
  }
}

TEST_F(Reader, WrongHeadersThatHaveOneReading) {
  for (const std::string& text : {
           banner + "coordinate general\n2 1 2\n% first\n1 1 1.5 % one\n2 1 -2\n",
           banner + "coordinate real\n2 1 2\n1 1 1.5\n2 1 -2\n",
           banner + "array\n2 1\n1.5\n-2\n",
           array + "2\n1.5\n-2\n",
           array + "2 1 2\n1.5\n-2\n",
           "%%MatrixMarket vector array real general\n2 1\n1.5\n-2\n"s,
           "%%MatrixMarket vector coordinate general\n2 2\n1 1.5\n2 -2\n"s,
       }) {
    EXPECT_EQ(read(text), (Rows<double>{{1.5}, {-2}})) << text;
  }
  EXPECT_EQ(read(banner + "coordinate symmetric\n2 2 1\n2 1\n"), (Rows<double>{{0, 1}, {1, 0}}));
  EXPECT_EQ(read(banner + "coordinate real\n2 2 2\n2 1 3\n1 2 4\n"), (Rows<double>{{0, 4}, {3, 0}}));
  EXPECT_EQ(read<Complex>(banner + "coordinate hermitian\n2 2 1\n2 1 3 4\n"),
            (Rows<Complex>{{0, {3, -4}}, {{3, 4}, 0}}));
  expect_refusals({{banner + "coordinate general\n2 2 2\n1 1\n2 2 5\n", "A:4: extra \"5\""},
                   {array + "2\n1\n2\n3\n4\n", "A:5: the file goes on after the 2 entries"}});
}

TEST_F(Reader, RefusesBadHeaders) {
  expect_refusals({
      {"", "A:1: the file is empty"},
      {"2 2 1\n1 1 5\n", "A:1: no %%MatrixMarket banner, and the table may be a list"},
      {"\x01\0\x02"s, "A:1: the file is binary"},
      {"version https://git-lfs.example\n", "A:1: the file is a Git LFS pointer"},
      {"\x80\x04\x95", "A:1: the file is a pickle"},
      {"%%MatrixMarket graph array real general\n", "A:1: the banner has \"graph\" in place of the object"},
      {banner + "coordinate rational general\n", "A:1: the banner has \"rational\" in place of the field"},
      {banner + "coordinate real\n2 2 1\n2 1 5\n", "A:1: the banner lacks the symmetry, and one triangle"},
      {banner + "array real general sorted\n", "A:1: the banner has an extra word, \"sorted\""},
      {banner + "array pattern general\n", "A:1: an array cannot be a pattern"},
      {banner + "coordinate pattern skew-symmetric\n1 1 0\n", "A:1: a pattern has no signs"},
      {banner + "array complex general\n1 1\n1 2\n", "A:1: the matrix is complex"},
      {array + "% only a comment\n", "A:2: the file ends before the size line"},
      {coordinate + "2 2\n", "A:2: the number of entries is missing"},
      {array + "2 2 3\n", "A:2: the size line has 3 entries, but this array has 4"},
      {array + "2 2 4 1\n", "A:2: the size line has an extra \"1\""},
      {array + "-2 2\n", "A:2: the number of rows is negative"},
      {array + "2 2.5\n", "A:2: the number of columns must be a whole number"},
      {array + "2147483648 1\n", "A:2: the number of rows is 2147483648, and the limit is 2147483647"},
      {array + "99999999999999999999 1\n", "A:2: the number of rows is far too large"},
      {coordinate + "1 1 4294967297\n1 1 1\n", "A:2: the number of entries is 4294967297, and the limit"},
      {banner + "array real symmetric\n2 3\n", "A:2: a symmetric matrix must be square, not 2 x 3"},
  });
}

TEST_F(Reader, RefusesBadEntries) {
  const std::string one = coordinate + "2 3 1\n";
  const std::string symmetric = banner + "coordinate real symmetric\n";
  expect_refusals({
      {one + "0 1 5\n", "A:3: the row is 0, but indices start at 1"},
      {one + "3 1 5\n", "A:3: the row is 3, but the matrix has only 2"},
      {one + "1 4 5\n", "A:3: the column is 4, but the matrix has only 3"},
      {one + "1 2.5\n", "A:3: the column must be a whole number"},
      {one + "1 1\n5\n", "A:3: the value is missing"},
      {one + "1 1 5 0\n", "A:3: extra \"0\" after the entry of a matrix that the banner calls real"},
      {one + "1 1 2,5\n", "A:3: \"2,5\" is not a number; write decimals with a point"},
      {one + "1 1 1.5e\n", "A:3: \"1.5e\" is not a number"},
      {one + "1 1 +-1\n", "A:3: \"+-1\" is not a number"},
      {one + "1 1 NaN\n", "A:3: the value \"NaN\" is not finite"},
      {one + "1 1 -inf\n", "A:3: the value \"-inf\" is not finite"},
      {one + "1 1 1e309\n", "A:3: the value \"1e309\" overflows double precision"},
      {one + "1 1 5\n2 2 6\n", "A:4: the file goes on after the 1 entries"},
      {coordinate + "2 2 3\n1 1 5\n", "A:3: the file ends after 1 of 3 entries"},
      {coordinate + "1 1 2\n1 1 1e308\n1 1 1e308\n", "A: the sum of the entries at (1, 1) overflows"},
      {array + "2 1\n1\n", "A:3: the file ends after 1 of 2 entries"},
      {array + "1 1\n1\n2\n", "A:4: the file goes on after the 1 entries"},
      {array + "2 2\n1 2\n3 4\n", "A:3: extra \"2\": a real array has one value on each line"},
      {symmetric + "2 2 2\n2 1 5\n1 2 5\n", "A:4: (1, 2) and (2, 1) are both stored"},
      {symmetric + "3 3 3\n1 2 5\n3 1 5\n1 3 5\n", "A:5: (1, 3) and (3, 1) are both stored"},
      {banner + "coordinate real skew-symmetric\n1 1 1\n1 1 5\n", "A:3: the diagonal of a skew-symmetric"},
  });
  expect_refusals<float>({{one + "1 1 1e39\n", "A:3: the value \"1e39\" overflows single precision"}});
  expect_refusals<Complex>({
      {banner + "array complex general\n1 1\n5\n", "A:3: the imaginary part is missing"},
      {banner + "array complex hermitian\n1 1\n5 1\n",
       "A:3: the diagonal of a hermitian matrix must be real"},
  });
}

TEST_F(Reader, RefusesWhatItCannotOpenOrHold) {
  expect_refusal([] { (void)read_dense<double>("absent"); }, "absent: cannot open: No such file");
  expect_refusal([] { (void)read_dense<double>("."); }, ".: cannot read: Is a directory");
  expect_refusal([] { read(coordinate + "100000000 100000000 0\n"); },
                 "A: out of memory: a dense 100000000 x 100000000 matrix needs 71.1 PiB",
                 ErrorCode::out_of_memory);
  expect_refusals(
      {{array + std::string(65 << 20, '1'), "A:2: the line is longer than the limit of 64.0 MiB"}});
}

TEST_F(Reader, SummaryIsOfTheValuesAndNotOfTheBanner) {
  const auto summary = summary_of(coordinate + "2 2 5\n1 2 -3\n2 1 -1\n2 1 -2\n1 1 0.5\n2 2 0\n");
  EXPECT_EQ(summary.symmetry, Symmetry::symmetric);
  EXPECT_EQ(summary.nonzeros, 3);
  EXPECT_EQ(summary.smallest_magnitude, 0.5);
  EXPECT_EQ(summary.largest_magnitude, 3);
  EXPECT_EQ(summary_of(coordinate + "2 2 1\n1 2 1\n").symmetry, Symmetry::general);
  EXPECT_EQ(summary_of(array + "2 2\n0\n1\n-1\n0\n").symmetry, Symmetry::skew_symmetric);
  EXPECT_EQ(summary_of(banner + "array complex general\n2 2\n1 0\n0 1\n0 -1\n1 0\n").symmetry,
            Symmetry::hermitian);
  EXPECT_EQ(summary_of(banner + "coordinate real symmetric\n2000000000 2000000000 1\n9 1 1\n").nonzeros, 2);
}

}  // namespace
}  // namespace felsic::test
