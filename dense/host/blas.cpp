#include <vector>

#include "core/host/host_loops.hpp"
#include "dense/host/gemm.hpp"
#include "dense/host/install.hpp"
#include "dense/host/long_calls.hpp"
#include "dense/host/openblas.hpp"

namespace felsic::detail::host {
namespace {

CBLAS_SIDE cblas(Side side) { return side == Side::left ? CblasLeft : CblasRight; }
CBLAS_UPLO cblas(Uplo uplo) { return uplo == Uplo::lower ? CblasLower : CblasUpper; }
CBLAS_DIAG cblas(Diag diag) { return diag == Diag::unit ? CblasUnit : CblasNonUnit; }

template <class T>
CBLAS_TRANSPOSE cblas(Op op) {
  if (op == Op::none) return CblasNoTrans;
  return is_complex<T> && op == Op::adjoint ? CblasConjTrans : CblasTrans;
}

template <class T>
struct OpenBlas final : Blas<T> {
  void gemm(Stream& stream, T alpha, Operand<T> a, Operand<T> b, T beta, Block<T> c) const override {
    if (c.empty()) return;
    const Index depth = a.block.columns;
    const double work = gemm_multiplications(c.rows, c.columns, depth);
    const auto product_of = [&](Range rows, Range columns, Range inner, T scale) {
      gemm(stream, alpha, {a.block(rows, inner), a.conjugated}, {b.block(inner, columns), b.conjugated},
           scale, c(rows, columns));
    };
    const Range rows{0, c.rows};
    const Range columns{0, c.columns};
    if (should_halve<T>(depth, work)) {
      const auto [first, second] = halves_of(depth);
      product_of(rows, columns, first, beta);
      product_of(rows, columns, second, T(1));
    } else if (should_halve<T>(larger(c.rows, c.columns), work)) {
      const bool is_tall = c.rows > c.columns;
      const auto [first, second] = halves_of(larger(c.rows, c.columns));
      for (const Range half : {first, second})
        product_of(is_tall ? half : rows, is_tall ? columns : half, {0, depth}, beta);
    } else {
      run_on_host(stream, [=] { call_gemm(alpha, a, b, beta, c); });
      Monitor::count(work);
    }
  }

  void hemm(Stream& stream, Side side, Uplo uplo, T alpha, In<T> a, In<T> b, T beta,
            Block<T> c) const override {
    run_on_host(stream, [=] {
      openblas<T>(cblas_ssymm, cblas_dsymm, cblas_chemm, cblas_zhemm)(
          CblasColMajor, cblas(side), cblas(uplo), narrow(c.rows), narrow(c.columns), scalar(alpha), a.data,
          narrow(a.ld()), b.data, narrow(b.ld()), scalar(beta), c.data, narrow(c.ld()));
    });
  }

  void herk(Stream& stream, Uplo uplo, Op op, Real<T> alpha, In<T> a, Real<T> beta,
            Block<T> c) const override {
    const Index depth = op == Op::none ? a.columns : a.rows;
    const double work = herk_multiplications(c.rows, depth);
    const auto part_of_a = [&](Range outer, Range inner) {
      return op == Op::none ? a(outer, inner) : a(inner, outer);
    };
    if (should_halve<T>(depth, work)) {
      const auto [first, second] = halves_of(depth);
      herk(stream, uplo, op, alpha, part_of_a({0, c.rows}, first), beta, c);
      herk(stream, uplo, op, alpha, part_of_a({0, c.rows}, second), 1, c);
    } else if (should_halve<T>(c.rows, work)) {
      const auto [first, second] = halves_of(c.rows);
      for (const Range half : {first, second})
        herk(stream, uplo, op, alpha, part_of_a(half, {0, depth}), beta, c(half, half));
      const auto [rows, columns] = uplo == Uplo::lower ? std::pair(second, first) : std::pair(first, second);
      const In<T> left = part_of_a(rows, {0, depth});
      const In<T> right = part_of_a(columns, {0, depth});
      gemm(stream, T(alpha), op == Op::none ? Operand<T>(left) : adjoint(left),
           op == Op::none ? adjoint(right) : Operand<T>(right), T(beta), c(rows, columns));
    } else {
      run_on_host(stream, [=] {
        openblas<T>(cblas_ssyrk, cblas_dsyrk, cblas_cherk, cblas_zherk)(
            CblasColMajor, cblas(uplo), cblas<T>(op), narrow(c.rows), narrow(depth), alpha, a.data,
            narrow(a.ld()), beta, c.data, narrow(c.ld()));
      });
      Monitor::count(work);
    }
  }

  void her2k(Stream& stream, Uplo uplo, Op op, T alpha, In<T> a, In<T> b, Real<T> beta,
             Block<T> c) const override {
    run_on_host(stream, [=] {
      openblas<T>(cblas_ssyr2k, cblas_dsyr2k, cblas_cher2k, cblas_zher2k)(
          CblasColMajor, cblas(uplo), cblas<T>(op), narrow(c.rows),
          narrow(op == Op::none ? a.columns : a.rows), scalar(alpha), a.data, narrow(a.ld()), b.data,
          narrow(b.ld()), beta, c.data, narrow(c.ld()));
    });
  }

  void trmm(Stream& stream, Side side, Uplo uplo, Op op, Diag diag, T alpha, In<T> a,
            Block<T> b) const override {
    run_on_host(stream, [=] {
      openblas<T>(cblas_strmm, cblas_dtrmm, cblas_ctrmm, cblas_ztrmm)(
          CblasColMajor, cblas(side), cblas(uplo), cblas<T>(op), cblas(diag), narrow(b.rows),
          narrow(b.columns), scalar(alpha), a.data, narrow(a.ld()), b.data, narrow(b.ld()));
    });
  }

  void hemv(Stream& stream, Uplo uplo, T alpha, In<T> a, In<T> x, T beta, Block<T> y) const override {
    run_on_host(stream, [=] {
      openblas<T>(cblas_ssymv, cblas_dsymv, cblas_chemv, cblas_zhemv)(
          CblasColMajor, cblas(uplo), narrow(a.rows), scalar(alpha), a.data, narrow(a.ld()), x.data,
          narrow(x.row_step), scalar(beta), y.data, narrow(y.row_step));
    });
  }

  void trmv(Stream& stream, Uplo uplo, Op op, Diag diag, In<T> a, Block<T> x) const override {
    run_on_host(stream, [=] {
      openblas<T>(cblas_strmv, cblas_dtrmv, cblas_ctrmv, cblas_ztrmv)(
          CblasColMajor, cblas(uplo), cblas<T>(op), cblas(diag), narrow(a.rows), a.data, narrow(a.ld()),
          x.data, narrow(x.row_step));
    });
  }
};

/// Emulates the tensor cores, so that the split products can be tested without them.
struct EmulatedHalfBlas final : HalfBlas {
  void add_product(Stream& stream, const float* scalars, In<Half> a, In<Half> b, Block<float> c,
                   Shapes /*shapes*/) const override {
    run_on_host(stream, [=] {
      const auto widen = [](In<Half> from, std::vector<float>& storage) {
        storage.resize(from.rows * from.columns);
        const auto to = column_major(storage.data(), from.rows, from.columns, from.rows);
        for (Index j = 0; j < to.columns; ++j) {
          for (Index i = 0; i < to.rows; ++i) to(i, j) = from(i, j).value();
        }
        return to;
      };
      std::vector<float> left;
      std::vector<float> right;
      call_gemm<float>(scalars[0], widen(a, left), widen(b, right), scalars[1], c);
    });
  }
};

}  // namespace

void install_blas(DenseKernels& table) {
  install_in_each_precision<OpenBlas>(table);
  install<EmulatedHalfBlas>(table);
}

}  // namespace felsic::detail::host
