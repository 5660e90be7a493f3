#include <fmt/format.h>
#include <gtest/gtest.h>

#include <complex>
#include <string>

#include "felsic/io.hpp"
#include "matrices/io/matrix_reader.hpp"
#include "testing/matrices/file_checks.hpp"
#include "testing/matrices/scratch_folder.hpp"

namespace felsic::test {
namespace {

class HarwellBoeing : public ScratchFolder {
 protected:
  using Values = Rows<std::complex<double>>;

  /// A matrix of order 2 with three entries, at (1, 1), (2, 1) and (2, 2).
  static std::string lower(const char* type, const char* format, const char* values,
                           const char* vector_line = "") {
    return fmt::format(
        "{:72}KEY\n{:14}{:14}{:14}{:14}{:14}\n{:14}{:14}{:14}{:14}\n(3I1)           (3I2)           "
        "{:20}(3F4.1)\n{}134\n 1 2 2\n{}",
        "A title", 3, 1, 1, 1, *vector_line == 0 ? 0 : 1, type, 2, 2, 3, format, vector_line, values);
  }

  static Values read(const std::string& text, const std::string& name = "") {
    return rows_of<std::complex<double>>(read_dense<std::complex<double>>(save("A", text) + name));
  }
};

TEST_F(HarwellBoeing, EveryFieldAndSymmetry) {
  EXPECT_EQ(read(lower("RUA", "(3F4.1)", " 1.5-2.0 3.0\n")), (Values{{1.5, 0}, {-2, 3}}));
  EXPECT_EQ(read(lower("rsa", "(3F4.1)", " 1.5-2.0 3.0\n")), (Values{{1.5, -2}, {-2, 3}}));
  EXPECT_EQ(read(lower("RZA", "(3F4.1)", " 0.0-2.0 0.0\n")), (Values{{0, 2}, {-2, 0}}));
  EXPECT_EQ(read(lower("ira", "(3I2)", " 1-213\n")), (Values{{1, 0}, {-2, 13}}));
  EXPECT_EQ(read(lower("PSA", "", "")), (Values{{1, 1}, {1, 1}}));
  const char* parts = " 1.0 0.0 2.0\n 3.0 4.0 0.0\n";
  EXPECT_EQ(read(lower("CUA", "(3F4.1)", parts)), (Values{{1, 0}, {{2, 3}, 4}}));
  EXPECT_EQ(read(lower("CSA", "(3F4.1)", parts)), (Values{{1, {2, 3}}, {{2, 3}, 4}}));
  EXPECT_EQ(read(lower("CHA", "(3F4.1)", parts)), (Values{{1, {2, -3}}, {{2, 3}, 4}}));
  EXPECT_EQ(detail::MatrixReader("A").comments(), fmt::format(" {:72}KEY\n", "A title"));
}

TEST_F(HarwellBoeing, FortransFormats) {
  for (const auto& [format, values] : {
           std::pair{"(1P2D9.2)", " 1.50D+00-2.00D+00\n 3.00D+00\n"},
           {"(1P,3E9.2)", "     15.0    -20.0 3.00E+00\n"},
           {"(3E9.2)", " 0.15E 01-0.20E 01 0.30E 01\n"},
           {"(3(1X,ES9.1E3))", "  1.5E+000 -2.0E+000  3.0E+000   CARD 7\n"},
           {"(3E10.2)", " 1.50E+00-2.00E+00 3.00E+00\n"},
           {"(3G25.16)", "1.5 -2. 3.\r\n"},
       }) {
    EXPECT_EQ(read(lower("RUA", format, values)), (Values{{1.5, 0}, {-2, 3}})) << format;
  }
}

TEST_F(HarwellBoeing, CarriesRightHandSidesGuessesAndSolutions) {
  const std::string full =
      lower("RUA", "(3F4.1)", " 1.5-2.0 3.0\n 1.0 2.0 3.0\n 4.0\n 5.0 6.0\n 7.0 8.0\n-1.0-2.0-3.0\n-4.0\n",
            "FGX 2\n");
  EXPECT_EQ(read(full, ":b"), (Values{{1, 3}, {2, 4}}));
  EXPECT_EQ(read(full, ":guess"), (Values{{5, 7}, {6, 8}}));
  EXPECT_EQ(read(full, ":x"), (Values{{-1, -3}, {-2, -4}}));
  EXPECT_EQ(detail::MatrixReader("A").take_right_hand_side().value().header().columns,
            2);  // NOLINT(bugprone-unchecked-optional-access)
  EXPECT_EQ(read(lower("RUA", "(3F4.1)", " 1.5-2.0 3.0\n12\n 2\n 9.5\n", "M 1 1\n"), ":b"),
            (Values{{0}, {9.5}}));
  expect_refusal([] { (void)read_dense<double>("A:x"); },
                 "A: no matrix is named \"x\"; the file holds \"A\" (2 x 2), \"b\" (2 x 1)",
                 ErrorCode::invalid_argument);
}

TEST_F(HarwellBoeing, RefusesWhatIsMalformedOrPastTheLimits) {
  const auto with_data = [](const char* type, const char* rest) {
    return fmt::format("\n3 1 1 1\n{}\n(9I2) (9I2) (9F4.1)\n{}", type, rest);
  };
  for (const auto& refused : {
           std::pair{lower("RSE", "(3F4.1)", ""), "A:3: the matrix is elemental"},
           {lower("RUA", "(3A4)", ""), "A:4: the Fortran format at \"(3a4)"},
           {lower("RUA", "(3F4.1)", ""), "A:6: the file ends after 0 of the values"},
           {lower("RUA", "(3F4.1)", " 1.5     3.0\n"), "A:7: the line has 2 of the values"},
           {lower("RUA", "(3F4.1)", "  15 2.0 3.0\n"), "A:7: \"15\" has no point"},
           {lower("RUA", "(3F4.1)", "**** 2.0 3.0\n"), "A:7: \"****\" is not a number"},
           {lower("RZA", "(3F4.1)", " 1.5 2.0 3.0\n"), "A:7: the diagonal of a skew-symmetric matrix"},
           {with_data("rsa 2 2 2", "1 2 3\n2 1\n1.0 1.0\n"), "A:7: (1, 2) and (2, 1) are both stored"},
           {with_data("rua 2 2 2", "1 2 4\n"), "A:5: the pointers call for 3 entries"},
           {with_data("rua 2 2 2", "1 9 3\n"), "A: pointer 2 is less than the one before it, or past"},
           {with_data("rua 2 2 2", "1 2 3\n1 3\n"), "A:6: the row is 3"},
           {with_data("rua 2 2 2", "0 1 2\n"), "A:5: the column pointers are whole numbers from 1"},
           {with_data("rua 2147483648 2 2", ""), "A: the matrix is 2147483648 x 2, and each size"},
           {with_data("rua 2 2 4000000001", ""), "A: the matrix has 4000000001 entries, and the limit"},
       }) {
    expect_refusal([&] { read(refused.first); }, refused.second);
  }
}

}  // namespace
}  // namespace felsic::test
