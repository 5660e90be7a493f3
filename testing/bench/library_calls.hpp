#pragma once

#include <memory>
#include <string>

#include "felsic/sparse.hpp"

namespace felsic::bench {

/// What a Krylov method needs, each as one call of a vendor's library in double precision. Vectors are
/// columns on the queue's device. Only `dot` waits for the queue.
class LibraryCalls {
 public:
  using In = View<const double>;
  using Out = View<double>;

  explicit LibraryCalls(Device device) : queue_(device) {}
  LibraryCalls(const LibraryCalls&) = delete;
  LibraryCalls& operator=(const LibraryCalls&) = delete;
  virtual ~LibraryCalls() = default;

  [[nodiscard]] const Queue& queue() const { return queue_; }
  [[nodiscard]] virtual std::string name() const = 0;
  /// y = Ax, for the matrix that this was made with.
  virtual void multiply(In x, Out y) = 0;
  /// y = diag(d) x.
  virtual void multiply_diagonal(In d, In x, Out y) = 0;
  virtual double dot(In x, In y) = 0;
  virtual void copy(In x, Out y) = 0;
  virtual void zero(Out x) = 0;
  virtual void scal(double alpha, Out x) = 0;
  virtual void axpy(double alpha, In x, Out y) = 0;
  virtual void gemv(Op op, double alpha, In a, In x, double beta, Out y) = 0;

 private:
  Queue queue_;
};

/// OpenBLAS has no sparse product, so these use Felsic's. They let the peers' loops be checked without a GPU.
std::unique_ptr<LibraryCalls> openblas_calls(const Csr<double>& a);

}  // namespace felsic::bench
