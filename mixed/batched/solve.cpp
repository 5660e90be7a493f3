// The public call, which checks its arguments, runs the two passes and hands on what they leave undecided.
#include <bit>
#include <numeric>

#include "dense/batched/call.hpp"
#include "mixed/batched/retry.hpp"
#include "mixed/refinement/stopping.hpp"
#include "mixed/solver/exhaustion.hpp"

namespace felsic {
namespace detail::checked {
namespace {

/// A large batch's reports would take longer to download than to compute, so only a bit of each is.
template <class T>
std::vector<Index> find_undecided(Stream& stream, const MemberReport* reports, Index count) {
  const Index words = divide_up(count, mask_bits);
  Buffer<Mask> on_device(stream);
  checked_kernels<MemberCopies<T>>(stream).mark_undecided(stream, reports, count, on_device.array(words));
  const std::vector<Mask> masks = download(stream, on_device.data(), words);
  std::vector<Index> numbers;
  for (Index word = 0; word < words; ++word) {
    for (Mask rest = masks[word]; rest != 0; rest &= rest - 1)
      numbers.push_back(word * mask_bits + std::countr_zero(rest));
  }
  return numbers;
}

/// Where the two passes decide every member, the call waits only once, for their counts.
template <class T>
batched::Summary solve_members(const Queue& queue, const Systems<T>& systems, MemberReport* reports) {
  Stream& stream = queue.stream();
  const Index n = systems.a.rows();
  const auto& passes = checked_kernels<Passes<T>>(stream);
  if (n > passes.largest_order()) {
    std::vector<Index> all(systems.a.count);
    std::iota(all.begin(), all.end(), 0);
    return retry_members(queue, systems, all, reports);
  }
  const Acceptable acceptable{.first = static_cast<float>(acceptable_error(n) * coarser_than_double<T>),
                              .second = acceptable_error(n)};
  auto* counts = stream.result_slot<batched::Summary>();
  passes.run(stream, systems, acceptable, {reports, counts});
  batched::Summary summary = download(stream, counts);
  if (summary.retried_singly == 0) return summary;
  const batched::Summary rest =
      retry_members(queue, systems, find_undecided<T>(stream, reports, systems.a.count), reports);
  summary.unsolved += rest.unsolved;
  summary.ill_conditioned += rest.ill_conditioned;
  return summary;
}

template <class T>
bool begin_together(const Stack<T>& x, InStack<T> other) {
  return x.base == other.base && x.offset == other.offset;
}

}  // namespace
}  // namespace detail::checked

template <Scalar T>
batched::Summary batched::solve(const Queue& queue, const Batch<const T>& a, const Batch<const T>& b,
                                const Batch<T>& x, View<MemberReport> reports) {
  using namespace detail;
  refuse_capture(queue, "batched::solve");
  const BatchCall call(queue, a.count());
  const Index n = a.rows();
  const checked::Systems<DeviceScalar<T>> systems{call.read(a, "a", n, n), call.read(b, "b", n, b.columns()),
                                                  call.written(x, "x", n, b.columns())};
  require_size<MemberReport>(reports, a.count(), 1, "reports");
  if (a.count() == 0) return {};
  require_on(queue.device(), reports.memory_location(), reports.data(), alignof(MemberReport), "reports");
  if (systems.x.empty()) {
    // A report of zeros says solved.
    queue.stream().fill_zero(reports.data(), a.count() * sizeof(MemberReport));
    queue.synchronize();
    return {};
  }
  require(!checked::begin_together(systems.x, systems.a) && !checked::begin_together(systems.x, systems.b),
          "x must not overlap a or b, which are read again to check it");
  return reporting_exhaustion([&] { return checked::solve_members(queue, systems, reports.data()); });
}

#define FELSIC_INSTANTIATE(T)                                                                          \
  template batched::Summary batched::solve(const Queue&, const Batch<const T>&, const Batch<const T>&, \
                                           const Batch<T>&, View<batched::MemberReport>);
FELSIC_EACH_SCALAR(FELSIC_INSTANTIATE)

}  // namespace felsic
