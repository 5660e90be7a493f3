#include "interfaces/petsc/matrix.hpp"

#include <algorithm>
#include <cmath>
#include <exception>
#include <limits>
#include <vector>

#include "felsic/triangle.hpp"
#include "interfaces/petsc/errors.hpp"

namespace felsic::petsc {
namespace {

using UseOfRows = std::function<void(const Csr<double>&)>;

bool all_finite(View<const double> a) {
  for (Index j = 0; j < a.columns() && a.rows() > 0; ++j) {
    if (!std::all_of(&a(0, j), &a(0, j) + a.rows(), [](double entry) { return std::isfinite(entry); }))
      return false;
  }
  return true;
}

Csr<double> borrowed_rows(Index order, const int* offsets, const int* indices, const double* values) {
  const Index entries = offsets[order];
  return {order, order, {offsets, order + 1}, {indices, entries}, {values, entries}};
}

/// A sequential AIJ matrix is in compressed rows already.
PetscErrorCode use_own_rows(Mat a, const UseOfRows& use) {
  PetscInt order = 0;
  const PetscInt* offsets = nullptr;
  const PetscInt* indices = nullptr;
  const PetscScalar* values = nullptr;
  PetscBool done = PETSC_FALSE;
  PetscCall(MatGetRowIJ(a, 0, PETSC_FALSE, PETSC_FALSE, &order, &offsets, &indices, &done));
  PetscCheck(done, PETSC_COMM_SELF, PETSC_ERR_SUP, "Felsic: the matrix does not show its rows");
  PetscCall(MatSeqAIJGetArrayRead(a, &values));
  // The caller makes a failed reason of some exceptions, so they pass on once the arrays are restored.
  std::exception_ptr failure;
  try {
    use(borrowed_rows(order, offsets, indices, values));
  } catch (...) {
    failure = std::current_exception();
  }
  PetscCall(MatSeqAIJRestoreArrayRead(a, &values));
  PetscCall(MatRestoreRowIJ(a, 0, PETSC_FALSE, PETSC_FALSE, &order, &offsets, &indices, &done));
  if (failure) std::rethrow_exception(failure);
  return 0;
}

/// Any other is read row by row, which opens up its blocks. SBAIJ has only the upper triangle.
PetscErrorCode use_gathered_rows(Mat a, const UseOfRows& use) {
  PetscBool is_triangle = PETSC_FALSE;
  PetscCall(PetscObjectTypeCompareAny(reinterpret_cast<PetscObject>(a), &is_triangle, MATSEQSBAIJ,
                                      MATMPISBAIJ, ""));
  PetscInt order = 0;
  PetscCall(MatGetSize(a, &order, nullptr));
  std::vector<int> offsets{0};
  std::vector<int> indices;
  std::vector<double> values;
  MatInfo sizes{};
  PetscCall(MatGetInfo(a, MAT_LOCAL, &sizes));
  PetscCheck(sizes.nz_used <= most_entries, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "Felsic: the matrix has too many entries");
  indices.reserve(static_cast<std::size_t>(sizes.nz_used));
  values.reserve(indices.capacity());
  if (is_triangle) PetscCall(MatGetRowUpperTriangular(a));
  for (PetscInt i = 0; i < order; ++i) {
    PetscInt length = 0;
    const PetscInt* row_indices = nullptr;
    const PetscScalar* row_values = nullptr;
    PetscCall(MatGetRow(a, i, &length, &row_indices, &row_values));
    indices.insert(indices.end(), row_indices, row_indices + length);
    values.insert(values.end(), row_values, row_values + length);
    offsets.push_back(static_cast<int>(indices.size()));
    PetscCall(MatRestoreRow(a, i, &length, &row_indices, &row_values));
  }
  if (is_triangle) PetscCall(MatRestoreRowUpperTriangular(a));
  const Csr<double> stored = borrowed_rows(order, offsets.data(), indices.data(), values.data());
  use(is_triangle ? symmetrized(stored, Uplo::upper) : stored);
  return 0;
}

/// The arrays may be null where there are no rows.
PetscErrorCode map_or_mark(const double* b, Index b_ld, double* x, Index x_ld, Index rows, Index columns,
                           const Mapping& mapping) {
  if (rows == 0) return 0;
  return guarded([&] {
    const View<const double> sides(b, rows, columns, b_ld);
    const View<double> answers(x, rows, columns, x_ld);
    if (all_finite(sides) && mapping(sides, answers)) return 0;
    for (Index j = 0; j < columns; ++j)
      std::fill_n(&answers(0, j), rows, std::numeric_limits<double>::infinity());
    return 0;
  });
}

}  // namespace

PetscErrorCode require_square_and_sequential(Mat a) {
  MPI_Comm processes = PetscObjectComm(reinterpret_cast<PetscObject>(a));
  PetscMPIInt count = 0;
  PetscCallMPI(MPI_Comm_size(processes, &count));
  PetscCheck(
      count == 1, processes, PETSC_ERR_SUP,
      "Felsic takes a matrix on one process, and this one is on %d. Use it inside -pc_type bjacobi or asm, "
      "with the prefix -sub_, or inside -pc_type redundant, with the prefix -redundant_",
      count);
  PetscInt rows = 0;
  PetscInt columns = 0;
  PetscCall(MatGetSize(a, &rows, &columns));
  PetscCheck(rows == columns, processes, PETSC_ERR_ARG_SIZ,
             "Felsic: the matrix is %d x %d, and must be square", rows, columns);
  return 0;
}

PetscErrorCode load(Mat a, const Options& options, std::optional<Solver<double>>& solver, bool& is_finite) {
  const auto give = [&](const Csr<double>& rows) {
    is_finite = all_finite(rows.values());
    if (!is_finite) return;
    if (solver)
      solver->refactor(rows, Hold::copy);
    else
      solver.emplace(rows, options, Hold::copy);
  };
  PetscBool is_aij = PETSC_FALSE;
  PetscCall(PetscObjectBaseTypeCompare(reinterpret_cast<PetscObject>(a), MATSEQAIJ, &is_aij));
  return is_aij ? use_own_rows(a, give) : use_gathered_rows(a, give);
}

PetscErrorCode Basis::update(MatNullSpace space, Index rows, bool& has_changed) {
  PetscObjectId id = 0;
  if (space != nullptr) PetscCall(PetscObjectGetId(reinterpret_cast<PetscObject>(space), &id));
  has_changed = id != id_;
  if (!has_changed) return 0;
  PetscBool has_constant = PETSC_FALSE;
  PetscInt count = 0;
  const Vec* vectors = nullptr;
  if (space != nullptr) PetscCall(MatNullSpaceGetVecs(space, &has_constant, &count, &vectors));
  auto columns = Matrix<double>::uninitialized(rows, count + (has_constant ? 1 : 0));
  if (has_constant) std::fill_n(columns.data() + count * rows, rows, 1.0);
  for (PetscInt j = 0; j < count; ++j) {
    PetscInt length = 0;
    PetscCall(VecGetLocalSize(vectors[j], &length));
    PetscCheck(length == rows, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
               "Felsic: a vector of the null space or near-null space does not have the matrix's size");
    const PetscScalar* elements = nullptr;
    PetscCall(VecGetArrayRead(vectors[j], &elements));
    std::copy_n(elements, rows, columns.data() + j * rows);
    PetscCall(VecRestoreArrayRead(vectors[j], &elements));
  }
  columns_ = std::move(columns);
  id_ = id;
  return 0;
}

PetscErrorCode map_arrays(Vec b, Vec x, const Mapping& mapping) {
  PetscInt rows = 0;
  const PetscScalar* from = nullptr;
  PetscScalar* to = nullptr;
  PetscCall(VecGetLocalSize(b, &rows));
  PetscCall(VecGetArrayRead(b, &from));
  PetscCall(VecGetArrayWrite(x, &to));
  const PetscErrorCode code = map_or_mark(from, rows, to, rows, rows, 1, mapping);
  PetscCall(VecRestoreArrayWrite(x, &to));
  PetscCall(VecRestoreArrayRead(b, &from));
  return code;
}

PetscErrorCode map_arrays(Mat b, Mat x, const Mapping& mapping) {
  PetscInt rows = 0;
  PetscInt columns = 0;
  PetscInt from_ld = 0;
  PetscInt to_ld = 0;
  const PetscScalar* from = nullptr;
  PetscScalar* to = nullptr;
  PetscCall(MatGetSize(b, &rows, &columns));
  PetscCall(MatDenseGetLDA(b, &from_ld));
  PetscCall(MatDenseGetLDA(x, &to_ld));
  PetscCall(MatDenseGetArrayRead(b, &from));
  PetscCall(MatDenseGetArrayWrite(x, &to));
  const PetscErrorCode code = map_or_mark(from, from_ld, to, to_ld, rows, columns, mapping);
  PetscCall(MatDenseRestoreArrayWrite(x, &to));
  PetscCall(MatDenseRestoreArrayRead(b, &from));
  return code;
}

}  // namespace felsic::petsc
