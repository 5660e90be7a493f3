#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "felsic/matrix.hpp"
#include "testing/support/assertions.hpp"

namespace felsic::test {

/// A copy of a matrix on a device, in a frame of canaries. The frame makes the leading dimension differ from
/// the rows and spoils the alignment. A canary that is read shows in the result, since it is huge, and one
/// that is written fails the test when the copy is destroyed.
template <class T>
class Padded : public View<T> {
 public:
  Padded(View<const T> contents, Device device) : whole_(framed(contents).to(device)) {
    View<T>::operator=(whole_.block(above, beside, contents.rows(), contents.columns()));
  }
  Padded(const Padded&) = delete;
  Padded& operator=(const Padded&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): a device that cannot be read ends the run
  ~Padded() { EXPECT_TRUE(same_bits(whole_, framed(on_cpu()))) << "a canary was overwritten"; }

  [[nodiscard]] Matrix<T> on_cpu() const { return this->to(Device::cpu()); }

 private:
  static constexpr Index above = 1;
  static constexpr Index below = 2;
  static constexpr Index beside = 1;

  static Matrix<T> framed(View<const T> contents) {
    auto whole = Matrix<T>::uninitialized(above + contents.rows() + below, contents.columns() + 2 * beside);
    std::fill_n(whole.data(), whole.size(), T(-0x7E57CA00));
    copy(Queue(), contents, whole.block(above, beside, contents.rows(), contents.columns()));
    return whole;
  }

  Matrix<T> whole_;
};

template <class T>
Padded(View<const T>, Device) -> Padded<T>;

}  // namespace felsic::test
