// Walking rows whose entries come in any order, and may repeat, as SciPy's do.
//
// A sum of products does not care: each stored value gives terms of its own, and they add up.

#include "plan/Schedule.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"

namespace tenuis {

using namespace mlir;

namespace {

/// Narrow integers are left out, since their sum may wrap where that of the cast values does not.
bool keepsSums(Operation *op) {
  if (isa<arith::SIToFPOp>(op))
    return op->getOperand(0).getType().isInteger(64);
  return isa<arith::MulFOp, arith::MulIOp, arith::NegFOp, arith::ExtFOp, complex::MulOp>(op);
}

/// Whether the term for a sum of elements is the sum of their terms.
bool isFactorOfTerm(Value element) {
  while (element.hasOneUse() && keepsSums(*element.user_begin()))
    element = element.user_begin()->getResult(0);
  return element.hasOneUse() && isa<ir::YieldOp>(*element.user_begin());
}

/// Whether two visits of one coordinate in that loop would add up in the result.
bool addsRepeats(const Plan &plan, unsigned depth) {
  const ResultPlan &result = plan.results.front();
  return llvm::any_of(llvm::seq(std::max(depth + 1, result.accumulateFrom)), [&](unsigned outer) {
    return result.kernel->reduces(plan.loops[outer].variable) &&
           (outer == depth || outer < result.accumulateFrom);
  });
}

} // namespace

bool mayStayUnsorted(const NestModel &model, unsigned operand) {
  const TensorUse &use = model.operands[operand];
  const KernelModel &kernel = model.kernels.front();
  if (!use.hasUnsortedRows || use.isGuarded || !use.isCountedInFull() || !model.mayConvert ||
      model.kernels.size() > 1 || model.selection || model.swept || model.hasSideEffects ||
      !model.tests.empty() || !kernel.adds || !kernel.canRegroup || kernel.filters ||
      kernel.patternOperand || !model.visited.needs(operand))
    return false;
  auto readsIt = [&](const Read &read) { return read.operand == operand; };
  return llvm::count_if(kernel.reads, readsIt) == 1 &&
         isFactorOfTerm(ir::KernelOp(kernel.op).getBody().getArgument(
             llvm::find_if(kernel.reads, readsIt) - kernel.reads.begin()));
}

bool needsNoOrder(const Plan &plan, unsigned operand) {
  const LevelStep &row = plan.operands[operand].levels.back();
  return row.reach == Reach::Iterate && plan.loops[row.depth].as<loops::Walking>() &&
         addsRepeats(plan, row.depth);
}

} // namespace tenuis
