// Guards for the GIL. If Python is exiting, it ends a daemon thread that asks for the GIL by unwinding it,
// which aborts the process in a destructor. These let the thread sleep instead, as Python itself does
// from 3.14.
#pragma once

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <unistd.h>

namespace felsic::python {

template <class Work>
auto sleeping_at_exit(const Work& work) {
  try {
    return work();
  } catch (const abi::__forced_unwind&) {
    while (true) pause();
  }
}

class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    sleeping_at_exit([this] { PyEval_RestoreThread(state_); });
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

class WithGil {
 public:
  WithGil() = default;
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_ = sleeping_at_exit(PyGILState_Ensure);
};

}  // namespace felsic::python
