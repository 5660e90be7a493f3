// `solve`, `Solver` and `KrylovSolver`.
#include "sparse/suitesparse/adapter.hpp"
#include "testing/resources/driver.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

using Work = decltype(Driver::work);

constexpr const char* in_single = "single felsic";
constexpr const char* in_double = "double felsic";
constexpr auto slow = Driver::Kind::slow;

/// For `solve` and `Solver`, which throw nothing but `Error`.
template <class Call>
void without_bad_alloc(const Call& call) {
  try {
    call();
  } catch (const std::bad_alloc&) {
    throw BrokenPromise{"a solver threw std::bad_alloc"};
  }
}

Options mixed(Caller& caller, Options options = {}) {
  options.queue = caller.queue();
  if (options.precision == Precision::automatic) options.precision = Precision::mixed;
  return options;
}

Work by_solver(const Options& given = {}, Op op = Op::none) {
  return [=](const Problem& problem, Caller& caller) {
    const Options options = mixed(caller, given);
    without_bad_alloc([&] {
      if (!caller.solver && problem.sparse) caller.solver.emplace(*problem.sparse, options);
      if (!caller.solver) caller.solver.emplace(View<const double>(problem.dense), options);
      caller.report = caller.solver->solve(caller.b(), caller.x(), op);
    });
    if (options.accuracy == Accuracy::forward && !caller.report->forward_error_bound)
      throw BrokenPromise{"there is no bound on the forward error"};
  };
}

/// For sparse factors whose first transposed solve allocates more. Only the plain solve after it is judged.
void both_ways(const Problem& problem, Caller& caller) {
  const Options options = mixed(caller);
  const Matrix<double> unjudged(caller.b().rows(), caller.b().columns());
  without_bad_alloc([&] {
    if (!caller.solver) caller.solver.emplace(*problem.sparse, options);
    (void)caller.solver->solve(caller.b(), unjudged, Op::transpose);
    caller.report = caller.solver->solve(caller.b(), caller.x());
  });
}

/// From a matrix that lives on the device, which is then chosen without being named.
void by_solve(const Problem& problem, Caller& caller) {
  const auto sparse = problem.sparse ? std::optional(problem.sparse->to(caller.device)) : std::nullopt;
  const auto dense = problem.dense.to(caller.device);
  std::optional<Solution<double>> solution;
  without_bad_alloc(
      [&] { solution = sparse ? solve(*sparse, caller.b()) : solve<double>(dense, caller.b()); });
  copy<double>(Queue(), solution->x, caller.x());
  caller.report = std::move(solution->report);
}

Work in_complex(const Shared& real) {
  using Complex = std::complex<double>;
  const auto a = std::make_shared<const Matrix<Complex>>(converted<Complex, double>(real->dense));
  return [a](const Problem& /*problem*/, Caller& caller) {
    auto [x, report] = solve<Complex>(*a, converted<Complex, double>(caller.b()), mixed(caller));
    copy<double>(Queue(), converted<double, Complex>(x), caller.x());
    caller.report = std::move(report);
  };
}

void require_refusal(Caller& caller) {
  try {
    (void)caller.solver->solve(caller.b(), caller.x());
  } catch (const Error& error) {
    if (error.code() == ErrorCode::invalid_argument) return;
    throw;
  }
  throw BrokenPromise{"a solver went on solving after its refactor failed"};
}

Work by_refactoring(const Shared& first) {
  return [=](const Problem& problem, Caller& caller) {
    const Options options = mixed(caller);
    if (!caller.solver && first->sparse) caller.solver.emplace(*first->sparse, options);
    if (!caller.solver) caller.solver.emplace(first->dense.to(caller.device), options);
    if (std::exchange(caller.refactor_failed, true)) require_refusal(caller);
    without_bad_alloc([&] {
      if (problem.sparse)
        caller.solver->refactor(*problem.sparse);
      else
        caller.solver->refactor(View<const double>(problem.dense));
    });
    caller.refactor_failed = false;
    caller.report = caller.solver->solve(caller.b(), caller.x());
  };
}

Work by_iteration(Method method, Preconditioner preconditioner, double tolerance = 1e-10) {
  return [=](const Problem& problem, Caller& caller) {
    if (!caller.krylov_solver) {
      caller.krylov_solver.emplace(*problem.sparse, KrylovOptions<double>{.queue = caller.queue(),
                                                                          .precision = Precision::mixed,
                                                                          .method = method,
                                                                          .preconditioner = preconditioner,
                                                                          .tolerance = tolerance});
    }
    caller.report = caller.krylov_solver->solve(caller.b(), caller.x());
  };
}

/// With the caller's own matrix, and the identity as the caller's own preconditioner.
void by_operators(const Problem& problem, Caller& caller) {
  if (!caller.krylov_solver) {
    const auto product = [a = problem.sparse->to(caller.device)](const Queue& queue, auto from, auto to) {
      multiply<double>(queue, 1, a, from, 0, to);
    };
    caller.krylov_solver.emplace(
        problem.unknowns(), Operator<double>{.in_double = product},
        KrylovOptions<double>{.queue = caller.queue(), .own_preconditioner = {.in_double = copy<double>}});
  }
  caller.report = caller.krylov_solver->solve(caller.b(), caller.x());
}

std::vector<Driver> dense_drivers(const Stock& stock) {
  const Index n = stock.sizes.dense_order;
  const Options forward{.accuracy = Accuracy::forward};
  const Options lu{.method = Method::lu};
  return {
      {"dense solve", stock.indefinite, by_solve, in_double},
      {"dense LU", stock.indefinite, by_solver(lu), in_single},
      {"dense LU, complex", stock.indefinite, in_complex(stock.indefinite), in_single},
      {"dense LU, many columns", problem_of(indefinite(n), 20), by_solver(lu), in_single},
      {"dense LU, falling back", stock.hard, by_solver(), in_double, slow},
      {"dense Cholesky, forward", stock.definite, by_solver(forward), in_single},
      {"dense Cholesky, complex", stock.definite, in_complex(stock.definite), in_single},
      {"dense Cholesky, falling back", problem_of(beyond_single(benign(n, n)), 8), by_solver(), in_double,
       slow},
      {"dense QR, forward", stock.tall, by_solver(forward), in_single},
      {"dense QR, complex", stock.tall, in_complex(stock.tall), in_single},
      {"dense QR, wide", problem_of(benign(n / 2, n)), by_solver(), in_single},
      {"dense QR, falling back", problem_of(beyond_single(benign(n, n / 2))), by_solver(), in_double},
      {"dense refactor", stock.indefinite, by_refactoring(stock.definite), in_single},
  };
}

std::vector<Driver> sparse_drivers(const Stock& stock) {
  Entries wider = on_grid(stock.sizes.factored);
  wider.list.push_back({0, wider.columns - 1, 0.4});
  Entries triangle = on_grid(stock.sizes.factored);
  std::erase_if(triangle.list, [](const Entry& entry) { return entry.column > entry.row; });
  Entries reducible = block_diagonal(130, 128);
  reducible.list.push_back({129, 0, 0.4});
  Entries paired = on_grid(stock.sizes.factored);
  paired.list.insert(paired.list.end(), {{paired.rows, 0, 1}, {0, paired.rows, 1}});
  paired.columns = ++paired.rows;
  const Options in_fronts{.ordering = Ordering::amd};
  const std::string last_resort = "double " + std::string(detail::suitesparse::lu_name());
  std::vector<Driver> drivers{
      {"sparse solve", stock.drifting_grid, by_solve, in_double},
      {"sparse Cholesky", stock.grid, by_solver(), in_single},
      {"sparse LU, transposed", stock.grid, by_solver({.method = Method::lu}, Op::transpose), in_single},
      {"sparse Cholesky in fronts", stock.grid, by_solver(in_fronts), in_single},
      {"sparse LU in fronts", stock.drifting_grid, by_solver(in_fronts), in_single},
      {"sparse LDLT in fronts", problem_of(paired), by_solver(in_fronts), in_single},
      {"sparse LDLT by name", problem_of(paired), by_solver({.method = Method::ldlt}), in_single},
      {"sparse LDLT, quasi-definite", problem_of(times(-1, on_grid(stock.sizes.factored))),
       by_solver({.method = Method::ldlt}), in_single},
      {"sparse triangle", problem_of(triangle), both_ways, in_single},
      {"sparse band", problem_of(on_grid({.points = {2, 20, 1}, .drift = 1})), by_solver(), in_single},
      {"sparse LU by stages", problem_of(reducible), both_ways, in_single, slow},
      {"sparse LU, falling back", problem_of(nearly_singular_pairs(16, 1e-9)), by_solver(), in_double, slow},
      {"sparse LU, last resort", problem_of(shooting(160)), by_solver(in_fronts), last_resort, slow},
      {"sparse refactor, new values", stock.drifting_grid, by_refactoring(stock.grid), in_single},
      {"sparse refactor, new entry", problem_of(wider), by_refactoring(stock.grid), in_single},
  };
  if (detail::suitesparse::has_qr())
    drivers.push_back({"sparse QR", problem_of(stacked(wider)), by_solver(), "double spqr"});
  return drivers;
}

std::vector<Driver> krylov_drivers(const Stock& stock) {
  using enum Preconditioner;
  const Shared grid = problem_of(on_grid(stock.sizes.iterated));
  const Shared poorly_dominated = problem_of(on_grid(stock.sizes.factored));
  // Only double precision tells this B from the null space of A in single.
  const auto hard = std::make_shared<Problem>(
      Problem{{}, as_csr<double>(nearly_singular_pairs(1, 1e-5), Device::cpu()), Vector<double>{1, -1}});
  return {
      {"CG with IC(0)", grid, by_iteration(Method::cg, ic0), in_single},
      {"MINRES with Jacobi", grid, by_iteration(Method::minres, jacobi), in_single},
      {"BiCGSTAB with block Jacobi", grid, by_iteration(Method::bicgstab, block_jacobi), in_single},
      {"GMRES with ILU(0)", grid, by_iteration(Method::gmres, ilu0), in_single},
      {"CG with multigrid", poorly_dominated, by_iteration(Method::cg, amg), in_single, slow},
      {"IDR", grid, by_iteration(Method::idr, none), in_single},
      {"GMRES with operators", grid, by_operators, in_double},
      {"CG, falling back", hard, by_iteration(Method::cg, none, 1e-6), in_double},
  };
}

}  // namespace

std::vector<Driver> solver_drivers(const Stock& stock) {
  std::vector<Driver> drivers;
  for (const auto part : {dense_drivers, sparse_drivers, krylov_drivers})
    std::ranges::move(part(stock), std::back_inserter(drivers));
  return drivers;
}

}  // namespace felsic::test
