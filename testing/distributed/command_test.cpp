#include <algorithm>

#include "felsic/io.hpp"
#include "testing/cli/command_line.hpp"
#include "testing/support/assertions.hpp"

namespace felsic::test {
namespace {

class MpiCommand : public CommandLine {
 protected:
  static std::string on(int ranks, const std::string& arguments) {
    return FELSIC_MPIEXEC " --quiet -n " + std::to_string(ranks) + " felsic-mpi " + arguments;
  }

  /// Both programs give the same report, and with forward accuracy all but the same X.
  static void expect_as_on_one_machine(int ranks, const std::string& arguments) {
    SCOPED_TRACE(arguments);
    const std::string solve = "solve --json --precision mixed --accuracy forward " + arguments;
    const Json alone = Json::parse(output_of("felsic " + solve + " --device cpu -o alone.mtx"));
    const Json shared = Json::parse(output_of(on(ranks, solve + " -o shared.mtx.gz")));
    EXPECT_EQ(shared.size(), alone.size());
    for (const char* key :
         {"status", "rows", "columns", "right_hand_sides", "default_rhs", "field", "method", "storage",
          "device", "factor_precision", "fallback", "forward_error_bound", "ill_conditioned"})
      EXPECT_EQ(shared.at(key), alone.at(key)) << key;
    EXPECT_EQ(shared.at("ranks"), ranks);
    using T = std::complex<double>;
    EXPECT_TRUE(near<T>(read_dense<T>("shared.mtx.gz"), read_dense<T>("alone.mtx"), 1));
  }

  static void expect_one_message(const std::string& command, int exit_code, std::string_view cause) {
    const Names before = listing();
    const Result result = run(command);
    EXPECT_EQ(result.exit_code, exit_code) << command;
    EXPECT_TRUE(contains(result.err, cause));
    EXPECT_EQ(std::ranges::count(result.err, '\n'), 1) << result.err;
    EXPECT_EQ(result.out, "");
    EXPECT_EQ(listing(), before);
  }
};

TEST_F(MpiCommand, SolvesAsOneMachineDoes) {
  output_of("felsic generate dominant 401 -o dense.mtx && felsic generate poisson-2d 13 -o sparse.mtx");
  for (int ranks = 1; ranks <= 4; ++ranks) {
    expect_as_on_one_machine(ranks, "dense.mtx");
    expect_as_on_one_machine(ranks, "sparse.mtx");
  }
  expect_as_on_one_machine(3, "sparse.mtx --storage dense");
  expect_as_on_one_machine(4, "dense.mtx dense.mtx --storage sparse");
}

TEST_F(MpiCommand, SolvesWithTheTransposeAndTheAdjoint) {
  output_of("felsic generate dominant 70 --complex -o A.mtx");
  for (const std::string storage : {"dense", "sparse"}) {
    expect_as_on_one_machine(4, "A.mtx --op adjoint --storage " + storage);
    expect_as_on_one_machine(3, "A.mtx --op transpose --storage " + storage);
  }
}

TEST_F(MpiCommand, ReadsEveryKindOfFile) {
  save("hermitian.mtx", "%%MatrixMarket matrix array complex hermitian\n2 2\n4 0\n1 2\n5 0\n");
  save("skew.mtx", "%%MatrixMarket matrix array real skew-symmetric\n2 2\n3\n");
  save("sides.mtx",
       "%%MatrixMarket matrix coordinate real symmetric\n3 3 6\n1 1 4\n2 2 4\n3 3 2\n3 3 2\n2 1 1\n2 3 1\n");
  save("b.txt", "1, 2\n3, 4\n");
  expect_as_on_one_machine(4, "hermitian.mtx b.txt");
  expect_as_on_one_machine(3, "skew.mtx b.txt");
  expect_as_on_one_machine(2, "sides.mtx");
  expect_as_on_one_machine(4, "sides.mtx --storage sparse");
  const Result piped = run(on(2, "solve - -o - --accuracy forward < sides.mtx"));
  EXPECT_EQ(piped.out, real_array + "3 1\n1\n1\n1\n");
  EXPECT_TRUE(contains(piped.err, "2, with scalapack"));
}

TEST_F(MpiCommand, FactorsASymmetricIndefiniteMatrixByLdlt) {
  save("kkt.mtx", "%%MatrixMarket matrix coordinate real symmetric\n3 3 4\n1 1 4\n2 2 3\n3 1 1\n3 2 2\n");
  save("hermitian.mtx", "%%MatrixMarket matrix array complex hermitian\n2 2\n4 0\n1 2\n-5 0\n");
  expect_as_on_one_machine(2, "kkt.mtx --method ldlt --storage sparse");
  for (const std::string flags : {"--method ldlt", "--storage sparse"}) {
    const Json report = Json::parse(output_of(on(3, "solve kkt.mtx --json " + flags)));
    EXPECT_EQ(report.at("method"), "ldlt");
    EXPECT_EQ(report.at("engine"), "mumps");
  }
  expect_one_message(on(2, "solve hermitian.mtx --method ldlt"), 2, "MUMPS has no Hermitian form");
}

TEST_F(MpiCommand, TheDefaultRightHandSideComesFromMergedEntries) {
  const std::string header = "%%MatrixMarket matrix coordinate real general\n2 2 4\n";
  save("cancel.mtx", header + "1 1 1\n1 2 1e30\n1 2 -1e30\n2 2 1\n");
  save("entry.mtx", header + "1 1 1\n1 2 1\n2 2 1e308\n2 2 1e308\n");
  save("row.mtx", header + "1 1 1\n1 2 1\n2 1 1e308\n2 2 1e308\n");
  for (const std::string storage : {" --storage dense", " --storage sparse"}) {
    EXPECT_EQ(run(on(2, "solve cancel.mtx -o -" + storage)).out, real_array + "2 1\n1\n1\n");
    expect_one_message(on(2, "solve entry.mtx" + storage), 2, "entry.mtx: the sum of the entries at (2, 2)");
    expect_one_message(on(2, "solve row.mtx" + storage), 2, "the sum of row 2 of A overflows");
  }
}

TEST_F(MpiCommand, DissectsOnlyWhereThereIsFillToSave) {
  output_of("felsic generate poisson-2d 110 -o flat.mtx && felsic generate poisson-3d 30 -o cube.mtx");
  EXPECT_EQ(Json::parse(output_of(on(2, "solve flat.mtx --json"))).at("ordering"), "qamd");
  EXPECT_NE(Json::parse(output_of(on(2, "solve cube.mtx --json"))).at("ordering"), "qamd");
}

TEST_F(MpiCommand, ASingularMatrixGetsOneReportAndNoX) {
  save("A.mtx", real_array + "2 2\n1\n2\n2\n4\n");
  save("B.mtx", real_array + "2 1\n1\n0\n");
  for (const std::string storage : {"dense", "sparse"}) {
    const Result result = run(on(3, "solve A.mtx B.mtx -o X.mtx --json --storage " + storage));
    EXPECT_EQ(result.exit_code, 1);
    EXPECT_EQ(Json::parse(result.out).at("status"), "singular");
    EXPECT_EQ(listing(), (Names{"A.mtx", "B.mtx"}));
  }
}

TEST_F(MpiCommand, RefusesToWriteOverAOrB) {
  const std::string matrix = real_array + "2 2\n4\n2\n1\n3\n";
  save("A", matrix);
  save("B", "5\n5\n");
  output_of("ln -s A soft && ln B hard");
  for (const char* arguments : {"A B -o ./A", "A B -o soft", "A B -o hard", "- B -o A < A",
                                "A /dev/stdin -o B < B", "A B -o - >> A", "A B >> B"}) {
    expect_one_message(on(2, std::string("solve ") + arguments), 2, "they are the same file");
    EXPECT_EQ(load("A"), matrix) << arguments;
    EXPECT_EQ(load("B"), "5\n5\n") << arguments;
  }
}

TEST_F(MpiCommand, AnErrorEndsEveryRankWithOneMessage) {
  output_of("felsic generate dominant 401 -o A.mtx && sed '150000s/.*/oops/' A.mtx > late.mtx");
  save("both.mtx", "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n3 2 1\n2 3 1\n");
  save("tall.mtx", real_array + "2 1\n1\n2\n");
  save("huge.mtx", real_array + "9000000 9000000\n1\n");
  expect_one_message(on(3, "solve missing.mtx -o X.mtx"), 2, "missing.mtx: cannot open");
  expect_one_message(on(4, "solve late.mtx -o X.mtx"), 2, "late.mtx:150000: ");
  expect_one_message(on(3, "solve both.mtx --storage sparse"), 2,
                     "both.mtx: (2, 3) and (3, 2) are both stored");
  expect_one_message(on(2, "solve tall.mtx"), 2, "must be square");
  expect_one_message(on(2, "solve A.mtx --device gpu"), 2, "uses CPUs");
  expect_one_message(on(2, "solve A.mtx --method cg"), 2, "lu, cholesky and ldlt");
  expect_one_message(on(2, "solve A.mtx --method ldlt --storage dense"), 2, "needs sparse storage");
  expect_one_message(on(2, "solve A.mtx --method lu --restart 5"), 2, "--restart is only for");
  for (const std::string other : {"--help", "solve A.mtx --bogus", "solve A.mtx --storage sparse"})
    expect_one_message(on(1, "solve A.mtx : -n 1 felsic-mpi " + other), 2, "the same arguments (on rank 1)");
  expect_one_message(on(3, "solve huge.mtx -o X.mtx"), 3, "out of memory");
  expect_one_message(on(3, "solve A.mtx A.mtx -o /dev/full"), 3, "/dev/full: cannot write");
}

}  // namespace
}  // namespace felsic::test
