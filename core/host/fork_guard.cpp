#include "core/host/fork_guard.hpp"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace felsic::detail {
namespace {

// These are counters and not a mutex, since a child must be able to reset them.
std::atomic<int> guarded_threads = 0;
std::atomic<int> forking_threads = 0;
thread_local int own_guards = 0;

void pause_briefly() { std::this_thread::sleep_for(std::chrono::microseconds(100)); }

// A signal handler may fork on a thread that is itself guarded.
int own_share() { return own_guards > 0 ? 1 : 0; }

// Handlers prepare for a fork in the reverse order of their registration, so this one runs before OpenBLAS's.
[[maybe_unused]] const int registered = pthread_atfork(
    [] {
      ++forking_threads;
      while (guarded_threads > own_share()) pause_briefly();
    },
    [] { --forking_threads; },
    [] {
      forking_threads = 0;
      guarded_threads = own_share();
    });

}  // namespace

ForkGuard::ForkGuard() {
  while (own_guards == 0) {
    ++guarded_threads;
    if (forking_threads == 0) break;
    --guarded_threads;
    while (forking_threads > 0) pause_briefly();
  }
  ++own_guards;
}

ForkGuard::~ForkGuard() {
  if (--own_guards == 0) --guarded_threads;
}

}  // namespace felsic::detail
