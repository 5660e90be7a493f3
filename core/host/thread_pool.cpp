// One pool of threads for all of the library's work on the host, as nested fork and join.
//
// It is not OpenMP's or oneTBB's, since their threads spin in competition with OpenBLAS's, and their global
// state does not survive a fork. Here a forked child forgets the parent's pool and starts its own.
#include "core/host/thread_pool.hpp"

#include <cblas.h>
#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cfenv>
#include <condition_variable>
#include <csignal>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include "core/progress.hpp"

namespace felsic::detail {
namespace {

/// One call of `run_tasks`. It lives on its caller's stack, and the pool's mutex guards what changes in it.
struct Job {
  const std::function<void(Index)>* task;
  Index count;
  /// The job from one of whose tasks this one was started.
  const Job* parent;
  Monitor* monitor = Monitor::current();
  int callers_core = sched_getcpu();
  /// The caller's rounding mode and treatment of subnormal numbers, which every task must share.
  std::fenv_t arithmetic{};

  Index started = 0;
  Index running = 0;
  std::exception_ptr thrown{};
  Index thrown_by = 0;
  Job* next = nullptr;

  [[nodiscard]] bool has_tasks() const { return started < count && thrown == nullptr; }
  [[nodiscard]] bool is_within(const Job* other) const {
    return this == other || (parent != nullptr && parent->is_within(other));
  }
};

thread_local const Job* current_job = nullptr;

/// Runs task k, and returns what it threw.
std::exception_ptr attempt(const Job& job, Index k) noexcept {
  const Job* outer = std::exchange(current_job, &job);
  std::exception_ptr thrown;
  try {
    (*job.task)(k);
  } catch (...) {
    thrown = std::current_exception();
  }
  current_job = outer;
  return thrown;
}

/// `attempt` on another thread, with the arithmetic and the monitor of the job's caller for that time.
std::exception_ptr attempt_as_caller(const Job& job, Index k) noexcept {
  std::fenv_t own_arithmetic;
  std::fegetenv(&own_arithmetic);
  Monitor* own_monitor = Monitor::current();
  std::fesetenv(&job.arithmetic);
  Monitor::adopt(job.monitor);
  std::exception_ptr thrown = attempt(job, k);
  Monitor::adopt(own_monitor);
  std::fesetenv(&own_arithmetic);
  return thrown;
}

/// Moves the calling thread off `core`. OpenBLAS's threads spin for a while after each call. Their cores then
/// look busy, and Linux may wake a thread on its waker's core and leave it there.
void move_off(int core) {
  cpu_set_t allowed;
  if (core < 0 || sched_getcpu() != core || sched_getaffinity(0, sizeof(allowed), &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(core, &others);
  // Fails, and changes nothing, if that was the only core.
  if (sched_setaffinity(0, sizeof(others), &others) == 0) sched_setaffinity(0, sizeof(allowed), &allowed);
}

class ThreadPool {
 public:
  void run(Job& job, int threads) {
    Lock lock(mutex_);
    most_busy_ = threads - 1;
    hire();
    *link_to(nullptr) = &job;
    ++posted_;
    const int woken = static_cast<int>(std::min<Index>(job.count - 1, std::min(sleeping_, most_busy_)));
    lock.unlock();
    for (int k = 0; k < woken; ++k) work_posted_.notify_one();
    changed_.notify_all();
    // A thread that was woken on this core must run before it can move off.
    if (woken > 0 && job.parent == nullptr) std::this_thread::yield();
    lock.lock();
    join(job, lock);
    *link_to(&job) = job.next;
  }

 private:
  using Lock = std::unique_lock<std::mutex>;
  /// What a thread is to the job whose task it runs. A helper waits for an enclosing job of its own.
  enum class Role : std::uint8_t { caller, helper, worker };

  Job** link_to(const Job* job) {
    Job** link = &oldest_;
    while (*link != job) link = &(*link)->next;
    return link;
  }

  /// The oldest job with a task to start, since its tasks are likely to be the largest. Null `within` is any.
  [[nodiscard]] Job* find(const Job* within) const {
    Job* job = oldest_;
    while (job != nullptr && !(job->has_tasks() && (within == nullptr || job->is_within(within))))
      job = job->next;
    return job;
  }

  /// Helps with the job, and with those that its tasks start. Any other could keep this thread long after
  /// its own job has ended.
  void join(Job& job, Lock& lock) {
    while (job.has_tasks() || job.running > 0) {
      if (Job* found = find(&job)) {
        run_task(*found, found == &job ? Role::caller : Role::helper, lock);
      } else if (!watch(lock)) {
        // The wait is limited so that `watch` can poll the monitor.
        changed_.wait_for(lock, Monitor::interval);
      }
    }
  }

  void run_task(Job& job, Role role, Lock& lock) {
    const Index k = job.started++;
    ++job.running;
    lock.unlock();
    // Moving may wait for a busy core, so the mutex must not be held.
    if (role == Role::worker && job.parent == nullptr) move_off(job.callers_core);
    std::exception_ptr thrown = role == Role::caller ? attempt(job, k) : attempt_as_caller(job, k);
    lock.lock();
    if (thrown != nullptr && (job.thrown == nullptr || k < job.thrown_by)) {
      job.thrown = std::move(thrown);
      job.thrown_by = k;
    }
    if (--job.running > 0 || job.has_tasks()) return;
    ++posted_;
    changed_.notify_all();
  }

  /// Waits a moment without sleeping, since parallel loops come in runs and waking takes longer than many of
  /// them. It also polls this thread's monitor. Returns whether a job has begun or ended meanwhile.
  bool watch(Lock& lock) {
    constexpr std::chrono::microseconds moment{100};
    const unsigned seen = posted_;
    lock.unlock();
    Monitor::poll();
    const auto end = std::chrono::steady_clock::now() + moment;
    while (posted_ == seen && std::chrono::steady_clock::now() < end) std::this_thread::yield();
    lock.lock();
    return posted_ != seen;
  }

  [[noreturn]] void serve() {
    Lock lock(mutex_);
    for (;;) {
      Job* job = busy_ < most_busy_ ? find(nullptr) : nullptr;
      if (job == nullptr) {
        if (watch(lock)) continue;
        ++sleeping_;
        work_posted_.wait(lock);
        --sleeping_;
        continue;
      }
      ++busy_;
      run_task(*job, Role::worker, lock);
      --busy_;
    }
  }

  /// The threads block all signals, so that each goes to a thread of the program, as it expects.
  void hire() {
    if (workers_ >= most_busy_) return;
    sigset_t all;
    sigset_t callers;
    sigfillset(&all);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS}) sigdelset(&all, fault);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    try {
      for (; workers_ < most_busy_; ++workers_) std::thread([this] { serve(); }).detach();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): fewer threads then do the work
    }
    pthread_sigmask(SIG_SETMASK, &callers, nullptr);
  }

  std::mutex mutex_;
  /// Idle workers wait on the first, and threads in `join` on the second.
  std::condition_variable work_posted_;
  std::condition_variable changed_;
  /// Counts the jobs that have begun or ended.
  std::atomic<unsigned> posted_ = 0;
  Job* oldest_ = nullptr;
  int workers_ = 0;
  int sleeping_ = 0;
  int busy_ = 0;
  int most_busy_ = 0;
};

/// The pool is never destroyed, since its threads may outlive `main`.
ThreadPool& pool() {
  alignas(ThreadPool) static std::array<std::byte, sizeof(ThreadPool)> storage;
  static ThreadPool* const made = [] {
    // A child has none of the threads, and one of them may have held the mutex.
    pthread_atfork(nullptr, nullptr, [] { new (storage.data()) ThreadPool; });
    return new (storage.data()) ThreadPool;
  }();
  return *std::launder(made);
}

/// Made as the library loads, so that no fork can come in the middle of it.
[[maybe_unused]] const ThreadPool& made_early = pool();

}  // namespace

int thread_count() { return openblas_get_num_threads(); }

void run_tasks(Index count, const std::function<void(Index)>& task) {
  const int threads = count > 1 ? thread_count() : 1;
  if (threads == 1) {
    for (Index k = 0; k < count; ++k) task(k);
    return;
  }
  Job job{.task = &task, .count = count, .parent = current_job};
  std::fegetenv(&job.arithmetic);
  pool().run(job, threads);
  if (job.thrown != nullptr) std::rethrow_exception(job.thrown);
}

}  // namespace felsic::detail
