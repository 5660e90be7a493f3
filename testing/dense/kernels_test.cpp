// The kernels whose errors refinement would hide, at sizes around their tiles and in each layout.
#include "dense/kernels.hpp"

#include "dense/products/product.hpp"
#include "dense/residual.hpp"
#include "dense/survey.hpp"
#include "testing/dense/cases.hpp"
#include "testing/support/backward_error.hpp"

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

/// r and d, with row and column i of A scaled by 2^(i mod 3 - 2).
template <class T, class Compute>
std::pair<Matrix<T>, Matrix<double>> residuals_by(Device device, const Stored<T>& a, View<const T> x,
                                                  View<const T> b, const Compute& compute) {
  Vector<int> exponents(x.rows());
  for (Index k = 0; k < exponents.size(); ++k) exponents[k] = static_cast<int>(k % 3) - 2;
  const Queue queue(device);
  const auto both = exponents.to(device);
  const Padded<T> on_x(x, device);
  const Padded<double> x_moduli(moduli_of<T>(x), device);
  const Padded<T> on_b(b, device);
  const Padded<T> r(b, device);
  const Padded<double> d(moduli_of<T>(b), device);
  using Element = detail::DeviceScalar<T>;
  compute(queue.stream(), detail::ScaledMatrix<Element>{a.block(), both.data(), both.data()},
          detail::ResidualBlocks<Element>{block_of(View<T>(on_x)), block_of(View<double>(x_moduli)),
                                          block_of(View<T>(on_b)), block_of(View<T>(r)),
                                          block_of(View<double>(d))});
  queue.synchronize();
  return {r.on_cpu(), d.on_cpu()};
}

const auto exactly = []<class T>(detail::Stream& stream, detail::ScaledMatrix<T> a, const auto& blocks) {
  detail::kernels<detail::ExactResidual<T>>(stream).compute(stream, a, blocks);
};

TEST_P(Kernels, OneTriangleGivesTheResidualOfBoth) {
  const ScopedTuning tuning(device());
  tuning->symmetric_residual_order = 1;
  const auto as_mirrored = [](detail::Stream& stream, detail::ScaledMatrix<double> a, const auto& blocks) {
    a.is_mirrored = true;
    exactly(stream, a, blocks);
  };
  for (const auto& [n, rhs] : {std::pair<Index, Index>{1, 1}, {255, 2}, {257, 1}, {600, 2}}) {
    const Stored<double> a(hermitian<double>(Uplo::lower, uniform<double>(n, n)), n == 257, device());
    const auto x = uniform<double>(n, rhs, 2);
    // With b = A x but for its rounding, plain sums would get no digit of the residual.
    const auto minus_b = residuals_by<double>(device(), a, x, Matrix<double>(n, rhs), exactly).first;
    const auto b = combined<double>(-1, minus_b, 0, minus_b);
    const auto [r, d] = residuals_by<double>(device(), a, x, b, as_mirrored);
    const auto [expected_r, expected_d] = residuals_by<double>(device(), a, x, b, exactly);
    EXPECT_TRUE(near<double>(r, expected_r, 1e-10)) << n;
    EXPECT_TRUE(near<double>(d, expected_d, n)) << n;
  }
}

TEST_P(Kernels, ManyResidualsHaveThreeDigitsOfTheirTermsAndNeverMore) {
  constexpr Index n = 72;
  const ScopedTuning tuning(device());
  tuning->split_depth = 8;
  const auto by_gemm = []<class T>(detail::Stream& stream, detail::ScaledMatrix<T> a, const auto& blocks) {
    detail::ProductResidual<T> residual(stream);
    residual.compute(a, blocks);
    stream.synchronize();
  };
  in_double_precisions([&]<class T> {
    // The graded x of a triangular A is beyond FP16's range.
    for (const bool is_graded : {false, true}) {
      const auto dense = uniform<T>(n, n);
      const Stored<T> a(is_graded ? triangle<T>(Uplo::upper, dense) : copy_of<T>(dense), is_graded, device());
      const auto x = uniform<T>(n, 20, 2);
      for (Index i = 0; i < n && is_graded; ++i) scale<T>(row<T>(x, i), -static_cast<int>(i));
      scale<T>(column<T>(x, 1), 300);
      const Matrix<T> b(n, 20);
      const auto [r, d] = residuals_by<T>(device(), a, x, b, by_gemm);
      const auto [expected_r, expected_d] = residuals_by<T>(device(), a, x, b, exactly);
      for (Index k = 0; k < d.size(); ++k) {
        ASSERT_LE(modulus(r[k] - expected_r[k]), 1e-14 * expected_d[k]);
        ASSERT_LE(d[k], (1 + 1e-14) * expected_d[k]);
        ASSERT_GE(d[k], (is_graded ? 1 - 1e-14 : 0.997) * expected_d[k]);
      }
    }
  });
}

TEST_P(Kernels, TheSurveyOfSymmetryNotesRoundingAndExtremes) {
  const auto survey = [&](double lower, double upper) {
    const auto a = hermitian<double>(Uplo::lower, uniform<double>(90, 90));
    a(80, 70) = lower;
    a(70, 80) = upper;
    const Queue queue(device());
    const detail::SymmetrySurvey found =
        detail::Survey<double>(queue.stream()).symmetry(Stored<double>(a, false, device()).block());
    EXPECT_FALSE(found.asymmetry);
    return std::pair{found.is_exact, found.is_modest};
  };
  EXPECT_EQ(survey(0, 0), std::pair(true, true));
  EXPECT_EQ(survey(1, 1 + 0x1p-52), std::pair(false, true));
  EXPECT_EQ(survey(1e-200, 1e-200), std::pair(true, false));
  EXPECT_EQ(survey(0, 1e-200), std::pair(false, false));
  EXPECT_EQ(survey(1, std::nan("")), std::pair(false, false));
}

// The inverse of such a tile has entries of 1e8 or more, and its product with b = L x would lose as many
// digits.
TEST_P(Kernels, SubstitutionIsStableWhereDiagonalTilesAreIllConditioned) {
  constexpr Index n = 600;
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const bool is_benign : {true, false}) {
      const auto l =
          combined<T>(Real<T>(1) / n, triangle<T>(Uplo::lower, uniform<T>(n, n)), 1, identity<T>(n));
      for (Index j = 448; j < 480 && !is_benign; ++j) fill<T>(l.block(j + 1, j, 479 - j, 1), T(-0.9F));
      for (const Index rhs : {1, 2, 5, 130}) {
        const auto b = product<T>(l, uniform<T>(n, rhs, 2));
        const Stored<T> stored(l, rhs == 2, device());
        const Padded<T> x(b, device());
        detail::kernels<detail::Substitution<detail::DeviceScalar<T>>>(queue.stream())
            .solve(queue.stream(), detail::lower(stored.block()), block_of(View<T>(x)));
        queue.synchronize();
        EXPECT_LT(measure_errors<T>(l, x.on_cpu(), b).backward, ratio_threshold * unit_roundoff<T>)
            << listed(is_benign, rhs);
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
  auto found = Vector<Index>(3).to(device);
  const auto& kernel = detail::kernels<Kernel>(queue.stream());
  kernel.expand(queue.stream(), from.block(), detail::lower_band, 0, to.block());
  kernel.find_asymmetry(queue.stream(), to.block(), 66, true,
                        reinterpret_cast<detail::Mirroring*>(found.data()));
  queue.synchronize();
  EXPECT_TRUE(same_bits<T>(to.on_cpu(), triangle<T>(Uplo::lower, a)));
  EXPECT_EQ(found.to(Device::cpu())[0], 67 * 66) << "the foot of the last column that was searched";
  EXPECT_EQ(found.to(Device::cpu())[1], 0) << "no element is extreme";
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
