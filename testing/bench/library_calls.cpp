#include "testing/bench/library_calls.hpp"

#include <cblas.h>

#include <algorithm>
#include <utility>

namespace felsic::bench {
namespace {

class OpenBlasCalls final : public LibraryCalls {
 public:
  explicit OpenBlasCalls(Csr<double> a) : LibraryCalls(Device::cpu()), a_(std::move(a)) {}

  [[nodiscard]] std::string name() const override { return "OpenBLAS + Felsic's product"; }
  void multiply(In x, Out y) override { felsic::multiply(queue(), 1, a_, x, 0, y); }
  void multiply_diagonal(In d, In x, Out y) override {
    for (Index i = 0; i < y.rows(); ++i) y[i] = d[i] * x[i];
  }
  double dot(In x, In y) override { return cblas_ddot(x.rows(), x.data(), 1, y.data(), 1); }
  void copy(In x, Out y) override { cblas_dcopy(x.rows(), x.data(), 1, y.data(), 1); }
  void zero(Out x) override { std::fill_n(x.data(), x.rows(), 0); }
  void scal(double alpha, Out x) override { cblas_dscal(x.rows(), alpha, x.data(), 1); }
  void axpy(double alpha, In x, Out y) override { cblas_daxpy(x.rows(), alpha, x.data(), 1, y.data(), 1); }
  void gemv(Op op, double alpha, In a, In x, double beta, Out y) override {
    cblas_dgemv(CblasColMajor, op == Op::none ? CblasNoTrans : CblasTrans, a.rows(), a.columns(), alpha,
                a.data(), a.ld(), x.data(), 1, beta, y.data(), 1);
  }

 private:
  Csr<double> a_;
};

}  // namespace

std::unique_ptr<LibraryCalls> openblas_calls(const Csr<double>& a) {
  return std::make_unique<OpenBlasCalls>(a);
}

}  // namespace felsic::bench
