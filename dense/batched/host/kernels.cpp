// Threads share out the matrices. Each small one is worked on by plain loops, and each larger one by
// OpenBLAS.
#include "dense/kernels.hpp"
#include "dense/batched/elementwise.hpp"
#include "dense/batched/host/each_matrix.hpp"
#include "dense/batched/reflections.hpp"
#include "felsic/lapack.hpp"

namespace felsic::detail {
namespace host {
namespace {

/// Up to so many multiplications for one matrix, plain loops beat a call of the BLAS.
constexpr Index small_work = Index{12} * 12 * 12;

/// Calls `work(cpu, k)` for each matrix that is not empty, with a stream that runs its kernels at once. A
/// matrix takes `cost(layout)` multiplications.
template <class T, class Cost>
void for_each_matrix(Stream& stream, const Stack<T>& stack, Cost cost,
                     const std::function<void(Stream&, Index)>& work) {
  run_on_host(stream, [=] {
    const auto for_those = [&](bool large, Index usual_cost) {
      share_out_matrices(stack.count, usual_cost, [&](Index begin, Index end) {
        HostStream cpu(Device::cpu().backend());
        for (Index k = begin; k < end; ++k) {
          const Layout own = stack.fitted(k).layout();
          if (!own.empty() && (cost(own) >= threaded_work) == large) work(cpu, k);
        }
      });
    };
    const Index most = cost(stack.shape.layout());
    if (most < threaded_work || stack.is_mixed()) for_those(false, smaller(most, threaded_work - 1));
    if (most >= threaded_work) for_those(true, most);
  });
}

Index factoring_cost(Layout a) { return a.rows * a.columns * smaller(a.rows, a.columns); }

template <class T>
void solve_small(Triangle<T> t, Block<T> b) {
  const Operand<T> a(t.block, t.conjugated);
  for (Index step = 0; step < b.rows; ++step) {
    const Index k = t.is_lower ? step : b.rows - 1 - step;
    const Range rest = t.is_lower ? Range{k + 1, b.rows} : Range{0, k};
    const Divider<T> divided = diagonal_divider(t.unit_diagonal ? T(1) : a(k, k));
    for (Index j = 0; j < b.columns; ++j) {
      const T x = b(k, j) = divided(b(k, j));
      for (Index i = rest.begin; i < rest.end; ++i) b(i, j) = minus_product(b(i, j), a(i, k), x);
    }
  }
}

template <class T>
void solve_one(Stream& cpu, Triangle<T> t, Block<T> b) {
  if (b.rows * b.rows * b.columns <= small_work) return solve_small(t, b);
  kernels<Substitution<T>>(cpu).solve(cpu, t, b);
}

template <class T>
void spoil_one(Block<T> b) {
  for (Index j = 0; j < b.columns; ++j) {
    for (Index i = 0; i < b.rows; ++i) b(i, j) = not_a_number<T>();
  }
}

/// OpenBLAS can leave finite numbers below a NaN pivot, which would make part of X look like an answer.
template <class T>
bool has_nan_pivot(Block<T> factors) {
  for (Index i = 0; i < factors.rows; ++i) {
    if (std::isnan(taxicab(factors(i, i)))) return true;
  }
  return false;
}

template <class T>
struct HostBatchLu final : BatchLu<T> {
  [[nodiscard]] Index tallest_whole() const override { return 0; }

  void factor(Stream& stream, Stack<T> a, StackPivots all_pivots, Stack<T> b) const override {
    for_each_matrix(stream, a, factoring_cost, [=](Stream& cpu, Index k) {
      const Pivots pivots = all_pivots[k];
      const Block<T> one = a.fitted(k);
      const Index steps = smaller(one.rows, one.columns);
      const Block<T> lu = one.columns_in({0, steps});
      factor_one_lu(cpu, lu, pivots, all_pivots.floor_of<T>(k));
      const auto solve_lower = [&](Block<T> x) {
        for (Index j = 0; j < x.columns && pivots.numbers != nullptr; ++j)
          swap_in_column(x.column(j), pivots.numbers, steps, pivots.first_number, false);
        solve_one(cpu, lu_triangle(lu, false), x);
      };
      if (one.columns > steps) solve_lower(one.columns_in({steps, one.columns}));
      if (b.empty()) return;
      const Block<T> x = b.fitted(k);
      if (*pivots.first_zero != 0 || has_nan_pivot(lu)) return spoil_one(x);
      solve_lower(x);
      solve_one(cpu, lu_triangle(lu, true), x);
    });
  }
};

template <class T>
struct HostBatchCholesky final : BatchCholesky<T> {
  void factor(Stream& stream, Stack<T> a, int* info, Stack<T> b) const override {
    for_each_matrix(stream, a, factoring_cost, [=](Stream& cpu, Index k) {
      const Block<T> one = a.fitted(k);
      if (one.rows <= small_order)
        info[k] = factor_small_cholesky(one);
      else
        kernels<CholeskyPanel<T>>(cpu).factor(cpu, one, {nullptr, 1, info + k});
      if (b.empty()) return;
      if (info[k] != 0) return spoil_one(b.fitted(k));
      for (const bool second : {false, true}) solve_one(cpu, cholesky_triangle(one, second), b.fitted(k));
    });
  }
};

struct OneLane {
  static constexpr int count = 1;
  static int own() { return 0; }
  static auto sum(auto value) { return value; }
  static int most(int value) { return value; }
  static void sync() {}
};

/// A block that is stored by columns, for a public routine.
template <class T>
auto view_on_cpu(Block<T> a) {
  using Number = std::remove_const_t<T>;
  using Plain = std::conditional_t<is_complex<Number>, std::complex<Real<Number>>, Number>;
  using Public = std::conditional_t<std::is_const_v<T>, const Plain, Plain>;
  return View<Public>(reinterpret_cast<Public*>(a.data), a.rows, a.columns, a.ld());
}

/// Large matrices go to the blocked routines.
template <class T>
struct HostBatchQr final : BatchQr<T> {
  void factor(Stream& stream, Stack<T> a, Stack<T> tau) const override {
    for_each_matrix(stream, a, factoring_cost, [=](Stream&, Index k) {
      const Block<T> one = a.fitted(k);
      if (factoring_cost(one.layout()) >= threaded_work)
        return geqrf(Queue(), view_on_cpu(one), view_on_cpu(tau.fitted(k)));
      for (Index j = -1; j < smaller(one.rows, one.columns); ++j) {
        for (Index column = j + 1; column < one.columns; ++column)
          eliminate_column<OneLane>(one, tau.start(k), j, column);
      }
    });
  }

  void apply(Stream& stream, StackQ<T> q, Stack<T> c) const override {
    const auto cost = [most = q.tau.rows()](Layout one) { return one.rows * one.columns * most; };
    for_each_matrix(stream, c, cost, [=](Stream&, Index k) {
      const Block<T> one = c.fitted(k);
      const Block<const T> tau = q.tau.fitted(k);
      if (one.rows * one.columns * tau.rows >= threaded_work) {
        return unmqr(Queue(), q.side, q.adjoined ? Op::adjoint : Op::none,
                     view_on_cpu(q.reflectors.fitted(k)), view_on_cpu(tau), view_on_cpu(one));
      }
      const Block<T> lines = q.side == Side::left ? one : one.transposed();
      for (Index j = 0; j < lines.columns; ++j) apply_reflectors<OneLane>(q, k, lines.column(j));
    });
  }
};

template <class T>
struct HostBatchBlas final : BatchBlas<T> {
  void gemm(Stream& stream, T alpha, Operands<T> a, Operands<T> b, T beta, Stack<T> c) const override {
    const auto cost = [most = a.stack.columns()](Layout one) { return one.rows * one.columns * most; };
    for_each_matrix(stream, c, cost, [=](Stream& cpu, Index k) {
      const auto [left, right, one] = product_of(a, b, c, k);
      if (one.rows * one.columns * left.block.columns <= small_work / 4)
        return multiply_small(alpha, left, right, beta, one);
      kernels<Blas<T>>(cpu).gemm(cpu, alpha, left, right, beta, one);
    });
  }

  void solve(Stream& stream, Triangles<T> t, Stack<T> b) const override {
    const auto cost = [](Layout one) { return one.rows * one.rows * one.columns; };
    for_each_matrix(stream, b, cost, [=](Stream& cpu, Index k) {
      const Block<T> x = b.fitted(k);
      solve_one(cpu, t.of_order(k, x.rows), x);
    });
  }
};

}  // namespace
}  // namespace host

const BatchKernels& batch_table(const Stream& stream) {
  return table_for<BatchKernels>(stream, "felsic_batch_kernels", [](BatchKernels& table) {
    install_in_each_precision<host::HostBatchLu>(table);
    install_in_each_precision<host::HostBatchCholesky>(table);
    install_in_each_precision<host::HostBatchQr>(table);
    install_in_each_precision<host::HostBatchBlas>(table);
    install_in_each_precision<BatchElementwiseOver, HostLoops>(table);
    install_in_each_precision<BatchRoundingOver, HostLoops>(table);
  });
}

}  // namespace felsic::detail
