// A look-ahead of one panel (Strazdins, 1998): the next panel is factored while a side stream makes the rest
// of the trailing update.
#pragma once

#include "dense/products/product.hpp"

namespace felsic::detail {

/// The product, on the side stream, that updates the columns `far` while the main stream factors the panel
/// `next`, whose kernel needs `needed()` multiprocessors at once. Null if the look-ahead would not pay, or
/// the device cannot run both at once.
template <class T, class Count>
Product<T>* lookahead_product(Product<T>& product, Range next, Range far, const Count& needed) {
  const Tuning& tuning = product.stream().backend().tuning;
  const Index row_bytes = far.size() * Index{sizeof(T)};
  if (next.size() == 0 || far.size() < tuning.lookahead_columns || row_bytes > tuning.lookahead_bytes)
    return nullptr;
  const Index least = needed();
  if (least > tuning.spared_multiprocessors) return nullptr;
  return product.on_side_stream(row_bytes >= tuning.update_bound_bytes ? least
                                                                       : tuning.spared_multiprocessors);
}

/// Forks the side stream from the main one, queues the work of each, and joins them.
template <class OnMain, class OnSide>
void side_by_side(Stream& main, const OnMain& on_main, Stream& side, const OnSide& on_side) {
  side.wait(main);
  try {
    on_side();
    on_main();
  } catch (...) {
    // The side stream must finish before the exception leaves, since the caller knows only of the main stream
    // and may free A.
    side.synchronize();
    throw;
  }
  main.wait(side);
}

}  // namespace felsic::detail
