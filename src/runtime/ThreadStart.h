// OpenMP libraries end the process when a thread cannot be started, so threads are tried out first.
#pragma once

namespace tenuis {

/// How many of `count` more OpenMP threads it is safe to start now.
int startableThreads(int count);

} // namespace tenuis
