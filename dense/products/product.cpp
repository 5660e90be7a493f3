// The trailing update C -= A B of the factorizations, by the plain BLAS or in one of two faster ways. The 3M
// method forms a complex product from three real ones (Higham, 1992). FP16 splitting forms a single-precision
// product on tensor cores (Markidis et al., 2018; Ootomo and Yokota, 2022):
//
//   A B ≈ A_low B_high + A_high B_low + A_high B_high.
#include "dense/products/product.hpp"

#include "dense/triangle.hpp"

namespace felsic::detail {
namespace {

/// The inner dimension of the split product: its pieces side by side, each padded to the 16 bytes that tensor
/// cores need for alignment.
template <class T>
Index depth_of_pieces(Index depth, int pieces) {
  return pieces * round_up(parts<T> * depth, 8);
}

Index elements_of(Layout pieces) {
  return pieces.by_rows ? pieces.rows * aligned_ld<Half>(pieces.columns)
                        : aligned_ld<Half>(pieces.rows) * pieces.columns;
}

Block<Half> lay_out(Half* memory, Layout pieces) {
  if (pieces.by_rows) return lay_out(memory, {pieces.columns, pieces.rows}).transposed();
  return column_major(memory, pieces.rows, pieces.columns, aligned_ld<Half>(pieces.rows));
}

/// Covers a lower triangle with rectangles, as large as they can be, and with squares on its diagonal that
/// are just large enough to fill a GPU. Calls `update(rows, columns)` for each.
template <class Update>
void cover_lower(Range part, Index square, const Update& update) {
  if (part.size() <= square) return update(part, part);
  const Range first{part.begin, part.begin + first_part(part.size(), square)};
  const Range second{first.end, part.end};
  cover_lower(first, square, update);
  update(second, first);
  cover_lower(second, square, update);
}

/// Likewise for a tall trapezoid.
template <class Update>
void cover_trapezoid(Layout c, Index square, const Update& update) {
  cover_lower({0, c.columns}, square, update);
  if (c.rows > c.columns) update(Range{c.columns, c.rows}, Range{0, c.columns});
}

Index square_for(Stream& stream, Index depth) { return larger(depth, stream.backend().tuning.lower_square); }

/// Whether a product is large enough for FP16 pieces, or for three real products, to be faster. A coarse
/// product has less to cut.
bool pays(Stream& stream, Layout c, Index depth, bool is_coarse = false) {
  const Index least = stream.backend().tuning.split_depth;
  const auto in_leasts = [least](Index size) {
    return static_cast<double>(size) / static_cast<double>(least);
  };
  return smaller(depth, smaller(c.rows, c.columns)) >= least &&
         in_leasts(c.rows) * in_leasts(c.columns) * in_leasts(depth) >= (is_coarse ? 8 : 64);
}

}  // namespace

// Only the squares on the diagonal go to herk, since cuBLAS's gemm is much faster.
template <class T>
void Product<T>::subtract_lower(Block<T> c, In<T> a) {
  if (c.empty() || a.empty()) return;
  const auto& blas = kernels<Blas<T>>(*stream_);
  cover_trapezoid(c.layout(), square_for(this->stream(), a.columns), [&](Range rows, Range columns) {
    const Block<T> part = c(rows, columns);
    if (rows.begin != columns.begin)
      blas.gemm(*stream_, -1, a.rows_in(rows), adjoint(a.rows_in(columns)), 1, part);
    else if (c.by_rows())
      blas.herk(*stream_, Uplo::upper, Op::adjoint, -1, a.rows_in(rows).transposed(), 1, part.transposed());
    else
      blas.herk(*stream_, Uplo::lower, Op::none, -1, a.rows_in(rows), 1, part);
  });
}

template <class T>
void Product<T>::subtract_in_strips(Block<T> c, In<T> a, Operand<T> b, Index width) {
  for (const Range strip : Blocks(c.columns, width)) {
    const Range rows{strip.begin, c.rows};
    subtract(c(rows, strip), a.rows_in(rows), {b.block.columns_in(strip), b.conjugated});
  }
}

template <class T>
void SplitProduct<T>::reserve(Layout c, Index depth) {
  if (!pays(this->stream(), c, depth)) return;
  depth = smaller(depth, most_split_depth);
  // `subtract` transposes the product if C is stored by rows, so there must be room for either operand on the
  // left, stored either way.
  const auto room = [&](Index side) {
    return aligned_ld<Half>(side) * aligned_ld<Half>(depth_of_pieces<T>(depth, 3));
  };
  pieces_.array(room(parts<T> * larger(c.rows, c.columns)) + room(smaller(c.rows, c.columns)));
  scaling_for(depth);
}

template <class T>
SplitScaling SplitProduct<T>::scaling_for(Index depth, int pieces, bool is_mirrored) {
  return {.pieces = pieces,
          .is_mirrored = is_mirrored,
          .exponents = exponents_.array(2 * depth + 1),
          .scales = scales_.array(2 * depth_of_pieces<T>(depth, 1)),
          .scalars = scalars_.array(2)};
}

template <class T>
SplitProduct<T>::Pieces SplitProduct<T>::split(Operand<T> a, Operand<T> b, bool is_mirrored) {
  Stream& stream = this->stream();
  const int count = is_mirrored && this->is_coarse_ ? 1 : 3;
  if (this->used_ != Arithmetic::fp16) this->used_ = count == 1 ? Arithmetic::fp16 : Arithmetic::fp16x3;
  const Index depth = a.block.columns;
  const Layout left{parts<T> * a.block.rows, depth_of_pieces<T>(depth, count), a.block.by_rows()};
  const Layout right{left.columns, b.block.columns, b.block.by_rows()};
  Half* memory = pieces_.array(elements_of(left) + elements_of(right));
  Pieces pieces{.left = lay_out(memory, left), .right = lay_out(memory + elements_of(left), right)};
  if (count == 1 && !is_complex<T>) pieces.right = pieces.left.rows_in({0, right.columns}).transposed();
  kernels<Splitting<T>>(stream).split(stream, a, b, scaling_for(depth, count, is_mirrored), pieces.left,
                                      pieces.right);
  return pieces;
}

template <class T>
void SplitProduct<T>::subtract_pieces(Block<T> c, Range rows, Range columns, const Pieces& pieces) {
  // Stored by columns, a complex C is a real matrix with twice the rows.
  const auto real_c =
      column_major(reinterpret_cast<float*>(c.data), parts<T> * c.rows, c.columns, parts<T> * c.ld());
  const Range real_rows{parts<T> * rows.begin, parts<T> * rows.end};
  Stream& stream = this->stream();
  kernels<HalfBlas>(stream).add_product(stream, scalars_.data(), pieces.left.rows_in(real_rows),
                                        pieces.right.columns_in(columns), real_c(real_rows, columns),
                                        shapes_);
}

template <class T>
void SplitProduct<T>::subtract(Block<T> c, Operand<T> a, Operand<T> b) {
  const Index depth = a.block.columns;
  if (!pays(this->stream(), c.layout(), depth)) return Product<T>::subtract(c, a, b);
  if (c.by_rows()) return subtract(c.transposed(), b.transposed(), a.transposed());
  for (const Range part : Blocks(depth, most_split_depth)) {
    subtract_pieces(c, {0, c.rows}, {0, c.columns},
                    split({a.block.columns_in(part), a.conjugated}, {b.block.rows_in(part), b.conjugated}));
  }
}

template <class T>
void SplitProduct<T>::subtract_lower(Block<T> c, In<T> a) {
  if (!pays(this->stream(), c.layout(), a.columns, this->is_coarse_) || c.by_rows())
    return Product<T>::subtract_lower(c, a);
  const Pieces pieces = split(a, adjoint(a.rows_in({0, c.columns})), true);
  const auto update = [&](Range rows, Range columns) { subtract_pieces(c, rows, columns, pieces); };
  const Index square = square_for(this->stream(), a.columns);
  if (c.columns <= square) return update({0, c.rows}, {0, c.columns});
  cover_trapezoid(c.layout(), square, update);
}

template <class T>
void SplitProduct<T>::subtract_in_strips(Block<T> c, In<T> a, Operand<T> b, Index width) {
  // All the strips share one splitting, which therefore pays at a smaller depth.
  constexpr Index depth_discount = 4;
  if (a.columns > most_split_depth || !pays(this->stream(), c.layout(), depth_discount * a.columns))
    return Product<T>::subtract_in_strips(c, a, b, width);
  const Pieces pieces = split(a, b);
  for (const Range strip : Blocks(c.columns, width)) subtract_pieces(c, {strip.begin, c.rows}, strip, pieces);
}

void GaussProduct::subtract(Block<T> c, Operand<T> a, Operand<T> b) {
  if (!pays(stream(), c.layout(), a.block.columns)) return Product::subtract(c, a, b);
  kernels<Blas<T>>(stream()).gemm_by_three(stream(), T(-1), a, b, T(1), c);
}

#define FELSIC_INSTANTIATE(T) template class Product<T>;
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)
template class SplitProduct<float>;
template class SplitProduct<Complex<float>>;

}  // namespace felsic::detail
