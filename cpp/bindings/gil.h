// Leaving Python and calling back into it.
//
// When the interpreter exits, it unwinds each daemon thread that asks for the GIL, and unwinding
// through the core would abort the process. Such a thread is put to sleep instead.
#pragma once

#include <pybind11/pybind11.h>

#include <chrono>
#include <exception>
#include <functional>
#include <thread>

#include "support/stopwatch.h"
#include "support/thread_pool.h"

namespace tabbyboost {

namespace py = pybind11;

/// Guards a call that takes the GIL. If the call neither returns nor throws, the exiting
/// interpreter is unwinding this thread, and the destructor sleeps for ever instead.
struct SleepIfExiting {
  bool is_done = false;

  ~SleepIfExiting() {
    const bool is_ended = !is_done && std::uncaught_exceptions() == 0 && Py_IsInitialized() == 0;
    while (is_ended) std::this_thread::sleep_for(std::chrono::hours(1));  // NOLINT(*-infinite-loop)
  }
};

/// Releases the GIL for as long as it lives.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  ~WithoutGil() { take_back(state_); }

 private:
  // This needs a stack frame of its own: a destructor is noexcept, so unwinding that began in its
  // frame would abort before the guard could run.
  [[gnu::noinline]] static void take_back(PyThreadState* state) {
    SleepIfExiting guard;
    PyEval_RestoreThread(state);
    guard.is_done = true;
  }

  PyThreadState* state_ = PyEval_SaveThread();
};

/// Calls into Python from the core. Ctrl-C becomes `Interrupted`.
template <class Call>
void call_python(const Call& call) {
  SleepIfExiting while_waiting;
  const py::gil_scoped_acquire acquire;
  while_waiting.is_done = true;
  try {
    SleepIfExiting while_calling;
    call();
    while_calling.is_done = true;
  } catch (const py::error_already_set& error) {
    if (error.matches(PyExc_KeyboardInterrupt)) throw Interrupted();
    throw;
  }
}

/// Lets Python handle signals. It seldom takes the GIL, which may mean waiting for another thread.
inline std::function<void()> make_poll() {
  return [since = Stopwatch()]() mutable {
    if (since.seconds() < 0.04) return;
    call_python([] {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    });
    since = {};
  };
}

}  // namespace tabbyboost
