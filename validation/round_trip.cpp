#include "validation/round_trip.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "felsic/krylov.hpp"

namespace felsic::detail::validation {
namespace {

bool overflows(double part) { return std::abs(part) > std::numeric_limits<float>::max(); }
bool underflows(double part) { return part != 0 && std::abs(part) < std::numeric_limits<float>::min(); }

bool is_rounded(double part, double back) {
  // Volatile, since a vectorizer may drop a conversion to float and back.
  const volatile auto rounded = static_cast<float>(part);
  return back == rounded && std::signbit(back) == std::signbit(part);
}

}  // namespace

template <DoubleScalar T>
RoundTrip round_trip(const Entries<T>& a, Device device) {
  constexpr Index piece_size = Index{1} << 20;
  const Queue queue(device);
  const View<const T> values = a.values();
  RoundTrip trip;
  Losses expected;
  for (Index begin = 0; begin < values.size(); begin += piece_size) {
    const Index size = std::min(piece_size, values.size() - begin);
    const View<const T> piece(values.data() + begin, size, 1, size);
    Matrix<SingleOf<T>> single(size, 1, device);
    Matrix<T> widened(size, 1, device);
    const Losses lost = felsic::convert<T, SingleOf<T>>(queue, piece.to(device), single);
    felsic::convert<SingleOf<T>, T>(queue, single, widened);
    trip.losses.overflows += lost.overflows;
    trip.losses.underflows += lost.underflows;
    const Matrix<T> back = widened.to(Device::cpu());
    for (Index k = 0; k < size; ++k) {
      const double re = std::real(piece[k]);
      const double im = std::imag(piece[k]);
      expected.overflows += overflows(re) || overflows(im) ? 1 : 0;
      expected.underflows += underflows(re) || underflows(im) ? 1 : 0;
      if (is_rounded(re, std::real(back[k])) && is_rounded(im, std::imag(back[k]))) continue;
      return {.finding = {Verdict::wrong, text("({}, {}) came back from single precision as ({}, {})", re, im,
                                               std::real(back[k]), std::imag(back[k]))}};
    }
  }
  if (trip.losses.overflows != expected.overflows || trip.losses.underflows != expected.underflows) {
    trip.finding = {
        Verdict::wrong,
        text("conversion counted {} overflows and {} underflows, in place of {} and {}",
             trip.losses.overflows, trip.losses.underflows, expected.overflows, expected.underflows)};
  }
  return trip;
}

template RoundTrip round_trip(const Entries<double>&, Device);
template RoundTrip round_trip(const Entries<std::complex<double>>&, Device);

}  // namespace felsic::detail::validation
