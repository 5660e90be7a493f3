#include "testing/support/padded.hpp"

namespace felsic::test {
namespace {

constexpr Index above = 1;
constexpr Index below = 2;
constexpr Index beside = 1;

template <class T>
constexpr T canary = T(-0x7E57CA00);

/// Calls `visit` with each element of the frame.
template <class T, class Visit>
void for_each_canary(View<T> whole, const Visit& visit) {
  for (Index j = 0; j < whole.columns(); ++j) {
    const bool all = j < beside || j >= whole.columns() - beside;
    for (Index i = 0; i < above; ++i) visit(whole(i, j));
    for (Index i = all ? above : whole.rows() - below; i < whole.rows(); ++i) visit(whole(i, j));
  }
}

}  // namespace

template <class T>
Padded<T>::Padded(View<const T> contents, Device device)
    : whole_(Matrix<T>::uninitialized(above + contents.rows() + below, contents.columns() + 2 * beside)) {
  const auto inside = [&] { return whole_.block(above, beside, contents.rows(), contents.columns()); };
  for_each_canary<T>(whole_, [](T& element) { element = canary<T>; });
  copy(Queue(), contents, inside());
  if (device.is_gpu()) whole_ = whole_.to(device);
  View<T>::operator=(inside());
}

template <class T>
// NOLINTNEXTLINE(bugprone-exception-escape): a device that cannot be read ends the run
Padded<T>::~Padded() {
  Index overwritten = 0;
  for_each_canary<T>(whole_.to(Device::cpu()), [&](T element) { overwritten += element != canary<T>; });
  EXPECT_EQ(overwritten, 0) << "a canary was overwritten";
}

template class Padded<int>;
template class Padded<float>;
template class Padded<double>;
template class Padded<std::complex<float>>;
template class Padded<std::complex<double>>;

}  // namespace felsic::test
