// A fault on one rank must become the same error on all. A test that leaves a rank waiting times out.
#include "testing/distributed/layouts.hpp"
#include "testing/mixed/checks.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/failing_new.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

using Dense = mpi::DenseSolver<double>;
using Sparse = mpi::SparseSolver<double>;

bool am_last() { return my_rank() == rank_count() - 1; }

::testing::AssertionResult refused(std::string_view words, const std::function<void()>& work) {
  return throws(ErrorCode::invalid_argument, words, work);
}

TEST(FailureOverMpi, NamesAnElementThatIsNotFinite) {
  for (const Layout& layout : all_layouts()) {
    SCOPED_TRACE(layout);
    const Matrix<double> a = uniform<double>(30, 30);
    Matrix<double> bad = a.to(Device::cpu());
    bad(28, 17) = std::numeric_limits<double>::infinity();
    EXPECT_TRUE(
        refused("A holds infinity in row 29, column 18", [&] { AnySolver<double>(layout, bad, {}); }));
    AnySolver<double> solver(layout, a, {});
    EXPECT_TRUE(refused("B holds infinity in row 29, column 18", [&] { (void)solver.solve(bad); }));
    EXPECT_TRUE(solver.solve(a).report.solved());
    EXPECT_TRUE(refused("A holds", [&] { solver.refactor(bad); }));
    EXPECT_TRUE(refused("its last refactor failed", [&] { (void)solver.solve(a); }));
    solver.refactor(a);
    EXPECT_TRUE(solver.solve(a).report.solved());
  }
}

TEST(FailureOverMpi, RefusesWhatTheEnginesCannotDo) {
  for (const Layout& layout : all_layouts()) {
    SCOPED_TRACE(layout);
    Matrix<double> a = positive_definite<double>(MatrixType::uniform, 30);
    a(27, 20) += 1;
    const auto make = [&](const Options& options) { AnySolver<double>(layout, a, options); };
    EXPECT_TRUE(refused("needs a symmetric matrix, and A is not: compare row 2",
                        [&] { make({.method = Method::cholesky}); }));
    EXPECT_TRUE(refused(layout.is_sparse() ? "LDLT needs a symmetric matrix, and A is not: compare row 2"
                                           : "ScaLAPACK has no LDLT",
                        [&] { make({.method = Method::ldlt}); }));
    EXPECT_TRUE(refused("triangle is not an option", [&] { make({.triangle = Uplo::lower}); }));
    EXPECT_TRUE(refused("null_space is not an option", [&] { make({.null_space = View<const double>()}); }));
    EXPECT_TRUE(refused("lu, cholesky and ldlt, and not qr", [&] { make({.method = Method::qr}); }));
    EXPECT_TRUE(refused("rcond is only for the method qr", [&] { make({.rcond = 0.1}); }));
    EXPECT_TRUE(refused("ordering is not an option", [&] { make({.ordering = Ordering::amd}); }));
    EXPECT_TRUE(refused("progress is not an option",
                        [&] { make({.progress = [](Activity, double) { return true; }}); }));
    EXPECT_TRUE(refused("must be square", [&] { AnySolver<double>(layout, uniform<double>(30, 20), {}); }));
    EXPECT_TRUE(refused("tolerance", [&] { make({.tolerance = am_last() ? -1 : 1}); }));
    EXPECT_TRUE(
        refused("B is", [&] { (void)AnySolver<double>(layout, a, {}).solve(uniform<double>(29, 1)); }));
  }
  const auto complex = uniform<std::complex<double>>(4, 4);
  EXPECT_TRUE(refused("no Cholesky for complex",
                      [&] { AnySolver<std::complex<double>>({}, complex, {.method = Method::cholesky}); }));
  EXPECT_TRUE(refused("MUMPS has no Hermitian form", [&] {
    AnySolver<std::complex<double>>({}, positive_definite<std::complex<double>>(MatrixType::uniform, 4),
                                    {.method = Method::ldlt});
  }));
  EXPECT_TRUE(refused("MPI_COMM_NULL", [&] { Dense(MPI_COMM_NULL, {}); }));
}

TEST(FailureOverMpi, RefusesRanksThatDisagree) {
  if (rank_count() == 1) GTEST_SKIP() << "one rank always agrees";
  for (const Layout& layout : all_layouts()) {
    const Matrix<double> a = uniform<double>(20, 20);
    EXPECT_TRUE(refused("the same precision (on rank", [&] {
      AnySolver<double>(layout, a, {.precision = am_last() ? Precision::mixed : Precision::automatic});
    }));
    AnySolver<double> solver(layout, a, {});
    EXPECT_TRUE(refused("the same op", [&] { (void)solver.solve(a, am_last() ? Op::transpose : Op::none); }));
    const Matrix<double> b = uniform<double>(20, my_rank() == 0 ? 2 : 1);
    EXPECT_TRUE(refused(layout.is_sparse() ? "the same number of columns" : "differs",
                        [&] { (void)solver.solve(b); }));
  }
}

TEST(FailureOverMpi, RefusesABadDescriptor) {
  const Layout layout = dense_layouts().front();
  const Matrix<double> a = uniform<double>(40, 40);
  const auto with = [&](int member, int value) {
    return [&a, &layout, member, value] {
      Share<double> share(layout, a);
      share.descriptor.at(member) = value;
      Dense(MPI_COMM_WORLD, share.cyclic());
    };
  };
  EXPECT_TRUE(refused("has the type 501", with(0, 501)));
  EXPECT_TRUE(refused("names a BLACS grid on no rank", with(1, 9999)));
  EXPECT_TRUE(refused("blocks cannot be 0 x", with(4, 0)));
  EXPECT_TRUE(refused("needs square ones", with(5, 3)));
  EXPECT_TRUE(refused("outside its 1 x", with(6, 1)));
  EXPECT_TRUE(refused("leading dimension is 39", with(8, am_last() ? 39 : 42)));
  Share<double> share(layout, a);
  EXPECT_TRUE(refused("A is null", [&] {
    Dense(MPI_COMM_WORLD, {am_last() ? nullptr : share.cyclic().values, share.descriptor.data()});
  }));
  EXPECT_TRUE(refused("descriptor is null", [&] {
    Dense(MPI_COMM_WORLD, {share.cyclic().values, am_last() ? nullptr : share.descriptor.data()});
  }));
  if (rank_count() > 1) {
    EXPECT_TRUE(refused("lacks some processes", [&] { Dense(MPI_COMM_SELF, share.cyclic()); }));
  }
}

/// Fails the last rank's allocations in turn, with a stride that keeps the test short, until `work` has no
/// more.
void fail_allocations(const std::function<void()>& work, const std::function<void()>& afterwards) {
  for (Index successes = 0;; successes += 1 + successes / 40) {
    std::optional<ErrorCode> code;
    try {
      const FailingNew failing(am_last() ? successes : -1);
      work();
    } catch (const Error& error) {
      code = error.code();
    }
    int failed = FailingNew::has_failed() ? 1 : 0;
    MPI_Bcast(&failed, 1, MPI_INT, rank_count() - 1, MPI_COMM_WORLD);
    if (failed == 0) {
      EXPECT_GT(successes, 20);
      return;
    }
    EXPECT_EQ(code, ErrorCode::out_of_memory) << successes;
    afterwards();
  }
}

TEST(FailureOverMpi, AnAllocationFailsOnOneRank) {
  // Factors are made in both precisions.
  const Matrix<double> a = with_condition<double>(12, 1e13);
  const Matrix<double> b = uniform<double>(12, 1);
  const Options options{.precision = Precision::mixed, .accuracy = Accuracy::forward};
  const auto try_with = [&](const Layout& layout, const auto& make, const auto& solve_in_place) {
    fail_allocations([&] { make(); }, [] {});
    auto solver = make();
    Share<double> x(layout, b);
    fail_allocations([&] { (void)solve_in_place(solver, x); },
                     [&] { EXPECT_TRUE(same_bits<double>(x.gathered(), b)); });
    x = Share<double>(layout, b);
    const Report report = solve_in_place(solver, x);
    EXPECT_TRUE(truly_solved<double>(report, a, x.gathered(), b));
  };
  const Layout grid{1, rank_count(), 2};
  Share<double> cyclic(grid, a);
  try_with(
      grid, [&] { return Dense(MPI_COMM_WORLD, cyclic.cyclic(), options); },
      [](Dense& solver, Share<double>& x) { return solver.solve(x.cyclic(), x.cyclic()); });
  const Csr<double> rows = Share<double>({}, a).sparse();
  try_with(
      {}, [&] { return Sparse(MPI_COMM_WORLD, rows, options); },
      [](Sparse& solver, Share<double>& x) { return solver.solve(x.view(), x.view()); });
}

}  // namespace
}  // namespace felsic::test
