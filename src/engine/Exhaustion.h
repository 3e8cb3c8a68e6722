// LLVM and MLIR end the process when an allocation fails, and cannot be unwound.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"

namespace tenuis {

/// Runs `compile`, or throws a memory error. It is not started at the edge of a limit. If one of
/// its allocations fails all the same, it is abandoned there and what it holds is never destroyed,
/// so it must take no lock that others need.
void withinMemory(llvm::function_ref<void()> compile);

} // namespace tenuis
