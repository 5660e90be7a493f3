// The command's flags, translated into the library's terms.
#pragma once

#include <optional>
#include <utility>

#include "felsic/solve.hpp"
#include "interfaces/cli/solve/arguments.hpp"
#include "matrices/io/matrix_market/file_header.hpp"

namespace felsic::cli {

struct SolveRequest {
  Options options{};
  Op op = Op::none;
  /// The form that --storage asks for. It is empty if the library is to choose.
  std::optional<MatrixForm> form{};
  bool make_consistent = false;

  /// Asks the library how it would solve with the matrix of a file. Throws if the method does not suit its
  /// shape.
  [[nodiscard]] Route route_for(const detail::FileHeader& a) const;
};

/// Throws `ErrorCode::invalid_argument`, naming the flag, for a request that no matrix could satisfy.
SolveRequest request_for(const SolveArguments& arguments);

/// Solves op(A) X = B for a `Matrix<T>` or a `Csr<T>` that was read in the storage of `route`. `guess` is
/// ignored unless the request uses one.
template <class T, class Stored>
Solution<T> solve_system(const Stored& a, View<const T> b, Matrix<T> guess, const SolveRequest& request,
                         const Route& route) {
  Options options = request.options;
  if (route.family == Family::direct) options.expected_rhs = b.columns();
  options.one_shot = true;
  const Index unknowns = request.op == Op::none ? a.columns() : a.rows();
  auto x = options.krylov.use_guess ? std::move(guess) : Matrix<T>::uninitialized(unknowns, b.columns());
  Solver<T> solver(a, options, Hold::borrow);
  Matrix<T> consistent;
  if (request.make_consistent) {
    consistent = b.to(Device::cpu());
    solver.make_consistent(consistent, request.op);
    b = consistent;
  }
  Report report = solver.solve(b, x, request.op);
  return {.x = std::move(x), .report = std::move(report)};
}

}  // namespace felsic::cli
