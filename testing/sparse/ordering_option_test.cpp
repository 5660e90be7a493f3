// Which routes take `Options::ordering`, and which permutations are refused.
#include <numeric>

#include "testing/sparse/problems.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

constexpr MatrixTraits sparse_square{.form = MatrixForm::sparse, .rows = 3, .columns = 3, .entries = 9};

::testing::AssertionResult route_is_refused(const MatrixTraits& a, const Options& options,
                                            std::string_view words) {
  return throws(ErrorCode::invalid_argument, words, [&] { choose_route(a, options); });
}

TEST(OrderingOption, NamesTheFaultOfAPermutation) {
  const auto refused = [](std::vector<Index> given, std::string_view words) {
    return route_is_refused(sparse_square, {.ordering = std::move(given)}, words);
  };
  EXPECT_TRUE(refused({}, "ordering has 0 elements, and must have one for each of A's 3 rows"));
  EXPECT_TRUE(refused({0, 1, 2, 3}, "has 4 elements"));
  EXPECT_TRUE(refused({1, 2, 3}, "ordering[2] is 3, and must be from 0 to 2"));
  EXPECT_TRUE(refused({0, -1, 2}, "ordering[1] is -1"));
  EXPECT_TRUE(refused({0, 1, (Index{1} << 32) + 2}, "ordering[2] is 4294967298"));
  EXPECT_TRUE(refused({2, 0, 2}, "ordering[2] is 2, and so is ordering[0]"));
  EXPECT_TRUE(route_is_refused(sparse_square, {.ordering = Ordering{9}}, "no ordering with the number 9"));
}

TEST(OrderingOption, IsRefusedWhereNothingWouldUseIt) {
  for (const OrderingChoice& ordering :
       {OrderingChoice(Ordering::amd), OrderingChoice(std::vector<Index>{2, 0, 1})}) {
    const auto refused = [&](const MatrixTraits& a, Options options, std::string_view words) {
      options.ordering = ordering;
      EXPECT_THROW(choose_route(a, options), OptionError);
      return route_is_refused(a, options, words);
    };
    EXPECT_TRUE(refused({.rows = 3, .columns = 3}, {}, "ordering is only for sparse storage, not dense"));
    EXPECT_TRUE(refused(sparse_square, {.method = Method::cg}, "lu, cholesky and ldlt, not cg"));
    EXPECT_TRUE(
        refused(sparse_square, {.krylov = {.use_guess = true}}, "Krylov method, which use_guess asks for"));
    EXPECT_TRUE(refused({.form = MatrixForm::function, .rows = 3, .columns = 3}, {}, "not a Krylov method"));
    EXPECT_TRUE(refused(sparse_square, {.rcond = 0.1}, "not qr"));
    EXPECT_TRUE(
        refused({.form = MatrixForm::sparse, .rows = 3, .columns = 2}, {}, "qr, which a rectangle needs"));
  }
}

TEST(OrderingOption, ChoosesSparseFactorsWhereTheChoiceIsOpen) {
  const MatrixTraits full_file{.form = MatrixForm::unstored, .rows = 3, .columns = 3, .entries = 9};
  EXPECT_EQ(choose_route(full_file, {}).storage, Storage::dense);
  EXPECT_EQ(choose_route(full_file, {.ordering = Ordering::natural}).storage, Storage::sparse);
  const Options unpreconditioned{.krylov = {.preconditioner = Preconditioner::none},
                                 .ordering = Ordering::amd};
  EXPECT_EQ(choose_route(sparse_square, unpreconditioned).family, Family::direct);
}

// An arrow fills completely if its dense row comes first, and not at all if that comes last.
TEST(OrderingOption, IsTheOrderOfElimination) {
  constexpr int n = 200;
  Entries arrow = diagonal(std::vector<double>(n, n));
  for (int i = 1; i < n; ++i) arrow.list.insert(arrow.list.end(), {{i, 0, 1}, {0, i, 1}});
  const auto report_for = [&](OrderingChoice ordering) {
    const Options options{.device = Device::cpu(), .ordering = std::move(ordering)};
    Report report = solve(as_csr<double>(arrow, Device::cpu()), uniform<double>(n, 1), options).report;
    EXPECT_TRUE(report.solved());
    return report;
  };
  std::vector<Index> hub_last(n, 0);
  std::iota(hub_last.begin(), hub_last.end() - 1, 1);
  const Report natural = report_for(Ordering::natural);
  const Report given = report_for(hub_last);
  EXPECT_EQ(natural.ordering, "natural");
  EXPECT_EQ(natural.factor_entries, n * (n + 1) / 2);
  EXPECT_EQ(given.ordering, "given");
  EXPECT_LT(given.factor_entries, n * n / 8);
  EXPECT_EQ(report_for(Ordering::amd).ordering, "amd");
}

}  // namespace
}  // namespace felsic::test
