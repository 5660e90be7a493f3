// The kernels whose errors refinement would hide, at sizes around their tiles and in each layout.
#include "dense/kernels.hpp"

#include "dense/products/product.hpp"
#include "testing/dense/cases.hpp"

namespace felsic::test {
namespace {

using detail::block_of;

/// A matrix on a device, stored either way.
template <class T>
class Stored {
 public:
  Stored(View<const T> a, bool by_rows, Device device)
      : by_rows_(by_rows), padded_(applied<T>(by_rows ? Op::transpose : Op::none, a), device) {}

  [[nodiscard]] auto block() const {
    const auto stored = block_of(View<T>(padded_));
    return by_rows_ ? stored.transposed() : stored;
  }
  [[nodiscard]] Matrix<T> on_cpu() const {
    return applied<T>(by_rows_ ? Op::transpose : Op::none, padded_.on_cpu());
  }

 private:
  bool by_rows_;
  Padded<T> padded_;
};

template <class T>
Matrix<double> moduli_of(View<const T> a) {
  Matrix<double> moduli(a.rows(), a.columns());
  for (Index j = 0; j < a.columns(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) moduli(i, j) = modulus(a(i, j));
  }
  return moduli;
}

/// A's columns come in equal pairs, which are met by x and -x. So with b = 0 the residual is that of one
/// small last column, and sums in double precision would get only its first few digits.
template <class T>
void expect_exact_residual(Device device, Size size, Index rhs, bool by_rows) {
  SCOPED_TRACE(listed(size.rows, size.columns, rhs, by_rows));
  const Index pairs = size.columns / 2;
  const auto a = uniform<T>(size.rows, 2 * pairs + 1);
  const auto x = uniform<T>(a.columns(), rhs, 2);
  copy(Queue(), a.block(0, 0, size.rows, pairs), a.block(0, pairs, size.rows, pairs));
  copy(Queue(), combined<T>(-1, x.block(0, 0, pairs, rhs), 0, x.block(0, 0, pairs, rhs)),
       x.block(pairs, 0, pairs, rhs));
  fill(column<T>(a, 2 * pairs), T(0x1p-30));
  fill(row<T>(x, 2 * pairs), T(1));
  const Matrix<T> b(size.rows, rhs);
  // The kernel sees A scaled by 2^(3 - 5), so x is four times as large.
  const Matrix<T> scaled_x = combined<T>(4, x, 0, x);
  Vector<int> exponents(size.rows + a.columns());
  for (Index k = 0; k < exponents.size(); ++k) exponents[k] = k < size.rows ? 3 : -5;

  const Queue queue(device);
  const Stored<T> stored(a, by_rows, device);
  const auto both = exponents.to(device);
  const Padded<T> on_x(scaled_x, device);
  const Padded<double> x_moduli(moduli_of<T>(scaled_x), device);
  const Padded<T> r(b, device);
  const Padded<double> d(Matrix<double>(size.rows, rhs), device);
  detail::kernels<detail::ExactResidual<detail::DeviceScalar<T>>>(queue.stream())
      .compute(queue.stream(), {stored.block(), both.data(), both.data() + size.rows},
               {block_of(View<T>(on_x)), block_of(View<double>(x_moduli)), block_of(View<T>(r)),
                block_of(View<T>(r)), block_of(View<double>(d))});
  queue.synchronize();

  const Matrix<T> residuals = r.on_cpu();
  const Matrix<double> sums = d.on_cpu();
  const Matrix<double> expected = product<double>(moduli_of<T>(a), moduli_of<T>(x));
  double worst_residual = 0;
  double worst_sum = 0;
  for (Index k = 0; k < residuals.size(); ++k) {
    worst_residual = detail::worse(worst_residual, modulus(residuals[k] + 0x1p-30));
    worst_sum = detail::worse(worst_sum, std::abs(sums[k] / expected[k] - 1));
  }
  EXPECT_LT(worst_residual, 1e-24);
  EXPECT_LT(worst_sum, 1e-13);
}

using Kernels = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Kernels);

TEST_P(Kernels, ResidualsHaveTwiceThePrecision) {
  in_double_precisions([&]<class T> {
    for (const bool by_rows : {false, true}) {
      for (const Size size : {Size{1, 1}, {17, 9}, {33, 33}, {5, 101}, {211, 205}, {3, 700}, {1100, 27}}) {
        for (const Index rhs : {1, 2, 7}) expect_exact_residual<T>(device(), size, rhs, by_rows);
      }
    }
  });
}

template <class T>
void expect_expanded_and_compared(Device device, bool from_rows, bool to_rows) {
  using Kernel = detail::Auxiliary<detail::DeviceScalar<T>>;
  const auto a = uniform<T>(67, 67);
  const Queue queue(device);
  const Stored<T> from(a, from_rows, device);
  const Stored<T> to(uniform<T>(67, 67, 2), to_rows, device);
  auto last = Vector<Index>(1).to(device);
  const auto& kernel = detail::kernels<Kernel>(queue.stream());
  kernel.expand(queue.stream(), from.block(), detail::lower_band, 0, to.block());
  kernel.find_asymmetry(queue.stream(), to.block(), 66, last.data());
  queue.synchronize();
  EXPECT_TRUE(same_bits<T>(to.on_cpu(), triangle<T>(Uplo::lower, a)));
  EXPECT_EQ(last.to(Device::cpu())[0], 67 * 66) << "the foot of the last column that was searched";
}

template <class T>
void expect_copied_with_moduli(Device device, bool from_rows, bool to_rows) {
  const auto a = uniform<T>(67, 35);
  const Queue queue(device);
  const Stored<T> from(a, from_rows, device);
  const Stored<T> to(Matrix<T>(67, 35), to_rows, device);
  const Stored<double> moduli(Matrix<double>(67, 35), to_rows, device);
  const auto zeros = Vector<int>(67).to(device);
  detail::kernels<detail::Refining<detail::DeviceScalar<T>>>(queue.stream())
      .copy_with_moduli(queue.stream(), {from.block(), zeros.data(), zeros.data()}, to.block(),
                        moduli.block());
  queue.synchronize();
  EXPECT_TRUE(same_bits<T>(to.on_cpu(), a));
  EXPECT_TRUE(near<double>(moduli.on_cpu(), moduli_of<T>(a), 1));
}

TEST_P(Kernels, CopiesTakeEveryLayout) {
  for (const bool from_rows : {false, true}) {
    for (const bool to_rows : {false, true}) {
      SCOPED_TRACE(listed(from_rows, to_rows));
      in_four_precisions([&]<class T> { expect_expanded_and_compared<T>(device(), from_rows, to_rows); });
      in_double_precisions([&]<class T> { expect_copied_with_moduli<T>(device(), from_rows, to_rows); });
    }
  }
}

TEST_P(Kernels, ZerosAreReplacedAndImaginaryPartsDropped) {
  in_four_precisions([&]<class T> {
    using Element = detail::DeviceScalar<T>;
    const auto a = uniform<T>(300, 1);
    a(299, 0) = 0;
    const Queue queue(device());
    const Stored<T> stored(a, false, device());
    detail::kernels<detail::Elementwise<Element>>(queue.stream())
        .replace_zeros(queue.stream(), stored.block(), Element(7));
    detail::kernels<detail::Auxiliary<Element>>(queue.stream()).make_real(queue.stream(), stored.block());
    queue.synchronize();
    a(299, 0) = 7;
    for (Index i = 0; i < a.rows(); ++i) a(i, 0) = std::real(a(i, 0));
    EXPECT_TRUE(same_bits<T>(stored.on_cpu(), a));
  });
}

template <class T>
void expect_split_product(Device device, bool a_by_rows, bool b_by_rows, bool c_by_rows) {
  SCOPED_TRACE(listed(a_by_rows, b_by_rows, c_by_rows));
  constexpr Index rows = 67;
  constexpr Index columns = 41;
  constexpr Index depth = 35;
  const auto a = uniform<T>(rows, depth);
  const auto b = uniform<T>(depth, columns, 2);
  // Beyond the range of FP16, unless each outer product is balanced.
  for (Index k = 0; k < depth; ++k) {
    scale<T>(column<T>(a, k), static_cast<int>(2 * k - depth));
    scale<T>(row<T>(b, k), static_cast<int>(depth - 2 * k));
  }
  const Queue queue(device);
  const Stored<T> left(a, a_by_rows, device);
  const Stored<T> right(b, b_by_rows, device);
  const Stored<T> c(product<T>(a, b), c_by_rows, device);
  detail::SplitProduct<detail::DeviceScalar<T>>(queue.stream())
      .subtract(c.block(), left.block(), right.block());
  queue.synchronize();
  // One FP16 product would leave 1e-3.
  EXPECT_LT(lapack_norm<T>(Norm::max, c.on_cpu()), 1e-5);
}

TEST_P(Kernels, SplitProductsHaveSinglePrecision) {
  const ScopedTuning tuning(device());
  tuning->split_depth = 8;
  for (int layouts = 0; layouts < 8; ++layouts) {
    expect_split_product<float>(device(), (layouts & 1) != 0, (layouts & 2) != 0, (layouts & 4) != 0);
    expect_split_product<std::complex<float>>(device(), (layouts & 1) != 0, (layouts & 2) != 0,
                                              (layouts & 4) != 0);
  }
}

template <class T>
void expect_substitution(Device device, Size size, Uplo uplo, bool a_by_rows, bool b_by_rows) {
  SCOPED_TRACE(listed(size.rows, size.columns, uplo, a_by_rows, b_by_rows));
  const auto a = dominant<T>(size.rows, size.rows);
  const auto x = uniform<T>(size.rows, size.columns, 2);
  const Queue queue(device);
  const Stored<T> stored(stored_triangle<T>(uplo, a), a_by_rows, device);
  const Stored<T> b(product<T>(triangle<T>(uplo, a), x), b_by_rows, device);
  detail::kernels<detail::Substitution<detail::DeviceScalar<T>>>(queue.stream())
      .solve(queue.stream(),
             {.block = stored.block(), .is_lower = uplo == Uplo::lower, .unit_diagonal = false}, b.block());
  queue.synchronize();
  EXPECT_LT(lapack_norm<T>(Norm::max, combined<T>(1, b.on_cpu(), -1, x)), ratio_threshold * unit_roundoff<T>);
}

TEST_P(Kernels, SubstitutionTakesEveryLayout) {
  in_four_precisions([&]<class T> {
    for (const Size size :
         {Size{3, 300}, {33, 65}, {64, 33}, {97, 130}, {128, 64}, {131, 5}, {301, 1}, {531, 2}}) {
      for (const Uplo uplo : uplos) {
        for (int layouts = 0; layouts < 4; ++layouts)
          expect_substitution<T>(device(), size, uplo, (layouts & 1) != 0, (layouts & 2) != 0);
      }
    }
  });
}

}  // namespace
}  // namespace felsic::test
