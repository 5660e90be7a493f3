#pragma once

#include "core/backend.hpp"
#include "core/export.hpp"

namespace felsic::detail {

/// A reference to a kernel's function object. Unlike a `std::function` it allocates nothing, which matters
/// where a whole solve takes microseconds.
struct HostWork {
  template <class Work>
  explicit HostWork(const Work& work)
      : object(&work),
        call([](const void* own) { (*static_cast<const Work*>(own))(); }),
        copy([](const void* own) -> const void* { return new Work(*static_cast<const Work*>(own)); }),
        destroy([](const void* own) { delete static_cast<const Work*>(own); }) {}

  const void* object;
  void (*call)(const void*);
  /// For a stream that runs the work later.
  const void* (*copy)(const void*);
  void (*destroy)(const void*);
};

/// A stream whose kernels are host code. It runs them at once; the tests' simulated device defers them.
class FELSIC_EXPORT HostStream : public Stream {
 public:
  using Stream::Stream;

  virtual void run(const HostWork& work) { work.call(work.object); }

  void transfer(const Transfer& transfer) override;
  void fill_zero(void* data, std::size_t bytes) override;
  void synchronize() override {}
  void wait(Stream& /*other*/) override {}
};

/// `work` must hold its arguments by value, since it may run later.
template <class Work>
void run_on_host(Stream& stream, const Work& work) {
  static_cast<HostStream&>(stream).run(HostWork(work));
}

}  // namespace felsic::detail
