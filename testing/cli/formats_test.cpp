#include <gtest/gtest.h>

#include <string>

#include "testing/cli/command_line.hpp"

namespace felsic::test {
namespace {

class Formats : public CommandLine {
 protected:
  /// A is diag(4, 1), and b is (2, 6).
  Formats() {
    save("A.rua",
         "Two springs\n4 1 1 1 1\nRUA 2 2 2 0\n(3I2) (3I2) (2F4.1) (2F4.1)\nF 1\n"
         " 1 2 3\n 1 2\n 4.0 1.0\n 2.0 6.0\n");
  }
};

TEST_F(Formats, SolveTakesTheRightHandSideThatAFileCarries) {
  for (const std::string b : {"", "A.rua", "A.rua:b"}) {
    EXPECT_FALSE(Json::parse(output_of("felsic solve A.rua " + b + " -o x.csv --json"))["default_rhs"]);
    EXPECT_EQ(load("x.csv"), "0.5\n6.0\n") << b;
  }
  EXPECT_TRUE(Json::parse(output_of("felsic solve A.rua --op transpose --json"))["default_rhs"]);
  EXPECT_EQ(Json::parse(output_of("felsic validate . --json"))["matrices"][0]["rhs_file"], "./A.rua");
  EXPECT_EQ(output_of("cat A.rua | felsic convert -- -:b -"), real_array + "% Two springs\n2 1\n2\n6\n");
}

TEST_F(Formats, ConvertKeepsComments) {
  const std::string text = real_array + "%-- author: größe\n% licence\n1 1\n4\n";
  save("A.mtx", real_array + "%-- author: größe\n1 1\n4 % licence\n");
  output_of("felsic convert A.mtx A.mtx && felsic convert A.mtx A.csv");
  EXPECT_EQ(load("A.mtx"), text);
  EXPECT_EQ(load("A.csv"), "# -- author: größe\n# licence\n4.0\n");
  EXPECT_TRUE(contains(run("felsic convert A.mtx A.npy").err, "warning: .npy has no place for the comments"));
}

TEST_F(Formats, ArgumentsThatMayBeSwappedGetAWarning) {
  save("A.csv", "4.5,1\n1,3.5\n");
  save("b.csv", "1.5\n2.5\n");
  EXPECT_TRUE(
      contains(run("felsic solve b.csv A.csv").err, "b.csv: warning: A is one column and B is square"));
  EXPECT_EQ(run("felsic solve b.csv b.csv").err, "");
}

TEST_F(Formats, NothingIsLostInPlace) {
  save("labelled.csv", ",x\n0,1.5\n1,2.5\n");
  expect_failure("felsic convert labelled.csv labelled.csv", 2, "a file that holds more than the matrix");
  expect_failure("felsic solve A.rua --guess labelled.csv --method cg -o labelled.csv", 2,
                 "holds more than the guess");
  output_of("cp A.rua both");
  expect_failure("felsic solve A.rua both:b -o both", 2, "-o would replace B");
  expect_failure("felsic convert both both", 2, "a file that holds more than the matrix");
}

TEST_F(Formats, AFormatThatCannotBeWrittenIsRefusedBeforeAnyWork) {
  expect_failure("felsic solve absent -o x.xlsx", 2, "x.xlsx: Felsic does not write .xlsx files");
  expect_failure("felsic generate uniform 2 -o A.rb.gz", 2, "does not write .rb files");
  expect_failure("felsic convert A.rua A.npy --format coordinate", 2, "this format is dense");
  expect_failure("felsic convert A.rua A.mat:K", 2, ":NAME is only for reading");
}

TEST_F(Formats, OneProgramMayWriteAToAPipeAndThenReadXFromAnother) {
  EXPECT_EQ(output_of("mkfifo A x.csv; timeout 20 felsic solve A -o x.csv >report & timeout 20 sh -c 'cat "
                      "A.rua >A; cat x.csv'; wait"),
            "0.5\n6.0\n");
}

TEST_F(Formats, ValidateSkipsOtherTablesInAFolder) {
  save("people.csv", "name,town\nA,B\n");
  expect_members(Json::parse(output_of("felsic validate . --json"))["summary"],
                 R"({"pass": 1, "skipped": 1, "unreadable": 0})");
  EXPECT_EQ(run("felsic validate people.csv").exit_code, 1);
}

}  // namespace
}  // namespace felsic::test
