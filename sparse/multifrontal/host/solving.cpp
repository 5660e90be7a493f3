// The CPU's sweep of strips, one after another.
#include "core/host/host_stream.hpp"
#include "core/host/raw_vector.hpp"
#include "core/progress.hpp"
#include "dense/host/gemm.hpp"
#include "sparse/multifrontal/host/install.hpp"

namespace felsic::detail::host {
namespace {

template <class T>
class StripWork {
 public:
  explicit StripWork(const StripSweep<T>& sweep) : s_(sweep) {}

  void run(Tile strip) {
    const Front& front = s_.fronts.fronts[strip.front];
    const Range rows = s_.rows_of(front, strip.first);
    const Range columns = s_.columns_of(front, strip.first);
    const Block<T> y = block_in(own_, rows.size());
    for_each_element(y, [&](int i, Index j) { y(i, j) = start(front, strip.first + i, j); });

    // The strip's own pivots are the columns of its diagonal block.
    const Range own{smaller(strip.first, front.pivots), smaller<Index>(rows.end, front.pivots)};
    const Block<T> own_y = y.rows_in({0, own.size()});
    const Range others = s_.upwards ? Range{0, own.begin} : Range{own.end, columns.end};
    subtract(y, front, rows, others, gather(front, others));
    const Triangle<T> diagonal = s_.triangle(front)(own);
    const In<T> known = s_.multiplies ? gather(front, own) : In<T>(own_y);
    finish(diagonal, known, own_y);
    subtract(y.rows_in({own.size(), y.rows}), front, {rows.begin + own.size(), rows.end}, own, known);
    for_each_element(y, [&](int i, Index j) { s_.x(s_.place_of(front, strip.first + i), j) = y(i, j); });
  }

 private:
  T start(const Front& front, int i, Index j) const {
    const Index origin = s_.origin_of(front, i);
    T sum = i < front.pivots && !s_.multiplies ? s_.b(origin, j) : T(0);
    if (!s_.upwards) return sum;
    for (Index row = s_.contributors.first[origin]; row != Contributors::none;
         row = s_.contributors.next[row])
      sum += s_.x(row, j);
    return sum;
  }

  In<T> gather(const Front& front, Range columns) {
    const In<T> from = s_.multiplies ? s_.b : In<T>(s_.x);
    if (s_.upwards) return from.rows_in({front.first + columns.begin, front.first + columns.end});
    const Block<T> to = block_in(known_, columns.size());
    for_each_element(to, [&](int i, Index j) {
      to(i, j) = from(s_.place_of(front, static_cast<int>(columns.begin) + i), j);
    });
    return to;
  }

  /// Subtracts the product of this part of the trapezoid and X from Y.
  void subtract(Block<T> y, const Front& front, Range rows, Range columns, In<T> x) const {
    if (rows.size() == 0 || columns.size() == 0) return;
    s_.for_each_piece(front, rows, columns, [&](In<T> piece, int i, int j) {
      call_gemm<T>(-1, {piece, s_.conjugated()}, x.rows_in({j, j + piece.columns}), 1,
                   y.rows_in({i, i + piece.rows}));
    });
  }

  /// Y = T⁻¹ Y, where X is Y; or in a product, Y = T X - Y.
  void finish(const Triangle<T>& t, In<T> x, Block<T> y) const {
    const Operand<T> a(t.block, t.conjugated);
    for_each_element(y, [&](int step, Index j) {
      const Index i = t.is_lower ? step : y.rows - 1 - step;
      const Range line = t.is_lower ? Range{0, i} : Range{i + 1, y.rows};
      T rest = y(i, j);
      for (Index k = line.begin; k < line.end; ++k) rest = minus_product(rest, a(i, k), x(k, j));
      const T diagonal = t.unit_diagonal ? T(1) : a(i, i);
      y(i, j) = s_.multiplies ? diagonal * x(i, j) - rest : rest * reciprocal(diagonal);
    });
  }

  Block<T> block_in(RawVector<T>& memory, Index rows) const {
    if (std::ssize(memory) < rows * s_.x.columns) memory.resize(rows * s_.x.columns);
    return column_major(memory.data(), rows, s_.x.columns, rows);
  }

  template <class Visit>
  static void for_each_element(const Block<T>& block, const Visit& visit) {
    for (Index j = 0; j < block.columns; ++j) {
      for (int i = 0; i < block.rows; ++i) visit(i, j);
    }
  }

  StripSweep<T> s_;
  RawVector<T> own_;
  RawVector<T> known_;
};

template <class T>
struct HostStripSolving final : StripSolving<T> {
  void sweep(Stream& stream, const StripSweep<T>& sweep, StripList list) const override {
    constexpr Index strips_between_checkpoints = 64;
    for (const Range some : Blocks(list.count, strips_between_checkpoints)) {
      Monitor::checkpoint();
      run_on_host(stream, [=] {
        StripWork<T> work(sweep);
        for (Index k = some.begin; k < some.end; ++k) work.run(list.strips[k]);
      });
    }
  }
};

}  // namespace

void install_strip_solving(DirectKernels& table) { install_in_each_precision<HostStripSolving>(table); }

}  // namespace felsic::detail::host
