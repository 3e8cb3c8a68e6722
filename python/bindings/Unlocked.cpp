#include "Unlocked.h"

#include "format/Fail.h"
#include "runtime/Interrupt.h"

#include <pthread.h>
#include <shared_mutex>
#include <unistd.h>

namespace tenuis::python {
namespace {

/// Held alone while the process forks, so that the child inherits no lock of ours.
std::shared_mutex forkLock;
/// Python handles signals in this thread alone.
unsigned long mainThread = 0;

struct Outcome {
  std::exception_ptr failure;
  bool wasSignalled = false;
};

Outcome attempt(llvm::function_ref<void()> work, bool isWatched) {
  Outcome outcome;
  PyThreadState *thread = nullptr;
  {
    std::shared_lock lock(forkLock);
    std::optional<InterruptWatch> watch;
    if (isWatched && PyThread_get_thread_ident() == mainThread) {
      watch.emplace(outcome.wasSignalled);
      // Python may hold a signal that came just before the watch.
      if (PyOS_InterruptOccurred())
        kill(getpid(), SIGINT);
    }
    thread = PyEval_SaveThread();
    try {
      work();
    } catch (...) {
      outcome.failure = std::current_exception();
    }
  }
  sleepingIfPythonExits([&] { PyEval_RestoreThread(thread); });
  return outcome;
}

} // namespace

void prepareForThreads() {
  mainThread = nb::cast<unsigned long>(
      nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  pthread_atfork([] { forkLock.lock(); }, [] { forkLock.unlock(); },
                 [] {
                   std::construct_at(&forkLock);
                   mainThread = PyThread_get_thread_ident();
                 });
}

void runUnlocked(llvm::function_ref<void()> work, OnInterrupt onInterrupt) {
  while (true) {
    auto [failure, wasSignalled] = attempt(work, onInterrupt != OnInterrupt::Finish);
    if (!failure)
      return;
    // After the signal any failure may be its doing, since it cuts system calls short.
    if (!wasSignalled)
      std::rethrow_exception(failure);
    if (PyErr_CheckSignals() < 0)
      throw nb::python_error();
    if (onInterrupt == OnInterrupt::StopForGood)
      fail(Error::Kind::File,
           "a signal interrupted the reading of a pipe, which cannot be repeated");
  }
}

void sleepingIfPythonExits(llvm::function_ref<void()> call) {
  struct Sleeper {
    bool isUnwinding = true;
    ~Sleeper() {
      while (isUnwinding)
        pause();
    }
  } sleeper;
  call();
  sleeper.isUnwinding = false;
}

} // namespace tenuis::python
