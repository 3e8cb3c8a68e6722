// Which kernels share one loop nest.
#pragma once

#include "plan/Plan.h"

namespace tenuis {

/// Plans the kernel together with those later ones that are cheaper inside its loops than apart,
/// and moves them up behind it. Throws if the kernel has no plan.
Plan gatherNest(ir::KernelOp lead, const PlanOptions &options);

} // namespace tenuis
