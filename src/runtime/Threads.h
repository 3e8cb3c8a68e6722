// The one door to threads.
#pragma once

#include <cstdint>
#include <functional>

namespace tenuis {

/// How many threads work may use: OpenMP's count for the calling thread. Where nobody has chosen
/// one, it keeps within the CPU quota.
int threadCount();
/// Sets that count in every thread that calls Tenuis. Zero restores OpenMP's choice.
void setThreadCount(int count);
/// Sets it in the calling thread alone, and returns what it was.
int setThreadCountHere(int count);

/// Runs `task(0)` to `task(count - 1)`, each once, on at most `threadCount()` threads. Tasks must
/// not wait for each other. If any throws, the exception of the lowest task is rethrown here.
void runTasks(int64_t count, const std::function<void(int64_t)> &task);

} // namespace tenuis
