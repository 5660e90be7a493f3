#include <gtest/gtest.h>

#include <string>

#include "testing/cli/command_line.hpp"

namespace felsic::test {
namespace {

class Overwriting : public CommandLine {
 protected:
  Overwriting() {
    save("A.mtx", matrix_);
    save("B", sides_);
  }

  void expect_refusal(const std::string& command, std::string_view cause) const {
    expect_failure(command, 2, cause);
    EXPECT_EQ(load("A.mtx"), matrix_) << command;
    EXPECT_EQ(load("B"), sides_) << command;
  }

 private:
  std::string matrix_ = real_array + "% a comment\n2 2\n2\n0\n0\n4\n";
  std::string sides_ = "2\n8\n";
};

TEST_F(Overwriting, SolveRefusesEveryNameOfAOrB) {
  output_of("mkdir d && ln -s A.mtx soft && ln -s ../soft d/chain && ln -s . here && ln B hard");
  for (const std::string name :
       {"A.mtx", "./A.mtx", "d/../A.mtx", "\"$PWD/A.mtx\"", "soft", "d/chain", "here/A.mtx"})
    expect_refusal("felsic solve A.mtx B -o " + name, "-o would replace A (A.mtx)");
  expect_refusal("felsic solve soft -o A.mtx", "-o would replace A (soft)");
  expect_refusal("felsic solve A.mtx B -o hard", "-o would replace B (B)");
  expect_refusal("felsic solve A.mtx B --guess B -o B", "-o would replace B (B)");
}

TEST_F(Overwriting, SolveRefusesTheNullSpace) {
  output_of("ln -s B soft");
  expect_refusal("felsic solve A.mtx --null-space B -o soft", "-o would replace the null space (B)");
}

TEST_F(Overwriting, SolveSeesThroughRedirections) {
  expect_refusal("felsic solve - B -o A.mtx < A.mtx", "-o would replace A (standard input)");
  expect_refusal("felsic solve A.mtx /dev/stdin -o B < B", "-o would replace B");
  expect_refusal("felsic solve A.mtx B -o - >> A.mtx", "-o would write into A");
  expect_refusal("felsic solve A.mtx - -o /dev/stdout < B 1<> B", "-o would write into B");
  expect_refusal("felsic solve A.mtx B -o /dev/fd/3 3>> B", "-o would write into B");
  expect_refusal("felsic solve A.mtx B -o X >> A.mtx", "standard output would write into A");
  expect_refusal("felsic solve A.mtx --guess B -o - >> B", "-o would write into the guess");
}

TEST_F(Overwriting, FactorKeepsWhatItReads) {
  expect_refusal("felsic factor A.mtx --apply B -o ./A.mtx", "-o would replace A (A.mtx)");
  expect_refusal("felsic factor A.mtx --solve-factor B -o B", "-o would replace B (B)");
  expect_refusal("felsic factor A.mtx --multiply-factor - -o - < B >> B", "-o would write into B");
  expect_refusal("felsic factor A.mtx >> A.mtx", "standard output would write into A");
}

TEST_F(Overwriting, XMayReplaceTheGuessOrACopyOfAnInput) {
  const std::string x = real_array + "2 1\n1\n2\n";
  save("X", "1\n2\n");
  output_of("felsic solve A.mtx B --guess X -o X");
  EXPECT_EQ(load("X"), x);
  output_of("cp B copy && felsic solve - B -o copy --method lu < A.mtx");
  EXPECT_EQ(load("copy"), x);
  output_of("felsic solve A.mtx B -o /dev/null > /dev/null");
}

TEST_F(Overwriting, ConvertRewritesInPlaceButDoesNotAppend) {
  expect_refusal("felsic convert A.mtx - >> A.mtx", "OUT would write into IN");
  expect_refusal("felsic convert - /dev/fd/3 < A.mtx 3<> A.mtx", "OUT would write into IN");
  output_of("felsic convert A.mtx A.mtx --format coordinate");
  EXPECT_EQ(load("A.mtx"), real_coordinate + "% a comment\n2 2 2\n1 1 2\n2 2 4\n");
}

TEST_F(Overwriting, ConvertKeepsAnArchive) {
  output_of("mkdir A && cp A.mtx A && cp B A/A_b.mtx && tar -czf packed A");
  const std::string archive = load("packed");
  // A build that reads no archives refuses for that reason.
  expect_refusal("felsic convert packed packed", "archive");
  EXPECT_EQ(load("packed"), archive);
}

TEST_F(Overwriting, ValidateAndInfoKeepWhatTheyRead) {
  output_of("ln B A_b.mtx && ln -s A_b.mtx page.html");
  expect_refusal("felsic validate A.mtx --html page.html", "--html would replace the matrix (./A_b.mtx)");
  expect_refusal("felsic validate . --html B", "--html would replace the matrix (./A_b.mtx)");
  expect_refusal("felsic validate - --html B < B", "--html would replace the matrix");
  expect_refusal("felsic validate A.mtx --html - >> A.mtx", "--html would write into the matrix");
  expect_refusal("felsic validate . --json >> A.mtx", "standard output would write into the matrix");
  expect_refusal("felsic info A.mtx >> A.mtx", "standard output would write into A");
}

}  // namespace
}  // namespace felsic::test
