#pragma once

#include <functional>

#include "felsic/solve.hpp"
#include "testing/mixed/checks.hpp"
#include "testing/sparse/problems.hpp"

namespace felsic::test {

/// Calls `test` with a solver of the matrix in dense storage, and then in sparse.
template <DoubleScalar T>
void in_either_form(const Entries& a, const Options& options, const std::function<void(Solver<T>&)>& test) {
  {
    SCOPED_TRACE("dense");
    Solver<T> dense(as_dense<T>(a), options);
    test(dense);
  }
  SCOPED_TRACE("sparse");
  Solver<T> sparse(as_csr<T>(a, Device::cpu()), options);
  test(sparse);
}

}  // namespace felsic::test
