#pragma once

#include "plan/Plan.h"

namespace tenuis {

/// Replaces the kernel by the loops of its plan. Its inputs must be converted as the plan says.
void emitKernel(ir::KernelOp kernel, const Plan &plan);

} // namespace tenuis
