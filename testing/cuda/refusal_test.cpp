// The calls that wait for the GPU, which must refuse to be captured in a CUDA graph.
#include "felsic.h"
#include "magmasparse.h"
#include "testing/cuda/capturing.hpp"

namespace felsic::test {
namespace {

#define EXPECT_REFUSES(...) expect_refuses([&](const Queue& queue) { static_cast<void>(__VA_ARGS__); })
#define EXPECT_MAGMA_REFUSES(...) expect_refuses(through_magma([&](magma_queue_t queue) { __VA_ARGS__; }))

class Refusal : public Capturing {
 protected:
  static constexpr int n = 100;

  /// Swaps each row with itself.
  [[nodiscard]] Matrix<int> plain_pivots() const {
    Vector<int> pivots(n);
    for (int i = 0; i < n; ++i) pivots[i] = i + 1;
    return pivots.to(device());
  }
};
FELSIC_ON_DEVICES(Refusal, DeviceKind::gpu);

TEST_P(Refusal, RoutinesThatWait) {
  using T = double;
  const auto a = heavy<T>(n);
  const auto b = array<T>(n, n);
  const auto t = array<T>(n, n);
  const auto x = array<T>(n, 1);
  const auto single = array<float>(n, n);
  const auto pivots = plain_pivots();
  EXPECT_REFUSES(dot<T>(queue, x, x));
  EXPECT_REFUSES(nrm2<T>(queue, x));
  EXPECT_REFUSES(asum<T>(queue, x));
  EXPECT_REFUSES(iamax<T>(queue, x));
  EXPECT_REFUSES(lange<T>(queue, Norm::one, a));
  EXPECT_REFUSES(lanhe<T>(queue, Norm::one, Uplo::lower, a));
  EXPECT_REFUSES(dlag2s(queue, a, single));
  EXPECT_REFUSES(slag2d(queue, single, a));
  EXPECT_REFUSES(getrf<T>(queue, a, pivots));
  EXPECT_REFUSES(getrs<T>(queue, Op::none, a, pivots, b));
  EXPECT_REFUSES(gesv<T>(queue, a, pivots, b));
  EXPECT_REFUSES(getri<T>(queue, a, pivots));
  EXPECT_REFUSES(getrf_nopiv<T>(queue, a));
  EXPECT_REFUSES(getrs_nopiv<T>(queue, Op::none, a, b));
  EXPECT_REFUSES(potrf<T>(queue, Uplo::lower, a));
  EXPECT_REFUSES(potrs<T>(queue, Uplo::lower, a, b));
  EXPECT_REFUSES(posv<T>(queue, Uplo::lower, a, b));
  EXPECT_REFUSES(sytrf<T>(queue, Uplo::lower, a, pivots));
  EXPECT_REFUSES(sytrs<T>(queue, Uplo::lower, a, pivots, b));
  EXPECT_REFUSES(hetrf_nopiv<T>(queue, Uplo::lower, a));
  EXPECT_REFUSES(hetrs_nopiv<T>(queue, Uplo::lower, a, b));
  EXPECT_REFUSES(heinertia<T>(queue, Uplo::lower, a, pivots));
  EXPECT_REFUSES(heinertia_nopiv<T>(queue, a));
  EXPECT_REFUSES(trtri<T>(queue, Uplo::lower, Diag::unit, a));
  EXPECT_REFUSES(potri<T>(queue, Uplo::lower, a));
  EXPECT_REFUSES(gecon<T>(queue, Norm::one, a, 1));
  EXPECT_REFUSES(pocon<T>(queue, Uplo::lower, a, 1));
  EXPECT_REFUSES(geqrf<T>(queue, a, x));
  EXPECT_REFUSES(unmqr<T>(queue, Side::left, Op::none, a, x, b));
  EXPECT_REFUSES(ungqr<T>(queue, a, x));
  EXPECT_REFUSES(gels<T>(queue, Op::none, a, b));
  EXPECT_REFUSES(larfg<T>(queue, x, t.block(0, 0, 1, 1)));
  EXPECT_REFUSES(larft<T>(queue, Direct::forward, StoreV::columnwise, a, x, t));
  EXPECT_REFUSES(larfb<T>(queue, Side::left, Op::none, Direct::forward, StoreV::columnwise, a, t, b));
  EXPECT_REFUSES(copy<T>(queue, a, b));
  EXPECT_REFUSES(queue.synchronize());
  const Queue outside(device());
  EXPECT_REFUSES(queue.wait(outside));
}

TEST_P(Refusal, CheckedBatches) {
  constexpr Index count = 3;
  const auto a = batch<double>(n, n, count, n);
  const auto b = batch<double>(n, 1, count);
  const auto x = batch<double>(n, 1, count);
  const Vector<batched::MemberReport> reports(count, device());
  EXPECT_REFUSES(batched::solve<double>(queue, a, b, x, reports));
}

TEST_P(Refusal, Solvers) {
  const auto a = heavy<double>(n);
  const auto b = array<double>(n, 1);
  const auto x = array<double>(n, 1);
  const Csr<double> sparse = to_csr<double>(dominant<double>(n, n)).to(device());
  const auto in = [](const Queue& queue, Method method = Method::automatic) {
    Options options;
    options.queue = queue;
    options.method = method;
    return options;
  };
  EXPECT_REFUSES(solve<double>(a, b, in(queue)));
  EXPECT_REFUSES(solve<double>(sparse, b, in(queue)));
  EXPECT_REFUSES(Solver<double>(a, in(queue)));
  EXPECT_REFUSES(Solver<double>(sparse, in(queue, Method::lu)));
  EXPECT_REFUSES(KrylovSolver<double>(sparse, {.queue = queue}));

  // A solver that has refused keeps its matrix.
  load(0);
  for (const Queue& own : std::vector(queues_)) {
    queues_ = {own};
    Solver<double> direct(a, in(own));
    Solver<double> iterative(sparse, in(own, Method::gmres));
    expect_refuses([&](const Queue&) { EXPECT_TRUE(direct.solve(b, x).solved()); });
    expect_refuses([&](const Queue&) { EXPECT_TRUE(iterative.solve(b, x).solved()); });
    expect_refuses([&](const Queue&) { iterative.refactor(sparse); });
    EXPECT_NE(capture(own, [&] { EXPECT_THROW(direct.refactor(a), Error); }), nullptr);
    EXPECT_TRUE(direct.solve(b, x).solved());
  }
}

TEST_P(Refusal, TheCInterface) {
  const auto described = [](View<double> view) {
    felsic_matrix matrix = felsic_dense(FELSIC_REAL, view.rows(), view.columns(), view.data(), view.ld());
    matrix.location = FELSIC_GPU;
    return matrix;
  };
  const auto check = [](int status) {
    if (status != FELSIC_OK) throw Error(ErrorCode::invalid_argument, felsic_last_error());
  };
  const felsic_matrix a = described(heavy<double>(n));
  felsic_matrix x = described(array<double>(n, 1));
  queues_.pop_back();
  felsic_options options = felsic_default_options();
  options.device = FELSIC_GPU;
  options.cuda_stream = queues_[0].cuda_stream();
  felsic_solver* solver = nullptr;
  expect_refuses([&](const Queue&) { check(felsic_create(&solver, &a, &options)); });
  expect_refuses([&](const Queue&) { check(felsic_solve(solver, FELSIC_NO_TRANSPOSE, &x, &x)); });
  expect_refuses([&](const Queue&) { check(felsic_refactor(solver, &a)); });
  felsic_destroy(solver);
}

TEST_P(Refusal, MagmasRoutines) {
  double* a = heavy<double>(n).data();
  double* b = array<double>(n, n).data();
  float* single = array<float>(n, n).data();
  const auto pivots = plain_pivots().to(Device::cpu());
  std::vector<double> on_host(n);
  magma_int_t info = 0;
  EXPECT_MAGMA_REFUSES(magma_ddot(n, a, 1, b, 1, queue));
  EXPECT_MAGMA_REFUSES(magma_ddot(n, a, -1, b, 0, queue));
  EXPECT_MAGMA_REFUSES(magmablas_dlaswp(n, a, n, 1, n, pivots.data(), 1, queue));
  EXPECT_MAGMA_REFUSES(magmablas_dlag2s(n, n, a, n, single, n, queue, &info));
  EXPECT_MAGMA_REFUSES(magmablas_dlarfg(n, a, a + 1, 1, b, queue));
  EXPECT_MAGMA_REFUSES(magma_dgetf2_gpu(n, n, a, n, pivots.data(), queue, &info));
  EXPECT_MAGMA_REFUSES(magma_dgetvector(n, a, 1, on_host.data(), 1, queue));
  EXPECT_MAGMA_REFUSES(magma_dsetvector(n, on_host.data(), 1, a, 1, queue));
  EXPECT_MAGMA_REFUSES(magma_queue_sync(queue));
  EXPECT_MAGMA_REFUSES(magma_d_matrix x{};
                       if (magma_dvinit(&x, Magma_DEV, n, 1, 2, queue) == 0) magma_dmfree(&x, queue));
}

// These work outside the capturing stream. CUDA shows them a capture in a blocking stream, as Felsic's own
// queues have. Of any other they learn by invalidating it, and so they do when they allocate.
TEST_P(Refusal, CallsThatTakeNoQueue) {
  const auto a = heavy<double>(n);
  const auto factor = [&] {
    magma_int_t info = 0;
    return magma_dpotrf_gpu(MagmaLower, n, a.data(), n, &info);
  };
  const auto expect_names_capture = [](const std::function<void()>& work) {
    try {
      work();
      ADD_FAILURE() << "the call did not refuse";
    } catch (const Error& error) {
      EXPECT_NE(std::string(error.what()).find("graph capture"), std::string::npos) << error.what();
    }
  };
  load(0);
  EXPECT_EQ(factor(), 0);
  load(0);
  const std::string before = contents();
  for (const Queue& queue : queues_) {
    const Graph graph = capture(queue, [&] { EXPECT_EQ(factor(), MAGMA_ERR_NOT_SUPPORTED); });
    EXPECT_EQ(graph != nullptr, &queue == &queues_[1]);
    capture(queue, [&] { expect_names_capture([&] { static_cast<void>(to_csr<double>(a)); }); });
    capture(queue, [&] { expect_names_capture([&] { static_cast<void>(a.to(device())); }); });
    capture(queue, [&] { expect_names_capture([&] { Solver<double>{a}; }); });
    // A graph may refer to a matrix, so one that is freed must spoil the capture.
    Matrix<double> freed(n, n, device());
    EXPECT_EQ(capture(queue, [&] { freed = {}; }), nullptr);
  }
  EXPECT_TRUE(before == contents());
  EXPECT_EQ(factor(), 0);
  expect_replays([&](const Queue& queue) { transpose<double>(queue, a, a); });
}

}  // namespace
}  // namespace felsic::test
