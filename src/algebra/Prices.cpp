#include "algebra/Prices.h"

#include "plan/Estimates.h"
#include "plan/Plan.h"
#include "plan/Presence.h"
#include "runtime/Thresholds.h"

namespace tenuis {

using namespace mlir;

void estimateInputs(ir::KernelOp kernel) {
  SmallVector<int64_t> entries(kernel.getEntries());
  for (auto [input, count] : llvm::zip_equal(kernel.getInputs(), entries))
    if (auto producer = input.getDefiningOp<ir::KernelOp>(); producer && isSparse(input.getType()))
      count = asCount(Estimates(producer).resultEntries());
  kernel.setEntries(entries);
}

double plannedCost(ir::KernelOp kernel, PlanOptions options) {
  options.rank = 0;
  estimateInputs(kernel);
  std::optional<Plan> plan = planNest(Member::alone(kernel), options);
  return plan ? plan->cost + thresholds.kernelCost : INFINITY;
}

bool keepIfCheaper(ArrayRef<ir::KernelOp> kernels, double cost, const PlanOptions &options) {
  double price = 0;
  for (ir::KernelOp kernel : kernels)
    price += plannedCost(kernel, options);
  if (price * thresholds.marginToReorder < cost)
    return true;
  for (ir::KernelOp kernel : llvm::reverse(kernels))
    kernel.erase();
  return false;
}

} // namespace tenuis
