// Working without the GIL, and what that means for Ctrl-C, forks and the interpreter's end.
#pragma once

#include <nanobind/nanobind.h>

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>

namespace tenuis::python {

/// Called once, by the import.
void prepareForThreads();

/// What follows when Ctrl-C has stopped the work, but Python's handler for it raises nothing.
enum class AfterInterrupt : bool { Repeat, Fail };

void runUnlocked(llvm::function_ref<void()> work, AfterInterrupt after);

/// Runs `work` without the GIL. It must not drop the last reference to a Python object.
template <typename Work>
auto unlocked(Work work, AfterInterrupt after = AfterInterrupt::Repeat) {
  if constexpr (std::is_void_v<decltype(work())>) {
    runUnlocked(work, after);
  } else {
    std::optional<decltype(work())> result;
    runUnlocked([&] { result.emplace(work()); }, after);
    return std::move(*result);
  }
}

/// Runs `call`, a call of Python's C API that may wait for the GIL. An interpreter that is exiting
/// unwinds a thread that does, which our frames and nanobind's do not survive; it sleeps instead.
void sleepingIfPythonExits(llvm::function_ref<void()> call);

} // namespace tenuis::python
