// What the library chooses. testing/python/ runs the refusals of options through every interface.
#include "mixed/solver/resolve.hpp"

#include "core/card_tuning.hpp"
#include "mixed/solver/gpu_start.hpp"
#include "testing/mixed/rules/tables.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/simulated_gpu.hpp"

namespace felsic::detail {
namespace {

TEST(Resolve, EveryMethodAndPreconditionerHasOneRowAndOneName) {
  for (const MethodInfo& method : methods()) {
    EXPECT_EQ(&info(method.value), &method);
    EXPECT_EQ(std::ranges::count(methods(), method.name, &MethodInfo::name), 1);
  }
  for (const PreconditionerInfo& kind : preconditioners()) {
    EXPECT_EQ(&info(kind.value), &kind);
    EXPECT_EQ(std::ranges::count(preconditioners(), kind.name, &PreconditionerInfo::name), 1);
  }
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): a C program can pass any number
  const auto unknown = static_cast<Method>(200);
  EXPECT_TRUE(
      test::throws(ErrorCode::invalid_argument, "200", [&] { choose_route({}, {.method = unknown}); }));
}

TEST(Resolve, TheRoute) {
  using enum MatrixForm;
  struct Row {
    const char* what;
    MatrixTraits a;
    Options options;
    Family family;
    Method method;
    Storage storage;
  };
  for (const Row& row :
       Table<Row>{{"square", {dense, 9, 9}, {}, Family::direct, Method::automatic, Storage::dense},
                  {"a rectangle", {sparse, 9, 3, 27}, {}, Family::direct, Method::qr, Storage::sparse},
                  {"an operator", {function, 9, 9}, {}, Family::krylov, Method::automatic, Storage::sparse},
                  {"dense, by CG",
                   {dense, 9, 9},
                   {.method = Method::cg},
                   Family::krylov,
                   Method::cg,
                   Storage::sparse},
                  {"a Krylov option",
                   {dense, 9, 9},
                   {.krylov = {.restart = 5}},
                   Family::krylov,
                   Method::gmres,
                   Storage::sparse},
                  {"under a tenth full",
                   {unstored, 100, 100, 999},
                   {},
                   Family::direct,
                   Method::automatic,
                   Storage::sparse},
                  {"a tenth full",
                   {unstored, 100, 100, 1000},
                   {},
                   Family::direct,
                   Method::automatic,
                   Storage::dense},
                  {"a small rectangle",
                   {unstored, 10'000, 1000, 10'000},
                   {},
                   Family::direct,
                   Method::qr,
                   Storage::dense}}) {
    const Route route = choose_route(row.a, row.options);
    EXPECT_EQ(std::tie(route.family, route.method, route.storage),
              std::tie(row.family, row.method, row.storage))
        << row.what;
  }
}

TEST(Resolve, ThePrecisionOnTheCpu) {
  const auto dense = [](Index n) { return MatrixFacts{{MatrixForm::dense, n, n}}; };
  const auto sparse = [](Index entries, std::optional<FactorCost> cost = {}) {
    return MatrixFacts{.traits = {MatrixForm::sparse, 99, 99, entries}, .cost = std::move(cost)};
  };
  struct Row {
    const char* what;
    MatrixFacts a;
    Options options;
    WorkingPrecision precision;
  };
  const Options mixed{.precision = Precision::mixed};
  const Options by_cg{.method = Method::cg};
  for (const Row& row : Table<Row>{
           {"small", dense(999), {}, last},
           {"small, by request", dense(9), mixed, low},
           {"large", dense(1000), {.expected_rhs = 10}, low},
           {"large, in double by request", dense(1000), {.precision = Precision::double_precision}, last},
           {"many right-hand sides", dense(1000), {.expected_rhs = 11}, last},
           {"few flops", sparse(0, FactorCost{1000, 2.9e8}), {}, last},
           {"many flops", sparse(0, FactorCost{1'000'000, 3.2e8}), {.expected_rhs = 5}, low},
           {"and many solves", sparse(0, FactorCost{1'000'000, 3.2e8}), {.expected_rhs = 6}, last},
           {"sparse QR", sparse(0), {.precision = Precision::mixed, .method = Method::qr}, last},
           {"entries that stay in the cache", sparse(99'999), by_cg, last},
           {"more", sparse(100'000), by_cg, low},
           {"an operator", {{MatrixForm::function, 9, 9}}, {}, low},
           {"one in double alone",
            {.traits = {MatrixForm::function, 9, 9}, .has_single_functions = false},
            {},
            last}}) {
    const Resolved resolved = resolve(row.a, row.options);
    EXPECT_EQ(resolved.precision, row.precision) << row.what;
    EXPECT_EQ(resolved.placement.queue.device(), Device::cpu()) << row.what;
    EXPECT_FALSE(resolved.placement.reason.empty()) << row.what;
  }
}

TEST(Resolve, ThePrecisionSuitsTheCard) {
  struct Row {
    int ratio;
    Index order;
    Index right_hand_sides;
    WorkingPrecision expected;
  };
  test::SimulatedGpu card;
  for (const Row& row : Table<Row>{{2, 4095, 1, last},
                                   {2, 4096, 32, low},
                                   {2, 4096, 33, last},
                                   {1, 4095, 1, last},
                                   {32, 1624, 1, last},
                                   {32, 1625, 203, low},
                                   {32, 1625, 204, last},
                                   {64, 1289, 1, last},
                                   {64, 1290, 1, low},
                                   {64, 16384, 4096, low},
                                   {64, 16384, 4097, last}}) {
    card.tuning = tuning_for_card(gpu_tuning, row.ratio);
    const MatrixFacts a{{MatrixForm::dense, row.order, row.order}, card.device(), sizeof(double)};
    EXPECT_EQ(resolve(a, {.expected_rhs = row.right_hand_sides}).precision, row.expected)
        << "ratio " << row.ratio << ", order " << row.order << ", " << row.right_hand_sides << " columns";
  }
  EXPECT_EQ(tuning_for_card(gpu_tuning, 64).mixed_cholesky_multiple, 1);
  EXPECT_EQ(tuning_for_card(gpu_tuning, 64).flops_per_byte, 1) << "factors in double are dear beside a step";
}

TEST(Resolve, CudaIsStartedOnceTheSolvesHaveCostAsMuch) {
  const auto solves_on_host = [](double order, int threads) {
    GpuStart start;
    int count = 0;
    while (!start.is_repaid_with(2 * order * order * order / 3, threads)) ++count;
    return count;
  };
  EXPECT_EQ(solves_on_host(4000, 16), 7);
  EXPECT_EQ(solves_on_host(8000, 16), 0);
  EXPECT_EQ(solves_on_host(2000, 2), 7);
  EXPECT_EQ(solves_on_host(4000, 2), 0);
}

TEST(Resolve, CholeskyOrLu) {
  struct Row {
    Method wanted;
    bool is_hermitian;
    bool is_positive;
    Method method;
    bool has_defect = false;
  };
  for (const Row& row : Table<Row>{{Method::automatic, true, true, Method::cholesky},
                                   {Method::automatic, false, true, Method::lu},
                                   {Method::automatic, true, false, Method::lu},
                                   {Method::lu, true, true, Method::lu},
                                   {Method::cholesky, true, false, Method::cholesky, true}}) {
    const SquareMethod chosen = resolve_square_method(
        row.wanted,
        {false, [&] { return row.is_hermitian ? std::nullopt : std::optional<std::string>("here"); },
         [&] { return row.is_positive ? std::nullopt : std::optional(diagonal_not_positive(0)); }});
    EXPECT_EQ(chosen.method, row.method);
    EXPECT_EQ(chosen.defect.has_value(), row.has_defect);
  }
}

TEST(Resolve, TheKrylovMethodAndItsPreconditioner) {
  using enum Preconditioner;
  struct Row {
    Method wanted;
    Preconditioner named;
    MatrixForm form;
    bool is_hermitian;
    Method method;
    Preconditioner preconditioner;
  };
  for (const Row& row :
       Table<Row>{{Method::automatic, automatic, MatrixForm::sparse, true, Method::cg, jacobi},
                  {Method::automatic, automatic, MatrixForm::sparse, false, Method::gmres, ilu0},
                  {Method::automatic, ic0, MatrixForm::sparse, true, Method::cg, ic0},
                  {Method::automatic, ilu0, MatrixForm::sparse, true, Method::gmres, ilu0},
                  {Method::automatic, automatic, MatrixForm::function, true, Method::gmres, none},
                  {Method::minres, automatic, MatrixForm::sparse, false, Method::minres, jacobi},
                  {Method::idr, automatic, MatrixForm::sparse, true, Method::idr, ilu0}}) {
    const KrylovMethod chosen =
        resolve_krylov_method({.method = row.wanted, .krylov = {.preconditioner = row.named}}, row.form,
                              [&] { return row.is_hermitian; });
    EXPECT_EQ(chosen.method, row.method);
    EXPECT_EQ(chosen.preconditioner, row.preconditioner);
  }
}

TEST(Resolve, WhenIterationMayReplaceFactorsThatDoNotFit) {
  const MatrixTraits square{MatrixForm::sparse, 9, 9, 9};
  EXPECT_TRUE(may_iterate_instead(square, {}));
  EXPECT_FALSE(may_iterate_instead(square, {.method = Method::lu}));
  EXPECT_FALSE(may_iterate_instead(square, {.accuracy = Accuracy::forward}));
  EXPECT_FALSE(may_iterate_instead({MatrixForm::sparse, 9, 8, 9}, {}));
  EXPECT_FALSE(may_iterate_instead({MatrixForm::sparse, 9, 9, 8}, {}));
}

}  // namespace
}  // namespace felsic::detail
