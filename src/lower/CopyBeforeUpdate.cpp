// Copies a sparse tensor before a kernel updates it in place, if its old values are still needed.
//
// Expects: kernels, not yet loops.
// Ensures: no op reads a tensor after a kernel, here or in a callee, has overwritten it.

#include "lower/CopyBeforeUpdate.h"

#include "dialect/SparseTensor.h"
#include "dialect/Tenuis.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace tenuis {

using namespace mlir;

namespace {

/// Whether the use's tensor may be read once its owner has run, if only in a loop's next round.
bool isReadLater(OpOperand &use) {
  Value tensor = use.get();
  if (!isa<ir::KernelOp>(use.getOwner()) && llvm::count(use.getOwner()->getOperands(), tensor) > 1)
    return true;
  for (Operation *op = use.getOwner();; op = op->getParentOp()) {
    for (Operation *user : tensor.getUsers()) {
      Operation *sibling = op->getBlock()->findAncestorOpInBlock(*user);
      if (sibling && op->isBeforeInBlock(sibling) &&
          !isa<bufferization::DeallocTensorOp, tensor::DimOp, sparse::LvlOp>(user))
        return true;
    }
    if (op->getParentRegion() == tensor.getParentRegion())
      return false;
    if (isa<LoopLikeOpInterface, sparse::ForeachOp>(op->getParentOp()))
      return true;
  }
}

class Updates {
public:
  /// Whether the owner overwrites the values of this operand.
  bool overwrites(OpOperand &use) {
    Operation *owner = use.getOwner();
    if (auto kernel = dyn_cast<ir::KernelOp>(owner))
      return kernel.getDestination() == use.get();
    if (auto loop = dyn_cast<LoopLikeOpInterface>(owner))
      return isOverwritten(loop.getTiedLoopRegionIterArg(&use));
    auto call = dyn_cast<func::CallOp>(owner);
    auto callee =
        call ? symbols.lookupNearestSymbolFrom<func::FuncOp>(call, call.getCalleeAttr()) : nullptr;
    return callee && !callee.isExternal() &&
           isOverwritten(callee.getArgument(use.getOperandNumber()));
  }

private:
  bool isOverwritten(Value argument) {
    // The first answer ends the search through a recursive function.
    if (!argument || !known.try_emplace(argument, false).second)
      return known.lookup(argument);
    bool result = llvm::any_of(
        argument.getUses(), [&](OpOperand &use) { return overwrites(use) && !isReadLater(use); });
    return known[argument] = result;
  }

  SymbolTableCollection symbols;
  DenseMap<Value, bool> known;
};

} // namespace

void copyBeforeUpdates(ModuleOp module) {
  Updates updates;
  module.walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands()) {
      Value tensor = use.get();
      if (!sparse::encodingOf(tensor.getType()) || !updates.overwrites(use) || !isReadLater(use))
        continue;
      OpBuilder b(op);
      Value copy = bufferization::AllocTensorOp::create(
          b, op->getLoc(), cast<RankedTensorType>(tensor.getType()), ValueRange(), tensor);
      // A kernel names its destination among its inputs too.
      if (isa<ir::KernelOp>(op))
        op->replaceUsesOfWith(tensor, copy);
      else
        use.set(copy);
    }
  });
}

} // namespace tenuis
