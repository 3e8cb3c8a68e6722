#include "lower/Stages.h"

#include "dialect/SparseTensor.h"

#include "mlir/IR/Iterators.h"

namespace tenuis {

using namespace mlir;

LogicalResult rewriteEach(ModuleOp module, function_ref<bool(Operation *)> isWanted,
                          function_ref<void(Operation *)> rewrite) {
  // Nothing may be thrown through MLIR's walk, so the ops are listed first.
  SmallVector<std::pair<Operation *, Location>> ops;
  module.walk([&](Operation *op) {
    if (isWanted(op))
      ops.emplace_back(op, op->getLoc());
  });
  for (auto [op, location] : ops) {
    try {
      rewrite(op);
    } catch (const Error &error) {
      return emitError(location) << error.what();
    }
  }
  return success();
}

bool touchesSparse(Operation *op) {
  auto isEncoded = [](Type type) { return sparse::encodingOf(type) != nullptr; };
  return llvm::any_of(op->getOperandTypes(), isEncoded) ||
         llvm::any_of(op->getResultTypes(), isEncoded);
}

void replaceOp(Operation *op, ValueRange results) {
  op->replaceAllUsesWith(results);
  op->erase();
}

void eraseDeadOps(ModuleOp module) {
  module.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (isOpTriviallyDead(op))
      op->erase();
  });
}

Operation *lastUser(ValueRange values) {
  Operation *last = values.front().getDefiningOp();
  Block *block = last->getBlock();
  for (Value value : values) {
    for (Operation *user : value.getUsers()) {
      Operation *inBlock = block->findAncestorOpInBlock(*user);
      if (!inBlock)
        return block->getTerminator();
      if (last->isBeforeInBlock(inBlock))
        last = inBlock;
    }
  }
  return last;
}

} // namespace tenuis
