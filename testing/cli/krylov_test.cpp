#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <filesystem>
#include <fstream>
#include <string>

#include "felsic/io.hpp"
#include "testing/cli/command_line.hpp"

namespace felsic::test {
namespace {

using Complex = std::complex<double>;

/// P is Poisson's matrix of order 100, and B has three columns for it.
class SolveSparse : public CommandLine {
 protected:
  SolveSparse() {
    std::filesystem::create_symlink(FELSIC_SAMPLES "/poisson_100.mtx", "P");
    std::filesystem::create_symlink(FELSIC_SAMPLES "/rhs_100x3.mtx", "B");
  }

  static Json report_of(const std::string& arguments, int exit_code = 0) {
    const Result result = run("felsic solve --json " + arguments);
    EXPECT_EQ(result.exit_code, exit_code) << arguments << '\n' << result.err;
    return Json::parse(result.out);
  }

  /// ‖b - Ax‖₂ / ‖b‖₂ in the worst column, from the files alone.
  static double worst_residual(const std::string& a_file) {
    const auto a = read_dense<Complex>(a_file);
    const auto b = read_dense<Complex>("B");
    const auto x = read_dense<Complex>("X");
    if (x.rows() != b.rows() || x.columns() != b.columns()) return 1;
    double worst = 0;
    for (Index j = 0; j < b.columns(); ++j) {
      double r_squares = 0;
      double b_squares = 0;
      for (Index i = 0; i < b.rows(); ++i) {
        Complex r = b(i, j);
        for (Index k = 0; k < a.columns(); ++k) r -= a(i, k) * x(k, j);
        r_squares += std::norm(r);
        b_squares += std::norm(b(i, j));
      }
      worst = std::max(worst, std::sqrt(r_squares / b_squares));
    }
    return worst;
  }
};

TEST_F(SolveSparse, AnInconsistentSideCanBeMadeConsistent) {
  save("L", real_coordinate + "2 2 4\n1 1 1\n2 1 -1\n2 2 1\n1 2 -1\n");
  save("N", "1\n1\n");
  save("F", "3\n1\n");
  expect_members(report_of("L F --null-space N -o X", 1), R"({"status": "singular", "output": null})");
  expect_members(report_of("L F --null-space N --make-consistent -o X"), R"({"ill_conditioned": false})");
  const auto x = read_dense<double>("X");
  EXPECT_LT(std::abs(x[0] - 0.5) + std::abs(x[1] + 0.5), 1e-14);
  expect_failure("felsic solve L F --make-consistent", 2, "--null-space");
}

TEST_F(SolveSparse, TheOrderingIsANameOrAFile) {
  save("A", real_coordinate + "3 3 7\n1 1 4\n2 2 4\n3 3 4\n1 2 1\n2 1 1\n1 3 1\n3 1 1\n");
  save("O", "2\n3\n1\n");
  save("M", "%%MatrixMarket matrix array integer general\n3 1\n2\n3\n1\n");
  expect_members(report_of("A"), R"({"storage": "dense"})");
  expect_members(report_of("A --ordering natural"), R"({"storage": "sparse", "ordering": "natural"})");
  for (const std::string source : {"O", "M", "- <O"})
    expect_members(report_of("A --ordering " + source), R"({"storage": "sparse", "ordering": "given"})");
  expect_failure("felsic solve A --ordering metis", 2,
                 "neither a file nor one of auto, amd, dissection, natural");
  expect_failure("felsic solve A --ordering O --method cg", 2,
                 "--ordering is only for the methods lu, cholesky and ldlt");
  expect_failure("felsic solve A --ordering amd --storage dense", 2, "--ordering is only for sparse storage");
  expect_failure("felsic solve M --ordering amd", 2,
                 "M: --ordering is only for the methods lu, cholesky and ldlt, not qr");
  save("D", real_array + "1 1\n2\n");
  expect_failure("felsic solve D --ordering amd", 2, "D: --ordering is only for sparse storage");
  expect_members(report_of("D --ordering amd --storage sparse"), R"({"storage": "sparse"})");
  expect_failure("felsic solve A --ordering O -o O", 2, "the ordering");
  expect_failure("felsic solve - --ordering - <A", 2, "standard input is named twice");
}

TEST_F(SolveSparse, AFaultyPermutationIsNamedWithItsFile) {
  save("A", real_coordinate + "3 3 3\n1 1 4\n2 2 4\n3 3 4\n");
  const auto expect_refused = [](const std::string& contents, std::string_view cause) {
    save("O", contents);
    expect_failure("felsic solve A --ordering O", 2, cause);
  };
  expect_refused("2\n0\n1\n", "O: ordering[2] is 0, and must be an integer from 1 to 3");
  expect_refused("2\n1.5\n1\n", "O: ordering[2] is 1.5");
  expect_refused("2\n3\n1e300\n", "O: ordering[3] is 1e+300");
  expect_refused("2\n3\n2\n", "O: ordering[3] is 2, and so is ordering[1]");
  expect_refused("1 1\n2 2\n3 3\n", "O: the ordering is 3 x 2, and must be a column of 3 integers");
  expect_refused(real_array + "2 1\n1\n2\n", "O: the ordering is 2 x 1");
}

TEST_F(SolveSparse, BothReportsGiveTheRank) {
  save("A", real_array + "3 2\n1\n0\n0\n1\n1e-6\n0\n");
  expect_members(report_of("A"), R"({"rank": 2})");
  expect_members(report_of("P"), R"({"rank": null})");
  EXPECT_TRUE(contains(output_of("felsic solve A --rcond 1e-3"), "1 of 2"));
}

TEST_F(SolveSparse, TheDefaultSideIsThatOfTheMirroredTriangle) {
  save("L", real_coordinate + "2 2 4\n1 1 4\n2 1 1\n2 2 3\n1 2 99\n");
  for (const std::string storage : {"dense", "sparse"}) {
    expect_members(report_of("L --triangle lower -o X --storage " + storage), R"({"method": "cholesky"})");
    const auto x = read_dense<double>("X");
    EXPECT_LT(std::abs(x[0] - 1) + std::abs(x[1] - 1), 1e-14);
  }
  save("S", "%%MatrixMarket matrix coordinate real skew-symmetric\n2 2 1\n2 1 1\n");
  expect_failure("felsic solve S --triangle lower", 2, "the file has another symmetry");
  expect_failure("felsic solve L --null-space B", 2, "the null space is 100 x 3, but needs the 2 rows");
}

TEST_F(SolveSparse, EachMethodSolvesInEachPrecision) {
  for (const std::string method : {"cg", "minres", "bicgstab", "gmres", "idr"}) {
    for (const std::string precision : {"mixed", "double"}) {
      const std::string options = fmt::format("--method {} --precision {}", method, precision);
      SCOPED_TRACE(options);
      const Json report = report_of("P B -o X --precond jacobi " + options);
      expect_members(report,
                     R"({"status": "solved", "ending": "converged", "storage": "sparse", "remedy": null,
          "preconditioner": "jacobi", "fallback": null, "right_hand_sides": 3, "forward_error_bound": null})");
      EXPECT_EQ(report.at("method"), method);
      EXPECT_EQ(report.at("factor_precision"), precision == "mixed" ? "single" : "double");
      EXPECT_LE(worst_residual("P"), 1e-10);
      EXPECT_NEAR(report.at("relative_residual").get<double>(), worst_residual("P"), 1e-14);
    }
  }
}

TEST_F(SolveSparse, APreconditionerMeansSparseStorageAndSavesIterations) {
  const Json plain = report_of("P B --precond none --method gmres");
  expect_members(plain, R"({"preconditioner": "none"})");
  for (const std::string preconditioner : {"block-jacobi", "ilu0", "ic0"}) {
    const Json report = report_of("P B -o X --method gmres --precond " + preconditioner);
    EXPECT_EQ(report.at("preconditioner"), preconditioner);
    EXPECT_LT(report.at("iterations"), plain.at("iterations")) << preconditioner;
    EXPECT_LE(worst_residual("P"), 1e-10);
  }
  expect_members(report_of("P --precond ic0"), R"({"storage": "sparse", "method": "cg"})");
}

TEST_F(SolveSparse, MultigridTakesANearNullSpaceOrCoordinates) {
  std::ofstream places("places.csv");
  for (int node = 0; node < 50; ++node) places << node << ",0.5\n";
  places.close();
  for (const std::string flags : {"--precond amg", "--near-null-space B", "--coordinates places.csv"}) {
    expect_members(report_of("P B -o X " + flags),
                   R"({"method": "cg", "preconditioner": "amg", "levels": 1, "operator_complexity": 1.0})");
    EXPECT_LE(worst_residual("P"), 1e-10);
  }
  const Result wrong = run("felsic solve P --coordinates B");
  EXPECT_EQ(wrong.exit_code, 2);
  EXPECT_NE(wrong.err.find("the coordinates are 100 x 3"), std::string::npos) << wrong.err;
  EXPECT_EQ(run("felsic solve P --coordinates places.csv -o places.csv").exit_code, 2);
}

TEST_F(SolveSparse, AutoChoosesByTheArgumentsAndTheMatrix) {
  expect_members(report_of("P --precond auto"),
                 R"({"storage": "sparse", "method": "cholesky", "engine": "felsic", "ordering": "amd",
                     "preconditioner": null, "ending": null, "remedy": null})");
  expect_members(report_of("P --storage dense"),
                 R"({"storage": "dense", "ordering": null, "factor_entries": null})");
  output_of("felsic generate poisson-2d 4 -o Full");
  expect_members(report_of("Full"), R"({"storage": "dense"})");
  expect_members(report_of("P --precond jacobi"), R"({"method": "cg", "preconditioner": "jacobi"})");
  output_of("felsic generate convection-diffusion 10 -o C");
  expect_members(report_of("C B -o X --precision mixed --accuracy forward"),
                 R"({"method": "lu", "storage": "sparse", "factor_precision": "single"})");
  EXPECT_LE(worst_residual("C"), 1e-14);
  expect_members(report_of("C B -o X --restart 20"), R"({"method": "gmres", "preconditioner": "ilu0"})");
  EXPECT_LE(worst_residual("C"), 1e-10);
}

TEST_F(SolveSparse, SolvesComplexSystemsFromArrayFiles) {
  output_of("felsic generate dominant 100 --complex -o Z");
  expect_members(report_of("Z B -o X --method bicgstab --precond none --tol 1e-13"),
                 R"({"field": "complex"})");
  EXPECT_LE(worst_residual("Z"), 1e-13);
}

TEST_F(SolveSparse, SolvesWhatWouldNotFitDense) {
  constexpr int n = 200'000;
  std::string text = real_coordinate + fmt::format("{0} {0} {0}\n", n);
  for (int i = 1; i <= n; ++i) text += fmt::format("{0} {0} {1}\n", i, 1 + i % 3);
  save("D", text);
  expect_members(report_of("D -o X --method cg"), R"({"status": "solved", "default_rhs": true})");
  EXPECT_NEAR(read_dense<double>("X")[n - 1], 1, 1e-9);
}

TEST_F(SolveSparse, TheToleranceAndTheRestartAreObeyed) {
  const auto iterations = [](const std::string& options) {
    return report_of("P B -o X --method gmres --precond none " + options).at("iterations");
  };
  const Json usual = iterations("");
  EXPECT_GT(iterations("--restart 3"), usual);
  EXPECT_LT(iterations("--tol 1e-3"), usual);
  EXPECT_LE(worst_residual("P"), 1e-3);
}

TEST_F(SolveSparse, TheLastIterateIsWrittenThoughItIsNoSolution) {
  const std::string cut_short = "felsic solve P B -o X --method cg --max-iter 3 --json";
  EXPECT_TRUE(Json::parse(output_of(cut_short + "; test $? = 1")).at("output").is_null());
  const Json report = Json::parse(output_of(cut_short + " --last-iterate; test $? = 1"));
  EXPECT_EQ(report.at("output"), "X");
  EXPECT_NEAR(report.at("relative_residual").get<double>(), worst_residual("P"), 1e-12);
}

TEST_F(SolveSparse, AGuessIsUsedAndMayBeOverwritten) {
  const Json fresh = report_of("P B -o X --method cg");
  EXPECT_EQ(report_of("P B --method cg --guess X").at("iterations"), 0);
  EXPECT_LT(report_of("P B -o X --method cg --guess X --tol 1e-13").at("iterations"), fresh.at("iterations"));
  EXPECT_LE(worst_residual("P"), 1e-13);
  expect_failure("felsic solve P --method cg --guess X", 2, "X: the guess is 100 x 3, but X is 100 x 1");
  expect_failure("felsic solve P --method cg --guess absent", 2, "absent: ");
}

TEST_F(SolveSparse, AFailureIsReportedAndWritesNothing) {
  const Json report = report_of("P B -o X --method cg --max-iter 2", 1);
  expect_members(
      report, R"({"status": "not_converged", "ending": "iteration_limit", "iterations": 2, "output": null})");
  EXPECT_GT(report.at("relative_residual").get<double>(), 1e-3);
  save("S", real_coordinate + "2 2 4\n1 1 1\n1 2 1\n2 1 1\n2 2 1\n");
  const Json inconsistent = report_of("S " + save("b", "1\n0\n") + " -o X --method gmres --precond none", 1);
  EXPECT_NE(inconsistent.at("ending"), "converged");
  EXPECT_FALSE(std::filesystem::exists("X"));
}

TEST_F(SolveSparse, TheReportsNameTheMethodAndTheRemedy) {
  const std::string text = output_of("felsic solve P --method cg --precond none --precision mixed");
  EXPECT_TRUE(contains(text, "sparse cg with no preconditioner, iterated in single precision\n"));
  EXPECT_TRUE(contains(text, ", iterate "));
  const std::string hollow =
      save("H", real_coordinate + "2 2 3\n1 1 1\n1 2 2\n2 1 3\n") + " --precond jacobi";
  const std::string remedy = report_of(hollow).at("remedy");
  EXPECT_TRUE(contains(remedy, "row 2"));
  EXPECT_TRUE(contains(output_of("felsic solve " + hollow), remedy));
}

TEST_F(SolveSparse, CombinationsThatDoNotExistExitWithTwo) {
  const auto refuses = [](const std::string& arguments, const char* cause) {
    expect_failure("felsic solve -o X " + arguments, 2, cause);
  };
  refuses("P --method cg --accuracy forward", "--accuracy");
  refuses("P --storage dense --method idr",
          "--method idr asks for a Krylov method, which needs sparse storage, not --storage dense");
  refuses("P --storage dense --precond jacobi",
          "--precond asks for a Krylov method, which needs sparse storage, not --storage dense");
  refuses("P --method lu --last-iterate", "--last-iterate is only for the Krylov methods, not lu");
  refuses("P --storage dense --guess B",
          "--guess asks for a Krylov method, which needs sparse storage, not --storage dense");
  refuses("P --method lu --precond ilu0", "--precond is only for the Krylov methods, not lu");
  refuses("P --method cg --restart 5", "--restart is only for the method gmres, not cg");
  refuses("P --method gmres --restart 0", "--restart is 0");
  refuses("P --restart 5 --shadow-dimension 2", "not gmres, which --restart asks for");
  refuses("P --precond multigrid", "--precond");
  refuses("P --precond own", "--precond");
  refuses("B --precond jacobi", "B: A is 100 x 3, and must be square");
}

TEST_F(SolveSparse, OptionsAreRefusedBeforeTheDataIsRead) {
  save("Bad", real_coordinate + "2 3 1\nnot an entry\n");
  expect_failure("felsic solve Bad --method lu --block-size 4", 2, "--block-size");
  expect_failure("felsic solve Bad --method gmres", 2, "must be square");
}

TEST_F(SolveSparse, TheShadowDimensionAndTheBlockSizeAreObeyed) {
  const auto history = [](const std::string& options) { return report_of("P B " + options).at("history"); };
  EXPECT_EQ(history("--method idr --shadow-dimension 4"), history("--method idr"));
  EXPECT_NE(history("--method idr --shadow-dimension 1"), history("--method idr"));
  EXPECT_LT(history("--precond block-jacobi --block-size 32").size(),
            history("--precond block-jacobi --block-size 1").size());
}

}  // namespace
}  // namespace felsic::test
