// What refinement needs from a device beyond the dense kernels: the reductions of backward_error.hpp over
// whole columns. They are written once, and host/ and cuda/ install them over their own loops.
#pragma once

#include "core/kernel_table.hpp"
#include "dense/elementwise.hpp"
#include "mixed/refinement/backward_error.hpp"

namespace felsic::detail {

template <class T>
struct BackwardErrors : Kernels<BackwardErrors<T>> {
  /// Writes each column's measures, and each row's `backward::denominator`, which may overwrite `blocks.d`.
  virtual void compute(Stream& stream, const ResidualBlocks<T>& blocks, const BackwardErrorContext& context,
                       Block<double> denominators, ColumnMeasures* measures) const = 0;
  /// `kept` is that of `backward::augmented_row_measures`.
  virtual void compute_augmented(Stream& stream, const ResidualBlocks<T>& blocks,
                                 const BackwardErrorContext& context, AugmentedShape shape, In<T> kept,
                                 ColumnMeasures* measures) const = 0;
  /// Sets to zero each element of x that is at most `share` of its column's norm.
  virtual void flush(Stream& stream, Block<T> x, const Largest* norms, double share) const = 0;
};

using RefinementKernels = InDouble<BackwardErrors>;

const RefinementKernels& refinement_table(const Stream& stream);

template <class K>
const K& refinement_kernels(const Stream& stream) {
  return *std::get<const K*>(refinement_table(stream));
}

template <class T, class Loops>
struct BackwardErrorsOver : BackwardErrors<T> {
  void compute(Stream& stream, const ResidualBlocks<T>& blocks, const BackwardErrorContext& context,
               Block<double> denominators, ColumnMeasures* measures) const override {
    const auto add = [=] FELSIC_SHARED(ColumnMeasures & total, Index i, Index j) {
      backward::add_row(total, blocks, context, denominators, i, j);
    };
    const auto finish = [=] FELSIC_SHARED(Index j, const ColumnMeasures& total) { measures[j] = total; };
    Loops::template reduce_columns<ColumnMeasures>(stream, blocks.r.layout(), add, finish);
  }

  void flush(Stream& stream, Block<T> x, const Largest* norms, double share) const override {
    const auto flushed = [=] FELSIC_SHARED(Index i, Index j) {
      return modulus(x(i, j)) <= share * norms[j].scaled ? T(0) : x(i, j);
    };
    Loops::map(stream, x.layout(), flushed, StoreTo<T>{x});
  }

  void compute_augmented(Stream& stream, const ResidualBlocks<T>& blocks, const BackwardErrorContext& context,
                         AugmentedShape shape, In<T> kept, ColumnMeasures* measures) const override {
    using backward::AugmentedMeasures;
    const auto add = [=] FELSIC_SHARED(AugmentedMeasures & total, Index i, Index j) {
      total.merge(backward::augmented_row_measures(blocks, context, shape, kept, i, j));
    };
    const auto finish = [=] FELSIC_SHARED(Index j, const AugmentedMeasures& total) {
      measures[j] = total.total(shape.least_norm, shape.factors);
    };
    Loops::template reduce_columns<AugmentedMeasures>(stream, blocks.r.layout(), add, finish);
  }
};

}  // namespace felsic::detail
