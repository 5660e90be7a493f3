// Krylov solves that should converge.
#include <cmath>
#include <string>

#include "testing/sparse/problems.hpp"
#include "testing/support/algebra.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"
#include "testing/support/padded.hpp"

namespace felsic::test {
namespace {

constexpr FactorPrecision single = FactorPrecision::single_precision;

bool suits(Preconditioner preconditioner, Method method) {
  const bool hermitian = grid_for(method).drift == 0;
  return preconditioner != (hermitian ? Preconditioner::ilu0 : Preconditioner::ic0);
}

/// Both precisions converge in at most `most` iterations, and mixed does so without leaving single precision.
/// Returns the iterations in double.
template <class T>
Index expect_both_converge(const Entries& a, KrylovOptions<T> options, Index most, double size_of_b = 1) {
  SCOPED_TRACE(std::string(name(options.method)) + " with " + std::string(name(options.preconditioner)));
  options.precision = Precision::double_precision;
  const Outcome plain = solve_random(a, options, size_of_b);
  options.precision = Precision::mixed;
  const Outcome mixed = solve_random(a, options, size_of_b);
  for (const Outcome* outcome : {&plain, &mixed}) {
    const Report& report = outcome->report;
    EXPECT_TRUE(converged(*outcome, options.tolerance));
    EXPECT_EQ(report.factor_precision == single, outcome == &mixed) << report.fallback;
    EXPECT_EQ(report.fallback + report.remedy, "");
    EXPECT_EQ(std::ssize(report.history), report.iterations);
    EXPECT_TRUE(report.method == options.method && report.device == options.device &&
                report.storage == Storage::sparse);
    EXPECT_TRUE(report.preconditioner == options.preconditioner ||
                options.preconditioner == Preconditioner::automatic);
  }
  EXPECT_LE(plain.report.iterations, most);
  // IDR converges superlinearly, so it loses most by each restart.
  EXPECT_LE(mixed.report.iterations, (options.method == Method::idr ? 2 : 1.5) * plain.report.iterations + 3);
  return plain.report.iterations;
}

/// The caller's form of a matrix, which counts its products in single precision if it has any.
template <class T>
Operator<T> as_operator(const Entries& entries, Device device, Index* single_products) {
  Operator<T> result;
  result.in_double = [a = as_csr<T>(entries, device)](const Queue& queue, View<const T> from, View<T> to) {
    multiply(queue, 1, a, from, 0, to);
  };
  if (single_products == nullptr) return result;
  result.in_single = [a = as_csr<SingleOf<T>>(entries, device), single_products](
                         const Queue& queue, View<const SingleOf<T>> from, View<SingleOf<T>> to) {
    ++*single_products;
    multiply(queue, 1, a, from, 0, to);
  };
  return result;
}

using Krylov = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Krylov);

TEST_P(Krylov, EveryMethodConvergesWithEveryPreconditionerThatSuitsIt) {
  in_double_precisions([&]<class T> {
    for (const Method method : krylov_methods) {
      // The solver stores a grid by diagonals, and its permutation by rows.
      for (const bool permute : {false, true}) {
        SCOPED_TRACE(permute ? "permuted" : "grid");
        const Entries a = permute ? permuted(on_grid(grid_for(method))) : on_grid(grid_for(method));
        KrylovOptions<T> options{
            .device = device(), .method = method, .preconditioner = Preconditioner::none};
        const Index unaided = expect_both_converge(a, options, 170);
        for (const Preconditioner preconditioner : {Preconditioner::jacobi, Preconditioner::block_jacobi,
                                                    Preconditioner::ilu0, Preconditioner::ic0}) {
          if (!suits(preconditioner, method)) continue;
          options.preconditioner = preconditioner;
          const bool factored =
              preconditioner == Preconditioner::ilu0 || preconditioner == Preconditioner::ic0;
          expect_both_converge(a, options, factored ? 2 * unaided / 3 : 6 * unaided / 5);
        }
      }
    }
  });
}

TEST_P(Krylov, AnExactPreconditionerNeedsOneIteration) {
  in_double_precisions([&]<class T> {
    for (const Method method : krylov_methods) {
      const auto expect_exact = [&](const Entries& a, Preconditioner preconditioner, Index block) {
        expect_both_converge<T>(
            a, {.device = device(), .method = method, .preconditioner = preconditioner, .block_size = block},
            1);
      };
      const Entries tridiagonal =
          on_grid({.points = {70, 1, 1}, .drift = grid_for(method).drift, .shift = 0.1});
      expect_exact(tridiagonal,
                   suits(Preconditioner::ic0, method) ? Preconditioner::ic0 : Preconditioner::ilu0, 8);
      expect_exact(block_diagonal(70, 7), Preconditioner::ic0, 8);
      expect_exact(block_diagonal(70, 1), Preconditioner::jacobi, 8);
      expect_exact(diagonal({3}), Preconditioner::none, 8);
      for (const int block : {1, 3, 8, 32})
        expect_exact(block_diagonal(70, block), Preconditioner::block_jacobi, block);
    }
  });
}

TEST_P(Krylov, TheSizesOfAAndBDoNotMatter) {
  for (const Method method : krylov_methods) {
    for (const auto& [of_a, of_b] :
         {std::pair{1e-200, 1e-200}, {1e200, 1e200}, {1e200, 1.0}, {1.0, 1e-200}, {1.0, 1e200}}) {
      SCOPED_TRACE(::testing::Message() << "A of size " << of_a << ", b of size " << of_b);
      const Entries a = times(of_a, on_grid(grid_for(method)));
      expect_both_converge<double>(
          a, {.device = device(), .method = method, .preconditioner = Preconditioner::none}, 170, of_b);
      expect_both_converge<std::complex<double>>(a, {.device = device(), .method = method}, 100, of_b);
    }
  }
}

TEST_P(Krylov, RestartsAndShadowSpacesOfAnySizeConverge) {
  const Entries a = on_grid(grid_for(Method::gmres));
  for (const Index size : {1, 2, 8}) {
    expect_both_converge<double>(a, {.device = device(), .method = Method::gmres, .restart = size}, 120);
    expect_both_converge<double>(a, {.device = device(), .method = Method::idr, .shadow_dimension = size},
                                 60);
  }
  const Entries tiny = on_grid({.points = {3, 1, 1}, .drift = 0.7});
  for (const Method method : {Method::gmres, Method::idr}) {
    const KrylovOptions<double> options{
        .device = device(), .method = method, .preconditioner = Preconditioner::none};
    EXPECT_TRUE(converged(solve_random(tiny, options))) << name(method);
  }
}

TEST_P(Krylov, TheDefaultsFitTheMatrix) {
  in_double_precisions([&]<class T> {
    const auto expect_choice = [&](const Grid& grid, Method method, Preconditioner preconditioner) {
      const Outcome outcome = solve_random<T>(on_grid(grid), {.device = device()});
      EXPECT_TRUE(converged(outcome));
      EXPECT_EQ(name(outcome.report.method), name(method));
      EXPECT_TRUE(outcome.report.preconditioner == preconditioner);
    };
    expect_choice({}, Method::cg, Preconditioner::jacobi);
    expect_choice({.shift = -1}, Method::minres, Preconditioner::jacobi);
    expect_choice({.drift = 0.7}, Method::gmres, Preconditioner::ilu0);
  });
}

TEST_P(Krylov, SolvesSeveralColumnsOfWhichOneIsZero) {
  in_double_precisions([&]<class T> {
    for (const Method method : krylov_methods) {
      const Entries a = on_grid(grid_for(method));
      const auto b = uniform<T>(a.rows, 3);
      fill<T>(column<T>(b, 1), 0);
      // A is on the CPU, and gone before the solve.
      KrylovSolver<T> solver(as_csr<T>(a, Device::cpu()),
                             {.device = device(), .precision = Precision::mixed, .method = method});
      const Padded<T> padded_b(b, device());
      const Padded<T> x(poison<T>(a.rows, 3), device());
      EXPECT_TRUE(converged({solver.solve(padded_b, x), true_residual<T>(a, x.on_cpu(), b)})) << name(method);
      EXPECT_TRUE(same_bits<T>(padded_b, b));

      const Vector<T> zero(a.rows);
      const auto answer = poison<T>(a.rows, 1);
      const Report report = solver.solve(zero, answer);
      EXPECT_TRUE(converged({report, 0}) && report.iterations == 0 && near<T>(answer, zero, 0));
    }
  });
}

TEST_P(Krylov, AnEmptySystemIsSolved) {
  for (const Method method : krylov_methods) {
    EXPECT_TRUE(converged(solve_random<double>({}, {.device = device(), .method = method}))) << name(method);
  }
  KrylovSolver<double> solver(as_csr<double>(diagonal({1, 2}), device()));
  EXPECT_TRUE(solver.solve(Matrix<double>(2, 0), Matrix<double>(2, 0)).solved());
  EXPECT_TRUE(solver.device() == device());
}

TEST_P(Krylov, AGuessSavesIterations) {
  for (const Method method : krylov_methods) {
    for (const Precision precision : both_precisions) {
      SCOPED_TRACE(name(method));
      const Entries a = times(1e5, on_grid(grid_for(method)));
      const auto b = uniform<double>(a.rows, 1);
      const Vector<double> x(a.rows);
      KrylovSolver<double> solver(as_csr<double>(a, device()),
                                  {.precision = precision, .method = method, .use_guess = true});
      const Index from_zero = solver.solve(b, x).iterations;
      EXPECT_EQ(solver.solve(b, x).iterations, 0);
      x[5] *= 1 + 1e-6;
      const Outcome outcome{solver.solve(b, x), true_residual<double>(a, x, b)};
      EXPECT_TRUE(converged(outcome));
      EXPECT_LT(outcome.report.iterations, 0.7 * from_zero);
      // However much worse than zero the guess is.
      fill<double>(x, 1e3);
      EXPECT_TRUE(converged({solver.solve(b, x), true_residual<double>(a, x, b)}));
    }
  }
}

TEST_P(Krylov, TakesACallersOperatorAndPreconditioner) {
  in_double_precisions([&]<class T> {
    for (const Method method : krylov_methods) {
      for (const bool has_single : {false, true}) {
        SCOPED_TRACE(std::string(name(method)) + (has_single ? " with in_single" : ""));
        Index products = 0;
        Index applications = 0;
        const Entries a = on_grid(grid_for(method));
        const auto b = uniform<T>(a.rows, 1);
        const Vector<T> x(a.rows);
        KrylovSolver<T> solver(a.rows, as_operator<T>(a, device(), has_single ? &products : nullptr),
                               {.device = device(),
                                .precision = has_single ? Precision::mixed : Precision::automatic,
                                .method = method});
        const Report report = solver.solve(b, x);
        EXPECT_TRUE(converged({report, true_residual<T>(a, x, b)}));
        EXPECT_TRUE(report.preconditioner == Preconditioner::none);
        EXPECT_EQ(report.factor_precision == single, has_single);
        EXPECT_EQ(products >= report.iterations, has_single);

        std::vector<double> values(90);
        std::vector<double> inverses(90);
        for (int i = 0; i < 90; ++i) inverses[i] = 1 / (values[i] = 1e3 * (i + 1));
        const Outcome outcome = solve_random<T>(
            diagonal(values), {.device = device(),
                               .precision = has_single ? Precision::mixed : Precision::automatic,
                               .method = method,
                               .own_preconditioner = as_operator<T>(diagonal(inverses), device(),
                                                                    has_single ? &applications : nullptr)});
        EXPECT_TRUE(converged(outcome));
        EXPECT_TRUE(outcome.report.preconditioner == Preconditioner::own);
        EXPECT_LE(outcome.report.iterations, has_single ? 4 : 1);
        EXPECT_EQ(applications > 0, has_single);
      }
    }
  });
}

TEST_P(Krylov, GmresTakesAPreconditionerThatChanges) {
  const Entries a = on_grid(grid_for(Method::gmres));
  const auto identity = as_csr<double>(diagonal(std::vector<double>(a.rows, 1)), device());
  KrylovOptions<double> options{
      .device = device(), .method = Method::gmres, .preconditioner = Preconditioner::none};
  options.precision = Precision::double_precision;
  const Index unaided = solve_random(a, options).report.iterations;
  int calls = 0;
  options.preconditioner = Preconditioner::automatic;
  options.own_preconditioner.in_double = [&](const Queue& queue, View<const double> from, View<double> to) {
    multiply(queue, 1 + ++calls % 5, identity, from, 0, to);
  };
  const Outcome outcome = solve_random(a, options);
  EXPECT_TRUE(converged(outcome));
  // Multiples of the identity span the same space.
  EXPECT_LE(outcome.report.iterations, unaided + 2);
}

TEST_P(Krylov, BitsRepeat) {
  for (const Method method : krylov_methods) {
    const auto a = as_csr<double>(permuted(on_grid(grid_for(method))), device());
    const auto b = uniform<double>(a.rows(), 1).to(device());
    const KrylovOptions<double> options{.precision = Precision::mixed, .method = method};
    const Vector<double> first(a.rows(), device());
    ASSERT_TRUE(KrylovSolver<double>(a, options).solve(b, first).solved());
    for_each_schedule([&] {
      KrylovSolver<double> solver(a, options);
      for (int use = 0; use < 2; ++use) {
        const Vector<double> x(a.rows(), device());
        EXPECT_TRUE(solver.solve(b, x).solved() && same_bits<double>(x, first)) << name(method);
      }
    });
  }
}

using LargeKrylov = DeviceTest;
FELSIC_ON_DEVICES(LargeKrylov, DeviceKind::gpu);

TEST_P(LargeKrylov, SolvesAMillionUnknowns) {
  const auto expect_solved = [&]<class T>(const Entries& a, Method method, Preconditioner preconditioner) {
    const Outcome outcome =
        solve_random<T>(a, {.device = device(), .method = method, .preconditioner = preconditioner});
    EXPECT_TRUE(converged(outcome)) << name(method);
    EXPECT_TRUE(outcome.report.factor_precision == single) << outcome.report.fallback;
    EXPECT_LT(outcome.report.iterations, 200) << name(method);
  };
  const Entries hermitian = on_grid({.points = {101, 99, 100}, .shift = 0.2});
  expect_solved.operator()<double>(hermitian, Method::cg, Preconditioner::jacobi);
  expect_solved.operator()<std::complex<double>>(hermitian, Method::minres, Preconditioner::ic0);
  const Entries drifting = on_grid({.points = {1001, 999, 1}, .drift = 0.7, .shift = 0.5});
  expect_solved.operator()<double>(drifting, Method::bicgstab, Preconditioner::block_jacobi);
  expect_solved.operator()<double>(drifting, Method::idr, Preconditioner::none);
  expect_solved.operator()<double>(permuted(drifting), Method::gmres, Preconditioner::ilu0);
}

}  // namespace
}  // namespace felsic::test
