// Making, moving and converting sparse matrices and vectors.
#include <atomic>
#include <cstring>

#include "core/text.hpp"
#include "interfaces/magma/printing.hpp"
#include "interfaces/magma/sparse/product.hpp"
#include "interfaces/magma/sparse/scaling.hpp"
#include "matrices/generators/generators.hpp"
#include "matrices/io/matrix_market/file_writer.hpp"
#include "matrices/io/output_file.hpp"
#include "matrices/io/text_scanner.hpp"
#include "matrices/triplets_to_csr.hpp"

namespace felsic::magma {
namespace {

template <class M>
Index borrow_csr(magma_location_t location, Size size, Argument<int*> row, int* col, ScalarOf<M>* val,
                 M& target, Call& call) {
  row.require(row.value != nullptr);
  const auto offsets =
      call.copy_on<int>(Device::cpu(), Array<int>(row.value, size.rows + 1, device_at(call, location)));
  const int entries = offsets[size.rows];
  row.require(entries >= 0);
  M a = described<M>(Magma_CSR, location, size, entries);
  a.max_nnz_row = longest_row(offsets);
  a.row = row;
  a.col = col;
  a.val = reinterpret_cast<decltype(M::val)>(val);
  return deliver(call, target, a);
}

template <class M>
Index borrow_vectors(magma_location_t location, Size size, Argument<ScalarOf<M>*> val, M& target,
                     Call& call) {
  val.require(val.value != nullptr || size.empty());
  M v = described<M>(Magma_DENSE, location, size, size.rows * size.columns);
  v.val = reinterpret_cast<decltype(M::val)>(val.value);
  return deliver(call, target, v);
}

template <class M>
Index lend_vectors(Call& call, const M& v, magma_location_t location, int& m, int& n, ScalarOf<M>*& val) {
  const M lent = v.memory_location == location ? v : transferred(call, v, location);
  m = lent.num_rows;
  n = lent.num_cols;
  val = native(lent.val);
  return 0;
}

template <class M>
Index lend_csr(Call& call, const M& a, magma_location_t location, int& m, int& n, int*& row, int*& col,
               ScalarOf<M>*& val) {
  const bool as_it_is = a.memory_location == location && a.storage_type == Magma_CSR;
  const M lent = as_it_is ? a : stored<M>(call, csr_of(call, a), Magma_CSR, location);
  row = lent.row;
  col = lent.col;
  return lend_vectors(call, lent, location, m, n, val);
}

/// A Matrix Market file, or a list with one number to a line, or its two parts.
template <class T>
void read_vector(const std::string& path, View<T> x) {
  detail::InputFile file(path);
  detail::TextScanner scanner(file);
  Index count = 0;
  for (; scanner.next_line(); ++count) {
    if (count == 0 && scanner.rest_of_line().starts_with('%'))
      return copy<T>(Queue(), read_dense<T>(path), x);
    if (count == x.rows()) scanner.fail("there are more entries than the {} that are wanted", x.rows());
    std::array<RealOf<T>, 2> parts{scanner.number<RealOf<T>>("the value")};
    if (!scanner.end_line()) {
      parts[1] = scanner.number<RealOf<T>>("the imaginary part");
      if (std::floating_point<T> && parts[1] != 0) scanner.fail("the entry is not real");
      if (!scanner.end_line()) scanner.fail("a line must hold one entry");
    }
    scanner.count_array_values(1);
    std::memcpy(static_cast<void*>(&x[count]), parts.data(), sizeof(T));
  }
  if (count != x.rows()) scanner.fail("there are {} entries, and must be {}", count, x.rows());
}

/// The list that `read_vector` takes. `x` is on the CPU.
template <class T>
void write_vector(const std::string& path, View<const T> x) {
  detail::OutputFile file(path);
  for (Index j = 0; j < x.columns(); ++j) {
    for (Index i = 0; i < x.rows(); ++i) {
      file.append(std::floating_point<T> ? detail::text("{}\n", std::real(x(i, j)))
                                         : detail::text("{} {}\n", std::real(x(i, j)), std::imag(x(i, j))));
    }
  }
  file.commit();
}

/// So that no two random vectors are the same.
std::atomic<std::uint64_t> last_seed = 0;

// In mconvert a dense matrix is stored by rows, whatever its `major`. So its array is the transpose.
template <class M, class T = ScalarOf<M>>
Csr<T> csr_of_dense(Call& call, const M& a) {
  const View<const T> given(native(a.val), a.num_cols, a.num_rows, std::max(a.num_cols, 1),
                            device_at(call, a.memory_location));
  return transpose(detail::compressed(detail::to_triplets<T>(call.copy_on<T>(Device::cpu(), given))));
}

template <class M, class T = ScalarOf<M>>
M stored_dense(Call& call, const Csr<T>& a, magma_location_t location) {
  Output out(call, described<M>(Magma_DENSE, location, {a.rows(), a.columns()}, a.rows() * a.columns()));
  const Coo<T> entries = to_coo(a).to(Device::cpu());
  Matrix<T> rows(out->nnz, 1);
  for (Index k = 0; k < a.entries(); ++k)
    rows[entries.row_indices[k] * a.columns() + entries.column_indices[k]] = entries.values[k];
  out.fill(out->val, rows);
  out->major = MagmaRowMajor;
  out->ld = out->max_nnz_row = out->num_cols;
  return out.take();
}

template <class T>
Csr<T> laplacian(Index side) {
  const Csr<double> a = detail::compressed(detail::poisson_2d(side));
  Vector<T> values(a.entries());
  std::copy_n(a.values().data(), a.entries(), values.data());
  return {a.rows(), a.columns(), a.offsets(), a.indices(), std::move(values)};
}

template <class M>
Index store_transposed(Call& call, const M& a, Op op, M& target) {
  const M made =
      stored<M>(call, transpose(csr_of(call, a), op), a.storage_type, a.memory_location, a.alignment);
  return deliver(call, target, made, arrays_of(a));
}

/// As in MAGMA, `wishes` is the output, whose `diagorder_type` and `alignment` the program may have set.
template <class M>
M converted(Call& call, const M& a, magma_storage_t format, const M& wishes) {
  const magma_location_t location = a.memory_location;
  const auto rows = a.storage_type == Magma_DENSE ? csr_of_dense(call, a) : csr_of(call, a);
  if (format == Magma_DENSE) return stored_dense<M>(call, rows, location);
  if (format == Magma_ELLRT) {
    // The alignment is the number of threads for a row, so a larger one can only be an uninitialized value.
    constexpr int most_threads = 1024;
    const bool is_set = wishes.alignment > 0 && wishes.alignment <= most_threads;
    return stored<M>(call, rows, format, location, is_set ? wishes.alignment : 1);
  }
  if (format != Magma_CSRL && format != Magma_CSRU) return stored<M>(call, rows, format, location);
  const bool lower = format == Magma_CSRL;
  const bool unit = lower && std::bit_cast<int>(wishes.diagorder_type) == Magma_UNITY;
  const auto part =
      within(queue_at(call, location), rows, lower ? detail::lower_band : detail::upper_band, unit);
  M triangle = stored<M>(call, part, Magma_CSR, location);
  triangle.fill_mode = lower ? MagmaLower : MagmaUpper;
  if (unit) triangle.diagorder_type = Magma_UNITY;
  return triangle;
}

/// ‖A - B‖ in the Frobenius norm, computed where A lives. Assembly sums the entries of A and of -B.
template <class M, class T = ScalarOf<M>>
double distance(Call& call, const M& a, const M& b) {
  detail::require(a.num_rows == b.num_rows && a.num_cols == b.num_cols, "A is {} x {}, and B is {} x {}",
                  a.num_rows, a.num_cols, b.num_rows, b.num_cols);
  const Coo<T> first = to_coo(csr_of(call, a));
  const Coo<T> second = to_coo(csr_of(call, b));
  const Index split = first.values.rows();
  const Index rest = second.values.rows();
  const auto joined = [&]<class E>(const Array<E>& head, const Array<E>& tail) {
    auto both = Matrix<E>::uninitialized(split + rest, 1, first.memory_location());
    copy<E>(call.queue(), head, both.block(0, 0, split, 1));
    copy<E>(call.queue(), tail, both.block(split, 0, rest, 1));
    return both;
  };
  const Queue queue = queue_at(call, a.memory_location);
  Matrix<T> values = joined(first.values, second.values);
  scal<T>(queue, -1, values.block(split, 0, rest, 1));
  queue.synchronize();
  const Csr<T> difference =
      to_csr(Coo<T>{a.num_rows, a.num_cols, joined(first.row_indices, second.row_indices),
                    joined(first.column_indices, second.column_indices), std::move(values)});
  return nrm2<T>(queue, difference.values());
}

template <class From, class To>
Index convert_vectors(Call& call, const From& x, To& y) {
  // The vectors of MAGMA 1.5 have no format and no columns.
  const bool block = x.storage_type == Magma_DENSE && x.nnz == Index{x.num_rows} * x.num_cols;
  const Size size{x.num_rows, block ? x.num_cols : 1};
  const auto from = array_of(call, x, x.val, size.rows * size.columns);
  Output out(call, described<To>(Magma_DENSE, x.memory_location, size, from.rows()));
  if (block && x.major == MagmaRowMajor) out->major = MagmaRowMajor;
  const Losses losses = convert(queue_at(call, x.memory_location), from, out.allocate(out->val, from.rows()));
  deliver(call, y, out.take());
  return losses.overflows > 0 ? 1 : 0;
}

}  // namespace

#define FELSIC_EACH "interfaces/magma/each/sparse_matrices.hpp"
#include "felsic_magma/each_precision.h"

#define FELSIC_CONVERSION(name, From, To) \
  ROUTINE(name, x, y, queue) { return convert_vectors(call, x.value, *y); }
FELSIC_MAGMA_VECTOR_CONVERSIONS(FELSIC_CONVERSION)

}  // namespace felsic::magma
