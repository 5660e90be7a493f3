// The drivers of MAGMA's interface.
#include "magma_v2.h"
#include "magmasparse.h"
#include "testing/resources/driver.hpp"

namespace felsic::test {
namespace {

template <class Call>
void check(const Call& call) {
  magma_int_t code = 0;
  try {
    code = call();
  } catch (...) {
    throw BrokenPromise{"an exception crossed into C"};
  }
  if (code == MAGMA_SUCCESS) return;
  const bool no_memory = code == MAGMA_ERR_DEVICE_ALLOC || code == MAGMA_ERR_HOST_ALLOC;
  throw Error(no_memory ? ErrorCode::out_of_memory : ErrorCode::not_solved, magma_strerror(code));
}

/// Frees this thread's default queues at the end of a scope.
struct Finalizer {
  ~Finalizer() { magma_finalize(); }
};

struct Operands {
  int m;
  int n;
  double* a;
  double* b;
  double* x;
  int* pivots;
  int iter = 0;
  int info = 0;
};

/// `routine` leaves its answer in `x`, which begins as a copy of B.
decltype(Driver::work) on_copies(bool on_device, magma_int_t (*routine)(Operands&)) {
  return [=](const Problem& problem, Caller& caller) {
    const Finalizer finalizer;
    const Device side = on_device ? caller.device : Device::cpu();
    const auto a = problem.dense.to(side);
    const auto b = caller.b().to(side);
    const auto x = caller.b().to(side);
    const Vector<int> pivots(a.rows());
    Operands operands{static_cast<int>(a.rows()),
                      static_cast<int>(a.columns()),
                      a.data(),
                      b.data(),
                      x.data(),
                      pivots.data()};
    check([&] { return routine(operands); });
    copy<double>(caller.queue(), x.block(0, 0, a.columns(), 1), caller.x());
  };
}

magma_int_t dgesv(Operands& o) { return magma_dgesv(o.n, 1, o.a, o.n, o.pivots, o.x, o.n, &o.info); }
magma_int_t dposv(Operands& o) { return magma_dposv_gpu(MagmaLower, o.n, 1, o.a, o.n, o.x, o.n, &o.info); }

magma_int_t dsgesv(Operands& o) {
  return magma_dsgesv_gpu(MagmaNoTrans, o.n, 1, o.a, o.n, o.pivots, nullptr, o.b, o.n, o.x, o.n, nullptr,
                          nullptr, &o.iter, &o.info);
}

magma_int_t dsposv(Operands& o) {
  return magma_dsposv_gpu(MagmaUpper, o.n, 1, o.a, o.n, o.b, o.n, o.x, o.n, nullptr, nullptr, &o.iter,
                          &o.info);
}

magma_int_t dsgeqrsv(Operands& o) {
  return magma_dsgeqrsv_gpu(o.m, o.n, 1, o.a, o.m, o.b, o.m, o.x, o.n, &o.iter, &o.info);
}

/// Owns its arrays, unless the call that should have made it failed.
struct OwnedMatrix : magma_d_matrix {
  OwnedMatrix() : magma_d_matrix{} {}
  OwnedMatrix(const OwnedMatrix&) = delete;
  OwnedMatrix& operator=(const OwnedMatrix&) = delete;
  ~OwnedMatrix() { magma_dmfree(this, nullptr); }
};

void by_sparse_solver(const Problem& problem, Caller& caller) {
  const Finalizer finalizer;
  const Csr<double>& given = *problem.sparse;
  const int n = static_cast<int>(given.rows());
  const Vector<double> answer(n);
  magma_d_matrix a{};
  magma_d_matrix b{};
  magma_d_matrix x{};
  check([&] {
    return magma_dcsrset(n, n, const_cast<int*>(given.offsets().data()),
                         const_cast<int*>(given.indices().data()), const_cast<double*>(given.values().data()),
                         &a, nullptr);
  });
  check([&] { return magma_dvset(n, 1, problem.b.data(), &b, nullptr); });
  check([&] { return magma_dvset(n, 1, answer.data(), &x, nullptr); });
  OwnedMatrix sliced;
  OwnedMatrix on_device;
  check([&] { return magma_dmconvert(a, &sliced, Magma_CSR, Magma_SELLP, nullptr); });
  check([&] { return magma_dmtransfer(sliced, &on_device, Magma_CPU, Magma_DEV, nullptr); });
  magma_dopts options{};
  options.solver_par.solver = Magma_PCG;
  options.solver_par.rtol = 1e-10;
  options.precond_par.solver = Magma_JACOBI;
  check([&] { return magma_d_solver(on_device, b, &x, &options, nullptr); });
  copy<double>(Queue(), answer, caller.x());
}

}  // namespace

std::vector<Driver> magma_drivers(const Stock& stock) {
  return {
      {"magma_dgesv", stock.indefinite, on_copies(false, dgesv)},
      {"magma_dposv_gpu", stock.definite, on_copies(true, dposv)},
      {"magma_dsgesv_gpu, falling back", stock.hard, on_copies(true, dsgesv), {}, Driver::Kind::slow},
      {"magma_dsposv_gpu", stock.definite, on_copies(true, dsposv)},
      {"magma_dsgeqrsv_gpu", stock.tall, on_copies(true, dsgeqrsv)},
      {"magma_d_solver", problem_of(on_grid(stock.sizes.iterated)), by_sparse_solver},
  };
}

}  // namespace felsic::test
