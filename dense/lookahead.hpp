// A look-ahead of one panel (Strazdins, 1998): the next panel is factored while a side stream makes the rest
// of the trailing update.
#pragma once

#include "dense/products/product.hpp"

namespace felsic::detail {

/// Holds the side stream for one factorization.
template <class T>
class Lookahead {
 public:
  explicit Lookahead(Product<T>& product) : product_(&product) {}
  Lookahead(const Lookahead&) = delete;
  Lookahead& operator=(const Lookahead&) = delete;
  ~Lookahead() {
    if (has_asked_) product_->stream().leave_side();
  }

  /// The product, on the side stream, that updates the columns `far` while the main stream factors the panel
  /// `next`, whose kernel needs `needed()` multiprocessors at once. Null if the look-ahead would not pay, or
  /// the device cannot run both at once.
  template <class Count>
  Product<T>* product_for(Range next, Range far, const Count& needed) {
    const Tuning& tuning = product_->stream().backend().tuning;
    const Index row_bytes = far.size() * Index{sizeof(T)};
    if (next.size() == 0 || far.size() < tuning.lookahead_columns || row_bytes > tuning.lookahead_bytes)
      return nullptr;
    const Index least = needed();
    if (least > tuning.spared_multiprocessors) return nullptr;
    has_asked_ = true;
    return product_->on_side_stream(row_bytes >= tuning.update_bound_bytes ? least
                                                                           : tuning.spared_multiprocessors);
  }

 private:
  Product<T>* product_;
  bool has_asked_ = false;
};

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
