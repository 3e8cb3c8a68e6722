// The one door to threads.
#pragma once

#include <cstdint>
#include <functional>

namespace tenuis {

/// How many threads work may use. Where nobody has chosen, it keeps within the CPU quota.
int threadCount();
/// Sets that count in every thread that calls Tenuis, but yields to a later change of OpenMP's.
/// Zero takes the setting back.
void setThreadCount(int count);
/// The same in the calling thread alone. Returns the setting that it replaces.
int setThreadCountHere(int count);

/// Runs `task(0)` to `task(count - 1)`, each once, on at most `threadCount()` threads. The caller
/// runs those for which no other thread arrives, so tasks must not wait for each other. If any
/// throws, the exception of the lowest task is rethrown here.
void runTasks(int64_t count, const std::function<void(int64_t)> &task);

} // namespace tenuis
