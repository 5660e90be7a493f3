#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <sstream>
#include <string>
#include <vector>

#include "testing/cli/command_line.hpp"

namespace felsic::test {
namespace {

/// The parameter is the storage.
class FactorCommand : public CommandLine, public ::testing::WithParamInterface<std::string> {
 protected:
  FactorCommand() {
    // These are L Lᴴ, where L = [2 0; 1 3] or [2 0; i 3].
    save("definite", real_array + "2 2\n4\n2\n2\n10\n");
    save("hermitian", "%%MatrixMarket matrix array complex hermitian\n2 2\n4 0\n0 2\n10 0\n");
    save("indefinite", real_array + "2 2\n1\n2\n2\n1\n");
    save("semidefinite", real_array + "2 2\n1\n1\n1\n1\n");
    save("general", real_array + "2 2\n1\n2\n3\n4\n");
    save("tall", real_array + "2 1\n1\n1\n");
    save("B", "1\n2\n");
  }

  static std::string factor(const std::string& arguments) {
    return "felsic factor " + arguments + " --storage " + GetParam();
  }

  static Json report_of(const std::string& arguments, int exit_code = 0) {
    const Result result = run(factor(arguments + " --json"));
    EXPECT_EQ(result.exit_code, exit_code) << arguments;
    EXPECT_EQ(result.err, "") << arguments;
    return Json::parse(result.out);
  }

  /// G is triangular only in the natural ordering.
  static std::string in_order(const std::string& arguments) {
    return GetParam() == "sparse" ? arguments + " --ordering natural" : arguments;
  }

  /// `wanted` has two numbers for a complex element.
  static void expect_x(const std::string& arguments, const std::vector<double>& wanted,
                       double error = 1e-14) {
    SCOPED_TRACE(arguments);
    EXPECT_EQ(report_of(arguments + " -o X").at("output"), "X");
    std::istringstream file(load("X"));
    std::string line;
    std::getline(file, line);
    std::getline(file, line);
    std::vector<double> found;
    for (double number = 0; file >> number;) found.push_back(number);
    ASSERT_EQ(found.size(), wanted.size());
    for (std::size_t k = 0; k < wanted.size(); ++k) EXPECT_NEAR(found[k], wanted[k], error);
  }

  static void expect_no_x(const std::string& arguments, const char* status) {
    const Json report = report_of(arguments + " -o none", 1);
    EXPECT_EQ(report.at("status"), status) << arguments;
    EXPECT_TRUE(report.at("reason").is_string() && report.at("output").is_null()) << arguments;
    EXPECT_FALSE(std::filesystem::exists("none")) << arguments;
  }
};

TEST_P(FactorCommand, ReportsTheDeterminantAndTheCondition) {
  const Json report = report_of("definite");
  expect_members(report,
                 R"({"status": "factored", "method": "cholesky", "factor_precision": "double", "sign": 1,
                             "fallback": null, "use": null, "right_hand_sides": 0, "backward_error": null})");
  EXPECT_EQ(report.at("storage"), GetParam());
  EXPECT_NEAR(report.at("log_modulus").get<double>(), std::log(36), 1e-14);
  EXPECT_NEAR(report.at("rcond").get<double>(), 0.25, 1e-12);
  EXPECT_NEAR(report_of("general --triangle upper").at("log_modulus").get<double>(), std::log(5), 1e-14);

  const std::string text = output_of(factor("general"));
  for (const char* line :
       {"status             factored\n", "matrix             2 x 2 real\n", "sign of det A      -1\n",
        "log |det A|        0.693147180559", "rcond              4.8e-02\n"})
    EXPECT_TRUE(contains(text, line));
}

TEST_P(FactorCommand, GivesAComplexSignAsAPair) {
  save("A", "%%MatrixMarket matrix array complex general\n2 2\n1 0\n0 0\n0 3\n0 -2\n");
  expect_members(report_of("A"), R"({"field": "complex", "sign": [0, -1]})");
  EXPECT_TRUE(contains(output_of(factor("A")), "sign of det A      0-1i\n"));
}

TEST_P(FactorCommand, GivesTheInertiaByLdlt) {
  expect_members(report_of("indefinite --method ldlt"),
                 R"({"sign": -1, "inertia": {"positive": 1, "negative": 1, "zero": 0, "certain": true}})");
  EXPECT_TRUE(
      contains(run(factor("semidefinite --method ldlt")).out, "1 positive, 0 negative, 1 zero; uncertain"));
  save("symmetric", "%%MatrixMarket matrix array complex symmetric\n2 2\n1 0\n0 2\n1 0\n");
  expect_members(report_of("symmetric --method ldlt"), R"({"method": "ldlt", "inertia": null})");
}

TEST_P(FactorCommand, KeepsSinglePrecisionIfAsked) {
  const Json report = report_of("definite --precision mixed --solve-factor B");
  expect_members(report, R"({"factor_precision": "single", "use": "solve-factor", "output": null})");
  EXPECT_NEAR(report.at("log_modulus").get<double>(), std::log(36), 1e-5);
}

TEST_P(FactorCommand, ReportsAMatrixThatHasNoFactors) {
  expect_members(report_of("semidefinite", 1),
                 R"({"status": "singular", "sign": 0, "log_modulus": null, "rcond": 0})");
  EXPECT_TRUE(contains(run(factor("semidefinite")).out, "log |det A|        -inf\n"));
  expect_members(report_of("indefinite --method cholesky", 1),
                 R"({"status": "not_positive_definite", "sign": null, "log_modulus": null, "rcond": null})");
}

TEST_P(FactorCommand, GivesTheRankOfARectangle) {
  expect_members(report_of("tall"), R"({"status": "factored", "rank": 1, "sign": null, "rcond": null})");
  expect_x("tall --apply B", {1.5});
}

TEST_P(FactorCommand, AppliesTheFactors) {
  save("two", "1 7\n2 10\n");
  expect_x("general --apply two", {1, 0, 1, 2});
  expect_x("general --apply B --op transpose", {0, 0.5});
  expect_x("general --apply B --precision mixed", {1, 0}, 1e-5);
  const Result piped = run(factor("general --apply - -o - < B"));
  EXPECT_TRUE(piped.out.starts_with(real_array));
  EXPECT_TRUE(contains(piped.err, "factored"));
}

TEST_P(FactorCommand, UsesTheCholeskyFactor) {
  expect_x(in_order("definite --multiply-factor B"), {2, 7});
  expect_x(in_order("definite --multiply-factor B --op transpose"), {4, 6});
  expect_x(in_order("definite --solve-factor B"), {0.5, 0.5});
  expect_x(in_order("definite --solve-factor B --op transpose"), {1.0 / 6, 2.0 / 3});
  expect_x(in_order("hermitian --multiply-factor B --op transpose"), {2, 2, 6, 0});
  expect_x(in_order("hermitian --multiply-factor B --op adjoint"), {2, -2, 6, 0});
  expect_x(in_order("semidefinite --multiply-factor B"), {1, 1}, 1e-6);
}

TEST_P(FactorCommand, WritesNoXWithoutSuitableFactors) {
  expect_no_x("semidefinite --apply B", "singular");
  expect_no_x("semidefinite --solve-factor B", "singular");
  expect_no_x("indefinite --solve-factor B", "not_positive_definite");
  expect_no_x("indefinite --apply B --method cholesky", "not_positive_definite");
  expect_no_x("general --multiply-factor B", "not_positive_definite");
}

TEST_P(FactorCommand, RefusesBadUsage) {
  save("long", "1\n2\n3\n");
  expect_failure(factor("definite -o X"), 2, "need one of --apply");
  expect_failure(factor("definite --op transpose"), 2, "need one of --apply");
  expect_failure(factor("definite --apply B --solve-factor B"), 2, "excludes");
  expect_failure(factor("definite --method cg"), 2, "cg not in");
  expect_failure(factor("definite --tol 1e-3"), 2, "--tol");
  expect_failure(factor("definite --apply long -o X"), 2, "long");
  expect_failure(factor("definite --solve-factor B --method lu -o X"), 2,
                 "--solve-factor is only for the method cholesky, not lu");
  expect_failure(factor("tall --multiply-factor B"), 2, "needs a square matrix, not 2 x 1");
}

INSTANTIATE_TEST_SUITE_P(Storages, FactorCommand, ::testing::Values("dense", "sparse"),
                         [](const auto& storage) { return storage.param; });

}  // namespace
}  // namespace felsic::test
