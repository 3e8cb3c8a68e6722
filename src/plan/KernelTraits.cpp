#include "plan/KernelTraits.h"

#include "dialect/ElementTypes.h"
#include "dialect/SparseTensor.h"
#include "plan/Folding.h"

namespace tenuis {

using namespace mlir;

bool isSparse(Type tensorType) {
  sparse::EncodingAttr encoding = sparse::encodingOf(tensorType);
  return encoding && !encoding.getFormat().isAllDense();
}

bool hasPadding(Type tensorType) {
  sparse::EncodingAttr encoding = sparse::encodingOf(tensorType);
  return encoding && encoding.getFormat().levelTypes.back().isFull();
}

Operation *combiningOp(ir::KernelOp kernel) {
  if (!kernel.combines())
    return nullptr;
  Block &block = kernel.getCombine().front();
  Operation *op = &block.front();
  bool isAlone = op->getNextNode() == block.getTerminator() && op->getNumOperands() == 2 &&
                 op->getNumResults() == 1 &&
                 block.getTerminator()->getOperand(0) == op->getResult(0) &&
                 llvm::all_of(block.getArguments(), [](Value side) { return side.hasOneUse(); });
  return isAlone && neutralElement(op) ? op : nullptr;
}

bool hasReduction(ir::KernelOp kernel) {
  return llvm::any_of(llvm::seq<unsigned>(kernel.getExtents().size()), [&](unsigned loop) {
    return !kernel.getResultMap().getResultPosition(getAffineDimExpr(loop, kernel.getContext()));
  });
}

bool updatesPattern(ir::KernelOp kernel) {
  return kernel.getDestination() && kernel.getType().getEncoding();
}

bool hasNoPoints(ir::KernelOp kernel) {
  return llvm::any_of(kernel.getExtents(),
                      [](Value extent) { return isZeroAttribute(constantOf(extent)); });
}

bool hasSideEffects(ir::KernelOp kernel) {
  auto findEffect = [](Operation *op) {
    bool isHarmless = isa<ir::IndexOp, ir::KernelOp>(op) || isMemoryEffectFree(op) ||
                      op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() ||
                      hasSingleEffect<MemoryEffects::Read>(op);
    return isHarmless ? WalkResult::advance() : WalkResult::interrupt();
  };
  return kernel->walk(findEffect).wasInterrupted();
}

} // namespace tenuis
