// Tenuis runs nothing on OpenMP and sets nothing in it. It follows OpenMP's settings, since users
// and `threadpoolctl` limit threads through them.
#pragma once

#include <optional>
#include <sched.h>

namespace tenuis {

/// The count that OpenMP has for this thread, or would have if it were loaded. None unless somebody
/// has chosen it.
std::optional<int> openMpThreadCount();

/// The processors that this thread may use, and those that OpenMP has taken from it by binding it.
cpu_set_t usableProcessors();

} // namespace tenuis
