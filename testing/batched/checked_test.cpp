// `batched::solve`, judged by residuals in long double and by solutions that are known beforehand.
#include <cstring>
#include <limits>
#include <optional>
#include <random>

#include "felsic/batched_solve.hpp"
#include "felsic/solve.hpp"
#include "mixed/batched/rounding.hpp"
#include "testing/batched/tiles.hpp"
#include "testing/support/backward_error.hpp"

namespace felsic::test {
namespace checked {

using batched::MemberReport;
using batched::MemberStatus;

template <class T>
struct System {
  Matrix<T> a;
  Matrix<T> b;
  MemberStatus status = MemberStatus::solved;
  /// Whether the matrix must be flagged, if that is certain.
  std::optional<bool> flagged = false;
  /// Where A is well conditioned, the solution that B was made from.
  Matrix<T> solution{};
};

template <class T>
System<T> with_solution(Matrix<T> a, Index sides, Index seed) {
  Matrix<T> x = uniform<T>(a.rows(), sides, seed + 1000);
  Matrix<T> b = product<T>(a, x);
  return {.a = std::move(a), .b = std::move(b), .solution = std::move(x)};
}

/// Its condition number is about n, and the last column of its U grows to 2^(n - 1).
template <class T>
Matrix<T> wilkinson(Index n) {
  Matrix<T> a = identity<T>(n);
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < i; ++j) a(i, j) = -1;
    a(i, n - 1) = 1;
  }
  return a;
}

/// Well conditioned, but in need of pivoting.
template <class T>
Matrix<T> sound_matrix(Index n, Index seed) {
  return n == 1 ? dominant<T>(1, 1) : with_condition<T>(n, 10, seed + 1);
}

/// Its last row repeats the first, and all products of its small integers are exact.
template <class T>
Matrix<T> repeated_row(Index n, Index seed) {
  Matrix<T> a = uniform<T>(n, n, seed + 1);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i)
      a(i, j) = number<T>(std::round(4 * std::real(a(i, j))) + (i == j ? 8.0 * double(n) : 0),
                          std::round(4 * std::imag(a(i, j))));
    a(n - 1, j) = n > 1 ? a(0, j) : T(0);
  }
  return a;
}

enum class Kind : std::uint8_t {
  sound,
  scaled_rows,
  scaled_columns,
  growth,
  ill_conditioned,
  consistent,
  inconsistent,
  exact_zeros,
  zero_b,
  nan_in_a,
  infinity_in_b,
};
constexpr int kinds = static_cast<int>(Kind::infinity_in_b) + 1;

template <class T>
System<T> system_of(Kind kind, Index n, Index sides, Index seed) {
  std::mt19937_64 random(seed);
  const auto exponent = [&] {
    constexpr int reach = std::numeric_limits<Real<T>>::max_exponent / 3;
    return static_cast<int>(random() % (2 * reach)) - reach;
  };
  const auto place = [&](Index size) { return static_cast<Index>(random() % size); };
  System<T> system = with_solution(sound_matrix<T>(n, seed), sides, seed);
  switch (kind) {
    case Kind::sound: break;
    case Kind::scaled_rows:
      for (Index i = 0; i < n; ++i) {
        const int shift = exponent();
        scale<T>(row<T>(system.a, i), shift);
        scale<T>(row<T>(system.b, i), shift);
      }
      break;
    case Kind::scaled_columns:
      for (Index j = 0; j < n; ++j) scale<T>(column<T>(system.a, j), exponent());
      system.solution = {};
      break;
    case Kind::growth: return with_solution(wilkinson<T>(n), sides, seed);
    case Kind::ill_conditioned:
      if (n == 1) break;
      return {with_condition<T>(n, DoubleScalar<T> ? 1e11 : 1e4, seed + 1), std::move(system.b)};
    case Kind::consistent:
    case Kind::inconsistent: {
      const Matrix<T> ones(n, sides);
      fill<T>(ones, 1);
      system = {.a = repeated_row<T>(n, seed), .b = {}, .flagged = true};
      system.b = product<T>(system.a, ones);
      if (kind == Kind::consistent) break;
      system.b(n - 1, sides - 1) += Real<T>(8 * n);
      system.status = MemberStatus::singular;
      break;
    }
    case Kind::exact_zeros:
      // Pivoting mixes the rows of this triangle, which leaves noise where x has zeros.
      system = {identity<T>(n), Matrix<T>(n, sides)};
      for (Index i = 1; i < n; ++i) {
        system.a(i, 0) = number<T>(3.3 + double(place(7)), 0.7);
        if (i > 1) system.a(i, i - 1) = number<T>(0.9, 0.1);
      }
      for (Index j = 0; j < sides; ++j) system.b(place(n), j) = number<T>(0.7, 0.3);
      break;
    case Kind::zero_b: fill<T>(system.b, 0); return {std::move(system.a), std::move(system.b)};
    case Kind::nan_in_a:
      system.a(place(n), place(n)) = std::numeric_limits<Real<T>>::quiet_NaN();
      system.status = MemberStatus::not_finite;
      break;
    case Kind::infinity_in_b:
      system.b(place(n), place(sides)) = std::numeric_limits<Real<T>>::infinity();
      system.status = MemberStatus::not_finite;
      break;
  }
  return system;
}

template <class T>
bool same_bits(View<const T> one, View<const T> other) {
  return std::memcmp(copy_of(one).data(), copy_of(other).data(), one.size() * sizeof(T)) == 0;
}

template <class T>
void judge(const System<T>& system, View<const T> x, const MemberReport& report) {
  ASSERT_EQ(report.status, system.status);
  if (report.status != MemberStatus::solved) {
    EXPECT_TRUE(all_nan(x));
    EXPECT_TRUE(std::isnan(report.backward_error));
    return;
  }
  if (system.flagged) {
    EXPECT_EQ(report.ill_conditioned, *system.flagged);
  }
  // The first pass's residual is rounded, and it takes |re| + |im| for a modulus.
  const double limit = std::max(4.0, std::sqrt(x.rows())) * unit_roundoff<T>;
  const double uncertainty = 2 * unit_roundoff<T> + (std::floating_point<T> ? 0.25 : 1) * limit;
  const Errors errors = measure_errors<T>(system.a, x, system.b);
  EXPECT_LE(report.backward_error, limit * 1.000001);
  EXPECT_NEAR(errors.backward, report.backward_error, uncertainty);
  if (report.ill_conditioned && system.flagged) {
    EXPECT_LE(errors.relative_residual, DoubleScalar<T> ? 1e-8 : 1e-4);
  }
  if (system.solution.size() == 0) return;
  const double error = lapack_norm<T>(Norm::max, combined<T>(1, x, -1, system.solution));
  EXPECT_LE(error, 100 * double(x.rows()) * unit_roundoff<T>);
}

template <class T>
struct Solved {
  batched::Summary summary;
  std::vector<Matrix<T>> x;
};

/// Solves and judges a batch of systems of one size.
template <class T>
Solved<T> expect_outcomes(Device device, const std::vector<System<T>>& systems,
                          Storage storage = Storage::packed) {
  const Setting setting{.queue = Queue(device), .storage = storage, .count = std::ssize(systems)};
  const auto a = setting.tiles<T>([&](Index k) { return copy_of<T>(systems[k].a); });
  const auto b = setting.tiles<T>([&](Index k) { return copy_of<T>(systems[k].b); });
  const auto x = setting.poisoned<T>(b.rows(), b.columns());
  const auto on_device = Matrix<MemberReport>::uninitialized(setting.count, 1, device);
  Solved<T> solved{batched::solve<T>(setting.queue, a, b, x, on_device), {}};
  const Matrix<MemberReport> reports = on_device.to(Device::cpu());
  Index unsolved = 0;
  Index flagged = 0;
  for (Index k = 0; k < setting.count; ++k) {
    SCOPED_TRACE(listed("member", k, "order", a.rows(), "sides", b.columns()));
    judge<T>(systems[k], solved.x.emplace_back(x.now(k)), reports[k]);
    EXPECT_TRUE(same_bits<T>(a.now(k), systems[k].a) && same_bits<T>(b.now(k), systems[k].b));
    unsolved += reports[k].status != MemberStatus::solved ? 1 : 0;
    flagged += reports[k].status == MemberStatus::solved && reports[k].ill_conditioned ? 1 : 0;
  }
  EXPECT_EQ(solved.summary.unsolved, unsolved);
  EXPECT_EQ(solved.summary.ill_conditioned, flagged);
  return solved;
}

template <class Make>
auto several(Index count, const Make& make) {
  std::vector<decltype(make(0))> systems;
  systems.reserve(count);
  for (Index k = 0; k < count; ++k) systems.push_back(make(k));
  return systems;
}

/// On a GPU, larger members all go to `Solver`.
constexpr Index largest_fused_order = 512;

template <class T>
void expect_every_kind(Device device, Index n, Index sides) {
  const auto make = [&](Index k) {
    // `Solver` may excuse the rows whose terms vanish, which `judge` does not.
    const bool is_left_out = n > largest_fused_order && static_cast<Kind>(k) == Kind::exact_zeros;
    return system_of<T>(is_left_out ? Kind::sound : static_cast<Kind>(k), n, sides, n + k);
  };
  expect_outcomes(device, several(kinds, make), storages[n % 3]);
}

template <class T>
batched::Summary expect_one(Device device, System<T> system) {
  std::vector<System<T>> systems;
  systems.push_back(std::move(system));
  return expect_outcomes(device, systems).summary;
}

template <class T>
System<T> listed_system(std::initializer_list<std::initializer_list<T>> a, std::initializer_list<T> b,
                        MemberStatus status = MemberStatus::solved, bool flagged = false) {
  return {Matrix<T>::from_rows(a), Vector<T>(b), status, flagged};
}

/// In either order of the columns LU meets a zero pivot at once, and then finds none of this system's
/// solutions. Its status is whatever a `Solver` in double precision makes of it.
template <class T>
System<T> nilpotent_system(Device device) {
  const auto in = []<class U>(U) { return listed_system<U>({{0, 1, 0}, {0, 0, 0}, {0, 0, 0}}, {2, 0, 0}); };
  const System<double> wide = in(0.0);
  System<T> system = in(T{});
  system.flagged = true;
  if (!solve<double>(wide.a, wide.b, {.device = device}).report.solved())
    system.status = MemberStatus::singular;
  return system;
}

using CheckedBatch = DeviceTest;
FELSIC_ON_EVERY_DEVICE(CheckedBatch);
using CheckedBatchLarge = DeviceTest;
FELSIC_ON_EVERY_DEVICE(CheckedBatchLarge);

TEST_P(CheckedBatch, EveryKindAroundTheSizesOfTeamsAndPanels) {
  in_four_precisions([&]<class T> {
    for (const Index n : {1, 2, 3, 4, 5, 8, 9, 16, 17, 32, 33, 70})
      expect_every_kind<T>(device(), n, 1 + n % 4);
  });
}

TEST_P(CheckedBatchLarge, EveryKindAtHighOrders) {
  in_four_precisions([&]<class T> { expect_every_kind<T>(device(), 129, 2); });
  expect_every_kind<std::complex<double>>(device(), 300, 1);
  for (const Index n : {largest_fused_order, largest_fused_order + 1})
    expect_every_kind<double>(device(), n, 1);
}

TEST_P(CheckedBatchLarge, RandomMixtures) {
  std::mt19937_64 random(1);
  in_four_precisions([&]<class T> {
    for (int trial = 0; trial < 25; ++trial) {
      const auto n = static_cast<Index>(1 + random() % (trial % 5 == 0 ? 100 : 20));
      const auto sides = static_cast<Index>(1 + random() % 5);
      const auto make = [&](Index) {
        const auto kind = static_cast<Kind>(random() % kinds);
        return system_of<T>(kind, n, sides, static_cast<Index>(random() % 1'000'000));
      };
      expect_outcomes(device(), several(static_cast<Index>(1 + random() % 40), make), storages[trial % 3]);
    }
  });
}

// On a GPU each block then takes several members in turn.
TEST_P(CheckedBatchLarge, MoreMembersThanAGpuHoldsAtOnce) {
  const auto make = [](Index k) {
    return system_of<double>(k % 2 == 0 ? Kind::sound : Kind::consistent, 33, 1, k);
  };
  const Index count = GetParam() == DeviceKind::gpu ? 5000 : 50;
  EXPECT_EQ(expect_outcomes(device(), several(count, make)).summary.retried, count / 2);
}

TEST_P(CheckedBatch, SoundAndBadlyScaledMembersNeedOnlyTheFirstPass) {
  in_four_precisions([&]<class T> {
    for (const Kind kind : {Kind::sound, Kind::scaled_rows, Kind::scaled_columns, Kind::zero_b}) {
      for (const Index n : {6, 40}) {
        const auto make = [&](Index k) { return system_of<T>(kind, n, 2, k); };
        EXPECT_EQ(expect_outcomes(device(), several(9, make)).summary.retried, 0) << listed(int(kind), n);
      }
    }
  });
}

TEST_P(CheckedBatch, CommonDoubtsAreSettledInTheBatch) {
  for (const Kind kind : {Kind::growth, Kind::ill_conditioned, Kind::consistent, Kind::inconsistent,
                          Kind::exact_zeros, Kind::nan_in_a}) {
    const auto make = [&](Index k) { return system_of<double>(kind, kind == Kind::growth ? 90 : 12, 2, k); };
    const batched::Summary summary = expect_outcomes(device(), several(9, make)).summary;
    EXPECT_GT(summary.retried, 0) << int(kind);
    EXPECT_EQ(summary.retried_singly, 0) << int(kind);
  }
}

TEST_P(CheckedBatch, AMembersBitsDoNotDependOnItsNeighbours) {
  const auto mixture = [](Kind others) {
    return several(40,
                   [&](Index k) { return system_of<double>(k % 2 == 0 ? Kind::sound : others, 7, 2, k); });
  };
  const Solved<double> calm = expect_outcomes(device(), mixture(Kind::zero_b));
  for_each_schedule([&] {
    const Solved<double> troubled = expect_outcomes(device(), mixture(Kind::exact_zeros));
    for (Index k = 0; k < 40; k += 2) EXPECT_TRUE(same_bits<double>(calm.x[k], troubled.x[k])) << k;
  });
}

// On a GPU the number of right-hand sides decides how many of them share a round of the first pass.
TEST_P(CheckedBatch, AColumnsBitsDoNotDependOnTheOthers) {
  in_four_precisions([&]<class T> {
    constexpr Index n = 40;
    const System<T> whole = system_of<T>(Kind::sound, n, 10, 1);
    const auto solve_first = [&](Index sides) {
      const auto make = [&](Index) {
        return System<T>{copy_of<T>(whole.a), copy_of<T>(whole.b.block(0, 0, n, sides))};
      };
      return std::move(expect_outcomes(device(), several(1, make)).x[0]);
    };
    const Matrix<T> x = solve_first(whole.b.columns());
    for (const Index sides : {1, 2, 3, 4, 5, 6})
      EXPECT_TRUE(same_bits<T>(solve_first(sides), x.block(0, 0, n, sides))) << sides;
  });
}

TEST_P(CheckedBatch, TheFlagBeginsWhereASingleSystemsDoes) {
  for (const double condition : {1e9, 1e12, 1e15}) {
    const auto make = [&](Index k) {
      System<double> system = with_solution(with_condition<double>(10, condition, k + 1), 1, k);
      system.solution = {};
      system.flagged = condition > 1e14;
      return system;
    };
    EXPECT_EQ(expect_outcomes(device(), several(20, make)).summary.retried > 0, condition > 1e10);
  }
}

TEST_P(CheckedBatch, AFlaggedMemberWithCorrectDigitsIsSolved) {
  // Its condition number is 2^60, but substitution adds only positive terms.
  Matrix<double> a = wilkinson<double>(60);
  fill<double>(a.block(0, 59, 59, 1), 0);
  Matrix<double> b(60, 1);
  fill<double>(b, 0.1);
  System<double> system{.a = applied<double>(Op::transpose, a), .b = std::move(b), .flagged = {}};
  EXPECT_EQ(expect_one(device(), std::move(system)).ill_conditioned, 1);
}

TEST_P(CheckedBatch, ZeroMatrices) {
  static_cast<void>(
      expect_one(device(), listed_system<double>({{0, 0}, {0, 0}}, {0, 0}, MemberStatus::solved, true)));
  static_cast<void>(
      expect_one(device(), listed_system<double>({{0, 0}, {0, 0}}, {0, 1}, MemberStatus::singular)));
}

TEST_P(CheckedBatch, TheEndsOfTheRange) {
  const auto expect = [&](auto system) { static_cast<void>(expect_one(device(), std::move(system))); };
  expect(listed_system<double>({{1, 1e20}, {1, 1}}, {1e20, 2}));
  expect(listed_system<double>({{1e308, 1e308}, {-1e308, 1e308}}, {1e308, 0}));
  expect(listed_system<double>({{3e-308, 1e-308}, {1e-308, 2e-308}}, {4e-308, 3e-308}));
  expect(listed_system<double>({{1e-300}}, {1e300}, MemberStatus::not_converged));
  expect(listed_system<float>({{3e38F, 3e38F}, {-3e38F, 3e38F}}, {3e38F, 0}));
  expect(listed_system<float>({{1e30F, 1e-30F}, {1e30F, -1e-30F}}, {3, 1}));
  expect(listed_system<float>({{1e-30F}}, {1e30F}, MemberStatus::not_converged));
  expect(listed_system<float>({{1e30F}}, {1e-30F}, MemberStatus::not_converged));
}

TEST(CheckedBatchRounding, FollowsTheRuleForASingleSystem) {
  for (const double residual : {0.0, 0x0.fp-33, 0x1p-33, 0x1.1p-33, 1e-8}) {
    for (const double change : {0.0, 0x1p-24, 0.49, 0.5, 1.0}) {
      Report single;
      single.backward_error = 1e-16;
      single.relative_residual = residual;
      allow_for_rounding(single, change, change);
      const MemberReport member = detail::checked::final_report<float>(
          {.report = {.backward_error = 1e-16}, .relative_residual = residual}, {.by_element = change});
      SCOPED_TRACE(listed(residual, change));
      EXPECT_EQ(member.ill_conditioned, single.ill_conditioned);
      EXPECT_EQ(std::isnan(member.backward_error) ? -1 : member.backward_error,
                single.backward_error.value_or(-1));
    }
  }
}

// The second pass stores these members' X and reports, which the third must then leave alone.
TEST_P(CheckedBatch, OnlyUndecidedMembersGoToTheSolver) {
  const auto make = [&](Index k) {
    if (k % 2 == 1) return system_of<float>(k % 4 == 1 ? Kind::inconsistent : Kind::nan_in_a, 3, 1, k);
    if (k % 4 == 2)
      return listed_system<float>({{1e-30F, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {1e30F, 1, 1},
                                  MemberStatus::not_converged);
    if (k != 36) return system_of<float>(Kind::consistent, 3, 1, k);
    return nilpotent_system<float>(device());
  };
  const batched::Summary summary = expect_outcomes(device(), several(40, make)).summary;
  EXPECT_EQ(summary.retried, 40);
  EXPECT_EQ(summary.retried_singly, 1);
}

TEST_P(CheckedBatch, GrowthInBothOrdersOfTheColumnsGoesToTheSolver) {
  constexpr Index half = 150;
  const Matrix<double> w = wilkinson<double>(half);
  Matrix<double> a(2 * half, 2 * half);
  for (Index j = 0; j < half; ++j) {
    for (Index i = 0; i < half; ++i) a(half - 1 - i, half - 1 - j) = a(half + i, half + j) = w(i, j);
  }
  // Rows that shrink a little decide the ties, so that both blocks grow whatever the order of the rows.
  for (Index i = 0; i < half; ++i) {
    for (Index j = 0; j < 2 * half; ++j) {
      a(half - 1 - i, j) *= 1.9 - 1e-3 * double(i);
      a(half + i, j) *= 1.9 - 1e-3 * double(i);
    }
  }
  EXPECT_EQ(expect_one(device(), with_solution(std::move(a), 1, 1)).retried_singly, 1);
}

TEST_P(CheckedBatch, AConsistentMemberWithTwoZeroPivotsIsSolved) {
  for (const auto& a : {Matrix<double>::from_rows({{1, 2, 3}, {2, 4, 6}, {0, 0, 0}}),
                        Matrix<double>::from_rows({{0, 1, 0}, {0, 2, 0}, {0, 0, 0}})}) {
    System<double> system{.a = copy_of<double>(a), .b = Vector<double>{2, 4, 0}, .flagged = true};
    EXPECT_EQ(expect_one(device(), std::move(system)).ill_conditioned, 1);
  }
}

TEST_P(CheckedBatch, WhatLuCannotDecideGetsTheSolversVerdict) {
  EXPECT_EQ(expect_one(device(), nilpotent_system<double>(device())).retried_singly, 1);
}

TEST_P(CheckedBatch, OneMatrixMayServeEveryMember) {
  const Setting setting{.queue = Queue(device())};
  const Matrix<double> w = wilkinson<double>(80);
  const Matrix<double> a = w.to(device());
  const auto b = setting.random<double>(80, 1, 1);
  const auto x = setting.poisoned<double>(80, 1);
  const Vector<MemberReport> reports(setting.count, device());
  EXPECT_TRUE(batched::solve<double>(setting.queue, {a, 0, setting.count}, b, x, reports).solved());
  for (Index k = 0; k < setting.count; ++k)
    EXPECT_LT(measure_errors<double>(w, x.now(k), b.before(k)).backward, 2e-15);
}

TEST_P(CheckedBatch, EmptyBatchesAreSolved) {
  const Queue queue(device());
  const Matrix<double> memory(3, 12, device());
  for (const auto [n, sides, count] : {std::array<Index, 3>{3, 1, 0}, {0, 1, 2}, {3, 0, 2}}) {
    const Vector<MemberReport> unset(count);
    fill<MemberReport>(unset, {.status = MemberStatus::singular});
    const Matrix<MemberReport> reports = unset.to(device());
    const Batch<double> b(memory.block(0, 6, n, sides), 3, count);
    const Batch<double> x(memory.block(0, 9, n, sides), 3, count);
    EXPECT_TRUE(batched::solve<double>(queue, {memory.block(0, 0, n, n), 9, count}, b, x, reports).solved());
    const Matrix<MemberReport> found = reports.to(Device::cpu());
    for (Index k = 0; k < count; ++k) EXPECT_EQ(found[k].status, MemberStatus::solved);
  }
}

TEST_P(CheckedBatch, RefusesWrongArguments) {
  const Setting setting{.queue = Queue(device())};
  const auto a = setting.random<double>(3, 3, 1);
  const auto b = setting.random<double>(3, 2, 2);
  const auto x = setting.poisoned<double>(3, 2);
  const Vector<MemberReport> reports(setting.count, device());
  const auto solve = [&](const Batch<const double>& left, const Batch<double>& answers,
                         View<MemberReport> found) {
    static_cast<void>(batched::solve<double>(setting.queue, left, b, answers, found));
  };
  EXPECT_THROW(solve(a, b, reports), Error);
  EXPECT_THROW(solve(a, a.block(0, 0, 3, 2), reports), Error);
  EXPECT_THROW(solve(a.block(0, 0, 3, 2), x, reports), Error);
  EXPECT_THROW(solve(a, x.block(0, 0, 3, 1), reports), Error);
  EXPECT_THROW(solve(a, x, reports.block(0, 0, 2, 1)), Error);
  if (device().is_gpu()) {
    EXPECT_THROW(solve(a, x, Vector<MemberReport>(setting.count)), Error);
  }
}

}  // namespace checked
}  // namespace felsic::test
