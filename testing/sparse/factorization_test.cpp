// Every factorization of a square matrix, dense or sparse, keeps the contract of the one interface.
#include <cblas.h>

#include <algorithm>

#include "mixed/factorization/dense.hpp"
#include "mixed/factorization/sparse.hpp"
#include "mixed/solver/systems/sparse_analysis.hpp"
#include "testing/sparse/direct_checks.hpp"
#include "testing/support/algebra.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

using detail::Attempt;
using detail::Engine;
using Wide = std::complex<long double>;

/// By Gaussian elimination with partial pivoting.
template <class T>
Wide determinant(View<const T> given) {
  const Index n = given.rows();
  std::vector<std::vector<Wide>> a(n, std::vector<Wide>(n));
  for (Index k = 0; k < n * n; ++k) a[k / n][k % n] = given(k / n, k % n);
  Wide product = 1;
  for (Index k = 0; k < n; ++k) {
    const auto pivot = std::max_element(a.begin() + k, a.end(), [&](const auto& x, const auto& y) {
      return std::abs(x[k]) < std::abs(y[k]);
    });
    product *= pivot == a.begin() + k ? (*pivot)[k] : -(*pivot)[k];
    std::swap(a[k], *pivot);
    for (Index i = k + 1; i < n; ++i) {
      for (Index j = n - 1; j >= k; --j) a[i][j] -= a[i][k] / a[k][k] * a[k][j];
    }
  }
  return product;
}

/// The same unscaled matrix in both storages, on a device, with a factorization of it.
template <DoubleScalar T>
struct Factored {
  using Element = detail::DeviceScalar<T>;

  Factored(const Entries& a, Device device, Storage storage, const Attempt& attempt,
           const OrderingChoice& ordering)
      : queue(device),
        dense(as_dense<T>(a).to(device)),
        sparse(as_csr<T>(a, device)),
        no_scales(a.rows, device),
        dense_view{detail::block_of(dense), no_scales.data(), no_scales.data()},
        sparse_view{detail::rows_of(sparse), no_scales.data(), no_scales.data()} {
    detail::Stream& stream = queue.stream();
    if (storage == Storage::dense) {
      factors = detail::make_dense_factorization(stream, attempt, dense_view);
    } else if (attempt.engine == Engine::suitesparse_lu) {
      factors = detail::make_on_host<Element>(stream, sparse_view, detail::make_suitesparse_lu<Element>);
    } else {
      // A strategy that was chosen for the CPU must serve on any device.
      strategy = detail::analyse(stream, sparse, {attempt.method, &ordering}).strategy;
      factors =
          detail::FactorPlan(*strategy, attempt.method, device).make(stream, attempt.precision, sparse_view);
    }
  }

  Queue queue;
  Matrix<T> dense;
  Csr<T> sparse;
  Vector<int> no_scales;
  detail::ScaledMatrix<Element> dense_view;
  detail::ScaledRows<Element> sparse_view;
  std::shared_ptr<const detail::Strategy> strategy;
  std::unique_ptr<detail::Factorization<Element>> factors;
};

template <DoubleScalar T>
void expect_contract(const Entries& a, Device device, Storage storage, const Attempt& attempt,
                     Ordering ordering = Ordering::amd) {
  SCOPED_TRACE(
      detail::text("{} {} in {}", name(storage), name(attempt.method), name(attempt.precision.stored)));
  const Factored<T> factored(a, device, storage, attempt, ordering);
  auto& factors = *factored.factors;
  ASSERT_FALSE(factors.factor().has_value());
  EXPECT_EQ(factors.info().entries.has_value(), storage == Storage::sparse);
  EXPECT_EQ(factors.info().condition.has_value(), attempt.method == Method::qr);
  EXPECT_EQ(factors.info().arithmetic == Arithmetic::fp64, attempt.precision.is_last());

  const double tolerance = 1000 * attempt.precision.unit_roundoff;
  const Matrix<T> on_host = as_dense<T>(a);
  const Wide expected = determinant<T>(on_host);
  const auto pivots = factors.pivots().value_or(detail::PivotSummary<detail::DeviceScalar<T>>{});
  EXPECT_NEAR(pivots.log_modulus, static_cast<double>(std::log(std::abs(expected))), tolerance);
  EXPECT_LE(std::abs(Wide(std::bit_cast<T>(pivots.phase)) - expected / std::abs(expected)), tolerance);
  EXPECT_EQ(pivots.positive + pivots.negative, a.rows);
  EXPECT_TRUE(attempt.method != Method::cholesky || pivots.negative == 0);

  // QR solves with the augmented matrix, which the tests of least squares cover.
  if (attempt.method == Method::qr) return;
  for (const Op op : {Op::none, Op::transpose}) {
    const Matrix<T> x = uniform<T>(a.rows, 2);
    const Matrix<T> r = product<T>(on_host, x, op).to(device);
    factors.solve(op, detail::block_of(r), detail::block_of(r));
    factored.queue.synchronize();
    const Matrix<T> error = combined<T>(1, r.to(Device::cpu()), -1, x);
    for (Index k = 0; k < error.size(); ++k) ASSERT_LE(std::abs(error[k]), tolerance);
  }
}

/// Checks that G Gᴴ x = A x, and that the solves undo the products.
template <DoubleScalar T>
void expect_cholesky_factor(const Entries& a, Device device, const Attempt& attempt, Ordering ordering,
                            Index columns) {
  SCOPED_TRACE(detail::text("order {}, {} columns in {}", a.rows, columns, name(attempt.precision.stored)));
  const Factored<T> factored(a, device, Storage::sparse, attempt, ordering);
  ASSERT_FALSE(factored.factors->factor().has_value());
  const auto used = [&](detail::CholeskyFactorUse use, const Matrix<T>& x) {
    const Matrix<T> y = x.to(device);
    factored.factors->use_cholesky_factor(use, detail::block_of(y), detail::block_of(y));
    factored.queue.synchronize();
    return y.to(Device::cpu());
  };
  const auto expect_near = [&](const Matrix<T>& x, const Matrix<T>& expected) {
    for (Index k = 0; k < x.size(); ++k)
      ASSERT_LE(std::abs(x[k] - expected[k]), 1000 * attempt.precision.unit_roundoff);
  };
  const Matrix<T> x = uniform<T>(a.rows, columns);
  expect_near(used({}, used({.adjoint = true}, x)), product<T>(as_dense<T>(a), x));
  for (const bool adjoint : {false, true})
    expect_near(used({.inverse = true, .adjoint = adjoint}, used({.adjoint = adjoint}, x)), x);
}

using Factorizations = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Factorizations);

TEST_P(Factorizations, SolveBothWaysAndShowTheirPivots) {
  const Entries definite = on_grid({.points = {7, 5, 1}, .shift = 1});
  const Entries general = on_grid({.points = {7, 5, 1}, .drift = 1, .shift = 1});
  // Swapping two rows needs a pivot, and negates the determinant.
  Entries swapped = general;
  for (Entry& entry : swapped.list) entry.row = entry.row == 0 ? 20 : entry.row == 20 ? 0 : entry.row;
  in_double_precisions([&]<class T> {
    for (const Entries& a : {general, swapped, times(-1, general)}) {
      for (const auto& precision : detail::working_precisions) {
        expect_contract<T>(a, device(), Storage::dense, {Method::lu, precision});
        expect_contract<T>(a, device(), Storage::dense, {Method::qr, precision});
        expect_contract<T>(a, device(), Storage::sparse, {Method::lu, precision});
      }
      expect_contract<T>(a, device(), Storage::sparse, {.engine = Engine::suitesparse_lu});
    }
    for (const auto& precision : detail::working_precisions) {
      for (const Storage storage : {Storage::dense, Storage::sparse})
        expect_contract<T>(definite, device(), storage, {Method::cholesky, precision});
    }
  });
}

TEST_P(Factorizations, ThoseThatUseStructureKeepTheSameContract) {
  const Entries general = on_grid({.points = {7, 5, 1}, .drift = 1, .shift = 1});
  // In a band the swap needs an exchange of columns, and elsewhere the matching undoes it.
  const auto swapped = [](Entries a) {
    for (Entry& entry : a.list) entry.row ^= entry.row < 2 ? 1 : 0;
    return a;
  };
  const Entries coupled =
      block_triangle({diagonal({2, -3}), times(1.0 / 510, banded(128, 127, 127)), banded(5, 1, 1)});
  in_double_precisions([&]<class T> {
    for (const auto& precision : detail::working_precisions) {
      for (const Entries& a : {banded(30, 1, 1), banded(30, 3, 2), triangle(40), general, coupled}) {
        for (const Entries& variant : {a, swapped(a)})
          expect_contract<T>(variant, device(), Storage::sparse, {Method::lu, precision},
                             Ordering::automatic);
      }
      for (const int width : {1, 2, 7}) {
        expect_contract<T>(on_grid({.points = {width, 9, 1}, .shift = 1}), device(), Storage::sparse,
                           {Method::cholesky, precision}, Ordering::automatic);
      }
    }
  });
}

TEST_P(Factorizations, CholeskysFactorMultipliesAndSolves) {
  const Entries band = on_grid({.points = {2, 9, 1}, .shift = 1});
  const Entries square = on_grid({.points = {12, 11, 1}, .shift = 1});
  const Entries cube = on_grid({.points = {9, 9, 9}, .shift = 1});
  in_double_precisions([&]<class T> {
    for (const auto& precision : detail::working_precisions) {
      const Attempt attempt{Method::cholesky, precision};
      for (const Index columns : {1, 2, 7, 67}) {
        expect_cholesky_factor<T>(band, device(), attempt, Ordering::automatic, columns);
        for (const Ordering ordering : {Ordering::automatic, Ordering::amd})
          expect_cholesky_factor<T>(square, device(), attempt, ordering, columns);
      }
      for (const Index columns : {1, 5})
        expect_cholesky_factor<T>(cube, device(), attempt, Ordering::amd, columns);
    }
  });
}

TEST(Sweeps, GiveTheSameBitsOnAnyNumberOfThreads) {
  const int usual = openblas_get_num_threads();
  // Enough work for threads to share both the subtrees and the large fronts.
  for (const Method method : {Method::cholesky, Method::lu}) {
    const Entries a = on_grid({.points = {22, 22, 22}, .drift = method == Method::lu ? 1.0 : 0.0});
    const Csr<double> sparse = as_csr<double>(a, Device::cpu());
    Solver<double> solver(sparse, {.precision = Precision::double_precision, .method = method});
    for (const Index columns : {1, 2, 11}) {
      const Matrix<double> b = uniform<double>(a.rows, columns);
      const auto on = [&](int threads) {
        openblas_set_num_threads(threads);
        Matrix<double> x(a.rows, columns);
        solver.apply(b, x, Op::transpose);
        return std::vector(x.data(), x.data() + x.size());
      };
      const std::vector<double> alone = on(1);
      EXPECT_TRUE(on(2) == alone && on(7) == alone) << columns;
    }
  }
  openblas_set_num_threads(usual);
}

}  // namespace
}  // namespace felsic::test
