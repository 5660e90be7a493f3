// What happens to the arrays that a sparse output held. The device's count of its bytes shows what was freed.
#include "magmasparse.h"
#include "testing/magma/fixture.hpp"

// MAGMA's programs initialize a matrix as {Magma_CSR}.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

namespace felsic::test {
namespace {

/// Counts vectors of one size on the device.
class Vectors {
 public:
  explicit Vectors(magma_queue_t queue) : queue_(queue) {
    magma_d_matrix probe{};
    make(probe);
    each_ = bytes();
    magma_dmfree(&probe, queue);
    none_ = bytes();
    each_ -= none_;
  }

  void make(magma_d_matrix& x) const { EXPECT_EQ(magma_dvinit(&x, Magma_DEV, 512, 1, 1, queue_), 0); }
  [[nodiscard]] Index alive() const { return (bytes() - none_) / each_; }

 private:
  static Index bytes() { return static_cast<Index>(magma::current_device().backend().bytes_in_use()); }

  magma_queue_t queue_;
  Index none_ = 0;
  Index each_ = 0;
};

}  // namespace

TEST_P(Magma, FreesAnInitializedOutputThatIsReused) {
  const Vectors vectors(queue);
  magma_d_matrix x{Magma_CSR}, y{Magma_DENSE};
  for (int round = 0; round < 2; ++round) {
    for (int k = 0; k < 3; ++k) {
      vectors.make(x);
      magma_dmtransfer(x, &y, Magma_DEV, Magma_DEV, queue);
      EXPECT_EQ(vectors.alive(), 2);
    }
    EXPECT_NE(magma_dvinit(&x, Magma_DEV, -1, 1, 1, queue), 0);
    EXPECT_EQ(vectors.alive(), 2);
    magma_dvset_dev(512, 1, x.dval, &y, queue);
    EXPECT_EQ(vectors.alive(), 1);
    // What it borrows is not its own.
    vectors.make(y);
    EXPECT_EQ(vectors.alive(), 2);
    for (auto* vector : {&x, &y}) magma_dmfree(vector, queue);
    EXPECT_EQ(vectors.alive(), 0);
  }
}

TEST_P(Magma, SparesWhatAnUninitializedOutputHeld) {
  const Vectors vectors(queue);
  // As a function's variable that begins as zeros, and has the same place at each call.
  magma_d_matrix local{};
  vectors.make(local);
  magma_dmfree(&local, queue);
  std::array<magma_d_matrix, 3> returned{};
  for (auto& result : returned) {
    vectors.make(local);
    result = local;
  }
  EXPECT_EQ(vectors.alive(), 3);
  for (auto& result : returned) magma_dmfree(&result, queue);
  EXPECT_EQ(vectors.alive(), 0);
}

TEST_P(Magma, SparesAnOutputThatIsACopyOrTheInput) {
  const Vectors vectors(queue);
  magma_d_matrix x{Magma_CSR};
  vectors.make(x);
  magma_d_matrix copy = x;
  vectors.make(copy);
  EXPECT_EQ(vectors.alive(), 2);
  magma_d_matrix old = x;
  magma_dmtransfer(x, &x, Magma_DEV, Magma_DEV, queue);
  EXPECT_EQ(vectors.alive(), 3);
  magma_d_matrix whole = x;
  magma_dvset_dev(1, 1, x.dval + 1, &x, queue);
  EXPECT_EQ(vectors.alive(), 3);
  // An earlier matrix of this variable is no longer its own.
  x = old;
  vectors.make(x);
  EXPECT_EQ(vectors.alive(), 4);
  for (auto* vector : {&x, &copy, &old, &whole}) magma_dmfree(vector, queue);
  EXPECT_EQ(vectors.alive(), 0);
}

TEST_P(Magma, FreesNothingTwiceThroughACopy) {
  const Vectors vectors(queue);
  magma_d_matrix x{Magma_CSR}, other{};
  vectors.make(x);
  magma_d_matrix copy = x;
  vectors.make(x);
  // This may get the address that the reuse freed.
  vectors.make(other);
  magma_dmfree(&copy, queue);
  EXPECT_EQ(vectors.alive(), 2);
  copy = x;
  magma_dmfree(&copy, queue);
  magma_dmfree(&other, queue);
  vectors.make(other);
  vectors.make(x);
  EXPECT_EQ(vectors.alive(), 2);
  for (auto* vector : {&x, &other}) magma_dmfree(vector, queue);
  EXPECT_EQ(vectors.alive(), 0);
}

}  // namespace felsic::test
