// The BLAS on vectors, each as a column and as a row.
#include <cmath>
#include <utility>

#include "felsic/blas.hpp"
#include "testing/dense/cases.hpp"

namespace felsic::test {
namespace {

/// A packed row is 1 x n with ld = 1.
enum class Layout : std::uint8_t { column, row, packed_row };
constexpr std::array<std::pair<Layout, Layout>, 4> layout_pairs{{{Layout::column, Layout::column},
                                                                 {Layout::column, Layout::row},
                                                                 {Layout::row, Layout::packed_row},
                                                                 {Layout::packed_row, Layout::column}}};

std::ostream& operator<<(std::ostream& out, Layout layout) {
  return out << std::array{"column", "row", "packed row"}.at(static_cast<std::size_t>(layout));
}

/// A padded copy of a column, laid out in one of those ways.
template <class T>
class Laid : public View<T> {
 public:
  Laid(View<const T> x, Layout layout, const Queue& queue)
      : op_(layout == Layout::row ? Op::transpose : Op::none), padded_(applied(op_, x), queue.device()) {
    View<T>::operator=(padded_);
    if (layout == Layout::packed_row) View<T>::operator=({padded_.data(), 1, x.rows(), 1, queue.device()});
  }

  [[nodiscard]] Matrix<T> as_column() const { return applied(op_, padded_.on_cpu()); }

 private:
  Op op_;
  Padded<T> padded_;
};

template <class T>
void expect_matrix_times_vector(const Queue& queue, Index m, Index n, Layout x_layout, Layout y_layout) {
  const T alpha = number<T>(0.7, -0.9);
  const auto x = uniform<T>(n, 1, 2);
  const auto y = uniform<T>(m, 1, 3);
  const Laid device_x(x, x_layout, queue);
  const auto expect = [&](View<const T> a, const std::function<void(T, View<T>)>& update) {
    for (const T beta : {T{}, number<T>(1.25, -0.5)}) {
      const Laid actual(beta == T{} ? poison<T>(m, 1) : copy_of(y), y_layout, queue);
      update(beta, actual);
      EXPECT_TRUE(near(actual.as_column(), combined(alpha, product(a, x), beta, y), 1 + n / 4.0)) << beta;
    }
  };
  const auto a = uniform<T>(m, n);
  for (const Op op : ops) {
    SCOPED_TRACE(listed(m, n, x_layout, y_layout, op));
    const Padded stored(applied(op, a), queue.device());
    expect(a, [&](T beta, View<T> result) { gemv(queue, op, alpha, stored, device_x, beta, result); });
  }
  if (m != n) return;
  for (const Uplo uplo : uplos) {
    SCOPED_TRACE(listed(n, x_layout, y_layout, uplo));
    const Padded stored(stored_hermitian(uplo, a), queue.device());
    expect(hermitian(uplo, a),
           [&](T beta, View<T> result) { hemv(queue, uplo, alpha, stored, device_x, beta, result); });
  }
}

template <class T>
void expect_ger(const Queue& queue, Index m, Index n, Layout x_layout, Layout y_layout) {
  const T alpha = number<T>(0.7, -0.9);
  const auto a = uniform<T>(m, n);
  const auto x = uniform<T>(m, 1, 2);
  const auto y = uniform<T>(n, 1, 3);
  for (const Op op : {Op::transpose, Op::adjoint}) {
    const Padded actual(a, queue.device());
    ger(queue, alpha, Laid(x, x_layout, queue), Laid(y, y_layout, queue), actual, op);
    EXPECT_TRUE(near(actual, combined(alpha, product(x, applied(op, y)), 1, a), 1))
        << listed(m, n, x_layout, y_layout, op);
  }
}

/// `trsv` is given the product, so that it must give back x.
template <class T>
void expect_trmv_and_trsv(const Queue& queue, Uplo uplo, Diag diag, Index n, Layout layout) {
  // Near the identity, so that it is well conditioned with either diagonal.
  const auto a = dominant<T>(n, n);
  scale<T>(a, -std::ilogb(n + 1));
  const Padded stored(stored_triangle(uplo, a, diag), queue.device());
  const auto x = uniform<T>(n, 1, 2);
  for (const Op op : ops) {
    SCOPED_TRACE(listed(n, layout, uplo, op, diag));
    const Laid actual(x, layout, queue);
    trmv(queue, uplo, op, diag, stored, actual);
    EXPECT_TRUE(near(actual.as_column(), product(triangle(uplo, a, diag), x, op), 1 + std::sqrt(n)));
    trsv(queue, uplo, op, diag, stored, actual);
    EXPECT_TRUE(near(actual.as_column(), x, 1 + std::sqrt(n)));
  }
}

template <class T>
void expect_updates(const Queue& queue, Index n, Layout x_layout, Layout y_layout) {
  SCOPED_TRACE(listed(n, x_layout, y_layout));
  const T alpha = number<T>(0.7, -0.9);
  const auto x = uniform<T>(n, 1, 2);
  const auto y = uniform<T>(n, 1, 3);
  const Laid first(x, x_layout, queue);
  const Laid second(y, y_layout, queue);
  felsic::swap<T>(queue, first, second);
  EXPECT_TRUE(same_bits(first.as_column(), y));
  EXPECT_TRUE(same_bits(second.as_column(), x));
  axpy(queue, alpha, first, second);
  scal(queue, alpha, first);
  EXPECT_TRUE(near(second.as_column(), combined(alpha, y, 1, x), 1));
  EXPECT_TRUE(near(first.as_column(), combined(alpha, y, 0, y), 1));
}

/// The parts are small whole numbers, so that sums are exact in any order and one lost term shows.
template <class T>
void expect_reductions(const Queue& queue, Index n, Layout x_layout, Layout y_layout) {
  SCOPED_TRACE(listed(n, x_layout, y_layout));
  const Vector<T> x(n);
  const Vector<T> y(n);
  double sum = 0;
  for (Index i = 0; i < n; ++i) {
    const T element = number<T>(i % 2 == 0 ? 1 : -1, i % 3 - 1);
    x[i] = i == n - 1 ? T(-3) : element;
    y[i] = number<T>(i % 5 < 3 ? 1 : -2, i % 2);
    sum += std::abs(std::real(x[i])) + std::abs(std::imag(x[i]));
  }
  const Laid device_x(x, x_layout, queue);
  const Laid device_y(y, y_layout, queue);
  EXPECT_EQ(dot(queue, device_x, device_y), product(x, y, Op::adjoint)[0]);
  EXPECT_EQ(dot(queue, device_x, device_y, Op::transpose), product(x, y, Op::transpose)[0]);
  EXPECT_EQ(asum(queue, device_x), sum);
  EXPECT_EQ(iamax(queue, device_x), n);
  const double norm = std::sqrt(std::real(product(x, x, Op::adjoint)[0]));
  EXPECT_NEAR(nrm2(queue, device_x), norm, ratio_threshold * unit_roundoff<T> * norm);
}

using BlasVectors = DeviceTest;
FELSIC_ON_EVERY_DEVICE(BlasVectors);

TEST_P(BlasVectors, GemvHemvAndGerTakeEveryOption) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const auto [m, n] : small_shapes) {
      for (const auto& [x_layout, y_layout] : layout_pairs) {
        expect_matrix_times_vector<T>(queue, m, n, x_layout, y_layout);
        expect_ger<T>(queue, m, n, x_layout, y_layout);
      }
    }
  });
}

TEST_P(BlasVectors, TrmvAndTrsvTakeEveryOption) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const Index n : {0, 1, 2, 3, 5, 10, 50, 129}) {
      for (const Layout layout : {Layout::column, Layout::row, Layout::packed_row}) {
        for (const Uplo uplo : uplos) {
          for (const Diag diag : diags) expect_trmv_and_trsv<T>(queue, uplo, diag, n, layout);
        }
      }
    }
  });
}

TEST_P(BlasVectors, AreUpdatedAndReducedInEveryLayout) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const Index n : {0, 1, 2, 3, 5, 10, 50, 1025}) {
      for (const auto& [x_layout, y_layout] : layout_pairs) {
        expect_updates<T>(queue, n, x_layout, y_layout);
        expect_reductions<T>(queue, n, x_layout, y_layout);
      }
    }
  });
}

TEST_P(BlasVectors, Nrm2NeitherOverflowsNorUnderflows) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const int exponent : {small_exponent<T>, -small_exponent<T>}) {
      const auto x = uniform<T>(50, 1);
      scale<T>(x, exponent);
      EXPECT_NEAR(nrm2(queue, x.to(device())) / lapack_norm(Norm::frobenius, x), 1,
                  ratio_threshold * unit_roundoff<T>);
    }
  });
}

TEST_P(BlasVectors, IamaxTakesTheFirstOfTheLargestSumsOfParts) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    const Vector<T> x(3000);
    EXPECT_EQ(iamax(queue, x.to(device())), 1);
    x[5] = 5;
    for (const Index i : {700, 701, 1500, 2999}) x[i] = std::floating_point<T> ? T(-6) : number<T>(3, -3);
    EXPECT_EQ(iamax(queue, x.to(device())), 701);
  });
}

using BlasVectorsLarge = DeviceTest;
FELSIC_ON_DEVICES(BlasVectorsLarge, DeviceKind::gpu);

TEST_P(BlasVectorsLarge, HaveAMillionElements) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    expect_updates<T>(queue, 1000003, Layout::column, Layout::packed_row);
    expect_reductions<T>(queue, 1000003, Layout::packed_row, Layout::column);
  });
}

}  // namespace
}  // namespace felsic::test
