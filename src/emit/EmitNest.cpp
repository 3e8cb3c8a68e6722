#include "emit/EmitNest.h"

namespace tenuis {

using namespace mlir;

void emitNest(const Plan &plan) {
  Builder b(plan.model->kernels.front().op);
  Operands operands(b, plan);
  const ResultPlan &first = plan.results.front();
  SmallVector<Value> results = first.as<assembly::InPlace>() || first.as<assembly::PassedOn>()
                                   ? emitInPlace(b, plan, operands)
                                   : SmallVector<Value>{emitSparseResult(b, plan, operands)};
  if (std::optional<Selection> selection = plan.model->selection) {
    selection->op.replaceAllUsesWith(std::exchange(results.front(), nullptr));
    selection->op.erase();
  }
  for (auto [kernel, result] : llvm::reverse(llvm::zip_equal(plan.model->kernels, results))) {
    Operation *op = kernel.op;
    if (result)
      op->replaceAllUsesWith(ValueRange(result));
    // All that is left of a result that is never stored is its epilogue, and the op to free it.
    for (Operation *user : llvm::make_early_inc_range(op->getUsers()))
      user->erase();
    op->erase();
  }
}

} // namespace tenuis
