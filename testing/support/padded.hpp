#pragma once

#include "felsic/matrix.hpp"
#include "testing/support/assertions.hpp"

namespace felsic::test {

/// A copy of a matrix on a device, in a frame of canaries. The frame makes the leading dimension differ from
/// the rows and spoils the alignment. A canary that is read shows in the result, since it is huge, and one
/// that is written fails the test when the copy is destroyed.
template <class T>
class Padded : public View<T> {
 public:
  Padded(View<const T> contents, Device device);
  Padded(const Padded&) = delete;
  Padded& operator=(const Padded&) = delete;
  ~Padded();

  [[nodiscard]] Matrix<T> on_cpu() const { return this->to(Device::cpu()); }

 private:
  Matrix<T> whole_;
};

template <class T>
Padded(View<const T>, Device) -> Padded<T>;

}  // namespace felsic::test
