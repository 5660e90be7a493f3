#include "felsic/auxiliary.hpp"
#include "magma_lapack.h"
#include "testing/dense/indefinite.hpp"
#include "testing/magma/fixture.hpp"

namespace felsic::test {
namespace {

constexpr int m = 50;
constexpr int n = 37;
constexpr int order = 6;
constexpr int count = 3;
/// The negative eigenvalues of an indefinite matrix of order n.
constexpr int negative = 12;

std::array<int, 3> fetched_counts(const int* on_device, magma_queue_t queue) {
  std::array<int, 3> counts{};
  magma_getvector(3, sizeof(int), on_device, 1, counts.data(), 1, queue);
  return counts;
}

constexpr int part = 4;

/// The orders, the right-hand sides and the leading dimensions of a batch of mixed sizes, in tiles of `order`
/// rows.
std::array<Packed<int>, 3> mixed_sizes() {
  const Device device = magma::current_device();
  return {Packed<int>(Vector<int>{0, order, part}, device), Packed<int>(Vector<int>{1, 1, 2}, device),
          Packed<int>(Vector<int>{order, order, order}, device)};
}

/// Copies of one matrix, side by side, that pass for MAGMA's array of pointers.
template <class Theirs>
struct Repeated {
  using T = magma::Native<Theirs>;

  template <class SetPointer>
  Repeated(View<const T> each, SetPointer set_pointer, magma_queue_t queue)
      : all(each.size(), count, magma::current_device()),
        pointers(count, 1, all.memory_location()),
        rows(each.rows()) {
    for (int k = 0; k < count; ++k) copy<T>(Queue(all.memory_location()), each, matrix(k));
    set_pointer(*this, all, rows, 0, 0, each.size(), count, queue);
  }
  operator Theirs**() const { return pointers.data(); }
  [[nodiscard]] View<T> matrix(int k) const {
    return {&all(0, k), rows, all.rows() / rows, rows, all.memory_location()};
  }
  [[nodiscard]] Matrix<T> last() const { return matrix(count - 1).to(Device::cpu()); }

  Packed<Theirs> all;
  Matrix<Theirs*> pointers;
  Index rows;
};

}  // namespace

FELSIC_ON_EVERY_DEVICE(Magma);

// NOLINTBEGIN(readability-duplicate-include)
#define FELSIC_EACH "testing/magma/each/factorizations.hpp"
#include "felsic_magma/each_precision.h"
#define FELSIC_EACH "testing/magma/each/orthogonal.hpp"
#include "felsic_magma/each_precision.h"
#define FELSIC_EACH "testing/magma/each/indefinite.hpp"
#include "felsic_magma/each_precision.h"
#define FELSIC_EACH "testing/magma/each/mixed.hpp"
#include "felsic_magma/each_precision.h"
#define FELSIC_EACH "testing/magma/each/auxiliary.hpp"
#include "felsic_magma/each_precision.h"
#define FELSIC_EACH "testing/magma/each/blas.hpp"
#include "felsic_magma/each_precision.h"
#define FELSIC_EACH "testing/magma/each/batched.hpp"
#include "felsic_magma/each_precision.h"
#define FELSIC_EACH "testing/magma/each/vbatched.hpp"
#include "felsic_magma/each_precision.h"
// NOLINTEND(readability-duplicate-include)

}  // namespace felsic::test
