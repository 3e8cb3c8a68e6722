// What the planner would charge for kernels, so that a rule can tell whether its rewrite pays.
#pragma once

#include "dialect/Tenuis.h"
#include "plan/PlanOptions.h"

namespace tenuis {

/// Tells the kernel roughly how many entries the sparse temporaries that it reads have.
void estimateInputs(ir::KernelOp kernel);
/// What the planner asks for the kernel alone.
double plannedCost(ir::KernelOp kernel, PlanOptions options);
/// Whether the new kernels cost clearly less than `cost`. If not, they are erased.
bool keepIfCheaper(llvm::ArrayRef<ir::KernelOp> kernels, double cost, const PlanOptions &options);

} // namespace tenuis
