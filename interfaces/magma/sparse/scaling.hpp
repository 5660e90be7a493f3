// Diagonal scaling of sparse matrices and vectors, computed where they live.
#pragma once

#include "interfaces/magma/sparse/storage.hpp"

namespace felsic::magma {

/// The inverses of the norms of A's rows or columns, or of its diagonal. On both sides, the diagonal's
/// factors are the inverse square roots of its moduli.
template <class T>
Matrix<T> scaling_factors(const Queue& queue, const Csr<T>& a, magma_scale_t scaling, bool both_sides) {
  using detail::RowSize;
  if (scaling != Magma_UNITROW && scaling != Magma_UNITCOL && scaling != Magma_UNITDIAG)
    unsupported("scaling " + std::to_string(scaling));
  detail::require(a.rows() == a.columns(), "A is {} x {}, and must be square", a.rows(), a.columns());
  const RowSize of_diagonal = both_sides ? RowSize::root_of_diagonal : RowSize::diagonal;
  const Csr<T> lines = transpose(a, scaling == Magma_UNITCOL ? Op::transpose : Op::none);
  auto factors = detail::new_column<T>(queue.stream(), a.rows());
  auto* flawed = queue.stream().result_slot<Index>();
  layouts<T>(queue).invert_sizes(queue.stream(), detail::rows_of(lines),
                                 scaling == Magma_UNITDIAG ? of_diagonal : RowSize::norm,
                                 detail::block_of(factors).data, flawed);
  const Index line = detail::download(queue.stream(), flawed);
  detail::require(line == 0, "{} {} cannot be scaled, since its norm or its diagonal is zero",
                  scaling == Magma_UNITCOL ? "column" : "row", line);
  return factors;
}

/// Gives A the values of `result`, which has the pattern of `given`, A's own entries.
template <class M, class T>
void overwrite_values(Call& call, M& a, const Csr<T>& given, const Csr<T>& result) {
  if (given.values().data() == native(a.val)) {
    return copy<T>(call.queue(), result.values(),
                   {native(a.val), a.nnz, 1, std::max(a.nnz, 1), given.memory_location()});
  }
  const M made = stored<M>(call, result, a.storage_type, a.memory_location, a.alignment);
  release(a);
  deliver(call, a, made);
}

/// A = D A D.
template <class M, class T = ScalarOf<M>>
void scale_both_sides(Call& call, M& a, magma_scale_t scaling) {
  const Csr<T> given = csr_of(call, a);
  const Matrix<T> factors = scaling_factors(queue_at(call, a.memory_location), given, scaling, true);
  overwrite_values(call, a, given, scaled(given, factors, factors));
}

inline void check_side(Argument<magma_side_t*> sides, Index k) {
  const magma_side_t side = (&*sides)[k];
  sides.require(side == MagmaLeft || side == MagmaRight || side == MagmaBothSides);
}

/// Writes each scaling's factors to a vector that the caller made. Magma_NOSCALE leaves its vector alone.
template <class M, class T = ScalarOf<M>>
void generate_scalings(Call& call, Index count, const magma_scale_t* scalings, Argument<magma_side_t*> sides,
                       const M& a, const M* factors) {
  const Csr<T> rows = csr_of(call, a);
  for (Index k = 0; k < count; ++k) {
    if (scalings[k] == Magma_NOSCALE) continue;
    check_side(sides, k);
    const bool both_sides = sides.value[k] == MagmaBothSides;
    copy<T>(call.queue(), scaling_factors(queue_at(call, a.memory_location), rows, scalings[k], both_sides),
            vectors_of(call, factors[k]));
  }
}

template <class M, class T = ScalarOf<M>>
void apply_scalings(Call& call, Index count, Argument<magma_side_t*> sides, const M* factors, M& a) {
  const Csr<T> given = csr_of(call, a);
  Csr<T> result = given;
  for (Index k = 0; k < count; ++k) {
    check_side(sides, k);
    const Matrix<T> diagonal = call.copy_on<T>(given.memory_location(), vectors_of(call, factors[k]));
    detail::require(diagonal.size() > 0 || given.entries() == 0, "a vector of scaling factors is empty");
    const View<const T> all = diagonal;
    result = scaled(result, sides.value[k] != MagmaRight ? all : View<const T>(),
                    sides.value[k] != MagmaLeft ? all : View<const T>());
  }
  if (count > 0) overwrite_values(call, a, given, result);
}

/// X = diag(factors) X.
template <class M, class T = ScalarOf<M>>
void scale_vectors(Call& call, const M& factors, const M& x) {
  const Queue queue = queue_at(call, x.memory_location);
  const Matrix<T> diagonal = call.copy_on<T>(queue.device(), vectors_of(call, factors));
  layouts<T>(queue).scale_rows(queue.stream(), detail::block_on(queue, diagonal, "vecA", x.num_rows, 1).data,
                               detail::block_of(vectors_of(call, x)));
  queue.synchronize();
}

}  // namespace felsic::magma
