// The files in each/ are included once for each precision. In them T is Felsic's scalar and FELSIC_T is
// MAGMA's.
#pragma once

#include <bit>
#include <vector>

#include "interfaces/magma/argument.hpp"
#include "interfaces/magma/context.hpp"
#include "magma_v2.h"
#include "testing/support/algebra.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"
#include "testing/support/padded.hpp"
#include "testing/support/ratios.hpp"

namespace felsic::test {

class Magma : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (IsSkipped() || HasFailure()) return;
    if (GetParam() != DeviceKind::gpu) magma::substitute_device(device());
    ASSERT_EQ(magma_init(), MAGMA_SUCCESS);
    ASSERT_EQ(magma::current_device(), device());
    magma_queue_create(0, &queue);
  }

  void TearDown() override {
    magma_queue_destroy(queue);
    EXPECT_EQ(magma_finalize(), MAGMA_SUCCESS);
    magma::substitute_device({});
    DeviceTest::TearDown();
  }

  /// Where a routine's array lives.
  [[nodiscard]] Device side(bool on_device) const { return on_device ? device() : Device::cpu(); }

  magma_queue_t queue = nullptr;
  magma_int_t info = 99;
};

/// A padded copy that passes for MAGMA's pointer.
template <class Theirs>
struct Passed : Padded<magma::Native<Theirs>> {
  using Padded<magma::Native<Theirs>>::Padded;
  operator Theirs*() const { return reinterpret_cast<Theirs*>(this->data()); }
};

/// Likewise with no gaps between its columns.
template <class Theirs>
struct Packed : Matrix<magma::Native<Theirs>> {
  using Ours = magma::Native<Theirs>;
  Packed(View<const Ours> contents, Device device) : Matrix<Ours>(contents.to(device)) {}
  Packed(Index rows, Index columns, Device device) : Matrix<Ours>(rows, columns, device) {}
  operator Theirs*() const { return reinterpret_cast<Theirs*>(this->data()); }
  [[nodiscard]] Matrix<Ours> on_cpu() const { return this->to(Device::cpu()); }
};

template <class T>
Matrix<T> definite(Index n) {
  return product<T>(dominant<T>(n, n), dominant<T>(n, n), Op::adjoint);
}

/// Calls `work` and returns what it printed.
template <class Work>
std::string printed_by(const Work& work) {
  ::testing::internal::CaptureStdout();
  work();
  return ::testing::internal::GetCapturedStdout();
}

}  // namespace felsic::test

#define NAME(stem) FELSIC_NAME(magma_, stem)
#define BLAS(stem) FELSIC_NAME(magmablas_, stem)
#define THEIRS(value) std::bit_cast<FELSIC_T>(T(value))
#define TEST_NAMED(name) TEST_P(Magma, name)
#define TEST_EACH(name) TEST_NAMED(FELSIC_NAME(name##_, ))
#define TYPES                                      \
  using T = magma::Native<FELSIC_T>;               \
  using Array [[maybe_unused]] = Passed<FELSIC_T>; \
  using Plain [[maybe_unused]] = Packed<FELSIC_T>
