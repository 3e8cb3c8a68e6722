// Working without the GIL, and what that means for Ctrl-C, forks and the interpreter's end.
#pragma once

#include <nanobind/nanobind.h>

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>

namespace tenuis::python {

/// Called once, by the import.
void prepareForThreads();

enum class OnInterrupt : char {
  /// The work stops. It starts again if Python's handler raises nothing.
  Stop,
  /// The same for work that cannot be repeated, which then fails.
  StopForGood,
  /// For work so brief that the two system calls of a watch would show.
  Finish,
};

void runUnlocked(llvm::function_ref<void()> work, OnInterrupt onInterrupt);

/// Runs `work` without the GIL. It must not drop the last reference to a Python object.
template <typename Work>
auto unlocked(Work work, OnInterrupt onInterrupt = OnInterrupt::Stop) {
  if constexpr (std::is_void_v<decltype(work())>) {
    runUnlocked(work, onInterrupt);
  } else {
    std::optional<decltype(work())> result;
    runUnlocked([&] { result.emplace(work()); }, onInterrupt);
    return std::move(*result);
  }
}

/// Runs `call`, a call of Python's C API that may wait for the GIL. An interpreter that is exiting
/// unwinds a thread that does, which our frames and nanobind's do not survive; it sleeps instead.
void sleepingIfPythonExits(llvm::function_ref<void()> call);

} // namespace tenuis::python
